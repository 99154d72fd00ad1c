//! Arrays whose element type is a value.

use super::{Storable, View};
use crate::data::{Arrangement, Layout, Source};
use crate::format::{DType, Format};
use crate::outcome::Error;
use core::fmt;

/// An array whose element type is known only at run time: a [`DType`], bytes and a [`Layout`].
///
/// Two operands go wherever two slices or [`View`]s do, with the same results, bit for bit. They may
/// be of **any** two types, except that `bool` and complex values are compared only with their own kind. Both values are taken
/// exactly, and steps are those of the actual type.
///
/// ```
/// use ulpcmp::{Comparison, DType, Layout, Operand};
///
/// let expected = Operand::new("bf16".parse()?, &[0x80, 0x3f, 0x00, 0x40], Layout::new(&[2]))?;
/// let actual = Operand::new(DType::I8, &[1, 3], Layout::new(&[2]))?;
/// let report = Comparison::new(&expected, &actual).tolerance("abs=0.5".parse()?).report()?;
/// assert_eq!(report.first_failure().map(|failure| failure.expected()), Some(2.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Comparing operands links the kernels of every type. A program that compares none links only its own.
#[derive(Clone, Copy)]
#[must_use]
pub struct Operand<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) format: &'static Format,
    pub(super) arrangement: Arrangement,
}

impl<'a> Operand<'a> {
    /// Elements of type `dtype` in `bytes`. A `bool` is a byte, and is `true` unless that is 0.
    ///
    /// # Errors
    ///
    /// As for [`View::from_bytes`].
    pub fn new(dtype: DType, bytes: &'a [u8], layout: Layout<'_>) -> Result<Self, Error> {
        Self::of_format(dtype.format(), bytes, &layout)
    }

    pub(super) fn of_format(
        format: &'static Format,
        bytes: &'a [u8],
        layout: &Layout,
    ) -> Result<Self, Error> {
        let arrangement = Arrangement::of_bytes(format, layout, bytes.len())?;
        Ok(Self {
            bytes,
            format,
            arrangement,
        })
    }

    /// The type of the elements.
    #[must_use]
    pub fn dtype(&self) -> DType {
        self.format.dtype
    }

    /// The extent of each axis.
    #[must_use]
    pub fn shape(&self) -> &[usize] {
        self.arrangement.shape.as_slice()
    }

    #[inline]
    pub(super) fn source(&self) -> Source<'_> {
        Source::arranged(self.bytes, self.format, &self.arrangement)
    }

    pub(super) fn debug_as(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("element", &self.format.name)
            .field("shape", &self.shape())
            .finish_non_exhaustive()
    }
}

impl<'a, T: Storable> From<View<'a, T>> for Operand<'a> {
    fn from(view: View<'a, T>) -> Self {
        view.operand
    }
}

impl fmt::Debug for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.debug_as("Operand", f)
    }
}
