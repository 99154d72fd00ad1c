//! Norm mode. The crate's own sums take the finite values, and flags stand for the others.

use super::data_type::float;
use super::log::{self, Log, general};
use super::point::{S32_MAX, differences, largest_lane, rounded};
use super::{Compare, DataType, Outcome, Point, State};
use crate::api::{NormAccumulator, View};
use crate::compat::preset::{Preset, Values, walk};
use crate::data::GROUP;
use crate::error::Error;
use crate::kernel::pairs::Lanes;
use crate::kernel::words::{NONE, Words};
use crate::outcome::Norm;
use crate::simd::{Cpu, Isa, Mask, Vector, dispatch};
use crate::walk::{Block, Buffer, Job};

/// The four relative differences of norm mode.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RelativeNorms([f32; 4]);

impl RelativeNorms {
    /// L0: the largest relative difference of one pair.
    #[must_use]
    pub fn l0(&self) -> f32 {
        self.0[0]
    }

    /// The L1 norm of the differences over that of the expected values.
    #[must_use]
    pub fn l1(&self) -> f32 {
        self.0[1]
    }

    /// The same for L2. This one decides the verdict.
    #[must_use]
    pub fn l2(&self) -> f32 {
        self.0[2]
    }

    /// The same for L∞, which benchdnn prints as `L8`.
    #[must_use]
    pub fn linf(&self) -> f32 {
        self.0[3]
    }
}

/// Floats are compared by their bits.
impl PartialEq for RelativeNorms {
    fn eq(&self, other: &Self) -> bool {
        self.0.map(f32::to_bits) == other.0.map(f32::to_bits)
    }
}

pub(super) fn compare(
    settings: &Compare,
    data_type: DataType,
    job: &Job,
    log: &mut Log,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    let mut tensor = Tensor {
        settings,
        data_type,
        log,
        buffer: Buffer::new(),
        totals: Totals {
            sums: NormAccumulator::new().backend(settings.backend),
            pending: [[0.0; GROUP]; 2],
            pending_len: 0,
            non_finite: [NonFinite::default(); 3],
            largest_diff: 0.0,
            largest_rel_diff: 0.0,
        },
    };
    walk(job, job.data.actual.len, &mut tensor)?;
    let l0 = tensor.totals.largest_rel_diff;
    let [expected, actual, diff] = tensor.totals.finish()?;
    let [l1, l2, linf] = [0, 1, 2].map(|norm| match (expected[norm], diff[norm]) {
        (0.0, 0.0) => 0.0,
        (0.0, _) => f32::INFINITY,
        // The sign of a computed NaN differs between CPUs.
        (of_expected, of_diff) if of_expected.is_nan() || of_diff.is_nan() => f32::NAN,
        (of_expected, of_diff) => (of_diff / of_expected) as f32,
    });

    let passes = l2 <= settings.threshold;
    (outcome.total, outcome.norms) = (1, Some(RelativeNorms([l0, l1, l2, linf])));
    if !passes {
        (outcome.state, outcome.errors) = (State::Failed, 1);
    }

    let (kind, level) = (
        log.kind,
        if passes {
            log::EVERY_POINT
        } else {
            log::ALWAYS
        },
    );
    log.line(level, format_args!("{kind}[L0] = {}", general(l0)))?;
    for (norm, name, ratio) in [(0, "L1", l1), (1, "L2", l2), (2, "L8", linf)] {
        let [e, g, d, r] = [expected[norm], actual[norm], diff[norm], ratio.into()].map(general);
        log.line(
            level,
            format_args!("{kind}[{name}] exp:{e:8} got:{g:8} diff:{d:8} rel_diff:{r:8}"),
        )?;
    }
    log.line(
        if outcome.errors > 0 {
            log::ALWAYS
        } else {
            log::DETAILS
        },
        format_args!(
            "[COMPARE_STATS]{kind}: trh={} (compare against [L2] rel_diff)",
            general(settings.threshold)
        ),
    )
}

/// What a sequence held besides finite values.
#[derive(Clone, Copy, Default)]
struct NonFinite {
    nan: bool,
    infinity: bool,
}

impl NonFinite {
    /// Notes a value, and returns what the sums may take of it.
    fn admit(&mut self, value: f64) -> f32 {
        self.nan |= value.is_nan();
        self.infinity |= value.is_infinite();
        if value.is_finite() { value as f32 } else { 0.0 }
    }

    /// L1, L2 and L∞, from those of the finite values. A NaN spoils the sums, but not the maximum.
    fn spoil(self, finite: [f64; 3]) -> [f64; 3] {
        let [l1, l2, linf] = if self.infinity {
            [f64::INFINITY; 3]
        } else {
            finite
        };
        if self.nan {
            [f64::NAN, f64::NAN, linf]
        } else {
            [l1, l2, linf]
        }
    }
}

