//! The forms in which arrays are given.

use super::Element;
use crate::data::{Layout, Source, Storage};
use crate::error::Error;
use crate::simd::bytes_of;
use core::fmt;
use core::marker::PhantomData;

/// An array of `T`: any `AsRef<[T]>`, a [`View`], or a reference to a view. The trait is sealed.
pub trait Input<T: Element>: Sourced<T> {}

pub(crate) trait Sourced<T> {
    fn erase_elements(&self) -> Source<'_>;
}

impl<T: Element, S: AsRef<[T]> + ?Sized> Input<T> for S {}
impl<T: Element> Input<T> for View<'_, T> {}
impl<T: Element> Input<T> for &View<'_, T> {}

impl<T: Element, S: AsRef<[T]> + ?Sized> Sourced<T> for S {
    #[inline]
    fn erase_elements(&self) -> Source<'_> {
        let values = self.as_ref();
        Source::flat(bytes_of(values), size_of::<T>(), values.len())
    }
}

impl<T: Element> Sourced<T> for View<'_, T> {
    #[inline]
    fn erase_elements(&self) -> Source<'_> {
        Source::arranged(self.bytes, &self.layout)
    }
}

impl<T: Element> Sourced<T> for &View<'_, T> {
    #[inline]
    fn erase_elements(&self) -> Source<'_> {
        View::erase_elements(self)
    }
}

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
    bytes: &'a [u8],
    layout: Layout,
    element: PhantomData<T>,
}

impl<'a, T: Element> View<'a, T> {
    /// All of `data`, in row-major order. For padded rows, use [`strided`](Self::strided).
    ///
    /// # Errors
    ///
    /// The shape has more than 8 axes, overflows, or does not have exactly as many elements as `data`.
    pub fn new(data: &'a [T], shape: &[usize]) -> Result<Self, Error> {
        let view = Self::arrange(bytes_of(data), shape, None, Storage::Native)?;
        Error::require_len("elements for this shape", view.layout.len, data.len())?;
        Ok(view)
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
        Self::arrange(bytes_of(data), shape, Some(strides), Storage::Native)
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
        let strides = [0; crate::data::MAX_RANK];
        Self::strided(
            core::slice::from_ref(value),
            shape,
            strides.get(..shape.len()).unwrap_or_default(),
        )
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
        let view = Self::arrange(bytes, shape, None, Self::LITTLE_ENDIAN)?;
        let len = view.layout.len;
        Error::require_len(
            "bytes for this shape",
            if T::FORMAT.bits == 4 {
                len.div_ceil(2)
            } else {
                len * size_of::<T>()
            },
            bytes.len(),
        )?;
        Ok(view)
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
        Self::arrange(bytes, shape, Some(strides), Self::LITTLE_ENDIAN)
    }

    /// The extent of each axis.
    #[must_use]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape.as_slice()
    }

    const LITTLE_ENDIAN: Storage = match T::FORMAT.bits {
        4 => Storage::Nibbles,
        16.. if cfg!(target_endian = "big") => Storage::Swapped,
        _ => Storage::Native,
    };

    fn arrange(
        bytes: &'a [u8],
        shape: &[usize],
        strides: Option<&[isize]>,
        storage: Storage,
    ) -> Result<Self, Error> {
        let capacity = if storage == Storage::Nibbles {
            bytes.len() * 2
        } else {
            bytes.len() / size_of::<T>()
        };
        let layout = Layout::new(shape, strides, storage, size_of::<T>(), capacity)?;
        Ok(Self {
            bytes,
            layout,
            element: PhantomData,
        })
    }
}

impl<T: Element> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("element", &T::FORMAT.name)
            .field("shape", &self.shape())
            .finish_non_exhaustive()
    }
}
