//! What holds for a whole array.

use crate::array::Array;
use crate::boundary::{optional, sized, values};
use crate::status::*;
use crate::tolerance::Tolerance;
use ulpcmp::{Budget, DType, Gate as Limit, Rules};

/// A kind of gate: ||a - e||_2 / ||e||_2 is at most the limit.
pub const ULPCMP_MAX_REL_L2: u32 = 1;
/// The square of that is at most the limit.
pub const ULPCMP_MAX_NMSE: u32 = 2;
/// The signal-to-noise ratio is at least so many decibels.
pub const ULPCMP_MIN_SNR_DB: u32 = 3;
/// The cosine is at least the limit.
pub const ULPCMP_MIN_COSINE: u32 = 4;
/// Pearson's correlation is at least the limit. Not for streams.
pub const ULPCMP_MIN_PEARSON: u32 = 5;
/// ||a - e||_2 is at most so many times that of the baseline. Not for streams.
pub const ULPCMP_MAX_L2_RATIO: u32 = 6;
/// The largest |a - e| is at most so many times that of the baseline. Not for streams.
pub const ULPCMP_MAX_LINF_RATIO: u32 = 7;
/// The largest |a - e| is at most so many times the largest |e|.
pub const ULPCMP_MAX_REL_LINF: u32 = 8;
/// Each row of the last axis, as logits, has a KL divergence of at most so many nats. With no tolerance, budget or
/// bounds, any finite pair passes beside it. Not for streams.
pub const ULPCMP_MAX_KL: u32 = 9;

/// In place of an axis of slices.
pub const ULPCMP_WHOLE_ARRAY: i32 = i32::MAX;
/// In place of a least count: one pair must be compared, unless the arrays are empty.
pub const ULPCMP_ANY_UNLESS_EMPTY: u64 = u64::MAX;

/// A limit on one figure of the whole array. Start from ulpcmp_gate_of.
#[repr(C)]
pub struct Gate {
    pub struct_size: usize,
    pub kind: u32,
    /// ULPCMP_WHOLE_ARRAY, or the axis along which each slice is held to the gate on its own. -1 is the last.
    pub each_slice: i32,
    pub limit: f64,
    /// For a ratio, the trusted result.
    pub baseline: *const Array,
    /// NULL, or where ulpcmp_compare puts the figure, or that of the worst slice. Without one, it is NaN.
    pub figure: *mut f64,
}

pub(crate) const UNKNOWN_GATE: Stop =
    Stop::Own(ULPCMP_INVALID_OPTION, "this call takes no such gate");

impl Gate {
    /// The gates of a C array.
    pub(crate) unsafe fn all<'a>(gates: *const Self, count: usize) -> Result<&'a [Self], Stop> {
        let is_counted = gates.is_null() || count > 0;
        require(
            is_counted,
            ULPCMP_INVALID_OPTION,
            "there are gates, but their count is 0",
        )?;
        // SAFETY: the caller's promise, and each one's size is checked before the next is read.
        unsafe {
            (0..count).try_for_each(|number| sized(gates.wrapping_add(number)).map(drop))?;
            values(gates, count)
        }
    }

    pub(crate) fn get(&self) -> Result<Limit, Stop> {
        Ok(match self.kind {
            ULPCMP_MAX_REL_L2 => Limit::MaxRelL2,
            ULPCMP_MAX_NMSE => Limit::MaxNmse,
            ULPCMP_MIN_SNR_DB => Limit::MinSnrDb,
            ULPCMP_MIN_COSINE => Limit::MinCosine,
            ULPCMP_MIN_PEARSON => Limit::MinPearson,
            ULPCMP_MAX_L2_RATIO => Limit::MaxL2Ratio,
            ULPCMP_MAX_LINF_RATIO => Limit::MaxLinfRatio,
            ULPCMP_MAX_REL_LINF => Limit::MaxRelLinf,
            ULPCMP_MAX_KL => Limit::MaxKl,
            _ => return Err(UNKNOWN_GATE),
        }(self.limit))
    }

