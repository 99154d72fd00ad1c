//! A board's log: its verdicts are those of `Rules`, and no misuse passes.

use crate::common::dice::Dice;
use crate::common::travel::{assert_harmless, defect, encoded, forged, sealed};
use crate::property::holds;
use std::cell::Cell;
use ulpcmp::wire::{self, Defect, Log, MAX_BYTES, Record, Wire};
use ulpcmp::{
    Chunk, Codes, Complex, Error, Gate, Report, Rules, Scaled, Tolerance, View, bf16, round_to,
};

type AnyLog<'a> = Log<&'a mut dyn FnMut(&str)>;

/// The bytes of each line of a run, and whether it passed.
pub fn frames(window: usize, run: impl FnOnce(&mut AnyLog)) -> (Vec<Vec<u8>>, bool) {
    let mut frames = Vec::new();
    let write: &mut dyn FnMut(&str) = &mut |line| {
        assert!(line.len() <= 466 && line.find('\n') == Some(line.len() - 1));
        frames.push(wire::from_line(line, &mut [0; MAX_BYTES]).unwrap().to_vec());
    };
    let mut log = Log::open(write, window);
    run(&mut log);
    let passed = log.close();
    (frames, passed)
}

/// The records between the opening and the closing one, which must count them.
fn records(window: usize, run: impl FnOnce(&mut AnyLog)) -> Vec<Record> {
    let (frames, passed) = frames(window, run);
    let records = Vec::from_iter((0..).zip(&frames).map(|(due, frame)| {
        let (number, record) = Wire::decode(frame).unwrap();
        assert_eq!(number, due);
        record
    }));
    let [Record::Opening, inner @ .., Record::Closing(counts)] = &records[..] else {
        panic!("{records:?}")
    };
    let tests = inner.iter().filter(|it| !matches!(it, Record::Pairs(..)));
    let passes = |it: &&Record| matches!(it, Record::Test(_, test) if test.check().is_ok());
    let wanted = [tests.count(), inner.iter().filter(passes).count()];
    assert_eq!(*counts, wanted.map(|count| count as u64));
    assert_eq!(passed, wanted[0] > 0 && wanted[0] == wanted[1]);
    inner.to_vec()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap().trim_end_matches('\0')
}

/// Values of up to three sizes, which often stand apart, with noise on each size.
fn values(dice: &mut Dice, largest: f64, has_specials: bool) -> Vec<[f64; 2]> {
    let sizes = [
        0.01, 1.0, 12.5, 20.0, 100.0, 127.0, 700.0, 2048.0, 4096.0, 9e3, 3e4, 1e9, 1e300,
    ];
    let classes = [(); 3].map(|()| {
        let size = largest.min(dice.pick(&sizes));
        [
            size,
            dice.pick(&[0.0, 0.1, 0.8]),
            size * dice.pick(&[0.0, 0.001, 0.1]),
        ]
    });
    Vec::from_iter((0..=dice.below(40)).map(|_| {
        let [size, spread, noise] = dice.pick(&classes);
        let e = size * (1.0 - spread * dice.fraction()) * dice.pick(&[1.0, -1.0]);
        let pair = [e, e - e.signum() * noise * dice.fraction()];
        let special = |dice: &mut Dice, it| dice.pick(&[it, f64::NAN, f64::INFINITY]);
        match has_specials && dice.one_in(60) {
            true => pair.map(|it| special(dice, it)),
            false => pair,
        }
    }))
}

