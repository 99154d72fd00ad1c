//! Comparing two described arrays.

use crate::array::{Array, Described};
use crate::boundary::{set, sized, values};
use crate::options::{Gate, Options, ULPCMP_WANT_DIAGNOSIS, ULPCMP_WANT_NORMS};
use crate::result::{Outcome, Results, conclude};
use crate::status::*;
use ulpcmp::{Comparison, DType, Dynamic, Gating, View};

/// A flag of the pairs: the mask has a bit for each, least significant first.
pub const ULPCMP_MASK_BITS: u32 = 1;
/// `ignore_below` applies.
pub const ULPCMP_IGNORE_BELOW: u32 = 2;

/// Two arrays, and what is given for each of their elements. Start from ulpcmp_pairs_of.
#[repr(C)]
pub struct Pairs {
    pub struct_size: usize,
    pub expected: *const Array,
    pub actual: *const Array,
    /// NULL, or a byte for each pair in row-major order: 1 to compare it, and 0 to leave it out.
    pub mask: *const u8,
    pub mask_bytes: usize,
    pub flags: u32,
    /// NULL, or an f32 or f64 for each pair: it also passes if |a - e| is at most that. Set the tolerance to
    /// ulpcmp_abs(0) for these to decide alone.
    pub bounds: *const Array,
    /// With its flag, this leaves out the pairs whose values are both below it.
    pub ignore_below: f64,
}

pub(crate) enum Mask<'a> {
    Bools(&'a [bool]),
    Bits(&'a [u8]),
}

pub(crate) enum Bounds<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
}

/// [`Pairs`] whose pointers have been checked.
pub(crate) struct Checked<'a> {
    pub sides: [Described<'a>; 2],
    pub mask: Option<Mask<'a>>,
    pub bounds: Option<Bounds<'a>>,
    pub floor: Option<f64>,
}

impl Checked<'_> {
    pub unsafe fn new(pairs: *const Pairs) -> Result<Self, Stop> {
        // SAFETY: the contract covers the pairs, and what they point to.
        let (pairs, sides, mask, bounds) = unsafe {
            let pairs = sized(pairs)?;
            let bounds = (!pairs.bounds.is_null()).then(|| Described::new(pairs.bounds));
            (
                pairs,
                Described::pair(pairs.expected, pairs.actual)?,
                values(pairs.mask, pairs.mask_bytes)?,
                bounds.transpose()?,
            )
        };
        let has_floor = pairs.flags & ULPCMP_IGNORE_BELOW != 0;
        require(
            has_floor || pairs.ignore_below == 0.0,
            ULPCMP_INVALID_OPTION,
            "ignore_below is set without its flag",
        )?;
        let mask = match pairs.flags & !ULPCMP_IGNORE_BELOW {
            0 | ULPCMP_MASK_BITS if pairs.mask.is_null() => None,
            ULPCMP_MASK_BITS => Some(Mask::Bits(mask)),
            0 if mask.iter().fold(0, |all, byte| all | byte) <= 1 => {
                // SAFETY: each byte has just been found to be a `bool`.
                Some(Mask::Bools(unsafe {
                    values(mask.as_ptr().cast(), mask.len())
                }?))
            }
            _ => {
                return Err(Stop::Own(
                    ULPCMP_INVALID_OPTION,
                    "a mask has a byte that is not 0 or 1, or unknown flags",
                ));
            }
        };
        let bounds = bounds.map(|bounds| match bounds.beside(&sides[0]) {
            bounds if bounds.dtype == DType::F32 => bounds.view().map(Bounds::F32),
            bounds if bounds.dtype == DType::F64 => bounds.view().map(Bounds::F64),
            _ => Err(Stop::Own(
                ULPCMP_INCOMPARABLE_TYPES,
                "bounds are f32 or f64",
            )),
        });
        Ok(Self {
            sides,
            mask,
            bounds: bounds.transpose()?,
            floor: has_floor.then_some(pairs.ignore_below),
        })
    }
}

