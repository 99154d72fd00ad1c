//! Applying a side's flags to all its dumps: which are scales of others, and which take its type.

use crate::flags::{Companion, SideFlags};
use crate::input::Dump;
use crate::values::{CODES, Entry, can_be_codes};
use anyhow::{Result, ensure};
use std::collections::{HashMap, HashSet};
use ulpcmp::DType;

type Entries = HashMap<String, Entry>;

/// A flag that fits no dump is an error.
pub fn of(dumps: HashMap<String, Dump>, side: &SideFlags) -> Result<Entries> {
    let (mut entries, path) = (with_companions(dumps, side), &side.path);
    if let Some(dtype) = side.dtype {
        let is_used = retype(&mut entries, dtype);
        ensure!(
            is_used,
            "--{}-type {dtype} fits no tensor of {path:?}, which states their types",
            side.name
        );
    }
    if let Some(axes) = &side.permutation {
        let rank = |entry: &Entry| entry.dump.tensor().map(|tensor| tensor.shape.len());
        let (name, count) = (side.name, axes.len());
        ensure!(
            (entries.values().map(rank)).any(|rank| rank.is_none_or(|rank| rank == count)),
            "no tensor of {path:?} has the {count} axes of --{name}-permute"
        );
    }
    for (which, companion) in side.companions.iter().enumerate() {
        if let Some(Companion::Named(pattern)) = companion {
            let has_it = |entry: &Entry| entry.companions[which].is_some();
            ensure!(
                entries.values().any(has_it),
                "no tensor of {path:?} has a companion named {pattern:?}"
            );
        }
    }
    let may_be_codes = |entry: &Entry| match &entry.dump {
        Dump::Array(tensor) => tensor.is_opaque || can_be_codes(tensor.dtype),
        Dump::Unreadable(_) | Dump::Wav(_) => true,
        _ => side.dtype.is_some_and(can_be_codes),
    };
    ensure!(
        side.companions[0].is_none() || entries.values().any(may_be_codes),
        "{path:?} has no codes for a scale: {CODES}"
    );
    Ok(entries)
}

/// Takes the scales and zero points out from among the tensors.
fn with_companions(mut dumps: HashMap<String, Dump>, side: &SideFlags) -> Entries {
    let names_for = |name: &String| {
        side.companions.each_ref().map(|companion| match companion {
            Some(Companion::Named(pattern)) if pattern != "{}" => Some(pattern.replace("{}", name)),
            _ => None,
        })
    };
    let named = HashSet::<_>::from_iter(dumps.keys().flat_map(names_for).flatten());
    // A companion's own companion, as in `x_scale_scale`, has no use, and stays a tensor.
    let of_codes = dumps.keys().filter(|name| !named.contains(*name));
    let used = Vec::from_iter(of_codes.flat_map(names_for).flatten());
    let companions =
        HashMap::<_, _>::from_iter(used.iter().filter_map(|name| dumps.remove_entry(name)));
    let entry = |(name, dump)| {
        let companions = names_for(&name).map(|name| companions.get(&name?).cloned());
        (name, Entry { dump, companions })
    };
    dumps.into_iter().map(entry).collect()
}

/// Says whether any entry may now have that type.
fn retype(entries: &mut Entries, dtype: DType) -> bool {
    // Where a file marks its bits as such, its integers are integers.
    let is_opaque = |entry: &Entry| entry.dump.tensor().is_some_and(|it| it.is_opaque);
    let has_opaque = entries.values().any(is_opaque);
    let mut is_used = false;
    for entry in entries.values_mut() {
        is_used |= match &mut entry.dump {
            Dump::Array(tensor) => (tensor.is_opaque || !has_opaque) && tensor.retype(dtype),
            _ => true,
        };
    }
    is_used
}