/// Holds a record, made whole and in chunks, to `Rules`. Tells whether huge values decided.
macro_rules! agrees {
    ($dice:expr, $largest:expr, $e:ty, $a:ty) => {
        agrees!($dice, $largest, $e, $a, to::<$e>, to::<$a>)
    };
    ($dice:expr, $largest:expr, $type_e:ty, $type_a:ty, $e:expr, $a:expr $(, $bits:literal)?) => {{
        let (dice, has_specials) = (&mut *$dice, $largest > 1e30);
        let pairs = values(dice, $largest, has_specials);
        let e = Vec::from_iter(pairs.iter().map(|pair| $e(pair[0])));
        let a = Vec::from_iter(pairs.iter().map(|pair| $a(pair[1])));
        let tolerances = [Tolerance::ANY_FINITE, Tolerance::ANY_FINITE.nan_equal(), Tolerance::rel(0.05), Tolerance::ulps(9), Tolerance::ANY_FINITE.saturating()];
        let (tolerance, limit) = (dice.pick(&tolerances), dice.pick(&[15.1, 30.1, 45.1, 70.1]));
        let (cut, mut rules) = (1 + dice.below(9), Rules::new(tolerance));
        rules.set_gate(Gate::MinSnrDb(limit));
        let whole = &a[..];
        $(let whole = &Scaled::fixed_point(whole, $bits).unwrap();)?
        let wanted = rules.run(&Chunk::new(&e, whole), None);
        let mut verdicts = Vec::new();
        let records = records(0, |log| {
            verdicts.push(log.test("whole", &e, whole, tolerance, Some(limit)));
            log.begin::<$type_e, $type_a>("chunks", tolerance, Some(limit), e.len() as u64);
            for (e, a) in e.chunks(cut).zip(a.chunks(cut)) {
                $(let a = &Scaled::fixed_point(a, $bits).unwrap();)?
                log.update(e, a);
            }
            verdicts.push(log.end());
        });
        assert_eq!(verdicts[0], verdicts[1]);
        match (wanted, records[0]) {
            (Ok(wanted), Record::Test(_, test)) => {
                let (found, gate) = (test.gate().unwrap(), wanted.gates().next().unwrap());
                let are_near = found.figure() == gate.figure() || (found.figure() - gate.figure()).abs() < 1e-10;
                assert!(are_near, "{found:?} is not {gate:?}: {e:?} {a:?}");
                assert_eq!(test.check(), verdicts[0]);
                let text = |verdict: Result<(), Error>| verdict.map_err(|it| it.to_string());
                assert_eq!(text(test.check()), text(wanted.check()));
                assert_eq!(text(found.check()), text(gate.check()));
                matches!(found.check(), Err(Error::GateFailed { huge_values: 1.., .. }))
            }
            (Err(wanted), Record::Refusal(..)) => {
                assert_eq!(verdicts[0], Err(wanted));
                false
            }
            other => panic!("{other:?}"),
        }
    }};
}

#[test]
fn the_verdict_and_the_snr_are_those_of_rules() {
    fn to<T: ulpcmp::Element>(value: f64) -> T {
        round_to(value).or(round_to(-value)).unwrap()
    }
    type C64 = Complex<f32>;
    let complex = |value: f64| Complex {
        re: value as f32,
        im: 0.5 * value as f32,
    };
    let by_huge_values = Cell::new(0);
    holds(600, &|dice| {
        let decided = [
            agrees!(dice, 127.0, i8, i8),
            agrees!(dice, 255.0, u8, u8),
            agrees!(dice, 32767.0, i16, i16),
            agrees!(dice, 65535.0, u16, u16),
            agrees!(dice, 2e9, i32, i32),
            agrees!(dice, 9e18, i64, i64),
            agrees!(dice, 1e300, f64, f64),
            agrees!(dice, 1e38, f32, f32),
            agrees!(dice, 1e38, f32, bf16),
            agrees!(dice, 1e9, f32, i16, to::<f32>, |a| a as i16),
            agrees!(
                dice,
                1.6e4,
                f32,
                Codes<i16>,
                to::<f32>,
                |a| to::<i16>(2.0 * a),
                1
            ),
            agrees!(dice, 1e38, C64, C64, complex, complex),
        ];
        by_huge_values.set(by_huge_values.get() + decided.iter().filter(|&&it| it).count());
    });
    assert!(by_huge_values.get() > 20, "{by_huge_values:?}");
}

