//! Reading slices of elements as bytes and bytes as bits, and building a value in place.

use crate::format::{Complex, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4};
use crate::tuning::{GROUP, Word};
use core::mem::MaybeUninit;
use half::{bf16, f16};

/// A type that can be read as bytes.
///
/// # Safety
///
/// The type has no padding and no interior mutability.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty),*) => {$(
        // SAFETY: each is a primitive, or a `repr(transparent)` wrapper around one.
        unsafe impl Plain for $type {}
    )*};
}

plain!(
    bool, f64, f32, f16, bf16, i8, u8, i16, u16, i32, u32, i64, u64, isize, usize
);
plain!(
    F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F8E8M0, F4E2M1, I4, U4
);

// SAFETY: it is `repr(C)`, with two fields of one such type.
unsafe impl<T: Plain> Plain for Complex<T> {}
// SAFETY: it too is `repr(C)`, with two fields of one such type.
#[cfg(feature = "num-complex")]
unsafe impl<T: Plain> Plain for num_complex::Complex<T> {}

#[inline]
pub(crate) fn complex_values<T>(pairs: &[[T; 2]]) -> &[Complex<T>] {
    // SAFETY: a `repr(C)` struct of two `T` has the layout of `[T; 2]`.
    unsafe { core::slice::from_raw_parts(pairs.as_ptr().cast(), pairs.len()) }
}

#[inline]
pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: `Plain` makes every byte initialised and immutable for the borrow; `u8` needs no alignment.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Bytes of 0 or 1 as bits, least significant first.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline]
pub(crate) fn pack_bools(bools: &[u8; GROUP]) -> Word {
    use core::arch::x86_64::{_mm_movemask_epi8, _mm_slli_epi16};

    let sixteens = bools.as_chunks::<16>().0.iter().rev();
    sixteens.fold(0, |word: Word, &sixteen| {
        let sixteen = pulp::cast!(sixteen);
        // SAFETY: the target has SSE2.
        word.unbounded_shl(16) | unsafe { _mm_movemask_epi8(_mm_slli_epi16::<7>(sixteen)) } as Word
    })
}

/// Bytes of 0 or 1 as bits, least significant first.
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[inline]
pub(crate) fn pack_bools(bools: &[u8; GROUP]) -> Word {
    // The product adds bit 8·i, shifted to bit 56 + i, and no two of its terms overlap.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut packed = [0; GROUP / 8];
    for (byte, &eight) in packed.iter_mut().zip(bools.as_chunks().0) {
        *byte = (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u8;
    }
    Word::from_le_bytes(packed)
}

/// `make`'s value after `change`. Safe code would hold it in this frame and then copy it; in this form
/// the compiler lets both work straight on the caller's place for the result, without which
/// a report would not fit firmware's 5 KiB of stack.
#[inline(always)]
pub(crate) fn built_in_place<T>(make: impl FnOnce() -> T, change: impl FnOnce(&mut T)) -> T {
    #[inline(never)]
    fn start<T>(place: &mut MaybeUninit<T>, make: impl FnOnce() -> T) -> &mut T {
        place.write(make())
    }

    #[inline(never)]
    fn fill<T>(place: &mut MaybeUninit<T>, make: impl FnOnce() -> T, change: impl FnOnce(&mut T)) {
        change(start(place, make));
    }

    let mut place = MaybeUninit::uninit();
    fill(&mut place, make, change);
    // SAFETY: `fill` has written it.
    unsafe { place.assume_init() }
}
