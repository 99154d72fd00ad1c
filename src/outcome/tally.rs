//! The running state behind a report. Pairs and parts may arrive in any order.

use super::IndexedPair;
use crate::data::Region;
use crate::format::{Formats, Value};
use crate::reference::{Distance, Settled};

/// A measure whose peak is kept.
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

/// How many of the first failures are kept.
const KEPT: usize = 8;

/// The largest value of something (a count, or the bits of a non-negative f64), and its lowest index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summit {
    pub value: u64,
    pub index: u64,
}

impl Summit {
    fn beats(self, other: Self) -> bool {
        self.value > other.value || (self.value == other.value && self.index < other.index)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub compared: u64,
    pub failures: u64,
    pub excused: u64,
    /// On the expected side, and on the actual side.
    pub nans: [u64; 2],
    pub infinities: [u64; 2],
    pub zeros: u64,
    pub peaks: [Option<Summit>; Metric::COUNT],
    /// The failures with the lowest indices, in order.
    first: [IndexedPair; KEPT],
    kept: u8,
    /// The worst failure, with its rank.
    pub worst: Option<(u64, IndexedPair)>,
    /// The first failure that no budget covers. It is kept only under a budget.
    pub first_beyond_limit: Option<IndexedPair>,
    pub region: Region,
}

impl Tally {
    /// The rank of a failure on a NaN or an infinity. A finite one's is the bits of its |a − e|.
    pub const NON_FINITE: u64 = u64::MAX;

    pub fn first_failures(&self) -> &[IndexedPair] {
        self.first.get(..self.kept.into()).unwrap_or_default()
    }

    /// Counts one compared pair, and takes its errors into the peaks. Returns its rank.
    pub fn count(&mut self, formats: &Formats, index: u64, pair: Settled) -> u64 {
        self.compared += 1;
        let (e, a) = match pair {
            Settled::Finite { e, a } => (Value::Finite(e), Value::Finite(a)),
            Settled::NonFinite { e, a, .. } => (e, a),
        };
        for ((nans, infinities), value) in
            self.nans.iter_mut().zip(&mut self.infinities).zip([e, a])
        {
            *nans += u64::from(matches!(value, Value::Nan));
            *infinities += u64::from(matches!(value, Value::Infinite { .. }));
        }
        self.zeros += u64::from(a.finite().is_some_and(|a| a.is_zero()));
        self.measure(formats, index, pair)
    }

    /// Takes a pair's errors into the peaks, and returns its rank. Doing so twice changes nothing.
    pub fn measure(&mut self, formats: &Formats, index: u64, pair: Settled) -> u64 {
        let Settled::Finite { e, a } = pair else {
            return Self::NON_FINITE;
        };
        let errors = Distance::of(formats, e, a);
        let values = [
            Some(errors.abs.bits()),
            errors.rel.map(|rel| rel.bits()),
            Some(errors.steps),
            Some(errors.ulp_error.bits()),
        ];
        for (peak, value) in self.peaks.iter_mut().zip(&values) {
            raise(peak, value.map(|value| Summit { value, index }));
        }
        errors.abs.bits()
    }

    /// Keeps a failure if it is among the first.
    pub fn offer_first(&mut self, mut found: IndexedPair) {
        for (position, slot) in self.first.iter_mut().enumerate() {
            if position == self.kept.into() {
                *slot = found;
                self.kept += 1;
                break;
            } else if found.index < slot.index {
                core::mem::swap(slot, &mut found);
            }
        }
    }

    /// Whether a failure at `index` would be among the first.
    pub fn wants_first(&self, index: u64) -> bool {
        usize::from(self.kept) < KEPT || index < self.first[KEPT - 1].index
    }

    pub fn offer_worst(&mut self, rank: u64, found: IndexedPair) {
        let summit = |(value, found): (u64, IndexedPair)| Summit {
            value,
            index: found.index,
        };
        if self
            .worst
            .is_none_or(|worst| summit((rank, found)).beats(summit(worst)))
        {
            self.worst = Some((rank, found));
        }
    }

    pub fn offer_beyond_limit(&mut self, found: IndexedPair) {
        if self
            .first_beyond_limit
            .is_none_or(|first| found.index < first.index)
        {
            self.first_beyond_limit = Some(found);
        }
    }

    /// Adds another part, with `offset` added to its indices.
    pub fn join(&mut self, other: &Self, offset: u64) {
        let moved = |found: IndexedPair| IndexedPair {
            index: found.index + offset,
            ..found
        };
        self.compared += other.compared;
        self.failures += other.failures;
        self.excused += other.excused;
        self.zeros += other.zeros;
        self.nans = [self.nans[0] + other.nans[0], self.nans[1] + other.nans[1]];
        self.infinities = [
            self.infinities[0] + other.infinities[0],
            self.infinities[1] + other.infinities[1],
        ];
        for (peak, other) in self.peaks.iter_mut().zip(&other.peaks) {
            raise(
                peak,
                other.map(|summit| Summit {
                    index: summit.index + offset,
                    ..summit
                }),
            );
        }
        for &found in other.first_failures() {
            self.offer_first(moved(found));
        }
        if let Some((rank, found)) = other.worst {
            self.offer_worst(rank, moved(found));
        }
        if let Some(found) = other.first_beyond_limit {
            self.offer_beyond_limit(moved(found));
        }
        self.region.join(&other.region);
    }
}

fn raise(peak: &mut Option<Summit>, candidate: Option<Summit>) {
    if candidate.is_some_and(|candidate| peak.is_none_or(|peak| candidate.beats(peak))) {
        *peak = candidate;
    }
}
