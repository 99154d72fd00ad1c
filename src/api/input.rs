//! The forms in which arrays are given.

use super::{Code, Codes, Dynamic, Element, Item, Operand, Scaled, Storable};
use crate::data::{Arrangement, Layout, Source, Storage};
use crate::outcome::{Error, MAX_RANK};
use crate::simd::bytes_of;
use core::fmt;
use core::marker::PhantomData;

/// An array of `T`: any `AsRef<[T]>`, or a [`View`], an [`Operand`] or a [`Scaled`], or a
/// reference to one of those. The trait is sealed.
///
/// **An `AsRef<[T]>` is taken as flat, in the order of its memory.** So a 2×3 matrix of `nalgebra`
/// passes against a 3×2 with the same storage, and a row-major view passes against its transpose.
/// Give a matrix as a view. For column-major data, as `nalgebra` and Fortran have it:
///
/// ```
/// use ulpcmp::{Tolerance, View, all_close};
///
/// let (rows, columns) = (2, 3);
/// let by_columns = [1, 4, 2, 5, 3, 6];
/// let matrix = View::strided(&by_columns, &[rows, columns], &[1, rows as isize])?;
/// assert!(all_close(&View::new(&[1, 2, 3, 4, 5, 6], &[2, 3])?, &matrix, Tolerance::EXACT));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
pub trait Input<T: Item>: Sourced<T> {}

pub(crate) trait Sourced<T> {
    fn erase_elements(&self) -> Source<'_>;
}

impl<T: Storable, S: AsRef<[T]> + ?Sized> Input<T> for S {}

impl<T: Storable, S: AsRef<[T]> + ?Sized> Sourced<T> for S {
    #[inline]
    fn erase_elements(&self) -> Source<'_> {
        let values = self.as_ref();
        Source::flat(bytes_of(values), T::ITEM_FORMAT, values.len())
    }
}

/// Makes a type that has a `source` method an [`Input`], and a reference to it too.
macro_rules! input {
    ([$($generics:tt)*] $item:ty: $type:ty) => {
        input!(@one [$($generics)*] $item: $type);
        input!(@one [$($generics)*] $item: &$type);
    };
    (@one [$($generics:tt)*] $item:ty: $type:ty) => {
        impl<$($generics)*> Input<$item> for $type {}

        impl<$($generics)*> Sourced<$item> for $type {
            #[inline]
            fn erase_elements(&self) -> Source<'_> {
                self.source()
            }
        }
    };
}

input!([T: Storable] T: View<'_, T>);
input!([] Dynamic: Operand<'_>);
input!([T: Code + Element] Codes<T>: Scaled<'_, T>);
input!([] Dynamic: Scaled<'_, Dynamic>);

/// Borrowed data with a shape of up to 8 axes, and strides of its own.
///
/// Two views must have the same shape, but may differ in pitch, padding and order. A plain slice
/// takes the shape of the view that it is compared with. Results then give coordinates, and a report
/// gives the box around the failures.
///
/// ```
/// use ulpcmp::{Tolerance, View, check};
///
/// let expected = View::new(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?;
/// let padded = [1.0f32, 2.0, f32::NAN, 3.0, 4.5];
/// let actual = View::strided(&padded, &[2, 2], &[3, 1])?;
///
/// let failure = check(&expected, &actual, Tolerance::EXACT).unwrap_err().mismatch().unwrap();
/// assert_eq!(failure.coordinates(), Some(&[1, 1][..]));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct View<'a, T> {
    pub(super) operand: Operand<'a>,
    element: PhantomData<T>,
}

impl<'a, T: Storable> View<'a, T> {
    /// All of `data`, in row-major order. For padded rows, use [`strided`](Self::strided).
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, overflows, or does not have exactly as many elements as `data`.
    pub fn new(data: &'a [T], shape: &[usize]) -> Result<Self, Error> {
        let view = Self::of_elements(data, &Layout::new(shape))?;
        let len = view.operand.arrangement.len;
        Error::require_len("elements for this shape", len, data.len()).map(|()| view)
    }

    /// Part of `data`, with a stride for each axis, in elements.
    ///
    /// Stride 0 repeats. The element at the lowest address is `data[0]`, so an axis with a negative
    /// stride starts at its far end. Slice `data` to begin elsewhere.
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, the strides are not as many, or the view overflows or leaves `data`.
    pub fn strided(data: &'a [T], shape: &[usize], strides: &[isize]) -> Result<Self, Error> {
        Self::of_elements(data, &Layout::new(shape).strides(strides))
    }

    /// One value at every place of a shape.
    ///
    /// ```
    /// use ulpcmp::{Tolerance, View, all_close};
    ///
    /// assert!(all_close(&View::repeat(&0.0f32, &[3])?, &[0.0f32, 1e-9, 0.0], Tolerance::abs(1e-6)));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, or overflows.
    pub fn repeat(value: &'a T, shape: &[usize]) -> Result<Self, Error> {
        let strides = [0; MAX_RANK].get(..shape.len()).unwrap_or_default();
        Self::strided(core::slice::from_ref(value), shape, strides)
    }

    /// All of a buffer of little-endian elements at any alignment, in row-major order.
    ///
    /// 4-bit elements are packed two to a byte, low nibble first. After an odd number of them the
    /// last high nibble is ignored.
    ///
    /// ```
    /// use ulpcmp::{I4, Tolerance, View, all_close};
    ///
    /// let packed = View::<I4>::from_le_bytes(&[0xf1, 0x07], &[3])?;
    /// assert!(all_close(&[1.0f32, -1.0, 7.0], &packed, Tolerance::EXACT));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, overflows, or does not take exactly as many bytes as there are.
    pub fn from_le_bytes(bytes: &'a [u8], shape: &[usize]) -> Result<Self, Error> {
        Self::from_bytes(bytes, Layout::new(shape))
    }

    /// Part of a buffer as [`from_le_bytes`](Self::from_le_bytes) reads it, with strides as
    /// [`strided`](Self::strided) takes them: in elements, not bytes.
    ///
    /// # Errors
    ///
    /// As for [`strided`](Self::strided).
    pub fn strided_le_bytes(
        bytes: &'a [u8],
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self, Error> {
        Self::from_bytes(bytes, Layout::new(shape).strides(strides))
    }

    /// Elements in a buffer of bytes, in any [`Layout`]: also big-endian, unpacked or from an offset.
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, or the strides are not as many; the view overflows or leaves
    /// `bytes`; or it has neither strides nor an offset, and does not take all of `bytes`.
    pub fn from_bytes(bytes: &'a [u8], layout: Layout<'_>) -> Result<Self, Error> {
        Ok(Self {
            operand: Operand::of_format(T::ITEM_FORMAT, bytes, &layout)?,
            element: PhantomData,
        })
    }

    /// The extent of each axis.
    #[must_use]
    pub fn shape(&self) -> &[usize] {
        self.operand.shape()
    }

    #[inline]
    fn source(&self) -> Source<'_> {
        let operand = &self.operand;
        Source::arranged(operand.bytes, T::ITEM_FORMAT, &operand.arrangement)
    }

    fn of_elements(data: &'a [T], layout: &Layout) -> Result<Self, Error> {
        let (bytes, format) = (bytes_of(data), T::ITEM_FORMAT);
        let arrangement = Arrangement::new(format, Storage::Native, layout, bytes.len())?;
        Ok(Self {
            operand: Operand {
                bytes,
                format,
                arrangement,
            },
            element: PhantomData,
        })
    }
}

impl<T: Storable> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operand.debug_as("View", f)
    }
}
