//! Reading tiles into memory, where the core can compare them.

use super::{Loaded, Tile, Tiling};
use crate::input::{Reader, Tensor, number};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use std::iter::zip;
use std::panic::resume_unwind;
use std::thread;
use ulpcmp::{Layout, Operand, Outcome, Rules};
use ulpcmp_host::{Arrays, Stream};

/// Gives `work` the pairs of each tile, with its origin. Only `Ok` from [`finish`] vouches for what it was given.
///
/// Unless the tiles are `in_order` for each side, an archive's member is first copied out.
fn visit(
    sides: &[Loaded],
    tiles: impl IntoIterator<Item = Tile>,
    in_order: bool,
    mut work: impl FnMut(&Arrays, &[usize]) -> Result<()>,
) -> Result<Vec<Cursor<'_>>> {
    // Each side has a cursor for its codes, and then one for each of its factors.
    let mut cursors = Vec::new();
    for side in sides {
        // Two tiles may share a byte of packed codes.
        cursors.push(Cursor::new(
            side.codes(),
            in_order && !side.codes().is_packed,
        )?);
        for factors in side.array.factors() {
            cursors.push(Cursor::new(factors, false)?);
        }
    }
    for tile in tiles {
        let (mut arrays, mut cursors) = (Arrays::default(), cursors.iter_mut());
        let mut read = |tile: &Tile| cursors.next().context("each part has a cursor")?.read(tile);
        for side in sides {
            let blocks = zip(&tile, side.block().unwrap_or_default())
                .map(|(range, &size)| range.start / size..range.end.div_ceil(size))
                .collect();
            let array = side.array.map(read(&tile)?, |_| read(&blocks))?;
            arrays.sides.push(array);
        }
        let origin = Vec::from_iter(tile.iter().map(|range| range.start));
        work(&arrays, &origin)?;
    }
    Ok(cursors)
}

fn finish(cursors: Vec<Cursor>) -> Result<()> {
    cursors.into_iter().try_for_each(|it| it.reader.finish())
}

/// Gives `look` the pairs of the tile, for no verdict: an archive's checksum would take all the rest.
pub fn glance(sides: &[Loaded], tile: Tile, mut look: impl FnMut(&Arrays)) -> Result<()> {
    let work = |pairs: &Arrays, _: &[usize]| {
        look(pairs);
        Ok(())
    };
    visit(sides, [tile], true, work).map(drop)
}

/// Gives `work` all the tiles, on as many cores as have room for one. What it builds from each span goes to `join`, in order.
pub fn visit_all<T: Default + Send>(
    tiling: &Tiling,
    memory_bytes: u64,
    work: impl Fn(&mut T, &Arrays, &[usize]) -> Result<()> + Sync,
    mut join: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let of_span = |span: Vec<Tile>| {
        let mut built = T::default();
        let work = |pairs: &Arrays, origin: &[usize]| work(&mut built, pairs, origin);
        finish(visit(tiling.sides, span, tiling.is_in_order(), work)?).map(|()| built)
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (mut spans, threads) = (tiling.spans(), cores.min(tiling.fitting(memory_bytes)));
    while let Some(own) = spans.next() {
        thread::scope(|scope| {
            let start = |span| thread::Builder::new().spawn_scoped(scope, || of_span(span));
            let others = spans.by_ref().take(threads.saturating_sub(1)).map(start);
            let others: Vec<_> = others
                .collect::<Result<_, _>>()
                .context("cannot start a thread")?;
            join(of_span(own)?)?;
            let mut results = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            results.try_for_each(|built| join(built?))
        })?;
    }
    Ok(())
}

/// One pass over all the tiles, for the report, the norms and the gates.
pub fn stream(
    tiling: &Tiling,
    rules: &Rules,
    memory_bytes: u64,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let add = |stream: &mut Option<Stream>, arrays: &Arrays, origin: &[usize]| {
        progress.inc(arrays.sides[0].elements.shape().iter().product::<usize>() as u64);
        Ok(arrays.open(|tile, baseline| {
            let empty = || Stream::new(rules, tile, baseline, Some(tiling.sides[0].shape()));
            stream
                .get_or_insert_with(empty)
                .update(origin, tile, baseline)
        })?)
    };
    let mut whole: Option<Stream> = None;
    visit_all(tiling, memory_bytes, add, |part| {
        match whole.as_mut().zip(part.as_ref()) {
            Some((whole, part)) => whole.merge(part)?,
            None => whole = whole.take().or(part),
        }
        Ok(())
    })?;
    Ok(whole.context("no tile was read")?.outcome()?)
}

/// Gives `work` the pairs of the tile, and its origin.
pub fn in_one_tile<T>(
    sides: &[Loaded],
    tile: Tile,
    mut work: impl FnMut(&Arrays, &[usize]) -> Result<T>,
) -> Result<T> {
    let mut result = None;
    finish(visit(sides, [tile], true, |pairs, origin| {
        work(pairs, origin).map(|found| result = Some(found))
    })?)?;
    result.context("no tile was read")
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
        let (order, whole, start) = (&self.tensor.order, &self.tensor.shape, self.tensor.start);
        let shape = Vec::from_iter(tile.iter().map(ExactSizeIterator::len));
        let width = number::width(self.tensor.dtype);
        let bytes = shape.iter().product::<usize>() * width;
        let more = bytes.saturating_sub(self.buffer.len());
        self.buffer
            .try_reserve_exact(more)
            .context("there is not enough memory; give a smaller --memory")?;
        self.buffer.resize(bytes, 0);

        // A run reaches from the innermost axis up to the first one that the tile does not span.
        let cut = order.iter().rposition(|&axis| shape[axis] < whole[axis]);
        let (outer, inner) = order.split_at(cut.unwrap_or(0));
        let run_len = inner.iter().map(|&axis| shape[axis]).product::<usize>();
        let in_file = strides(order, whole);
        let corner: usize = zip(tile, &in_file).map(|(at, step)| at.start * step).sum();
        for (mut number, run) in self.buffer.chunks_mut((run_len * width).max(1)).enumerate() {
            let mut first = corner;
            for &axis in outer.iter().rev() {
                first += number % shape[axis] * in_file[axis];
                number /= shape[axis];
            }
            match self.tensor.is_packed {
                true => read_nibbles(&mut self.reader, start, first, run),
                false => self.reader.read_at(start + (first * width) as u64, run),
            }?;
        }

        let strides = Vec::from_iter(strides(order, &shape).into_iter().map(usize::cast_signed));
        let mut layout = Layout::new(&shape).strides(&strides).unpacked();
        if self.tensor.is_big_endian {
            layout = layout.big_endian();
        }
        Ok(Operand::new(self.tensor.dtype, &self.buffer, layout)?)
    }
}

/// Gives each element a byte, since a run may start or end in the middle of one.
fn read_nibbles(reader: &mut Reader, start: u64, first: usize, run: &mut [u8]) -> Result<()> {
    let (skipped, len) = (first % 2, run.len());
    let packed = &mut run[..(skipped + len).div_ceil(2)];
    reader.read_at(start + first as u64 / 2, packed)?;
    for place in (0..len).rev() {
        run[place] = run[(skipped + place) / 2] >> ((skipped + place) % 2 * 4);
    }
    Ok(())
}
