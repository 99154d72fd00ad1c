//! Decoding a device's log.

use crate::*;
use ulpcmp::wire::{self, Log, Record, Wire};
use ulpcmp::{Scaled, Tolerance, norms, report};

fn line(value: impl Wire) -> String {
    wire::line(value.encode(&mut [0; wire::MAX_BYTES]).unwrap()).to_string()
}

#[test]
fn the_status_is_that_of_the_reports() {
    let [good, bad] = [1, 2].map(|actual| line(report(&[1], &[actual], Tolerance::EXACT).unwrap()));
    let sums = line(norms(&[4], &[5]).unwrap());
    let folder = Folder::of([]);
    for (log, flags, status, phrase) in [
        (
            format!("boot\r\n[0.5] {good} ok\r\n{sums}"),
            "--reports 1",
            PASSED,
            "2.50e-1",
        ),
        (
            format!("{}{good}", "noise".repeat(9000)),
            "--reports 1",
            PASSED,
            "line 1",
        ),
        (
            format!("{good}\n{bad}\n"),
            "--reports 2",
            FAILED,
            "first failed: \"line 2\"",
        ),
        (
            good.clone(),
            "--reports 2",
            REFUSED,
            "has 1 reports, and 2 are required",
        ),
        (format!("{good}\n{}", &bad[..99]), "", REFUSED, "cut short"),
        (
            format!("{bad}{}{good}", " ".repeat(20_000)),
            "",
            REFUSED,
            "run together",
        ),
        (
            format!("{bad}{}", " ".repeat(20_000)),
            "",
            REFUSED,
            "line 1",
        ),
        ("boot".into(), "", REFUSED, "no test and no report"),
        (good.clone(), "", REFUSED, "say with --reports"),
        (
            format!("boot\n{sums}"),
            "",
            REFUSED,
            "norms without a report",
        ),
        (
            format!("{good}\n{sums}\n{sums}"),
            "--reports 1",
            REFUSED,
            "norms without a report",
        ),
        (
            format!("{good}\n{sums}"),
            "--reports 1",
            PASSED,
            "norms are no verdict",
        ),
        (good.clone(), "--abs 0", REFUSED, "cannot be used with"),
    ] {
        folder.put("log", log);
        folder.expect(&format!("--log log {flags}"), status, phrase);
    }
}

type AnyLog<'a> = Log<&'a mut dyn FnMut(&str)>;

fn run(window: usize, tests: impl FnOnce(&mut AnyLog)) -> Vec<String> {
    let mut lines = Vec::new();
    let write: &mut dyn FnMut(&str) = &mut |line| lines.push(line.to_owned());
    let mut log = Log::open(write, window);
    tests(&mut log);
    log.close();
    lines
}

/// Its pairs are all within their bound, and its SNR is 20 dB.
fn with_snr(log: &mut AnyLog, name: &str, least: f64) {
    _ = log.test(
        name,
        &[10i16, -10],
        &[11i16, -9],
        Tolerance::abs(1.0),
        Some(least),
    );
}

#[track_caller]
fn expect(log: &str, flags: &str, status: i32, phrase: &str) -> String {
    let folder = Folder::of([]);
    folder.put("log", log);
    folder.expect(&format!("--log log {flags}"), status, phrase)
}

#[test]
fn the_status_is_that_of_the_tests() {
    let of = |least| {
        run(0, |log| {
            _ = (with_snr(log, "a", 10.0), with_snr(log, "b", least))
        })
        .concat()
    };
    for flag in ["", "-v"] {
        expect(&of(19.0), flag, PASSED, "SNR 20.00 dB, for a limit of 19");
    }
    expect(&of(21.0), "", FAILED, "1 of 2 tests: [\"b\"]");
    expect(
        &of(f64::NAN),
        "",
        REFUSED,
        "on the device: invalid_parameter",
    );
    expect(&run(0, |_| ()).concat(), "", REFUSED, "without a test");
    let unfinished = run(0, |log| {
        log.begin::<u8, u8>("fir", Tolerance::EXACT, None, 1)
    });
    expect(
        &unfinished.concat(),
        "",
        REFUSED,
        "\"fir\": on the device: a test that is begun",
    );
}

#[test]
fn a_report_that_fails_only_the_default_check_fails() {
    let report = ulpcmp::Comparison::new(&[2e-6f32], &[0f32])
        .report()
        .unwrap();
    let log = run(0, |log| with_snr(log, "a", 10.0)).concat() + &line(report);
    expect(&log, "--reports 1", FAILED, "default_too_loose");
    expect(&log, "", REFUSED, "say with --reports");
}