    /// Whether one run of the core's rules takes both: they have one gate of a kind, one axis and one baseline.
    pub(crate) fn goes_with(&self, next: &Self) -> bool {
        self.kind < next.kind
            && self.each_slice == next.each_slice
            && self.baseline == next.baseline
    }
}

/// A flag of the options: the result is to have norms.
pub const ULPCMP_WANT_NORMS: u32 = 1;
/// After a failure, the result is to have findings.
pub const ULPCMP_WANT_DIAGNOSIS: u32 = 2;

/// What holds for a whole array or stream. Start from ulpcmp_default_options.
#[repr(C)]
pub struct Options {
    pub struct_size: usize,
    /// By default that of PyTorch for the types, and the largest error is at most 5% of the largest |e|.
    pub tolerance: Tolerance,
    /// A budget: this many pairs may fail the tolerance, if they meet `outlier_limit`.
    pub outliers: u64,
    /// Or this share of the pairs.
    pub outlier_fraction: f64,
    pub outlier_limit: Tolerance,
    /// A guard: fewer pairs than this fail. By default ULPCMP_ANY_UNLESS_EMPTY.
    pub min_compared: u64,
    /// A guard: a larger share of zeros among the actual values fails. By default 1.
    pub max_zero_fraction: f64,
    /// Gates that must hold as well as the tolerance. Not for streams.
    pub gates: *const Gate,
    pub gate_count: usize,
    /// The most threads, or 0 for one on each core. By default 1, which is all that streams and bare metal have.
    pub threads: usize,
    /// Not for streams.
    pub flags: u32,
}

impl Options {
    pub(crate) unsafe fn or_default<'a>(options: *const Self) -> Result<&'a Self, Stop> {
        const DEFAULT: &Options = &Options {
            struct_size: size_of::<Options>(),
            tolerance: Tolerance::NONE,
            outliers: 0,
            outlier_fraction: 0.0,
            outlier_limit: Tolerance::NONE,
            min_compared: ULPCMP_ANY_UNLESS_EMPTY,
            max_zero_fraction: 1.0,
            gates: core::ptr::null(),
            gate_count: 0,
            threads: 1,
            flags: 0,
        };
        // SAFETY: the caller's promise is the same.
        let options = unsafe { optional(options) }?.unwrap_or(DEFAULT);
        require(
            options.flags < 2 * ULPCMP_WANT_DIAGNOSIS,
            ULPCMP_INVALID_OPTION,
            "the options' flags are invalid",
        )?;
        Ok(options)
    }

    /// All but the gates, for arrays of these types.
    pub(crate) fn rules(&self, expected: DType, actual: DType) -> Result<Rules, Stop> {
        let given = self.tolerance.unless_none()?;
        let mut rules =
            Rules::new(given.unwrap_or(ulpcmp::Tolerance::default_between(expected, actual)));
        rules.has_default_check = given.is_none();
        rules.budget = self.budget()?;
        rules.min_compared =
            Some(self.min_compared).filter(|&count| count != ULPCMP_ANY_UNLESS_EMPTY);
        // The guard on zeros costs a report, so it is set only if it can trip.
        rules.max_zero_fraction = Some(self.max_zero_fraction).filter(|&fraction| fraction != 1.0);
        rules.threads = self.threads;
        Ok(rules)
    }

    fn budget(&self) -> Result<Option<Budget>, Stop> {
        match (
            self.outlier_limit.unless_none()?,
            self.outliers,
            self.outlier_fraction,
        ) {
            (None, 0, 0.0) => Ok(None),
            (Some(limit), count, 0.0) => Ok(Some(Budget::count(count, limit))),
            (Some(limit), 0, fraction) => Ok(Some(Budget::fraction(fraction, limit))),
            _ => Err(Stop::Own(
                ULPCMP_INVALID_OPTION,
                "a budget has a limit, and either a count or a fraction",
            )),
        }
    }
}
