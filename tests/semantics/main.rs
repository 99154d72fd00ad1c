//! Answers worked out on paper, through the API as a user writes it.

mod arrays;
mod errors;
mod heap;
mod interface;
mod margins;
mod norms;
mod pairs;
mod streams;
mod text;

use ulpcmp::Error;

/// Asserts that a request was refused, with this message.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.is_failure()),
        (message, false)
    );
    assert_eq!((error.mismatch(), &error), (None, &error.clone()));
}

/// Asserts that the data was compared and failed, with this message.
#[track_caller]
fn assert_failed(result: Result<(), Error>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.is_failure()),
        (message, true)
    );
}
