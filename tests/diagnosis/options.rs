//! Every kind of operand and option, with counts worked out on paper.

use crate::float_mode::{CAN_FLUSH, flushing};
use crate::runs::{bells, causes, summary};
use ulpcmp::{Backend, Cause, Comparison, DType, Error, Layout, Operand, Tolerance, View};

const LEN: usize = 2500;

fn changed(values: &[f32], change: impl Fn(usize, f32) -> f32) -> Vec<f32> {
    values
        .iter()
        .enumerate()
        .map(|(index, &value)| change(index, value))
        .collect()
}

/// Values from 1 to 5, which any of these bugs changes grossly.
fn ample() -> Vec<f32> {
    changed(&bells(LEN), |_, value| value.abs() + 1.0)
}

#[test]
fn a_pass_has_no_findings_and_a_refusal_is_an_error() {
    assert_eq!(
        summary(Comparison::new(&[1.0f32], &[1.0f32]).diagnose()),
        []
    );
    assert_eq!(
        summary(Comparison::new(&[0u8; 0], &[0u8; 0]).diagnose()),
        []
    );
    let refused = Comparison::new(&[1, 2], &[1]).diagnose();
    assert!(matches!(refused, Err(Error::LengthMismatch { .. })));
}

#[test]
fn pairs_that_are_masked_bounded_or_excused_are_no_evidence() {
    let expected = ample();
    let actual = changed(
        &expected,
        |index, value| if index % 5 == 0 { -value } else { 1e9 },
    );
    let comparison = Comparison::new(&expected, &actual);
    let mask: Vec<bool> = (0..LEN).map(|index| index % 5 == 0).collect();
    let bounds = changed(&expected, |index, _| if mask[index] { 0.0 } else { 1e10 });
    for comparison in [
        comparison.mask(&mask),
        comparison.bounds(&bounds),
        comparison.excuse(&|failure| failure.actual() == 1e9),
    ] {
        assert_eq!(summary(comparison.diagnose())[0], ("scale", 500));
    }
}

#[test]
fn the_shape_of_a_mask_is_no_pattern() {
    let expected = ample();
    let actual = changed(&expected, |_, value| -value);
    for selects in [|index| index % 5 == 0, |index| index < 500] as [fn(usize) -> bool; 2] {
        let mask: Vec<bool> = (0..LEN).map(selects).collect();
        assert_eq!(
            summary(Comparison::new(&expected, &actual).mask(&mask).diagnose()),
            [("scale", 500)]
        );
    }
}

#[test]
fn a_slice_has_one_axis() {
    let expected = ample();
    let actual = changed(
        &expected,
        |index, value| if index >= 2490 { 0.0 } else { value },
    );
    let found = causes(&Comparison::new(&expected, &actual).diagnose().unwrap());
    assert!(
        matches!(found[..], [Cause::Region(tail), Cause::Constant { bits: 0, .. }] if tail.ranges().eq(std::iter::once(2490..2500)))
    );
}

#[test]
fn one_interleaved_channel_is_a_box_and_a_residue() {
    let expected = ample();
    let actual = changed(
        &expected,
        |index, value| if index % 4 == 3 { -value } else { value },
    );
    let actual = View::new(&actual, &[LEN / 4, 4]).unwrap();
    let found = causes(&Comparison::new(&expected, &actual).diagnose().unwrap());
    assert!(matches!(
        found[..2],
        [
            Cause::Region(_),
            Cause::Periodic {
                axis: 1,
                period: 4,
                residue: 3
            }
        ]
    ));
}

#[test]
fn layouts_back_ends_and_flushing_change_nothing() {
    let expected = changed(&bells(LEN), |_, value| value * 1e-38);
    let bugs: [&dyn Fn(usize, f32) -> f32; 3] = [
        &|_, value| value * 0.37,
        &|index, _| expected[(index + 100) % LEN],
        &|index, value| if index % 10 == 3 { 1.0 } else { value },
    ];
    for (bug, name) in bugs.into_iter().zip(["scale", "shift", "periodic"]) {
        let actual = changed(&expected, bug);
        let diagnose = |expected: &[f32], actual: &[f32], strides: &[isize], backend| {
            let [expected, actual] =
                [expected, actual].map(|side| View::strided(side, &[50, 50], strides).unwrap());
            Comparison::new(&expected, &actual)
                .tolerance(Tolerance::EXACT)
                .backend(backend)
                .diagnose()
                .unwrap()
        };
        let wanted = diagnose(&expected, &actual, &[50, 1], Backend::Reference);
        assert_eq!(causes(&wanted)[0].name(), name);
        let transposed =
            |side: &[f32]| changed(side, |index, _| side[index % 50 * 50 + index / 50]);
        for backend in Backend::available() {
            let mut found = vec![diagnose(
                &transposed(&expected),
                &transposed(&actual),
                &[1, 50],
                backend,
            )];
            if CAN_FLUSH {
                flushing(&mut || found.push(diagnose(&expected, &actual, &[50, 1], backend)));
            }
            assert!(
                found.iter().all(|found| *found == wanted),
                "{backend}: {found:?}"
            );
        }
    }
}

