//! Adding a block to the sums behind the norms, in the order that the reference defines.

use super::pairs::{LanePairs, Load};
use crate::rule::reference::{GATE_SERIES, LaneSums, SERIES, SUM_LANES, Series, Sums};
use crate::simd::{Code, Cpu, Isa, Lane, Mask, Vector, bytes_of, dispatch};
use crate::tuning::BAND;
use core::array::from_mut;
use core::hint::black_box;

/// A lane type that the summing kernel can read.
pub(crate) trait Summable: Lane + Load<f64, Code = <Self as Lane>::Code> {}

impl<L: Lane + Load<f64, Code = <L as Lane>::Code>> Summable for L {}

/// Where the codes of each side lie in memory from a block on, and the bytes of one. They serve only to prefetch.
pub(crate) type Sources<'a> = [(&'a [u8], usize); 2];

/// Adds every lane of a block, the first as the pair at `index`, but does not count them.
/// Unless `ALL`, only e² and (a − e)² are summed, and the largest |a| is left out.
///
/// If the block holds a NaN or an infinity, this changes nothing, and returns `false`.
pub(crate) fn add<L: Summable, const ALL: bool>(
    cpu: Cpu,
    lanes: LanePairs<L>,
    sources: Sources,
    index: u64,
    sums: &mut Sums,
) -> bool {
    sums.add_from(index, |partials, largest| {
        dispatch!(cpu, |isa| add_on::<_, L, ALL>(
            isa,
            (lanes, sources),
            partials,
            largest
        ))
    })
}

/// A *column* is as many of the sums' lanes as one vector holds.
#[inline(always)]
fn add_on<S: Isa, L: Summable, const ALL: bool>(
    isa: S,
    lanes: (LanePairs<L>, Sources),
    partials: &mut LaneSums,
    largest: &mut [u64; 3],
) -> bool {
    if const { S::F64::LANES == 8 } {
        add_columns::<S, L, ALL, 1>(isa, lanes, partials, largest)
    } else if const { S::F64::LANES == 4 } {
        add_columns::<S, L, ALL, 2>(isa, lanes, partials, largest)
    } else if const { S::F64::LANES == 2 } {
        add_columns::<S, L, ALL, 4>(isa, lanes, partials, largest)
    } else {
        add_columns::<S, L, ALL, SUM_LANES>(isa, lanes, partials, largest)
    }
}

/// Adds all the `COLUMNS`, unless they hold a NaN or an infinity.
#[inline(always)]
fn add_columns<S: Isa, L: Summable, const ALL: bool, const COLUMNS: usize>(
    isa: S,
    lanes: (LanePairs<L>, Sources),
    partials: &mut LaneSums,
    largest: &mut [u64; 3],
) -> bool {
    let kept = if ALL { SERIES } else { GATE_SERIES };
    let zero = S::F64::splat(isa, 0);
    let (mut sums, mut peaks) = ([[zero; SERIES]; COLUMNS], [[zero; 3]; COLUMNS]);
    for (series, partial) in partials.iter().enumerate().take(kept) {
        let columns = S::F64::arrays(Code::split(bytes_of(partial)));
        for (sums, codes) in sums.iter_mut().zip(columns) {
            sums[series % SERIES] = Vector::load(isa, codes);
        }
    }
    if ALL {
        // The sums of one column fill the registers, so the columns take a pass each.
        for (column, (sums, peaks)) in sums.iter_mut().zip(&mut peaks).enumerate() {
            [*sums] = add_pass::<S, L, ALL, 1>(isa, lanes, column, [*sums], from_mut(peaks));
        }
    } else {
        sums = add_pass::<S, L, ALL, COLUMNS>(isa, lanes, 0, sums, &mut peaks);
    }

    let mut finite = zero.is_zero();
    for &sums in &sums {
        finite = finite & Series::from_array(sums).squared_d.is_finite();
    }
    if !finite.all() {
        return false;
    }
    for (series, partial) in partials.iter_mut().enumerate().take(kept) {
        let mut slots = partial.iter_mut();
        for sums in &sums {
            let codes = sums[series % SERIES].to_array();
            for (code, slot) in codes.as_ref().iter().zip(&mut slots) {
                *slot = f64::from_ne_bytes(*code);
            }
        }
    }
    for peaks in &peaks {
        for (largest, peak) in largest.iter_mut().zip(peaks) {
            *largest = peak.largest().max(*largest);
        }
    }
    true
}

