//! Random scaled and complex cases, with pairs and bounds at the edges of the rule.

use super::super::array::{Array, Layout};
use super::super::dice::Dice;
use super::super::format::{F32, F64, FORMATS, Format, Kind};
use super::super::generate;
use super::super::rule::Rule;
use super::super::values::{beside, code, nudged, parameter};
use super::{Case, Scaling, Side, Value};
use std::collections::BTreeSet;

pub fn format(name: &str) -> &'static Format {
    FORMATS.iter().find(|format| format.name == name).unwrap()
}

/// A layout with a shape, in which no two elements share a place.
pub fn layout(dice: &mut Dice, shape: &[usize]) -> Layout {
    let layout = generate::layout(dice, Some(shape));
    let mut places = layout.positions(shape.iter().product());
    places.sort_unstable();
    match layout.shape.is_some() && places.windows(2).all(|two| two[0] != two[1]) {
        true => layout,
        false => Layout {
            shape: Some(shape.to_vec()),
            ..Layout::default()
        },
    }
}

fn array(
    dice: &mut Dice,
    format: &'static Format,
    shape: &[usize],
    code: &mut dyn FnMut(&mut Dice, usize) -> u64,
) -> Array {
    let bulk = &mut dice.fork();
    let codes = Vec::from_iter((0..shape.iter().product()).map(|index| code(bulk, index)));
    Array::new(format, &codes, dice.section(12, |dice| layout(dice, shape)))
}

/// One element in so many is of any kind. The screens only get far where there are none.
fn rarity(dice: &mut Dice) -> usize {
    dice.pick(&[1, 4, 60, 1 << 20, 1 << 20])
}

fn ordinary_code(dice: &mut Dice, format: &Format) -> u64 {
    let (least, greatest) = format.finite_ranks();
    match format.bits {
        ..=16 if format.is_integer() || format.bits < 16 => {
            format.at(least + dice.below((greatest - least + 1) as usize) as i128)
        }
        _ => format.near((dice.fraction() - 0.5) * 4e4),
    }
}

fn scaling(dice: &mut Dice, codes: &'static Format, shape: &[usize]) -> Scaling {
    let is_whole = dice.one_in(4);
    let mut extent = |&whole: &usize| match is_whole {
        true => whole.max(1),
        false => dice
            .pick(&[1, 1, whole, whole, 2, 3, 16, 32, 100, whole + 1])
            .max(1),
    };
    let block = Vec::from_iter(shape.iter().map(&mut extent));
    let (counts, rarity) = (Scaling::counts(&block, shape), rarity(dice));
    let scales = format(dice.pick(&["f32", "f32", "f16", "bf16", "e4m3", "e8m0", "e8m0"]));
    let scale = |dice: &mut Dice, format: &Format| match dice.one_in(rarity) {
        true => code(dice, format),
        false => format.near(0.01 + dice.fraction()),
    };
    let (has_one_zero_point, common) = (dice.one_in(2), code(dice, codes));
    Scaling {
        scales: array(dice, scales, &counts, &mut |dice, _| scale(dice, scales)),
        zero_points: (codes.is_integer() && dice.one_in(2)).then(|| {
            array(dice, codes, &counts, &mut |dice, _| {
                if has_one_zero_point {
                    common
                } else {
                    ordinary_code(dice, codes)
                }
            })
        }),
        has_one_zero_point,
        tensor_scale: dice.one_in(6).then(|| scale(dice, F32)),
        block,
    }
}

/// The scale and the zero point, roughly.
fn roughly(value: &Value) -> (f64, f64) {
    let scale: f64 = value
        .scales
        .iter()
        .map(|(format, code)| format.value(*code))
        .product();
    (scale, value.zero_point as f64)
}