#[test]
fn moves_of_a_reference_in_any_layout_are_undone_at_every_pair() {
    // The length is odd, and neither a row nor a block ends where the other does.
    let (rows, columns) = (35, 71);
    let expected = &ample()[..rows * columns];
    let reversed: Vec<f32> = expected.iter().rev().copied().collect();
    let sources: [(&str, &dyn Fn(usize) -> usize); 4] = [
        ("shift", &|i| i - i % columns + (i + 2) % columns),
        ("axes_swapped", &|i| i % rows * columns + i / rows),
        ("axes_swapped", &|i| i % columns * rows + i / columns),
        ("neighbours_swapped", &|i| (i ^ 1).min(rows * columns - 1)),
    ];
    for (name, source) in sources {
        let actual = changed(expected, |index, _| expected[source(index)]);
        for view in [
            View::new(expected, &[rows, columns]),
            View::strided(&reversed, &[rows, columns], &[-(columns as isize), -1]),
        ] {
            let view = view.unwrap();
            let comparison = Comparison::new(&view, &actual);
            let failures = comparison.report().unwrap().failures();
            assert_eq!(summary(comparison.diagnose()), [(name, failures)]);
        }
    }
}

#[test]
fn nibble_order() {
    let bytes: Vec<u8> = bells(300)
        .iter()
        .map(|value| value.to_bits() as u8)
        .collect();
    let swapped: Vec<u8> = bytes.iter().map(|byte| byte.rotate_left(4)).collect();
    for dtype in [DType::I4, DType::U4, DType::F4E2M1] {
        let [expected, actual] = [&bytes, &swapped]
            .map(|bytes| Operand::new(dtype, bytes, Layout::new(&[600])).unwrap());
        let comparison = Comparison::new(&expected, &actual);
        let failures = comparison.report().unwrap().failures();
        assert_eq!(
            summary(comparison.diagnose()),
            [("neighbours_swapped", failures)]
        );
    }
}

#[test]
fn a_wrong_truth_value_is_gross() {
    let expected: Vec<u8> = bells(200)
        .iter()
        .map(|&value| u8::from(value > 0.0))
        .collect();
    let mut actual = expected.clone();
    actual.rotate_right(2);
    let [expected, actual] = [&expected, &actual]
        .map(|bytes| Operand::new(DType::Bool, bytes, Layout::new(&[200])).unwrap());
    let diagnosis = Comparison::new(&expected, &actual).diagnose().unwrap();
    assert_eq!(causes(&diagnosis), [Cause::Shift { axis: 0, by: 2 }]);
}

#[test]
fn a_zero_point_that_is_off_by_one() {
    let expected: Vec<i8> = bells(500)
        .iter()
        .map(|value| (value * 20.0) as i8)
        .collect();
    let actual: Vec<i8> = expected.iter().map(|value| value - 1).collect();
    let diagnosis = Comparison::new(&expected, &actual).diagnose().unwrap();
    assert_eq!(causes(&diagnosis), [Cause::Offset { offset: -1.0 }]);
}

#[test]
fn a_policy_counts_the_failures_that_it_would_pass() {
    let expected = changed(
        &ample(),
        |index, value| if index < 20 { f32::NAN } else { value },
    );
    let actual = changed(
        &expected,
        |index, value| if index == 99 { value + 1e-3 } else { value },
    );
    let found = summary(Comparison::new(&expected, &actual).diagnose());
    assert_eq!(found, [("policy", 20), ("non_finite", 20)]);
}

#[test]
fn a_mask_in_the_scores_dominates_but_hides_no_bug() {
    let scores = bells(LEN);
    let expected = changed(&scores, |index, value| {
        if index % 50 > index / 50 {
            value - 1e4
        } else {
            value
        }
    });
    let passed = causes(&Comparison::new(&expected, &expected).diagnose().unwrap());
    assert!(
        matches!(
            passed[..],
            [Cause::Dominated {
                value: -10004.0..-1e4,
                count: 1225
            }]
        ),
        "{passed:?}"
    );

    let actual = changed(
        &expected,
        |index, value| if index < 1000 { value + 0.25 } else { value },
    );
    let found = summary(
        Comparison::new(&expected, &actual)
            .tolerance(Tolerance::abs(0.01))
            .diagnose(),
    );
    assert_eq!(
        [found[0].0, found[found.len() - 1].0],
        ["region", "dominated"]
    );
}

