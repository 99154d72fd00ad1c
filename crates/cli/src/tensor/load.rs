//! From the entries of one name to arrays with a type and a shape, which the flags or the other side may give.

use super::{Shaping, Tensor, Values, number, scaling};
use crate::flags::Side;
use crate::input::{Dump, Store, text};
use anyhow::{Context, Result, bail, ensure};
use ulpcmp::DType;

/// A dump, with those that its side's patterns name as its scales, zero points and tensor scale.
pub struct Entry {
    pub dump: Dump,
    pub companions: [Option<Dump>; 3],
}

impl Tensor {
    /// Takes bytes of no stated type as `dtype`, and integers too where that is how such a type gets saved.
    /// Says whether the tensor then has that type.
    pub fn retype(&mut self, dtype: DType) -> bool {
        let is_narrow = dtype.bits() == 4 || (dtype.bits() < 32 && number::range(dtype).is_none());
        let holds_bits = self.is_opaque
            || (is_narrow && number::range(self.dtype).is_some() && self.dtype != DType::Bool);
        if holds_bits && number::width(dtype) == number::width(self.dtype) && self.dtype.bits() >= 8
        {
            // ml_dtypes gives each 4-bit value a byte, and all others pack two into a u8.
            if dtype.bits() == 4 && !self.is_opaque {
                let Some(last) = self
                    .shape
                    .len()
                    .checked_sub(1)
                    .filter(|_| self.is_row_major())
                else {
                    return false;
                };
                self.shape[last] *= 2;
                (self.order, self.is_packed) = ((0..=last).collect(), true);
            }
            (self.dtype, self.is_opaque) = (dtype, false);
        }
        self.dtype == dtype
    }

    /// `flag` is the one that would give the type.
    pub(super) fn require_type(self, flag: &str) -> Result<Self> {
        let (path, width) = (&self.store.path, number::width(self.dtype));
        let example = if width == 2 { "bf16" } else { "e4m3" };
        ensure!(
            !self.is_opaque,
            "{path:?} does not say what type its V{width} values have: give it, as in {flag} {example}"
        );
        Ok(self)
    }

