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
    let mut faults = BTreeSet::from_iter(unread.into_iter().flatten())
        .into_iter()
        .filter_map(|within| {
            let [name, bare] = names_of(within);
            let paths = [0, 1].map(|side| options.sides[side].path.join(within));
            let is_own = paths
                .iter()
                .flat_map(fs::canonicalize)
                .any(|path| own_files.contains(&path));
            if is_own || metadata::is_of_checkpoint(within) || !is_chosen([&name, &bare]) {
                return None;
            }
            Some((name, fault(&paths, options)?))
        });
    let (name, fault) = faults.next()?;
    let more = match faults.count() {
        0 => String::new(),
        count => format!(" (and {count} more unread files do not match)"),
    };
    Some(format!(
        "the file {name:?} is not read as tensors, and {fault}{more}; give --skip {name:?}, or compare it alone, with its format or type"
    ))
}

fn fault(paths: &[PathBuf; 2], options: &Options) -> Option<String> {
    if let Some(side) = paths
        .iter()
        .position(|path| path.symlink_metadata().is_err())
    {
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
    const AT_ONCE: usize = 1 << 16;
    let next = |file: &File| {
        let mut bytes = Vec::with_capacity(AT_ONCE);
        file.take(AT_ONCE as u64)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    let (expected, actual) = (File::open(expected)?, File::open(actual)?);
    loop {
        let (expected, actual) = (next(&expected)?, next(&actual)?);
        if expected != actual || expected.is_empty() {
            return Ok(expected == actual);
        }
    }
}
