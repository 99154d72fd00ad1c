//! The fields of norms and of the sums behind them, and what holds for those.

use super::fields::{Field, Reader, Writer, record};
use super::{Kind, Payload, Wire, require};
use crate::format::{Dyadic, F64Bits, Format};
use crate::outcome::{Defect, Error, Moments, Norms, Order, Part, Totals};
use crate::rule::reference::{Series, Sums, Total};
use crate::simd::Backend;
use core::iter::zip;

record!(Series<Dyadic>: squared_e, squared_d, squared_a, abs_e, abs_d, abs_a, d, product);
record!(Totals: sums, largest, finite, non_finite_passes, non_finite_failures);
record!(Moments: centres, offsets, products);
record!(Part: own, baseline, moments);
record!(Sums: partials, totals, largest, largest_d, finite, non_finite_passes, non_finite_failures);

/// One number has one form: an odd significand, or all zeros.
impl Field for Dyadic {
    #[inline(never)]
    fn write(&self, out: &mut Writer) {
        let number = match self.is_zero() {
            true => Self::ZERO,
            false => self.trimmed(),
        };
        out.put(&number.negative);
        out.put(&number.significand);
        out.put(&number.exponent);
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let number = Self::new(from.get()?, from.get()?, from.get()?);
        // Squares of f64 values lie within 2^±2200.
        let is_normal = number.significand % 2 == 1 && (-2500..2500).contains(&number.exponent);
        let is_zero = number.is_zero() && !number.negative && number.exponent == 0;
        let holds = is_normal || is_zero;
        require(holds, "a sum is in range, and in its shortest form").map(|()| number)
    }
}

impl Field for Total {
    fn write(&self, out: &mut Writer) {
        out.put(&{ self.top });
        out.put(&{ self.bins });
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let (top, bins) = (from.get()?, from.get()?);
        Ok(Self { top, bins })
    }
}

impl Wire for Norms {}

impl Payload for Norms {
    const KIND: Kind = Kind::Norms;

    fn write(&self, out: &mut Writer) -> Result<(), Error> {
        out.put(&self.totals);
        Ok(())
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let (totals, backend) = (from.get::<Totals>()?, Backend::detect());
        let has_pairs = totals.require_pairs().is_ok();
        require(has_pairs, "norms have a finite pair or a failure")?;
        check_totals(&totals, u64::MAX).map(|()| Self { totals, backend })
    }
}

/// The sums of a stream of `len` pairs must also leave room to go on.
pub(super) fn check_sums(sums: &Sums, len: u64) -> Result<(), Defect> {
    // A lane takes 2^11 terms below 2^1002.
    let limit = F64Bits::from(Dyadic::power_of_two(1014)).get();
    let is_sound = sums.partials.as_flattened().iter().all(|sum| sum.abs() < limit)
        && sums.totals.iter().all(|total| total.could_be_of(sums.finite))
        // A modulus is less than twice the largest f64.
        && sums.largest.iter().all(|&position| position < Format::F64.last_position(false) + (1 << 52));
    require(is_sound, "the sums are in range")?;
    check_totals(&Totals::of(sums), len)
}

fn check_totals(totals: &Totals, len: u64) -> Result<(), Defect> {
    let non_finite = u128::from(totals.non_finite_passes) + u128::from(totals.non_finite_failures);
    let pairs = u128::from(totals.finite) + non_finite;
    require(pairs <= len.into(), "no count exceeds the pairs received")?;

    // The largest modulus is kept as an f64, which for a subnormal one can be off by a third.
    let at_most =
        |small: Dyadic, large: Dyadic| !small.negative && !large.scaled(1).is_smaller_than(small);
    let (sums, count) = (&totals.sums, Dyadic::new(false, totals.finite, 0));
    let squares = [sums.squared_e, sums.squared_a, sums.squared_d];
    for ((l1, squares), linf) in zip(zip(totals.norms(Order::L1), squares), totals.largest) {
        let holds = at_most(linf.times(linf), squares.scaled(1))
            && at_most(squares, l1.times(linf))
            && at_most(linf, l1)
            && at_most(l1, linf.times(count))
            && at_most(l1.times(l1), squares.times(count));
        require(holds, "the L1, L2 and largest norms bound one another")?;
    }
    // Σ(a − e)² = Σe² + Σa² − 2Σae, and each sum is right to 1e-12 of its terms' sizes, which is below 2⁻³⁹.
    let both = sums.squared_e.plus(sums.squared_a);
    let excess = both.minus(sums.product.scaled(1)).minus(sums.squared_d);
    let holds = at_most(excess.abs(), both.scaled(-37)) && at_most(sums.d.abs(), sums.abs_d);
    require(holds, "the sums of the differences follow from the others")
}
