//! Adding each pair of a block to sums of its own, which lie side by side in memory.

use super::close_calls::two_sum;
use super::pairs::{LanePairs, Load};
use super::sum::Summable;
use crate::rule::Gate;
use crate::rule::reference::SUM_LANES;
use crate::simd::{Code, Cpu, Isa, PairSet, Vector, dispatch};
use crate::tuning::GROUP;
use core::array::from_fn;
use core::ops::Range;

/// The sums that one loop adds to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Terms {
    /// The number of pairs, e² and (a − e)².
    Squares,
    /// a² and e·a.
    Products,
    /// The largest |e| and |a − e|.
    Largest,
    /// With x and y for e and a less their centres: x, y, x², y² and x·y. The two centres follow them.
    Centred,
}

impl Terms {
    /// What a gate needs besides the squares.
    pub fn of(gate: Gate) -> Self {
        match gate {
            Gate::MaxRelL2(_)
            | Gate::MaxNmse(_)
            | Gate::MinSnrDb(_)
            | Gate::MaxL2Ratio(_)
            | Gate::MaxKl(_) => Self::Squares,
            Gate::MinCosine(_) => Self::Products,
            Gate::MaxRelLinf(_) | Gate::MaxLinfRatio(_) => Self::Largest,
            Gate::MinPearson(_) => Self::Centred,
        }
    }

    /// The numbers of its series. Series 0 belongs to none.
    pub const fn series(self) -> Range<usize> {
        match self {
            Self::Squares => 1..4,
            Self::Products => 4..6,
            Self::Largest => 6..8,
            Self::Centred => 8..13,
        }
    }
}

/// Adds the `kept` pairs of a block, or all of any number, to `columns`, which start with those of the first series, and have the next a `pitch` further.
/// If they `are_shared`, there are only [`SUM_LANES`], to which the pairs go in turn.
/// No product is fused, so all back ends agree.
pub(crate) fn add_to_columns<L: Summable>(
    cpu: Cpu,
    terms: Terms,
    (lanes, kept): (LanePairs<L>, Option<&PairSet>),
    columns: (&mut [[u8; 8]], usize),
    are_shared: bool,
) -> Option<()> {
    // Each arm is a loop without branches.
    macro_rules! add {
        ($isa:ident, |$kept:pat_param, $e:ident, $a:ident, $sums:pat_param| $new:expr) => {
            match (are_shared, kept) {
                (true, None) => add!($isa, true, None, |$kept, $e, $a, $sums| $new),
                (false, None) => add!($isa, false, None, |$kept, $e, $a, $sums| $new),
                (true, Some(_)) => add!($isa, true, kept, |$kept, $e, $a, $sums| $new),
                (false, Some(_)) => add!($isa, false, kept, |$kept, $e, $a, $sums| $new),
            }
        };
        ($isa:ident, $shared:literal, $pairs:expr, $add:expr) => {
            add_on(
                $isa,
                (lanes, $pairs),
                columns,
                $shared,
                #[inline(always)]
                $add,
            )
        };
    }
    dispatch!(cpu, |isa| match terms {
        Terms::Squares => add!(isa, |kept, e, a, [count, ee, dd]| {
            let one = e.constant(1f64.to_bits());
            [count + (one & kept), ee + e * e, dd + (a - e) * (a - e)]
        }),
        Terms::Products => add!(isa, |_, e, a, [aa, ea]| [aa + a * a, ea + e * a]),
        Terms::Largest => add!(isa, |_, e, a, [top_e, top_d]| {
            [top_e.max(e.abs()), top_d.max((a - e).abs())]
        }),
        Terms::Centred => add!(isa, |kept, e, a, [sx, sy, xx, yy, xy, mid_e, mid_a]| {
            let (x, y) = ((e - mid_e) & kept, (a - mid_a) & kept);
            [
                sx + x,
                sy + y,
                xx + x * x,
                yy + y * y,
                xy + x * y,
                mid_e,
                mid_a,
            ]
        }),
    })
}

