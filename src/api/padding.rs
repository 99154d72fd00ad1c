//! Catching writes outside an array.

use super::{Element, Input, Item};
use crate::outcome::Error;
use crate::simd::bytes_of;

/// Checks that nothing in `buffer` was written but the elements of `array`, a view or a slice of it.
///
/// Fill the buffer with a pattern before the kernel runs. Every byte before, between and after the
/// elements must still hold `fill`, whose bytes repeat from the buffer's start as they lie in memory.
/// A write of the fill's own value goes unseen, so choose one that the kernel does not produce.
///
/// ```
/// use ulpcmp::{Error, View, check_padding};
///
/// let mut buffer = [-1i16; 8];
/// buffer[..4].copy_from_slice(&[1, 2, 3, 0]); // One too many for a row of 3.
/// let output = View::strided(&buffer, &[2, 3], &[4, 1])?;
/// let overrun = check_padding(&buffer, &output, &[-1i16]);
/// assert!(matches!(overrun, Err(Error::PaddingWritten { offset: 6, .. })));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
///
/// [`Error::PaddingWritten`] names the first byte that differs. The call is refused if `fill` is empty,
/// the array does not lie within the buffer, or its axes overlap or interleave.
#[inline]
pub fn check_padding<B: Element, T: Item, F: Element>(
    buffer: &[B],
    array: &(impl Input<T> + ?Sized),
    fill: &[F],
) -> Result<(), Error> {
    crate::data::check_padding(bytes_of(buffer), &array.erase_elements(), bytes_of(fill))
}
