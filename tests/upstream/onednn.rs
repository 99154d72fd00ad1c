use crate::vectors::{Hex, among, close, identical, is_true, replay};
use std::cell::RefCell;
use ulpcmp::compat::onednn::{
    Actual, Compare, DataType, Engine, MathMode, Outcome, Point, PostOp, State,
};
use ulpcmp::{Backend, Error, F4E2M1, F8E4M3, F8E5M2, F8E8M0, I4, U4, View, bf16, f16, round_to};

type Run = fn(&Compare, &[f32], &[f32]) -> Outcome;

/// A data type, and a comparison that stores the actual values in it.
fn typed(name: &str) -> (DataType, Run) {
    fn of<A: Actual>() -> (DataType, Run) {
        (A::DATA_TYPE, |compare, expected, actual| {
            let store = |&value: &f32| match (A::DATA_TYPE, f64::from(value)) {
                (DataType::E8M0, 0.0) => round_to::<A>(0.5f64.powi(127)),
                (DataType::S32, value) => round_to::<A>(value.min(i32::MAX.into())),
                (_, value) => round_to::<A>(value),
            };
            compare
                .run(
                    expected,
                    &actual
                        .iter()
                        .map(store)
                        .collect::<Option<Vec<_>>>()
                        .unwrap(),
                )
                .unwrap()
        })
    }

    match name {
        "f32" => of::<f32>(),
        "f64" => of::<f64>(),
        "f16" => of::<f16>(),
        "bf16" => of::<bf16>(),
        "f8_e5m2" => of::<F8E5M2>(),
        "f8_e4m3" => of::<F8E4M3>(),
        "e8m0" => of::<F8E8M0>(),
        "f4_e2m1" => of::<F4E2M1>(),
        "s32" => of::<i32>(),
        "s8" => of::<i8>(),
        "u8" => of::<u8>(),
        "s4" => of::<I4>(),
        "u4" => of::<U4>(),
        _ => panic!("{name} is not a data type"),
    }
}

fn post_op(item: &str) -> PostOp {
    let (name, alpha) = item.split_once(':').unwrap_or((item, "0"));
    PostOp::named(name, f32::hex(alpha)).expect(item)
}

fn settings<'a>(text: &str, post_ops: &'a mut Vec<PostOp>) -> Compare<'a> {
    let compare = text
        .split(',')
        .fold(Compare::default(), |compare, item| match item {
            "cpu" => compare,
            "gpu" => compare.engine(Engine::Gpu),
            "nvidia" => compare.engine(Engine::NvidiaGpu),
            "dst_scale" => compare.dst_scale(true),
            "nan_hint" => compare.output_has_nans(true),
            "eltwise_hint" => compare.has_eltwise_post_op(true),
            "prim_ref" => compare.has_prim_ref(true),
            "fpmath_strict" => compare.math_mode(MathMode::Strict),
            "fpmath_bf16" => compare.math_mode(MathMode::Bf16),
            "fpmath_f16" => compare.math_mode(MathMode::F16),
            "fpmath_tf32" => compare.math_mode(MathMode::Tf32),
            _ => {
                post_ops.push(post_op(item));
                compare
            }
        });
    compare.post_ops(post_ops)
}

#[test]
fn point_vectors() {
    replay("onednn_point", |line, backend| {
        let [name, threshold, items, e, a, rounded, verdict, ..] = line.columns else {
            panic!("{}", line.place)
        };
        let ((data_type, run), mut post_ops, e, a) =
            (typed(name), Vec::new(), f32::hex(e), f32::hex(a));
        let compare = settings(items, &mut post_ops)
            .threshold(f32::hex(threshold))
            .backend(backend);
        assert!(
            identical(f32::hex(rounded).into(), data_type.round(e).into()),
            "{}",
            line.place
        );
        for at in line.placements() {
            let outcome = run(&compare, &among(1.0, e, at), &among(1.0, a, at));
            let wanted = if is_true(verdict) {
                (State::Passed, 0)
            } else {
                (State::Failed, 1)
            };
            assert_eq!(
                (outcome.state(), outcome.errors()),
                wanted,
                "{}",
                line.place
            );
        }
    });
}

#[test]
fn tensor_vectors() {
    replay("onednn_tensor", |line, backend| {
        let [
            mode,
            name,
            threshold,
            trust,
            items,
            _,
            e,
            a,
            state,
            errors,
            figures @ ..,
        ] = line.columns
        else {
            panic!("{}", line.place)
        };
        let ((data_type, run), mut post_ops, e, a) =
            (typed(name), Vec::new(), f32::list(e), f32::list(a));
        let compare = settings(items, &mut post_ops)
            .threshold(f32::hex(threshold))
            .backend(backend);
        assert!(matches!(*mode, "point" | "norm"), "{}", line.place);
        let compare = compare
            .norm_mode(*mode == "norm")
            .zero_trust_percent(f32::hex(trust));
        let has_nan =
            e.iter().any(|&e| data_type.round(e).is_nan()) || a.iter().any(|a| a.is_nan());
        // Repeating a tensor keeps its relative norms, and its share of zeros.
        for times in [1, 150 / e.len().max(1) + 1] {
            let outcome = run(&compare, &e.repeat(times), &a.repeat(times));
            let ours = match outcome.state() {
                State::Mistrusted if e.len() < 10 && times > 1 => "passed".to_string(),
                state => format!("{state:?}").to_lowercase(),
            };
            let errors =
                errors.parse::<u64>().unwrap() * if *mode == "norm" { 1 } else { times as u64 };
            assert_eq!(
                (ours.as_str(), outcome.errors()),
                (*state, errors),
                "{}",
                line.place
            );
            assert_eq!(
                outcome.norms().is_some(),
                figures[0] != "-",
                "{}",
                line.place
            );
            let ours = outcome
                .norms()
                .map(|norms| [norms.l0(), norms.l1(), norms.l2(), norms.linf()]);
            for (norm, ours) in ours.into_iter().flatten().enumerate() {
                // Upstream's two maxima forget what came before a NaN.
                if !(has_nan && matches!(norm, 0 | 3)) {
                    let recorded = f32::hex(figures[norm]);
                    assert!(
                        close(recorded.into(), ours.into()),
                        "{}: {recorded:e}, not {ours:e}",
                        line.place
                    );
                }
            }
        }
    });
}

