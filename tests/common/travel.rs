//! Holding tiles to one pass, and the binary form to the values that it stands for.

use super::array::{Array, Layout, coordinates};
use super::case::Outcome;
use super::compound::{Case, Side};
use super::dice::Dice;
use super::subject::Types;
use super::{backends, compound, generate};
use std::fmt::Debug;
use std::ops::Range;
use ulpcmp::wire::{Defect, MAX_BYTES, Record, Wire};
use ulpcmp::{
    Accumulator, Chunk, Dynamic, Error, Gate, GateVerdict, NormAccumulator, Norms,
    OutcomeAccumulator, Report, Rules, Tiled, Tolerance, View,
};

pub type Reports = Accumulator<Dynamic, Dynamic>;
pub type Sums = NormAccumulator<Dynamic, Dynamic>;

pub fn encoded(value: &impl Wire) -> Vec<u8> {
    value.encode(&mut [0; MAX_BYTES]).unwrap().to_vec()
}

pub fn travelled<T: Wire + Debug>(value: &T) -> T {
    T::decode(&encoded(value)).unwrap_or_else(|error| panic!("{error}: {value:?}"))
}

pub fn assert_travels(Outcome { report, norms, .. }: &Outcome) {
    assert_eq!(travelled(report), *report);
    assert!(norms.iter().all(|norms| travelled(norms) == *norms));
}

/// A case of plain, scaled or complex values.
pub fn any_case(dice: &mut Dice, most: usize) -> Case {
    if dice.one_in(2) {
        return compound::generate::case(dice, most);
    }
    let types = generate::run_time_types(dice);
    plain_case(dice, types, most)
}

pub fn plain_case(dice: &mut Dice, types: &'static Types, most: usize) -> Case {
    let len = generate::len(dice, most);
    let (plain, shape) = (generate::case(dice, types, len), generate::shape(dice, len));
    let side = |array: &Array| Side {
        codes: shaped(array, &shape),
        imaginary: None,
        scaling: None,
    };
    Case {
        expected: side(&plain.expected),
        actual: side(&plain.actual),
        rule: plain.rule,
        mask: plain.mask.map(|mask| mask.selected),
        ignore_below: plain.ignore_below,
        bounds: None,
        excuses: plain.excuses,
        budget: plain.budget.map(|(_, limit)| (dice.below(9) as u64, limit)),
    }
}

fn shaped(array: &Array, shape: &[usize]) -> Array {
    let shape = Some(shape.to_vec());
    Array::new(
        array.format,
        &array.codes,
        Layout {
            shape,
            ..Layout::default()
        },
    )
}

pub type Tile = Vec<Range<usize>>;

/// Cuts a box in two at random, and so on. The tiles need not line up.
pub fn cut(dice: &mut Dice, tile: Tile, depth: usize, tiles: &mut Vec<Tile>) {
    if depth == 0 || tile.is_empty() || dice.one_in(5) {
        return tiles.insert(dice.below(tiles.len() + 1), tile);
    }
    let axis = dice.below(tile.len());
    let at = tile[axis].start + dice.below(tile[axis].len() + 1);
    for part in [tile[axis].start..at, at..tile[axis].end] {
        let mut half = tile.clone();
        half[axis] = part;
        cut(dice, half, depth - 1, tiles);
    }
}

pub fn case_of(whole: &Case, tile: &Tile) -> Case {
    let is_inside = |&index: &usize| {
        (coordinates(whole.actual.shape(), index).iter().zip(tile))
            .all(|(at, range)| range.contains(at))
    };
    let mut case = whole.of_indices(&Vec::from_iter((0..whole.len()).filter(is_inside)));
    let shape = Vec::from_iter(tile.iter().map(Range::len));
    for side in [&mut case.expected, &mut case.actual] {
        let mut arrays = vec![&mut side.codes];
        arrays.extend(&mut side.imaginary);
        if let Some(scaling) = &mut side.scaling {
            scaling.block = vec![1; shape.len()];
            arrays.extend(
                [&mut scaling.scales]
                    .into_iter()
                    .chain(&mut scaling.zero_points),
            );
        }
        arrays
            .into_iter()
            .for_each(|array| *array = shaped(array, &shape));
    }
    case
}

pub fn empty_streams(dice: &mut Dice, case: &Case) -> (Reports, Sums) {
    let (tolerance, backend) = (case.rule.tolerance(), dice.pick(backends()));
    let (type_e, type_a) = (case.expected.value_type(), case.actual.value_type());
    let reports = Accumulator::of_types(type_e, type_a, tolerance).backend(backend);
    (
        case.budget().into_iter().fold(reports, Accumulator::budget),
        NormAccumulator::of_types(type_e, type_a)
            .tolerance(tolerance)
            .backend(backend),
    )
}

