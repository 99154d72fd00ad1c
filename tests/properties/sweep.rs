//! f32 values through each narrowing and through step distance.

use crate::common::array::{Layout, Operand};
use crate::common::case::Case;
use crate::common::format::{F32, Format, Kind};
use crate::common::kernel_backends;
use crate::common::rule::Rule;
use crate::common::subject::{ALL_TYPES, Request, Types};
use rayon::prelude::*;
use ulpcmp::Backend;

const CHUNK: u32 = 1 << 13;

/// `round_ties_even`, which without SSE4.1 is a call.
fn nearest(size: f64) -> u64 {
    const INTEGERS_ONLY: f64 = (1u64 << 52) as f64;
    (if size < INTEGERS_ONLY {
        size + INTEGERS_ONLY - INTEGERS_ONLY
    } else {
        size
    }) as u64
}

/// The steps from zero to a finite `value` rounded to `format`, on a grid without end.
/// Scaling an f32 by these powers of two is exact in f64.
fn rounded_steps(format: &Format, value: f32) -> u64 {
    let size = f64::from(value.abs());
    if format.is_integer() {
        return nearest(size);
    }
    let binade = ((size.to_bits() >> 52) as i32 - 1023).max(format.least_exponent());
    let scale = f64::from_bits(((1023 + format.fraction_bits as i32 - binade) as u64) << 52);
    let earlier = ((binade - format.least_exponent()) as u64) << format.fraction_bits;
    earlier + nearest(size * scale)
}

fn assert_narrows(types: &'static Types, values: &[f32], bytes: &[u8], backends: &[Backend]) {
    let (format, (least, greatest)) = (types.actual, types.actual.finite_ranks());
    let mut wanted = vec![u64::MAX; values.len()];
    for (&value, wanted) in values.iter().zip(&mut wanted) {
        let found = (format.round_to)(value.into());
        if value.is_nan() {
            assert!(found.is_none_or(|code| format.value(code).is_nan()));
            continue;
        }
        if value.is_finite() {
            *wanted = rounded_steps(format, value);
        }
        let rank = i128::from(*wanted) * if value.is_sign_negative() { -1 } else { 1 };
        let has_value = format.kind == Kind::Ieee || (least..=greatest).contains(&rank);
        let sign =
            u64::from(value.is_sign_negative() && format.has_two_zeros()) * format.sign_bit();
        assert_eq!(
            found,
            has_value.then(|| format.at(rank) | sign),
            "{value:e} to {}",
            format.name
        );
        if types.are_same() {
            let distance = ulpcmp::ulp_distance(value, -f32::from_bits(1));
            assert_eq!(
                distance,
                value
                    .is_finite()
                    .then_some((rank + 1).unsigned_abs() as u64)
            );
        }
    }

    // Against zero, the kernels' step distance is their own rounding of the value.
    let zero = Case::flat(types, Rule::parse("ulps=0"), &[(0, 0)]);
    let dense = Layout {
        shape: Some(vec![values.len()]),
        as_bytes: true,
        ..Layout::default()
    };
    let repeated = Layout {
        strides: Some(vec![0]),
        ..dense.clone()
    };
    let mut found = vec![0; values.len()];
    for &backend in backends {
        let request = Request {
            expected: Operand {
                format: F32,
                bytes,
                layout: &dense,
            },
            actual: Operand {
                layout: &repeated,
                ..zero.actual.operand()
            },
            ..zero.request(backend)
        };
        request.run(|it| it.step_distances(&mut found)).unwrap();
        assert!(
            found == wanted,
            "{} on {backend}, from {:e}",
            format.name,
            values[0]
        );
    }
}

/// Checks `count` patterns that lie `spacing` apart.
fn assert_patterns(first: u32, count: u32, spacing: u32, targets: &[&str], backends: &[Backend]) {
    let values: Vec<_> = (0..count)
        .map(|step| f32::from_bits(first + step * spacing))
        .collect();
    let bytes: Vec<_> = values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    for target in targets {
        assert_narrows(Types::named("f32", target), &values, &bytes, backends);
    }
}

#[test]
fn a_sample_of_f32_values() {
    let below_f32 = ALL_TYPES
        .iter()
        .filter(|types| types.expected.name == "f32");
    let targets: Vec<_> = below_f32.map(|types| types.actual.name).collect();
    // The first sample has every point and every midpoint of the 8-bit floats.
    for spacing in [1 << 19, u32::MAX / CHUNK] {
        assert_patterns(0, CHUNK, spacing, &targets, kernel_backends());
    }
}

#[test]
#[ignore = "takes many minutes: cargo test --release --test properties -- --ignored"]
fn all_f32_values() {
    // Other integers differ from these two only in their range.
    let targets = [
        "f32", "f16", "bf16", "e5m2", "e4m3", "e5m2fnuz", "e4m3fnuz", "e2m1", "i8", "u32",
    ];
    let chunks = (0..=u32::MAX / CHUNK).into_par_iter();
    chunks
        .for_each(|chunk| assert_patterns(chunk * CHUNK, CHUNK, 1, &targets, &[Backend::detect()]));
}
