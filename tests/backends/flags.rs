//! Every call leaves the CPU's sticky exception flags, inexact aside, as it found them.

use crate::common::case::Case;
use crate::common::float_mode::{CAN_FLUSH, flags_changed_by, flushing};
use crate::common::gated::{Gated, bits};
use crate::common::generate::{self, GROUP};
use crate::common::subject::RUN_TIME_TYPES;
use crate::common::{announce, backends};
use crate::property::{holds, holds_for_each};
use std::fmt::Display;
use std::hint::black_box;
use ulpcmp::compat::{kokkos, ngraph, niutrans, onednn, opencl};
use ulpcmp::{
    Accumulator, Backend, Budget, Chunk, ComparableTo, Comparison, Element, Error, Gate, Mismatch,
    NormAccumulator, OutcomeAccumulator, Rules, Tolerance, bf16, f16, round_to,
};

fn can_read_flags() -> bool {
    if !CAN_FLUSH {
        announce("SKIPPED: the tests cannot read the exception flags on this architecture");
    }
    CAN_FLUSH
}

/// Asserts that no expression changes a flag, and names each that does.
macro_rules! assert_flags_kept {
    ($context:expr; $($call:expr),+ $(,)?) => {{
        let changed = [$((stringify!($call), flags_changed_by(&mut || {
            black_box(&$call);
        }))),+];
        let changed: Vec<_> = changed.iter().filter(|(_, flags)| *flags != 0).collect();
        assert!(changed.is_empty(), "flags changed: {changed:#x?}\n{}", $context);
    }};
}

fn text<T: Display>(result: Result<T, Error>) -> String {
    result.map_or_else(|error| error.to_string(), |value| value.to_string())
}

fn verdict(result: Result<(), Error>) -> String {
    text(result.map(|()| "passed"))
}

const SIGNALLING: f32 = f32::from_bits(0x7f80_0001);

/// Equal, failing, subnormal, overflowing and non-finite pairs.
const PAIRS: [(f32, f32); 12] = [
    (1.0, 1.0),
    (0.0, 0.0),
    (1.0, 1.5),
    (0.0, 1.0),
    (1e-44, 1e-44),
    (3e-42, -1e-45),
    (f32::MAX, f32::MIN),
    (f32::INFINITY, f32::INFINITY),
    (f32::INFINITY, 1.0),
    (1.0, f32::NAN),
    (SIGNALLING, 1.0),
    (SIGNALLING, SIGNALLING),
];

/// Parameters, invalid ones too, that raise a flag if they are compared or narrowed as floats.
const LIMITS: [f64; 6] = [
    1e-3,
    0.0,
    5e-324,
    f64::MAX,
    f64::NAN,
    f64::from_bits(0x7ff0_0000_0000_0001),
];

/// Gives `check` each pair, over a vector and a tail, with each limit and each back end.
fn for_each_input(check: impl Fn(&[f32], &[f32], f64, Backend, &str)) {
    for (turn, &(e, a)) in PAIRS.iter().enumerate() {
        // The first limit lets the work be done. The others take turns.
        for limit in [LIMITS[0], LIMITS[1 + turn % 5]] {
            for &backend in backends() {
                let context = format!("{e:e} and {a:e}, limit {limit:e}, {backend}");
                check(&[e; 19], &[a; 19], black_box(limit), backend, &context);
            }
        }
    }
}

fn stored<T: Element>(values: &[f32]) -> Vec<T> {
    let nearest = |&value: &f32| round_to(value.into()).or(round_to(1.0)).unwrap();
    values.iter().map(nearest).collect()
}

#[test]
fn a_changed_flag_is_seen() {
    if can_read_flags() {
        let raise = &mut || _ = black_box(black_box(0f32) / black_box(0f32));
        assert_ne!(flags_changed_by(raise), 0);
    }
}

