//! From the entries of one name to arrays with a type and a shape, which the flags or the other side may give.

use super::{Values, scaling};
use crate::flags::Side;
use crate::input::{Dump, Shaping, Store, Tensor, number, text};
use anyhow::{Context, Result, bail, ensure};
use ulpcmp::{DType, Tolerance};

/// A dump, with those that its side's patterns name as its scales, zero points and tensor scale.
pub struct Entry {
    pub dump: Dump,
    pub companions: [Option<Dump>; 3],
}

impl Tensor {
    /// Takes a shape for raw or text data. Text of another length keeps its own.
    fn adopt(&mut self, shape: &[usize], side: &Side) -> Result<()> {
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
struct Loaded {
    tensor: Tensor,
    doubts: text::Doubts,
    /// Its values are integers, though text may hold them as f64.
    is_whole: bool,
}

fn read(dump: &Dump, side: &Side) -> Result<Loaded> {
    let flag = format!("--{}-type", side.name);
    let (mut tensor, mut doubts, mut is_whole) = match dump {
        Dump::Unreadable(cause) => bail!("{cause}"),
        Dump::Array(tensor) => (
            tensor.clone().require_type(&flag)?,
            Default::default(),
            false,
        ),
        Dump::Raw(store) => (raw(store, side, &flag)?, Default::default(), false),
        Dump::Text { store, is_hex } => {
            ensure!(
                side.dtype.is_some() || !is_hex,
                "{:?} has hex words, which need {flag}",
                store.path
            );
            let table = text::read(store, side.dtype, *is_hex)?;
            (
                table.tensor,
                table.doubts,
                table.is_whole && side.dtype.is_none(),
            )
        }
    };
    let has_integers = number::range(tensor.dtype).is_some();
    is_whole |= has_integers;
    if has_integers || side.shape.is_some() {
        doubts.decimal_commas = None;
    }
    if let Some(shape) = &side.shape
        && tensor.shaping != Shaping::Stated
    {
        tensor.adopt(shape, side)?;
    }
    Ok(Loaded {
        tensor,
        doubts,
        is_whole,
    })
}

fn raw(store: &Store, side: &Side, flag: &str) -> Result<Tensor> {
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
fn permutation(side: &Side, rank: usize) -> Vec<usize> {
    let given = side.permutation.clone().filter(|axes| axes.len() == rank);
    given.unwrap_or_else(|| (0..rank).collect())
}

/// The shape of the side that says most of it, after any permutation.
struct Lead {
    shaping: Shaping,
    shape: Vec<usize>,
}

impl Loaded {
    fn follow(&mut self, lead: &Lead, side: &Side) -> Result<()> {
        let (tensor, mut stored) = (&mut self.tensor, lead.shape.clone());
        for (axis, &extent) in permutation(side, stored.len()).into_iter().zip(&lead.shape) {
            stored[axis] = extent;
        }
        let is_vouched_for =
            lead.shaping == Shaping::Stated && stored.iter().product::<usize>() == tensor.len();
        if let Some(doubt) = self
            .doubts
            .decimal_commas
            .as_ref()
            .filter(|_| !is_vouched_for)
        {
            bail!("{doubt}; for two columns, give --{}-shape", side.name);
        }
        match tensor.shaping {
            // A table and a matrix that differ in shape are not one array.
            Shaping::Rows if stored.len() == 2 => Ok(()),
            own if own < lead.shaping => tensor.adopt(&stored, side),
            Shaping::Bytes => tensor.adopt(&tensor.shape.clone(), side),
            _ => Ok(()),
        }
    }
}

/// The sides, whose shapes may differ, and their default tolerance. The expected side comes first.
pub fn load(entries: &[(&Entry, &Side)]) -> Result<(Vec<Values>, Tolerance)> {
    let loaded = entries.iter().map(|(entry, side)| read(&entry.dump, side));
    let loaded: Vec<_> = loaded.collect::<Result<_>>()?;
    let [expected, actual] = [&loaded[0].tensor, &loaded[1].tensor];
    let first = usize::from(actual.shaping > expected.shaping);
    let Tensor { shaping, shape, .. } = &loaded[first].tensor;
    let axes = permutation(entries[first].1, shape.len());
    let lead = Lead {
        shaping: *shaping,
        shape: axes.into_iter().map(|axis| shape[axis]).collect(),
    };

    let (mut sides, mut rounded) = (Vec::new(), None);
    for (mut loaded, (entry, side)) in loaded.into_iter().zip(entries) {
        loaded.follow(&lead, side)?;
        rounded = rounded.or(loaded
            .doubts
            .rounded_integer
            .map(|doubt| (doubt, side.name)));
        let scaling = scaling::of(&loaded.tensor, &entry.companions, side)?;
        let mut values = Values {
            codes: loaded.tensor,
            is_whole: loaded.is_whole && scaling.is_none(),
            scaling,
        };
        values.keep_axes(&permutation(side, values.shape().len()));
        sides.push(values);
    }
    for (index, (_, side)) in entries.iter().enumerate() {
        scaling::require_scale(&sides[index], side, &sides[usize::from(index == 0)])?;
    }
    if let Some((doubt, side)) = rounded.filter(|_| are_whole(&sides)) {
        bail!("{doubt}; give --{side}-type i64 or u64");
    }
    // Under the relative default of f64, large integers in text would pass when they are off by one.
    let [expected, actual] = [0, 1].map(|side| sides[side].codes.dtype);
    let default = match are_whole(&sides) && [expected, actual].contains(&DType::F64) {
        true => Tolerance::abs(0.0),
        false => Tolerance::default_between(expected, actual),
    };
    Ok((sides, default))
}

/// Whether the expected and the actual side both hold integers or bools without scales.
pub fn are_whole(sides: &[Values]) -> bool {
    sides[0].is_whole && sides[1].is_whole
}
