//! Comparing two arrays of one format by their bit patterns, at the patterns' own width.
//!
//! These are plain loops, which the compiler vectorises for the instruction set in use.

use crate::format::{Encoded, Encoding, F64Bits, Format};
use crate::rule::{Flag, Tolerance};
use crate::simd::{Code, Cpu, Isa, PairSet, dispatch, pack_bools};
use crate::tuning::{BLOCK, GROUP, SPECIALISED_LOOPS};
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
        [tolerance.most_between_integers(); 2]
    } else if tolerance.has(Flag::SignedZeros) && format.has_two_zeros() {
        return 0;
    } else if const { T::FORMAT.bits <= 8 } {
        steps_within_line(tolerance, format).map(|steps| steps.max(tolerance.ulps))
    } else if const { T::FORMAT.bits <= 16 } && tolerance.has(Flag::Ulps) {
        [tolerance.ulps; 2]
    } else {
        return 0;
    };
    let steps = steps.map(B::capped);
    dispatch!(cpu, |isa| skip::<B>(
        isa,
        expected,
        actual,
        #[inline(always)]
        |e, a| fault(T::FORMAT, steps, e, a)
    ))
}

/// The steps of a float format that the absolute and the relative bounds allow a normal value, and a subnormal one.
///
/// Up to a binade's worth of steps from a normal `e`, each is on average at most 2^(1 − precision)·|e|: they are
/// twice as long in the next binade, but the more of them lie there, the nearer `e` is to it. From a subnormal `e`,
/// they are all least steps.
#[inline(always)]
fn steps_within_line(tolerance: &Tolerance, format: &Format) -> [u64; 2] {
    let times = |bound: F64Bits, power: i32| {
        let steps = bound.get() * f64::from_bits(Format::F64.power_of_two(power));
        (steps as u64).min(1 << (format.precision - 1))
    };
    [
        times(
            tolerance.rate.max(tolerance.rel),
            format.precision as i32 - 1,
        ),
        times(tolerance.base.max(tolerance.abs), -format.least_step),
    ]
}

/// Zero if both codes are finite and at most `steps` apart, or `subnormal_steps` where `e` is subnormal.
#[inline(always)]
fn fault<B: Bits>(format: &Format, [steps, subnormal_steps]: [B; 2], e: B, a: B) -> B {
    let distance = |x: B, y: B| x.excess(y) | y.excess(x);
    let sign = B::capped(format.sign_bit());
    let last = B::capped(format.last_position(false));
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
            let is_subnormal = format.bits <= 8 && from < B::capped(1 << (format.precision - 1));
            apart.excess(if is_subnormal { subnormal_steps } else { steps })
                | far.excess(last)
                | B::capped(is_nan.into())
        }
    }
}

/// The number of pairs before the first block in which `fault` is not always zero.
#[inline(always)]
fn skip<B: Bits>(
    _: impl Isa,
    expected: &[B::Code],
    actual: &[B::Code],
    fault: impl Fn(B, B) -> B,
) -> usize {
    // A block is long enough to hide the reduction at its end.
    let (zero, mut passed) = (B::capped(0), 0);
    for (e, a) in expected.chunks(BLOCK).zip(actual.chunks(BLOCK)) {
        let mut faults = zero;
        for (&e, &a) in e.iter().zip(a) {
            faults = faults | fault(B::read(e), B::read(a));
        }
        if faults != zero {
            break;
        }
        passed += e.len().min(a.len());
    }
    passed
}

/// Which pairs of a block differ in their bits. Each side holds whole groups of `width`-byte codes.
pub(crate) fn differing(cpu: Cpu, width: usize, expected: &[u8], actual: &[u8]) -> PairSet {
    /// Compares `UNIT` bytes at a time, of which a code has `width`.
    #[inline(always)]
    fn by_units<const UNIT: usize>(width: usize, expected: &[u8], actual: &[u8]) -> PairSet {
        let (mut differing, size) = (PairSet::EMPTY, (GROUP * width).max(1));
        let groups = expected.chunks_exact(size).zip(actual.chunks_exact(size));
        for (word, (e, a)) in differing.0.iter_mut().zip(groups) {
            let units = e.as_chunks::<UNIT>().0.iter().zip(a.as_chunks().0);
            let mut differs = [0; GROUP];
            for (unit, (e, a)) in units.enumerate() {
                differs[(unit >> (width / UNIT).trailing_zeros()) % GROUP] |= u8::from(e != a);
            }
            *word = pack_bools(&differs);
        }
        differing
    }

    dispatch!(cpu, |_isa| {
        match width {
            1 if SPECIALISED_LOOPS => by_units::<1>(1, expected, actual),
            2 if SPECIALISED_LOOPS => by_units::<2>(2, expected, actual),
            4 if SPECIALISED_LOOPS => by_units::<4>(4, expected, actual),
            8 if SPECIALISED_LOOPS => by_units::<8>(8, expected, actual),
            _ => by_units::<1>(width, expected, actual),
        }
    })
}
