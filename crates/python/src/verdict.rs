//! A result, as it is before `_result.py` dresses it.

use crate::running::exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use ulpcmp::wire::{self, Wire};
use ulpcmp::{Outcome, Report};
use ulpcmp_host::{self as host, Status, json};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Verdict(pub host::Verdict);

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        Self(outcome.into())
    }
}

impl Verdict {
    pub fn outcome(&self) -> PyResult<&Outcome> {
        let absent = || {
            PyValueError::new_err(format!(
                "nothing was compared: {}",
                self.0.reason().unwrap_or_default()
            ))
        };
        self.0.outcome().ok_or_else(absent)
    }
}

#[pymethods]
impl Verdict {
    #[staticmethod]
    fn failed(reason: String) -> Self {
        Self(host::Verdict::Failed(reason))
    }

    #[staticmethod]
    fn shapes_differ(expected: Vec<usize>, actual: Vec<usize>) -> Self {
        Self(host::Verdict::shapes_differ(&expected, &actual))
    }

    /// From a report's binary form, or from a line that holds it.
    #[staticmethod]
    fn decode(data: &[u8]) -> PyResult<Self> {
        let is_line = data
            .windows(wire::PREFIX.len())
            .any(|window| window == wire::PREFIX.as_bytes());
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

    fn require_compared(&self) -> PyResult<()> {
        self.outcome().map(drop)
    }

    fn worst_place(&self) -> Option<Vec<usize>> {
        host::worst_place(self.0.outcome()?)
    }

    fn json(&self) -> String {
        json::result(&self.0).to_string()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
