//! Codes with scales.

use super::element::Sealed;
use super::{Dynamic, Element, Input, Item, PairsWith};
use crate::data::{Blocks, Factors, Scales, Source};
use crate::format::{
    DType, Dyadic, Encoded, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, Format, I4,
    Typed, U4, Value,
};
use crate::outcome::{Axes, Error, MAX_RANK};
use core::fmt;
use core::marker::PhantomData;
use half::{bf16, f16};

/// Quantised or fixed-point data. Each value is exactly **(code − zero point) × scale**.
///
/// It goes wherever its codes would, on either side. The codes are a slice, a [`View`](crate::View) or an
/// [`Operand`](crate::Operand) of integers of up to 32 bits, or of 8- or 4-bit floats.
///
/// | Data | Call |
/// |---|---|
/// | Q15, Q31 | [`fixed_point(codes, 15)`](Self::fixed_point) |
/// | One scale | [`per_tensor(codes, scale)`](Self::per_tensor) |
/// | A scale for each channel | [`per_axis(codes, axis, scales)`](Self::per_axis) |
/// | MXFP8, MXFP4, int4 groups | [`groups(codes, 32, scales)`](Self::groups) |
/// | NVFP4 | `groups(codes, 16, scales)?`[`.tensor_scale(scale)`](Self::tensor_scale) |
/// | fp8 in tiles | [`blocks(codes, &[128, 128], scales)`](Self::blocks) |
///
/// Absolute and relative bounds, peaks and norms are in real units. Where the actual side is scaled,
/// `ulps`, `ulp_error` and `saturating` go by the steps and the range of its codes. **Steps check the
/// codes given the scales**, so wrong scales can pass them: add a [`gate`](crate::gate).
///
/// ```
/// use ulpcmp::{Scaled, Tolerance, check};
///
/// let actual = Scaled::per_tensor(&[118u8, 128, 133, 255], 0.1)?.zero_point(128)?;
/// check(&[-1.0f32, 0.0, 0.52, 20.0], &actual, Tolerance::ulps(1).saturating())?;
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Scaled<'a, T> {
    codes: Source<'a>,
    format: &'static Format,
    scales: Scales<'a>,
    item: PhantomData<T>,
}

/// Stands in for the element type of a [`Scaled`] array of codes `T`, as in `Accumulator<f32, Codes<i16>>`.
#[derive(Clone, Copy, Debug)]
pub struct Codes<T>(PhantomData<T>);

/// What the codes of a [`Scaled`] array can be. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` values cannot be codes with a scale",
    note = "codes are integers of up to 32 bits, or 8- or 4-bit floats"
)]
pub trait Code: Item + ScaledFormat {}

/// What scales can be: `f32`, `f16`, `bf16`, `F8E4M3`, `F8E8M0`, or an operand of one of those. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` values cannot be scales",
    note = "scales are f32, f16, bf16, F8E4M3 or F8E8M0"
)]
pub trait Scale: Item {}

pub(crate) trait ScaledFormat {
    /// The format of these codes with scales, if they can have any.
    fn scaled_format(codes: DType) -> Option<&'static Format>;
}

macro_rules! codes {
    ($($type:ty),*) => {
        $(impl Code for $type {}

        impl ScaledFormat for $type {
            #[inline]
            fn scaled_format(_: DType) -> Option<&'static Format> {
                Some(Codes::<Self>::ITEM_FORMAT)
            }
        })*

        impl ScaledFormat for Dynamic {
            fn scaled_format(codes: DType) -> Option<&'static Format> {
                [$(<$type>::FORMAT.dtype),*].contains(&codes).then(|| codes.scaled().format())
            }
        }
    };
}

codes!(
    I4, U4, i8, u8, i16, u16, i32, u32, F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F4E2M1
);

pub(crate) fn can_be_codes(dtype: DType) -> bool {
    Dynamic::scaled_format(dtype).is_some()
}