#[test]
fn sums_of_narrow_integers_are_exact_at_their_extremes() {
    let snr =
        |run: &dyn Fn(&mut AnyLog) -> Result<(), Error>| match records(0, |log| _ = run(log))[..] {
            [Record::Test(_, test)] => test.gate().unwrap().figure(),
            ref other => panic!("{other:?}"),
        };
    let (rule, least) = (Tolerance::ANY_FINITE, Some(0.0));
    let (low, high) = (vec![i16::MIN; 70_000], vec![i16::MAX; 70_000]);
    let found = snr(&|log| log.test("", &low, &high, rule, least));
    assert!((found - 20.0 * f64::log10(32768.0 / 65535.0)).abs() < 1e-13);
    assert_eq!(
        snr(&|log| log.test("", &[u16::MAX], &[0u16], rule, least)),
        0.0
    );
    assert_eq!(
        snr(&|log| log.test("", &[-100i8], &[-110i8], rule, least)),
        20.0
    );
    // A view takes the general code.
    let view = View::strided(&[-110i8, 0, 110], &[2], &[2]).unwrap();
    assert_eq!(
        snr(&|log| log.test("", &[-100i8, 100], &view, rule, least)),
        20.0
    );
}

#[test]
fn a_misuse_is_in_the_log_even_if_its_result_is_dropped() {
    const RULE: Tolerance = Tolerance::EXACT;
    let begun = |log: &mut AnyLog| log.begin::<i16, i16>("stream", RULE, None, 2);
    let half = |log: &mut AnyLog| log.update(&[1i16], &[1i16]);
    type Misuse<'a> = &'a dyn Fn(&mut AnyLog);
    let cases: [(&str, Misuse); 11] = [
        ("length_mismatch", &|log| {
            _ = log.test("", &[1, 2], &[1], RULE, None)
        }),
        ("invalid_parameter", &|log| {
            _ = log.test("", &[1], &[1], Tolerance::abs(-1.0), None)
        }),
        ("invalid_parameter", &|log| {
            _ = log.test("", &[1], &[1], RULE, Some(f64::NAN))
        }),
        ("must have pairs", &|log| {
            _ = log.test("", &[0u8; 0], &[0u8; 0], RULE, None)
        }),
        ("must be ended", &|log| {
            _ = (begun(log), half(log), half(log))
        }),
        ("stream_length", &|log| {
            _ = (begun(log), half(log), log.end())
        }),
        ("stream_length", &|log| {
            _ = (begun(log), half(log), half(log), half(log), log.end())
        }),
        ("settings_differ", &|log| {
            _ = (
                begun(log),
                log.update(&[1u8], &[1u8]),
                half(log),
                half(log),
                log.end(),
            )
        }),
        ("in time", &|log| {
            _ = (
                begun(log),
                half(log),
                log.refuse("in time"),
                half(log),
                log.end(),
            )
        }),
        ("must be begun", &half),
        ("must be begun", &|log| _ = log.end()),
    ];
    let pass = |log: &mut AnyLog| log.test("good", &[1], &[1], RULE, None).unwrap();
    for (cause, misuse) in cases {
        let last = records(9, |log| _ = (pass(log), misuse(log)));
        let first = records(9, |log| _ = (misuse(log), pass(log)));
        match (&first[..], &last[..]) {
            (
                [Record::Refusal(_, one), Record::Test(..)],
                [Record::Test(..), Record::Refusal(_, other)],
            ) => {
                assert!(one == other && text(one).contains(cause), "{}", text(one));
            }
            other => panic!("{cause}: {other:?}"),
        }
    }
    assert!(records(9, |_| ()).is_empty());
}

