//! The command's readers, on any bytes. A file never fails against itself, and never crashes the command.

#![no_main]

use std::ffi::OsString;
use std::os::unix::fs::FileExt;
use std::path::Path;
use tempfile::NamedTempFile;
use ulpcmp_cli::Status;

/// The first byte picks the flags of both sides.
const READINGS: [&str; 15] = [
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
    "format text shape 2,3",
    "format text type i16",
    "format wav",
    "format safetensors type u4 scale {}s zero-point {}z tensor-divisor {}t",
    "format text type c64",
];

type Command = Box<dyn Fn() -> Status>;

/// One for each reading of `file`, and then one for it as a log.
fn commands(file: &Path) -> Vec<Command> {
    let file = file.display();
    let comparisons = READINGS.map(|reading| {
        let words = Vec::from_iter(reading.split(' '));
        let of_side = |side| {
            words
                .chunks(2)
                .map(move |flag| format!(" --{side}-{}={}", flag[0], flag[1]))
        };
        let flags = String::from_iter(of_side("expected").chain(of_side("actual")));
        format!("ulpcmp {file} {file} --nan-equal --abs=0{flags}")
    });
    let lines = comparisons
        .into_iter()
        .chain([format!("ulpcmp --log {file}")]);
    let command = |line: String| {
        let arguments = Vec::from_iter(line.split(' ').map(OsString::from));
        Box::new(ulpcmp_cli::repeatable(arguments).unwrap()) as Command
    };
    lines.map(command).collect()
}

thread_local! {
    static FILE: NamedTempFile = NamedTempFile::new().unwrap();
    static COMMANDS: Vec<Command> = FILE.with(|file| commands(file.path()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [choice, contents @ ..] = bytes else {
        return;
    };
    FILE.with(|file| {
        // Emptying a file would make ext4 flush it.
        file.as_file().write_all_at(contents, 0).unwrap();
        file.as_file().set_len(contents.len() as u64).unwrap();
    });
    let choice = usize::from(*choice) % (READINGS.len() + 1);
    let status = COMMANDS.with(|commands| commands[choice]());
    assert!(status != Status::Failed || choice == READINGS.len());
});
