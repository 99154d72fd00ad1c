//! Complex values, in f64 lanes.

use super::{Figures, Measurable, Needs, load_or, squares_safely};
use crate::error::Fault;
use crate::kernel::pairs::{Group, VectorOf, prefetch};
use crate::kernel::plan::subtracts_exactly;
use crate::simd::{Code, Cpu, Isa, Lane, Vector, dispatch};
use crate::tolerance::{Flag, Tolerance};
use crate::tuning::GROUP;

/// A block of complex pairs.
#[derive(Clone, Copy)]
pub(crate) struct ComplexLanes<'a> {
    /// The real and the imaginary parts of the expected side, and then those of the actual side.
    pub parts: [&'a [Group<f64>]; 4],
    /// Whether there are f64 parts, whose squares may overflow or underflow.
    pub has_wide_parts: bool,
}

/// Not fused, since the reference rounds each step.
#[inline(always)]
fn modulus<V: Vector>(re: V, im: V) -> V {
    (re * re + im * im).sqrt()
}

impl Measurable<f64> for ComplexLanes<'_> {
    #[inline(always)]
    fn figures<S: Isa>(&self, isa: S, index: usize, needs: &Needs) -> Figures<VectorOf<f64, S>> {
        let (zero, grid) = (S::F64::splat(isa, 0), needs.grid);
        let mut parts = [zero; 4];
        for (part, codes) in parts.iter_mut().zip(self.parts) {
            *part = load_or::<S, f64, f64>(isa, codes, index, <f64 as Lane>::INFINITY);
        }
        let [e_re, e_im, a_re, a_im] = parts;
        let (d_re, d_im) = (a_re - e_re, a_im - e_im);
        let mut is_ordinary = d_re.finite_with(d_im);
        if self.has_wide_parts {
            for part in parts {
                is_ordinary = is_ordinary & squares_safely(part);
            }
        }
        let (mut steps, mut ulp_error) = (zero, zero);
        if needs.steps {
            steps = (grid.steps(grid.kind, e_re, a_re)).uint_max(grid.steps(grid.kind, e_im, a_im));
        }
        if needs.ulp_error {
            ulp_error = grid
                .in_ulps(d_re.abs(), e_re)
                .max(grid.in_ulps(d_im.abs(), e_im));
            is_ordinary = is_ordinary & ulp_error.is_finite();
        }
        Figures {
            is_ordinary,
            size_e: modulus(e_re, e_im),
            size_a: modulus(a_re, a_im),
            difference: modulus(d_re, d_im),
            signed_difference: d_re,
            product: a_re * e_re + a_im * e_im,
            steps,
            ulp_error,
            // The rule takes a modulus as it is rounded.
            is_exact: [
                zero.is_zero(),
                subtracts_exactly(e_re, a_re) & subtracts_exactly(e_im, a_im),
            ],
        }
    }
}

/// The two parts of a complex code, whose bytes come as two codes `P`.
#[inline(always)]
fn parts_of<P: Code>([re, im]: [P; 2]) -> [f64; 2] {
    match size_of::<P>() {
        4 => [
            f32::from_bits(re.bits() as u32).into(),
            f32::from_bits(im.bits() as u32).into(),
        ],
        _ => [f64::from_bits(re.bits()), f64::from_bits(im.bits())],
    }
}

/// Takes interleaved parts `P` to as many real and imaginary lanes.
pub(crate) fn split<P: Code>(
    cpu: Cpu,
    codes: &[u8],
    re: &mut [[u8; 8]],
    im: &mut [[u8; 8]],
) -> Result<(), Fault> {
    let codes = P::split(codes).as_chunks().0;
    if codes.len() != re.len() || codes.len() != im.len() {
        return Err(Fault);
    }
    dispatch!(cpu, |isa| {
        let _ = isa;
        for ((re, im), &code) in re.iter_mut().zip(im).zip(codes) {
            let parts = parts_of(code);
            (*re, *im) = (parts[0].to_ne_bytes(), parts[1].to_ne_bytes());
        }
    });
    Ok(())
}

/// Steps by which a screen lowers each parameter, which takes 2^-19 or more off an f32 square. The
/// squares have nine roundings of 2^-24 between them. In f64, twelve more stand for the rule's own.
const MARGIN: u64 = 16;

/// The number of leading groups, in pairs, for which `all_pass` holds.
#[inline(always)]
fn leading<E, A>(
    expected: &[E],
    actual: &[A],
    all_pass: impl Fn(&[E; GROUP], &[A; GROUP]) -> bool,
) -> usize {
    let mut passed = 0;
    for (expected, actual) in expected.as_chunks().0.iter().zip(actual.as_chunks().0) {
        if !all_pass(expected, actual) {
            break;
        }
        passed += 1;
    }
    passed * GROUP
}

/// Defines a [`Screen`](crate::kernel::screen::Screen) for parts `$expected` and `$actual`, computing in the former.
///
/// It holds |a − e|² against t² + |r·e|², which needs no root, and is at most (t + r·|e|)². This is plain
/// code, since the compiler knows each instruction set's way to take the parts apart.
macro_rules! screen {
    ($name:ident, $expected:ident, $actual:ident) => {
        pub(crate) fn $name(
            cpu: Cpu,
            tolerance: &Tolerance,
            expected: &[u8],
            actual: &[u8],
        ) -> usize {
            let rate = if tolerance.has(Flag::AbsRel) {
                tolerance.rate
            } else {
                tolerance.rel
            };
            let [base, rate, floor] = [tolerance.base, rate, tolerance.abs].map(|value| {
                $expected::from_bits($expected::nearest(value.get()).saturating_sub(MARGIN) as _)
            });
            let (base, floor) = (base * base, floor * floor);
            let expected = expected
                .as_chunks::<{ size_of::<$expected>() }>()
                .0
                .as_chunks::<2>()
                .0;
            let actual = actual
                .as_chunks::<{ size_of::<$actual>() }>()
                .0
                .as_chunks::<2>()
                .0;
            dispatch!(cpu, |isa| leading(
                expected,
                actual,
                #[inline(always)]
                |expected, actual| {
                    prefetch(isa, expected.as_flattened().as_flattened());
                    prefetch(isa, actual.as_flattened().as_flattened());
                    let mut all = true;
                    for (e, a) in expected.iter().zip(actual) {
                        let (e_re, e_im) = (
                            $expected::from_ne_bytes(e[0]),
                            $expected::from_ne_bytes(e[1]),
                        );
                        let d_re = $expected::from($actual::from_ne_bytes(a[0])) - e_re;
                        let d_im = $expected::from($actual::from_ne_bytes(a[1])) - e_im;
                        let bound =
                            base + ((rate * e_re) * (rate * e_re) + (rate * e_im) * (rate * e_im));
                        // The least normal value is more than underflow can take from these squares, or add to them.
                        let squared = d_re * d_re + d_im * d_im + $expected::MIN_POSITIVE;
                        all &= (squared < if bound > floor { bound } else { floor })
                            | (d_re.abs() + d_im.abs() == 0.0);
                    }
                    all
                }
            ))
        }
    };
}

screen!(screen_c64, f32, f32);
screen!(screen_c128, f64, f64);
screen!(screen_c128_c64, f64, f32);
