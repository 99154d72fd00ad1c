//! From sums to the verdicts of gates: on the whole or on each slice, and perhaps against a baseline.

mod huge;
mod logits;
mod parts;
mod pearson;
mod slices;
mod stream;
mod survey;
mod tokens;

pub(crate) use huge::{GateSums, LEAST_HUGE, are_dominating, cuts, is_near};
pub(crate) use parts::Parts;
pub(crate) use stream::OutcomeState;
pub use survey::Survey;

use crate::data::Source;
use crate::engine::{Lookup, Request, Settings};
use crate::kernel::columns::Terms;
use crate::outcome::{Error, Fault, GateVerdict, GateVerdicts, Outcome, Part, Totals};
use crate::rule::Gate;
use crate::rule::reference::Sums;
use crate::simd::with_default_floats;
use crate::walk::{ColumnsFn, Data, ReportFn, ScanFn, SumFn, Summing, ValuesFn};
use core::fmt;
use slices::{AtOnce, Gates};

#[derive(Clone, Copy)]
pub(crate) struct GateLookups {
    pub scan: Lookup<ScanFn>,
    pub report: Lookup<ReportFn>,
    pub sum: Lookup<SumFn>,
    pub sum_for_gate: Lookup<SumFn>,
    pub columns: Lookup<ColumnsFn>,
    pub values: Lookup<ValuesFn>,
}

#[derive(Clone, Copy)]
pub(crate) struct Baseline<'a> {
    pub trusted: Source<'a>,
    pub sum: Lookup<SumFn>,
    pub columns: Lookup<ColumnsFn>,
}

/// A comparison that is ready for gates, on the whole or [on each slice](crate::Comparison::each_slice),
/// and perhaps [against a baseline](crate::Comparison::baseline).
#[derive(Clone, Copy)]
#[must_use = "nothing is compared until `gate`"]
pub struct Gating<'a> {
    pub(crate) settings: Settings,
    pub(crate) data: Data<'a>,
    pub(crate) lookups: GateLookups,
    pub(crate) baseline: Option<Baseline<'a>>,
    pub(crate) axis: Option<usize>,
    /// The gates are on the whole, and the slices get only the [`tokens`] check.
    pub(crate) are_tokens: bool,
}