struct Totals {
    /// It takes every pair, as zeros if left out, so that the order of adding is the same on all back ends.
    sums: NormAccumulator<f32, f32>,
    /// Single pairs on their way to the sums.
    pending: [[f32; GROUP]; 2],
    pending_len: usize,
    /// Of the expected values, the actual ones, and their differences.
    non_finite: [NonFinite; 3],
    largest_diff: f64,
    largest_rel_diff: f32,
}

impl Totals {
    fn push(&mut self, expected: f32, actual: f32) -> Result<(), Error> {
        let slot = self.pending_len % GROUP;
        (
            self.pending[0][slot],
            self.pending[1][slot],
            self.pending_len,
        ) = (expected, actual, slot + 1);
        if self.pending_len == GROUP {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<(), Error> {
        match core::mem::take(&mut self.pending_len).min(GROUP) {
            0 => Ok(()),
            len => self
                .sums
                .update(&self.pending[0][..len], &self.pending[1][..len]),
        }
    }

    /// L1, L2 and L∞ of the expected values, the actual ones, and their differences.
    fn finish(&mut self) -> Result<[[f64; 3]; 3], Error> {
        self.flush()?;
        let norms = self.sums.norms()?;
        let figures = |norm: Norm| [norm.l1(), norm.l2(), norm.linf()];
        let [of_expected, of_actual, of_diff] = self.non_finite;
        Ok([
            of_expected.spoil(figures(norms.expected())),
            of_actual.spoil(figures(norms.actual())),
            of_diff.spoil([norms.diff().l1(), norms.diff().l2(), self.largest_diff]),
        ])
    }
}

struct Tensor<'a, 'log> {
    settings: &'a Compare<'a>,
    data_type: DataType,
    log: &'a mut Log<'log>,
    buffer: Buffer<[u8; 4]>,
    totals: Totals,
}

impl Preset<f32> for Tensor<'_, '_> {
    fn screen(&mut self, cpu: Cpu, block: &Block<f32>) -> Result<Words, Error> {
        if self.log.prints(log::EVERY_POINT) {
            return Ok(*block.selected);
        }
        let (lanes, totals) = (
            rounded(cpu, self.data_type, block, &mut self.buffer),
            &mut self.totals,
        );
        let limit = if self.data_type.is_integer() {
            S32_MAX
        } else {
            f32::INFINITY
        };
        let Some((diff, rel_diff)) = dispatch!(cpu, |isa| maxima(isa, lanes, limit)) else {
            return Ok(*block.selected);
        };
        totals.largest_diff = totals.largest_diff.max(diff.into());
        totals.largest_rel_diff = totals.largest_rel_diff.max(rel_diff);
        totals.flush()?;
        let [expected, actual] =
            [lanes.expected, lanes.actual].map(|side| side.as_flattened().as_flattened());
        totals
            .sums
            .update(&View::of_codes(expected)?, &View::of_codes(actual)?)?;
        Ok(NONE)
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        let (point, totals) = (
            Point::new(self.settings, self.data_type, pair),
            &mut self.totals,
        );
        self.log.point(log::EVERY_POINT, &point)?;
        if point.expected.is_infinite()
            || point.is_nan_for_integer()
            || point.is_saturated(self.settings.engine)
        {
            return totals.push(0.0, 0.0);
        }
        let (e, g) = (f64::from(point.expected), f64::from(point.actual));
        let (diff, rel_diff) = match (e - g).abs() {
            // Only the f32 difference overflowed, so the expected value is large.
            wide if wide.is_finite() && point.diff.is_infinite() => (wide, (wide / e.abs()) as f32),
            _ => (point.diff.into(), point.rel_diff),
        };
        totals.largest_diff = totals.largest_diff.max(diff);
        totals.largest_rel_diff = totals.largest_rel_diff.max(rel_diff);
        let [of_expected, of_actual, of_diff] = &mut totals.non_finite;
        of_diff.admit(diff);
        let (e, g) = (of_expected.admit(e), of_actual.admit(g));
        totals.push(e, g)
    }
}

/// The largest difference and relative difference of a block, if every difference is finite and every
/// |e| is below `limit`. For integers, that also keeps out saturation and what was a NaN.
#[inline(always)]
fn maxima<S: Isa>(isa: S, lanes: Lanes<f32>, limit: f32) -> Option<(f32, f32)> {
    let zero = S::F32::splat(isa, 0);
    let (mut most_e, mut most_d, mut most_r) = (zero, zero, zero);
    for pairs in lanes.groups(isa) {
        pairs.prefetch();
        pairs.each(
            #[inline(always)]
            |_, e, g| {
                // As integers, NaNs are the largest of all.
                let (d, r) = differences(e, g);
                (most_e, most_d, most_r) = (
                    most_e.int_max(e.abs()),
                    most_d.int_max(d),
                    most_r.int_max(r),
                );
            },
        );
    }
    match (most_e.lt(float(zero, limit)) & most_d.is_finite()).all() {
        true => Some((largest_lane(most_d), largest_lane(most_r))),
        false => None,
    }
}
