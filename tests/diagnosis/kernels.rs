//! The further ideas, on bugs of the kinds that happen inside kernels, in a fine and a coarse type.

use crate::dice::Dice;
use crate::runs::{Run, Signal, bell, bells, causes};
use ulpcmp::{Cause, Comparison, Complex, DType, Diagnosis, Scaled, Tolerance, View};

/// So tight that the noise fails all around the bug.
const TIGHT: Tolerance = Tolerance::ulps(0);

/// What a bug has to work with at one element.
struct Site<'a> {
    at: Vec<usize>,
    clean: &'a Run,
    dice: &'a mut Dice<'static>,
}

impl Site<'_> {
    fn value_at(&self, at: &[usize]) -> f64 {
        let terms = at.iter().enumerate();
        self.clean.actual[terms
            .map(|(axis, at)| at * self.clean.stride(axis))
            .sum::<usize>()]
    }

    fn value(&self) -> f64 {
        self.value_at(&self.at)
    }

    /// An unrelated value where `is_hit`.
    fn garbled_if(&mut self, is_hit: bool) -> f64 {
        if is_hit {
            bell(self.dice)
        } else {
            self.value()
        }
    }
}

/// Checks that the best finding has the kind `name`, and that its text `says` something.
#[track_caller]
fn finds(name: &str, says: &str, shape: &[usize], bug: impl Fn(&mut Site) -> f64) {
    let dice = &mut Dice::seeded(11);
    for dtype in [DType::F32, DType::Bf16] {
        let clean = &Run::new(Signal::Bell, dtype, shape, dice);
        let mut run = clean.clone();
        run.change(|index, _| {
            let at = (0..shape.len())
                .map(|axis| clean.coordinate(index, axis))
                .collect();
            bug(&mut Site { at, clean, dice })
        });
        assert_best(&run.diagnose(TIGHT), name, says);
    }
}

#[track_caller]
fn assert_best(diagnosis: &Diagnosis, name: &str, says: &str) {
    let best = diagnosis.findings().next().unwrap();
    assert!(
        best.cause().name() == name && best.to_string().contains(says),
        "{diagnosis}"
    );
}

/// A number from 0.5 to 1.5 that has no law.
fn own(key: usize) -> f64 {
    1.0 + ((key * key) as f64).sin() / 2.0
}

#[test]
fn fits() {
    let shape = &[4, 24, 96];
    finds("affine", "× expected + ", shape, |it| {
        2.0 * it.value() + 1.0
    });
    finds("slice_scale", "axes [0, 1]", shape, |it| {
        it.value() * own(it.at[0] * 24 + it.at[1])
    });
    finds("slice_offset", "axis 2", shape, |it| {
        it.value() + own(it.at[2]) - 1.0
    });
    finds("slice_affine", "axis 1", shape, |it| {
        it.value() * own(it.at[1]) + own(it.at[1] + 50) - 1.0
    });
    finds("slice_scale", "axis 1 and others for axis 2", shape, |it| {
        it.value() * own(it.at[1]) / own(it.at[2])
    });
    finds("slice_scale", "block of [1, 32]", &[24, 96], |it| {
        it.value() * own(it.at[0] * 3 + it.at[1] / 32)
    });
}

#[test]
fn maps_of_indices() {
    let moved = |name, says, source: fn(usize, usize) -> [usize; 2]| {
        finds(name, says, &[48, 64], |it| {
            it.value_at(&source(it.at[0], it.at[1]))
        });
    };
    moved("displaced", "[1, -20]", |i, j| {
        [(i + 47) % 48, (j + 20) % 64]
    });
    moved("displaced", "[32, 0]", |i, j| [i % 32, j]);
    moved("slices_moved", "axis 0 is reversed", |i, j| [47 - i, j]);
    moved("slices_moved", "[0, 2, 1, 3]", |i, j| {
        [i, j / 4 * 4 + [0, 2, 1, 3][j % 4]]
    });
    moved(
        "strided",
        "expected is read with the strides [60, 1]",
        |i, j| [0, 60 * i + j],
    );
    moved("shuffled", "axes [1]", |i, j| [i, j ^ (i % 8 * 8)]);
    moved("shuffled", "axes [0, 1]", |i, j| {
        [(i + j * j) % 48, (j + 7 * ((i + j * j) % 48).pow(2)) % 64]
    });
    finds(
        "strided",
        "actual is read with the strides [1, 80, 8]",
        &[8, 12, 10],
        |it| {
            let index = (it.at[0] * 12 + it.at[1]) * 10 + it.at[2];
            it.value_at(&[index % 8, index / 80, index / 8 % 10])
        },
    );
}

#[test]
fn places() {
    let hit = |name, says, is_hit: fn(usize, usize) -> bool| {
        finds(name, says, &[64, 96], |it| {
            it.garbled_if(is_hit(it.at[0], it.at[1]))
        });
    };
    hit("slices", "3..5, 40..41 of axis 0", |i, _| {
        [3, 4, 40].contains(&i)
    });
    hit("border", "63..64 of axis 0, and 0..1, 95..96", |i, j| {
        i == 63 || j % 95 == 0
    });
    hit("diagonals", "1 ≤ j - i ≤ 2", |i, j| {
        j == i + 1 || j == i + 2
    });
    hit("tiles", "4 aligned tiles of [8, 16]", |i, j| {
        [(0, 1), (2, 3), (5, 0), (7, 5)].contains(&(i / 8, j / 16))
    });
    finds("trend", "fall", &[64, 96], |it| {
        it.value() + bell(it.dice) / (1.0 + it.at[0] as f64 / 4.0)
    });
}

