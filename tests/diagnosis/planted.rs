//! Each kind of bug, with random values, in every signal, type and shape.

use crate::dice::Dice;
use crate::runs::{Run, SHAPES, Signal, causes};
use std::ops::Range;
use ulpcmp::{Cause, Comparison, DType, Tolerance, bf16, f16};

/// So tight that the noise fails all around the bug.
const TIGHT: Tolerance = Tolerance::ulps(0);

/// `plant` spoils a run and gives the test of the right cause, unless the bug does not suit that run.
fn names<T: Fn(Cause) -> bool>(plant: impl Fn(&mut Run, &mut Dice) -> Option<T>) {
    let (dice, mut planted) = (&mut Dice::seeded(2), 0);
    for mut run in Run::all(&[Signal::Bell, Signal::Smooth], &SHAPES, dice) {
        if let Some(is_right) = plant(&mut run, dice) {
            let diagnosis = run.diagnose(TIGHT);
            assert!(
                causes(&diagnosis).into_iter().take(3).any(is_right),
                "{run}: {diagnosis}"
            );
            planted += 1;
        }
    }
    assert!(planted >= 8);
}

fn is(wanted: Cause) -> Option<impl Fn(Cause) -> bool> {
    Some(move |cause| cause == wanted)
}

fn is_near(found: f64, wanted: f64) -> bool {
    (found / wanted - 1.0).abs() <= 0.02
}

/// An error that is never small, and has no law.
fn garble(run: &mut Run, dice: &mut Dice, is_hit: impl Fn(&Run, usize) -> bool) {
    let clean = run.clone();
    run.change(|index, value| match is_hit(&clean, index) {
        true => value + clean.size * (1.0 + dice.fraction()) * dice.pick(&[-1.0, 1.0]),
        false => value,
    });
}

#[test]
fn scale() {
    names(|run, dice| {
        let wanted = dice.pick(&[-1.0, 0.5, 0.8, 1.414, 2.0]);
        run.change(|_, value| value * wanted);
        Some(move |cause| matches!(cause, Cause::Scale { factor } if is_near(factor, wanted)))
    });
}

#[test]
fn scale_that_is_slight_but_above_the_noise() {
    names(|run, _| {
        run.change(|_, value| value * 1.001);
        (run.dtype == DType::F32).then_some(
            |cause| matches!(cause, Cause::Scale { factor } if is_near(factor - 1.0, 0.001)),
        )
    });
}

#[test]
fn offset() {
    names(|run, dice| {
        let wanted = run.size * dice.pick(&[-2.0, -0.25, 0.5, 3.0]);
        run.change(|_, value| value + wanted);
        Some(move |cause| matches!(cause, Cause::Offset { offset } if is_near(offset, wanted)))
    });
}

/// Gives a third of the pairs the value of an attention mask, on both sides.
fn mask_scores(run: &mut Run, mask: f64) {
    for side in [&mut run.expected, &mut run.actual] {
        side.iter_mut().step_by(3).for_each(|value| *value = mask);
    }
}

#[test]
fn offset_that_a_mask_absorbs() {
    names(|run, dice| {
        (!run.is_integer()).then_some(())?;
        mask_scores(run, -1e4);
        let wanted = dice.pick(&[-1.0, 0.1, 3.0]);
        run.change(|_, value| value + wanted);
        Some(move |cause| matches!(cause, Cause::Offset { offset } if is_near(offset, wanted)))
    });
}

#[test]
fn offset_that_swamps_the_data() {
    let dice = &mut Dice::seeded(7);
    let mut run = Run::new(Signal::Softmax, DType::Bf16, &[38, 70], dice);
    run.change(|_, value| value + 128.0);
    let best = causes(&run.diagnose(TIGHT))[0];
    assert!(
        matches!(best, Cause::Offset { offset } if is_near(offset, 128.0)),
        "{best:?}"
    );
}

#[test]
fn shift() {
    names(|run, dice| {
        let axis = dice.below(run.shape.len());
        let extent = run.shape[axis] as isize;
        let by = (1 + dice.below(8.min(extent as usize / 3)) as isize) * dice.pick(&[-1, 1]);
        let (clean, wraps) = (run.clone(), dice.one_in(2));
        run.change(|index, _| {
            let own = clean.coordinate(index, axis) as isize;
            let from = (own - by).rem_euclid(extent);
            match wraps || from == own - by {
                true => {
                    clean.actual
                        [index.wrapping_add_signed((from - own) * clean.stride(axis) as isize)]
                }
                false => 0.0,
            }
        });
        is(Cause::Shift { axis, by })
    });
}