#[test]
fn a_window_lies_around_the_first_failure() {
    let expected = Vec::from_iter(0..200i16);
    for (window, chunk, failure, wanted) in [
        (40, 200, 100, 90..130),
        (40, 200, 3, 0..40),
        (40, 200, 199, 160..200),
        (40, 7, 100, 98..138),
        (usize::MAX, 200, 150, 0..200),
        (usize::MAX, 64, 150, 128..200),
        (0, 200, 100, 0..0),
    ] {
        let mut actual = expected.clone();
        actual[failure..].iter_mut().for_each(|it| *it += 1000);
        let records = records(window, |log| {
            log.begin::<i16, i16>("", Tolerance::EXACT, None, 200);
            (expected.chunks(chunk).zip(actual.chunks(chunk))).for_each(|(e, a)| log.update(e, a));
            assert_eq!(
                log.end().unwrap_err().mismatch().unwrap().index(),
                failure as u64
            );
            log.test("", &expected, &expected, Tolerance::EXACT, Some(9.0))
                .unwrap();
        });
        let mut sent = Vec::new();
        for record in records {
            if let Record::Pairs([from, to], e, a, _) = record {
                let at =
                    |side: [u8; 64], place: usize| i16::from_le_bytes(side.as_chunks().0[place]);
                sent.extend(
                    (from as usize..to as usize)
                        .enumerate()
                        .map(|(place, index)| (index, at(e, place), at(a, place))),
                );
            }
        }
        assert_eq!(
            sent,
            Vec::from_iter(wanted.map(|at| (at, expected[at], actual[at])))
        );
    }
}

#[test]
fn codes_with_several_scales_send_no_window() {
    let actual = Scaled::per_axis(&[1i8, 1], 0, &[1.0f32, 2.0]).unwrap();
    let records = records(9, |log| {
        _ = log.test("", &[1f32, 1.0], &actual, Tolerance::EXACT, None)
    });
    assert!(matches!(records[..], [Record::Test(_, test)] if test.check().is_err()));
}

#[test]
fn the_longest_record_fits_its_line() {
    let rule = "abs_rel=0:0,ulps=0,ulp_error=0,rel=0,abs=0,both_below=0"
        .parse()
        .unwrap();
    let records = records(0, |log| {
        _ = log.test("n".repeat(99), &[1.0], &[2.0], rule, Some(9.0))
    });
    assert!(matches!(records[..], [Record::Test(name, _)] if name == [b'n'; 64]));
}

/// It has each kind of record.
pub fn golden_run() -> Vec<Vec<u8>> {
    let run = |log: &mut AnyLog| {
        let q15 = Scaled::fixed_point(&[16384i16, -8000], 15).unwrap();
        _ = log.test(
            "passes",
            &[900i16, -200],
            &[901i16, -200],
            Tolerance::abs(2.0),
            Some(59.0),
        );
        _ = log.test("fails", &[0.5f32, -0.25], &q15, Tolerance::ulps(1), None);
        _ = log.test(
            "masked",
            &[-1e4, -1e4, 1.0],
            &[-1e4, -1e4, 2.0],
            Tolerance::ANY_FINITE,
            Some(40.0),
        );
        _ = log.test("refused", &[1, 2], &[1], Tolerance::EXACT, None);
    };
    frames(2, run).0
}

#[test]
fn a_record_is_no_report_and_survives_forgery() {
    let frames = golden_run();
    for frame in &frames {
        assert!(assert_harmless(frame));
        assert!(
            Report::decode(frame)
                .unwrap_err()
                .to_string()
                .contains("ulpcmp --log")
        );
        let mut older = frame.clone();
        older[4] = 1;
        assert!(matches!(
            defect(<(u64, Record)>::decode(&sealed(older))),
            Defect::Inconsistent(_)
        ));
    }
    let report = encoded(&ulpcmp::report(&[1], &[1], Tolerance::EXACT).unwrap());
    assert!(matches!(
        defect(<(u64, Record)>::decode(&report)),
        Defect::OtherKind(_)
    ));
    holds(2000, &|dice| {
        let frame = frames[dice.below(frames.len())].clone();
        assert_harmless(&forged(dice, frame));
    });
}
