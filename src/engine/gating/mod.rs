//! From sums to the verdicts of gates: on the whole or on each slice, and perhaps against a baseline.

mod huge;
mod pearson;
mod slices;
mod stream;

pub(crate) use huge::{GateSums, LEAST_HUGE, are_dominating, cuts};
pub(crate) use stream::OutcomeState;

use crate::data::Source;
use crate::engine::{Lookup, Request, Settings};
use crate::outcome::{Axes, Error, Fault, GateVerdict, GateVerdicts, Outcome, Totals};
use crate::rule::Gate;
use crate::rule::reference::Sums;
use crate::simd::with_default_floats;
use crate::walk::{Data, ReportFn, ScanFn, SumFn, ValuesFn};
use core::fmt;

#[derive(Clone, Copy)]
pub(crate) struct GateLookups {
    pub scan: Lookup<ScanFn>,
    pub report: Lookup<ReportFn>,
    pub sum: Lookup<SumFn>,
    pub sum_for_gate: Lookup<SumFn>,
    pub values: Lookup<ValuesFn>,
}

#[derive(Clone, Copy)]
pub(crate) struct Baseline<'a> {
    pub trusted: Source<'a>,
    pub sum: Lookup<SumFn>,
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
            self.judge(verdicts, None)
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
        let (request, has_gates) = (self.request(None), gates.iter().any(Option::is_some));
        let sum = self.sum(wants_norms || needs_all_sums(&gates));
        let mut report = request.empty_report();
        let sums = &mut GateSums::new(self.baseline.is_some());
        self.valid_shape()?;
        let own = (has_gates || wants_norms).then_some((sum, &mut sums.all.own));
        request.fill(&mut report, self.lookups.report, own)?;
        if has_gates {
            self.judge_all(&mut gates, sums)?;
        }
        let finish = || super::request::finish(&sums.all.own, self.settings.backend).ok();
        let norms = wants_norms.then(finish).flatten();
        Ok(Outcome {
            report,
            gates,
            norms,
        })
    }

    /// The verdict of the pairs and the `gates`. Those come first, since they may yet refuse.
    pub(crate) fn check(&self, mut gates: GateVerdicts) -> Result<(), Error> {
        let request = self.request(None);
        if gates.iter().any(Option::is_some) {
            let sums = &mut GateSums::new(self.baseline.is_some());
            self.valid_shape()?;
            request.add_to_sums(self.sum(needs_all_sums(&gates)), &mut sums.all.own)?;
            self.judge_all(&mut gates, sums)?;
        }
        request.check(self.lookups.scan, self.lookups.report)?;
        gates.iter().flatten().try_for_each(GateVerdict::check)
    }

    /// Judges the gates on all the pairs, whose own sums are there already, and again without any huge values.
    fn judge_all(&self, gates: &mut GateVerdicts, sums: &mut GateSums) -> Result<(), Error> {
        with_default_floats(|| {
            let before = &Sides::new(self.baseline.is_some());
            self.add_baseline(&mut sums.all, None)?;
            sums.add_others(before, self, None, self.sum(needs_all_sums(gates)))?;
            sums.judge(gates, Some(self))
        })
    }

    /// Judges the gates on the whole, whose sums may be `known`, or on each slice.
    fn judge(&self, gates: &mut [Option<GateVerdict>], known: Option<&Sides>) -> Result<(), Error> {
        // Each element of a plain slice would be a slice, on which a cosine only checks the sign.
        let requirement = "each_slice needs a shape: give either side as a View";
        match (self.axis, self.valid_shape()?, known) {
            (Some(axis), Some(shape), _) => self.judge_slices(&shape, axis, gates),
            (Some(_), None, _) => Err(Error::Unsupported { requirement }),
            (None, _, Some(known)) => known.judge(gates, 0, Some(self)),
            (None, _, None) => self.judge_as(0, gates),
        }
    }

    /// Judges the gates on all these pairs, as slice number `at`.
    fn judge_as(&self, at: usize, gates: &mut [Option<GateVerdict>]) -> Result<(), Error> {
        let sides = &mut Sides::new(self.baseline.is_some());
        self.request(None)
            .add_to_sums(self.sum(needs_all_sums(gates)), &mut sides.own)?;
        self.add_baseline(sides, None)?;
        sides.judge(gates, at, Some(self))
    }

    /// The pairs may have a `place` in a stream.
    fn request(&self, place: Option<u64>) -> Request<'_> {
        let mut request = self.settings.request(&self.data);
        request.place_in_stream = place;
        request
    }

    /// Checks the whole arrays, since slices that are cut to one shape would hide a misfit.
    fn valid_shape(&self) -> Result<Option<Axes>, Error> {
        let (job, _) = self.request(None).job(self.lookups.sum)?;
        if let Some(Baseline { trusted, .. }) = &self.baseline {
            Error::require_len("baseline values", job.len(), trusted.len)?;
            if let Some((own, trusted)) = job.shape().zip(trusted.shape) {
                own.require_same_shape(trusted)?;
            }
        }
        Ok(job.shape().copied())
    }

    fn sum(&self, needs_all_sums: bool) -> Lookup<SumFn> {
        match needs_all_sums {
            true => self.lookups.sum,
            false => self.lookups.sum_for_gate,
        }
    }

    fn add_baseline(&self, sides: &mut Sides, place: Option<u64>) -> Result<(), Error> {
        let Some((baseline, sums)) = self.baseline.as_ref().zip(sides.baseline.as_mut()) else {
            return Ok(());
        };
        let mut trusted = *self;
        trusted.settings.tolerance = self.settings.tolerance.for_norms();
        trusted.settings.policy.budget = None;
        (trusted.data.actual, trusted.data.bounds) = (baseline.trusted, None);
        if self.data.value_mask.is_none_or(|mask| mask.below.is_none()) {
            return trusted.request(place).add_to_sums(baseline.sum, sums);
        }
        // A pair that is left out of our error must not add to the baseline's.
        let (own, values) = self.request(place).job(self.lookups.values)?;
        let (job, sum) = trusted.request(place).job(baseline.sum)?;
        Ok(job.sum_where(sum, sums, &own, values)?)
    }
}

