//! Running a comparison without the GIL, until it ends or Ctrl-C is pressed.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};
use ulpcmp::Error;

/// A look at the signals may wait 5 ms for the GIL.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

thread_local! {
    /// It is never set on the core's own threads, which Python does not know.
    static LAST_LOOK: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn heartbeat() {
    let last = LAST_LOOK.get();
    if last.is_some_and(|last| last.elapsed() > BETWEEN_LOOKS) {
        if let Err(raised) = Python::attach(|py| py.check_signals()) {
            resume_unwind(Box::new(raised));
        }
        LAST_LOOK.set(Some(Instant::now()));
    }
}

pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    LAST_LOOK.set(Some(Instant::now()));
    match py.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(result) => result.map_err(exception),
        Err(payload) => Err(*payload
            .downcast()
            .unwrap_or_else(|panic| resume_unwind(panic))),
    }
}

pub fn exception(refusal: impl Into<anyhow::Error>) -> PyErr {
    let refusal = refusal.into();
    match refusal.downcast_ref() {
        Some(Error::IncomparableTypes { .. } | Error::InvalidScaledType { .. }) => {
            PyTypeError::new_err(format!("{refusal:#}"))
        }
        _ => PyValueError::new_err(format!("{refusal:#}")),
    }
}
