//! Answers worked out on paper, through the API as a user writes it.

mod arrays;
mod defaults;
mod errors;
mod heap;
#[cfg(feature = "std")]
mod heartbeat;
mod interface;
mod margins;
mod norms;
mod notation;
mod operands;
mod overflow;
mod padding;
mod pairs;
mod rules;
mod stack;
mod streams;
mod text;
mod verdict_stream;
mod worst;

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
    assert_kind_is_the_variant(&error);
}

#[track_caller]
fn assert_kind_is_the_variant(error: &Error) {
    let word = |word: &str| word[..1].to_uppercase() + &word[1..];
    let variant = String::from_iter(error.kind().split('_').map(word));
    assert_eq!(
        format!("{error:?}").split(' ').next(),
        Some(variant.as_str())
    );
}

/// Asserts that the data was compared and failed, with this message.
#[track_caller]
fn assert_failed(result: Result<(), Error>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.is_failure()),
        (message, true)
    );
    assert_kind_is_the_variant(&error);
}
