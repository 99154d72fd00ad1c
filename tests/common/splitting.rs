//! Holding cuts, merges and threads to one pass.

use super::array::{Array, Layout, Operand};
use super::backends;
use super::case::{Selection, pack};
use super::dice::Dice;
use super::format::Described;
use super::generate::{self, BLOCK, GROUP, SEGMENT};
use super::layouts::is_row_major;
use super::oracle::Sums;
use super::subject::{Entry, Mask, Request, Types, with_element_options, with_whole_options};
use ulpcmp::{
    Accumulator, Backend, Chunk, ComparableTo, Error, F8E4M3, Item, NormAccumulator, Norms, Report,
    U4, bf16, f16,
};

type Results = (Report, Result<Norms, Error>);

/// Streams the chunks of each part, and merges part `i + 1` into part `i` for each `i` of `merges`.
type Stream = fn(&Request, &[Vec<Request>], &[usize]) -> Results;

fn typed_stream<E: Described, A: Described + ComparableTo<E>>(
    whole: &Request,
    parts: &[Vec<Request>],
    merges: &[usize],
) -> Results {
    let empty = (
        Accumulator::<E, A>::new(whole.tolerance),
        NormAccumulator::new(),
    );
    stream(empty, whole, parts, merges)
}

fn run_time_stream(whole: &Request, parts: &[Vec<Request>], merges: &[usize]) -> Results {
    let [e, a]: [ulpcmp::DType; 2] =
        [whole.expected, whole.actual].map(|side| side.format.name.parse().unwrap());
    let empty = (
        match whole.has_default_check {
            true => whole.rules().accumulator(e, a),
            false => Accumulator::of_types(e, a, whole.tolerance),
        },
        NormAccumulator::of_types(e, a),
    );
    stream(empty, whole, parts, merges)
}

fn stream<E: Item, A: Entry<E>>(
    (mut reports, norms): (Accumulator<E, A>, NormAccumulator<E, A>),
    whole: &Request,
    parts: &[Vec<Request>],
    merges: &[usize],
) -> Results {
    with_whole_options!(reports, whole);
    let norms = norms.tolerance(whole.tolerance).backend(whole.backend);
    let mut streams = vec![(reports, norms); parts.len()];
    for (chunks, (reports, norms)) in parts.iter().zip(&mut streams) {
        for request in chunks {
            A::inputs(request, |expected, actual| {
                let bounds = request.typed_bounds();
                let mut chunk = Chunk::new(expected, actual);
                with_element_options!(chunk, request, bounds);
                reports.update_chunk(&chunk).unwrap();
                norms.update_chunk(&chunk).unwrap();
            });
        }
    }
    for &into in merges {
        let later = streams.remove(into + 1);
        streams[into].0.merge(&later.0).unwrap();
        streams[into].1.merge(&later.1).unwrap();
    }
    let (reports, norms) = &streams[0];
    let report = reports.report().unwrap();
    assert_eq!(reports.check(), report.check());
    (report, norms.norms())
}

macro_rules! streams {
    ($($expected:ty, $actual:ty);*) => {
        &[$((<$expected>::DESCRIPTION.name, <$actual>::DESCRIPTION.name, typed_stream::<$expected, $actual>)),*]
    };
}

/// The accumulators have no code of their own for any type, so a sample serves.
const STREAMS: &[(&str, &str, Stream)] =
    streams!(f32, f32; f64, f64; f64, f32; f32, bf16; f16, f16; f32, F8E4M3; U4, U4; f64, i64);

/// Cuts a case of up to about `most` pairs into chunks, and perhaps into parts that are merged.
/// Typed accumulators and run-time ones must agree in every bit.
pub fn assert_stream_is_one_pass(dice: &mut Dice, most: usize) {
    let (expected, actual, typed) = dice.pick(STREAMS);
    assert_cuts_change_nothing(
        dice,
        most,
        Types::named(expected, actual),
        &[typed, run_time_stream],
    );
}

/// The same for the pairs of types that only the run-time entry has, too.
pub fn assert_run_time_stream_is_one_pass(dice: &mut Dice, most: usize) {
    let types = generate::run_time_types(dice);
    assert_cuts_change_nothing(dice, most, types, &[run_time_stream]);
}

