//! Containers that are left to Python. Read as raw binary, their headers would count as values.

/// The first bytes of those that hide behind a name such as `pytorch_model.bin`.
const STARTS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", ".pt"),
    (b"\x80\x02\x8a\x0a", ".pt"),
    (b"MATLAB ", ".mat"),
    (b"\x89HDF", ".h5"),
    (b"GGUF", ".gguf"),
    (b"RIFF", ".wav"),
];

pub const PYTORCH: &str = "torch.load(p, weights_only=True)";

/// The Python that loads a file with these first bytes or this extension, from the path `p`.
pub fn loader(start: &[u8], extension: &str) -> Option<&'static str> {
    let known = STARTS.iter().find(|(magic, _)| start.starts_with(magic));
    Some(match known.map_or(extension, |(_, extension)| extension) {
        ".pt" | ".pth" | ".ckpt" => PYTORCH,
        ".pkl" | ".pickle" => "pickle.load(open(p, 'rb'))",
        ".pb" => "onnx.numpy_helper.to_array(onnx.load_tensor(p))",
        ".onnx" => "onnx.numpy_helper.to_array(onnx.load(p).graph.initializer[INDEX])",
        ".mat" => "scipy.io.loadmat(p)[NAME]",
        ".h5" | ".hdf5" => "h5py.File(p)[NAME][()]",
        ".gguf" => "{t.name: t.data for t in gguf.GGUFReader(p).tensors}",
        ".wav" | ".flac" | ".ogg" | ".mp3" | ".aiff" | ".au" => "soundfile.read(p)[0]",
        ".png" | ".jpg" | ".jpeg" | ".tif" | ".tiff" | ".bmp" => "imageio.v3.imread(p)",
        _ => return None,
    })
}

pub fn advice(loader: &str) -> String {
    let line = "ulpcmp.assert_close(load(actual), load(expected))";
    format!("pickles and other containers are left to Python: load = lambda p: {loader}; {line}")
}
