//! Norms and gates.

use crate::{assert_failed, assert_refused};
use ulpcmp::{Comparison, Gate, Norm, Tolerance, gate, norms};

const INFINITY: f64 = f64::INFINITY;

fn three(norm: Norm) -> [f64; 3] {
    [norm.l1(), norm.l2(), norm.linf()]
}

#[test]
fn every_figure_of_a_small_case() {
    let norms = norms(&[6, -8, 0, 0], &[3, -4, 0, 0]).unwrap();
    assert_eq!(
        [norms.expected(), norms.actual(), norms.diff()].map(three),
        [[14.0, 10.0, 8.0], [7.0, 5.0, 4.0], [7.0, 5.0, 4.0]]
    );
    assert_eq!(
        [
            norms.rel_l1(),
            norms.rel_l2(),
            norms.rel_linf(),
            norms.nmse()
        ],
        [0.5, 0.5, 0.5, 0.25]
    );
    assert_eq!(
        [norms.rmse(), norms.bias(), norms.cosine()],
        [2.5, 0.25, 1.0]
    );
    assert!((norms.snr_db() - 6.020_599_913_279_624).abs() < 1e-14);
}

#[test]
fn zero_vectors_give_no_nan() {
    let figures = |expected: i32, actual: i32| {
        let norms = norms(&[expected], &[actual]).unwrap();
        [norms.rel_l2(), norms.nmse(), norms.snr_db(), norms.cosine()]
    };
    assert_eq!(figures(0, 0), [0.0, 0.0, INFINITY, 1.0]);
    assert_eq!(figures(0, 1), [INFINITY, INFINITY, -INFINITY, 0.0]);
    assert_eq!(figures(1, 0), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn non_finite_pairs_are_left_out_or_fail_every_gate() {
    let values = [3.0, f32::NEG_INFINITY, f32::NAN];
    let comparison = Comparison::new(&values, &values);
    let lenient = comparison
        .tolerance(Tolerance::EXACT.nan_equal())
        .norms()
        .unwrap();
    assert_eq!(
        (
            lenient.finite_pairs(),
            lenient.non_finite_passes(),
            lenient.expected().l2()
        ),
        (1, 2, 3.0)
    );

    let strict = comparison.norms().unwrap();
    assert_eq!(
        [
            strict.rel_l2(),
            strict.bias(),
            -strict.snr_db(),
            strict.cosine()
        ],
        [INFINITY, INFINITY, INFINITY, -1.0]
    );
    assert_failed(
        comparison.gate(Gate::MaxNmse(1e300)),
        "NMSE inf exceeds 1e300 (pairs that fail on a NaN or an infinity: 1)",
    );
    assert!(comparison.gate(Gate::MinSnrDb(-1e300)).is_err());
}

#[test]
fn norms_need_a_finite_pair() {
    for values in [&[][..], &[f32::INFINITY]] {
        let message = format!(
            "norms need a finite pair, and there is none among the {} compared",
            values.len()
        );
        assert_refused(norms(values, values), &message);
        assert_refused(gate(values, values, Gate::MaxRelL2(1.0)), &message);
    }
}

#[test]
fn a_gate_holds_at_its_limit_and_no_further() {
    let under = |limit| gate(&[6, 8], &[6, 9], limit);
    for limit in [
        Gate::MaxRelL2(0.1),
        Gate::MaxNmse(0.01),
        Gate::MinSnrDb(20.0),
    ] {
        assert_eq!(under(limit), Ok(()));
    }
    for limit in [
        Gate::MaxRelL2(0.1f64.next_down()),
        Gate::MaxNmse(0.01f64.next_down()),
        Gate::MinSnrDb(20f64.next_up()),
    ] {
        assert!(under(limit).is_err());
    }
    assert_failed(
        under(Gate::MaxRelL2(0.05)),
        "relative L2 error 1.000000e-1 exceeds 5e-2",
    );
    assert_failed(under(Gate::MaxNmse(0.005)), "NMSE 1.000000e-2 exceeds 5e-3");
    assert_failed(under(Gate::MinSnrDb(30.0)), "SNR 20.0000 dB is below 30 dB");
}

#[test]
fn a_gate_of_zero_fails_an_error_too_small_for_f64() {
    let (expected, actual) = ([1e300, 1e-300], [1e300, 0.0]);
    for limit in [Gate::MaxNmse(0.0), Gate::MaxRelL2(0.0)] {
        assert!(gate(&expected, &actual, limit).is_err_and(|error| error.is_failure()));
    }
    assert_eq!(norms(&expected, &actual).unwrap().nmse().to_bits(), 1);
}