/// All of a report but its coordinates.
fn without_shape(report: &Report) -> impl PartialEq + std::fmt::Debug {
    let place = |pair: ulpcmp::Mismatch| (pair.index(), pair.expected_bits(), pair.actual_bits());
    let peaks = [report.max_abs(), report.max_rel(), report.max_ulp_error()];
    (
        report
            .check()
            .map_err(|error| (error.kind(), error.mismatch().map(place))),
        [
            report.compared(),
            report.masked_out(),
            report.failures(),
            report.excused(),
            report.actual_zeros(),
        ],
        [
            report.expected_nans(),
            report.actual_nans(),
            report.expected_infinities(),
            report.actual_infinities(),
        ],
        Vec::from_iter(
            report
                .first_failures()
                .chain(report.worst_failure())
                .map(place),
        ),
        peaks.map(|peak| peak.map(|peak| (peak.value(), place(peak.pair())))),
        report
            .max_ulps()
            .map(|peak| (peak.value(), place(peak.pair()))),
    )
}

fn assert_cuts_change_nothing(
    dice: &mut Dice,
    most: usize,
    types: &'static Types,
    streams: &[Stream],
) {
    let len = if most > SEGMENT {
        most - dice.below(BLOCK)
    } else {
        generate::len(dice, most)
    };
    let mut case = generate::case(dice, types, len).flattened();
    // A typed stream has the default check only with the default tolerance.
    case.has_default_check &= types.are_run_time();
    let cut = |dice: &mut Dice| {
        let (anywhere, unit) = (
            dice.below(len + 1),
            dice.pick(&[1, 1, GROUP, BLOCK, SEGMENT]),
        );
        (anywhere
            .next_multiple_of(unit)
            .saturating_add_signed(dice.around(1) as isize))
        .min(len)
    };
    let mut ends: Vec<_> = (0..dice.below(9))
        .map(|_| cut(dice))
        .chain([0, len])
        .collect();
    ends.sort_unstable();

    let (mut parts, has_merges) = (vec![Vec::new()], dice.one_in(2));
    for ends in ends.windows(2) {
        while has_merges && parts.len() < 8 && dice.one_in(3) {
            parts.push(Vec::new());
        }
        let shape = generate::shape(dice, ends[1] - ends[0]);
        let chunk = case.part(ends[0]..ends[1], &mut || {
            generate::layout(dice, Some(&shape))
        });
        parts.last_mut().unwrap().push(chunk);
    }
    let merges: Vec<_> = (1..parts.len())
        .rev()
        .map(|seams| dice.below(seams))
        .collect();

    let mut sides = parts
        .iter()
        .flatten()
        .flat_map(|chunk| [&chunk.expected, &chunk.actual]);
    let keeps_order = merges.is_empty() && sides.all(|side| is_row_major(&side.layout));

    let whole = case.request(Backend::Reference);
    let (mut report, mut norms) = whole.run(|it| (it.report().unwrap(), it.norms()));
    if types.are_run_time() {
        // An operand always has a shape, and a stream never.
        let (uncut, _) = run_time_stream(&whole, &[vec![whole]], &[]);
        assert_eq!(without_shape(&uncut), without_shape(&report), "{case:?}");
        report = uncut;
    }
    for &backend in backends() {
        let requests = parts
            .iter()
            .map(|chunks| chunks.iter().map(|chunk| chunk.request(backend)).collect());
        let requests = Vec::from_iter(requests);
        let run = |stream: &Stream| stream(&whole.on(backend), &requests, &merges);
        let found = run(&streams[0]);
        for other in &streams[1..] {
            assert_eq!(run(other), found, "{backend}: {case:?}");
        }
        // A merge or a layout may change the last bits of a sum, but in the same way on every back end.
        if backend == Backend::Reference && found.1 != norms && !keeps_order {
            Sums::of(&case).assert_norms(&found.1, &case);
            norms = found.1.clone();
        }
        assert_eq!(
            found,
            (report.clone(), norms.clone()),
            "{backend}, cut at {ends:?}: {case:?}"
        );
    }
}

#[cfg(feature = "std")]
pub use generate::LEAST_FOR_THREADS;

/// Stretches a case to a length that threads share, by repeating each pair with a stride of 0.
#[cfg(feature = "std")]
pub fn assert_threads_are_one_pass(dice: &mut Dice) {
    let types = generate::types(dice);
    assert_threads_are_one_pass_in(dice, types);
}