    /// Takes a shape for raw or text data. Text of another length keeps its own.
    fn adopt(&mut self, shape: &[usize], side: &Side) -> Result<()> {
        let mut shaped = Tensor::new(self.store.clone(), self.start, self.dtype, shape.into())?;
        (shaped.is_big_endian, shaped.is_packed) = (self.is_big_endian, self.is_packed);
        let (path, found, required) = (&self.store.path, self.store.len(), shaped.end());
        if self.shaping == Shaping::Bytes {
            ensure!(
                found == required || (found > required && side.offset.is_some()),
                "{path:?} has {found} bytes, but {} values of shape {shape:?} end at byte {required}; check --{1}-type, --{1}-shape and --{1}-offset",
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

/// A side whose type and shape may yet follow from another's.
struct Loaded {
    tensor: Tensor,
    /// Text of no stated type in which each number is whole.
    integers: Option<Store>,
    doubt: Option<String>,
}

fn read(dump: &Dump, side: &Side) -> Result<Loaded> {
    let flag = format!("--{}-type", side.name);
    let plain = |tensor| Loaded {
        tensor,
        integers: None,
        doubt: None,
    };
    let mut loaded = match dump {
        Dump::Unreadable(cause) => bail!("{cause}"),
        Dump::Array(tensor) => plain(tensor.clone().require_type(&flag)?),
        Dump::Raw(store) => {
            let dtype = side
                .dtype
                .with_context(|| format!("{:?} is raw binary, which needs {flag}", store.path))?;
            let start = side.offset.unwrap_or(0);
            let len = store.len().saturating_sub(start).saturating_mul(8) / u64::from(dtype.bits());
            let mut tensor = Tensor::new(store.clone(), start, dtype, vec![len.try_into()?])?;
            (tensor.shaping, tensor.is_big_endian) = (Shaping::Bytes, side.is_big_endian);
            plain(tensor)
        }
        Dump::Text { store, is_hex } => {
            ensure!(
                side.dtype.is_some() || !is_hex,
                "{:?} has hex words, which need {flag}",
                store.path
            );
            let table = text::read(store, side.dtype, *is_hex)?;
            let is_settled = side.shape.is_some() || side.dtype.and_then(number::range).is_some();
            Loaded {
                tensor: table.tensor,
                integers: Some(store.clone())
                    .filter(|_| table.has_only_integers && side.dtype.is_none()),
                doubt: table.doubt.filter(|_| !is_settled),
            }
        }
    };
    if let Some(shape) = side
        .shape
        .as_ref()
        .filter(|_| loaded.tensor.shaping != Shaping::Stated)
    {
        loaded.tensor.adopt(shape, side)?;
    }
    Ok(loaded)
}

/// The axes that a side keeps of a tensor of this rank.
fn permutation(side: &Side, rank: usize) -> Vec<usize> {
    side.permutation
        .clone()
        .filter(|axes| axes.len() == rank)
        .unwrap_or_else(|| (0..rank).collect())
}

/// The expected side comes first, and then the actual one. Their shapes may differ.
pub fn load(entries: &[(&Entry, &Side)], squeezes: bool) -> Result<Vec<Values>> {
    let mut sides: Vec<_> = entries
        .iter()
        .map(|(entry, side)| read(&entry.dump, side))
        .collect::<Result<_>>()?;

    // As f64, integers would get a relative tolerance, under which large ones pass when they are off by one.
    let are_integers = |(loaded, (_, side)): (&Loaded, &(&Entry, &Side))| {
        side.companions[0].is_none()
            && (loaded.integers.is_some() || number::range(loaded.tensor.dtype).is_some())
    };
    if sides.iter().zip(entries).take(2).all(are_integers) {
        let mut types = sides.iter().map(|loaded| loaded.tensor.dtype);
        let dtype = types
            .find(|dtype| matches!(dtype, DType::U64 | DType::Bool))
            .unwrap_or(DType::I64);
        for Loaded {
            tensor, integers, ..
        } in &mut sides
        {
            if let Some(store) = integers {
                (tensor.store, tensor.dtype) =
                    (text::read(store, Some(dtype), false)?.tensor.store, dtype);
            }
        }
    }

    let lead = usize::from(sides[1].tensor.shaping > sides[0].tensor.shaping);
    let (shaping, stored) = (sides[lead].tensor.shaping, &sides[lead].tensor.shape);
    let shape = Vec::from_iter(
        permutation(entries[lead].1, stored.len())
            .into_iter()
            .map(|axis| stored[axis]),
    );
    let finish = |(
        Loaded {
            mut tensor, doubt, ..
        },
        &(entry, side),
    ): (Loaded, &(&Entry, &Side))| {
        let mut stored = shape.clone();
        permutation(side, shape.len())
            .into_iter()
            .zip(&shape)
            .for_each(|(axis, &extent)| stored[axis] = extent);
        if let Some(doubt) = doubt.filter(|_| {
            shaping < Shaping::Stated || shape.iter().product::<usize>() != tensor.len()
        }) {
            bail!("{doubt}; for two columns, give --{}-shape", side.name);
        }
        match tensor.shaping {
            // A table and a matrix that differ in shape are not one array.
            Shaping::Rows if shape.len() == 2 => {}
            own if own < shaping => tensor.adopt(&stored, side)?,
            Shaping::Bytes => tensor.adopt(&tensor.shape.clone(), side)?,
            _ => {}
        }
        let mut values = Values {
            scaling: scaling::of(&tensor, &entry.companions, side)?,
            codes: tensor,
        };
        values.keep_axes(&permutation(side, values.shape().len()));
        if squeezes {
            values.keep_axes(&Vec::from_iter(
                (0..values.shape().len()).filter(|&axis| values.shape()[axis] != 1),
            ));
        }
        Ok(values)
    };
    sides.into_iter().zip(entries).map(finish).collect()
}
