//! The three maxima behind Kokkos's differences: of the two arrays, and of what separates them.

use crate::compat::preset::Block;
use crate::compat::preset::{Arrays, Preset, Values, left_by};
use crate::data::PairSet;
use crate::error::{Error, Fault};
use crate::format::Format;
use crate::kernel::pairs::{LanePairs, VectorOf};
use crate::kernel::screen::Test;
use crate::simd::{Isa, Lane, Vector, dispatch, with_default_floats};
use crate::tuning::Word;
use core::iter::zip;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Real,
    ComplexVector,
    ComplexMatrix,
}

pub(super) struct Differences {
    pub absolute: f64,
    pub relative: f64,
}

impl Differences {
    #[inline(never)]
    pub fn new(arrays: &Arrays, form: Form) -> Result<Self, Error> {
        let arrays = arrays.checked()?;
        let formats = arrays.formats();
        let (expected, actual) = (
            Precision::of(formats.expected),
            Precision::of(formats.actual),
        );
        let common = expected.max(actual);
        let mut maxima = Maxima {
            form,
            peaks: [expected, actual, common].map(|precision| Peak {
                precision,
                key: 0.0,
                size: 0.0,
            }),
            real_parts: [0.0; 2],
            unmatched: false,
        };
        with_default_floats(|| {
            match common {
                Precision::Single => arrays.walk::<f32>(&mut maxima),
                Precision::Double => arrays.walk::<f64>(&mut maxima),
            }?;
            let [e, a, absolute] = maxima.peaks.map(|peak| peak.size);
            Ok(match e.min(a) {
                _ if maxima.unmatched => Self {
                    absolute: f64::INFINITY,
                    relative: f64::INFINITY,
                },
                0.0 => Self {
                    absolute,
                    relative: absolute,
                },
                least if least.is_infinite() && absolute.is_infinite() => Self {
                    absolute,
                    relative: f64::NAN,
                },
                least => Self {
                    absolute,
                    relative: common.round(absolute / least),
                },
            })
        })
    }

    pub fn check(&self, allowed: f64) -> Result<(), Error> {
        with_default_floats(|| match self.relative {
            _ if allowed == f64::INFINITY => Err(Error::InvalidParameter {
                name: "the tolerance",
                value: allowed,
            }),
            measured if measured <= allowed => Ok(()),
            measured => Err(Error::DifferenceTooLarge { measured, allowed }),
        })
    }
}

/// Arithmetic of either precision on f64 values. A sum or quotient of f32 values rounds to the same
/// f32 whether or not it was an f64 first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Single,
    Double,
}

impl Precision {
    fn of(format: &Format) -> Self {
        if format.bits == 32 {
            Self::Single
        } else {
            Self::Double
        }
    }

    fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => (value as f32).into(),
            Self::Double => value,
        }
    }

    fn modulus(self, [re, im]: [f64; 2]) -> f64 {
        match self {
            _ if im == 0.0 => re.abs(),
            // As glibc does. `libm::hypotf` rounds a subnormal result twice, and one step is much of that.
            Self::Single => self.round(libm::sqrt(re * re + im * im)),
            // `libm::hypot` can be a step short, which here is an overflow missed. The first term of
            // the series decides, since the result is the largest value or +∞.
            Self::Double if re.abs().max(im.abs()) == f64::MAX => {
                let other = re.abs().min(im.abs());
                f64::MAX + other * (other / f64::MAX) / 2.0
            }
            Self::Double => libm::hypot(re, im),
        }
    }
}

/// The modulus of the first element with the greatest key.
#[derive(Clone, Copy)]
struct Peak {
    precision: Precision,
    key: f64,
    size: f64,
}

impl Peak {
    fn offer(&mut self, value: [f64; 2], keyed_by_sum: bool) {
        let size = self.precision.modulus(value);
        let key = if keyed_by_sum {
            self.precision.round(value[0].abs() + value[1].abs())
        } else {
            size
        };
        if key > self.key {
            (self.key, self.size) = (key, size);
        }
    }
}

