//! The native half of the Python package. `python/ulpcmp/_native.pyi` has its signatures.

mod array;
mod gpu;
mod job;
mod rules;
mod run;
mod running;
mod stream;
mod verdict;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{gpu::Gpu, job::Job, rules::Rules, run::Run, stream::Stream, verdict::Verdict};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn unswizzle(tiles: &[u8], len: usize, counts: Vec<usize>) -> PyResult<Vec<u8>> {
        let (width, mut rows) = (tiles.len() / len.max(1), Vec::new());
        let done = ulpcmp_host::unswizzle(tiles, len, width, &counts, &mut rows);
        done.map(|()| rows).map_err(crate::running::exception)
    }

    #[pyfunction]
    fn have_same_report(left: &Verdict, right: &Verdict) -> bool {
        left.0.report() == right.0.report()
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ulpcmp_cli::main(arguments) as u8)
    }
}
