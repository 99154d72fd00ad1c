//! Generators of whole cases.

use super::array::{Array, Layout};
use super::case::{Allowance, Case, Selection};
use super::dice::Dice;
use super::format::{F32, F64};
use super::rule::Rule;
use super::subject::{ALL_TYPES, RUN_TIME_TYPES, Types};
use super::values::{self, Pair, distance, nudged, ones};
use ulpcmp::Gate;

#[path = "../../src/tuning.rs"]
mod tuning;

/// The pairs in a word of verdicts.
pub const GROUP: usize = tuning::GROUP;
/// The pairs in a staged block. In the compact build, that is one group.
pub const BLOCK: usize = tuning::BLOCK;
/// The columns that are walked together when one side is transposed.
pub const STRIP: usize = tuning::STRIP;
/// The pairs that a report measures before it tries its screen.
pub const FIRST_UNSCREENED: usize = tuning::FIRST_UNSCREENED;
/// Two rows that are each long enough to be read in place.
pub const TWO_LONG_ROWS: usize = 2 * tuning::LEAST_ROW_IN_PLACE;
/// Threads start only on arrays of this many pairs.
#[cfg(feature = "std")]
pub const LEAST_FOR_THREADS: usize = 2 * tuning::LEAST_PER_THREAD;
/// The pairs in a segment of the sums. It is not tuning: it decides the norms' last bits.
pub const SEGMENT: usize = 16384;

/// Any pair of types. Those with kernels of their own come up more often.
pub fn types(dice: &mut Dice) -> &'static Types {
    let (expected, actual) = match dice.below(16) {
        0..3 => ("f32", "f32"),
        3 | 4 => ("f64", "f64"),
        5 => ("f64", "f32"),
        6 | 7 => dice.pick(&[
            ("f32", "f16"),
            ("f32", "bf16"),
            ("f16", "f16"),
            ("bf16", "bf16"),
        ]),
        _ => return &ALL_TYPES[dice.below(ALL_TYPES.len())],
    };
    Types::named(expected, actual)
}

/// Any pair of types, through the run-time entry.
pub fn run_time_types(dice: &mut Dice) -> &'static Types {
    &RUN_TIME_TYPES[dice.below(RUN_TIME_TYPES.len())]
}

/// A length up to about `most`, mostly beside a multiple of one of the crate's sizes.
pub fn len(dice: &mut Dice, most: usize) -> usize {
    let unit = dice.pick(&[1, 4, 8, 16, GROUP, GROUP, TWO_LONG_ROWS, BLOCK, BLOCK]);
    let len = (unit * (1 + dice.below(3))).saturating_add_signed(dice.around(2) as isize);
    if len > most || dice.one_in(4) {
        dice.below(most + 1)
    } else {
        len
    }
}

/// A shape of `len` elements.
pub fn shape(dice: &mut Dice, len: usize) -> Vec<usize> {
    let (mut shape, mut rest) = (Vec::new(), len);
    for _ in 0..dice.pick(&[0, 1, 1, 1, 2, 2, 3, 7]) {
        let most = 1 + dice.below(17);
        let extent = (1..=most)
            .rfind(|&extent| rest.is_multiple_of(extent))
            .unwrap();
        shape.push(extent);
        rest /= extent;
    }
    if rest != 1 || dice.one_in(2) {
        let at = if dice.one_in(3) {
            dice.below(shape.len() + 1)
        } else {
            shape.len()
        };
        shape.insert(at, rest);
    }
    shape
}

/// Padded, transposed, reversed, broadcast or overlapping axes.
fn strides(dice: &mut Dice, shape: &[usize]) -> Vec<isize> {
    let mut order: Vec<_> = (0..shape.len()).rev().collect();
    if !order.is_empty() && dice.one_in(3) {
        order.swap(dice.below(shape.len()), dice.below(shape.len()));
    }
    let (mut strides, mut pitch) = (vec![0; shape.len()], dice.pick(&[1, 1, 1, 1, 2, 3]));
    for axis in order {
        strides[axis] = match dice.below(16) {
            15 => 0,
            14 => dice.around(3) as isize,
            12 | 13 => -pitch,
            _ => pitch,
        };
        pitch = pitch * shape[axis] as isize + dice.pick(&[0, 0, 1, 5]);
    }
    strides
}

/// A slice at any alignment, or, given a shape, perhaps a view.
pub fn layout(dice: &mut Dice, shape: Option<&[usize]>) -> Layout {
    let shape = shape.filter(|_| !dice.one_in(5));
    let mut layout = Layout {
        shape: shape.map(<[usize]>::to_vec),
        strides: shape
            .filter(|_| dice.one_in(2))
            .map(|shape| strides(dice, shape)),
        as_bytes: shape.is_some() && dice.one_in(3),
        offset: dice.below(64),
        ..Layout::default()
    };
    if layout.as_bytes && dice.one_in(2) {
        layout.big_endian = dice.one_in(2);
        layout.unpacked = dice.one_in(2);
        layout.origin = dice.one_in(2).then(|| layout.reach_back() + dice.below(4));
    }
    layout
}

