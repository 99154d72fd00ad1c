//! Complex values, in f64 lanes.

use super::{Figures, Measurable, Needs, load_or, squares_safely};
use crate::kernel::pairs::{Group, VectorOf};
use crate::kernel::plan::subtracts_exactly;
use crate::outcome::Fault;
use crate::simd::{Code, Cpu, Isa, Lane, Vector, dispatch};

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
            steps = (grid.steps(grid.spacing, e_re, a_re)).uint_max(grid.steps(
                grid.spacing,
                e_im,
                a_im,
            ));
        }
        if needs.ulp_error {
            ulp_error = grid
                .in_ulps(d_re.abs(), e_re)
                .max(grid.in_ulps(d_im.abs(), e_im));
            is_ordinary = is_ordinary & ulp_error.is_finite();
        }
        Figures {
            is_ordinary,
            parts: [[e_re, a_re], [e_im, a_im]],
            size_e: modulus(e_re, e_im),
            size_a: modulus(a_re, a_im),
            difference: modulus(d_re, d_im),
            signed_difference: d_re,
            product: a_re * e_re + a_im * e_im,
            steps,
            ulp_error,
            // The rule takes a modulus as it is rounded.
            is_difference_exact: zero.is_zero(),
            is_ulp_error_exact: subtracts_exactly(e_re, a_re) & subtracts_exactly(e_im, a_im),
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
    dispatch!(cpu, |_isa| {
        for ((re, im), &code) in re.iter_mut().zip(im).zip(codes) {
            let parts = parts_of(code);
            (*re, *im) = (parts[0].to_ne_bytes(), parts[1].to_ne_bytes());
        }
    });
    Ok(())
}