/// Random tiles go to parts on random back ends, which travel and are merged in a random tree.
pub fn assert_tiles_are_one_pass(dice: &mut Dice, case: &Case) {
    if case.len() == 0 {
        return;
    }
    let (shape, mut tiles) = (case.actual.shape(), Vec::new());
    cut(
        dice,
        shape.iter().map(|&extent| 0..extent).collect(),
        4,
        &mut tiles,
    );
    let mut parts = Vec::from_iter((0..=dice.below(5)).map(|_| {
        let (reports, sums) = empty_streams(dice, case);
        (reports.tiled(shape), sums.tiled(shape))
    }));
    for tile in &tiles {
        let (origin, number) = (
            Vec::from_iter(tile.iter().map(|range| range.start)),
            dice.below(parts.len()),
        );
        let (reports, sums) = &mut parts[number];
        case_of(case, tile)
            .with_chunk(|chunk| {
                reports
                    .update_chunk(&origin, chunk)
                    .and(sums.update_chunk(&origin, chunk))
            })
            .unwrap();
        if dice.one_in(3) {
            (*reports, *sums) = (travelled(reports), travelled(sums));
        }
    }
    while parts.len() > 1 {
        let (reports, sums) = parts.swap_remove(dice.below(parts.len()));
        let number = dice.below(parts.len());
        parts[number]
            .0
            .merge(&travelled(&reports))
            .and(parts[number].1.merge(&travelled(&sums)))
            .unwrap();
    }
    let ((reports, sums), backend) = (&parts[0], dice.pick(backends()));
    let (report, norms) = case.run(backend, |whole| (whole.report().unwrap(), whole.norms()));
    assert_eq!(reports.report().unwrap(), report, "{tiles:?} of {case:?}");
    assert_eq!(reports.check(), report.check());
    match (sums.norms(), norms) {
        (Ok(found), Ok(wanted)) => assert_near(&found, &wanted),
        (found, wanted) => assert_eq!(found, wanted),
    }
}

fn assert_near(found: &Norms, wanted: &Norms) {
    let exact = |it: &Norms| {
        (
            it.finite_pairs(),
            it.non_finite_passes(),
            it.non_finite_failures(),
            it.diff().linf(),
        )
    };
    assert_eq!(exact(found), exact(wanted));
    for figure in [Norms::rel_l1, Norms::rel_l2] {
        let (found, wanted) = (figure(found), figure(wanted));
        assert!(
            found == wanted || (found - wanted).abs() <= 4e-12 * wanted + 1e-320,
            "{found} is not {wanted}"
        );
    }
}

/// The bytes of every kind of value, for one case.
pub fn frames(dice: &mut Dice, case: &Case) -> Vec<Vec<u8>> {
    let ((mut reports, mut sums), shape) = (empty_streams(dice, case), case.actual.shape());
    let (mut tiled_reports, mut tiled_sums) =
        (reports.clone().tiled(shape), sums.clone().tiled(shape));
    let origin = &vec![0; shape.len()];
    case.with_chunk(|chunk| {
        reports.update_chunk(chunk)?;
        sums.update_chunk(chunk)?;
        tiled_reports.update_chunk(origin, chunk)?;
        tiled_sums.update_chunk(origin, chunk)
    })
    .unwrap();
    let mut frames = vec![
        encoded(&tiled_reports.report().unwrap()),
        encoded(&reports),
        encoded(&sums),
        encoded(&tiled_reports),
        encoded(&tiled_sums),
    ];
    frames.extend(sums.norms().iter().map(encoded));
    frames
}

/// Gives a frame its right length and checksum. This CRC-32 shares no code with the crate's.
pub fn sealed(mut frame: Vec<u8>) -> Vec<u8> {
    let len = frame.len() as u16;
    frame[6..10].copy_from_slice([len, !len].map(u16::to_le_bytes).as_flattened());
    let (covered, checksum) = frame.split_last_chunk_mut().unwrap();
    let step = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = covered
        .iter()
        .fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    *checksum = (!crc).to_le_bytes();
    frame
}

/// Changes a few bytes or words of a frame's payload, and seals it again.
pub fn forged(dice: &mut Dice, mut frame: Vec<u8>) -> Vec<u8> {
    for _ in 0..=dice.below(3) {
        let at = 10 + dice.below(frame.len() - 14);
        let end = (at + 8).min(frame.len() - 4);
        match dice.below(5) {
            0 => frame[at] ^= 1 << dice.below(8),
            1 => frame[at] = dice.bits() as u8,
            2 => frame[at] = frame[at].wrapping_add_signed(dice.around(1) as i8),
            3 => frame[at..end].fill(0),
            _ => frame[at..end].fill(u8::MAX),
        }
    }
    sealed(frame)
}