#[test]
fn final_calls_with_any_options() {
    if !can_read_flags() {
        return;
    }
    let assert_kept = |case: Case| {
        let (mut bits, mut steps) = (vec![0; case.len().div_ceil(8)], vec![0; case.len()]);
        for &backend in backends() {
            let request = case.request(backend);
            request.run(|it| {
                assert_flags_kept!(format_args!("{backend}: {case:?}");
                    request.short_forms(),
                    it.all_close(),
                    verdict(it.check()),
                    text(it.report()),
                    text(it.norms()),
                    verdict(it.gate(case.gate)),
                    it.mismatches().unwrap().last().map(|last| last.to_string()),
                    it.failure_mask(&mut bits),
                    it.step_distances(&mut steps),
                    text(it.histogram()),
                );
            });
        }
    };
    holds(1500, &|dice| {
        assert_kept(generate::any_case(dice, GROUP + 19))
    });
    holds_for_each(&RUN_TIME_TYPES, 3, &|dice, types| {
        assert_kept(generate::shaped_case(dice, types, GROUP + 19))
    });
}

#[test]
fn rules_with_any_options_also_under_flush_to_zero() {
    if !can_read_flags() {
        return;
    }
    holds(1000, &|dice| {
        let (gated, backend) = (Gated::plain(dice, GROUP + 19), dice.pick(backends()));
        assert_flags_kept!(format_args!("{backend}: {gated:?}"); text(gated.results(backend).0));
        let wanted = gated.results(backend).0.map(bits);
        flushing(&mut || assert_eq!(gated.results(backend).0.map(bits), wanted, "{gated:?}"));
    });
}

#[test]
fn tolerances_as_text() {
    if !can_read_flags() {
        return;
    }
    for text in [
        "abs=5e-324",
        "abs=1e-400",
        "rel=1e308",
        "rel=1e999",
        "abs_rel=nan:1",
    ] {
        assert_flags_kept!(text; text.parse::<Tolerance>().map(|rule| rule.to_string()));
    }
}

fn figures(failure: Mismatch) -> [f64; 3] {
    [failure.expected(), failure.actual(), failure.abs_error()]
}

fn assert_typed_calls<E: Element, A: ComparableTo<E>>(
    (e, a): (&[E], &[A]),
    limit: f64,
    backend: Backend,
    context: &str,
) {
    let tolerance = || Tolerance::abs_rel(limit, limit).or_both_below(limit);
    let budget = || Budget::fraction(limit, Tolerance::ulp_error(limit));
    let comparison = Comparison::new(e, a).backend(backend);
    let report = comparison.report().unwrap();
    let reports = || {
        let mut stream = Accumulator::new(tolerance()).backend(backend);
        stream = stream.budget(budget()).max_zero_fraction(limit);
        stream.update(e, a)?;
        stream.merge(&stream.clone())?;
        stream.report()
    };
    let sums = || {
        let mut stream = NormAccumulator::new().backend(backend);
        stream = stream.tolerance(tolerance());
        stream.update(e, a)?;
        stream.merge(&stream.clone())?;
        stream.norms()
    };
    let rules = || {
        let mut rules = Rules::new(Tolerance::EXACT);
        (rules.has_default_check, rules.backend) = (true, backend);
        rules.set_gate(Gate::MaxRelLinf(limit));
        rules
    };
    let outcomes = || {
        let chunk = &Chunk::new(e, a);
        let mut stream = OutcomeAccumulator::new(&rules(), chunk, None, None);
        stream.update(&[], chunk, None)?;
        stream.merge(&stream.clone())?;
        stream.outcome()
    };
    let raising = |_: &Mismatch| black_box(black_box(0f32) / black_box(0f32)).is_nan();
    assert_flags_kept!(context;
        ulpcmp::all_close(e, a, tolerance()),
        verdict(ulpcmp::check(e, a, tolerance())),
        text(ulpcmp::report(e, a, tolerance())),
        text(ulpcmp::norms(e, a)),
        verdict(ulpcmp::gate(e, a, Gate::MinSnrDb(limit))),
        verdict(comparison.gate(Gate::MaxRelL2(limit))),
        verdict(comparison.budget(budget()).check()),
        verdict(comparison.max_zero_fraction(limit).check()),
        verdict(comparison.bounds(&[limit; 19]).check()),
        verdict(comparison.bounds(&[limit; 19]).ignore_below(-1.0).check()),
        verdict(comparison.ignore_below(-limit).check()),
        text(comparison.ignore_below(-1.0).report()),
        verdict(comparison.check()),
        text(comparison.report()),
        text(rules().run(&Chunk::new(e, a), None)),
        text(outcomes()),
        verdict(comparison.excuse(&raising).check()),
        text(comparison.excuse(&raising).report()),
        text(reports()),
        reports().map(|report| verdict(report.check())),
        text(sums()),
        sums().map(|norms| verdict(norms.gate(Gate::MaxNmse(limit)))),
        sums().map(|it| [it.rel_l1(), it.rel_l2(), it.rel_linf(), it.nmse(), it.rmse()]),
        sums().map(|it| [it.snr_db(), it.cosine(), it.bias(), it.diff().l2()]),
        (report.passed(), report.worst_failure().map(figures)),
        (report.max_abs(), report.max_rel(), report.max_ulps(), report.max_ulp_error()),
        tolerance().to_string(),
        ulpcmp::ulp_error(e[0], a[0]),
        ulpcmp::ulp_distance(a[0], a[1]),
        round_to::<A>(limit),
    );
}

