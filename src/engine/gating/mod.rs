//! From sums to the verdicts of gates: on the whole or on each slice, and perhaps against a baseline.

mod huge;
mod pearson;
mod slices;
mod stream;

pub(crate) use huge::{LEAST_HUGE, are_dominating, least_huge};
pub(crate) use stream::{Measured, OutcomeState};

use crate::data::Source;
use crate::engine::{Lookup, Settings, sum_until};
use crate::outcome::{Axes, Error, GateVerdict, GateVerdicts, Norms, Outcome, Totals};
use crate::rule::reference::Sums;
use crate::rule::{Figure, Gate};
use crate::simd::with_default_floats;
use crate::walk::{Data, Floor, ReportFn, ScanFn, SumFn};
use core::fmt;

#[derive(Clone, Copy)]
pub(crate) struct Lookups {
    pub scan: Lookup<ScanFn>,
    pub report: Lookup<ReportFn>,
    pub sum: Lookup<SumFn>,
    pub sum_for_gate: Lookup<SumFn>,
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
    pub(crate) lookups: Lookups,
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
        let verdict = verdicts[0].ok_or(crate::outcome::Fault)?;
        verdict.check()?;
        let request = self.settings.request(&self.data);
        request.check_guards(&request.job(self.lookups.sum)?.0, self.lookups.report)?;
        Ok(verdict.figure())
    }

    /// The report, the verdicts of the `gates`, and perhaps the norms.
    pub(crate) fn outcome(
        &self,
        mut gates: GateVerdicts,
        wants_norms: bool,
    ) -> Result<Outcome, Error> {
        let report = self
            .settings
            .request(&self.data)
            .report(self.lookups.report)?;
        let totals = self.judge_all(&mut gates, wants_norms)?;
        let norms = totals.filter(|totals| wants_norms && totals.require_pairs().is_ok());
        let backend = self.settings.backend;
        Ok(Outcome {
            report,
            gates,
            norms: norms.map(|totals| Norms { totals, backend }),
        })
    }

    /// The verdict of the pairs and the `gates`. Those come first, since they may yet refuse.
    pub(crate) fn check(&self, mut gates: GateVerdicts) -> Result<(), Error> {
        self.judge_all(&mut gates, false)?;
        (self.settings.request(&self.data)).check(self.lookups.scan, self.lookups.report)?;
        gates.iter().flatten().try_for_each(GateVerdict::check)
    }

    /// Judges the gates on all the pairs, and again without any huge values. Gives the totals, if it took any.
    fn judge_all(
        &self,
        gates: &mut GateVerdicts,
        wants_norms: bool,
    ) -> Result<Option<Totals>, Error> {
        let (open, has_gates) = (*gates, gates.iter().any(Option::is_some));
        if !has_gates && !wants_norms {
            return Ok(None);
        }
        with_default_floats(|| {
            self.valid_shape()?;
            let all = &self.measure(wants_norms || needs_all_sums(gates))?;
            if has_gates {
                self.judge(gates, Some(all))?;
            }
            if let Some(rest) = self.without_huge(all.top()).filter(|_| has_gates) {
                let mut others = Some(Measured::new(self.baseline.is_some()));
                rest.add_unless_near(all.top(), &mut others, None, needs_all_sums(gates))?;
                huge::judge_others(gates, open, all, others.as_ref(), |gates, others| {
                    rest.judge(gates, Some(others))
                })?;
            }
            Ok(Some(Totals::of(&all.own)))
        })
    }

    /// Judges the gates on the whole, whose sums may be `known`, or on each slice.
    fn judge(
        &self,
        gates: &mut [Option<GateVerdict>],
        known: Option<&Measured>,
    ) -> Result<(), Error> {
        let shape = self.valid_shape()?;
        match (self.axis, known) {
            // Each element of a plain slice would be a slice, on which a cosine only checks the sign.
            (Some(axis), _) => self.judge_slices(
                &shape.ok_or(Error::Unsupported {
                    requirement: "each_slice needs a shape: give either side as a View",
                })?,
                axis,
                gates,
            ),
            (None, Some(known)) => known.judge(gates, 0, Some(self)),
            (None, None) => self
                .measure(needs_all_sums(gates))?
                .judge(gates, 0, Some(self)),
        }
    }

    /// Checks the whole arrays, since slices that are cut to one shape would hide a misfit.
    fn valid_shape(&self) -> Result<Option<Axes>, Error> {
        let (job, _) = self.settings.request(&self.data).job(self.lookups.sum)?;
        if let Some(Baseline { trusted, .. }) = &self.baseline {
            Error::require_len("baseline values", job.len(), trusted.len)?;
            if let Some((own, trusted)) = job.shape().zip(trusted.shape) {
                own.require_same_shape(trusted)?;
            }
        }
        Ok(job.shape().copied())
    }

    /// The sums of all the pairs.
    fn measure(&self, needs_all_sums: bool) -> Result<Measured, Error> {
        let mut measured = Measured::new(self.baseline.is_some());
        self.add_to(&mut measured, None, needs_all_sums)?;
        Ok(measured)
    }

    fn sum(&self, needs_all_sums: bool) -> Lookup<SumFn> {
        match needs_all_sums {
            true => self.lookups.sum,
            false => self.lookups.sum_for_gate,
        }
    }

    /// Adds all the pairs, which may have a `place` in a stream.
    fn add_to(
        &self,
        measured: &mut Measured,
        place: Option<u64>,
        needs_all_sums: bool,
    ) -> Result<(), Error> {
        let mut request = self.settings.request(&self.data);
        request.place_in_stream = place;
        request.add_to_sums(self.sum(needs_all_sums), &mut measured.own)?;
        self.add_baseline(measured, place)
    }

    /// As [`add_to`](Self::add_to), but gives up on meeting a value near the huge ones, of which `top` is the largest.
    fn add_unless_near(
        &self,
        top: f64,
        others: &mut Option<Measured>,
        place: Option<u64>,
        needs_all_sums: bool,
    ) -> Result<(), Error> {
        let Some(measured) = others else {
            return Ok(());
        };
        let mut request = self.settings.request(&self.data);
        request.place_in_stream = place;
        let (job, walk) = &request.job(self.sum(needs_all_sums))?;
        let is_near = |sums: &Sums| huge::is_near(top, sums.largest().expected.get());
        sum_until(job, *walk, 0..job.len(), &mut measured.own, &mut |sums| {
            is_near(sums)
        })?;
        match is_near(&measured.own) {
            true => *others = None,
            false => self.add_baseline(measured, place)?,
        }
        Ok(())
    }

    fn add_baseline(&self, measured: &mut Measured, place: Option<u64>) -> Result<(), Error> {
        let Some((baseline, sums)) = self.baseline.as_ref().zip(measured.baseline.as_mut()) else {
            return Ok(());
        };
        let settings = Settings {
            threads: self.settings.threads,
            backend: self.settings.backend,
            ..Settings::new(self.settings.tolerance.for_norms())
        };
        let data = Data {
            actual: baseline.trusted,
            // A pair that is left out of our error must not add to the baseline's.
            floor: (self.data.floor).map(|floor| Floor {
                decided_by: Some(&self.data),
                ..floor
            }),
            bounds: None,
            ..self.data
        };
        let mut request = settings.request(&data);
        request.place_in_stream = place;
        request.add_to_sums(baseline.sum, sums)
    }
}

fn needs_all_sums(gates: &[Option<GateVerdict>]) -> bool {
    gates
        .iter()
        .flatten()
        .any(|verdict| verdict.gate().needs_all_sums())
}

impl Measured {
    /// Gives each gate its figure for the slice `at`. A correlation takes the `arrays` too.
    fn judge(
        &self,
        gates: &mut [Option<GateVerdict>],
        at: usize,
        arrays: Option<&Gating>,
    ) -> Result<(), Error> {
        let (totals, baseline) = (
            &Totals::of(&self.own),
            &self.baseline.as_ref().map(Totals::of),
        );
        for verdict in gates.iter_mut().flatten() {
            totals.require_pairs()?;
            let figure: Figure = match (verdict.gate(), baseline, arrays) {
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