/// Evaluates `$work` with `$subject` as the `Comparison` or the `Chunk` of some checked pairs.
macro_rules! with_pairs {
    ($pairs:expr, |$subject:ident: $type:ident| $work:expr) => {{
        use $crate::compare::{Bounds, Mask};
        let pairs = &$pairs;
        pairs.sides[0].open(|expected| {
            pairs.sides[1].open(|actual| {
                // It is large, so it is moved only for an option that is set.
                let $subject = &mut $type::new(expected, actual);
                match pairs.mask {
                    Some(Mask::Bools(mask)) => *$subject = $subject.mask(mask),
                    Some(Mask::Bits(mask)) => *$subject = $subject.mask_bits(mask),
                    None => {}
                }
                match &pairs.bounds {
                    Some(Bounds::F32(bounds)) => *$subject = $subject.bounds(bounds),
                    Some(Bounds::F64(bounds)) => *$subject = $subject.bounds(bounds),
                    None => {}
                }
                if let Some(limit) = pairs.floor {
                    *$subject = $subject.ignore_below(limit);
                }
                $work
            })
        })
    }};
}
pub(crate) use with_pairs;

type Subject<'a> = Comparison<'a, Dynamic, Dynamic>;

fn set_rule(comparison: &mut Subject, options: &Options) -> Result<(), Stop> {
    if let Some(tolerance) = options.tolerance.unless_none()? {
        *comparison = comparison.tolerance(tolerance);
    }
    #[cfg(not(target_os = "none"))]
    if options.threads != 1 {
        *comparison = comparison.threads(options.threads);
    }
    Ok(())
}

fn set_budget_and_guards(comparison: &mut Subject, options: &Options) -> Result<(), Stop> {
    if let Some(budget) = options.budget()? {
        *comparison = comparison.budget(budget);
    }
    if let Some(fraction) = options.zero_guard() {
        *comparison = comparison.max_zero_fraction(fraction);
    }
    if options.min_compared > 0 {
        *comparison = comparison.min_compared(options.min_compared);
    }
    Ok(())
}

fn figure(comparison: &Subject, actual: &Described, gate: &Gate) -> Result<f64, Stop> {
    let check = |gating: Gating| {
        let axis = (gate.each_slice != -1).then_some(gate.each_slice as usize);
        Ok(axis
            .into_iter()
            .fold(gating, Gating::each_slice)
            .gate(gate.get()?)?)
    };
    if gate.baseline.is_null() {
        return check(comparison.gating());
    }
    // SAFETY: the gate came under the contract, which covers what it points to.
    let baseline = unsafe { Described::new(gate.baseline) }?.beside(actual);
    baseline.open(|trusted| check(comparison.baseline(trusted)))
}

fn judge(
    comparison: &mut Subject,
    actual: &Described,
    options: &Options,
    mut outcome: Option<&mut Outcome>,
) -> Result<(), Stop> {
    set_rule(comparison, options)?;
    // Before the guards are set, which each gate would check again, and which would hide its figure.
    let mut gates = Ok(());
    // SAFETY: the options came under the contract, which covers what they point to.
    for gate in unsafe { Gate::each(options.gates, options.gate_count) }? {
        let gate = gate?;
        let figure = figure(comparison, actual, gate);
        gate.note(&figure);
        gates = worse(gates, figure.map(drop));
    }
    set_budget_and_guards(comparison, options)?;
    let pairs = match &mut outcome {
        Some(outcome) => outcome.report.insert(comparison.report()?).check(),
        None => comparison.check(),
    };
    let has_failed_gate = gates.is_err();
    let verdict = worse(pairs.map_err(Stop::Core), gates);
    if let Some(outcome) = outcome {
        if options.flags & ULPCMP_WANT_NORMS != 0 {
            outcome.norms = comparison.norms().ok();
        }
        if options.flags & ULPCMP_WANT_DIAGNOSIS != 0 && status_of(&verdict) == ULPCMP_FAILED {
            outcome.diagnosis = Some(match has_failed_gate {
                true => comparison.diagnose_gate(),
                false => comparison.diagnose(),
            }?);
        }
    }
    verdict
}

/// Compares two arrays of any types and layouts, and returns the verdict.
///
/// `options` may be NULL for the defaults. So may `result`, and then the first failure ends the search.
/// This links the kernels of every type.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_compare(
    pairs: *const Pairs,
    options: *const Options,
    result: *mut Results,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        conclude(result, |outcome| {
            let options = Options::or_default(options)?;
            for gate in Gate::each(options.gates, options.gate_count)? {
                set(gate?.figure, f64::NAN);
            }
            let pairs = Checked::new(pairs)?;
            with_pairs!(pairs, |comparison: Comparison| {
                judge(comparison, &pairs.sides[1], options, outcome)
            })
        })
    }
}