#[test]
fn axes_swapped() {
    names(|run, dice| {
        let high = 1 + dice.below(run.shape.len().checked_sub(1).filter(|&rest| rest > 0)?);
        let low = dice.below(high);
        let (clean, mut swapped) = (run.clone(), run.clone());
        swapped.shape.swap(low, high);
        let mut strides: Vec<_> = (0..run.shape.len())
            .map(|axis| clean.stride(axis))
            .collect();
        strides.swap(low, high);
        // Either side may be the one that is laid out in the other shape.
        let is_backwards = dice.one_in(2);
        for index in 0..clean.actual.len() {
            let parts = strides.iter().enumerate();
            let other: usize = parts
                .map(|(axis, stride)| swapped.coordinate(index, axis) * stride)
                .sum();
            match is_backwards {
                true => run.actual[other] = clean.actual[index],
                false => run.actual[index] = clean.actual[other],
            }
        }
        is(Cause::AxesSwapped { axes: [low, high] })
    });
}

#[test]
fn neighbours_swapped() {
    names(|run, _| {
        run.actual.chunks_mut(2).for_each(<[f64]>::reverse);
        is(Cause::NeighboursSwapped { are_parts: false })
    });
}

#[test]
fn bytes_swapped() {
    for run in Run::all(
        &[Signal::Bell, Signal::Smooth],
        &SHAPES,
        &mut Dice::seeded(3),
    ) {
        let diagnosis = run.compare(
            |layout| layout.big_endian(),
            |it| it.tolerance(TIGHT).diagnose().unwrap(),
        );
        let wanted = if run.dtype == DType::I8 {
            Cause::Noise
        } else {
            Cause::BytesSwapped
        };
        assert_eq!(causes(&diagnosis)[0], wanted, "{run}");
    }
}

#[test]
fn clamped() {
    names(|run, dice| {
        let [low, high] = dice
            .pick(&[[-1.0, 1.0], [0.0, f64::INFINITY], [f64::NEG_INFINITY, 0.5]])
            .map(|limit| limit * run.size);
        run.change(|_, value| value.clamp(low, high));
        is(Cause::Clamped { low, high })
    });
}

#[test]
fn clamped_infinities() {
    names(|run, _| {
        (!run.is_integer()).then_some(())?;
        mask_scores(run, f64::NEG_INFINITY);
        run.change(|_, value| value.max(-8.0));
        let (low, high) = (-8.0, f64::INFINITY);
        is(Cause::Clamped { low, high })
    });
}

#[test]
fn a_mask_that_is_left_out_is_no_clamp() {
    for mut run in Run::all(&[Signal::Bell], &SHAPES, &mut Dice::seeded(8)) {
        let scores = run.actual.clone();
        mask_scores(&mut run, f64::NEG_INFINITY);
        run.actual = scores;
        let found = causes(&run.diagnose(TIGHT));
        let mut names = found.iter().map(Cause::name);
        assert!(
            names.all(|name| ["periodic", "non_finite"].contains(&name)),
            "{run}: {found:?}"
        );
    }
}

#[test]
fn truncated() {
    names(|run, _| {
        let spare_bits = match run.dtype {
            DType::F32 => 29,
            DType::F16 => 42,
            _ => 45,
        };
        let clean = run.clone();
        run.change(|index, _| match clean.is_integer() {
            true => clean.expected[index].trunc(),
            false => f64::from_bits(clean.expected[index].to_bits() >> spare_bits << spare_bits),
        });
        is(Cause::Truncated)
    });
}

#[test]
fn narrowed() {
    let to_tf32 = |value| f32::from_bits(((value as f32).to_bits() + 0x1000) & !0x1fff).into();
    for (format, round) in [
        (
            "bf16",
            (|value| bf16::from_f64(value).into()) as fn(f64) -> f64,
        ),
        ("f16", |value| f16::from_f64(value).into()),
        ("tf32", to_tf32),
        ("f32", |value| (value as f32).into()),
    ] {
        names(|run, _| {
            (run.dtype == DType::F32).then_some(())?;
            run.dtype = if format == "f32" {
                DType::F64
            } else {
                DType::F32
            };
            run.change(|_, value| round(value));
            is(Cause::Narrowed { format })
        });
    }
}