macro_rules! scales {
    ($($type:ty),*) => {
        $(impl Scale for $type {})*
        const SCALE_TYPES: &[DType] = &[$(<$type>::FORMAT.dtype),*];
    };
}

scales!(f32, f16, bf16, F8E4M3, F8E8M0);

impl Code for Dynamic {}
impl Scale for Dynamic {}

impl<T: Code + Element> Typed for Codes<T> {
    const ITEM_FORMAT: &'static Format = &T::FORMAT.scaled();
}

impl<T: Code + Element> Sealed for Codes<T> {}
impl<T: Code + Element> Item for Codes<T> {}
impl<E: Element, A: Code + Element> PairsWith<E> for Codes<A> {}
impl<E: Code + Element, A: Code + Element> PairsWith<Codes<E>> for Codes<A> {}
// With `f64` among these, a reference of no stated type would no longer be inferred from it.
impl<E: Code + Element> PairsWith<Codes<E>> for f32 {}
impl<E: Code + Element> PairsWith<Codes<E>> for f16 {}
impl<E: Code + Element> PairsWith<Codes<E>> for bf16 {}

impl<'a, T: Code> Scaled<'a, T> {
    /// Codes with one scale for them all.
    ///
    /// # Errors
    ///
    /// An operand's type is not one that codes can have.
    pub fn per_tensor(codes: &'a (impl Input<T> + ?Sized), scale: f32) -> Result<Self, Error> {
        let scale = Factors::Same(&Format::F32, scale.to_bits().into());
        Self::new(codes.erase_elements(), scale, |_| Ok(()))
    }

    /// Codes with the scale 2^−`fraction_bits`: 15 for Q15, and 31 for Q31.
    ///
    /// # Errors
    ///
    /// `fraction_bits` is beyond ±127, or an operand's type is not one that codes can have.
    pub fn fixed_point(
        codes: &'a (impl Input<T> + ?Sized),
        fraction_bits: i32,
    ) -> Result<Self, Error> {
        let is_in_range = fraction_bits.unsigned_abs() <= 127;
        Error::require(is_in_range, "the fraction bits must be from -127 to 127")?;
        let scale = Factors::Same(F8E8M0::FORMAT, (127 - fraction_bits) as u64);
        Self::new(codes.erase_elements(), scale, |_| Ok(()))
    }

    /// Codes with a scale for each index along one `axis`.
    ///
    /// # Errors
    ///
    /// The codes have no such axis, or as for [`blocks`](Self::blocks).
    pub fn per_axis<S: Scale>(
        codes: &'a (impl Input<T> + ?Sized),
        axis: usize,
        scales: &'a (impl Input<S> + ?Sized),
    ) -> Result<Self, Error> {
        let scales = Factors::Each(scales.erase_elements());
        Self::new(codes.erase_elements(), scales, |block| {
            let rank = block.len();
            let extent = block.get_mut(axis).map(|extent| *extent = 1);
            extent.ok_or(Error::NoSuchAxis { axis, rank })
        })
    }

    /// Codes with a scale for each run of `len` along the last axis. The last run of a row may be short.
    ///
    /// # Errors
    ///
    /// As for [`blocks`](Self::blocks).
    pub fn groups<S: Scale>(
        codes: &'a (impl Input<T> + ?Sized),
        len: usize,
        scales: &'a (impl Input<S> + ?Sized),
    ) -> Result<Self, Error> {
        let scales = Factors::Each(scales.erase_elements());
        Self::new(codes.erase_elements(), scales, |block| {
            block.fill(1);
            block.iter_mut().rev().take(1).for_each(|last| *last = len);
            Ok(())
        })
    }

