//! Generators of single pairs and rules, aimed at the places where rounding could change a verdict.

use super::case::Case;
use super::dice::Dice;
use super::format::{F32, F64, Format};
use super::oracle::ulp_error;
use super::rule::Rule;
use super::subject::Types;
use ulpcmp::Backend;

/// The codes of an expected and an actual value.
pub type Pair = (u64, u64);

/// A pair that every rule and every quick test passes.
pub fn ones(types: &Types) -> Pair {
    (types.expected.near(1.0), types.actual.near(1.0))
}

/// Mostly `code`, or else one a few steps away.
pub fn beside(dice: &mut Dice, format: &Format, code: u64) -> u64 {
    match dice.pick(&[0, 0, 0, 1, -1, 1, -1, 2, -2, 3, -3]) {
        0 => code,
        steps => format.step(code, steps),
    }
}

pub fn code(dice: &mut Dice, format: &Format) -> u64 {
    let (all, sign) = (format.all_ones(), format.sign_bit());
    let (least, greatest) = format.finite_ranks();
    let normal = 1 << format.fraction_bits;
    let rank = match dice.below(12) {
        0 | 1 => return format.near((dice.fraction() - 0.5) * dice.pick(&[4.0, 400.0])),
        2 => return dice.bits() & all,
        // The zeros, the infinities, and the NaNs whose patterns lie next to finite ones.
        3 => {
            let infinity = format.at(greatest + 1);
            let special = [0, 0, sign - 1, infinity, infinity.wrapping_add(1)];
            return (dice.pick(&special) ^ dice.pick(&[0, sign])) & all;
        }
        4 => dice.pick(&[0, normal, 2 * normal, greatest, -least]),
        5 => dice.magnitude(format.bits).into(),
        6 if format.is_integer() => 1 << dice.pick(&[22, 23, 24, 25, 52, 53, 54]),
        7 | 8 if format.is_integer() => 1 << dice.below(format.bits as usize),
        6 => (dice.magnitude(format.fraction_bits + 3)).into(),
        // Short significands make products exact, and powers of two have two gaps.
        _ => {
            let zeros = format
                .fraction_bits
                .saturating_sub(dice.pick(&[0, 0, 1, 2, 4, 9, 13, 27]));
            let moderate = format.near(dice.fraction() * 64.0);
            let any = dice.bits() & (sign - 1);
            (dice.pick(&[moderate, any]) >> zeros << zeros).into()
        }
    };
    let code = format.at(rank * dice.pick(&[1, 1, -1]));
    beside(dice, format, code)
}

/// An expected value, often at or beside a point or a midpoint of the actual type's grid.
fn expected(dice: &mut Dice, types: &Types) -> u64 {
    if types.are_same() || dice.one_in(4) {
        return code(dice, types.expected);
    }
    let (format, point) = (types.actual, code(dice, types.actual));
    let (value, neighbour) = (format.value(point), format.step(point, dice.pick(&[1, -1])));
    // A gap taken from the other side reaches beyond the type's range too.
    let share = dice.pick(&[0.0, 0.0, 0.5, -0.5, 0.25, -0.25, 1.0, -1.0, -1.5, 0.3]);
    let moved = value + (format.value(neighbour) - value) * share;
    let code = types
        .expected
        .near(if moved.is_nan() { value } else { moved });
    beside(dice, types.expected, code)
}

fn rounded(types: &Types, expected: u64) -> u64 {
    match types.are_same() {
        true => expected,
        false => types.actual.near(types.expected.value(expected)),
    }
}

/// A NaN against a value beside the least that overflows the actual type.
fn overflow(dice: &mut Dice, types: &Types) -> Pair {
    let (format, (_, greatest)) = (types.actual, types.actual.finite_ranks());
    let [before, last] = [greatest - 1, greatest].map(|rank| format.value(format.at(rank)));
    // The last value of a scale starts a binade, so the gap after it is twice the one before.
    let tie = last + (last - before) * dice.pick(&[0.5, 0.5, 1.0]);
    let e = types.expected.near(tie * dice.pick(&[1.0, -1.0]));
    (beside(dice, types.expected, e), format.near(f64::NAN))
}

pub fn pair(dice: &mut Dice, types: &Types) -> Pair {
    if types.actual.has_nan_but_no_infinity() && dice.one_in(12) {
        return overflow(dice, types);
    }
    let (format, e) = (types.actual, expected(dice, types));
    let near = rounded(types, e);
    let a = match dice.below(12) {
        0..4 => beside(dice, format, near),
        4..7 => format.step(
            near,
            i128::from(dice.magnitude(format.bits)) * dice.pick(&[1, -1]),
        ),
        7 => beside(dice, format, near ^ format.sign_bit()),
        8 => dice.pick(&[0, format.sign_bit(), format.all_ones()]),
        // Far apart as numbers, and next to each other as wrapping integers.
        9 => near.wrapping_add_signed(dice.around(4)) & format.all_ones(),
        _ => code(dice, format),
    };
    (e, a)
}

