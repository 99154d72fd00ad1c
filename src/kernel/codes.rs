//! Comparing two arrays of one format by their bit patterns, at the patterns' own width.
//!
//! These are plain loops, which the compiler vectorises for the instruction set in use.

use crate::data::PairSet;
use crate::format::{Encoded, Encoding, Format};
use crate::simd::{Code, Cpu, Isa, dispatch};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::BLOCK;
use crate::tuning::{GROUP, Word};
use core::ops::{BitAnd, BitOr, BitXor};

/// An unsigned integer as wide as a format's codes.
pub(crate) trait Bits:
    Copy + Ord + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    type Code: Code;

    /// `value`, or the largest there is.
    fn capped(value: u64) -> Self;
    fn read(code: Self::Code) -> Self;
    fn plus(self, other: Self) -> Self;
    /// How much larger than `other` this is, or zero.
    fn excess(self, other: Self) -> Self;
}

macro_rules! bits_types {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            type Code = [u8; size_of::<$type>()];

            #[inline(always)]
            fn capped(value: u64) -> Self {
                value.min(Self::MAX.into()) as Self
            }

            #[inline(always)]
            fn read(code: Self::Code) -> Self {
                Self::from_ne_bytes(code)
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn excess(self, other: Self) -> Self {
                self.saturating_sub(other)
            }
        }
    )*};
}

bits_types!(u8, u16, u32, u64);

/// A [`Screen`](super::screen::Screen) for two arrays of `T`, whose codes are `B`.
#[inline(always)]
pub(crate) fn screen<T: Encoded, B: Bits>(
    cpu: Cpu,
    tolerance: &Tolerance,
    expected: &[u8],
    actual: &[u8],
) -> usize {
    let format = T::FORMAT;
    let (expected, actual) = (B::Code::split(expected), B::Code::split(actual));
    if tolerance.has(Flag::Bitwise) {
        return dispatch!(cpu, |isa| skip::<B>(isa, expected, actual, B::bitxor));
    }
    let steps = if const { T::FORMAT.is_integer() } {
        tolerance.most_between_integers()
    } else if const { T::FORMAT.bits <= 16 }
        && tolerance.has(Flag::Ulps)
        && !(tolerance.has(Flag::SignedZeros) && format.has_two_zeros())
    {
        tolerance.ulps
    } else {
        return 0;
    };
    let steps = B::capped(steps);
    dispatch!(cpu, |isa| skip::<B>(
        isa,
        expected,
        actual,
        #[inline(always)]
        |e, a| fault(T::FORMAT, steps, e, a)
    ))
}

/// Zero if both codes are finite and at most `steps` apart.
#[inline(always)]
fn fault<B: Bits>(format: &Format, steps: B, e: B, a: B) -> B {
    let distance = |x: B, y: B| x.excess(y) | y.excess(x);
    let (sign, last) = (
        B::capped(format.sign_bit()),
        B::capped(format.last_position(false)),
    );
    match format.encoding {
        Encoding::Unsigned => distance(e, a).excess(steps),
        Encoding::Signed => distance(e ^ sign, a ^ sign).excess(steps),
        Encoding::Scale => {
            distance(e, a).excess(steps)
                | e.max(a).excess(B::capped(format.last_position(false) - 1))
        }
        _ => {
            let magnitude = B::capped(format.sign_bit() - 1);
            let (from, to) = (e & magnitude, a & magnitude);
            let (near, far) = (from.min(to), from.max(to));
            let apart = if e ^ a >= sign {
                far.plus(near)
            } else {
                far.excess(near)
            };
            let is_nan = matches!(format.encoding, Encoding::NegativeZeroIsNan)
                & ((e == sign) | (a == sign));
            apart.excess(steps) | far.excess(last) | B::capped(is_nan.into())
        }
    }
}

/// The number of pairs before the first stretch in which `fault` is not always zero.
#[inline(always)]
fn skip<B: Bits>(
    _: impl Isa,
    mut expected: &[B::Code],
    mut actual: &[B::Code],
    fault: impl Fn(B, B) -> B,
) -> usize {
    /// Long enough to hide the reduction at its end, and no longer than the block that follows a stop.
    const STRETCH: usize = BLOCK;
    let (zero, mut passed) = (B::capped(0), 0);
    while !expected.is_empty() {
        let len = expected.len().min(STRETCH);
        let (Some((e, later_e)), Some((a, later_a))) =
            (expected.split_at_checked(len), actual.split_at_checked(len))
        else {
            break;
        };
        let mut faults = zero;
        for (&e, &a) in e.iter().zip(a) {
            faults = faults | fault(B::read(e), B::read(a));
        }
        if faults != zero {
            break;
        }
        (expected, actual, passed) = (later_e, later_a, passed + len);
    }
    passed
}

/// Which pairs of a block differ in their bits. Each side holds whole groups of `width`-byte codes.
pub(crate) fn differing(width: usize, expected: &[u8], actual: &[u8]) -> PairSet {
    let mut differing = PairSet::EMPTY;
    let group_len = (GROUP * width).max(1);
    for (word, (e, a)) in differing
        .0
        .iter_mut()
        .zip(expected.chunks(group_len).zip(actual.chunks(group_len)))
    {
        // Most groups are equal, and that is quick to find out.
        if e.iter()
            .zip(a)
            .fold(0, |differences, (e, a)| differences | (e ^ a))
            != 0
        {
            for (byte, (e, a)) in e.iter().zip(a).enumerate() {
                *word |= Word::from(e != a) << (byte >> width.trailing_zeros());
            }
        }
    }
    differing
}
