//! Views that are walked out of order, in strips or in bands, give the results of the reference.

use crate::common::agreement::assert_same_outcome;
use crate::common::array::{Array, Layout};
use crate::common::case::{Allowance, Case};
use crate::common::dice::Dice;
use crate::common::generate::{self, STRIP};
use crate::common::rule::Rule;
use crate::common::values;
use crate::property::holds;

/// Dense or padded, with the axes in any order, and some of them reversed.
fn permuted(dice: &mut Dice, shape: &[usize]) -> Layout {
    let mut order: Vec<_> = (0..shape.len()).rev().collect();
    for _ in 0..dice.below(3) {
        order.swap(0, dice.below(shape.len()));
    }
    let (mut strides, mut pitch) = (vec![0; shape.len()], dice.pick(&[1, 1, 1, 1, 1, 2]));
    for axis in order {
        strides[axis] = if dice.one_in(8) { -pitch } else { pitch };
        pitch = pitch * shape[axis] as isize + dice.pick(&[0, 0, 0, 1]);
    }
    Layout {
        shape: Some(shape.to_vec()),
        strides: Some(strides),
        as_bytes: dice.one_in(3),
        ..Layout::default()
    }
}

/// Mostly passing pairs with many ties between peaks, and none, a few or very many that fail.
fn case(dice: &mut Dice, shape: &[usize]) -> Case {
    let (types, len) = (generate::types(dice), shape.iter().product::<usize>());
    let (variety, noise) = (dice.pick(&[3, 40, 1000]), dice.pick(&[0, 2, 2]));
    let pool = generate::ordinary(dice, types, variety, noise);
    let wild = [values::pair(dice, types), values::pair(dice, types)];
    let (plants, blank) = (
        dice.pick(&[0, 0, 1, 2, 5, len / 256, len / 20]),
        dice.pick(&[0, 0, len / 3]),
    );
    let bulk = &mut dice.fork();
    let mut pairs: Vec<_> = (0..len).map(|_| bulk.pick(&pool)).collect();
    // So the first of the tied pairs may come late.
    pairs[..blank].fill(values::ones(types));
    for _ in 0..plants {
        pairs[bulk.below(len)] = bulk.pick(&wild);
    }
    let (expected, actual): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let layouts = [
        permuted(dice, shape),
        permuted(dice, shape),
        Layout::default(),
    ];
    let [first, second] = dice
        .pick(&[[0, 0], [0, 1], [0, 2], [2, 0]])
        .map(|which| layouts[which].clone());
    let rule = Rule::parse(dice.pick(&["ulps=2", "ulp_error=3,nan_equal", "abs=1e308"]));
    let mut case = Case::new(
        types,
        rule,
        Array::new(types.expected, &expected, first),
        Array::new(types.actual, &actual, second),
    );
    case.excuses = dice.one_in(5);
    case.budget = dice
        .one_in(4)
        .then(|| (Allowance::Count(3), values::rule(dice, types, wild[0])));
    case
}

#[test]
fn axes_in_any_order() {
    holds(500, &|dice| {
        let mut shape = vec![dice.pick(&[3, 4, 17, 32, 67])];
        while shape.iter().product::<usize>() < 600 && shape.len() < 8 {
            shape.insert(
                dice.below(shape.len() + 1),
                dice.pick(&[1, 2, 2, 3, 5, 16, 19]),
            );
        }
        assert_same_outcome(&case(dice, &shape));
    });
}

#[test]
fn rows_long_enough_for_strips_and_several_bands() {
    holds(60, &|dice| {
        let long = dice.pick(&[2, 2, 3, 17]) * STRIP + dice.pick(&[0, 0, 1, 70]);
        let mut shape = dice.pick(&[&[3][..], &[2, 5], &[18], &[4]]).to_vec();
        shape.insert(dice.pick(&[0, shape.len(), shape.len()]), long);
        assert_same_outcome(&case(dice, &shape));
    });
}
