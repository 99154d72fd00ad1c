//! The running state behind a report. Pairs and parts may arrive in any order.

use super::{Entry, IndexedPair};
use crate::format::{Formats, Value};
use crate::outcome::{Axes, Region};
use crate::rule::reference::{Distance, Pair, Settled};

/// A measure of error whose peak is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Metric {
    Abs,
    Rel,
    Steps,
    UlpError,
}

impl Metric {
    pub const COUNT: usize = 4;
    pub const ALL: [Self; Self::COUNT] = [Self::Abs, Self::Rel, Self::Steps, Self::UlpError];
}

/// The pair with the largest value of something: a count, or the bits of a non-negative f64.
/// Of pairs with one value, the lowest index wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RawPeak {
    value: u64,
    entry: Entry,
}

impl RawPeak {
    pub fn get(&self) -> Option<(u64, &Entry)> {
        let exists = self.entry.pair.exists();
        exists.then_some((self.value, &self.entry))
    }

    pub fn offer(&mut self, value: u64, entry: &Entry) {
        if value > self.value || (value == self.value && entry.pair.index < self.entry.pair.index) {
            (self.value, self.entry) = (value, *entry);
        }
    }

    fn join(&mut self, other: &Self, offset: u64) {
        self.offer(other.value, &other.entry.moved_by(offset));
    }
}

/// A kind of failure: how many there are, those with the lowest indices, and the box around all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failures<Kept: ?Sized = [IndexedPair]> {
    pub count: u64,
    pub region: Region,
    /// In order, with the places that are still free at the end. A compound pair takes two places,
    /// the second for its scales or imaginary parts: longer entries would not leave firmware's state within 1 KiB.
    first: Kept,
}

impl<const KEPT: usize> Default for Failures<[IndexedPair; KEPT]> {
    fn default() -> Self {
        Self {
            count: 0,
            region: Region::default(),
            first: [IndexedPair::default(); KEPT],
        }
    }
}

impl Failures {
    fn filled(&self) -> &[IndexedPair] {
        let kept = self.first.iter().filter(|pair| pair.exists()).count();
        self.first.get(..kept).unwrap_or_default()
    }

    pub fn first(&self, formats: &Formats) -> impl ExactSizeIterator<Item = Entry> + use<'_> {
        let places = 1 + usize::from(formats.are_compound());
        self.filled().chunks(places).map(|places| Entry {
            pair: places.first().copied().unwrap_or_default(),
            second: places.get(1).map_or(Pair::default(), |second| second.codes),
        })
    }

    /// The most that are kept. The binary form lists as many, so fewer or more would need a new version.
    pub fn room(&self, formats: &Formats) -> usize {
        self.first.len() / (1 + usize::from(formats.are_compound()))
    }

    /// Whether a failure at `index` would be among the first.
    pub fn wants(&self, index: u64) -> bool {
        self.first.last().is_some_and(|last| index < last.index)
    }

    /// Keeps a failure if it is among the first. This does not count it.
    pub fn offer(&mut self, &Entry { pair, second }: &Entry, is_compound: bool) {
        self.insert(pair);
        if is_compound {
            let (index, codes) = (pair.index, second);
            self.insert(IndexedPair { index, codes });
        }
    }

    /// Behind any with its index.
    fn insert(&mut self, mut pair: IndexedPair) {
        let index = pair.index;
        for kept in &mut self.first {
            if index < kept.index {
                core::mem::swap(kept, &mut pair);
            }
        }
    }

    fn join(&mut self, other: &Self, offset: u64, shape: Option<&Axes>) {
        self.count += other.count;
        if let Some(shape) = shape {
            self.region.join(shape, &other.region);
        }
        for pair in other.filled() {
            self.insert(pair.moved_by(offset));
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub compared: u64,
    pub excused: u64,
    /// On the expected side, and on the actual side.
    pub nans: [u64; 2],
    pub infinities: [u64; 2],
    pub zeros: u64,
    pub peaks: [RawPeak; Metric::COUNT],
    pub failures: Failures<[IndexedPair; 8]>,
    /// The failures that no budget covers. They are kept only under a budget, and fewer of them,
    /// to spare firmware's stack.
    pub beyond_limit: Failures<[IndexedPair; 4]>,
    /// The failure of the highest rank: the bits of its |a − e|, or [`Tally::NON_FINITE`].
    pub worst: RawPeak,
}

impl Tally {
    /// The rank of a failure on a NaN or an infinity.
    pub const NON_FINITE: u64 = u64::MAX;

    /// Counts one compared pair, and takes any errors of it into the peaks.
    pub fn add(&mut self, entry: &Entry, settled: Settled, distance: Option<&Distance>) {
        let values @ [_, a] = settled.values();
        self.compared += 1;
        self.zeros += u64::from(a.finite().is_some_and(|a| a.is_zero()));
        for (side, value) in values.into_iter().enumerate() {
            self.nans[side % 2] += u64::from(matches!(value, Value::Nan));
            self.infinities[side % 2] += u64::from(matches!(value, Value::Infinite { .. }));
        }
        if let Some(distance) = distance {
            let [abs, rel, steps, ulp_error] = &mut self.peaks;
            abs.offer(distance.abs.bits(), entry);
            distance.rel.inspect(|value| rel.offer(value.bits(), entry));
            steps.offer(distance.steps, entry);
            ulp_error.offer(distance.ulp_error.bits(), entry);
        }
    }

    /// Gives every pair another index, in the same order. There must be a shape.
    #[inline(never)]
    pub fn renumber(&mut self, index: &dyn Fn(usize) -> usize) {
        let peaks = self.peaks.iter_mut().chain([&mut self.worst]);
        let listed = (self.failures.first.iter_mut()).chain(&mut self.beyond_limit.first);
        for pair in peaks.map(|peak| &mut peak.entry.pair).chain(listed) {
            if pair.exists() {
                pair.index = index(pair.index as usize) as u64;
            }
        }
        for region in [&mut self.failures.region, &mut self.beyond_limit.region] {
            *region = region
                .corners()
                .map_or(*region, |corners| Region::between(corners.map(index)));
        }
    }

    /// Adds another part, with `offset` added to its indices. Parts with a shape have no offset.
    pub fn join(&mut self, other: &Self, offset: u64, shape: Option<&Axes>) {
        self.compared += other.compared;
        self.excused += other.excused;
        self.zeros += other.zeros;
        for side in 0..2 {
            self.nans[side] += other.nans[side];
            self.infinities[side] += other.infinities[side];
        }
        for (peak, other) in self.peaks.iter_mut().zip(&other.peaks) {
            peak.join(other, offset);
        }
        Failures::join(&mut self.failures, &other.failures, offset, shape);
        Failures::join(&mut self.beyond_limit, &other.beyond_limit, offset, shape);
        self.worst.join(&other.worst, offset);
    }
}
