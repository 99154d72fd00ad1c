//! Adding a block to the sums behind the norms, in the order that the reference defines.

use super::pairs::{Lanes, Load, VectorOf, prefetch};
use crate::data::{GROUP, window};
use crate::reference::{LANES, Partials, SERIES};
use crate::simd::{Code, Cpu, Isa, Lane, Vector, dispatch};

/// The lanes of the sums after a block, and the bits of its largest |e|, |a| and |a − e|.
pub(crate) struct Added {
    pub partials: Partials,
    pub largest: [u64; 3],
}

/// Adds every lane of a block to `partials`, the first to lane 0.
/// Unless `ALL`, only the two series of a gate are kept up.
pub(crate) fn add<L, const ALL: bool>(cpu: Cpu, lanes: Lanes<L>, partials: &Partials) -> Added
where
    L: Lane + Load<f64, Code = <L as Lane>::Code>,
{
    let mut added = Added {
        partials: *partials,
        largest: [0; 3],
    };
    dispatch!(cpu, |isa| add_on::<_, L, ALL>(isa, lanes, &mut added));
    added
}

#[inline(always)]
fn add_on<S: Isa, L, const ALL: bool>(isa: S, lanes: Lanes<L>, added: &mut Added)
where
    L: Lane + Load<f64, Code = <L as Lane>::Code>,
{
    let columns = LANES / S::F64::LANES;
    // All the sums of one column fill the registers, so then the columns take a pass each.
    let (passes, together) = if ALL { (columns, 1) } else { (1, columns) };
    let zero = S::F64::splat(isa, 0);
    let mut largest = [zero; 3];
    for pass in 0..passes {
        let mut sums = [[zero; SERIES]; LANES];
        for (column, sums) in sums.iter_mut().enumerate().take(together) {
            for (sum, partial) in sums.iter_mut().zip(&added.partials) {
                let codes = S::F64::arrays(<[u8; 8]>::split(crate::simd::bytes_of(partial)));
                *sum = codes.get(pass + column).map_or(
                    zero,
                    #[inline(always)]
                    |codes| Vector::load(isa, codes),
                );
            }
        }
        for (expected, actual) in lanes.expected.iter().zip(lanes.actual) {
            if pass == 0 {
                prefetch(isa, Code::flatten(expected));
                prefetch(isa, Code::flatten(actual));
            }
            for row in 0..GROUP / LANES {
                let expected = S::F64::arrays(window(expected, row * LANES, LANES));
                let actual = S::F64::arrays(window(actual, row * LANES, LANES));
                for (column, sums) in sums.iter_mut().enumerate().take(together) {
                    if let (Some(e), Some(a)) =
                        (expected.get(pass + column), actual.get(pass + column))
                    {
                        let (e, a) = (
                            <L as Load<f64>>::load(isa, e),
                            <L as Load<f64>>::load(isa, a),
                        );
                        add_terms::<VectorOf<f64, S>, L, ALL>(sums, &mut largest, e, a);
                    }
                }
            }
        }
        for (column, sums) in sums.iter().enumerate().take(together) {
            for (sum, partial) in sums.iter().zip(&mut added.partials) {
                let slots = partial.iter_mut().skip((pass + column) * S::F64::LANES);
                for (slot, code) in slots.zip(sum.to_array().as_ref()) {
                    *slot = f64::from_ne_bytes(*code);
                }
            }
        }
    }
    for (bits, largest) in added.largest.iter_mut().zip(largest) {
        *bits = largest.fold_bits(u64::max);
    }
}

/// `sums` is in the order of [`SERIES`].
#[inline(always)]
fn add_terms<V: Vector, L: Lane, const ALL: bool>(
    sums: &mut [V; SERIES],
    largest: &mut [V; 3],
    e: V,
    a: V,
) {
    /// A product of two f32 values is exact in f64, so there fusing cannot change a bit.
    #[inline(always)]
    fn add_product<V: Vector, L: Lane>(sum: &mut V, x: V, y: V) {
        *sum = if const { L::FORMAT.bits == 32 } {
            x.mul_add(y, *sum)
        } else {
            *sum + x * y
        };
    }

    let [
        squared_e,
        squared_d,
        squared_a,
        abs_e,
        abs_d,
        abs_a,
        plain_d,
        product,
    ] = sums;
    let d = a - e;
    add_product::<V, L>(squared_e, e, e);
    *squared_d = *squared_d + d * d;
    if ALL {
        add_product::<V, L>(squared_a, a, a);
        add_product::<V, L>(product, e, a);
        (*abs_e, *abs_d, *abs_a, *plain_d) = (
            *abs_e + e.abs(),
            *abs_d + d.abs(),
            *abs_a + a.abs(),
            *plain_d + d,
        );
        *largest = [
            largest[0].max(e.abs()),
            largest[1].max(a.abs()),
            largest[2].max(d.abs()),
        ];
    }
}
