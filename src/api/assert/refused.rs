//! Doctests: what the macro cannot compare does not compile.
//!
//! Any error satisfies `compile_fail`, so each case has a twin that differs in little, and must compile.

macro_rules! refused {
    ($($name:ident: not $call:tt but $twin:tt;)*) => {$(
        #[doc = concat!("```compile_fail\nuse ulpcmp::*;\nassert_close!", stringify!($call), ";\n```")]
        #[doc = concat!("```\nuse ulpcmp::*;\nassert_close!", stringify!($twin), ";\n```")]
        struct $name;
    )*};
}

refused! {
    NoNumber: not ([Some(1)], [Some(1)]) but ([[1]], [[1]]);
    WideInteger: not (1u128, 1u128) but (1u64, 1u64);
    TruthAgainstNumber: not ([true], [1u8]) but ([1usize], [1u8]);
    PartsAgainstComplex: not ([[1.0, 0.0]], [Complex { re: 1.0, im: 0.0 }])
        but ([Complex { re: 1.0, im: 0.0 }], Complex { re: 1.0, im: 0.0 });
    NarrowComplexReference: not (Complex::<f32>::default(), Complex::<f64>::default())
        but (Complex::<f64>::default(), Complex::<f32>::default());
    BareTolerance: not (1.0, 1.0, 1e-6) but (1.0, 1.0, "1e-6");
    NamedMargin: not (1.0, 1.0, epsilon = 1e-6) but (1.0, 1.0, Tolerance::abs(1e-6));
}