/// A valid parameter at or within a few f64 or f32 steps of `value`.
pub fn nudged(dice: &mut Dice, value: f64) -> f64 {
    let mut value = if value.is_nan() { 1.0 } else { value.abs() };
    let mut nudge = |format: &Format, steps: i64| {
        value = format.value(format.step(format.near(value), steps.into()));
    };
    match dice.below(8) {
        0 | 1 => {}
        2 | 3 => nudge(F64, dice.pick(&[-1, 1, -1, 1, -2, 2, -3, 3, -4, 4])),
        4 => nudge(F32, dice.around(4)),
        5 => {
            nudge(F32, dice.around(1));
            nudge(F64, dice.around(1));
        }
        // Quarters of an f32 step.
        6 => nudge(F64, dice.around(12) << 27),
        _ => nudge(F64, dice.magnitude(32) as i64 * dice.pick(&[1, -1])),
    }
    value.abs().min(f64::MAX)
}

/// |a − e|, roughly.
pub fn distance(types: &Types, (e, a): Pair) -> f64 {
    match types.expected.is_integer() && types.actual.is_integer() {
        true => types.actual.rank(a).abs_diff(types.expected.rank(e)) as f64,
        false => (types.actual.value(a) - types.expected.value(e)).abs(),
    }
}

/// A parameter that has nothing to do with the data.
pub fn parameter(dice: &mut Dice) -> f64 {
    match dice.below(8) {
        0..3 => dice.pick(&[
            1e-5, 1.3e-6, 1e-3, 1.6e-2, 0.1, 0.5, 1.0, 1.5, 2.0, 3.0, 0.0, -0.0,
        ]),
        3..6 => libm::scalbn(
            dice.pick(&[1.0, 1.0, 1.5, 1.25, 1.875]),
            3 - dice.below(28) as i32,
        ),
        _ => {
            let format = dice.pick(&[F32, F64]);
            let value = format.value(code(dice, format));
            nudged(dice, value)
        }
    }
}

/// A rule whose bounds mostly lie at or beside the error of `pair`.
pub fn rule(dice: &mut Dice, types: &Types, pair: Pair) -> Rule {
    if types.are_same() && dice.one_in(16) {
        return Rule {
            bitwise: true,
            ..Rule::default()
        };
    }
    let mut rule = Rule {
        symmetric: dice.one_in(4),
        nan_equal: dice.one_in(4),
        flush_subnormals: dice.one_in(8),
        signed_zeros: dice.one_in(8),
        saturating: dice.one_in(8),
        overflow_to_nan: dice.one_in(if types.actual.has_nan_but_no_infinity() {
            2
        } else {
            16
        }),
        ..Rule::default()
    };
    let (e, a) = (types.expected.value(pair.0), types.actual.value(pair.1));
    let (error, larger) = (distance(types, pair), e.abs().max(a.abs()));
    let size = if rule.symmetric { larger } else { e.abs() };
    let aim = |dice: &mut Dice, value| match dice.one_in(4) {
        true => parameter(dice),
        false => nudged(dice, value),
    };
    for _ in 0..dice.pick(&[1, 1, 1, 2, 3]) {
        match dice.below(11) {
            0 | 1 => {
                let share = dice.fraction();
                let base = error * dice.pick(&[share, share, 0.5, 0.0, 1.0, 1.0 - 1e-7, 1e-7]);
                let base = aim(dice, base);
                rule.abs_rel = Some((base, aim(dice, (error - base).max(0.0) / size)));
            }
            2 | 3 => rule.abs = Some(aim(dice, error)),
            4 | 5 => rule.rel = Some(aim(dice, error / size)),
            6 | 7 => {
                let from = types.actual.rank(rounded(types, pair.0));
                let own = (types.actual.rank(pair.1) - from).abs();
                let power = 1 << dice.below(65);
                let steps =
                    dice.pick(&[own, own, own, own, 1, 3, power]) + i128::from(dice.around(1));
                rule.ulps = Some(steps.clamp(0, u64::MAX.into()) as u64);
            }
            8 | 9 => rule.ulp_error = Some(aim(dice, ulp_error(types, pair))),
            _ => rule.both_below = Some(aim(dice, larger)),
        }
    }
    rule
}

/// Two pairs a step apart, between which the verdict changes if it does anywhere on that side.
pub fn edge(dice: &mut Dice, types: &'static Types, rule: Rule) -> [Pair; 2] {
    let (format, e) = (types.actual, expected(dice, types));
    let mut probe = Case::flat(types, rule, &[(e, 0)]);
    let (least, greatest) = format.finite_ranks();
    let mut inside = format.rank(rounded(types, e));
    let mut outside = dice.pick(&[greatest + 1, least - 1]);
    while inside.abs_diff(outside) > 1 {
        let middle = inside.midpoint(outside);
        probe.actual.set(0, format.at(middle));
        match probe.request(Backend::Reference).check() {
            Ok(()) => inside = middle,
            Err(_) => outside = middle,
        }
    }
    [inside, outside].map(|rank| (e, format.at(rank)))
}