#[test]
fn functions_and_sizes() {
    let shape = &[64, 96];
    finds("function", "on all values", shape, |it| it.value().tanh());
    finds("wrapped", "modulo", shape, |it| it.value().rem_euclid(8.0));
    // A sum of four parts without one is 3/4 of the whole, plus something unrelated to that.
    finds("terms_missing", "sum without 2", shape, |it| {
        0.75 * it.value() + 0.433 * bell(it.dice)
    });
}

fn samples() -> Vec<i16> {
    Vec::from_iter(bells(4096).iter().map(|value| (value * 8000.0) as i16))
}

#[test]
fn flat_signals() {
    let expected = samples();
    let finds = |name, says, bug: &dyn Fn(usize) -> i16| {
        let actual = Vec::from_iter((0..expected.len()).map(bug));
        assert_best(
            &Comparison::new(&expected, &actual).diagnose().unwrap(),
            name,
            says,
        );
    };
    finds("slices_moved", "bit-reversed", &|i| {
        expected[i.reverse_bits() >> (usize::BITS - 12)]
    });
    finds("displaced", "[1000]", &|i| {
        i.checked_sub(1000).map_or(0, |i| expected[i])
    });
    finds("repeating", "0..40 of axis 0, mod 256", &|i| {
        expected[i] / if i % 256 < 40 { 3 } else { 1 }
    });
    finds("bit_flipped", "bit 9", &|i| {
        expected[i] ^ i16::from([5, 90, 700, 2001, 3333].contains(&i)) << 9
    });
    finds("biased", "off by one, up", &|i| {
        expected[i] + (expected[i] & 1)
    });
}

#[test]
fn a_wrap_in_place_of_saturation() {
    let saturated = Vec::from_iter(samples().iter().map(|value| value.saturating_mul(2)));
    let wrapped = Vec::from_iter(samples().iter().map(|value| value.wrapping_mul(2)));
    let diagnosis = Comparison::new(&saturated, &wrapped).diagnose().unwrap();
    assert_best(
        &diagnosis,
        "not_clamped",
        "of -32768 or 32767: this explains all",
    );
}

#[test]
fn masked_scaled_and_complex_values_get_the_further_ideas() {
    let (expected, shape) = (bells(32 * 64), &[32, 64]);
    let codes = Vec::from_iter(expected.iter().map(|value| (value * 30.0).round() as i8));
    let scales = Vec::from_iter((0..64).map(|column| own(column) as f32 / 30.0));
    let codes = View::new(&codes, shape).unwrap();
    let actual = Scaled::per_axis(&codes, 1, &scales).unwrap();
    let mask = Vec::from_iter((0..32 * 64).map(|index| index % 64 <= 2 * (index / 64)));
    let comparison = Comparison::new(&expected, &actual);
    for comparison in [comparison, comparison.mask(&mask)] {
        assert_best(&comparison.diagnose().unwrap(), "slice_scale", "axis 1");
    }

    let spectrum: &[[f32; 2]] = expected.as_chunks().0;
    let mirrored = Vec::from_iter((0..1024).map(|bin| spectrum[(1024 - bin) % 1024]));
    let comparison = Comparison::new(Complex::slice(spectrum), Complex::slice(&mirrored));
    assert_best(&comparison.diagnose().unwrap(), "slices_moved", "-i mod n");
}

#[test]
fn slices_and_residues_move_to_the_origin_of_their_tile() {
    let expected = bells(16 * 64);
    let moved = |is_hit: fn(usize) -> bool| {
        let actual =
            Vec::from_iter((0..16 * 64).map(|i| if is_hit(i % 64) { 9.0 } else { expected[i] }));
        let actual = View::new(&actual, &[16, 64]).unwrap();
        let tile = Comparison::new(&expected, &actual).diagnose().unwrap();
        tile.of_tile_at(&[0, 100], &[16, 200]).unwrap()
    };
    assert_best(
        &moved(|column| column == 3 || column == 8),
        "slices",
        "103..104, 108..109",
    );
    assert_best(
        &moved(|column| column % 16 < 3),
        "repeating",
        "4..7 of axis 1, mod 16",
    );
}

#[test]
fn a_large_array_is_thinned_to_fit_but_counted_whole() {
    let expected = Vec::from_iter((0..1 << 21).map(|index| own(index) as f32));
    let actual = Vec::from_iter((0..1 << 21).map(|i| expected[i] * (i % 1024 + 2) as f32));
    let actual = View::new(&actual, &[2048, 1024]).unwrap();
    let diagnosis = Comparison::new(&expected, &actual).diagnose().unwrap();
    assert_best(
        &diagnosis,
        "slice_scale",
        "axis 1: this explains all 2097152",
    );
}

#[test]
fn rounding_in_rows_of_many_sizes_has_no_pattern() {
    let dice = &mut Dice::seeded(12);
    for dtype in [DType::F32, DType::F16, DType::Bf16] {
        let mut run = Run::new(Signal::Bell, dtype, &[32, 128], dice);
        for side in [&mut run.expected, &mut run.actual] {
            let rows = side.chunks_mut(128).step_by(11);
            rows.flatten().for_each(|value| *value *= 200.0);
        }
        let found = causes(&run.diagnose(TIGHT));
        assert!(
            matches!(found[..], [Cause::Noise | Cause::Unexplained]),
            "{run}: {found:?}"
        );
    }
}