/// Whatever decodes is a value like any other: it has these very bytes, prints, and can go on. Returns whether any did.
pub fn assert_harmless(bytes: &[u8]) -> bool {
    fn decoded<T: Wire>(bytes: &[u8], try_out: impl FnOnce(T)) -> bool {
        let value = T::decode(bytes).inspect_err(|error| assert_eq!(error.kind(), "undecodable"));
        value
            .inspect(|value| assert_eq!(encoded(value), bytes))
            .map(try_out)
            .is_ok()
    }
    let print = |report: Report| {
        assert_eq!(report.to_string().starts_with("PASSED"), report.passed());
        assert!(
            report.passed()
                || report.failures() > 0
                || report.check().unwrap_err().mismatch().is_none()
        );
    };
    let print_norms = |norms: Norms| {
        assert!(!format!("{norms}").replace("a NaN", "").contains("NaN"));
        assert_eq!(norms.gate(Gate::MaxNmse(0.0)).is_ok(), norms.nmse() == 0.0);
    };
    let judge = |(_, record): (u64, Record)| {
        if let Record::Test(_, test) = record {
            let holds = |gate: GateVerdict| gate.figure() >= gate.gate().limit();
            match test.check() {
                Ok(()) => assert!(test.pairs > 0 && test.gate().is_none_or(holds)),
                Err(error) => assert!(error.is_failure() && !error.to_string().is_empty()),
            }
        }
    };
    macro_rules! stream {
        ($type:ty, $result:ident, $print:ident) => {
            decoded(bytes, |mut stream: $type| {
                stream.$result().into_iter().for_each($print);
                _ = stream.merge(&stream.clone());
                stream.$result().into_iter().for_each($print);
            })
        };
    }
    decoded(bytes, print)
        | decoded(bytes, print_norms)
        | decoded(bytes, judge)
        | stream!(Reports, report, print)
        | stream!(Sums, norms, print_norms)
        | stream!(Tiled<Reports>, report, print)
        | stream!(Tiled<Sums>, norms, print_norms)
}

/// The rules and the parts of a stream whose last parts are slices, with a baseline and a correlation.
pub fn sliced_stream() -> (Rules, Vec<Vec<u8>>) {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.each_slice = Some(0);
    rules.set_gate(Gate::MinPearson(0.9));
    rules.set_gate(Gate::MaxL2Ratio(2.0));
    let values = [
        [1f32, 2.0, 4.0, -1.0, 0.5, 3.0],
        [1.0, 2.25, 4.0, 3.0, 0.5, -1.0],
        [1.0, 2.5, 4.0, -1.0, 0.5, 2.0],
    ];
    let [e, a, baseline] = values.each_ref().map(|it| View::new(it, &[2, 3]).unwrap());
    let (chunk, mut parts) = (&Chunk::new(&e, &a), Vec::new());
    let mut stream = OutcomeAccumulator::new(&rules, chunk, Some(&baseline), None);
    stream.update(&[], chunk, Some(&baseline)).unwrap();
    stream
        .encode(&mut |part| parts.push(part.to_vec()))
        .unwrap();
    (rules, parts)
}

/// The rules and the parts of a stream whose last part has its rows of logits.
pub fn stream_of_logits() -> (Rules, Vec<Vec<u8>>) {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MaxKl(0.25));
    let [e, a] =
        [&[1f32, 2.0, 0.0, 1.0], &[1f32, 2.0, 1.0, 0.0]].map(|it| View::new(it, &[2, 2]).unwrap());
    let (chunk, mut parts) = (&Chunk::new(&e, &a), Vec::new());
    let mut stream = OutcomeAccumulator::new(&rules, chunk, None, None);
    stream.update(&[], chunk, None).unwrap();
    stream
        .encode(&mut |part| parts.push(part.to_vec()))
        .unwrap();
    (rules, parts)
}

/// With these bytes as its last part, a stream is refused, or gives an outcome that prints.
pub fn assert_harmless_end((rules, parts): (Rules, Vec<Vec<u8>>), bytes: &[u8]) {
    let mut parts = Vec::from_iter(parts.iter().map(Vec::as_slice));
    *parts.last_mut().unwrap() = bytes;
    match OutcomeAccumulator::<f32, f32>::decode(&rules, &parts) {
        Ok(stream) => stream.outcome().iter().for_each(|outcome| {
            assert_eq!(outcome.to_string().starts_with("PASSED"), outcome.passed());
        }),
        Err(error) => assert_eq!(error.kind(), "undecodable"),
    }
}

pub fn defect<T: Debug>(result: Result<T, Error>) -> Defect {
    match result {
        Err(Error::Undecodable { defect, .. }) => defect,
        other => panic!("{other:?}"),
    }
}
