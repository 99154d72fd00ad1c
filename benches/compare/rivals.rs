//! What users write, or depend on, without this crate. All are built for the default target CPU.

use crate::harness::Input;
use std::hint::black_box;

pub const ABS: f32 = 1e-5;
pub const REL: f32 = 1.3e-6;
pub const ULPS: u32 = 4;

fn all(expected: &[f32], actual: &[f32], close: impl Fn(f32, f32) -> bool) -> bool {
    expected.len() == actual.len() && expected.iter().zip(actual).all(|(&e, &a)| close(e, a))
}

fn all_branch_free(expected: &[f32], actual: &[f32], close: impl Fn(f32, f32) -> bool) -> bool {
    let pairs = expected.iter().zip(actual);
    expected.len() == actual.len() && pairs.fold(true, |all, (&e, &a)| all & close(e, a))
}

pub fn abs_rel(input: &mut Input) {
    let (t, r) = black_box((ABS, REL));
    let close = move |e: f32, a: f32| (a - e).abs() <= t + r * e.abs();
    input.contender("all_close plain", |e, a| all(e, a, close));
    input.contender("all_close branch-free", |e, a| all_branch_free(e, a, close));
    input.contender("all_close approx", |e, a| {
        approx::relative_eq!(e, a, epsilon = t, max_relative = r)
    });
    input.contender("all_close float_eq", |e, a| {
        all(e, a, |e, a| float_eq::float_eq!(e, a, abs <= t, r1st <= r))
    });
    // float-cmp has no relative bound. This one passes every pair by its first test.
    input.contender("all_close float-cmp", |e, a| {
        float_cmp::approx_eq!(&[f32], e, a, epsilon = t)
    });
}

fn ordered(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 {
        i32::MIN.wrapping_sub(bits)
    } else {
        bits
    }
}

pub fn ulps(input: &mut Input) {
    let n = black_box(ULPS);
    let close =
        move |e: f32, a: f32| !e.is_nan() & !a.is_nan() & (ordered(e).abs_diff(ordered(a)) <= n);
    input.contender("ulps plain", |e, a| all(e, a, close));
    input.contender("ulps branch-free", |e, a| all_branch_free(e, a, close));
    input.contender("ulps approx", |e, a| {
        approx::ulps_eq!(e, a, epsilon = 0.0, max_ulps = n)
    });
    input.contender("ulps float_eq", |e, a| {
        all(e, a, |e, a| float_eq::float_eq!(e, a, ulps <= n))
    });
    input.contender("ulps float-cmp", |e, a| {
        float_cmp::approx_eq!(&[f32], e, a, ulps = n as i32)
    });
}

/// The failures, the zeros, and the three peaks with their indices.
pub fn report(input: &mut Input) {
    let (t, r) = black_box((ABS, REL));
    input.contender("report plain", |expected, actual| {
        let (mut failures, mut zeros) = (0, 0);
        let (mut abs, mut rel, mut steps) = ((0.0, 0), (0.0, 0), (0, 0));
        for (index, (&e, &a)) in expected.iter().zip(actual).enumerate() {
            let (difference, distance) = ((a - e).abs(), ordered(e).abs_diff(ordered(a)));
            let close = difference <= t + r * e.abs();
            failures += u64::from(!close);
            zeros += u64::from(a == 0.0);
            if difference > abs.0 {
                abs = (difference, index);
            }
            if e != 0.0 && difference / e.abs() > rel.0 {
                rel = (difference / e.abs(), index);
            }
            if distance > steps.0 {
                steps = (distance, index);
            }
        }
        black_box((zeros, abs, rel));
        failures == 0 && steps.0 == 2
    });
}

/// The eight sums and three maxima, in f64.
pub fn norms(input: &mut Input) {
    input.contender("norms plain", |expected, actual| {
        let (mut sums, mut largest) = ([0.0; 8], [0.0f64; 3]);
        for (&e, &a) in expected.iter().zip(actual) {
            let (e, a) = (f64::from(e), f64::from(a));
            let d = a - e;
            let terms = [e * e, d * d, a * a, e.abs(), d.abs(), a.abs(), d, e * a];
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += term);
            for (largest, value) in largest.iter_mut().zip([e, a, d]) {
                *largest = largest.max(value.abs());
            }
        }
        let (sums, _) = black_box((sums, largest));
        (sums[1] / sums[0]).sqrt() < 1e-6
    });
}
