//! The kernels on one NVIDIA GPU. `_cuda.py` finds the addresses, and keeps the arrays alive.

#![allow(unsafe_code)]

use crate::rules::Rules;
use crate::running::exception;
use crate::verdict::Verdict;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use ulpcmp_cuda::{DRIVER, Error, Tensor, kernels::TYPES};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Gpu(ulpcmp_cuda::Gpu);

/// The rules, the types that choose their default, the shape, each side's address, type and strides, and the stream.
type Call<'py> = (
    PyRef<'py, Rules>,
    Vec<String>,
    Vec<usize>,
    Vec<(u64, String, Vec<isize>)>,
    usize,
);

type Method<T> =
    unsafe fn(&ulpcmp_cuda::Gpu, &ulpcmp::Rules, &[usize], &[Tensor], usize) -> Result<T, Error>;

#[pymethods]
impl Gpu {
    /// Tests give a stand-in for the `driver`.
    #[new]
    fn new(py: Python<'_>, ordinal: i32, driver: Option<&str>) -> PyResult<Self> {
        // SAFETY: the package names no other library.
        let gpu = py
            .detach(|| unsafe { ulpcmp_cuda::Gpu::with_driver(driver.unwrap_or(DRIVER), ordinal) });
        gpu.map(Self)
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    #[staticmethod]
    fn takes(dtype: &str) -> bool {
        TYPES.iter().any(|own| own.name() == dtype)
    }

    fn passes(&self, py: Python<'_>, call: Call) -> PyResult<Option<bool>> {
        self.run(py, call, ulpcmp_cuda::Gpu::passes)
    }

    fn verdict(&self, py: Python<'_>, call: Call) -> PyResult<Option<Verdict>> {
        Ok(self
            .run(py, call, ulpcmp_cuda::Gpu::run)?
            .map(Verdict::from))
    }
}

impl Gpu {
    /// `None` where only the host can tell.
    fn run<T: Send>(&self, py: Python<'_>, call: Call, method: Method<T>) -> PyResult<Option<T>> {
        let (rules, default_of, shape, sides, stream) = call;
        let mut rules = rules.for_types(&default_of);
        rules.wants_norms = true;
        let mut tensors = Vec::new();
        for (address, dtype, strides) in &sides {
            tensors.push(Tensor {
                address: *address,
                dtype: dtype.parse().map_err(exception)?,
                strides,
            });
        }
        // SAFETY: the arrays' own frameworks gave these places on this device, and the manual forbids writing to them.
        match py.detach(|| unsafe { method(&self.0, &rules, &shape, &tensors, stream) }) {
            Ok(result) => Ok(Some(result)),
            Err(Error::NeedsHost) => Ok(None),
            Err(Error::Refused(refusal)) => Err(exception(refusal)),
            Err(error) => Err(PyRuntimeError::new_err(error.to_string())),
        }
    }
}