/// Pairs that are as close as their types allow, or `noise` steps apart.
pub fn ordinary(dice: &mut Dice, types: &Types, len: usize, noise: usize) -> Vec<Pair> {
    let scale = libm::scalbn(1.0, dice.pick(&[2, 2, 2, 7, -12, 30, -135, 120, -460, 505]));
    let pair = |_| {
        let e = types.expected.near((dice.fraction() - 0.25) * scale);
        let a = types.actual.near(types.expected.value(e));
        (e, types.actual.step(a, dice.around(noise).into()))
    };
    (0..len).map(pair).collect()
}

/// A rule, and pairs at and beside its edges.
pub fn rule_and_edges(dice: &mut Dice, types: &'static Types) -> (Rule, Vec<Pair>) {
    let anchor = dice.section(40, |dice| values::pair(dice, types));
    let rule = dice.section(40, |dice| values::rule(dice, types, anchor));
    let mut pool = vec![anchor, dice.section(40, |dice| values::pair(dice, types))];
    pool.extend(dice.section(24, |dice| values::edge(dice, types, rule)));
    (rule, pool)
}

/// Gives each pair an absolute bound: zero for ones, and mostly beside its error for the others.
fn bounds(dice: &mut Dice, case: &Case) -> Array {
    let (format, ones) = (dice.pick(&[F32, F64]), ones(case.types));
    let layout = layout(dice, case.shape());
    let dice = &mut dice.fork();
    let bound = |index| match dice.below(16) {
        _ if case.pair(index) == ones => 0.0,
        0 => dice.pick(&[0.0, -0.0, f64::INFINITY, f64::MAX]),
        _ => nudged(dice, distance(case.types, case.pair(index))),
    };
    let mut codes: Vec<_> = (0..case.len())
        .map(bound)
        .map(|bound| format.near(bound))
        .collect();
    // A bad bound under a cleared bit is no error. With strides, a selected pair might share it.
    for index in (0..case.len()).filter(|&index| !case.selects(index) && layout.strides.is_none()) {
        codes[index] = format.near(dice.pick(&[f64::NAN, -1.0, 1.0]));
    }
    Array::new(format, &codes, layout)
}

fn mask(dice: &mut Dice, len: usize) -> Selection {
    let (run, rarity) = (
        dice.pick(&[1, 1, 7, GROUP, BLOCK]),
        dice.pick(&[2, 2, 50, 1]),
    );
    let (inverted, packed, dice) = (dice.one_in(2), dice.one_in(2), &mut dice.fork());
    let runs: Vec<_> = (0..=len / run)
        .map(|_| dice.one_in(rarity) == inverted)
        .collect();
    Selection::new((0..len).map(|index| runs[index / run]).collect(), packed)
}

/// Gives `check` short arrays of ones with a single hard pair, so that no other pair can stop a
/// quick test that wrongly passes it.
pub fn planted(dice: &mut Dice, check: &dyn Fn(&Case)) {
    let types = dice.section(2, types);
    planted_in(dice, types, check);
}

pub fn planted_in(dice: &mut Dice, types: &'static Types, check: &dyn Fn(&Case)) {
    let (rule, pool) = rule_and_edges(dice, types);
    let len = dice.pick(&[1, 3, 8, 16, 17, 32, 35, GROUP, GROUP + 1]);
    let mut case = Case::flat(types, rule, &vec![ones(types); len]);
    let (index, has_bounds) = (dice.below(len), !rule.bitwise && dice.one_in(6));
    for pair in pool {
        case.set(index, pair);
        case.bounds = has_bounds.then(|| bounds(dice, &case));
        check(&case);
    }
}

fn pairs(dice: &mut Dice, types: &'static Types, mut pool: Vec<Pair>, len: usize) -> Vec<Pair> {
    dice.section(64, |dice| {
        pool.extend((0..dice.below(12)).map(|_| values::pair(dice, types)));
    });
    let (style, plants, dice) = (
        dice.below(8),
        dice.pick(&[1, 1, 0, 2, 3, 12]),
        &mut dice.fork(),
    );
    let mut pairs = match style {
        0 | 1 => vec![ones(types); len],
        2 => ordinary(dice, types, len, 0),
        3 | 4 => ordinary(dice, types, len, 2),
        // Repeats make ties between peaks.
        5 => (0..len).map(|_| dice.pick(&pool)).collect(),
        6 => (0..len).map(|_| values::pair(dice, types)).collect(),
        // A rising error moves each peak in every block.
        _ => {
            let ((e, a), run) = (dice.pick(&pool), dice.pick(&[1, 100]));
            (0..len as i128)
                .map(|index| (e, types.actual.step(a, index / run)))
                .collect()
        }
    };
    for _ in 0..plants.min(len) {
        let anywhere = dice.below(len);
        let start = dice.pick(&[anywhere, anywhere, 0, len - 1, anywhere / GROUP * GROUP]);
        let (run, pair) = (dice.pick(&[1, 1, 1, 1, 9, 70]), dice.pick(&pool));
        pairs[start..len.min(start + run)].fill(pair);
    }
    pairs
}