impl Gating<'_> {
    /// Holds each slice along `axis` to the gate on its own: slice `i` is all pairs whose coordinate
    /// on that axis is `i`. One without a finite pair or a failure, as under a mask, is left out.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Error, Gate, View};
    ///
    /// let expected = View::new(&[100.0, 200.0, 1.0, 2.0], &[2, 2])?;
    /// let dead_row = Comparison::new(&expected, &[100.0, 200.0, 0.0, 0.0]);
    /// dead_row.gate(Gate::MinCosine(0.999))?;
    ///
    /// let error = dead_row.each_slice(0).gate(Gate::MinCosine(0.999)).unwrap_err();
    /// assert!(matches!(error, Error::SlicesFailed { failed: 1, worst: 1, .. }));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn each_slice(self, axis: usize) -> Self {
        Self {
            axis: Some(axis),
            ..self
        }
    }

    /// As [`Comparison::gate`](crate::Comparison::gate). A pass gives the figure, or that of the worst
    /// slice. Equal arrays that are constant count as a correlation of 1. Guards apply to the whole.
    ///
    /// # Errors
    ///
    /// Anything but a pass. A gate on a ratio needs a baseline, and no other gate takes one.
    pub fn gate(&self, gate: Gate) -> Result<f64, Error> {
        let verdicts = &mut [Some(GateVerdict::new(gate, self.axis))];
        with_default_floats(|| {
            gate.validate()?;
            if self.baseline.is_some() && !gate.needs_baseline() {
                return Err(Gate::TAKES_NO_BASELINE);
            }
            self.validate()?;
            let (pairs, gates) = (self.without_rules(), *verdicts);
            judge_each(verdicts, |judge| pairs.each_part(&gates, &None, judge))?;
            pairs.judge_rows(verdicts)
        })?;
        let verdict = verdicts[0].ok_or(Fault)?;
        verdict.check()?;
        let request = self.request(None);
        request.check_guards(&request.job(self.lookups.sum)?.0, self.lookups.report)?;
        Ok(verdict.figure())
    }

    /// The report, the verdicts of the `gates`, and perhaps the norms.
    pub(crate) fn outcome(
        &self,
        mut gates: GateVerdicts,
        wants_norms: bool,
    ) -> Result<Outcome, Error> {
        let request = self.request(None);
        let (mut report, sums) = (
            request.empty_report(),
            &mut GateSums::new(self.baseline.is_some()),
        );
        let fill = |pass: &mut Summing| request.fill(&mut report, self.lookups.report, pass);
        self.judge_all(&mut gates, wants_norms, sums, fill)?;
        let finish = || super::request::finish(&sums.all.own, self.settings.backend).ok();
        let norms = wants_norms.then(finish).flatten();
        Ok(Outcome {
            report,
            gates,
            norms,
        })
    }

    /// The verdict of the pairs and the `gates`. A gate may yet refuse after a pair has failed.
    pub(crate) fn check(&self, mut gates: GateVerdicts) -> Result<(), Error> {
        let (sums, mut pairs) = (
            &mut GateSums::new(self.baseline.is_some()),
            Err(Fault.into()),
        );
        self.judge_all(&mut gates, false, sums, |pass| {
            pairs = (self.request(None)).check(self.lookups.scan, self.lookups.report, pass);
            pairs
                .clone()
                .or_else(|error| error.is_failure().then_some(()).ok_or(error))
        })?;
        pairs.and_then(|()| gates.iter().flatten().try_for_each(GateVerdict::check))
    }

    /// Judges the gates on all the pairs, and again without any huge values. Their sums go along with the `walk`.
    fn judge_all(
        &self,
        gates: &mut GateVerdicts,
        wants_norms: bool,
        sums: &mut GateSums,
        walk: impl FnOnce(&mut Summing) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (pairs, has_gates) = (&self.without_rules(), gates.iter().any(Option::is_some));
        pairs.validate()?;
        let needs_products = self.axis.is_none() && needs(gates, Terms::Products);
        let for_gates = self.sum(needs_products || self.are_tokens);
        let sum = if wants_norms {
            self.lookups.sum
        } else {
            for_gates
        };
        let own = (has_gates || wants_norms).then_some((sum, &mut sums.all.own));
        let slices = &pairs.sum_along(gates, own, None, walk)?;
        if !has_gates {
            return Ok(());
        }
        with_default_floats(|| {
            pairs.add_baseline(&mut sums.all, None)?;
            pairs.add_all_others(sums, for_gates)?;
            let open = &gates.clone();
            sums.judge(gates, |gates, sides, cut| {
                sides.judge(gates, (self.axis, self.are_tokens), &|take| match cut {
                    Some(cut) => pairs.each_part_below(cut, open, take),
                    None => pairs.each_part(open, slices, take),
                })
            })?;
            pairs.judge_rows(gates)
        })
    }

    #[inline(never)] // These sums need not lie beneath the walks of slices.
    fn add_all_others(&self, sums: &mut GateSums, sum: Lookup<SumFn>) -> Result<(), Error> {
        let before = &Sides::new(self.baseline.is_some());
        self.add_others(sums, (before, None), sum).map(drop)
    }

    /// Takes the sums of the `whole` and of any parts in the pass of a `walk`. The pairs may have a `place` in a stream.
    fn sum_along(
        &self,
        gates: &Gates,
        whole: Option<(Lookup<SumFn>, &mut Sums)>,
        place: Option<u64>,
        walk: impl FnOnce(&mut Summing) -> Result<(), Error>,
    ) -> Result<AtOnce, Error> {
        let (job, _) = &self.request(place).job(self.lookups.sum)?;
        let plan = self
            .has_parts(gates)
            .then(|| self.plan(gates))
            .transpose()?
            .flatten();
        let whole = whole.map(|(sum, sums)| (sum(*job.formats()).without_route(), sums));
        let mut summing = Summing::new(self.settings.threads, job, whole, plan.as_ref());
        walk(&mut summing)?;
        let slices = summing.finish(job)?;
        Ok(plan.map(|plan| (plan, slices)))
    }

    /// The pairs may have a `place` in a stream.
    fn request(&self, place: Option<u64>) -> Request<'_> {
        let mut request = self.settings.request(&self.data);
        request.place_in_stream = place;
        request
    }

    /// The same pairs, without the rules for each that sums do not heed.
    fn without_rules(mut self) -> Self {
        (self.data.bounds, self.data.excuse) = (None, None);
        self
    }

    /// Checks the whole arrays, since slices that are cut to one shape would hide a misfit.
    fn validate(&self) -> Result<(), Error> {
        let (job, _) = self.request(None).job(self.lookups.sum)?;
        if let Some(Baseline { trusted, .. }) = &self.baseline {
            Error::require_len("baseline values", job.len(), trusted.len)?;
            if let Some((own, trusted)) = job.shape().zip(trusted.shape) {
                own.require_same_shape(trusted)?;
            }
        }
        Ok(())
    }

    fn sum(&self, needs_all_sums: bool) -> Lookup<SumFn> {
        match needs_all_sums {
            true => self.lookups.sum,
            false => self.lookups.sum_for_gate,
        }
    }

    /// Any baseline against the same reference. It comes with these pairs if their values decide which count,
    /// since one that is left out of our error must not add to the baseline's.
    fn trusted(&self) -> Option<(Self, Option<&Self>)> {
        let (
            Baseline {
                trusted,
                sum,
                columns,
            },
            mut pairs,
        ) = (self.baseline?, *self);
        pairs.settings.tolerance = self.settings.tolerance.for_norms();
        pairs.settings.policy.budget = None;
        (pairs.data.actual, pairs.lookups.sum, pairs.lookups.columns) = (trusted, sum, columns);
        let goes_by_actual = self
            .data
            .value_mask
            .is_some_and(|mask| mask.below.is_some());
        Some((pairs, goes_by_actual.then_some(self)))
    }

    fn add_baseline(&self, sides: &mut Sides, place: Option<u64>) -> Result<(), Error> {
        let Some(((trusted, deciding), sums)) = self.trusted().zip(sides.baseline.as_mut()) else {
            return Ok(());
        };
        let Some(deciding) = deciding else {
            return trusted
                .request(place)
                .add_to_sums(trusted.lookups.sum, sums);
        };
        let (own, values) = &deciding.request(place).job(self.lookups.values)?;
        let (job, sum) = trusted.request(place).job(trusted.lookups.sum)?;
        Ok(job.each_where((own, *values), |job, range| sum(job, range, sums))?)
    }
}

