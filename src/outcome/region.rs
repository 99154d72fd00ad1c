//! The smallest box around some elements of a shape.

use super::Axes;
use crate::simd::low_bits;
use crate::tuning::{GROUP, Word};
use core::ops::Range;

/// A box, as the row-major indices of its lowest and its highest corner. That takes two words at
/// any rank, and every method is given the shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    low: usize,
    high: usize,
}

/// [`Region::cover`], or what stands in for it without a shape.
pub(crate) type Cover = fn(&mut Region, &Axes, usize, &[Word]);

/// The box around nothing has its corners the wrong way round.
impl Default for Region {
    fn default() -> Self {
        Self::between([usize::MAX, 0])
    }
}

impl Region {
    pub fn between([low, high]: [usize; 2]) -> Self {
        Self { low, high }
    }

    /// `None` for the box around nothing.
    pub fn corners(&self) -> Option<[usize; 2]> {
        (self.low <= self.high).then_some([self.low, self.high])
    }

    /// Takes in the elements at `start` plus each offset whose bit is set in `words`.
    ///
    /// It works an axis at a time, from the innermost. The first and the last element decide an axis
    /// along which the coordinate only rises between them. Only one that wraps around in between, and
    /// that the box does not span yet, has the words searched.
    pub fn cover(&mut self, shape: &Axes, start: usize, words: &[Word]) {
        let mut groups = words.iter().enumerate().filter(|(_, word)| **word != 0);
        let Some((group, word)) = groups.next() else {
            return;
        };
        let first = start + group * GROUP + word.trailing_zeros() as usize;
        let (group, word) = groups.next_back().unwrap_or((group, word));
        let last = start + group * GROUP + (GROUP - 1 - word.leading_zeros() as usize);
        if self.low > self.high {
            *self = Self::between([first; 2]);
        }
        let mut points = [self.low, self.high, first, last];
        let (mut covered, mut stride) = (Self { low: 0, high: 0 }, 1);
        for &extent in shape.as_slice().iter().rev() {
            let [low, high, from, to] = points.map(|index| index % extent.max(1));
            points = points.map(|index| index / extent.max(1));
            let mut span = Span {
                stride,
                extent,
                low: low.min(from).min(to),
                high: high.max(from).max(to),
            };
            if points[2] != points[3] {
                span.cover(start, words);
            }
            covered.low += span.low * stride;
            covered.high += span.high * stride;
            stride *= extent;
        }
        *self = covered;
    }

    pub fn join(&mut self, shape: &Axes, other: &Self) {
        for corner in other.corners().into_iter().flatten() {
            self.cover(shape, corner, &[1]);
        }
    }

    /// The half-open range on each axis, of a box that is not empty.
    pub fn ranges(&self, shape: &Axes) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let [low, high] = [self.low, self.high].map(|corner| shape.coordinates_of(corner).values);
        low.into_iter()
            .zip(high)
            .take(shape.rank.into())
            .map(|(low, high)| low..high + 1)
    }
}

/// The coordinates `low..=high` of an axis, whose coordinate rises every `stride` indices.
struct Span {
    stride: usize,
    extent: usize,
    low: usize,
    high: usize,
}

impl Span {
    fn cover(&mut self, start: usize, words: &[Word]) {
        let period = (self.stride * self.extent).max(1);
        for (group, &word) in words.iter().enumerate().filter(|(_, word)| **word != 0) {
            if self.high - self.low + 1 == self.extent {
                return;
            }
            let phase = (start + group * GROUP) % period;
            while let outside @ 1.. = word & !self.bits_inside(phase, period) {
                for bit in [outside.trailing_zeros(), outside.ilog2()] {
                    let coordinate = (phase + bit as usize) % period / self.stride.max(1);
                    (self.low, self.high) = (self.low.min(coordinate), self.high.max(coordinate));
                }
            }
        }
    }

    /// Which of a group's elements lie in the span, if its first is `phase` indices into a period.
    fn bits_inside(&self, phase: usize, period: usize) -> Word {
        let below = |index: usize| low_bits(index.saturating_sub(phase));
        let (from, to) = (self.low * self.stride, (self.high + 1) * self.stride);
        let mut inside = (below(to) & !below(from)) | (below(to + period) & !below(from + period));
        // That is right for the first `period` bits, which then repeat.
        let mut known = period;
        while known < GROUP {
            inside |= inside << known;
            known *= 2;
        }
        inside
    }
}