/// Adds `COUNT` columns of the block, from column `first` on. The block is read as rows of
/// [`SUM_LANES`] pairs, of which each column takes its own part, so every lane keeps its order.
#[inline(always)]
fn add_pass<S: Isa, L: Summable, const ALL: bool, const COUNT: usize>(
    isa: S,
    (lanes, sources): (LanePairs<L>, Sources),
    first: usize,
    mut sums: [[S::F64; SERIES]; COUNT],
    peaks: &mut [[S::F64; 3]; COUNT],
) -> [[S::F64; SERIES]; COUNT] {
    let (start, len) = (first * S::F64::LANES, COUNT * S::F64::LANES);
    // x · 1 + y is x + y to the last bit, but runs on the multipliers while the adders are busy.
    // The compiler must not see that this is 1, or it turns those back into additions.
    let one = if S::F64::LANES > 1 {
        black_box(1f64)
    } else {
        1.0
    };
    let one = S::F64::splat(isa, one.to_bits());
    let [expected, actual] =
        [lanes.expected, lanes.actual].map(|side| side.as_flattened().as_chunks::<SUM_LANES>().0);
    // Each pass fetches its share of the next band, so that memory is busy during them all.
    let mut ahead = BAND + first * actual.len() * len;
    for (expected, actual) in expected.iter().zip(actual) {
        for (codes, width) in sources {
            isa.prefetch_far(codes.as_ptr().wrapping_add(ahead.wrapping_mul(width)));
        }
        ahead = ahead.wrapping_add(len);
        let expected = S::F64::arrays(&expected[start.min(SUM_LANES - len)..][..len]);
        let actual = S::F64::arrays(&actual[start.min(SUM_LANES - len)..][..len]);
        let columns = sums.iter_mut().zip(&mut *peaks);
        for ((sums, peaks), (e, a)) in columns.zip(expected.iter().zip(actual)) {
            let e = <L as Load<f64>>::load(isa, e);
            let a = <L as Load<f64>>::load(isa, a);
            add_terms::<S::F64, L, ALL>(sums, peaks, one, e, a);
        }
    }
    sums
}

#[inline(always)]
fn add_terms<V: Vector, L: Lane, const ALL: bool>(
    sums: &mut [V; SERIES],
    peaks: &mut [V; 3],
    one: V,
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

    let sums = Series::of_places(sums);
    // A gate has few sums, and subtracts on the multipliers: e · −1 + a is a − e to the last bit.
    let d = if ALL {
        a - e
    } else {
        e.mul_add(one ^ e.constant(f64::SIGN), a)
    };
    add_product::<V, L>(sums.squared_e, e, e);
    *sums.squared_d = *sums.squared_d + d * d;
    if ALL {
        add_product::<V, L>(sums.squared_a, a, a);
        add_product::<V, L>(sums.product, e, a);
        *sums.abs_e = e.abs().mul_add(one, *sums.abs_e);
        *sums.abs_d = d.abs().mul_add(one, *sums.abs_d);
        *sums.abs_a = a.abs().mul_add(one, *sums.abs_a);
        *sums.d = *sums.d + d;
        peaks[1] = peaks[1].larger_size(a.abs());
    }
    peaks[0] = peaks[0].larger_size(e.abs());
    peaks[2] = peaks[2].larger_size(d.abs());
}