fn needs(gates: &Gates, terms: Terms) -> bool {
    (gates.iter().flatten()).any(|verdict| Terms::of(verdict.gate()) == terms)
}

/// Takes a slice with its number.
type TakePart<'a> = &'a mut dyn FnMut(usize, &Part) -> Result<(), Error>;

/// Judges the gates on each of some parts. One without a finite pair or a failure is left out.
fn judge_each(
    gates: &mut Gates,
    each: impl FnOnce(TakePart) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut has_parts, mut compared) = (false, 0);
    each(&mut |at, part| match part.judge(gates, at) {
        Err(Error::NoFinitePairs { compared: more }) => {
            compared += more;
            Ok(())
        }
        judged => judged.map(|()| has_parts = true),
    })?;
    has_parts
        .then_some(())
        .ok_or(Error::NoFinitePairs { compared })
}

/// The sums of the actual values against the expected ones, and those of any baseline.
#[derive(Clone, Debug)]
pub(crate) struct Sides {
    pub own: Sums,
    pub baseline: Option<Sums>,
    /// Only a stream keeps these.
    pub parts: Parts,
}

impl Sides {
    pub fn new(has_baseline: bool) -> Self {
        Self {
            own: Sums::ZERO,
            baseline: has_baseline.then_some(Sums::ZERO),
            parts: Parts::default(),
        }
    }

    /// The largest |e|.
    pub fn top(&self) -> f64 {
        self.own.largest().expected.get()
    }

    /// The slices of the `later` part count from `first_slice`.
    fn append(&mut self, later: &Self, first_slice: usize) {
        self.own.append(&later.own);
        if let Some((own, later)) = self.baseline.as_mut().zip(later.baseline.as_ref()) {
            own.append(later);
        }
        (later.parts.iter()).for_each(|(at, part)| self.parts.add(first_slice + at, part));
    }

    fn whole(&self) -> Part {
        Part {
            baseline: self.baseline.as_ref().map(Totals::of),
            ..Totals::of(&self.own).into()
        }
    }

    /// Judges the gates on the whole or, with an `axis` that is not that of tokens, on each slice.
    /// `each_part` gives any slices, or else the whole with its moments.
    fn judge(
        &self,
        gates: &mut Gates,
        (axis, are_tokens): (Option<usize>, bool),
        each_part: &dyn Fn(TakePart) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut whole = self.whole();
        whole.own.require_pairs()?;
        if axis.is_some() && !are_tokens {
            return judge_each(gates, each_part);
        }
        if needs(gates, Terms::Centred) {
            let mut joined: Option<Part> = None;
            each_part(&mut |_, part| {
                joined.iter_mut().for_each(|joined| joined.join(part));
                joined.get_or_insert(*part);
                Ok(())
            })?;
            whole.moments = joined.and_then(|joined| joined.moments);
        }
        whole.judge(gates, 0)?;
        axis.map_or(Ok(()), |axis| {
            tokens::check(gates, axis, &whole.own, each_part)
        })
    }
}

impl fmt::Debug for Gating<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gating")
            .field("axis", &self.axis)
            .field("has_baseline", &self.baseline.is_some())
            .finish_non_exhaustive()
    }
}
