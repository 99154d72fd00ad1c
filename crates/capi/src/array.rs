//! Array descriptors.

use crate::boundary::{optional, sized, values};
use crate::status::*;
use core::ffi::c_void;
use ulpcmp::{DType, Dynamic, Input, Layout, Operand, Scaled, Storable, View};

/// The type of an element.
pub type Type = u32;

pub const ULPCMP_F64: Type = 1;
pub const ULPCMP_F32: Type = 2;
pub const ULPCMP_F16: Type = 3;
pub const ULPCMP_BF16: Type = 4;
pub const ULPCMP_E5M2: Type = 5;
pub const ULPCMP_E4M3: Type = 6;
pub const ULPCMP_E5M2FNUZ: Type = 7;
pub const ULPCMP_E4M3FNUZ: Type = 8;
pub const ULPCMP_E2M1: Type = 9;
pub const ULPCMP_E8M0: Type = 10;
pub const ULPCMP_I4: Type = 11;
pub const ULPCMP_U4: Type = 12;
pub const ULPCMP_I8: Type = 13;
pub const ULPCMP_U8: Type = 14;
pub const ULPCMP_I16: Type = 15;
pub const ULPCMP_U16: Type = 16;
pub const ULPCMP_I32: Type = 17;
pub const ULPCMP_U32: Type = 18;
pub const ULPCMP_I64: Type = 19;
pub const ULPCMP_U64: Type = 20;
/// A byte, which is true unless it is 0.
pub const ULPCMP_BOOL: Type = 21;
/// Two f32: a real and then an imaginary part.
pub const ULPCMP_C64: Type = 22;
/// Two f64.
pub const ULPCMP_C128: Type = 23;

/// A flag of an array: its bytes are little-endian, whatever this CPU's are.
pub const ULPCMP_LITTLE_ENDIAN: u32 = 1;
/// Its bytes are big-endian.
pub const ULPCMP_BIG_ENDIAN: u32 = 2;
/// Its 4-bit elements take a byte each. Otherwise there are two to a byte, low nibble first.
pub const ULPCMP_UNPACKED: u32 = 4;

/// Elements in memory, at any alignment. Start from ulpcmp_array_of.
#[repr(C)]
pub struct Array {
    pub struct_size: usize,
    pub dtype: Type,
    pub flags: u32,
    pub data: *const c_void,
    /// The length of the buffer at `data`. Without strides or an offset, the array is all of it.
    pub bytes: usize,
    /// The number of axes, up to 8.
    pub rank: usize,
    /// NULL takes the shape of the other side, or else one axis.
    pub shape: *const usize,
    /// In elements, not bytes. They may be zero or negative. NULL is row-major.
    pub strides: *const isize,
    /// The place, in elements, of the one at [0, 0, ...]. With 0, the buffer starts at the element with the lowest address.
    pub offset: usize,
    /// NULL, or what makes the elements codes.
    pub scales: *const Scales,
}

/// Each value is (code - zero point) * scale. Start from ulpcmp_scales_of.
#[repr(C)]
pub struct Scales {
    pub struct_size: usize,
    /// The one scale, such as 1.0f / 32768 for Q15. Beside `scales`, it must be 1.
    pub scale: f32,
    /// A factor of every scale, as in NVFP4. By default 1.
    pub tensor_scale: f32,
    /// The one zero point. Beside `zero_points`, it must be 0.
    pub zero_point: i64,
    /// NULL, or a scale for each block: f32, f16, bf16, e4m3 or e8m0.
    pub scales: *const Array,
    /// With `scales`, the extent of a block on each axis of the codes. SIZE_MAX is all of an axis.
    pub block: *const usize,
    /// NULL, or a zero point for each block.
    pub zero_points: *const Array,
}

pub(crate) fn dtype(number: Type) -> Result<DType, Stop> {
    let found = DType::ALL.get((number as usize).wrapping_sub(1));
    found.copied().ok_or(Stop::Own(
        ULPCMP_UNKNOWN_TYPE,
        "a type is none of the header's constants",
    ))
}

pub(crate) fn require_rank(rank: usize) -> Result<(), Stop> {
    let otherwise = "a shape has more than 8 axes";
    require(rank <= 8, ULPCMP_SHAPE_OVERFLOW, otherwise)
}

/// A descriptor whose pointers have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Described<'a> {
    pub dtype: DType,
    pub bytes: &'a [u8],
    pub shape: Option<&'a [usize]>,
    pub strides: Option<&'a [isize]>,
    array: &'a Array,
}

impl<'a> Described<'a> {
    #[inline]
    pub unsafe fn new(array: *const Array) -> Result<Self, Stop> {
        // SAFETY: the contract covers the descriptor, and what it points to.
        unsafe {
            let array = sized(array)?;
            require_rank(array.rank)?;
            let has_shape = !array.shape.is_null() || (array.rank == 0 && array.strides.is_null());
            require(
                has_shape,
                ULPCMP_NULL_POINTER,
                "an array has a rank or strides, but no shape",
            )?;
            // Strides or an offset would let a forgotten rank compare the first element alone.
            let is_placed =
                !array.strides.is_null() || (array.offset != 0 && !array.shape.is_null());
            require(
                array.rank > 0 || !is_placed,
                ULPCMP_SHAPE_MISMATCH,
                "an array has strides or an offset, but its rank is 0",
            )?;
            let orders = ULPCMP_LITTLE_ENDIAN | ULPCMP_BIG_ENDIAN;
            require(
                array.flags & !ULPCMP_UNPACKED < orders,
                ULPCMP_INVALID_OPTION,
                "an array's flags are invalid",
            )?;
            Ok(Self {
                dtype: dtype(array.dtype)?,
                bytes: values(array.data.cast(), array.bytes)?,
                shape: (!array.shape.is_null())
                    .then(|| values(array.shape, array.rank))
                    .transpose()?,
                strides: (!array.strides.is_null())
                    .then(|| values(array.strides, array.rank))
                    .transpose()?,
                array,
            })
        }
    }

