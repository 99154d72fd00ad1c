//! Applying a side's flags to all its dumps: which are scales of others, and which take its type.

use crate::flags::{Companion, Side};
use crate::input::{Dump, Tensor};
use crate::values::{Entry, can_be_codes};
use anyhow::{Result, ensure};
use std::collections::{HashMap, HashSet};
use ulpcmp::DType;

type Entries = HashMap<String, Entry>;

/// A flag that fits no dump is an error.
pub fn of(dumps: HashMap<String, Dump>, side: &Side) -> Result<Entries> {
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
        let fits = |tensor: &Tensor| tensor.shape.len() == axes.len();
        let is_used = entries.values().any(|entry| array(entry).is_none_or(fits));
        ensure!(
            is_used,
            "no tensor of {path:?} has the {} axes of --{}-permute",
            axes.len(),
            side.name
        );
    }
    for (which, companion) in side.companions.iter().enumerate() {
        if let Some(Companion::Named(pattern)) = companion {
            let is_used = entries
                .values()
                .any(|entry| entry.companions[which].is_some());
            ensure!(
                is_used,
                "no tensor of {path:?} has a companion named {pattern:?}"
            );
        }
    }
    let dtype = |entry: &Entry| array(entry).map(|tensor| tensor.dtype).or(side.dtype);
    let is_unread = |entry: &Entry| {
        matches!(entry.dump, Dump::Unreadable(_))
            || array(entry).is_some_and(|tensor| tensor.is_opaque)
    };
    let has_codes = entries
        .values()
        .any(|entry| dtype(entry).is_some_and(can_be_codes) || is_unread(entry));
    ensure!(
        has_codes || side.companions[0].is_none(),
        "{path:?} has no codes for a scale: {}",
        crate::values::CODES
    );
    Ok(entries)
}

fn array(entry: &Entry) -> Option<&Tensor> {
    match &entry.dump {
        Dump::Array(tensor) => Some(tensor),
        _ => None,
    }
}

/// Takes the scales and zero points out from among the tensors.
fn with_companions(mut dumps: HashMap<String, Dump>, side: &Side) -> Entries {
    let names_for = |name: &String| {
        side.companions.each_ref().map(|companion| match companion {
            Some(Companion::Named(pattern)) if pattern != "{}" => Some(pattern.replace("{}", name)),
            _ => None,
        })
    };
    let named = HashSet::<_>::from_iter(dumps.keys().flat_map(names_for).flatten());
    // A companion's own companion, as in `x_scale_scale`, has no use, and stays a tensor.
    let of_codes = dumps
        .keys()
        .filter(|name| !named.contains(*name))
        .flat_map(names_for);
    let used = Vec::from_iter(of_codes.flatten());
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
    let has_opaque = entries
        .values()
        .filter_map(array)
        .any(|tensor| tensor.is_opaque);
    let mut is_used = false;
    for entry in entries.values_mut() {
        is_used |= match &mut entry.dump {
            Dump::Array(tensor) => (tensor.is_opaque || !has_opaque) && tensor.retype(dtype),
            _ => true,
        };
    }
    is_used
}
