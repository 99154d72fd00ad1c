//! All the rules of an array as one value, and the call that takes them to an outcome.

use super::{Accumulator, Chunk, Comparison, Dynamic, Input, Item, PairsWith};
use crate::engine::Settings;
use crate::engine::gating::{Gating, OutcomeState};
use crate::format::{F64Bits, Format, Formats, ValueType};
use crate::outcome::{Error, GateVerdict, GateVerdicts, Outcome};
use crate::rule::default_check::Largest;
use crate::rule::{Budget, Gate, Policy, Tolerance, default_check};
use crate::simd::{Backend, with_default_floats};
use crate::walk::{Threads, validate_limit};

/// All that an array must meet: a tolerance, a budget, guards and gates. One call holds it to them all.
///
/// Each field means what the method of [`Comparison`] with its name does.
///
/// ```
/// use ulpcmp::{Chunk, Gate, Rules, Tolerance};
///
/// let mut rules = Rules::new(Tolerance::abs(0.1));
/// rules.set_gate(Gate::MaxRelL2(0.01));
///
/// let outcome = rules.run(&Chunk::new(&[3.0, 4.0], &[3.0, 4.0625]), None)?;
/// assert!(outcome.report().passed() && !outcome.passed());
/// assert_eq!(outcome.gates().next().map(|verdict| verdict.figure()), Some(0.0125));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Rules {
    /// The rule for each pair.
    pub tolerance: Tolerance,
    /// Whether the tolerance is a default one, so that the [default check](Comparison::new) goes with it.
    pub has_default_check: bool,
    /// Lets some pairs fail.
    pub budget: Option<Budget>,
    /// A guard on the number of pairs.
    pub min_compared: Option<u64>,
    /// A guard on the zeros among the actual values.
    pub max_zero_fraction: Option<f64>,
    /// A mask by value, in place of the chunk's own.
    pub ignore_below: Option<f64>,
    /// The axis along which each slice must meet the gates. A negative one counts from the last.
    pub each_slice: Option<isize>,
    /// Whether those slices are a layer's tokens. The gates then hold for the whole, and each slice need only meet
    /// a far looser [`Gate::MaxRelL2`].
    #[doc(hidden)] // For the front ends' following runs.
    pub slices_are_tokens: bool,
    /// Whether a baseline's error counts as at least that of rounding the reference to the actual type, so that an
    /// exact baseline fails no correct result. That is one step at the largest |e|, and 2⁻ᵖ of the L2 norm for p bits,
    /// but at most 1/16 of either. Scaled values, and integers against integers, have no such floor.
    /// It also refuses sides that look swapped, by their types or by a baseline that is far off.
    pub floors_baseline: bool,
    /// Whether the outcome is to have norms.
    pub wants_norms: bool,
    /// The back end.
    pub backend: Backend,
    /// The most threads, or 0 for one on each core. Streams use one, and so does a build without `std`.
    pub threads: usize,
    gates: [Option<Gate>; Gate::KINDS],
}

