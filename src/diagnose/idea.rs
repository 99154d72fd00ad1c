//! Ideas of how the actual values came from the expected ones, each with the way to [undo](Undo) it.

use super::finding::Cause;
use super::pairs::{Axis, PairReader};
use super::run::Point;
use super::sample::Sample;
use super::sizes::Sizes;
use super::threshold::Threshold;
use super::undo::{Correction, Move, Undo};
use crate::data::{Loop, Loops};
use crate::outcome::Fault;

/// Further than an index is off by mistake, or than a small filter pads. Each costs two ideas an axis.
const LONGEST_SHIFT: isize = 8;

#[derive(Clone, Copy)]
pub(super) struct Idea {
    pub cause: Cause,
    pub undo: Undo,
}

/// Every idea to try on a sample of failures. Of two that do equally well the earlier is the likelier.
pub(super) fn ideas(
    pairs: &PairReader,
    sizes: &Sizes,
    threshold: Threshold,
    sample: &Sample,
) -> Result<impl Iterator<Item = Idea>, Fault> {
    let factor = sample.median(pairs, |point| point.actual / point.expected)?;
    let offset = sample.median(pairs, |point| point.actual - point.expected)?;
    // The sizes leave out infinities, which may be all that a clamp has cut off.
    let [mut low, mut high] = sizes.expected;
    for index in sample.indices() {
        let expected = pairs.at(index)?.1.expected;
        (low, high) = (low.min(expected), high.max(expected));
    }
    let (width, parts) = (pairs.actual.format.width(), pairs.actual.parts);
    let exchanged = |cause, sizes| Idea::new(cause, Undo::Exchange(sizes));
    let neighbours = |are_parts| Cause::NeighboursSwapped { are_parts };
    let simple = [
        factor.filter(|&factor| factor != 0.0).map(Idea::scale),
        offset.map(Idea::offset),
        Idea::clamp(sizes, threshold, [low, high]),
        Some(exchanged(neighbours(false), parts * width)),
        (parts > 1).then_some(exchanged(neighbours(true), width)),
        (width > 1).then_some(exchanged(Cause::BytesSwapped, width - 1)),
    ];
    let swaps = pairs.axes().flat_map(move |low| {
        let higher = pairs.axes().skip(low.number + 1);
        higher.flat_map(move |high| Idea::swaps(pairs, low, high))
    });
    let distances = (1..=LONGEST_SHIFT).flat_map(|by| [by, -by]);
    let shifts = distances.flat_map(|by| {
        let inner_first = pairs.axes().rev();
        inner_first.filter_map(move |axis| Idea::shift(axis, by))
    });
    Ok(simple.into_iter().flatten().chain(swaps).chain(shifts))
}

impl Idea {
    fn new(cause: Cause, undo: Undo) -> Self {
        Self { cause, undo }
    }

    pub fn scale(factor: f64) -> Self {
        let mut correction = Correction::NONE;
        correction.inverse = 1.0 / factor;
        Self::new(Cause::Scale { factor }, Undo::Values(correction))
    }

    pub fn offset(offset: f64) -> Self {
        let mut correction = Correction::NONE;
        correction.offset = offset;
        Self::new(Cause::Offset { offset }, Undo::Values(correction))
    }

    /// A limit is an extreme of the actual values, if the expected ones go well beyond it.
    fn clamp(sizes: &Sizes, threshold: Threshold, [e_low, e_high]: [f64; 2]) -> Option<Self> {
        let [a_low, a_high] = sizes.actual;
        let is_cut = |expected, actual| {
            threshold.is_exceeded_by(Point {
                expected,
                actual,
                step: 0.0,
            })
        };
        let mut correction = Correction::NONE;
        if e_low < a_low && is_cut(e_low, a_low) {
            correction.low = a_low;
        }
        if e_high > a_high && is_cut(e_high, a_high) {
            correction.high = a_high;
        }
        let Correction { low, high, .. } = correction;
        // A limit beyond all of the data would make any offset that swamps it a clamp.
        let is_within = low < sizes.expected[1] && high > sizes.expected[0];
        (correction != Correction::NONE && is_within)
            .then(|| Self::new(Cause::Clamped { low, high }, Undo::Values(correction)))
    }

    fn shift(axis: Axis, by: isize) -> Option<Self> {
        let distance = by.unsigned_abs();
        let rest = axis.extent.checked_sub(distance).filter(|&rest| rest > 0)?;
        let period = axis.extent * axis.stride;
        let back = axis.stride * if by < 0 { rest } else { distance };
        let (axis, undo) = (axis.number, Undo::Move(Move::Rotate { period, back }));
        Some(Self::new(Cause::Shift { axis, by }, undo))
    }

    /// Either side may be the one that was laid out in the other shape. Where the extents differ,
    /// those are two different orders.
    fn swaps(pairs: &PairReader, low: Axis, high: Axis) -> impl Iterator<Item = Self> + use<> {
        let partner = |axis: Axis| match axis.number {
            number if number == low.number => high,
            number if number == high.number => low,
            _ => axis,
        };
        let stride_if_swapped = |axis: Axis| {
            let inner = pairs.axes().skip(partner(axis).number + 1);
            inner.map(|inner| partner(inner).extent).product()
        };
        let order = |loop_of: &dyn Fn(Axis) -> (usize, usize)| {
            let loops = pairs
                .axes()
                .rev()
                .map(loop_of)
                .map(|(extent, stride)| Loop {
                    extent,
                    stride: stride as isize,
                });
            Undo::Move(Move::Reorder(Loops::new(0, loops)))
        };
        let forth = order(&|axis| (partner(axis).extent, partner(axis).stride));
        let back = order(&|axis| (axis.extent, stride_if_swapped(axis)));
        let axes = [low.number, high.number];
        let orders = [forth].into_iter().chain((back != forth).then_some(back));
        orders.map(move |undo| Self::new(Cause::AxesSwapped { axes }, undo))
    }
}
