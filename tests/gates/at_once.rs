//! `Rules` sum all the slices at once, in memory and in streams. `Gating::gate` takes them one at a time.

use crate::dice::Dice;
use std::ops::Range;
use ulpcmp::{
    Backend, Chunk, DType, Dynamic, Error, Gate, Input, Layout, Operand, Outcome,
    OutcomeAccumulator, Rules, Scaled, Tolerance, bf16,
};

type Stream = OutcomeAccumulator<Dynamic, Dynamic>;
type Baseline<'a> = Option<&'a dyn Input<Dynamic>>;

/// Runs of every length, among few and many slices.
const SHAPES: [[usize; 3]; 7] = [
    [1, 3, 9001],
    [9, 70, 1],
    [700, 3, 1],
    [5, 4, 130],
    [40, 9, 7],
    [2, 17_000, 2],
    [3, 600, 64],
];

#[derive(Debug)]
struct Case {
    shape: [usize; 3],
    types: [DType; 2],
    /// For each side, whether it lies in column-major order.
    are_transposed: [bool; 2],
    offset: f64,
    /// What is planted, and in one pair of how many.
    special: ([f64; 2], usize),
    has_mask: bool,
    rules: Rules,
    seed: u64,
}

impl Case {
    fn new(dice: &mut Dice) -> Self {
        use DType::{Bf16, F32, F64, I8};
        let gate = dice.pick(&[
            Gate::MaxRelL2(0.05),
            Gate::MaxRelLinf(0.05),
            Gate::MinCosine(0.999),
            Gate::MinPearson(0.999),
            Gate::MinPearson(0.999),
            Gate::MaxL2Ratio(1.0),
            Gate::MaxLinfRatio(1.0),
        ]);
        let mut rules = Rules::new(Tolerance::ANY_FINITE.nan_equal());
        rules.set_gate(gate);
        rules.each_slice = dice.pick(&[None, Some(0), Some(1), Some(1), Some(-1)]);
        rules.ignore_below = dice.one_in(4).then_some(-1.5);
        let (low, nan) = (f64::NEG_INFINITY, f64::NAN);
        let special = dice.pick(&[[0.0; 2], [low; 2], [nan; 2], [1.0, nan], [1e-200, 0.0]]);
        Self {
            shape: dice.pick(&SHAPES),
            types: dice.pick(&[[F32, Bf16], [F32, F32], [F64, F64], [F32, I8]]),
            are_transposed: dice.pick(&[[false; 2], [false; 2], [true; 2], [false, true]]),
            offset: dice.pick(&[0.0, 0.0, 20.0]),
            special: (special, dice.pick(&[3, 5000])),
            has_mask: dice.one_in(4),
            rules,
            seed: dice.bits(),
        }
    }

    /// The expected, the actual and the trusted value at a place, and whether the mask has it.
    fn at(&self, [plane, row, column]: [usize; 3]) -> ([f64; 3], bool) {
        let dice = &mut Dice::seeded(self.seed ^ (plane << 24 | row << 15 | column) as u64);
        let value = self.offset + 4.0 * dice.fraction() - 2.0;
        let [actual, trusted] = [0; 2].map(|_| value + dice.fraction() / 8.0);
        match (self.special, dice.one_in(self.special.1)) {
            (([e, a], _), true) => ([e, a, e], true),
            _ => ([value, actual, trusted], !dice.one_in(3)),
        }
    }

    fn with<T>(
        &self,
        tile: &[Range<usize>; 3],
        work: impl FnOnce(&Chunk<Dynamic, Dynamic>, Baseline) -> T,
    ) -> T {
        let shape = tile.each_ref().map(ExactSizeIterator::len);
        let strides = [
            [shape[1] * shape[2], shape[2], 1],
            [1, shape[0], shape[0] * shape[1]],
        ];
        let pairs = |strides: [usize; 3]| {
            let place = move |index| {
                [0, 1, 2].map(|axis| tile[axis].start + index / strides[axis] % shape[axis])
            };
            (0..shape.iter().product()).map(move |index: usize| self.at(place(index)))
        };
        let sides = [0, 1, 2].map(|side| {
            let dtype = self.types[side % 2];
            let strides = strides[usize::from(self.are_transposed[side % 2])];
            let bytes = pairs(strides).flat_map(|(values, _)| match dtype {
                DType::F64 => values[side].to_le_bytes().to_vec(),
                DType::F32 => (values[side] as f32).to_le_bytes().to_vec(),
                DType::Bf16 => bf16::from_f64(values[side]).to_le_bytes().to_vec(),
                _ => vec![(values[side] / 0.2).round() as i8 as u8],
            });
            (
                dtype,
                Vec::from_iter(bytes),
                strides.map(usize::cast_signed),
            )
        });
        let [expected, actual, trusted] = sides.each_ref().map(|(dtype, bytes, strides)| {
            Operand::new(*dtype, bytes, Layout::new(&shape).strides(strides)).unwrap()
        });
        let scales = vec![0.2f32; shape[0].div_ceil(2) * shape[1] * shape[2].div_ceil(5)];
        let (scaled, mask) = (
            Scaled::blocks(&actual, &[2, 1, 5], &scales),
            Vec::from_iter(pairs(strides[0]).map(|pair| pair.1)),
        );
        let chunk = match &scaled {
            Ok(scaled) => Chunk::new(&expected, scaled),
            Err(_) => Chunk::new(&expected, &actual),
        };
        let baseline = self
            .rules
            .gates()
            .any(Gate::needs_baseline)
            .then_some(&trusted as _);
        work(
            &if self.has_mask {
                chunk.mask(&mask)
            } else {
                chunk
            },
            baseline,
        )
    }
}

