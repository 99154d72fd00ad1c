//! Views that are walked out of order, in strips or in bands, give the results of the reference.

use crate::common::agreement::assert_same_outcome;
use crate::common::array::{Array, Layout};
use crate::common::case::{Allowance, Case};
use crate::common::dice::Dice;
use crate::common::generate::{self, STRIP};
use crate::common::rule::Rule;
use crate::common::subject::Types;
use crate::common::values::{self, Pair};
use crate::common::{backends, kernel_backends};
use crate::property::holds;
use ulpcmp::{Accumulator, Backend, Chunk, Comparison, Error, Report, VerdictAccumulator, View};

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
fn case(dice: &mut Dice, types: &'static Types, shape: &[usize]) -> Case {
    let len = shape.iter().product::<usize>();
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

/// One with enough pairs to be rearranged, unless it runs out of axes.
fn shape(dice: &mut Dice) -> Vec<usize> {
    let mut shape = vec![dice.pick(&[3, 4, 17, 32, 67])];
    while shape.iter().product::<usize>() < 600 && shape.len() < 8 {
        shape.insert(
            dice.below(shape.len() + 1),
            dice.pick(&[1, 2, 2, 3, 5, 16, 19]),
        );
    }
    shape
}

#[test]
fn axes_in_any_order() {
    holds(500, &|dice| {
        let (shape, types) = (shape(dice), generate::types(dice));
        assert_same_outcome(&case(dice, types, &shape));
    });
}

#[test]
fn axes_that_repeat_or_overlap_in_any_storage() {
    holds(300, &|dice| {
        let (shape, types) = (shape(dice), generate::run_time_types(dice));
        let mut case = case(dice, types, &shape);
        for side in [&mut case.expected, &mut case.actual] {
            let mut layout = permuted(dice, &shape);
            let stride = &mut layout.strides.as_mut().unwrap()[dice.below(shape.len())];
            *stride = dice.pick(&[*stride, 0, 1, -1, 2]);
            (layout.as_bytes, layout.big_endian, layout.unpacked) =
                (true, dice.one_in(2), dice.one_in(2));
            *side = Array::new(side.format, &side.codes, layout);
        }
        // Elements that share a place have lost their partners, and too many failures end the rearranging.
        case.rule = Rule::parse("abs=1e308");
        assert_same_outcome(&case);
    });
}

/// What the two kinds of stream say of `chunks`, under the rule and the budget of the first.
fn streamed(chunks: &[&Case], backend: Backend) -> (Report, Result<(), Error>) {
    let first = chunks[0].request(backend);
    let [expected, actual] = [first.types.expected, first.types.actual]
        .map(|format| format.name.parse::<ulpcmp::DType>().unwrap());
    let mut reports = Accumulator::of_types(expected, actual, first.tolerance).backend(backend);
    if let Some(budget) = first.budget {
        reports = reports.budget(budget);
    }
    let mut verdicts =
        VerdictAccumulator::of_types(expected, actual, first.tolerance).backend(backend);
    for case in chunks {
        let request = case.request(backend);
        let [expected, actual] =
            [request.expected, request.actual].map(|side| side.at_run_time(case.shape()).unwrap());
        let mut chunk = Chunk::new(&expected, &actual);
        if let Some(predicate) = request.excuse {
            chunk = chunk.excuse(predicate);
        }
        reports.update_chunk(&chunk).unwrap();
        verdicts.update_chunk(&chunk).unwrap();
    }
    (reports.report().unwrap(), verdicts.check())
}

#[test]
fn views_as_chunks_of_a_stream() {
    holds(200, &|dice| {
        let (shapes, types) = ([shape(dice), shape(dice)], generate::types(dice));
        let [first, second] = shapes.map(|shape| case(dice, types, &shape));
        // The third chunk ties with all of the first.
        let chunks = [&first, &second, &first];
        let wanted = streamed(&chunks, Backend::Reference);
        for &backend in kernel_backends() {
            assert_eq!(streamed(&chunks, backend), wanted, "{backend}: {chunks:?}");
        }
    });
}

#[test]
fn rows_long_enough_for_strips_and_several_bands() {
    holds(60, &|dice| {
        let long = dice.pick(&[2, 2, 3, 17]) * STRIP + dice.pick(&[0, 0, 1, 70]);
        let mut shape = dice.pick(&[&[3][..], &[2, 5], &[18], &[4]]).to_vec();
        shape.insert(dice.pick(&[0, shape.len(), shape.len()]), long);
        let types = generate::types(dice);
        assert_same_outcome(&case(dice, types, &shape));
    });
}

/// Two failures that are equally far off, among ones in columns. Memory has the one with the higher
/// index in its first column, and the other in its last.
fn assert_lower_index_wins(types: &'static Types, rows: [usize; 2], pairs: [Pair; 2]) {
    let shape = [64, 100];
    let [higher, lower] = [rows[0] * shape[1], (rows[1] + 1) * shape[1] - 1];
    let mut all = vec![values::ones(types); shape[0] * shape[1]];
    [all[higher], all[lower]] = pairs;
    let case = Case::flat(types, Rule::default(), &all).part(0..all.len(), &mut || Layout {
        shape: Some(shape.to_vec()),
        strides: Some(vec![1, shape[0] as isize]),
        ..Layout::default()
    });
    for &backend in backends() {
        let report = case.request(backend).report();
        let found = [
            report.worst_failure().map(|worst| worst.index()),
            report.max_abs().map(|peak| peak.index()),
        ];
        assert_eq!(found, [Some(lower as u64); 2], "{backend}");
    }
}

#[test]
fn a_tie_for_the_worst_failure_among_the_first_pairs() {
    assert_lower_index_wins(Types::named("u8", "u8"), [1, 0], [(1, 3); 2]);
}

#[test]
fn a_tie_between_wide_integers() {
    let pairs = [1 << 55, 1 << 60].map(|e| (e, e + 2));
    assert_lower_index_wins(Types::named("u64", "u64"), [50, 10], pairs);
}

#[test]
fn an_early_failure_in_the_longest_views() {
    let (expected, mut actual) = ([0i16; 3 * 600], [0i16; 3 * 600]);
    actual[3 * 7] = 1;
    let shape = [isize::MAX as usize / (3 * 600), 3, 600];
    let expected = View::strided(&expected, &shape, &[0, 600, 1]).unwrap();
    let actual = View::strided(&actual, &shape, &[0, 1, 3]).unwrap();
    let error = Comparison::new(&expected, &actual).check().unwrap_err();
    assert_eq!(error.mismatch().map(|first| first.index()), Some(7));
}