    /// Codes with a scale for each block, which has an extent for each axis. The last block of an axis
    /// may be short, and a slice of codes has one axis.
    ///
    /// The scales have an entry for each block: as a slice in row-major order, or in the shape of the blocks.
    /// They may be negative or zero. One that is not finite makes its values NaN.
    ///
    /// # Errors
    ///
    /// The block or the scales do not fit the codes, or an operand has a type that codes or scales cannot have.
    pub fn blocks<S: Scale>(
        codes: &'a (impl Input<T> + ?Sized),
        block: &[usize],
        scales: &'a (impl Input<S> + ?Sized),
    ) -> Result<Self, Error> {
        let scales = Factors::Each(scales.erase_elements());
        Self::new(codes.erase_elements(), scales, |extents| {
            Error::require_len("extents of a block", extents.len(), block.len())?;
            core::iter::zip(extents, block).for_each(|(extent, given)| *extent = *given);
            Ok(())
        })
    }

    /// `cut` is given a block that is the whole array, and changes its extents.
    fn new(
        codes: Source<'a>,
        scales: Factors<'a>,
        cut: impl FnOnce(&mut [usize]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let format = T::scaled_format(codes.format.dtype).filter(|_| !codes.format.is_scaled);
        let format = format.ok_or(Error::InvalidScaledType {
            requirement: "codes with a scale must be integers of up to 32 bits, or 8- or 4-bit floats",
            found: codes.format.value_type(),
        })?;
        let mut block = [usize::MAX; MAX_RANK];
        let shape = codes.shape.copied().unwrap_or(Axes::flat(codes.len));
        let block = &mut block[..shape.as_slice().len().min(MAX_RANK)];
        cut(block)?;
        let blocks = Blocks::new(&shape, block)?;
        if let Factors::Each(source) = &scales {
            if source.format.is_scaled || !SCALE_TYPES.contains(&source.format.dtype) {
                return refuse("scales must be f32, f16, bf16, e4m3 or e8m0", source.format);
            }
            blocks.require_one_each("scales", source)?;
        }
        Ok(Self {
            codes,
            format,
            scales: Scales {
                blocks,
                scales,
                zero_points: None,
                tensor_scale: None,
            },
            item: PhantomData,
        })
    }

    #[inline]
    pub(super) fn source(&self) -> Source<'_> {
        self.codes.scaled(self.format, &self.scales)
    }

    /// Sets one zero point for all the codes.
    ///
    /// # Errors
    ///
    /// It is not a value of the codes' type, or those are not integers.
    pub fn zero_point(mut self, value: i64) -> Result<Self, Error> {
        let (format, codes) = (self.codes.format, self.codes.format.dtype);
        let exact = Value::Finite(Dyadic::new(value < 0, value.unsigned_abs(), 0));
        let code = format.encode(exact).filter(|_| format.is_integer());
        let code = code.ok_or(Error::InvalidZeroPoint { value, codes })?;
        self.scales.zero_points = Some(Factors::Same(format, code));
        Ok(self)
    }

    /// Sets a zero point for each scale. They are of the codes' type.
    ///
    /// # Errors
    ///
    /// They do not have an entry for each block, the codes are not integers, or an operand's type is not theirs.
    pub fn zero_points(mut self, zero_points: &'a (impl Input<T> + ?Sized)) -> Result<Self, Error> {
        let (source, codes) = (zero_points.erase_elements(), self.codes.format);
        if !codes.is_integer() {
            return refuse("codes with zero points must be integers", codes);
        }
        if source.format != codes {
            let requirement = "zero points must have the type of their codes";
            return refuse(requirement, source.format);
        }
        self.scales
            .blocks
            .require_one_each("zero points", &source)?;
        self.scales.zero_points = Some(Factors::Each(source));
        Ok(self)
    }

    /// Multiplies every scale by one more, as NVFP4 does. The product is not rounded.
    pub fn tensor_scale(mut self, scale: f32) -> Self {
        self.scales.tensor_scale = Some(scale.to_bits());
        self
    }
}

fn refuse<T>(requirement: &'static str, found: &Format) -> Result<T, Error> {
    let found = found.value_type();
    Err(Error::InvalidScaledType { requirement, found })
}

impl<T> fmt::Debug for Scaled<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scaled")
            .field("codes", &self.format.name)
            .field("len", &self.codes.len)
            .field("scales", &self.scales.scales.format().name)
            .finish_non_exhaustive()
    }
}
