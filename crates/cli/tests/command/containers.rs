//! WAV files, and the containers that are left to Python.

use crate::files::npz;
use crate::*;
use hound::{SampleFormat, WavSpec, WavWriter};

fn wav(channels: u16, sample_rate: u32, bits: u16, samples: &[i16]) -> Vec<u8> {
    let sample_format = [SampleFormat::Int, SampleFormat::Float][usize::from(bits == 32)];
    let spec = WavSpec {
        channels,
        sample_rate,
        bits_per_sample: bits,
        sample_format,
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut bytes, spec).unwrap();
    for &sample in samples {
        match sample_format {
            SampleFormat::Int => writer.write_sample(i32::from(sample)).unwrap(),
            SampleFormat::Float => writer.write_sample(f32::from(sample)).unwrap(),
        }
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

#[test]
fn a_recording_is_compared_without_its_header() {
    let (quiet, gate) = ([1, -2, 3, -4], "--tolerance any_finite --min-snr-db 50");
    for (bits, dtype) in [(8, "i8"), (16, "i16"), (24, "i32"), (32, "f32")] {
        let whole = wav(2, 8000, bits, &quiet);
        let folder = Folder::of([
            ("e.npy", f32_npy(&[2, 2], &quiet.map(f32::from))),
            ("e/x.wav", whole.clone()),
            ("a/x.wav", wav(2, 8000, bits, &[0; 4])),
            ("unnamed", whole.clone()),
            ("mono.wav", wav(1, 8000, bits, &quiet)),
            ("fast.wav", wav(2, 16000, bits, &quiet)),
            ("cut.wav", whole[..whole.len() - 1].into()),
        ]);
        for (arguments, status, phrase) in [
            ("e.npy e/x.wav --abs 0".into(), PASSED, "[2, 2]"),
            (
                format!("e/x.wav unnamed {gate} --actual-type {dtype}"),
                PASSED,
                "PASSED",
            ),
            (
                format!("e a {gate} --actual-type {dtype}"),
                FAILED,
                "min_snr_db",
            ),
            ("e/x.wav mono.wav".into(), FAILED, "shapes differ"),
            ("e/x.wav fast.wav".into(), REFUSED, "8000 and 16000 Hz"),
            ("e/x.wav cut.wav".into(), REFUSED, "cut short"),
            (
                "e a --actual-type u16".into(),
                REFUSED,
                "give no other type",
            ),
        ] {
            folder.expect(&arguments, status, phrase);
        }
    }
    let folder = Folder::of([
        ("e.npy", f32_npy(&[4], &[0.5, -1.0, 1.5, -2.0])),
        ("a.wav", wav(1, 8000, 16, &quiet)),
    ]);
    for flags in ["", "--actual-type i16 --actual-offset 44"] {
        folder.expect(
            &format!("e.npy a.wav --abs 0 --actual-scale 0.5 {flags}"),
            PASSED,
            "[4]",
        );
    }
}

#[test]
fn another_container_gets_its_line_of_python_and_is_never_raw() {
    let mut zipped = npz(false, &[("m/data.pkl", b"")]);
    for place in 0..zipped.len() - 14 {
        // The same length, without numpy's extension.
        if zipped[place..].starts_with(b"m/data.pkl.npy") {
            zipped[place..place + 14].copy_from_slice(b"model/data.pkl");
        }
    }
    for (name, bytes, loader) in [
        ("x.pt", &b"...."[..], "torch.load"),
        ("pytorch_model.bin", &zipped, "torch.load"),
        ("pytorch_model.bin", b"\x80\x02\x8a\x0a", "torch.load"),
        ("output_0.pb", b"\x08\x01\x10\x01", "onnx.load_tensor"),
        ("x.h5", b"\x89HDF\r\n\x1a\n", "h5py"),
        ("x.dat", b"MATLAB 5.0", "loadmat"),
        ("x.gguf", b"GGUF", "GGUFReader"),
    ] {
        let path = format!("m/{name}");
        let folder = Folder::of([(&*path, bytes.into())]);
        for flags in ["", "--expected-type u8 --actual-type u8"] {
            let message = folder.expect(&format!("{path} {path} {flags}"), REFUSED, loader);
            assert!(
                message.contains("ulpcmp.assert_close(") && !message.contains("raw"),
                "{message}"
            );
            if name.ends_with(".bin") {
                folder.expect(&format!("m m {flags}"), REFUSED, loader);
            }
        }
        let raw = "--expected-type u8 --actual-type u8 --expected-format raw --actual-format raw";
        folder.expect(&format!("{path} {path} {raw}"), PASSED, "PASSED");
    }
}
