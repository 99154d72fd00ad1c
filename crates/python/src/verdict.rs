//! A result, as it is before `_result.py` dresses it.

use crate::running::exception;
use anyhow::anyhow;
use pyo3::prelude::*;
use ulpcmp::wire::{self, Wire};
use ulpcmp::{Outcome, Report};
use ulpcmp_host::{self as host, Compared, Status, json};

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "ulpcmp._native")]
pub struct Verdict(pub host::Verdict);

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self(host::Verdict::new(outcome, None))
    }
}

impl Verdict {
    pub fn compared(&mut self) -> PyResult<&mut Compared> {
        match &mut self.0 {
            host::Verdict::Compared(compared) => Ok(compared),
            host::Verdict::Passed(reason)
            | host::Verdict::Failed(reason)
            | host::Verdict::Refused(reason) => {
                Err(exception(anyhow!("nothing was compared: {reason}")))
            }
        }
    }
}

#[pymethods]
impl Verdict {
    #[staticmethod]
    fn failed(reason: String) -> Self {
        Self(host::Verdict::Failed(reason))
    }

    #[staticmethod]
    fn missing_from(side: &str) -> Self {
        Self(host::Verdict::missing_from(side))
    }

    #[staticmethod]
    fn shapes_differ(expected: Vec<usize>, actual: Vec<usize>) -> Self {
        Self(host::Verdict::shapes_differ(&expected, &actual))
    }

    /// From a report's binary form, or from a line that holds it.
    #[staticmethod]
    fn decode(data: &[u8]) -> PyResult<Self> {
        let is_line = String::from_utf8_lossy(data).contains(wire::PREFIX);
        let report = match is_line {
            true => wire::from_line(data, &mut [0; wire::MAX_BYTES]).and_then(Report::decode),
            false => Report::decode(data),
        };
        Ok(Outcome::from(report.map_err(exception)?).into())
    }

    #[getter]
    fn passed(&self) -> bool {
        self.0.status() == Status::Passed
    }

    #[getter]
    fn is_compared(&self) -> bool {
        self.0.compared().is_some()
    }

    fn require_compared(&self) -> PyResult<()> {
        self.clone().compared().map(drop)
    }

    fn with_objections(&self, objections: Vec<String>) -> PyResult<Self> {
        let mut verdict = self.clone();
        verdict.compared()?.objections = objections;
        Ok(verdict)
    }

    /// `passes` gives the pairs' verdict under a share of their bounds.
    fn margin(&self, passes: &Bound<'_, PyAny>) -> PyResult<f64> {
        let passes = |share: f64| passes.call1((share,))?.is_truthy();
        host::margin(&self.clone().compared()?.outcome, self.passed(), passes)
    }

    fn worst_place(&self) -> Option<Vec<usize>> {
        host::worst_place(self.0.outcome()?)
    }

    fn map_axes(&self, shape: Vec<usize>) -> [usize; 2] {
        self.0.map_axes(&shape)
    }

    fn json(&self) -> String {
        json::result(&self.0).to_string()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
