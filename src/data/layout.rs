//! How a caller describes the place of an array in its bytes.

/// Where the elements of an array lie in a buffer of bytes, and how each is stored.
///
/// The default is all of the buffer, row-major and little-endian, with 4-bit elements packed two
/// to a byte, low nibble first. No alignment is needed. [`Operand::new`](crate::Operand::new) and
/// [`View::from_bytes`](crate::View::from_bytes) check a layout against its buffer.
///
/// ```
/// use ulpcmp::{Layout, Tolerance, View, all_close};
///
/// // Big-endian elements 2 and 1, in that order.
/// let layout = Layout::new(&[2]).strides(&[-1]).offset(2).big_endian();
/// let view = View::<u16>::from_bytes(&[0, 7, 0, 8, 0, 9], layout)?;
/// assert!(all_close(&[9u16, 8], &view, Tolerance::EXACT));
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Layout<'a> {
    pub(super) shape: &'a [usize],
    pub(super) strides: Option<&'a [isize]>,
    pub(super) offset: Option<usize>,
    pub(super) is_big_endian: bool,
    pub(super) is_unpacked: bool,
}

impl<'a> Layout<'a> {
    /// A shape of up to 8 axes. Without strides or an offset, it must take exactly the whole buffer.
    pub const fn new(shape: &'a [usize]) -> Self {
        Self {
            shape,
            strides: None,
            offset: None,
            is_big_endian: false,
            is_unpacked: false,
        }
    }

    /// A stride for each axis, in elements. Stride 0 repeats, and a negative one goes backwards.
    pub const fn strides(mut self, strides: &'a [isize]) -> Self {
        self.strides = Some(strides);
        self
    }

    /// The place of the element whose coordinates are all 0, in elements from the buffer's start.
    /// Without an offset, the buffer starts with the element at the lowest address.
    pub const fn offset(mut self, offset: usize) -> Self {
        self.offset = Some(offset);
        self
    }

    /// Each element has its most significant byte first. Elements of 8 bits or fewer are unchanged.
    pub const fn big_endian(mut self) -> Self {
        self.is_big_endian = true;
        self
    }

    /// Each 4-bit element has a byte to itself, whose high nibble is ignored. Others are unchanged.
    pub const fn unpacked(mut self) -> Self {
        self.is_unpacked = true;
        self
    }
}
