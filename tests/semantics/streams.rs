//! Accumulators: sticky errors, declared totals and merges.

use crate::{assert_failed, assert_refused};
use ulpcmp::{Accumulator, Backend, Budget, Chunk, Gate, Mismatch, NormAccumulator, Tolerance};

fn reports() -> Accumulator<u8, u8> {
    Accumulator::new(Tolerance::EXACT)
}

fn differs(setting: &str) -> String {
    format!("{setting} must be the same for the whole stream, and set before its first pair")
}

/// Tests of what both accumulators share.
macro_rules! for_both {
    ($module:ident, $new:expr, $finish:ident) => {
        mod $module {
            use super::*;

            #[test]
            fn an_error_is_sticky_and_spreads_through_merges() {
                let message = "lengths differ: expected has 1 elements, actual has 2";
                let (mut spoilt, mut sound) = ($new, $new);
                assert_refused(spoilt.update(&[1], &[1, 1]), message);
                assert_refused(spoilt.update(&[1], &[1]), message);
                assert_refused(spoilt.$finish(), message);
                assert_refused(spoilt.merge(&sound), message);
                assert_refused(sound.merge(&spoilt), message);
                assert_refused(sound.$finish(), message);
            }

            #[test]
            fn a_lost_or_repeated_chunk_is_an_error() {
                let message =
                    |count| format!("the stream was declared to have 2 pairs, but {count} arrived");
                let mut stream = $new.total_len(2);
                stream.update(&[1], &[1]).unwrap();
                assert_refused(stream.$finish(), &message(1));
                stream.merge(&stream.clone()).unwrap();
                assert!(stream.$finish().is_ok());
                assert_refused(stream.update(&[1], &[1]), &message(3));
                assert_refused(stream.$finish(), &message(3));
            }

            #[test]
            fn settings_come_first_and_agree_between_parts() {
                let mut begun = $new;
                begun.update(&[1], &[1]).unwrap();
                assert_refused(
                    begun.backend(Backend::Reference).$finish(),
                    &differs("the back end"),
                );
                assert_refused(
                    $new.merge(&$new.backend(Backend::Reference)),
                    &differs("the back end"),
                );
                assert_refused(
                    $new.total_len(1).merge(&$new.total_len(2)),
                    &differs("total_len"),
                );
                assert_refused($new.merge(&$new.total_len(2)), &differs("total_len"));
                assert_eq!($new.total_len(2).merge(&$new), Ok(()));
            }

            #[test]
            fn a_count_that_overflows_is_an_error() {
                let (mut stream, mut one) = ($new, $new);
                one.update(&[1], &[2]).unwrap();
                for _ in 0..u64::BITS {
                    stream.merge(&stream.clone()).unwrap();
                    stream.merge(&one).unwrap();
                }
                assert!(stream.$finish().is_ok());
                let message = format!(
                    "a stream of {} pairs cannot take 1 more: the count overflows",
                    u64::MAX
                );
                assert_refused(stream.clone().merge(&one), &message);
                assert_refused(stream.update(&[1], &[1]), &message);
                assert_refused(stream.$finish(), &message);
            }
        }
    };
}

for_both!(of_reports, reports(), report);
for_both!(of_norms, NormAccumulator::<u8, u8>::new(), norms);

#[test]
fn parts_with_other_rules_do_not_merge() {
    let others = [
        (Accumulator::new(Tolerance::ulps(1)), "the tolerance"),
        (
            reports().budget(Budget::count(1, Tolerance::ulps(1))),
            "the budget",
        ),
        (reports().min_compared(1), "each guard"),
        (reports().max_zero_fraction(0.5), "each guard"),
    ];
    for (other, setting) in others {
        let (mut stream, message) = (reports(), differs(setting));
        assert_refused(stream.merge(&other), &message);
        assert_refused(stream.report(), &message);
    }
    for tolerance in [Tolerance::EXACT.nan_equal(), Tolerance::EXACT.saturating()] {
        let merged =
            NormAccumulator::<u8, u8>::new().merge(&NormAccumulator::new().tolerance(tolerance));
        assert_refused(merged, &differs("the tolerance"));
    }
}

