//! Two arrays of one shape, and the calls on them.

use crate::array::{Elements, with_scaling};
use crate::rules::Rules;
use crate::running::{detached, heartbeat};
use crate::verdict::Verdict;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use ulpcmp::{Error, MapCell};
use ulpcmp_host::{Array, Arrays, Subject};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Job {
    /// The expected array, the actual one, and any baseline.
    sides: Vec<Array<Elements>>,
    mask_bits: Option<Elements>,
    bounds: Option<Elements>,
    rules: ulpcmp::Rules,
}

/// The least and the greatest distance of each bucket with its count, and the pairs that are not finite.
type Histogram = (Vec<(u64, u64, u64)>, u64);

/// The size of the grid and of a cell, each cell's largest error (NaN if nothing was compared), and whether it fails.
type ErrorMap = ([usize; 2], [usize; 2], Vec<(f64, bool)>);

#[pymethods]
impl Job {
    /// `default_of` names the types that choose the default tolerance.
    #[new]
    fn new(
        sides: Vec<Bound<'_, PyAny>>,
        mask_bits: Option<Elements>,
        bounds: Option<Elements>,
        rules: &Rules,
        default_of: Vec<String>,
    ) -> PyResult<Self> {
        Ok(Self {
            sides: sides.iter().map(with_scaling).collect::<PyResult<_>>()?,
            mask_bits,
            bounds,
            rules: rules.for_types(&default_of),
        })
    }

    fn passes(&self, py: Python<'_>) -> PyResult<bool> {
        self.run(py, |pairs, rules| {
            match pairs.open(|chunk, baseline| rules.check(chunk, baseline)) {
                Err(refusal) if !refusal.is_failure() => Err(refusal),
                verdict => Ok(verdict.is_ok()),
            }
        })
    }

    fn verdict(&self, py: Python<'_>) -> PyResult<Verdict> {
        let outcome = self.run(py, |pairs, rules| {
            let mut rules = *rules;
            rules.wants_norms = true;
            pairs.outcome(&rules)
        });
        Ok(outcome?.into())
    }

    fn still_gives(&self, py: Python<'_>, verdict: &Verdict) -> PyResult<bool> {
        let report = self.compare(py, |subject| subject.report())?;
        Ok(Some(&report) == verdict.0.report())
    }

    fn with_findings(
        &self,
        py: Python<'_>,
        mut verdict: Verdict,
        origin: Vec<usize>,
    ) -> PyResult<Verdict> {
        let compared = verdict.compared()?;
        let found = self.run(py, |pairs, rules| {
            pairs.findings(rules, &compared.outcome, &origin)
        });
        compared.findings = Some(found?);
        Ok(verdict)
    }

    fn write_failure_bits(&self, py: Python<'_>, out: PyBuffer<u8>) -> PyResult<()> {
        self.write(py, &out, |subject, bits| {
            subject.failure_mask(bits).map(drop)
        })
    }

    fn write_step_distances(&self, py: Python<'_>, out: PyBuffer<u64>) -> PyResult<()> {
        self.write(py, &out, |subject, steps| subject.step_distances(steps))
    }

    fn histogram(&self, py: Python<'_>) -> PyResult<Histogram> {
        let histogram = self.compare(py, |subject| subject.histogram())?;
        let buckets = histogram
            .buckets()
            .map(|(steps, count)| (*steps.start(), *steps.end(), count));
        Ok((buckets.collect(), histogram.non_finite()))
    }

    fn error_map(&self, py: Python<'_>, axes: [usize; 2], most: [u8; 2]) -> PyResult<ErrorMap> {
        let most = most.map(usize::from);
        let cells = &mut vec![MapCell::default(); most[0] * most[1]];
        let map = self.compare(py, |subject| subject.error_map(axes, most, cells))?;
        let errors = map.cells.iter().map(|cell| match cell.compared {
            0 => (f64::NAN, false),
            _ => (cell.max_abs, cell.failures > 0),
        });
        Ok((map.size, map.cell_size, errors.collect()))
    }
}

impl Job {
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Arrays, &ulpcmp::Rules) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let sides =
                (self.sides.iter()).map(|it| it.map(it.elements.operand()?, Elements::operand));
            let pairs = Arrays {
                sides: sides.collect::<anyhow::Result<_>>()?,
                mask_bits: self.mask_bits.as_ref().map(Elements::bytes).transpose()?,
                bounds: self.bounds.as_ref().map(Elements::as_bounds).transpose()?,
                heartbeat: Some(heartbeat),
            };
            Ok(work(&pairs, &self.rules)?)
        })
    }

    fn compare<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Subject) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.run(py, |pairs, rules| pairs.compare(rules, work))
    }

    /// `out` is an array that has just been made for this.
    #[allow(unsafe_code)]
    fn write<T: Element + Send>(
        &self,
        py: Python<'_>,
        out: &PyBuffer<T>,
        fill: fn(Subject, &mut [T]) -> Result<(), Error>,
    ) -> PyResult<()> {
        let values = out.as_slice_ptr().filter(|_| !out.readonly());
        let mut values = values
            .ok_or_else(|| PyValueError::new_err("the output must be writable and contiguous"))?;
        // SAFETY: pyo3 has checked the type and the alignment, `out` keeps the memory in place, and no
        // other code has seen the array yet.
        let values = unsafe { values.as_mut() };
        self.compare(py, |subject| fill(subject, values))
    }
}
