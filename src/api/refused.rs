//! Doctests: a pair of types outside the table does not compile.
//!
//! Any error satisfies `compile_fail`, so each case has a twin that differs only in its types, and
//! must compile.

/// A program that makes `$call` on arrays `e` and `a`, whose types are named `E` and `A`.
macro_rules! program {
    ($call:literal, $expected:ty, $actual:ty) => {
        concat!(
            "use ulpcmp::*;\n",
            concat!("type E = ", stringify!($expected), ";\n"),
            concat!("type A = ", stringify!($actual), ";\n"),
            "let _ = |e: &[E], a: &[A]| { let _ = ",
            $call,
            "; };\n",
        )
    };
}

macro_rules! refused {
    ($($name:ident: $call:literal, not ($e:ty, $a:ty) but ($twin_e:ty, $twin_a:ty);)*) => {$(
        #[doc = concat!("```compile_fail,E0277\n", program!($call, $e, $a), "```")]
        #[doc = concat!("```\n", program!($call, $twin_e, $twin_a), "```")]
        struct $name;
    )*};
}

// Each edge of the table, and each entry point.
refused! {
    SwappedSides: "all_close(e, a, Tolerance::EXACT)", not (f32, f64) but (f64, f32);
    TwoHalfFormats: "check(e, a, Tolerance::EXACT)", not (f16, bf16) but (f32, bf16);
    NarrowReference: "report(e, a, Tolerance::EXACT)", not (bf16, f32) but (f64, f32);
    WideIntegerAgainstF32: "norms(e, a)", not (f32, i64) but (f32, i32);
    TwoIntegerWidths: "gate(e, a, Gate::MaxNmse(0.0))", not (i64, i32) but (i32, i32);
    TwoSignednesses: "Comparison::new(e, a)", not (i8, u8) but (u8, u8);
    ScaleAgainstFloat: "Chunk::new(e, a)", not (f64, F8E8M0) but (F8E8M0, F8E8M0);
    TwoEightBitFloats: "ulp_error(e[0], a[0])", not (F8E5M2, F8E4M3) but (f32, F8E4M3);
    IntegerReference: "Accumulator::<E, A>::new(Tolerance::EXACT)", not (i16, f32) but (f32, i16);
    NoElement: "NormAccumulator::<E, A>::new()", not (usize, usize) but (u64, u64);
}