#[test]
fn the_mask_by_value_ends_the_warning() {
    let expected = changed(
        &ample(),
        |index, value| if index % 5 == 0 { -1e4 } else { value },
    );
    let actual = changed(&expected, |_, value| value * 2.0);
    let comparison = Comparison::new(&expected, &actual);
    assert_eq!(
        summary(comparison.diagnose()),
        [("scale", 2500), ("dominated", 0)]
    );
    assert_eq!(
        summary(comparison.ignore_below(-1e3).diagnose()),
        [("scale", 2000)]
    );
}

#[test]
fn large_values_that_hide_nothing_do_not_dominate() {
    let scores = bells(LEN);
    let spike = changed(&scores, |index, value| if index == 7 { 1e9 } else { value });
    let all_large = changed(&scores, |_, value| value * 1e4);
    let among_zeros = changed(&scores, |_, value| if value > 1.0 { 1e4 } else { 0.0 });
    let with_peaks = |every: usize, peak: f32, size: f32| {
        changed(&scores, |index, value| {
            if index % every == 0 {
                peak
            } else {
                value * size
            }
        })
    };
    // Probabilities; peaks that are not far enough above the rest; and too few to carry the norm.
    let peaked = [
        with_peaks(50, 1.0, 1e-4),
        with_peaks(2, 300.0, 10.0),
        with_peaks(LEN / 2, 1000.0, 10.0),
    ];
    for values in [spike, all_large, among_zeros].into_iter().chain(peaked) {
        assert_eq!(summary(Comparison::new(&values, &values).diagnose()), []);
    }
}

#[test]
fn any_bits_of_any_types_get_a_finding() {
    let dice = &mut crate::dice::Dice::seeded(6);
    for _ in 0..2000 {
        let shape: Vec<usize> = (0..dice.below(4)).map(|_| dice.below(7)).collect();
        let types = [dice.pick(DType::ALL), dice.pick(DType::ALL)];
        let bytes = types.map(|dtype| {
            let len = shape.iter().product::<usize>() * dtype.bits().div_ceil(8) as usize;
            (0..len)
                .map(|_| dice.pick(&[0, 0, 1, 0x3f, 0x7f, 0x80, 0xef, 0xff]))
                .collect::<Vec<u8>>()
        });
        let [expected, actual] = [0, 1].map(|side| {
            Operand::new(types[side], &bytes[side], Layout::new(&shape).unpacked()).unwrap()
        });
        let comparison = Comparison::new(&expected, &actual);
        let Ok(report) = comparison.report() else {
            continue;
        };
        let mut found = summary(comparison.diagnose());
        found.retain(|&(name, _)| name != "dominated");
        assert_eq!(found.is_empty(), report.failures() == 0, "{report}");
        assert!(
            found
                .iter()
                .all(|&(_, explains)| explains <= report.failures())
        );
    }
}

#[test]
fn the_places_of_a_tile_move_to_its_origin() {
    let expected = Vec::from_iter((0..256).map(|index| 2.0 + (index as f32).sin()));
    let diagnose = |is_wrong: fn(usize, usize) -> bool| {
        let mut actual = expected.clone();
        (0..256)
            .filter(|index| is_wrong(index / 16, index % 16))
            .for_each(|index| actual[index] = 0.0);
        let view = ulpcmp::View::new(&expected, &[16, 16]).unwrap();
        Comparison::new(&view, &actual).diagnose().unwrap()
    };
    let tile = diagnose(|row, column| (4..8).contains(&row) && (2..6).contains(&column));
    let moved = tile.clone().of_tile_at(&[100, 7], &[200, 30]).unwrap();
    assert!(moved.to_string().contains("[104..108, 9..13]"), "{moved}");
    assert!(tile.clone().of_tile_at(&[100, 7], &[200, 12]).is_err());
    assert!(tile.of_tile_at(&[100], &[200]).is_err());

    let lane = diagnose(|_, column| column % 4 == 1)
        .of_tile_at(&[100, 7], &[200, 30])
        .unwrap();
    assert!(
        lane.to_string().contains("index 0 mod 4 of axis 1"),
        "{lane}"
    );
}

#[test]
fn no_tile_lies_in_an_empty_array_however_long_its_other_axes() {
    let expected = Vec::from_iter((0..256).map(|index| 2.0 + (index as f32).sin()));
    let actual = changed(
        &expected,
        |index, value| if index < 32 { 0.0 } else { value },
    );
    let view = View::new(&expected, &[8, 4, 8]).unwrap();
    let tile = Comparison::new(&view, &actual).diagnose().unwrap();
    let error = tile.of_tile_at(&[9, 0, 0], &[usize::MAX, usize::MAX, 0]);
    assert!(
        matches!(error, Err(Error::TileOutOfBounds { axis: 2, .. })),
        "{error:?}"
    );
}