struct Maxima {
    form: Form,
    /// Of the expected values, the actual ones, and their differences.
    peaks: [Peak; 3],
    /// The real parts of the complex pair whose imaginary parts come next.
    real_parts: [f64; 2],
    /// Whether there was a NaN, or an infinity without its equal.
    unmatched: bool,
}

impl Maxima {
    /// Which of the peaks go by |re| + |im|.
    fn keyed_by_sum(&self) -> [bool; 3] {
        let is_vector = self.form == Form::ComplexVector;
        [is_vector, is_vector, false]
    }

    fn offer(&mut self, values: [[f64; 2]; 3]) {
        let by_sum = self.keyed_by_sum();
        for (peak, (value, by_sum)) in zip(&mut self.peaks, zip(values, by_sum)) {
            peak.offer(value, by_sum);
        }
    }
}

impl<L: Lane> Preset<L> for Maxima {
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault> {
        let lanes = block.lanes;
        let largest = dispatch!(block.cpu, |isa| largest(isa, lanes))
            .map(|bits| L::FORMAT.widen_to_f64(bits));
        if !largest.iter().all(|part| part.is_finite()) {
            return Ok(*block.selected);
        }
        if self.form == Form::Real {
            self.offer(largest.map(|size| [size, 0.0]));
            return Ok(PairSet::EMPTY);
        }
        // Some element's key is at least the largest part, and at least the peak so far. An element
        // with both parts below half of that (for a sum) or 0.7 of it (for a modulus) stays below.
        // Nor can zeros raise a peak.
        let mut floors = [0; 3];
        for (floor, (part, (peak, by_sum))) in zip(
            &mut floors,
            zip(largest, zip(self.peaks, self.keyed_by_sum())),
        ) {
            *floor = L::nearest(part.max(peak.key) * if by_sum { 0.49 } else { 0.7 }).max(1);
        }
        // If either part of an element is left, both are.
        const REAL_PARTS: Word = Word::MAX / 3;
        Ok(PairSet(
            left_by(Below(floors), block)
                .0
                .map(|left| ((left | left >> 1) & REAL_PARTS) * 3),
        ))
    }

    fn judge(&mut self, pair: &Values) -> Result<(), Error> {
        let (e, a) = match (self.form, self.real_parts) {
            (Form::Real, _) => ([pair.expected, 0.0], [pair.actual, 0.0]),
            _ if pair.index().is_multiple_of(2) => {
                self.real_parts = [pair.expected, pair.actual];
                return Ok(());
            }
            (_, [e, a]) => ([e, pair.expected], [a, pair.actual]),
        };
        if e.iter().chain(&a).all(|part| part.is_finite()) {
            let common = self.peaks[2].precision;
            self.offer([e, a, [common.round(e[0] - a[0]), common.round(e[1] - a[1])]]);
        } else {
            self.unmatched |= e != a;
        }
        Ok(())
    }
}

/// The bits of the largest |e|, |a| and |e − a|. As integers, NaNs are the largest of all.
#[inline(always)]
fn largest<S: Isa, L: Lane>(isa: S, lanes: LanePairs<L>) -> [u64; 3] {
    let zero = VectorOf::<L, S>::splat(isa, 0);
    let (mut of_e, mut of_a, mut of_d) = (zero, zero, zero);
    for pairs in lanes.groups(isa) {
        pairs.prefetch();
        pairs.each(
            #[inline(always)]
            |_, e, a| {
                (of_e, of_a) = (of_e.int_max(e.abs()), of_a.int_max(a.abs()));
                of_d = of_d.int_max((e - a).abs());
            },
        );
    }
    [of_e.largest(), of_a.largest(), of_d.largest()]
}

/// |e|, |a| and |e − a| are below these bits.
#[derive(Clone, Copy)]
struct Below([u64; 3]);

impl Test for Below {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        let [of_e, of_a, of_d] = self.0;
        e.abs().lt(e.constant(of_e))
            & a.abs().lt(e.constant(of_a))
            & (e - a).abs().lt(e.constant(of_d))
    }
}