/// A valid case with any layouts and options.
pub fn case(dice: &mut Dice, types: &'static Types, len: usize) -> Case {
    let (rule, pool) = rule_and_edges(dice, types);
    let outlier = dice.pick(&pool);
    let (expected, actual): (Vec<_>, Vec<_>) = pairs(dice, types, pool, len).into_iter().unzip();
    let shape = dice.section(8, |dice| dice.one_in(2).then(|| shape(dice, len)));
    let mut layout = || dice.section(20, |dice| layout(dice, shape.as_deref()));
    let expected = Array::new(types.expected, &expected, layout());
    let actual = Array::new(types.actual, &actual, layout());
    let mut case = Case::new(types, rule, expected, actual);
    case.mask = dice.section(9, |dice| dice.one_in(3).then(|| mask(dice, len)));
    case.bounds = dice.section(24, |dice| {
        (!rule.bitwise && dice.one_in(5)).then(|| bounds(dice, &case))
    });
    case.excuses = dice.one_in(5);
    if dice.one_in(3) {
        let count = dice.pick(&[0, 1, 2, 3, 9, len as u64]);
        let fraction = (count as f64 / len as f64).min(1.0);
        let allowance = dice.pick(&[Allowance::Count(count), Allowance::Fraction(fraction)]);
        let loose = Rule {
            abs: Some(f64::MAX),
            ..Rule::default()
        };
        let limit = values::rule(dice, types, outlier);
        case.budget = Some((allowance, dice.pick(&[limit, limit, loose])));
    }
    if dice.one_in(6) {
        case.min_compared = dice.pick(&[1, len / 2, len, len + 1]) as u64;
    }
    case.max_zero_fraction = dice.one_in(6).then(|| dice.pick(&[0.0, 0.01, 0.5, 1.0]));
    // A gate of zero fails on any error, and so shows its figure.
    let gates = [
        Gate::MaxRelL2(0.0),
        Gate::MaxNmse(0.0),
        Gate::MaxRelL2(0.01),
        Gate::MinSnrDb(60.0),
    ];
    case.gate = dice.pick(&gates);
    let dice = &mut dice.aside();
    case.ignore_below = ignore_below(dice, types.expected.value(outlier.0));
    case.has_default_check = dice.one_in(3);
    case.gate = Some(gate(dice))
        .filter(|gate| !gate.needs_baseline() && dice.one_in(2))
        .unwrap_or(case.gate);
    case
}

/// Perhaps a limit for a mask by value, often at or beside a `value` of the case.
pub fn ignore_below(dice: &mut Dice, value: f64) -> Option<f64> {
    let limit = -dice.pick(&[value.abs(), value.abs().next_down(), 0.25, 1e3, 5e-324]);
    (dice.one_in(5) && limit.is_finite() && limit < 0.0).then_some(limit)
}

/// A gate of any kind. No figure is likely to lie within rounding of these limits, so its last bits decide no verdict.
pub fn gate(dice: &mut Dice) -> Gate {
    let limit = dice.pick(&[1.234_567e-5, 0.012_345_67, 1.234_567]);
    dice.pick(&[
        Gate::MaxRelL2(limit),
        Gate::MaxNmse(limit),
        Gate::MinSnrDb(limit * 50.0),
        Gate::MinCosine(1.0 - limit),
        Gate::MinPearson(1.0 - limit),
        Gate::MaxL2Ratio(limit),
        Gate::MaxLinfRatio(limit),
        Gate::MaxRelLinf(limit),
        Gate::MaxKl(limit),
    ])
}

/// A valid case with a shape, as operands always have, and up to `most` pairs.
pub fn shaped_case(dice: &mut Dice, types: &'static Types, most: usize) -> Case {
    let len = dice.section(7, |dice| len(dice, most));
    case(dice, types, len).shaped()
}

/// A valid case of any types, with up to `most` pairs.
pub fn any_case(dice: &mut Dice, most: usize) -> Case {
    let types = dice.section(2, types);
    let len = dice.section(7, |dice| len(dice, most));
    case(dice, types, len)
}
