//! Complex values, by their moduli.
//!
//! Each operation is rounded to f64's precision with an unbounded exponent. Short of overflow and
//! underflow, that is what the kernels compute. A modulus of a difference then errs by less than 2^-51.

use super::long::Long;
use super::measures::{Assessed, FullCode, FullPair, Measures, Part};
use super::steps;
use crate::format::{Dyadic, Format, Formats, Value};
use crate::rule::{Flag, Flags};

fn rounded(value: Dyadic) -> Dyadic {
    value.rounded(Format::F64.precision)
}

/// The real part of x times the conjugate of y.
#[inline(never)]
fn dot(x: &[Dyadic; 2], y: &[Dyadic; 2]) -> Dyadic {
    rounded(rounded(x[0].times(y[0])).plus(rounded(x[1].times(y[1]))))
}

fn modulus(parts: &[Dyadic; 2]) -> Dyadic {
    dot(parts, parts).sqrt()
}

fn modulus_of([re, im]: [Value; 2]) -> Value {
    match (re, im) {
        (Value::Finite(re), Value::Finite(im)) => Value::Finite(modulus(&[re, im])),
        (Value::Nan, _) | (_, Value::Nan) => Value::Nan,
        _ => Value::Infinite { negative: false },
    }
}

fn are_equal(e: Value, a: Value) -> bool {
    match (e, a) {
        (Value::Finite(e), Value::Finite(a)) => a.minus(e).is_zero(),
        (Value::Infinite { negative: left }, Value::Infinite { negative: right }) => left == right,
        _ => false,
    }
}

#[inline(never)]
pub(super) fn assess(pair: &FullPair, formats: &Formats, flags: Flags) -> Assessed<ComplexGap> {
    use Value::{Finite, Nan};
    let decode =
        |side: FullCode| [side.code, side.second].map(|code| side.format.part().decode(code));
    match pair.sides(formats).map(decode) {
        [[Finite(e_re), Finite(e_im)], [Finite(a_re), Finite(a_im)]] => {
            Assessed::Finite(ComplexGap {
                format: formats.actual.part(),
                e: [e_re, e_im],
                a: [a_re, a_im],
            })
        }
        [parts_e, parts_a] => {
            let (e, a) = (modulus_of(parts_e), modulus_of(parts_a));
            let passes = match (e, a) {
                (Nan, Nan) => flags.has(Flag::NanEqual),
                _ => are_equal(parts_e[0], parts_a[0]) && are_equal(parts_e[1], parts_a[1]),
            };
            Assessed::NonFinite { e, a, passes }
        }
    }
}

/// The parts of two finite values, and the format of the actual one's.
pub(crate) struct ComplexGap {
    format: &'static Format,
    e: [Dyadic; 2],
    a: [Dyadic; 2],
}

impl ComplexGap {
    fn difference(&self) -> [Dyadic; 2] {
        let ([e_re, e_im], [a_re, a_im]) = (self.e, self.a);
        [rounded(a_re.minus(e_re)), rounded(a_im.minus(e_im))]
    }
}

impl Measures for ComplexGap {
    fn values(&self) -> [Long; 2] {
        [modulus(&self.e).into(), modulus(&self.a).into()]
    }

    fn ends(&self) -> [Long; 2] {
        [modulus(&self.difference()).into(), Dyadic::ZERO.into()]
    }

    fn difference_and_product(&self) -> [Dyadic; 2] {
        [self.difference()[0], dot(&self.a, &self.e)]
    }

    fn part(&self, index: usize) -> Option<Part> {
        let (&e, &a) = (self.e.get(index)?, self.a.get(index)?);
        Some(Part {
            ends: [e.into(), a.into()],
            steps: steps(self.format, e, a).try_into().ok(),
            ulp: Dyadic::power_of_two(self.format.ulp(e)),
        })
    }
}
