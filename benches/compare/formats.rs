//! Arrays that pass, in each kind of format.

use crate::common::{Buffer, LEN, bell, close_f32, drift};
use crate::harness::{Input, Timer};
use crate::rivals;
use ulpcmp::{ComparableTo, Element, F8E4M3, F8E5M2, Gate, Tolerance, bf16, f16, round_to};

pub const ABS_REL: Tolerance = Tolerance::abs_rel(rivals::ABS as f64, rivals::REL as f64);
const ULPS: Tolerance = Tolerance::ulps(rivals::ULPS as u64);

/// Bell-shaped values times `scale`, with the actual ones rounded and then moved by `step`.
fn pairs<E: Element + Default, A: ComparableTo<E> + Default>(
    scale: f64,
    step: impl Fn(A, u8) -> A,
) -> (Buffer<E>, Buffer<A>) {
    let expected = Buffer::new(LEN, |i| round_to(bell(i) * scale).unwrap());
    (
        expected,
        Buffer::new(LEN, |i| step(round_to(bell(i) * scale).unwrap(), drift(i))),
    )
}

fn floats<E: Element + Default, A: ComparableTo<E> + Default>(
    timer: &mut dyn Timer,
    name: &str,
    abs_rel: Tolerance,
    step: impl Fn(A, u8) -> A,
) {
    let (expected, actual) = pairs::<E, A>(1.0, step);
    let mut input = Input::new(timer, name, &expected, &actual);
    input.passes("abs_rel", abs_rel);
    input.passes("ulps", ULPS);
    // Two steps and the rounding, which count double just above a power of two.
    input.passes("ulp_error", Tolerance::ulp_error(6.0));
    input.statistics(input.under(abs_rel));
}

fn integers<T: Element + Default>(timer: &mut dyn Timer, name: &str, step: impl Fn(T, u8) -> T) {
    let (expected, actual) = pairs::<T, T>(30.0, step);
    Input::new(timer, name, &expected, &actual).passes("ulps", ULPS);
}

macro_rules! step {
    ($type:ty, $bits:ty) => {
        |value: $type, steps| <$type>::from_bits(value.to_bits() + <$bits>::from(steps))
    };
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LEN);
    let mut input = Input::new(timer, "f32", &expected, &actual);
    input.passes("abs_rel", ABS_REL);
    rivals::abs_rel(&mut input);
    input.passes("ulps", ULPS);
    rivals::ulps(&mut input);
    input.statistics(input.under(ABS_REL));
    rivals::report(&mut input);
    rivals::norms(&mut input);
    input.ours("gate", input.under(ABS_REL), |comparison| {
        comparison.gate(Gate::MaxRelL2(1e-6)).is_ok()
    });
    let reference = input.under(ABS_REL).backend(ulpcmp::Backend::Reference);
    input.contender("abs_rel reference", |_, _| reference.all_close());

    let (f16_rule, bf16_rule) = (
        Tolerance::abs_rel(1e-5, 4e-3),
        Tolerance::abs_rel(1e-5, 3.2e-2),
    );
    floats::<f64, f64>(
        timer,
        "f64",
        Tolerance::default_for::<f64>(),
        step!(f64, u64),
    );
    floats::<f64, f32>(timer, "f64 and f32", ABS_REL, step!(f32, u32));
    floats::<f16, f16>(timer, "f16", f16_rule, step!(f16, u16));
    floats::<bf16, bf16>(timer, "bf16", bf16_rule, step!(bf16, u16));
    floats::<f32, f16>(timer, "f32 and f16", f16_rule, step!(f16, u16));
    floats::<f32, bf16>(timer, "f32 and bf16", bf16_rule, step!(bf16, u16));
    floats::<F8E4M3, F8E4M3>(
        timer,
        "e4m3",
        Tolerance::abs_rel(1e-2, 0.5),
        step!(F8E4M3, u8),
    );
    floats::<F8E5M2, F8E5M2>(
        timer,
        "e5m2",
        Tolerance::abs_rel(1e-2, 0.9),
        step!(F8E5M2, u8),
    );
    integers(timer, "i8", |value: i8, steps| value + steps.cast_signed());
    integers(timer, "i16", |value: i16, steps| value + i16::from(steps));
}
