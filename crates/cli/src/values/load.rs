//! From the entries of one name to arrays with a type and a shape, which the flags or the other side may give.

use super::{Loaded, scaling};
use crate::flags::SideFlags;
use crate::input::text::{self, Witness};
use crate::input::{Dump, Shaping, Store, Table, Tensor, number, wav};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use ulpcmp::{DType, Tolerance};
use ulpcmp_host::Array;

/// A dump, with those that its side's patterns name as its scales, zero points and tensor scale.
pub struct Entry {
    pub dump: Dump,
    pub companions: [Option<Dump>; 3],
}

impl Tensor {
    /// Takes a shape for raw or text data. Text of another length keeps its own.
    fn adopt(&mut self, shape: &[usize], side: &SideFlags) -> Result<()> {
        let mut shaped = Tensor::new(self.store.clone(), self.start, self.dtype, shape.into())?;
        (shaped.is_big_endian, shaped.is_packed) = (self.is_big_endian, self.is_packed);
        let (path, found, required) = (&self.store.path, self.store.len(), shaped.end());
        if self.shaping == Shaping::Bytes {
            ensure!(
                found == required
                    || (found > required && side.offset.is_some() && side.shape.is_some()),
                "{path:?} has {found} bytes, but {} values of shape {shape:?} end at byte {required}; check --{1}-type, -shape, -offset and -format",
                self.dtype,
                side.name
            );
        } else if self.len() != shaped.len() {
            ensure!(
                side.shape.is_none(),
                "{path:?} has {} numbers, and the shape {shape:?} takes {}",
                self.len(),
                shaped.len()
            );
            return Ok(());
        }
        *self = shaped;
        Ok(())
    }
}

/// A side whose shape may yet follow from another's.
fn read(dump: &Dump, side: &SideFlags, others: &Witness) -> Result<Table> {
    let witness = &Witness {
        shape: (side.shape.clone()).unwrap_or_else(|| as_stored(&others.shape, side)),
        is_stated: others.is_stated || side.shape.is_some(),
        ..*others
    };
    let unreadable = |store: &Store| format!("cannot read {:?}", store.path);
    let flag = format!("--{}-type", side.name);
    let mut table = match dump {
        Dump::Unreadable(cause) => bail!("{cause}"),
        Dump::Array(tensor) => tensor.clone().require_type(&flag)?.into(),
        Dump::Raw(store) => raw(store, side, &flag)?.into(),
        Dump::Hex(store) if side.dtype.is_none() => {
            bail!("{:?} has hex words, which need {flag}", store.path)
        }
        Dump::Hex(store) | Dump::Text(store) => {
            text::read(store, side, matches!(dump, Dump::Hex(_)), witness)
                .context(unreadable(store))?
        }
        Dump::Wav(store) => wav::read(store, side.dtype).context(unreadable(store))?,
    };
    table.is_whole |= number::range(table.tensor.dtype).is_some();
    if let Some(shape) = &side.shape
        && table.tensor.shaping != Shaping::Stated
    {
        table.tensor.adopt(shape, side)?;
    }
    Ok(table)
}

/// Reads first the sides that state a shape, since that may tell which cells of a text are its values.
fn read_all(entries: &[(&Entry, &SideFlags)]) -> Result<Vec<Table>> {
    let is_open = |(entry, side): (&Entry, &SideFlags)| {
        matches!(entry.dump, Dump::Text(_) | Dump::Hex(_)) && side.shape.is_none()
    };
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(|&index| is_open(entries[index]));
    let (mut tables, mut witness) = (BTreeMap::new(), Witness::default());
    // No text fits this.
    witness.shape = vec![0];
    for index in order {
        let (entry, side) = entries[index];
        let table = read(&entry.dump, side, &witness)?;
        if !witness.is_stated {
            let axes = permutation(side, table.tensor.shape.len());
            witness.shape = table.tensor.with_axes(&axes).shape;
            witness.is_indented = table.is_indented;
            witness.is_stated = !is_open(entries[index]);
            witness.integers =
                Some(table.tensor.dtype).filter(|_| table.is_whole && side.companions[0].is_none());
        }
        tables.insert(index, table);
    }
    let mut tables = Vec::from_iter(tables.into_values());
    // The first of two texts had no witness, and may have dropped empty cells that the second has filled.
    if !witness.is_stated && tables[0].tensor.len() != tables[1].tensor.len() {
        tables[0] = read(&entries[0].0.dump, entries[0].1, &witness)?;
    }
    for other in &tables[1..] {
        tables[0].require_same_labels(other)?;
    }
    Ok(tables)
}