fn needs_all_sums(gates: &[Option<GateVerdict>]) -> bool {
    let mut verdicts = gates.iter().flatten();
    verdicts.any(|verdict| verdict.gate().needs_all_sums())
}

/// The sums of the actual values against the expected ones, and those of any baseline.
#[derive(Clone, Debug)]
pub(crate) struct Sides {
    pub own: Sums,
    pub baseline: Option<Sums>,
}

impl Sides {
    pub fn new(has_baseline: bool) -> Self {
        let (own, baseline) = (Sums::ZERO, has_baseline.then_some(Sums::ZERO));
        Self { own, baseline }
    }

    /// The largest |e|.
    fn top(&self) -> f64 {
        self.own.largest().expected.get()
    }

    fn append(&mut self, later: &Self) {
        self.own.append(&later.own);
        if let Some((own, later)) = self.baseline.as_mut().zip(later.baseline.as_ref()) {
            own.append(later);
        }
    }

    /// Gives each gate its figure for the slice `at`. A correlation takes the `arrays` too.
    fn judge(
        &self,
        gates: &mut [Option<GateVerdict>],
        at: usize,
        arrays: Option<&Gating>,
    ) -> Result<(), Error> {
        let totals = &Totals::of(&self.own);
        let baseline = &self.baseline.as_ref().map(Totals::of);
        for verdict in gates.iter_mut().flatten() {
            totals.require_pairs()?;
            let figure = match (verdict.gate(), baseline, arrays) {
                (gate, Some(baseline), _) if gate.needs_baseline() => totals.ratio(gate, baseline),
                (Gate::MinPearson(_), _, Some(arrays)) => arrays.pearson_for_gate(totals),
                (gate, ..) => totals.figure(gate),
            }?;
            verdict.add(at, figure);
        }
        Ok(())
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
