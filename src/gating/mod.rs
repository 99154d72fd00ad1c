//! Gates that take more than one pass of sums: correlation, baselines and slices.

mod pearson;
mod slices;

use crate::data::{Axes, Source};
use crate::engine::{Lookup, Settings};
use crate::error::Error;
use crate::gates::{Figure, Gate};
use crate::outcome::Totals;
use crate::simd::with_default_floats;
use crate::tolerance::Tolerance;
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
        let figure = with_default_floats(|| {
            gate.validate()?;
            let shape = self.valid_shape()?;
            match self.axis {
                // Each element of a plain slice would be a slice, on which a cosine only checks the sign.
                Some(axis) => self.check_slices(
                    &shape.ok_or(Error::Unsupported {
                        requirement: "each_slice needs a shape: give either side as a View",
                    })?,
                    axis,
                    gate,
                ),
                None => self
                    .figure(gate)
                    .and_then(|figure| gate.check(figure).map(|()| figure)),
            }
        })?;
        (self.settings.request(&self.data)).check_guards(self.lookups.report)?;
        Ok(figure.value)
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

    fn totals(&self, sum: Lookup<SumFn>) -> Result<Totals, Error> {
        Ok(self.settings.request(&self.data).norms(sum)?.totals)
    }

    /// That of all the pairs.
    fn figure(&self, gate: Gate) -> Result<Figure, Error> {
        match (gate, &self.baseline) {
            (_, Some(baseline)) => {
                (self.totals(self.lookups.sum)?).ratio(gate, self.totals_of(baseline)?.as_ref())
            }
            (Gate::MinPearson(_), None) => self.pearson_for_gate(),
            _ if gate.needs_two_sums() => self.totals(self.lookups.sum_for_gate)?.figure(gate),
            _ => self.totals(self.lookups.sum)?.figure(gate),
        }
    }

    /// `None` where the baseline has no finite pair.
    fn totals_of(&self, baseline: &Baseline) -> Result<Option<Totals>, Error> {
        // The rest of the rule plays no part in norms, and may not suit the baseline's type.
        let tolerance = Tolerance::of_modifiers(self.settings.tolerance.flags.before_bounds());
        let settings = Settings {
            threads: self.settings.threads,
            backend: self.settings.backend,
            ..Settings::new(tolerance)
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
        match settings.request(&data).norms(baseline.sum) {
            Ok(norms) => Ok(Some(norms.totals)),
            Err(Error::NoFinitePairs { .. }) => Ok(None),
            Err(refusal) => Err(refusal),
        }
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
