//! Bytes that every later version must read. A new version adds a file, and never changes one.

use crate::common::travel::{encoded, sliced_stream, stream_of_logits};
use crate::records::golden_run;
use std::fmt::Debug;
use ulpcmp::wire::{self, MAX_BYTES, Record, Wire};
use ulpcmp::{
    Accumulator, Budget, Comparison, Complex, DType, Dynamic, Gate, Layout, NormAccumulator,
    Operand, OutcomeAccumulator, Rules, Scaled, Tolerance, View, bf16, norms,
};

const LINES: &str = concat!(
    include_str!("../vectors/wire-1.txt"),
    include_str!("../vectors/wire-2.txt")
);

/// Holds the line of this `name` to `value`, as `show` sees it, and to the bytes that are written today.
fn assert_golden<T: Wire, S: PartialEq + Debug>(name: &str, value: &T, show: impl Fn(T) -> S) {
    let today = encoded(value);
    let line = LINES
        .lines()
        .find(|line| line.split(' ').next() == Some(name));
    let line = line.unwrap_or_else(|| panic!("the file lacks\n{name} {}", wire::line(&today)));
    let buffer = &mut [0; MAX_BYTES];
    let stored = wire::from_line(line, buffer).unwrap();
    assert_eq!(
        show(T::decode(stored).unwrap()),
        show(T::decode(&today).unwrap()),
        "{name}"
    );
    assert_eq!(stored, today, "{name}");
}

const EXPECTED: [f32; 6] = [0.5, -1.25, f32::NAN, 3.0, 1e-40, 100.0];
const ACTUAL: [f32; 6] = [0.5, -1.5, f32::NAN, f32::INFINITY, 0.0, 90.0];

#[test]
fn plain_report() {
    let actual = ACTUAL.map(bf16::from_f32);
    let view = View::new(&actual, &[2, 3]).unwrap();
    let rule =
        "abs_rel=1e-5:0.016,ulps=2,ulp_error=0.5,rel=0.001,abs=1e-6,both_below=1e-9,nan_equal";
    let comparison = Comparison::new(&EXPECTED, &view).tolerance(rule.parse().unwrap());
    let comparison = comparison
        .budget(Budget::fraction(0.5, Tolerance::abs(1.0)))
        .min_compared(2)
        .max_zero_fraction(0.25);
    assert_golden("report", &comparison.report().unwrap(), |report| report);
}

#[test]
fn scaled_report() {
    let codes = Scaled::per_tensor(&[133u8, 110, 0, 255, 128, 255], 0.1)
        .unwrap()
        .zero_point(128)
        .unwrap();
    let comparison = Comparison::new(&EXPECTED, &codes).tolerance(Tolerance::ulps(1).saturating());
    assert_golden("scaled", &comparison.report().unwrap(), |report| report);
}

#[test]
fn complex_report() {
    let [expected, actual] = [&EXPECTED, &ACTUAL].map(|parts| Complex::slice(parts.as_chunks().0));
    let comparison = Comparison::new(expected, actual)
        .budget(Budget::count(1, Tolerance::rel(0.15).symmetric()));
    assert_golden("complex", &comparison.report().unwrap(), |report| report);
}

#[test]
fn plain_norms() {
    let norms = norms(&[0.1, -1e300, 3.0], &[0.3, -1.5e300, 3.0]).unwrap();
    assert_golden("norms", &norms, |norms| norms);
}

#[test]
fn accumulator() {
    let mut stream = Accumulator::new(Tolerance::BITWISE).total_len(12);
    stream.update(&EXPECTED, &ACTUAL).unwrap();
    assert_golden("accumulator", &stream, |mut stream| {
        stream
            .update(&ACTUAL, &EXPECTED)
            .and(stream.report())
            .unwrap()
    });
}

#[test]
fn norm_accumulator() {
    let mut stream = NormAccumulator::new().tolerance(Tolerance::EXACT.nan_equal().saturating());
    stream
        .update(&[0.1, f64::NAN, 1e200, 7.0], &[0.3, f64::NAN, 1.1e200, 7.5])
        .unwrap();
    assert_golden("norm_accumulator", &stream, |mut stream| {
        stream.update(&[1.0], &[2.0]).and(stream.norms()).unwrap()
    });
}

#[test]
fn tiled_accumulator() {
    let (mut stream, tile) = (
        Accumulator::new(Tolerance::EXACT).tiled(&[2, 6]),
        View::new(&ACTUAL, &[2, 3]).unwrap(),
    );
    stream.update(&[0, 3], &EXPECTED, &tile).unwrap();
    assert_golden("tiled", &stream, |mut stream| {
        stream
            .update(&[0, 0], &EXPECTED, &tile)
            .and(stream.report())
            .unwrap()
    });
}

#[test]
fn tiled_norm_accumulator() {
    let mut stream = NormAccumulator::<f32, i16>::new().tiled(&[3]);
    stream.update(&[1], &[0.25, -7.0], &[0, -8]).unwrap();
    assert_golden("tiled_norms", &stream, |mut stream| {
        stream
            .update(&[0], &[1.0], &[1])
            .and(stream.norms())
            .unwrap()
    });
}

#[test]
fn a_report_that_fails_only_the_default_check() {
    let report = Comparison::new(&[2e-6f32, -1e-6], &[0f32; 2])
        .report()
        .unwrap();
    assert_golden("default_check", &report, |report| {
        assert_eq!(report.check().unwrap_err().kind(), "default_too_loose");
        report
    });
}