#[test]
fn functions_accumulators_and_text() {
    if !can_read_flags() {
        return;
    }
    for_each_input(|e, a, limit, backend, context| {
        let (wide, narrow) = (stored::<f64>(e), stored::<bf16>(a));
        assert_typed_calls((e, a), limit, backend, context);
        assert_typed_calls((&wide, a), limit, backend, context);
        assert_typed_calls((e, &narrow), limit, backend, context);
        flushing(&mut || assert_typed_calls((e, a), limit, backend, context));
    });
}

#[test]
fn presets() {
    if !can_read_flags() {
        return;
    }
    for_each_input(|e, a, limit, backend, context| {
        let (wide, halves) = (stored::<f64>(e), stored::<f16>(a));
        let single = round_to::<f32>(limit).unwrap();
        let onednn = || {
            onednn::Compare::default()
                .threshold(single)
                .backend(backend)
        };
        let opencl = || opencl::Operation::default().ulp(single).backend(backend);
        let results = || opencl().floats(&wide, a, opencl::Delta::factor(limit));
        let message = |first| results().message(&first, "sqrt", "float").to_string();
        let kokkos = kokkos::Comparison::new(e, a).backend(backend);
        let ngraph = ngraph::Closeness::new(24, 2).backend(backend);
        let niutrans = niutrans::Relation::equal().backend(backend);
        assert_flags_kept!(context;
            onednn().run(e, &halves),
            onednn().run_logged(e, a, 99, &mut String::new()),
            onednn().norm_mode(true).run_logged(e, a, 99, &mut String::new()),
            onednn::DataType::F16.round(e[0]),
            verdict(results().check()),
            results().check().err().and_then(|error| error.mismatch()).map(message),
            opencl().are_equal(e[0], a[0], limit),
            opencl::ulp_error(wide[0], a[0]),
            opencl::ulp_error_half(wide[0], halves[0]),
            (kokkos.is_same(), verdict(kokkos.check_same())),
            (kokkos.abs_diff(), kokkos.rel_diff()),
            verdict(kokkos.check(limit)),
            kokkos::tolerance::<f32>(limit, a[0]),
            verdict(ngraph.close_f(e[0], a[0])),
            verdict(ngraph.all_close_f(e, a)),
            ngraph.for_each_mismatch(e, a, |failure| _ = black_box(figures(failure))),
            niutrans.mask_into(e, a, &mut [0.0; 19]),
            niutrans.mask_in_place(e[0], &mut a.to_vec()),
        );
    });
}