#[test]
fn the_predicate_is_asked_after_rule_5_and_before_rule_7() {
    for backend in Backend::available() {
        let (expected, mut actual) = (vec![2.0005f32; 200], vec![f16::from_f32(2.0); 200]);
        (actual[3], actual[100], actual[199]) = (
            f16::from_bits(0x4001),
            f16::from_f32(3.0),
            f16::from_f32(4.0),
        );
        let seen = RefCell::new(Vec::new());
        let accepts = |point: &Point| {
            seen.borrow_mut().push(*point);
            point.index() == 100
        };
        let compare = Compare::default()
            .threshold(1e-6)
            .has_eltwise_post_op(true)
            .predicate(&accepts);
        assert_eq!(
            compare
                .backend(backend)
                .run(&expected, &actual)
                .unwrap()
                .errors(),
            1
        );
        let seen = seen.take();
        assert_eq!(
            seen.iter().map(Point::index).collect::<Vec<_>>(),
            [3, 100, 199]
        );
        let point = seen[1];
        assert_eq!(
            (point.data_type(), point.raw_expected(), point.threshold()),
            (DataType::F16, expected[0], 1e-6)
        );
        assert_eq!(
            [
                point.expected(),
                point.actual(),
                point.diff(),
                point.rel_diff()
            ],
            [2.0, 3.0, 1.0, 0.5]
        );
    }
}

#[test]
fn states_carry_over() {
    let (ones, zeros, point) = ([1.0f32; 10], [0.0f32; 10], Compare::default());
    let mut earlier = point.run(&ones, &ones).unwrap();
    for (compare, expected, actual, wanted) in [
        (point, &zeros[..], &zeros[..], (State::Mistrusted, 0, 20)),
        (point, &ones, &ones, (State::Mistrusted, 0, 30)),
        (point, &ones, &zeros, (State::Failed, 10, 40)),
        (point, &ones[..2], &zeros[..2], (State::Failed, 2, 42)),
        (point, &zeros, &zeros, (State::Failed, 2, 52)),
        (point, &[], &[], (State::Failed, 2, 52)),
        (point.norm_mode(true), &ones, &ones, (State::Failed, 2, 1)),
        (point.norm_mode(true), &ones, &zeros, (State::Failed, 1, 1)),
    ] {
        earlier = compare.after(earlier).run(expected, actual).unwrap();
        assert_eq!((earlier.state(), earlier.errors(), earlier.total()), wanted);
        assert_eq!(earlier.accepted(), wanted.0 != State::Failed);
    }
    assert_eq!(earlier.to_string(), "FAILED (errors:1 total:1)");
}

#[test]
fn wide_types_are_compared_as_f32_and_subnormals_are_kept() {
    for backend in Backend::available() {
        let compare = Compare::default().backend(backend);
        assert!(
            compare
                .run(&[1.0; 70], &[1.0 + 1e-9; 70])
                .unwrap()
                .accepted()
        );
        assert!(
            compare
                .run(&[16_777_216.0; 70], &[16_777_217; 70])
                .unwrap()
                .accepted()
        );
        assert_eq!(
            compare.run(&[1e-39; 70], &[0.0f32; 70]).unwrap().errors(),
            70
        );
    }
}

#[test]
fn norms_neither_overflow_nor_underflow() {
    for backend in Backend::available() {
        for (e, a, wanted) in [
            (2e19, 1e19, 0.5),
            (1e-30, -1e-30, 2.0),
            (f32::MAX, f32::MIN, 2.0),
        ] {
            let outcome = Compare::default()
                .norm_mode(true)
                .backend(backend)
                .run(&[e; 70], &[a; 70])
                .unwrap();
            let norms = outcome.norms().unwrap();
            assert_eq!(
                [norms.l0(), norms.l1(), norms.l2(), norms.linf()],
                [wanted; 4]
            );
        }
    }
}

#[test]
fn only_what_upstream_cannot_do_is_refused() {
    let (compare, values) = (Compare::default(), [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let [wide, tall] = [[2, 3], [3, 2]].map(|shape| View::new(&values, &shape).unwrap());
    assert!(compare.run(&wide, &tall).unwrap().accepted());
    assert_eq!(compare.run(&values, &values[..4]).unwrap().total(), 4);
    assert!(matches!(
        compare.run(&values[..4], &values),
        Err(Error::LengthMismatch { .. })
    ));
    let any = compare.engine(Engine::NvidiaGpu).math_mode(MathMode::Any);
    assert!(any.run(&[1.0], &[1.0f32]).unwrap().accepted());
    assert!(matches!(
        any.run(&[1.0], &[2.0f32]),
        Err(Error::Unsupported { .. })
    ));
}

#[test]
fn an_empty_actual_tensor_is_accepted() {
    let (expected, empty) = ([1.0f32, 2.0], [0.0f32; 0]);
    for norm_mode in [false, true] {
        let outcome = Compare::default()
            .norm_mode(norm_mode)
            .run(&expected, &empty)
            .unwrap();
        assert_eq!((outcome.state(), outcome.total()), (State::Passed, 0));
        assert!(outcome.accepted());
    }
    assert!(!ulpcmp::Comparison::new(&expected, &empty).all_close());
}