#[test]
fn an_accumulator_with_the_default_check() {
    let mut rules = Rules::new(Tolerance::EXACT);
    rules.has_default_check = true;
    let bytes = 0.4f32.to_le_bytes();
    let expected = Operand::new(DType::F32, &bytes, Layout::new(&[1])).unwrap();
    let actual = Operand::new(DType::I8, &[0], Layout::new(&[1])).unwrap();
    let mut stream = rules.accumulator(DType::F32, DType::I8);
    stream.update(&expected, &actual).unwrap();
    assert_golden("default_stream", &stream, |mut stream| {
        stream.update(&expected, &actual).unwrap();
        assert_eq!(stream.check().unwrap_err().kind(), "default_too_loose");
        stream.report()
    });
}

/// The frames of a `file`, which must be those that are written `today`.
fn stored(file: &str, today: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let lines = String::from_iter(today.iter().map(|it| format!("{}\n", wire::line(it))));
    assert!(file == lines, "the file is not\n{lines}");
    let bytes = |line| wire::from_line(line, &mut [0; MAX_BYTES]).unwrap().to_vec();
    file.lines().map(bytes).collect()
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "slices of a stream take a heap")]
fn a_stream_with_slices() {
    let (rules, today) = sliced_stream();
    let parts = stored(include_str!("../vectors/wire-2-slices.txt"), &today);
    let parts = Vec::from_iter(parts.iter().map(Vec::as_slice));
    assert_eq!(
        Vec::from_iter(parts.iter().map(|part| part[5])),
        [3, 4, 4, 7, 7]
    );
    let stream = OutcomeAccumulator::<f32, f32>::decode(&rules, &parts).unwrap();
    let figures = Vec::from_iter(stream.outcome().unwrap().gates().map(|it| it.figure()));
    // Those of the second row, whose ends are swapped.
    let wanted = [-47.0 / 49.0, 32f64.sqrt()];
    assert!(
        (0..2).all(|at| (figures[at] - wanted[at]).abs() < 1e-12),
        "{figures:?}"
    );
}

#[test]
fn a_run_of_tests() {
    let frames = stored(include_str!("../vectors/wire-2-records.txt"), &golden_run());
    let text = |bytes: [u8; 64]| String::from_utf8_lossy(&bytes).replace('\0', "");
    let shown = frames
        .iter()
        .map(|frame| match Wire::decode(frame).unwrap() {
            (number, Record::Test(name, test)) => {
                let verdict = test.check().map_err(|error| error.kind());
                format!(
                    "{number} {} {verdict:?} {:.2?}",
                    text(name),
                    test.gate().map(|it| it.figure())
                )
            }
            (number, Record::Pairs(range, e, a, scales)) => format!(
                "{number} {range:?} {:x?} {:x?} {scales:?}",
                &e[..4],
                &a[..2]
            ),
            (number, Record::Refusal(name, cause)) => {
                format!("{number} {} {}", text(name), text(cause))
            }
            (number, other) => format!("{number} {other:?}"),
        });
    let wanted = [
        "0 Opening",
        "1 passes Ok(()) Some(59.29)",
        "2 [0, 2] [0, 0, 0, 3f] [0, 40] [1.0, 3.0517578125e-5]",
        "3 fails Err(\"mismatch\") None",
        "4 [0, 2] [0, 0, 0, 0] [0, 0] [1.0, 1.0]",
        "5 masked Err(\"gate_failed\") Some(0.00)",
        "6 refused length_mismatch",
        "7 Closing([4, 1])",
    ];
    assert_eq!(Vec::from_iter(shown), wanted);
}

#[test]
fn types_and_the_parts_of_a_tolerance_keep_their_numbers() {
    let types = "f64 f32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e2m1 e8m0 i4 u4 i8 u8 i16 u16 i32 u32 i64 u64 bool c64 c128";
    let payload = |dtype: DType, rule: &str| {
        let empty = Operand::new(dtype, &[], Layout::new(&[0])).unwrap();
        let comparison =
            Comparison::<Dynamic, Dynamic>::new(&empty, &empty).tolerance(rule.parse().unwrap());
        encoded(&comparison.report().unwrap()).split_off(10)
    };
    for (number, name) in (0..).zip(types.split(' ')) {
        assert_eq!(payload(name.parse().unwrap(), "abs=0")[..2], [number; 2]);
    }
    let parts = "abs_rel=0:0 ulps=0 ulp_error=0 rel=0 abs=0 both_below=0 flush_subnormals symmetric nan_equal signed_zeros saturating overflow_to_nan";
    for (bit, part) in (1..).zip(parts.split(' ')) {
        assert_eq!(
            payload(DType::F32, &format!("{part},abs=0"))[2..4],
            (1u16 << bit | 1 << 5).to_le_bytes()
        );
    }
}

#[test]
fn a_stream_of_logits() {
    let (rules, today) = stream_of_logits();
    let mut looser = rules;
    looser.set_gate(Gate::MaxKl(0.5));
    let parts = stored(include_str!("../vectors/wire-2-logits.txt"), &today);
    let parts = Vec::from_iter(parts.iter().map(Vec::as_slice));
    let decoded = |rules, parts| OutcomeAccumulator::<f32, f32>::decode(&rules, parts);
    let outcome = decoded(rules, &parts).unwrap().outcome().unwrap();
    let verdict = outcome.gates().next().unwrap();
    // Swapping two logits that are 1 apart costs tanh(1/2) nats.
    assert!((verdict.figure() - 0.5f64.tanh()).abs() < 1e-12);
    assert_eq!((outcome.passed(), verdict.rows()), (false, Some([1, 1])));

    assert!(decoded(looser, &parts).is_err());
    assert!(decoded(rules, &parts[..2]).is_err());
    assert!(decoded(rules.without_gates(), &parts).is_err());
}
