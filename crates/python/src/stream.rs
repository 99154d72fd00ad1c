//! The state of an accumulator, or of a part of a Dask array. Each step gives a new one.

use crate::job::Job;
use crate::rules::Rules;
use crate::running::exception;
use crate::verdict::Verdict;
use pyo3::prelude::*;
use ulpcmp_host as host;

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Stream {
    inner: host::Stream,
    has_shape: bool,
}

/// The binary form of each accumulator, and whether they take tiles.
type Encoded = (Vec<Vec<u8>>, bool);

#[pymethods]
impl Stream {
    #[new]
    fn new(frames: Vec<Vec<u8>>, has_shape: bool) -> PyResult<Self> {
        let frames = Vec::from_iter(frames.iter().map(Vec::as_slice));
        Ok(Self {
            inner: host::Stream::decode(&frames, has_shape).map_err(exception)?,
            has_shape,
        })
    }

    fn frames(&self) -> PyResult<Vec<Vec<u8>>> {
        self.inner.encode().map_err(exception)
    }

    fn __getnewargs__(&self) -> PyResult<Encoded> {
        Ok((self.frames()?, self.has_shape))
    }

    #[staticmethod]
    fn empty(py: Python<'_>, like: &Job, shape: Option<Vec<usize>>) -> PyResult<Self> {
        let inner = like.run(py, |pairs, rules| {
            host::Stream::new(pairs, rules, shape.as_deref())
        })?;
        Ok(Self {
            inner,
            has_shape: shape.is_some(),
        })
    }

    fn updated(&self, py: Python<'_>, job: &Job, origin: Vec<usize>) -> PyResult<Self> {
        let inner = job.run(py, |pairs, rules| {
            self.inner.clone().update(pairs, rules, &origin)
        })?;
        Ok(Self { inner, ..*self })
    }

    fn merged(&self, later: &Self) -> PyResult<Self> {
        Ok(Self {
            inner: self.inner.clone().merge(&later.inner).map_err(exception)?,
            ..*self
        })
    }

    fn verdict(&self, rules: &Rules) -> PyResult<Verdict> {
        self.inner
            .outcome(&rules.rest)
            .map(Verdict::from)
            .map_err(exception)
    }
}