fn raw(store: &Store, side: &SideFlags, flag: &str) -> Result<Tensor> {
    let path = &store.path;
    let dtype = side
        .dtype
        .with_context(|| format!("{path:?} is raw binary: give {flag}, or --skip it"))?;
    let start = side.offset.unwrap_or(0);
    let len = store.len().saturating_sub(start).saturating_mul(8) / u64::from(dtype.bits());
    let mut tensor = Tensor::new(store.clone(), start, dtype, vec![len.try_into()?])?;
    (tensor.shaping, tensor.is_big_endian) = (Shaping::Bytes, side.is_big_endian);
    Ok(tensor)
}

/// The axes that a side keeps of a tensor of this rank.
fn permutation(side: &SideFlags, rank: usize) -> Vec<usize> {
    let given = side.permutation.clone().filter(|axes| axes.len() == rank);
    given.unwrap_or_else(|| (0..rank).collect())
}

/// The shape that this side's permutation turns into `shape`.
fn as_stored(shape: &[usize], side: &SideFlags) -> Vec<usize> {
    let mut stored = shape.to_vec();
    for (axis, &extent) in permutation(side, shape.len()).into_iter().zip(shape) {
        stored[axis] = extent;
    }
    stored
}

/// `lead` is the side that says most of its shape, after any permutation.
fn follow(tensor: &mut Tensor, lead: &Tensor, side: &SideFlags) -> Result<()> {
    let stored = as_stored(&lead.shape, side);
    match tensor.shaping {
        // A table and a matrix that differ in shape are not one array.
        Shaping::Rows if stored.len() == 2 => Ok(()),
        own if own < lead.shaping => tensor.adopt(&stored, side),
        Shaping::Bytes => tensor.adopt(&tensor.shape.clone(), side),
        _ => Ok(()),
    }
}

/// The sides, whose shapes may differ, and their default tolerance. The expected side comes first.
pub fn load(entries: &[(&Entry, &SideFlags)]) -> Result<(Vec<Loaded>, Tolerance)> {
    let tables = read_all(entries)?;
    let first = usize::from(tables[1].tensor.shaping > tables[0].tensor.shaping);
    let lead = &tables[first].tensor;
    let lead = lead.with_axes(&permutation(entries[first].1, lead.shape.len()));

    let (mut sides, mut rounded) = (Vec::new(), None);
    for (mut table, (entry, side)) in tables.into_iter().zip(entries) {
        follow(&mut table.tensor, &lead, side)?;
        rounded = rounded.or(table.rounded_integer.zip(Some(side.name)));
        let elements = table.tensor;
        let scaling = scaling::of(&elements, &entry.companions, side)?;
        let mut loaded = Loaded {
            is_whole: table.is_whole && scaling.is_none(),
            note: table.note,
            array: Array { elements, scaling },
        };
        loaded.keep_axes(&permutation(side, loaded.shape().len()))?;
        sides.push(loaded);
    }
    for (index, (_, side)) in entries.iter().enumerate() {
        scaling::require_scale(&sides[index], side, &sides[usize::from(index == 0)])?;
    }
    if let Some((doubt, side)) = rounded.filter(|_| are_whole(&sides)) {
        bail!("{doubt}; give --{side}-type i64 or u64");
    }
    // Under the relative default of f64, large integers in text would pass when they are off by one.
    let [expected, actual] = [0, 1].map(|side| sides[side].codes().dtype);
    let default = match are_whole(&sides) && [expected, actual].contains(&DType::F64) {
        true => Tolerance::abs(0.0),
        false => Tolerance::default_between(expected, actual),
    };
    Ok((sides, default))
}

/// Whether the expected and the actual side both hold integers or bools without scales.
pub fn are_whole(sides: &[Loaded]) -> bool {
    sides[0].is_whole && sides[1].is_whole
}