/// `add` is given all ones where a pair is kept, and zeros for the values of the others.
#[inline(always)]
fn add_on<S: Isa, L: Summable, const N: usize>(
    isa: S,
    (lanes, kept): (LanePairs<L>, Option<&PairSet>),
    (columns, pitch): (&mut [[u8; 8]], usize),
    are_shared: bool,
    add: impl Fn(S::F64, S::F64, S::F64, [S::F64; N]) -> [S::F64; N],
) -> Option<()> {
    let (zero, lanes_each) = (S::F64::splat(isa, 0), S::F64::LANES);
    let actual = S::F64::arrays(lanes.actual.as_flattened());
    let expected = S::F64::arrays(lanes.expected.as_flattened()).get(..actual.len())?;
    let width = if are_shared {
        SUM_LANES / lanes_each
    } else {
        actual.len()
    };
    let (mut rows, mut series): ([&mut [_]; N], _) =
        (from_fn(|_| Default::default()), columns.chunks_mut(pitch));
    for row in &mut rows {
        *row = S::F64::arrays_mut(series.next()?).get_mut(..width)?;
    }
    for column in 0..width {
        let (mut sums, mut vector) = ([zero; N], column);
        for (sum, row) in sums.iter_mut().zip(&rows) {
            *sum = Vector::load(isa, row.get(column)?);
        }
        while let Some((e, a)) = expected.get(vector).zip(actual.get(vector)) {
            let (e, a) = (
                <L as Load<f64>>::load(isa, e),
                <L as Load<f64>>::load(isa, a),
            );
            let (offset, mut ones) = (vector * lanes_each, zero.constant(u64::MAX));
            if let Some(kept) = kept {
                let word = kept.0.get(offset / GROUP)? >> (offset % GROUP);
                ones = Vector::select(S::F64::mask_from_bits(isa, word), ones, zero);
            }
            sums = add(ones, e & ones, a & ones, sums);
            vector = if are_shared {
                vector + width
            } else {
                usize::MAX
            };
        }
        for (sum, row) in sums.iter().zip(&mut rows) {
            *row.get_mut(column)? = sum.to_array();
        }
    }
    Some(())
}

/// Empties `columns` into the `totals` of their slices. The `first` one has so many columns `left`, and the next a `run` each.
pub(crate) fn empty_columns(
    cpu: Cpu,
    series: usize,
    columns: &mut [[u8; 8]],
    totals: &mut [Total],
    [first, left, run]: [usize; 3],
) {
    dispatch!(cpu, |_isa| {
        let (mut rest, mut slice, mut left) = (&*columns, first, left);
        while !rest.is_empty()
            && let Some(totals) = totals.get_mut(slice..)
        {
            if run == 1 {
                totals
                    .iter_mut()
                    .zip(rest)
                    .for_each(|(total, code)| add_to(total, series, f64::from_ne_bytes(*code)));
                rest = rest.get(totals.len()..).unwrap_or_default();
            } else {
                for total in totals {
                    let Some(own @ [_, ..]) = rest.split_off(..left.min(rest.len())) else {
                        break;
                    };
                    add_to(total, series, fold(series, own));
                    left = run;
                }
            }
            slice = 0;
        }
        columns.fill([0; 8]);
    });
}

#[inline(always)]
fn fold(series: usize, columns: &[[u8; 8]]) -> f64 {
    if Terms::Largest.series().contains(&series) {
        return f64::from_bits(Code::largest(columns));
    }
    let ((rows, last), mut lanes) = (columns.as_chunks::<SUM_LANES>(), [0.0; SUM_LANES]);
    for row in rows.iter().map(|row| &row[..]).chain([last]) {
        lanes
            .iter_mut()
            .zip(row)
            .for_each(|(lane, code)| *lane += f64::from_ne_bytes(*code));
    }
    lanes.iter().sum()
}

/// A sum, and what its roundings have lost. With those 106 bits, the order in which threads add to it does not
/// show in the 53 that are used.
pub(crate) type Total = [f64; 2];

#[inline(always)]
pub(crate) fn add_to([sum, lost]: &mut Total, series: usize, term: f64) {
    if Terms::Largest.series().contains(&series) {
        *sum = sum.max(term);
    } else {
        let [rounded, error] = two_sum(*sum, term);
        (*sum, *lost) = (rounded, *lost + error);
    }
}
