//! The read time: the time that it takes only to read both arrays.

#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::{uint8x16_t, vorrq_u8};
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256i, __m512i, _mm256_or_si256, _mm512_or_si512};

/// Reads both arrays side by side with the widest vectors, and says whether any bit is set.
///
/// `E` and `A` must be numbers, and `E` as wide as `A` or twice as wide.
pub fn read_both<E: Copy, A: Copy>(expected: &[E], actual: &[A]) -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn avx512<E, A>(expected: &[E], actual: &[A]) -> bool {
            read(expected, actual, |x: __m512i, y| _mm512_or_si512(x, y))
        }

        #[target_feature(enable = "avx2")]
        fn avx2<E, A>(expected: &[E], actual: &[A]) -> bool {
            read(expected, actual, |x: __m256i, y| _mm256_or_si256(x, y))
        }

        if is_x86_feature_detected!("avx512f") {
            // SAFETY: the CPU has the feature.
            return unsafe { avx512(expected, actual) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has the feature.
            return unsafe { avx2(expected, actual) };
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 host has NEON.
    return read(expected, actual, |x: uint8x16_t, y| unsafe {
        vorrq_u8(x, y)
    });
    #[cfg(not(target_arch = "aarch64"))]
    read(expected, actual, |x: u64, y| x | y)
}

/// `V` is a vector of integers.
#[inline(always)]
fn read<E, A, V: Copy>(expected: &[E], actual: &[A], or: impl Fn(V, V) -> V) -> bool {
    const UNROLLED: usize = 4;
    let (expected, actual) = (bytes(expected), bytes(actual));
    // SAFETY: the slice is indexed to hold a whole vector, and any bytes make a vector.
    let load = |bytes: &[u8], at: usize| unsafe {
        bytes[at * size_of::<V>()..][..size_of::<V>()]
            .as_ptr()
            .cast::<V>()
            .read_unaligned()
    };
    let (ratio, step) = (size_of::<E>() / size_of::<A>(), UNROLLED * size_of::<V>());
    let (expected, actual) = (
        expected.chunks_exact(ratio * step),
        actual.chunks_exact(step),
    );
    let rest = |bytes: &[u8]| bytes.iter().fold(0, |seen, byte| seen | byte);
    let rest = rest(expected.remainder()) | rest(actual.remainder());
    let mut seen = [load(&[0; 64], 0); UNROLLED];
    for (expected, actual) in expected.zip(actual) {
        for (at, seen) in seen.iter_mut().enumerate() {
            let both = (0..ratio).fold(load(actual, at), |both, part| {
                or(both, load(expected, at * ratio + part))
            });
            *seen = or(*seen, both);
        }
    }
    rest != 0 || bytes(&seen).iter().any(|&byte| byte != 0)
}

fn bytes<T>(values: &[T]) -> &[u8] {
    // SAFETY: the values are numbers or vectors of them, in which every byte is initialised.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}
