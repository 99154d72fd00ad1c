//! Comparing two described arrays.

use crate::array::{Array, Described};
use crate::boundary::{set, sized, values};
use crate::options::{
    Gate, Options, ULPCMP_MAX_KL, ULPCMP_WANT_DIAGNOSIS, ULPCMP_WANT_NORMS, ULPCMP_WHOLE_ARRAY,
};
use crate::result::{Kept, Results, conclude};
use crate::status::*;
use ulpcmp::{Chunk, DType, Dynamic, Input, View};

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
    /// With its flag, this leaves out the pairs whose values are both below it. It must be negative.
    pub ignore_below: f64,
}

const OTHER_BOUNDS: Stop = Stop::Own(ULPCMP_INCOMPARABLE_TYPES, "bounds are f32 or f64");

enum Mask<'a> {
    Bools(&'a [bool]),
    Bits(&'a [u8]),
}

enum Bounds<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
}

/// [`Pairs`] whose pointers have been checked.
pub(crate) struct Checked<'a> {
    pub sides: [Described<'a>; 2],
    mask: Option<Mask<'a>>,
    bounds: Option<Bounds<'a>>,
    ignore_below: Option<f64>,
}

impl Checked<'_> {
    pub unsafe fn new(pairs: *const Pairs) -> Result<Self, Stop> {
        // SAFETY: the contract covers the pairs, and what they point to.
        let pairs = unsafe { sized(pairs) }?;
        // SAFETY: as above.
        let sides = unsafe { Described::pair(pairs.expected, pairs.actual) }?;
        // SAFETY: as above.
        let mask = unsafe { values(pairs.mask, pairs.mask_bytes) }?;
        let has_limit = pairs.flags & ULPCMP_IGNORE_BELOW != 0;
        require(
            has_limit || pairs.ignore_below == 0.0,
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
        // SAFETY: as above.
        let bounds = unsafe { Described::optional(pairs.bounds) }?;
        let bounds = match bounds.map(|bounds| bounds.beside(&sides[0])) {
            None => None,
            Some(bounds) if bounds.dtype == DType::F32 => Some(Bounds::F32(bounds.view()?)),
            Some(bounds) if bounds.dtype == DType::F64 => Some(Bounds::F64(bounds.view()?)),
            Some(_) => return Err(OTHER_BOUNDS),
        };
        Ok(Self {
            sides,
            mask,
            bounds,
            ignore_below: has_limit.then_some(pairs.ignore_below),
        })
    }

    /// Gives `work` the pairs, as the core takes them.
    pub fn open(
        &self,
        work: impl FnOnce(&Chunk<Dynamic, Dynamic>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.sides[0].open(|expected| {
            self.sides[1].open(|actual| {
                let mut chunk = Chunk::new(expected, actual);
                match self.mask {
                    Some(Mask::Bools(mask)) => chunk = chunk.mask(mask),
                    Some(Mask::Bits(mask)) => chunk = chunk.mask_bits(mask),
                    None => {}
                }
                match &self.bounds {
                    Some(Bounds::F32(bounds)) => chunk = chunk.bounds(bounds),
                    Some(Bounds::F64(bounds)) => chunk = chunk.bounds(bounds),
                    None => {}
                }
                if let Some(limit) = self.ignore_below {
                    chunk = chunk.ignore_below(limit);
                }
                work(&chunk)
            })
        })
    }

    /// Holds the pairs to the options, with `gates` that go with each other.
    fn judge(
        &self,
        options: &Options,
        gates: &[Gate],
        has_logits: bool,
        kept: Option<&mut Kept>,
    ) -> Result<(), Stop> {
        let mut rules = options.rules(self.sides[0].dtype, self.sides[1].dtype)?;
        if has_logits && rules.has_default_check && rules.budget.is_none() && self.bounds.is_none()
        {
            (rules.tolerance, rules.has_default_check) = (ulpcmp::Tolerance::ANY_FINITE, false);
        }
        rules.wants_norms = options.flags & ULPCMP_WANT_NORMS != 0;
        for gate in gates {
            rules.set_gate(gate.get()?);
            rules.each_slice =
                (gate.each_slice != ULPCMP_WHOLE_ARRAY).then_some(gate.each_slice as isize);
        }
        let run = |baseline: Option<&dyn Input<Dynamic>>| {
            self.open(|chunk| {
                if kept.is_none() && gates.iter().all(|gate| gate.figure.is_null()) {
                    return Ok(rules.check(chunk, baseline)?);
                }
                let outcome = rules.run(chunk, baseline)?;
                for (gate, verdict) in gates.iter().zip(outcome.gates()) {
                    // SAFETY: the gate came under the contract, which covers what it points to.
                    unsafe { set(gate.figure, verdict.figure()) };
                }
                if let Some(kept) = kept {
                    (kept.report, kept.norms) = (Some(outcome.report().clone()), outcome.norms);
                    let wants_diagnosis = options.flags & ULPCMP_WANT_DIAGNOSIS != 0;
                    if wants_diagnosis && kept.diagnosis.is_none() && !outcome.passed() {
                        kept.diagnosis = Some(outcome.diagnose(&rules.comparison(chunk))?);
                    }
                }
                Ok(outcome.check()?)
            })
        };
        match gates.first().filter(|gate| !gate.baseline.is_null()) {
            // SAFETY: as above.
            Some(gate) => unsafe { Described::new(gate.baseline) }?
                .beside(&self.sides[1])
                .open(|trusted| run(Some(trusted))),
            None => run(None),
        }
    }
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
        conclude(result, |mut kept| {
            let options = Options::or_default(options)?;
            let gates = Gate::all(options.gates, options.gate_count)?;
            gates.iter().for_each(|gate| set(gate.figure, f64::NAN));
            let pairs = Checked::new(pairs)?;
            let mut runs = gates.chunk_by(Gate::goes_with);
            let has_logits = gates.iter().any(|gate| gate.kind == ULPCMP_MAX_KL);
            let mut judge = |gates| pairs.judge(options, gates, has_logits, kept.as_deref_mut());
            let first = judge(runs.next().unwrap_or_default());
            runs.map(judge).fold(first, worse)
        })
    }
}
