//! The state of an accumulator, or of a part of a Dask array. It travels in its binary form.

use crate::job::Job;
use crate::rules::Rules;
use crate::running::exception;
use crate::verdict::Verdict;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(module = "ulpcmp._native")]
pub struct Stream(ulpcmp_host::Stream);

#[pymethods]
impl Stream {
    /// An empty one, with the types and the rules of a job.
    #[new]
    fn new(py: Python<'_>, like: &Job, shape: Option<Vec<usize>>) -> PyResult<Self> {
        let empty = like.run(py, |pairs, rules| {
            pairs.open(|chunk, baseline| {
                Ok(ulpcmp_host::Stream::new(
                    rules,
                    chunk,
                    baseline,
                    shape.as_deref(),
                ))
            })
        });
        empty.map(Self)
    }

    /// Adds the job's pairs: the tile at `origin`, or the next chunk.
    fn update(&mut self, py: Python<'_>, job: &Job, origin: Vec<usize>) -> PyResult<()> {
        let tolerance = job.run(py, |pairs, rules| {
            pairs.open(|chunk, baseline| self.0.update(&origin, chunk, baseline))?;
            Ok(rules.tolerance)
        })?;
        let message = "the tolerance differs between the chunks: give bounds for all, or for none";
        let is_same = tolerance == self.0.rules().tolerance;
        is_same
            .then_some(())
            .ok_or_else(|| PyValueError::new_err(message))
    }

    /// Adds a later part, in its binary form.
    fn merge(&mut self, rules: &Rules, later: Vec<Vec<u8>>) -> PyResult<()> {
        self.0
            .merge(&Self::decode(rules, later)?.0)
            .map_err(exception)
    }

    fn verdict(&self) -> PyResult<Verdict> {
        self.0.outcome().map(Verdict::from).map_err(exception)
    }

    fn encode(&self) -> PyResult<Vec<Vec<u8>>> {
        let mut frames = Vec::new();
        let encoded = self.0.encode(&mut |frame| frames.push(frame.into()));
        encoded.map(|()| frames).map_err(exception)
    }

    #[staticmethod]
    fn decode(rules: &Rules, frames: Vec<Vec<u8>>) -> PyResult<Self> {
        let frames = Vec::from_iter(frames.iter().map(Vec::as_slice));
        let stream = ulpcmp_host::Stream::decode(&rules.for_types(&[]), &frames);
        stream.map(Self).map_err(exception)
    }
}