impl Rules {
    /// Only a tolerance, on [`Backend::detect`] and one thread.
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            has_default_check: false,
            budget: None,
            min_compared: None,
            max_zero_fraction: None,
            ignore_below: None,
            each_slice: None,
            slices_are_tokens: false,
            floors_baseline: false,
            wants_norms: false,
            backend: Backend::detect(),
            threads: 1,
            gates: [None; Gate::KINDS],
        }
    }

    /// Adds a gate, in place of any other of its kind.
    pub fn set_gate(&mut self, gate: Gate) {
        self.gates[gate.kind()] = Some(gate);
    }

    /// The same rules without their gates and slices.
    #[doc(hidden)] // For the front ends.
    pub fn without_gates(self) -> Self {
        Self {
            gates: [None; Gate::KINDS],
            each_slice: None,
            ..self
        }
    }

    /// The gates, in the order of [`Gate`]'s variants.
    pub fn gates(&self) -> impl Iterator<Item = Gate> {
        self.gates.into_iter().flatten()
    }

    /// Finds what is wrong with the rules whatever the arrays, so that none need be read first.
    ///
    /// # Errors
    ///
    /// A value is invalid, or there are slices but no gate.
    pub fn validate(&self) -> Result<(), Error> {
        let formats = &Formats::of::<f64, f64>();
        self.tolerance.validate(formats)?;
        self.policy().validate(formats)?;
        (self.ignore_below).map_or(Ok(()), |limit| validate_limit(F64Bits::new(limit)))?;
        self.validate_gates(self.gates().any(Gate::needs_baseline))
    }

    pub(super) fn validate_gates(&self, has_baseline: bool) -> Result<(), Error> {
        with_default_floats(|| self.gates().try_for_each(Gate::validate))?;
        // Either would look like a check that passed.
        Error::require(
            has_baseline == self.gates().any(Gate::needs_baseline),
            "a baseline and a gate on the L2 or Linf ratio must come together",
        )?;
        Error::require(
            self.each_slice.is_none() || self.has_gates(),
            "an axis of slices is given, but no gate to hold them to",
        )
    }

    /// With the sides swapped, the reference is as far from a wrong result as the baseline is, and so passes.
    pub(super) fn validate_sides(&self, formats: Formats, baseline: &Format) -> Result<(), Error> {
        let is_coarser =
            |other: &Format| other.is_scaled || other.precision < formats.actual.precision;
        let is_plain_float = !formats.actual.is_scaled && !formats.actual.is_integer();
        Error::require(
            !(self.floors_baseline
                && is_plain_float
                && is_coarser(formats.expected)
                && is_coarser(baseline)),
            "the actual type is more precise than both the expected one and the baseline's: are the expected and the actual side swapped?",
        )
    }

    pub(super) fn has_gates(&self) -> bool {
        self.gates().next().is_some()
    }

    pub(crate) fn max_kl(&self) -> Option<f64> {
        self.gates().find_map(Gate::max_kl)
    }

    pub(super) fn policy(&self) -> Policy {
        Policy {
            budget: self.budget,
            min_compared: self.min_compared,
            max_zero_fraction: self.max_zero_fraction.map(F64Bits::new),
        }
    }

    /// The gates, with nothing judged yet.
    pub(super) fn open_gates(&self, formats: Formats, axis: Option<usize>) -> GateVerdicts {
        let are_integers = formats.actual.is_integer() && formats.expected.is_integer();
        let has_floor = self.floors_baseline && !formats.actual.is_scaled && !are_integers;
        self.gates.map(|gate| {
            let mut verdict = GateVerdict::new(gate?, axis.filter(|_| !self.slices_are_tokens));
            verdict.floor = has_floor.then_some(formats.actual);
            Some(verdict)
        })
    }

    /// The comparison of a chunk under all these rules but the gates, for the other final calls.
    pub fn comparison<'a, E: Item, A: PairsWith<E>>(
        &self,
        chunk: &Chunk<'a, E, A>,
    ) -> Comparison<'a, E, A> {
        let threads = cfg!(feature = "std").then_some(self.threads);
        Comparison {
            chunk: (self.ignore_below).map_or(*chunk, |limit| chunk.ignore_below(limit)),
            settings: Settings {
                tolerance: self.tolerance,
                backend: self.backend,
                policy: self.policy(),
                threads: Threads(threads.unwrap_or(1)),
                default_check: self.has_default_check.then_some(A::sum_for_gate),
            },
        }
    }

    pub(super) fn gating<'a, E: Item, A: PairsWith<E>>(
        &self,
        chunk: &Chunk<'a, E, A>,
        baseline: Option<&'a dyn Input<A>>,
    ) -> Result<Gating<'a>, Error> {
        self.validate_gates(baseline.is_some())?;
        let (comparison, data) = (self.comparison(chunk), &chunk.data);
        if let Some(trusted) = baseline {
            self.validate_sides(data.formats(), trusted.erase_elements().format)?;
        }
        let mut gating =
            baseline.map_or(comparison.gating(), |trusted| comparison.baseline(trusted));
        let shape = data.expected.shape.or(data.actual.shape);
        let rank: usize = shape.map_or(1, |shape| shape.rank.into());
        if let Some(axis) = self.each_slice {
            gating.are_tokens = self.slices_are_tokens;
            gating.axis = usize::try_from(axis).ok().or(rank.checked_add_signed(axis));
            let requirement = "each_slice counts back from the last axis to before the first";
            Error::require(gating.axis.is_some(), requirement)?;
        }
        Ok(gating)
    }

    /// Holds the pairs of a chunk to all the rules. The gates on a ratio take a `baseline`, as
    /// [`Comparison::baseline`] does.
    ///
    /// Where [huge values](crate::Cause::Dominated) carry the norm, as under an attention mask, each gate
    /// must hold for the other values too. With `std`, slices and the correlation use the heap, to share one pass.
    ///
    /// # Errors
    ///
    /// The rules or the arrays are refused. A failure is *not* an error here: ask [`Outcome::passed`].
    pub fn run<E: Item, A: PairsWith<E>>(
        &self,
        chunk: &Chunk<'_, E, A>,
        baseline: Option<&dyn Input<A>>,
    ) -> Result<Outcome, Error> {
        let gating = self.gating(chunk, baseline)?;
        gating.outcome(
            self.open_gates(chunk.data.formats(), gating.axis),
            self.wants_norms,
        )
    }

    /// The verdict of [`run`](Self::run) alone, which is quicker.
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    pub fn check<E: Item, A: PairsWith<E>>(
        &self,
        chunk: &Chunk<'_, E, A>,
        baseline: Option<&dyn Input<A>>,
    ) -> Result<(), Error> {
        if !self.has_gates() {
            self.validate_gates(baseline.is_some())?;
            return self.comparison(chunk).check();
        }
        let gating = self.gating(chunk, baseline)?;
        gating.check(self.open_gates(chunk.data.formats(), gating.axis))
    }

    /// An empty stream of [`Operand`](crate::Operand)s under the tolerance, the default check, the budget and
    /// the guards, in 1 KiB. The other rules take an [`OutcomeAccumulator`](crate::OutcomeAccumulator), and spoil this one.
    #[doc(hidden)] // For the front ends.
    pub fn accumulator(
        &self,
        expected: impl Into<ValueType>,
        actual: impl Into<ValueType>,
    ) -> Accumulator<Dynamic, Dynamic> {
        let mut stream =
            Accumulator::of_types(expected, actual, self.tolerance).backend(self.backend);
        stream.default_check = Some(<Dynamic as super::element::Lookups<Dynamic>>::sum_for_gate);
        stream.stream.configure("the rules", |report| {
            report.policy = self.policy();
            report.default_check = self.checks_default().then_some(Largest::ZERO);
            report.policy.validate(&report.formats)?;
            let is_plain = !self.has_gates() && self.ignore_below.is_none();
            Error::require(
                is_plain,
                "gates and ignore_below take an OutcomeAccumulator",
            )
        });
        stream
    }

    /// The outcome of a stream or a device, whose report is yet to be finished.
    pub(super) fn outcome_of(&self, state: &OutcomeState) -> Result<Outcome, Error> {
        let gates = |axis| self.open_gates(state.report.formats, axis);
        state.outcome(gates, self.checks_default(), self.slices_are_tokens)
    }

    pub(super) fn checks_default(&self) -> bool {
        self.has_default_check && default_check::suits(&self.tolerance, &self.policy())
    }
}