#[test]
fn a_terminal_changes_nothing() {
    let lines = run(0, |log| with_snr(log, "a\nPASSED\x1b[2J", 10.0));
    let dressed = lines.iter().map(|line| {
        format!(
            "boot\r\n\x1b[32m[12:00:01.5] <inf> {}\x1b[0m\r\n",
            line.trim_end()
        )
    });
    let text = expect(
        &String::from_iter(dressed),
        "",
        PASSED,
        r"a\nPASSED\u{1b}[2J",
    );
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_run_that_is_not_whole_is_refused() {
    let lines = run(0, |log| {
        _ = (with_snr(log, "a", 10.0), with_snr(log, "b", 10.0))
    });
    for (order, phrase) in [
        ("012", "lacks the closing record"),
        ("0", "lacks the closing record"),
        ("123", "1 of the run's lines before it are lost"),
        ("023", "are lost"),
        ("013", "are lost"),
        ("3", "are lost"),
        ("01123", "repeated"),
        ("0213", "out of order"),
        ("01233", "repeated"),
        ("010123", "as after a reset"),
        ("00123", "as after a reset"),
        ("01230123", "a second run"),
        ("01230", "lacks the closing record"),
    ] {
        let log = String::from_iter(order.bytes().map(|at| &*lines[usize::from(at - b'0')]));
        expect(&log, "", REFUSED, phrase);
    }
    let late = run(0, |log| {
        _ = (
            with_snr(log, "a", 10.0),
            log.close(),
            with_snr(log, "b", 10.0),
        )
    });
    expect(
        &late.concat(),
        "",
        REFUSED,
        "goes on after its closing record",
    );
    // The rest of another boot, in which a test failed, follows on by chance.
    let spliced = lines[..3].concat() + &line((3, Record::Closing([2, 1])));
    expect(&spliced, "", REFUSED, "closes with [2, 1] tests and passes");
}

#[test]
fn a_damaged_failure_is_refused() {
    let lines = run(0, |log| {
        _ = (with_snr(log, "a", 10.0), with_snr(log, "b", 21.0))
    });
    let (log, start) = (lines.concat(), lines[0].len() + lines[1].len());
    for at in [0, 6, 7, 20, 99, lines[2].len() - 2, lines[2].len() - 1] {
        for junk in ["", "?", "\n\n"] {
            let mut damaged = log.clone();
            damaged.replace_range(start + at..=start + at, junk);
            if damaged.replace("\n\n", "\n") != log {
                expect(&damaged, "", REFUSED, "line ");
            }
        }
    }
}

#[test]
fn a_window_is_diagnosed_at_its_own_indices() {
    let expected = Vec::from_iter(signal(1000).iter().map(|it| it / 4.0));
    let mut codes = Vec::from_iter(expected.iter().map(|it| (it * 32768.0).round() as i16));
    codes[600..620].fill(0);
    let actual = Scaled::fixed_point(&codes, 15).unwrap();
    let of = |window| {
        run(window, |log| {
            _ = log.test("fir", &expected, &actual, Tolerance::ulps(1), Some(60.0))
        })
        .concat()
    };
    let folder = Folder::of([]);
    for (window, compared) in [(128, 128), (usize::MAX, 1000)] {
        folder.put("log", of(window));
        let tensor = &folder.json("--log log")["tensors"][0];
        assert_eq!(
            (&tensor["compared"], &tensor["failures"]),
            (&compared.into(), &20.into())
        );
        assert_eq!(tensor["first_failure"]["index"], 600);
        let text = folder.expect("--log log", FAILED, "600..620");
        assert_eq!(text.contains("only the pairs 568..696"), window == 128);
    }
    expect(&of(0), "", FAILED, "[600]");
}

#[test]
fn a_window_never_overturns_a_failure() {
    // The gate fails on the whole, but not on the window.
    let (expected, mut actual) = ([100i16; 99], [100i16; 99]);
    actual[98] = 0;
    let log = run(8, |log| {
        _ = log.test("fir", &expected, &actual, Tolerance::ANY_FINITE, Some(60.0))
    });
    let text = expect(&log.concat(), "", FAILED, "only the pairs 0..8");
    assert!(!text.contains("PASSED"), "{text}");

    let huge = run(8, |log| {
        log.begin::<u8, u8>("long", Tolerance::EXACT, None, 1 << 20);
        log.update(&vec![0u8; 1 << 20], &vec![1u8; 1 << 20]);
        _ = log.end();
    });
    expect(&huge.concat(), "--memory 1", FAILED, "larger than --memory");
}