#[test]
fn bad_settings_show_at_the_next_call() {
    let (bad, message) = (
        Tolerance::abs(-1.0),
        "invalid tolerance: abs is -1.0, but must not be negative",
    );
    assert_refused(Accumulator::<u8, u8>::new(bad).report(), message);
    assert_refused(
        reports().budget(Budget::count(1, bad)).update(&[1], &[1]),
        message,
    );
    assert_refused(
        NormAccumulator::<u8, u8>::new()
            .tolerance(bad)
            .update(&[1], &[1]),
        message,
    );
}

#[test]
fn indices_count_from_the_start_of_the_stream() {
    let mut stream = reports();
    stream.update(&[1], &[1]).unwrap();
    for _ in 0..40 {
        stream.merge(&stream.clone()).unwrap();
    }
    let start = 1 << 40;
    let excuse = |failure: &Mismatch| failure.index() == start + 1;
    let chunk = Chunk::new(&[1, 1, 1], &[9, 8, 7])
        .mask(&[false, true, true])
        .excuse(&excuse);
    stream.update_chunk(&chunk).unwrap();
    stream.merge(&stream.clone()).unwrap();

    let report = stream.report().unwrap();
    assert!(
        report
            .first_failures()
            .map(|failure| failure.index())
            .eq([start + 2, 2 * start + 5])
    );
    assert_eq!(
        (report.max_abs().unwrap().index(), report.masked_out()),
        (start + 1, 2)
    );
    let message = format!(
        "the bound of element {} is -1.0, but must not be negative or NaN",
        2 * start + 6
    );
    assert_refused(
        stream.update_chunk(&Chunk::new(&[1], &[1]).bounds(&[-1.0])),
        &message,
    );
}

#[test]
fn accumulators_fit_in_1_kib() {
    assert!(size_of::<Accumulator<f64, f64>>() <= 1024);
    assert!(size_of::<NormAccumulator<f64, f64>>() <= 1024);
}

#[test]
fn a_predicate_that_panics_ends_the_stream() {
    let message = "an earlier update of this stream was cut short by a panic";
    for backend in Backend::available() {
        let mut stream = reports().backend(backend);
        let chunk = Chunk::new(&[1u8], &[2u8]).excuse(&|_: &Mismatch| panic!("on purpose"));
        let update = std::panic::AssertUnwindSafe(|| stream.update_chunk(&chunk));
        assert!(std::panic::catch_unwind(update).is_err());
        assert_refused(stream.report(), message);
        assert_refused(reports().backend(backend).merge(&stream), message);
        assert_refused(stream.update(&[1], &[1]), message);
    }
}

#[test]
fn an_empty_chunk_changes_nothing() {
    let mut stream = reports().budget(Budget::count(1, Tolerance::EXACT));
    stream.update(&[1], &[2]).unwrap();
    let before = stream.report();
    stream.update(&[], &[]).unwrap();
    assert_eq!(stream.report(), before);
}

#[test]
fn check_is_the_verdict_so_far() {
    let mut stream = reports().min_compared(2);
    stream.update(&[1], &[1]).unwrap();
    assert_failed(
        stream.check(),
        "guard min_compared: 1 pairs were compared, and 2 are required",
    );
    stream.update(&[2], &[2]).unwrap();
    assert_eq!(stream.check(), Ok(()));
    assert_eq!(stream.update(&[3], &[5]), Ok(()), "an update is no verdict");
    assert_failed(
        stream.check(),
        "mismatch at [2]: expected 3 (0x03), actual 5 (0x05), off by 2.00e0",
    );
    assert_refused(
        reports().total_len(1).check(),
        "the stream was declared to have 1 pairs, but 0 arrived",
    );
}

#[test]
fn check_holds_the_norms_so_far_to_a_gate() {
    let (mut stream, gate) = (NormAccumulator::<u8, u8>::new(), Gate::MaxRelL2(0.05));
    assert_refused(
        stream.check(gate),
        "norms need a finite pair, and there is none among the 0 compared",
    );
    stream.update(&[6], &[6]).unwrap();
    assert_eq!(stream.check(gate), Ok(()));
    stream.update(&[8], &[9]).unwrap();
    assert_failed(
        stream.check(gate),
        "relative L2 error 1.000000e-1 exceeds 5e-2",
    );
}