/// The figure, with the number of slices, of those that fail, and the worst.
fn summary(verdict: Result<f64, Error>) -> Result<(f64, [usize; 3]), &'static str> {
    match verdict {
        Ok(measured) | Err(Error::GateFailed { measured, .. }) => Ok((measured, [0; 3])),
        Err(Error::SlicesFailed {
            measured,
            slices,
            failed,
            worst,
            ..
        }) => Ok((measured, [slices, failed, worst])),
        Err(refusal) => Err(refusal.kind()),
    }
}

fn of_gate(outcome: Result<Outcome, Error>) -> Result<f64, Error> {
    let verdict = *outcome?.gates().next().unwrap();
    verdict.check().map(|()| verdict.figure())
}

#[track_caller]
fn assert_close(
    found: Result<f64, Error>,
    wanted: Result<f64, Error>,
    case: &impl std::fmt::Debug,
) {
    let (found, wanted) = (summary(found), summary(wanted));
    let is_same = match (found, wanted) {
        // Two pairs correlate by ±1, so which of those slices is the worst is a matter of rounding.
        (Ok((found, own)), Ok((wanted, other))) => {
            let is_near =
                found.total_cmp(&wanted).is_eq() || (found - wanted).abs() <= 1e-12 * wanted.abs();
            is_near && own[..2] == other[..2] && (own[2] == other[2] || wanted < -0.999_999)
        }
        _ => found == wanted,
    };
    assert!(is_same, "{found:?}, not {wanted:?}: {case:?}");
}

fn stored(stream: &Stream) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    stream
        .encode(&mut |frame| frames.push(frame.to_vec()))
        .unwrap();
    frames
}

fn restored(rules: &Rules, frames: &[Vec<u8>]) -> Result<Stream, Error> {
    Stream::decode(rules, &Vec::from_iter(frames.iter().map(Vec::as_slice)))
}

#[test]
fn all_at_once_and_in_streams_they_have_the_figures_that_they_have_alone() {
    let (dice, mut failures) = (&mut Dice::seeded(7), 0);
    let effort = std::env::var("RUST_ULPCMP_EFFORT").map_or(100, |text| text.parse().unwrap());
    let cases: usize = 120 * effort / 100;
    for _ in 0..cases {
        let case = &Case::new(dice);
        let (rules, gate) = (&case.rules, case.rules.gates().next().unwrap());
        let whole = case.shape.map(|extent| 0..extent);
        let wanted = case.with(&whole, |chunk, baseline| {
            let comparison = rules.comparison(chunk);
            let gating =
                baseline.map_or(comparison.gating(), |trusted| comparison.baseline(trusted));
            let axis = rules.each_slice.map(|axis| axis.rem_euclid(3) as usize);
            let wanted = axis
                .map_or(gating, |axis| gating.each_slice(axis))
                .gate(gate);
            let found = of_gate(rules.run(chunk, baseline));
            assert_close(found.clone(), wanted.clone(), case);
            let mut other = *rules;
            other.backend = dice.pick(&Vec::from_iter(Backend::available()));
            assert_eq!(
                format!("{:?}", of_gate(other.run(chunk, baseline))),
                format!("{found:?}"),
                "{case:?}"
            );
            wanted
        });
        failures += usize::from(wanted.is_err());

        // Tiles along any axis, last one first; or chunks in order.
        let (axis, is_tiled) = dice.pick(&[(0, false), (0, true), (1, true), (2, true)]);
        let (cut, mut total) = (dice.below(case.shape[axis] + 1), None::<Stream>);
        let mut ranges = [0..cut, cut..case.shape[axis]];
        ranges.rotate_left(usize::from(is_tiled));
        let in_parts = dice.one_in(2);
        for range in ranges {
            let mut tile = whole.clone();
            tile[axis] = range;
            let origin = Vec::from_iter(tile.iter().filter(|_| is_tiled).map(|range| range.start));
            case.with(&tile, |chunk, baseline| {
                let empty = Stream::new(rules, chunk, baseline, is_tiled.then_some(&case.shape));
                let mut part = total.take_if(|_| !in_parts).unwrap_or(empty);
                part.update(&origin, chunk, baseline).unwrap();
                let part = restored(rules, &stored(&part)).unwrap();
                match &mut total {
                    Some(total) => total.merge(&part).unwrap(),
                    None => total = Some(part),
                }
            });
        }
        assert_close(of_gate(total.unwrap().outcome()), wanted, case);
    }
    assert!(
        (cases / 4..=cases * 11 / 12).contains(&failures),
        "{failures}"
    );
}

