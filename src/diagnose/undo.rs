//! The ways to undo a bug: at one place, for a sample, and in a whole run.

use super::pairs::PairReader;
use super::reading::{greater, lesser};
use super::run::{Point, Run};
use super::side::{PartIndex, SideValues};
use super::threshold::Threshold;
use crate::data::{Loops, Source, read_code};
use crate::outcome::Fault;
use crate::simd::PairSet;
use core::mem::swap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Undo {
    Values(Correction),
    /// Applies [`exchange`] with these sizes to the actual codes, which keep their scales.
    Exchange(usize),
    /// Moves the expected values, with their scales.
    Move(Move),
}

impl Undo {
    /// What becomes of the point at an index.
    pub fn at(&self, pairs: &PairReader, index: usize) -> Result<Point, Fault> {
        let (place @ PartIndex { part, .. }, point) = pairs.at(index)?;
        let (expected, actual) = (&pairs.expected, &pairs.actual);
        match *self {
            Self::Values(correction) => Ok(correction.undo(point)),
            Self::Exchange(sizes) => {
                // Elements 2k and 2k + 1, unless the array ends first.
                let (mut room, first) = ([0; 2 * size_of::<[f64; 2]>()], index & !1);
                let len = (pairs.len() - first).min(2) * actual.source.format.width();
                let codes = room.get_mut(..len).ok_or(Fault)?;
                actual.source.gather(first, codes)?;
                exchange(codes, sizes);
                let offset = index % 2 * actual.parts + part;
                let code = read_code(codes, actual.format.width(), offset)?;
                Ok(Point::new(expected.at(place)?, actual.decode(place, code)?))
            }
            Self::Move(ref order) => {
                let index = order.source_of(index);
                let moved = expected.at(PartIndex { index, part })?;
                Ok(Point::new(moved, actual.at(place)?))
            }
        }
    }

    /// The pairs of a run that undoing may change, and those that it leaves beyond a threshold.
    pub fn in_run(
        &self,
        pairs: &PairReader,
        run: &mut Run,
        threshold: Threshold,
    ) -> Result<[PairSet; 2], Fault> {
        match *self {
            Self::Values(correction) => {
                return Ok(run.sets(move |point| {
                    let new = correction.undo(point);
                    let is_changed =
                        (new.expected != point.expected) | (new.actual != point.actual);
                    [is_changed, threshold.is_exceeded_by(new)]
                }));
            }
            Self::Exchange(sizes) => {
                let fill = |codes: &mut [u8]| {
                    pairs.actual.source.gather(run.range.start, codes)?;
                    exchange(codes, sizes);
                    Ok(())
                };
                (pairs.actual).read_filled(run.cpu, &run.range, &fill, &mut run.actual)?;
            }
            Self::Move(ref order) => order.read(&pairs.expected, run)?,
        }
        Ok([run.selected, threshold.exceeded_in(run)])
    }
}

/// Takes `offset` from `a` and multiplies it by `inverse`, and cuts `e` off at the limits.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Correction {
    pub inverse: f64,
    pub offset: f64,
    pub low: f64,
    pub high: f64,
}

impl Correction {
    pub const NONE: Self = Self {
        inverse: 1.0,
        offset: 0.0,
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    #[inline(always)]
    pub fn undo(self, point: Point) -> Point {
        Point {
            expected: lesser(self.high, greater(self.low, point.expected)),
            actual: (point.actual - self.offset) * self.inverse,
            step: point.step * self.inverse.abs(),
        }
    }
}

/// For each power of two in `sizes`, exchanges neighbouring fields of that many bytes. The width of an
/// element exchanges elements, and all the sizes below it together reverse the bytes of each.
fn exchange(codes: &mut [u8], sizes: usize) {
    fn fields<const SIZE: usize>(codes: &mut [u8], sizes: usize) {
        if sizes & SIZE != 0 {
            for [even, odd] in codes.as_chunks_mut::<SIZE>().0.as_chunks_mut().0 {
                swap(even, odd);
            }
        }
    }
    fields::<1>(codes, sizes);
    fields::<2>(codes, sizes);
    fields::<4>(codes, sizes);
    fields::<8>(codes, sizes);
    fields::<16>(codes, sizes);
}

/// Another order of the elements.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    /// Each moves on by `back` indices, in a ring of `period`. What a shift lets in at the edge is
    /// anyone's guess, and is mended only if it is the other edge.
    Rotate { period: usize, back: usize },
    /// The order in which these loops visit them.
    Reorder(Loops),
}

impl Move {
    /// The index of the element that comes to `index`.
    fn source_of(&self, index: usize) -> usize {
        match *self {
            Self::Rotate { period, back } if index % period.max(1) < back => {
                index + (period - back)
            }
            Self::Rotate { back, .. } => index - back,
            Self::Reorder(ref loops) => loops.locate(index).0,
        }
    }

    /// Reads the expected side of a run in this order. Copying codes in bulk is several times as fast as
    /// the last way, which any operand allows.
    fn read(&self, values: &SideValues, run: &mut Run) -> Result<(), Fault> {
        let (source, range, out) = (&values.source, &run.range, &mut run.expected);
        match (self, source.dense(), source.scales) {
            (&Self::Rotate { period, .. }, _, None) => {
                let fill = |mut codes: &mut [u8]| {
                    let mut index = range.start;
                    while !codes.is_empty() {
                        // One copy ends where it or its source meets the end of the ring.
                        let from = self.source_of(index);
                        let count = period - (index % period.max(1)).max(from % period.max(1));
                        debug_assert!(count > 0);
                        let len = codes.len().min(count.saturating_mul(source.format.width()));
                        source.gather(from, codes.split_off_mut(..len).ok_or(Fault)?)?;
                        index += count;
                    }
                    Ok(())
                };
                values.read_filled(run.cpu, range, &fill, out)
            }
            (&Self::Reorder(loops), Some(codes), None) => {
                let flat = Source::flat(codes, source.format, source.len);
                let order = flat.visited_by(loops, flat.len)?;
                let fill = |codes: &mut [u8]| flat.with(&order).gather(range.start, codes);
                values.read_filled(run.cpu, range, &fill, out)
            }
            _ => {
                let sources = range.clone().map(|index| self.source_of(index));
                for (offset, place) in sources.flat_map(|index| values.places(index)).enumerate() {
                    out.set(offset, values.at(place)?);
                }
                Ok(())
            }
        }
    }
}
