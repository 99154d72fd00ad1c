//! Sums side by side, for [`Slices`](crate::walk::Slices).

use crate::data::take_front;
use crate::format::{F64Bits, Format};
use crate::kernel::columns::{Terms, add_to_columns};
use crate::kernel::pairs::LanePairs;
use crate::kernel::set_aside::{find_nans, outside};
use crate::kernel::sum::Summable;
use crate::outcome::{Entry, Fault};
use crate::rule::reference::{LANE_RANGE, SUM_LANES, Settled, Sums};
use crate::simd::{Cpu, PairSet};
use crate::tuning::{GROUP, MOST_UNSCREENED};
use crate::walk::Job;
use crate::walk::driver::{Sink, drive};
use crate::walk::exact::Exact;
use crate::walk::kinds::{Kind, Staged};
use core::ops::Range;

/// The pair at `origin + i` goes to column `i % width` of each series that is wanted.
///
/// Series 0 counts the pairs that fail on a NaN or an infinity. It is NaN after one that f64 cannot square safely.
pub(crate) struct Columns<'a> {
    pub origin: usize,
    pub width: usize,
    /// From one series to the next. It leaves room for a last group.
    pub pitch: usize,
    pub wanted: &'a [Option<Terms>],
    pub sums: &'a mut [[u8; 8]],
    /// Whether all the pairs are known to be selected and finite.
    pub are_finite: bool,
}

struct Adder<'a, 'b> {
    job: &'a Job<'a>,
    cpu: Cpu,
    columns: &'a mut Columns<'b>,
    is_sound: bool,
}

#[inline]
pub(crate) fn columns<K: Kind>(
    job: &Job,
    mut rest: Range<usize>,
    columns: &mut Columns,
) -> Result<(), Fault> {
    let tolerance = job.tolerance.for_norms();
    let (job, kind, width) = (&job.held_to(&tolerance), &mut K::new(), columns.width);
    let adder = &mut Adder {
        job,
        cpu: job.cpu().unwrap_or(Cpu::Portable),
        columns,
        is_sound: true,
    };
    while !rest.is_empty() {
        // A block must start with a row of columns, or end with it. One also ends with a row in memory.
        let in_place =
            [&job.data.expected, &job.data.actual].map(|side| side.in_place(rest.start).1);
        let len = match (width, adder.column(rest.start)) {
            (SUM_LANES, 0) => in_place
                .into_iter()
                .filter(|&len| len > 0)
                .fold(rest.len(), usize::min),
            (_, column) => width - column,
        };
        drive(
            job,
            kind,
            take_front(&mut rest, len),
            MOST_UNSCREENED,
            adder,
        )?;
    }
    adder.is_sound.then_some(()).ok_or(Fault)
}

impl Adder<'_, '_> {
    fn column(&self, position: usize) -> usize {
        (position - self.columns.origin) % self.columns.width
    }

    fn count(&mut self, start: usize, pairs: &PairSet, amount: f64) {
        for offset in pairs.offsets() {
            let column = self.column(start + offset);
            match self.columns.sums.get_mut(column) {
                Some(count) => *count = (f64::from_ne_bytes(*count) + amount).to_ne_bytes(),
                None => self.is_sound = false,
            }
        }
    }

    /// The `kept` pairs are finite.
    fn add<L: Summable>(&mut self, start: usize, lanes: LanePairs<L>, mut kept: PairSet) {
        if const { L::FORMAT.bits == 64 } {
            let least = Format::F64.power_of_two(LANE_RANGE.start);
            let limit = Format::F64.power_of_two(Sums::lane_ceiling(self.job.formats()));
            let extreme = outside(self.cpu, lanes, &kept, least, limit);
            self.count(start, &extreme, f64::NAN);
            kept = kept - extreme;
        }
        self.add_safe(start, lanes, Some(&kept));
    }

    /// These can be squared safely too.
    #[inline(never)]
    fn add_safe<L: Summable>(&mut self, start: usize, lanes: LanePairs<L>, kept: Option<&PairSet>) {
        let column = self.column(start);
        let Columns {
            width,
            pitch,
            wanted,
            ref mut sums,
            ..
        } = *self.columns;
        for &terms in wanted.iter().flatten() {
            let first = terms.series().start * pitch + column;
            let columns = (sums.get_mut(first..).unwrap_or_default(), pitch);
            self.is_sound &=
                add_to_columns(self.cpu, terms, (lanes, kept), columns, width == SUM_LANES)
                    .is_some();
        }
    }
}

impl<K: Kind> Sink<K> for Adder<'_, '_> {
    fn screen(&mut self, kind: &mut K, cpu: Cpu, rest: &mut Range<usize>) -> Result<(), Fault> {
        if !self.columns.are_finite {
            return Ok(());
        }
        kind.each_leading(self.job, cpu, rest, |start, lanes: LanePairs<K::Lane>| {
            self.add_safe(start, lanes, None);
            true
        })
    }

    fn block(
        &mut self,
        start: usize,
        block: &mut K::Block<'_>,
        open: &mut PairSet,
    ) -> Result<PairSet, Fault> {
        let (cpu, mut kept) = (self.cpu, open.take());
        self.count(start, &block.take_failures(&mut kept), 1.0);
        Ok(
            block.with_values(0, &kept, |lanes| match K::Exact::IS_COMPOUND {
                true => self.add(start, lanes, kept - find_nans(cpu, lanes, &kept)),
                false => self.add(start, lanes, kept),
            }),
        )
    }

    fn pair(&mut self, start: usize, offset: usize, entry: &Entry) {
        let (position, only) = (start + offset, PairSet::first(1));
        match K::Exact::measure(self.job, entry, f64::MANTISSA_DIGITS).0 {
            Settled::Finite { e, a } => {
                let [expected, actual] =
                    &[e, a].map(|value| [[F64Bits::from(value).get().to_ne_bytes(); GROUP]]);
                self.add(position, LanePairs::<f64> { expected, actual }, only);
            }
            Settled::NonFinite { passes, .. } => self.count(position, &only, f64::from(!passes)),
        }
    }
}