#[cfg(feature = "std")]
pub fn assert_threads_are_one_pass_in(dice: &mut Dice, types: &'static Types) {
    let len = 100 + dice.below(100);
    let case = generate::case(dice, types, len).flattened();
    assert_stretched_is_one_pass(dice, case);
}

/// The same for a given case of plain slices.
#[cfg(feature = "std")]
pub fn assert_stretched_is_one_pass(dice: &mut Dice, mut case: super::case::Case) {
    use {super::gated, ulpcmp::Dynamic};
    let len = case.len();
    // A predicate would be asked millions of times, and so would the judge about pairs on their bounds.
    case.excuses = false;
    if let Some(bounds) = &mut case.bounds {
        *bounds = Array::flat(bounds.format, &vec![bounds.format.near(0.3); len]);
    }
    let repeats = (LEAST_FOR_THREADS + dice.below(LEAST_FOR_THREADS * 3 / 4)).div_ceil(len);
    let layout = Layout {
        shape: Some(vec![len, repeats]),
        strides: Some(vec![1, 0]),
        ..Layout::default()
    };
    let stretch_mask = |mask: &Selection| {
        let runs: Vec<_> = mask
            .selected
            .iter()
            .map(|&selected| [selected].repeat(repeats))
            .collect();
        pack(&runs.concat(), false)
    };
    let (mask, short) = (
        case.mask.as_ref().map(stretch_mask),
        case.request(Backend::Reference),
    );
    let long = Request {
        expected: Operand {
            layout: &layout,
            ..short.expected
        },
        actual: Operand {
            layout: &layout,
            ..short.actual
        },
        bounds: short.bounds.map(|bounds| Operand {
            layout: &layout,
            ..bounds
        }),
        mask: mask.as_deref().map(Mask::Bits),
        backend: Backend::detect(),
        ..short
    };
    let results = |threads| {
        Request { threads, ..long }.run(|it| {
            let mut bits = vec![0xa5; (len * repeats).div_ceil(8)];
            let count = it.failure_mask(&mut bits).unwrap();
            (
                (
                    it.report().unwrap(),
                    it.norms(),
                    it.check(),
                    it.gate(case.gate),
                    count,
                ),
                bits,
            )
        })
    };
    let threads = dice.pick(&[2, 3, 0, 64]);
    let (alone, shared) = (results(1), results(threads));
    assert_eq!(shared.0, alone.0, "{threads} threads: {case:?}");
    assert!(
        shared.1 == alone.1,
        "failure masks differ on {threads} threads: {case:?}"
    );

    let landmarks = |report: &Report, scale: u64| {
        let landmarks = [
            Some(report.compared()),
            Some(report.failures()),
            report.first_failure().map(|first| first.index()),
            report.worst_failure().map(|worst| worst.index()),
            report.max_abs().map(|peak| peak.index()),
            report.max_ulps().map(|peak| peak.index()),
        ];
        landmarks.map(|landmark| Some(landmark? * scale))
    };
    let (report, norms, ..) = shared.0;
    assert_eq!(
        landmarks(&report, 1),
        landmarks(&short.report(), repeats as u64),
        "{case:?}"
    );
    Sums::repeated(&case, repeats as u64).assert_norms(&norms, &case);

    // Gates on so many pairs take seconds.
    if dice.one_in(2) {
        return;
    }
    let mut rules = gated::with_gates(dice, long.rules(), 2);
    let trusted = gated::baseline(dice, &rules, &case.actual, Layout::default());
    let trusted = trusted.as_ref().map(|it| {
        Operand {
            layout: &layout,
            ..it.operand()
        }
        .at_run_time(None)
        .unwrap()
    });
    Dynamic::inputs(&long, |expected, actual| {
        let (mut chunk, bounds) = (Chunk::new(expected, actual), long.typed_bounds());
        with_element_options!(chunk, long, bounds);
        let [alone, shared] =
            [(1, chunk), (threads, chunk.heartbeat(|| ()))].map(|(threads, chunk)| {
                rules.threads = threads;
                rules
                    .run(&chunk, trusted.as_ref().map(|it| it as _))
                    .map(gated::bits)
            });
        assert_eq!(shared, alone, "{rules:?}: {case:?}");
    });
}