    pub unsafe fn optional(array: *const Array) -> Result<Option<Self>, Stop> {
        match array.is_null() {
            true => Ok(None),
            // SAFETY: the caller's promise is the same.
            false => unsafe { Self::new(array) }.map(Some),
        }
    }

    /// Two arrays, of which one without a shape takes the other's.
    #[inline]
    pub unsafe fn pair(expected: *const Array, actual: *const Array) -> Result<[Self; 2], Stop> {
        // SAFETY: the caller's promises are the same.
        let [expected, actual] = unsafe { [Self::new(expected)?, Self::new(actual)?] };
        Ok([expected.beside(&actual), actual.beside(&expected)])
    }

    pub fn beside(self, other: &Self) -> Self {
        Self {
            shape: self.shape.or(other.shape),
            ..self
        }
    }

    /// Whether the bytes are a C array of the elements.
    pub fn is_native(&self) -> bool {
        self.array.flags == 0 && self.array.offset == 0 && self.array.scales.is_null()
    }

    fn laid_out<T>(
        &self,
        make: impl FnOnce(Layout) -> Result<T, ulpcmp::Error>,
    ) -> Result<T, Stop> {
        let has = |flag| self.array.flags & flag != 0;
        let len = match self.dtype.bits() as usize / 8 {
            0 => self.bytes.len() * if has(ULPCMP_UNPACKED) { 1 } else { 2 },
            // A last element that is cut short is then refused.
            width => self.bytes.len().div_ceil(width),
        };
        let is_inside = self.array.offset < len.max(1);
        require(
            is_inside,
            ULPCMP_SHORT_BUFFER,
            "an offset lies beyond its buffer",
        )?;
        let flat = [len - self.array.offset];
        let mut layout = Layout::new(self.shape.unwrap_or(&flat));
        if let Some(strides) = self.strides {
            layout = layout.strides(strides);
        }
        if self.array.offset != 0 {
            layout = layout.offset(self.array.offset);
        }
        if has(ULPCMP_BIG_ENDIAN) || (cfg!(target_endian = "big") && !has(ULPCMP_LITTLE_ENDIAN)) {
            layout = layout.big_endian();
        }
        if has(ULPCMP_UNPACKED) {
            layout = layout.unpacked();
        }
        Ok(make(layout)?)
    }

    fn require_plain(&self) -> Result<(), Stop> {
        require(
            self.array.scales.is_null(),
            ULPCMP_INVALID_SCALES,
            "an array has scales, which it cannot have here",
        )
    }

    /// `T` must be the array's type.
    pub fn view<T: Storable>(&self) -> Result<View<'a, T>, Stop> {
        self.require_plain()?;
        self.laid_out(|layout| View::from_bytes(self.bytes, layout))
    }

    pub fn codes(&self) -> Result<Operand<'a>, Stop> {
        self.laid_out(|layout| Operand::new(self.dtype, self.bytes, layout))
    }

    /// Gives `work` the array with any scales that it has.
    pub fn open<T>(
        &self,
        work: impl FnOnce(&dyn Input<Dynamic>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let codes = &self.codes()?;
        // SAFETY: the descriptor came under the contract, which covers what it points to.
        let Some(scales) = unsafe { optional(self.array.scales) }? else {
            return work(codes);
        };
        // SAFETY: as above.
        let factors = |array| match unsafe { Self::optional(array) }? {
            Some(array) => array.require_plain().and(array.codes()).map(Some),
            None => Ok(None),
        };
        let (each, zero_points) = (&factors(scales.scales)?, &factors(scales.zero_points)?);
        require(
            (each.is_none() || scales.scale == 1.0)
                && (zero_points.is_none() || scales.zero_point == 0),
            ULPCMP_INVALID_SCALES,
            "there is one scale or zero point, and also one for each block",
        )?;
        let mut scaled = match each {
            None => {
                require(
                    scales.block.is_null(),
                    ULPCMP_NULL_POINTER,
                    "there is a block, but no scale for each",
                )?;
                Scaled::per_tensor(codes, scales.scale)?
            }
            Some(each) => {
                // SAFETY: as above.
                let block = unsafe { values(scales.block, codes.shape().len()) }?;
                Scaled::blocks(codes, block, each)?
            }
        };
        if scales.tensor_scale != 1.0 {
            scaled = scaled.tensor_scale(scales.tensor_scale);
        }
        work(&match (scales.zero_point, zero_points) {
            (_, Some(each)) => scaled.zero_points(each)?,
            (0, None) => scaled,
            (one, None) => scaled.zero_point(one)?,
        })
    }
}
