//! The three maxima behind Kokkos's differences: of the two arrays, and of what separates them.

use super::Equal;
use super::peak::{Magnitude, Precision};
use crate::compat::preset::{Arrays, Block, PairBuffer, Preset, ScalarPair, walk};
use crate::compat::preset::{LanePairs, Test, VectorOf, left_by};
use crate::outcome::{Error, Fault};
use crate::simd::{Cpu, Isa, Lane, PairSet, Vector, dispatch, with_default_floats};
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
        let expected = Precision::of(arrays.formats().expected);
        let actual = Precision::of(arrays.formats().actual);
        let common = expected.max(actual);
        let mut maxima = Maxima {
            form,
            peaks: [
                Magnitude::new(expected, form == Form::ComplexVector),
                Magnitude::new(actual, form == Form::ComplexVector),
                Magnitude::new(common, false),
            ],
            real_parts: [0.0; 2],
            unmatched: false,
        };
        with_default_floats(|| {
            match common {
                Precision::Single => walk::<f32>(&arrays, &mut maxima),
                Precision::Double => walk::<f64>(&arrays, &mut maxima),
            }?;
            let [e, a, d] = maxima.peaks.map(|peak| peak.size);
            let (absolute, relative) = match e.min(a) {
                _ if maxima.unmatched => (f64::INFINITY, f64::INFINITY),
                0.0 => (d, d),
                least if least.is_infinite() && d.is_infinite() => (d, f64::NAN),
                least => (d, common.round(d / least)),
            };
            Ok(Self { absolute, relative })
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

struct Maxima {
    form: Form,
    /// Of the expected values, the actual ones, and their differences.
    peaks: [Magnitude; 3],
    /// The real parts of the complex pair whose imaginary parts come next.
    real_parts: [f64; 2],
    /// Whether there was a NaN, or an infinity without its equal.
    unmatched: bool,
}

impl Maxima {
    fn offer(&mut self, values: [[f64; 2]; 3]) {
        zip(&mut self.peaks, values).for_each(|(peak, value)| peak.offer(value));
    }

    /// Offers every real element of a block, if they are all finite, and says whether they are.
    fn offer_block<L: Lane>(&mut self, cpu: Cpu, lanes: LanePairs<L>) -> bool {
        let bits = dispatch!(cpu, |isa| largest(isa, lanes));
        let [e, a, d] = bits.map(|bits| L::FORMAT.widen_to_f64(bits));
        let are_finite = e.is_finite() && a.is_finite();
        if are_finite {
            self.offer([[e, 0.0], [a, 0.0], [d, 0.0]]);
        }
        are_finite
    }
}

impl<L: Lane> Preset<L> for Maxima {
    fn screen(&mut self, block: &Block<L>) -> Result<PairSet, Fault> {
        let (cpu, lanes, all) = (block.cpu, block.lanes, block.pairs());
        if self.form != Form::Real {
            return Ok(all);
        }
        // Once a pair is unmatched, the peaks count for nothing.
        if !self.unmatched && !self.offer_block(cpu, lanes) {
            let special = left_by(Finite, all, block);
            self.unmatched = !left_by(Equal, special, block).is_empty();
            // The zeros in their place raise no peak.
            self.offer_block(cpu, PairBuffer::new().only(cpu, lanes, &(all - special)));
        }
        Ok(PairSet::EMPTY)
    }

    fn judge(&mut self, pair: &ScalarPair) -> Result<(), Error> {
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

#[derive(Clone, Copy)]
struct Finite;

impl Test for Finite {
    #[inline(always)]
    fn passes<V: Vector>(self, e: V, a: V) -> V::Mask {
        e.finite_with(a)
    }
}
