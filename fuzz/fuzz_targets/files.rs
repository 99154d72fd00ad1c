//! The command's readers, on any bytes. A file never fails against itself, and never crashes the command.

#![no_main]

use std::io::{Write, sink};
use ulpcmp_cli::Status;

/// The first byte picks the flags of both sides.
const READINGS: [&str; 10] = [
    "format npy",
    "format npy type bf16",
    "format npz",
    "format safetensors",
    "format safetensors type e2m1 scale {}s",
    "format npz scale {}s zero-point {}z tensor-scale {}t permute 1,0",
    "format text",
    "format text type f16",
    "format hex type i4",
    "format raw type c64 offset 3",
];

/// `FILE` stands for a file of these `bytes`.
fn run(bytes: &[u8], arguments: &[&str]) -> Status {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let arguments = ["ulpcmp"]
        .iter()
        .chain(arguments)
        .map(|&argument| match argument {
            "FILE" => file.path().into(),
            _ => argument.into(),
        });
    ulpcmp_cli::run_on(arguments, &mut sink(), &mut sink())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [choice, file @ ..] = bytes else { return };
    let Some(reading) = READINGS.get(usize::from(*choice)) else {
        run(file, &["--log", "FILE", "--json"]);
        return;
    };
    let words = Vec::from_iter(reading.split(' '));
    let of_side = |side| {
        words
            .chunks(2)
            .map(move |flag| format!("--{side}-{}={}", flag[0], flag[1]))
    };
    let flags = Vec::from_iter(of_side("expected").chain(of_side("actual")));
    let mut arguments = vec!["FILE", "FILE", "--nan-equal", "--abs=0", "--json"];
    arguments.extend(flags.iter().map(String::as_str));
    assert_ne!(run(file, &arguments), Status::Failed);
});