fn scaled_sides(dice: &mut Dice, shape: &[usize]) -> [Side; 2] {
    let is_code = |format: &&Format| {
        (format.is_integer() && format.bits <= 32)
            || (format.bits <= 8 && format.kind != Kind::Scale)
    };
    let code_formats = Vec::from_iter(FORMATS.iter().copied().filter(is_code));
    let any_codes = |dice: &mut Dice| match dice.one_in(2) {
        true => dice.pick(&code_formats),
        false => format(dice.pick(&["i8", "u8", "i16", "e2m1"])),
    };
    let are_scaled = dice.pick(&[
        [false, true],
        [false, true],
        [false, true],
        [true, true],
        [true, false],
    ]);
    let [mut expected, mut actual] = are_scaled.map(|is_scaled| {
        let any = dice.pick(FORMATS);
        let format = if is_scaled {
            any_codes(dice)
        } else {
            dice.pick(&[F32, F32, F32, F64, any])
        };
        Side {
            codes: array(dice, format, shape, &mut |_, _| 0),
            imaginary: None,
            scaling: is_scaled.then(|| scaling(dice, format, shape)),
        }
    });
    if are_scaled == [true; 2] && dice.one_in(2) {
        expected = actual.clone();
    }
    let (format_e, format_a, rarity) = (expected.codes.format, actual.codes.format, rarity(dice));
    actual.codes = array(
        dice,
        format_a,
        shape,
        &mut |dice, _| match dice.one_in(rarity) {
            true => code(dice, format_a),
            false => ordinary_code(dice, format_a),
        },
    );
    expected.codes = array(dice, format_e, shape, &mut |dice, index| {
        let (value, is_edge) = (actual.at(index), dice.one_in(rarity));
        if is_edge && dice.one_in(4) {
            return code(dice, format_e);
        }
        // A gap taken from the other side reaches beyond the type's range too.
        let share = match is_edge {
            true => dice.pick(&[0.0, 0.5, 0.5, -0.5, 0.25, 1.0, -1.0, 1.5, -2.5, 1e9]),
            false => 0.45 * dice.fraction(),
        };
        let [own, next] = [value.code, format_a.step(value.code, dice.pick(&[1, -1]))]
            .map(|code| format_a.value(code));
        let ((scale_a, zero_a), (scale_e, zero_e)) =
            (roughly(&value), roughly(&expected.at(index)));
        let near =
            format_e.near((own + (next - own) * share - zero_a) * scale_a / scale_e + zero_e);
        if is_edge {
            beside(dice, format_e, near)
        } else {
            near
        }
    });
    [expected, actual]
}

fn complex_sides(dice: &mut Dice, shape: &[usize]) -> [Side; 2] {
    let formats = dice.pick(&[[F32, F32], [F32, F32], [F64, F64], [F64, F32], [F32, F64]]);
    let (rarity, bulk) = (rarity(dice), &mut dice.fork());
    let (unit, noise) = (
        dice.pick(&[1.0, 1.0, 1.0, 1e-22, 1e19, 1e-140, 1e150]),
        dice.pick(&[0.0, 1e-7, 1e-3]),
    );
    let mut part = || match bulk.one_in(rarity) {
        false => {
            let e = (bulk.fraction() - 0.5) * unit;
            [
                formats[0].near(e),
                formats[1].near(e + bulk.fraction() * noise * unit),
            ]
        }
        true => {
            let e = code(bulk, formats[0]);
            let near = formats[1].near(formats[0].value(e));
            [
                e,
                if bulk.one_in(4) {
                    code(bulk, formats[1])
                } else {
                    beside(bulk, formats[1], near)
                },
            ]
        }
    };
    let parts = [(); 2].map(|()| Vec::from_iter((0..shape.iter().product()).map(|_| part())));
    [0, 1].map(|side| {
        let layout = layout(dice, shape);
        let [codes, imaginary] = parts.each_ref().map(|pairs| {
            Array::new(
                formats[side],
                &Vec::from_iter(pairs.iter().map(|pair| pair[side])),
                layout.clone(),
            )
        });
        Side {
            codes,
            imaginary: Some(imaginary),
            scaling: None,
        }
    })
}

