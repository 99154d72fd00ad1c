//! Reading tiles into memory, where the core can compare them.

use super::scaling::Factors;
use super::{Tile, Values};
use crate::input::{Reader, Tensor, number};
use anyhow::{Context, Result};
use ulpcmp::{Layout, Operand};
use ulpcmp_host::{self as host, Array, Pairs};

/// Gives `work` the pairs of each tile, with its origin. Only `Ok` vouches for what it was given.
///
/// Unless the tiles are `in_order` for each side, an archive's member is first copied out.
pub fn visit(
    sides: &[Values],
    tiles: impl IntoIterator<Item = Tile>,
    in_order: bool,
    mut work: impl FnMut(&Pairs, &[usize]) -> Result<()>,
) -> Result<()> {
    let mut cursors: Vec<_> = sides
        .iter()
        .map(|side| SideCursor::new(side, in_order))
        .collect::<Result<_>>()?;
    for tile in tiles {
        let arrays: Vec<_> = cursors
            .iter_mut()
            .map(|cursor| cursor.read(&tile))
            .collect::<Result<_>>()?;
        let mut arrays = arrays.into_iter();
        let (expected, actual) = arrays
            .next()
            .zip(arrays.next())
            .context("a comparison has two sides")?;
        let origin = Vec::from_iter(tile.iter().map(|range| range.start));
        work(&Pairs::new(expected, actual, arrays.next()), &origin)?;
    }
    let mut cursors = cursors
        .into_iter()
        .flat_map(|side| side.factors.into_iter().flatten().chain([side.codes]));
    cursors.try_for_each(|cursor| cursor.reader.finish())
}

/// Gives `work` the pairs of the tile, and its origin.
pub fn in_one_tile<T>(
    sides: &[Values],
    tile: Tile,
    mut work: impl FnMut(&Pairs, &[usize]) -> Result<T>,
) -> Result<T> {
    let mut result = None;
    visit(sides, [tile], true, |pairs, origin| {
        work(pairs, origin).map(|found| result = Some(found))
    })?;
    result.context("no tile was read")
}

struct SideCursor<'a> {
    values: &'a Values,
    codes: Cursor<'a>,
    /// For the scales and the zero points.
    factors: [Option<Cursor<'a>>; 2],
}

impl<'a> SideCursor<'a> {
    fn new(values: &'a Values, in_order: bool) -> Result<Self> {
        let tensors = values
            .scaling
            .as_ref()
            .map_or([None; 2], |scaling| scaling.tensors());
        let [scales, zero_points] =
            tensors.map(|tensor| tensor.map(|tensor| Cursor::new(tensor, false)).transpose());
        // Two tiles may share a byte of packed codes.
        let codes = Cursor::new(&values.codes, in_order && !values.codes.is_packed)?;
        Ok(Self {
            values,
            codes,
            factors: [scales?, zero_points?],
        })
    }

    fn read(&mut self, tile: &Tile) -> Result<Array<'_>> {
        fn factors<'a, T: Copy>(
            of: &Factors<T>,
            cursor: &'a mut Option<Cursor>,
            blocks: &Tile,
        ) -> Result<host::Factors<'a, T>> {
            Ok(match of {
                Factors::Same(value) => host::Factors::Same(*value),
                Factors::Each(_) => host::Factors::Each(
                    cursor
                        .as_mut()
                        .context("a tensor has a cursor")?
                        .read(blocks)?,
                ),
            })
        }

        let elements = self.codes.read(tile)?;
        let Some(scaling) = &self.values.scaling else {
            return Ok(Array {
                elements,
                scaling: None,
            });
        };
        let blocks = tile
            .iter()
            .zip(&scaling.block)
            .map(|(range, &block)| range.start / block..range.end.div_ceil(block));
        let blocks = &Vec::from_iter(blocks);
        let [scales, zero_points] = &mut self.factors;
        let scaling = host::Scaling {
            scales: factors(&scaling.scales, scales, blocks)?,
            block: scaling.block.clone(),
            zero_points: scaling
                .zero_points
                .as_ref()
                .map(|of| factors(of, zero_points, blocks))
                .transpose()?,
            tensor_scale: scaling.tensor_scale,
        };
        Ok(Array {
            elements,
            scaling: Some(scaling),
        })
    }
}

struct Cursor<'a> {
    tensor: &'a Tensor,
    reader: Reader,
    buffer: Vec<u8>,
}

/// The stride of each axis, for elements without gaps in this `order`.
fn strides(order: &[usize], shape: &[usize]) -> Vec<usize> {
    let (mut strides, mut stride) = (vec![0; shape.len()], 1);
    for &axis in order.iter().rev() {
        (strides[axis], stride) = (stride, stride * shape[axis]);
    }
    strides
}

impl<'a> Cursor<'a> {
    fn new(tensor: &'a Tensor, in_order: bool) -> Result<Self> {
        let reader = if in_order {
            tensor.store.reader()
        } else {
            tensor.store.seekable()?.reader()
        };
        let reader = reader.with_context(|| format!("cannot read {:?}", tensor.store.path))?;
        Ok(Self {
            tensor,
            reader,
            buffer: Vec::new(),
        })
    }

    /// The tile keeps the order that it has in the file.
    fn read(&mut self, tile: &Tile) -> Result<Operand<'_>> {
        let Tensor {
            order,
            shape: whole,
            start,
            ..
        } = self.tensor;
        let (shape, width) = (
            Vec::from_iter(tile.iter().map(ExactSizeIterator::len)),
            number::width(self.tensor.dtype),
        );
        let bytes = shape.iter().product::<usize>() * width;
        let more = bytes.saturating_sub(self.buffer.len());
        self.buffer
            .try_reserve_exact(more)
            .context("there is not enough memory; give a smaller --memory")?;
        self.buffer.resize(bytes, 0);

        // A run reaches from the innermost axis up to the first one that the tile does not span.
        let (outer, inner) = order.split_at(
            order
                .iter()
                .rposition(|&axis| shape[axis] < whole[axis])
                .unwrap_or(0),
        );
        let run_len = inner.iter().map(|&axis| shape[axis]).product::<usize>();
        let in_file = strides(order, whole);
        let corner = tile
            .iter()
            .zip(&in_file)
            .map(|(range, stride)| range.start * stride)
            .sum::<usize>();
        for (mut number, run) in self.buffer.chunks_mut((run_len * width).max(1)).enumerate() {
            let mut first = corner;
            for &axis in outer.iter().rev() {
                first += number % shape[axis] * in_file[axis];
                number /= shape[axis];
            }
            match self.tensor.is_packed {
                true => read_nibbles(&mut self.reader, *start, first, run),
                false => self.reader.read_at(start + (first * width) as u64, run),
            }?;
        }

        let strides = Vec::from_iter(strides(order, &shape).into_iter().map(usize::cast_signed));
        let layout = Layout::new(&shape).strides(&strides).unpacked();
        let layout = if self.tensor.is_big_endian {
            layout.big_endian()
        } else {
            layout
        };
        Ok(Operand::new(self.tensor.dtype, &self.buffer, layout)?)
    }
}

/// Gives each element a byte, since a run may start or end in the middle of one.
fn read_nibbles(reader: &mut Reader, start: u64, first: usize, run: &mut [u8]) -> Result<()> {
    let (skipped, len) = (first % 2, run.len());
    reader.read_at(
        start + first as u64 / 2,
        &mut run[..(skipped + len).div_ceil(2)],
    )?;
    for place in (0..len).rev() {
        run[place] = run[(skipped + place) / 2] >> ((skipped + place) % 2 * 4);
    }
    Ok(())
}
