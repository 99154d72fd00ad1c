//! The native half of the Python package. `python/ulpcmp/_native.pyi` has its signatures.

mod array;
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
    use crate::{job::Job, rules::Rules, run::Run, verdict::Verdict};

    #[pymodule_export]
    use crate::stream::{merge_streams, stream_with, verdict_of_stream};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ulpcmp_cli::main(arguments) as u8)
    }
}
