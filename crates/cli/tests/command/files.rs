//! Writing dumps, and running the command on them.

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

pub fn floats(values: &[f32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub fn npy_with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data,
    ]
    .concat()
}

/// A `descr` that ends in ` F` stands for Fortran order.
pub fn npy(descr: &str, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let (descr, order) = descr
        .strip_suffix(" F")
        .map_or((descr, "False"), |descr| (descr, "True"));
    let shape = String::from_iter(shape.iter().map(|extent| format!("{extent}, ")));
    npy_with_header(
        &format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}  \n"),
        data,
    )
}

pub fn npz(is_deflated: bool, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, data) in members {
        let method = if is_deflated {
            CompressionMethod::DEFLATE
        } else {
            CompressionMethod::STORE
        };
        let name = format!("{name}.npy");
        let (mut entry, config) = archive
            .new_file(name.as_str())
            .compression_method(method)
            .start()
            .unwrap();
        let encoder: Box<dyn Write> = match is_deflated {
            true => Box::new(DeflateEncoder::new(&mut entry, Compression::fast())),
            false => Box::new(&mut entry),
        };
        let mut writer = config.wrap(encoder);
        writer.write_all(data).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

pub fn safetensors_with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        data,
    ]
    .concat()
}

pub fn safetensors(tensors: &[(&str, &str, &[usize], &[u8])]) -> Vec<u8> {
    let (mut records, mut data) = (
        vec![r#""__metadata__":{"format":"pt"}"#.to_owned()],
        Vec::new(),
    );
    for (name, dtype, shape, bytes) in tensors {
        let record = json!({"dtype": dtype, "shape": shape, "data_offsets": [data.len(), data.len() + bytes.len()]});
        records.push(format!("{}:{record}", json!(name)));
        data.extend_from_slice(bytes);
    }
    safetensors_with_header(&format!("{{{}}}", records.join(",")), &data)
}

/// Where the command runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn of<const N: usize>(files: [(&str, Vec<u8>); N]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .into_iter()
            .for_each(|(name, bytes)| folder.put(name, bytes));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text_of(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Blanks split the arguments, and `~` stands for one within an argument.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ulpcmp"));
        command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        command.args(
            arguments
                .split_whitespace()
                .map(|argument| argument.replace('~', " ")),
        );
        command
    }

    /// Checks the status and a phrase, and gives all that was printed.
    #[track_caller]
    pub fn expect(&self, arguments: &str, status: i32, phrase: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{text}");
        assert_eq!(
            output.stderr.is_empty(),
            status != crate::REFUSED,
            "{arguments}\n{text}"
        );
        assert!(
            text.contains(phrase),
            "{arguments}: no {phrase:?} in\n{text}"
        );
        text
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let output = self.command(arguments).arg("--json").output().unwrap();
        let json: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{arguments}: {output:?}"));
        assert_eq!(json["passed"], output.status.success(), "{arguments}");
        json
    }

    /// The result of the first tensor, without its name.
    #[track_caller]
    pub fn result(&self, arguments: &str) -> Value {
        let mut json = self.json(arguments);
        assert!(
            json["tensors"][0]["compared"] != 0 && json["tensors"][0].is_object(),
            "{arguments}: {json}"
        );
        json["tensors"][0].as_object_mut().unwrap().remove("name");
        json["tensors"][0].take()
    }

    /// Each tensor as `name=status`.
    #[track_caller]
    pub fn statuses(&self, arguments: &str) -> String {
        let json = self.json(arguments);
        let tensors = json["tensors"].as_array().unwrap().iter();
        Vec::from_iter(tensors.map(|tensor| format!("{}={}", tensor["name"], tensor["status"])))
            .join(" ")
            .replace('"', "")
    }
}