/// The errors of one pair, roughly: absolute, in steps and in ULPs; and its two sizes.
fn errors(case: &Case, rule: &Rule, index: usize) -> (f64, u64, f64, [f64; 2]) {
    let gap = (index < case.len())
        .then(|| case.truth(rule, index).gap)
        .flatten();
    gap.map_or((1.0, 1, 1.0, [1.0; 2]), |gap| {
        (
            gap.distance.to_f64(),
            gap.steps(),
            gap.ulp_error(),
            [gap.size_e.to_f64(), gap.size_a.to_f64()],
        )
    })
}

/// A rule whose bounds mostly lie at or beside the error of one pair, or of the worst of several.
fn rule(dice: &mut Dice, case: &Case) -> Rule {
    let is_scaled = case.actual.imaginary.is_none();
    let mut rule = Rule {
        symmetric: dice.one_in(4),
        nan_equal: dice.one_in(4),
        saturating: is_scaled && dice.one_in(3),
        overflow_to_nan: is_scaled && dice.one_in(4),
        ..Rule::default()
    };
    let aim = |dice: &mut Dice, value| {
        if dice.one_in(5) {
            parameter(dice)
        } else {
            nudged(dice, value)
        }
    };
    for _ in 0..dice.pick(&[1, 1, 1, 2, 3]) {
        let indices = (0..dice.pick(&[1, 40])).map(|_| dice.below(case.len().max(1)));
        let tried =
            (BTreeSet::from_iter(indices).into_iter()).map(|index| errors(case, &rule, index));
        let (error, steps, ulp_error, [e, a]) = tried.max_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        let size = if rule.symmetric { e.max(a) } else { e };
        match dice.below(11) {
            0 | 1 => {
                let share = dice.pick(&[0.3, 0.5, 0.0, 1.0, 1.0 - 1e-7]);
                let base = aim(dice, error * share);
                rule.abs_rel = Some((base, aim(dice, (error - base).max(0.0) / size)));
            }
            2 | 3 => rule.abs = Some(aim(dice, error)),
            4 | 5 => rule.rel = Some(aim(dice, error / size)),
            6 | 7 => {
                rule.ulps =
                    Some(dice.pick(&[steps, steps, steps.saturating_sub(1), 0, 1, u64::MAX]))
            }
            8 | 9 => rule.ulp_error = Some(aim(dice, ulp_error)),
            _ => rule.both_below = Some(aim(dice, e.max(a))),
        }
    }
    rule
}

/// Up to about `most` scaled or complex pairs, with any options.
pub fn case(dice: &mut Dice, most: usize) -> Case {
    let len = dice.section(7, |dice| generate::len(dice, most));
    let shape = dice.section(8, |dice| generate::shape(dice, len));
    let [expected, actual] = dice.section(192, |dice| match dice.one_in(3) {
        true => complex_sides(dice, &shape),
        false => scaled_sides(dice, &shape),
    });
    let mut case = Case {
        expected,
        actual,
        rule: Rule::default(),
        mask: None,
        ignore_below: None,
        bounds: None,
        excuses: dice.one_in(6),
        budget: None,
    };
    case.rule = dice.section(48, |dice| rule(dice, &case));
    case.budget = dice
        .one_in(4)
        .then(|| (dice.below(len + 1) as u64, rule(dice, &case)));
    let bulk = &mut dice.fork();
    case.mask = dice
        .one_in(4)
        .then(|| Vec::from_iter((0..len).map(|_| !bulk.one_in(3))));
    case.bounds = dice.one_in(6).then(|| {
        let bound = |index| match bulk.below(40) {
            0 => f64::INFINITY,
            _ => nudged(bulk, errors(&case, &case.rule, index).0),
        };
        Vec::from_iter((0..len).map(bound))
    });
    if len > 0 && case.actual.imaginary.is_none() {
        case.ignore_below = generate::ignore_below(&mut dice.aside(), case.expected.at(0).size());
    }
    case
}
