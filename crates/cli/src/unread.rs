//! A file that is not read as tensors may hold some all the same, so both sides must have its very bytes.

use crate::flags::Options;
use crate::input::{metadata, names_of};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// An error if any of the two sides' files differ. `is_chosen` is given the two names of each.
pub fn difference(
    unread: [&[PathBuf]; 2],
    is_chosen: impl Fn([&str; 2]) -> bool,
    options: &Options,
) -> Option<String> {
    let own_files = [&options.junit, &options.heat_map, &options.order];
    let own_files = Vec::from_iter(own_files.into_iter().flatten().flat_map(fs::canonicalize));
    let is_own = |path: &PathBuf| fs::canonicalize(path).is_ok_and(|it| own_files.contains(&it));
    let mut faults = Vec::new();
    for within in BTreeSet::from_iter(unread.into_iter().flatten()) {
        let [name, bare] = names_of(within);
        let paths = [0, 1].map(|side| options.sides[side].path.join(within));
        let is_known = paths.iter().any(is_own) || metadata::is_of_checkpoint(within);
        if !is_known && is_chosen([&name, &bare]) {
            faults.extend(fault(&paths, options).map(|fault| (name, fault)));
        }
    }
    let (name, fault) = faults.first()?;
    let more = match faults.len() - 1 {
        0 => String::new(),
        count => format!(" (and {count} more unread files do not match)"),
    };
    Some(format!(
        "the file {name:?} is not read as tensors, and {fault}{more}; give --skip {name:?}, or compare it alone, with its format or type"
    ))
}

fn fault(paths: &[PathBuf; 2], options: &Options) -> Option<String> {
    let is_absent = |path: &PathBuf| path.symlink_metadata().is_err();
    if let Some(side) = paths.iter().position(is_absent) {
        return Some(format!("the {} side lacks it", options.sides[side].name));
    }
    // Opening a pipe could wait for ever.
    if !paths.iter().all(|path| path.is_file()) {
        return Some("it is not a regular file".into());
    }
    match have_same_bytes(&paths[0], &paths[1]) {
        Ok(is_same) => (!is_same).then(|| "its bytes differ between the sides".into()),
        Err(error) => Some(format!("its bytes cannot be compared: {error}")),
    }
}

fn have_same_bytes(expected: &Path, actual: &Path) -> io::Result<bool> {
    let next = |file: &File| -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.take(1 << 16).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let (expected, actual) = (File::open(expected)?, File::open(actual)?);
    loop {
        let (expected, actual) = (next(&expected)?, next(&actual)?);
        if expected != actual || expected.is_empty() {
            return Ok(expected == actual);
        }
    }
}
