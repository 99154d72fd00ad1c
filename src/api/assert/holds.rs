//! The containers that the macro takes. Code here only erases their types.

use super::argument::{Argument, CopyRow, Form, Refusal, Whole};
use crate::api::{Input, Item, Operand, Scaled, Sourced, View};
use crate::data::{Layout, Source};
use crate::format::{Encoded, Format, Typed};
use crate::simd::{Plain, bytes_of};
use core::slice;

/// A single value.
pub trait Scalar: Typed + Plain + 'static {}

impl<T: Typed + Plain + 'static> Scalar for T {}

impl Typed for usize {
    const ITEM_FORMAT: &'static Format = of_pointer_width::<u16, u32, u64>();
}

impl Typed for isize {
    const ITEM_FORMAT: &'static Format = of_pointer_width::<i16, i32, i64>();
}

const fn of_pointer_width<T16: Encoded, T32: Encoded, T64: Encoded>() -> &'static Format {
    match usize::BITS {
        16 => T16::FORMAT,
        32 => T32::FORMAT,
        _ => T64::FORMAT,
    }
}

/// A container of `T`.
///
/// `How` is inferred. It keeps apart impls that would overlap, and so lets any `AsRef` be a row,
/// where naming `Vec` would need `alloc`.
pub trait Holds<'a, T, How> {
    /// This container, without its type.
    fn side(&'a self) -> Argument<'a, impl CopyRow>;
}

/// A single value.
#[derive(Debug)]
pub enum Single {}

/// A container that knows its shape.
#[derive(Debug)]
pub enum Shaped {}

impl<'a, T: Scalar> Holds<'a, T, Single> for T {
    fn side(&'a self) -> Argument<'a, impl CopyRow> {
        Argument::whole(laid_out(slice::from_ref(self), Layout::new(&[])))
    }
}

impl<'a, T: Scalar> Holds<'a, T, &Single> for &T {
    fn side(&'a self) -> Argument<'a, impl CopyRow> {
        <T as Holds<T, Single>>::side(self)
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<'a, T, S: Holds<'a, T, Shaped> + ?Sized> Holds<'a, T, Shaped> for $reference {
            fn side(&'a self) -> Argument<'a, impl CopyRow> {
                S::side(self)
            }
        }
    )*};
}

references!(&S, &mut S);

macro_rules! inputs {
    ($($input:ident $(<$item:ident>)?),*) => {$(
        impl<'a, T: Item, $($item)?> Holds<'a, T, Shaped> for $input<'_, $($item)?>
        where
            Self: Input<T>,
        {
            fn side(&'a self) -> Argument<'a, impl CopyRow> {
                Argument::whole(Ok(Whole::Given(self.erase_elements())))
            }
        }
    )*};
}

inputs!(View<I>, Scaled<I>, Operand);

impl<'a, T: Scalar, S, R, How> Holds<'a, T, (R, How)> for S
where
    S: AsRef<[R]> + ?Sized,
    R: Nested<'a, T, How>,
{
    fn side(&'a self) -> Argument<'a, impl CopyRow> {
        let (items, format) = (self.as_ref(), T::ITEM_FORMAT);
        let form = if R::RANK == 0 {
            let (len, bytes) = R::row(items, &[]);
            Ok(Form::Whole(Whole::Given(Source::flat(bytes, format, len))))
        } else {
            Form::of_rows(format, R::RANK + 1, &|row| R::row(items, row).0)
        };
        let copy_row = move |row: &[usize], start: usize, out: &mut [u8]| {
            out.copy_from_slice(&R::row(items, row).1[start * size_of::<T>()..][..out.len()]);
        };
        Argument { form, copy_row }
    }
}

/// An item of a slice: a value, or a row of further items.
pub trait Nested<'a, T, How>: Sized + 'a {
    /// The axes of one item.
    const RANK: usize;

    /// The length of the row of `items` that has these coordinates, and its bytes if it holds values.
    fn row(items: &'a [Self], coordinates: &[usize]) -> (usize, &'a [u8]);
}

impl<'a, T: Scalar> Nested<'a, T, Single> for T {
    const RANK: usize = 0;

    fn row(items: &'a [T], _: &[usize]) -> (usize, &'a [u8]) {
        (items.len(), bytes_of(items))
    }
}

impl<'a, T, S: AsRef<[R]> + 'a, R: Nested<'a, T, How>, How> Nested<'a, T, (R, How)> for S {
    const RANK: usize = R::RANK + 1;

    fn row(items: &'a [S], coordinates: &[usize]) -> (usize, &'a [u8]) {
        match coordinates {
            [] => (items.len(), &[]),
            [index, inner @ ..] => R::row(items[*index].as_ref(), inner),
        }
    }
}

pub(super) fn laid_out<'a, T: Scalar>(
    values: &'a [T],
    layout: Layout<'_>,
) -> Result<Whole<'a>, Refusal> {
    Whole::laid_out(bytes_of(values), T::ITEM_FORMAT, &layout)
}