#[test]
fn threads_change_no_bit_of_a_figure() {
    let dice = &mut Dice::seeded(3);
    let expected = Vec::from_iter((0..4_400_000).map(|_| dice.fraction() as f32));
    let actual = Vec::from_iter(expected.iter().map(|&value| bf16::from_f32(value)));
    let view = ulpcmp::View::new(&expected, &[4400, 1000]).unwrap();
    for (gate, axis) in [
        (Gate::MaxRelL2(0.0), Some(0)),
        (Gate::MaxRelL2(0.0), Some(1)),
        (Gate::MinPearson(1.0), None),
    ] {
        let mut rules = Rules::new(Tolerance::ANY_FINITE);
        rules.set_gate(gate);
        rules.each_slice = axis;
        let [one, all] = [1, 0].map(|threads| {
            rules.threads = threads;
            rules.check(&Chunk::new(&view, &actual), None).unwrap_err()
        });
        assert!(one.is_failure() && one == all, "{one}, {all}");
    }
}

#[test]
fn sums_beyond_f64_do_not_vanish() {
    let expected = vec![3e150; 1 << 23];
    let actual = vec![-3e150; 1 << 23];
    let view = ulpcmp::View::new(&expected, &[1, 1 << 23]).unwrap();
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MaxRelL2(1.0));
    rules.each_slice = Some(0);
    let found = of_gate(rules.run(&Chunk::new(&view, &actual), None));
    assert_eq!(summary(found), Ok((2.0, [1, 1, 0])));
}

#[test]
fn a_stream_correlates_far_from_zero_and_at_any_size() {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MinPearson(1.0));
    for (offset, size) in [(1e15, 1.0), (0.0, 1e300), (1e-290, 1e-300)] {
        let expected = Vec::from_iter(
            (0..5000).map(|index| offset + size * f64::from(index % 13 + index / 1000)),
        );
        let actual = Vec::from_iter((0..5000).map(|index| f64::from(index % 13 + index % 2)));
        let whole = Chunk::new(&expected, &actual);
        let mut stream = OutcomeAccumulator::new(&rules, &whole, None, None);
        for range in [0..1, 1..1500, 1500..5000] {
            let chunk = &Chunk::new(&expected[range.clone()], &actual[range]);
            stream.update(&[], chunk, None).unwrap();
        }
        let wanted = rules.comparison(&whole).pearson().unwrap().unwrap();
        assert!((0.9..0.99).contains(&wanted));
        assert_close(of_gate(stream.outcome()), Ok(wanted), &offset);
    }
}

#[test]
fn a_stream_refuses_slices_that_do_not_fit_or_are_lost() {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MaxRelL2(0.1));
    rules.each_slice = Some(1);
    let [ones, wrong] = [[1u8; 6], [1, 1, 9, 1, 1, 9]];
    let side = |bytes, shape: &[usize]| Operand::new(DType::U8, bytes, Layout::new(shape)).unwrap();
    let (wide, tall, actual) = (
        side(&ones, &[2, 3]),
        side(&ones, &[3, 2]),
        side(&wrong, &[2, 3]),
    );
    let mut stream = Stream::new(&rules, &Chunk::new(&wide, &actual), None, None);
    stream
        .update(&[], &Chunk::new(&wide, &actual), None)
        .unwrap();

    let frames = stored(&stream);
    assert!(
        !restored(&rules, &frames)
            .unwrap()
            .outcome()
            .unwrap()
            .passed()
    );
    let without_last = &frames[..frames.len() - 1];
    assert!(restored(&rules, without_last).is_err());
    assert!(restored(&rules, &[without_last, &frames[2..3]].concat()).is_err());

    let refusal = stream
        .update(&[], &Chunk::new(&tall, &tall), None)
        .unwrap_err();
    assert!(refusal.to_string().contains("the axis of slices") && stream.outcome().is_err());
}