#[test]
fn region() {
    names(|run, dice| {
        let tail = dice.one_in(2).then(|| dice.below(run.shape.len()));
        let range = |(axis, &extent): (usize, &usize)| {
            let len = extent.div_ceil(4);
            let start = dice.below(extent - len + 1);
            match tail {
                None => start..start + len,
                Some(short) if short == axis => extent - len..extent,
                Some(_) => 0..extent,
            }
        };
        let wanted: Vec<Range<usize>> = run.shape.iter().enumerate().map(range).collect();
        garble(run, dice, |run, index| {
            (wanted.iter().enumerate())
                .all(|(axis, range)| range.contains(&run.coordinate(index, axis)))
        });
        Some(
            move |cause| matches!(cause, Cause::Region(found) if found.ranges().eq(wanted.clone())),
        )
    });
}

#[test]
fn periodic() {
    names(|run, dice| {
        let axis = run.shape.len() - 1 - dice.below(run.shape.len().min(2));
        let period: usize = dice.pick(&[2, 3, 4, 8, 9]);
        // Any two or three slices lie at one residue of some period.
        let is_lanes = period.is_power_of_two() && run.shape[axis].is_multiple_of(period);
        (4 * period <= run.shape[axis] || is_lanes).then_some(())?;
        let residue = dice.below(period);
        garble(run, dice, |run, index| {
            run.coordinate(index, axis) % period == residue
        });
        is(Cause::Periodic {
            axis,
            period,
            residue,
        })
    });
}

#[test]
fn constant() {
    names(|run, dice| {
        let poison = dice.pick(&[0.0, -96.0]);
        run.change(|_, value| if dice.one_in(20) { poison } else { value });
        Some(move |cause| matches!(cause, Cause::Constant { value, .. } if value == poison))
    });
}

#[test]
fn non_finite() {
    names(|run, dice| {
        run.change(|_, value| {
            if dice.one_in(50) {
                dice.pick(&[f64::NAN, f64::INFINITY])
            } else {
                value
            }
        });
        (!run.is_integer()).then_some(|cause| matches!(cause, Cause::NonFinite { .. }))
    });
}

#[test]
fn bugs_in_a_handful_of_like_values() {
    let expected = [11.0f32, 14.0, 12.0, 16.0, 10.0, 13.0];
    let best =
        |actual: [f32; 6]| causes(&Comparison::new(&expected, &actual).diagnose().unwrap())[0];
    let offset = best(expected.map(|value| value + 4.0));
    assert_eq!(offset, Cause::Offset { offset: 4.0 });
    let scale = best(expected.map(|value| value * 1.25));
    assert!(matches!(scale, Cause::Scale { factor } if is_near(factor, 1.25)));
    let shift = best([13.0, 11.0, 14.0, 12.0, 16.0, 10.0]);
    assert_eq!(shift, Cause::Shift { axis: 0, by: 1 });
}

#[test]
fn a_slight_offset_in_a_short_array() {
    let expected: [f32; 12] = std::array::from_fn(|index| 100.0 + index as f32);
    let actual = expected.map(|value| value + 1.0);
    let found = causes(&Comparison::new(&expected, &actual).diagnose().unwrap());
    assert_eq!(found[0], Cause::Offset { offset: 1.0 });
}

#[test]
fn two_errors_that_agree_are_no_pattern() {
    let diagnosis = Comparison::new(&[1.0f32, 2.0, 3.0], &[6.0f32, 7.0, -9.0]).diagnose();
    assert_eq!(causes(&diagnosis.unwrap()), [Cause::Unexplained]);
}

#[test]
fn a_few_nans_in_noise_with_a_long_tail() {
    let dice = &mut Dice::seeded(9);
    for shape in SHAPES {
        let mut run = Run::new(Signal::Bell, DType::Bf16, shape, dice);
        // One error in 200 is gross, but not glaring.
        run.change(|_, value| {
            let tail = 0.06 * (value.abs() + 0.8) * dice.pick(&[-1.0, 1.0]);
            if dice.one_in(200) {
                value + tail
            } else {
                value
            }
        });
        (run.actual[17], run.actual[1900]) = (f64::NAN, f64::NAN);
        let found = causes(&run.diagnose(TIGHT));
        assert!(
            matches!(found[..], [Cause::NonFinite { .. }]),
            "{run}: {found:?}"
        );
    }
}

#[test]
fn scattered_large_errors_get_no_pattern() {
    let dice = &mut Dice::seeded(4);
    for one_in in [1, 3, 100] {
        for mut run in Run::all(&[Signal::Bell, Signal::Smooth], &SHAPES, dice) {
            let hits: Vec<bool> = run.actual.iter().map(|_| dice.one_in(one_in)).collect();
            garble(&mut run, dice, |_, index| hits[index]);
            assert_eq!(causes(&run.diagnose(TIGHT)), [Cause::Unexplained], "{run}");
        }
    }
}
