//! Tolerances and types as text.

use ulpcmp::{DType, F4E2M1, F8E4M3Fnuz, Tolerance, U4, bf16};

#[test]
fn a_tolerance_prints_as_it_is_written() {
    let spellings = [
        ("bitwise", Tolerance::BITWISE),
        ("ulps=0", Tolerance::EXACT),
        ("ulps=18446744073709551615", Tolerance::ulps(u64::MAX)),
        ("ulps=2,abs=1e-6", Tolerance::ulps(2).or_abs(1e-6)),
        (
            "abs_rel=1e-5:0.016,nan_equal",
            Tolerance::abs_rel(1e-5, 0.016).nan_equal(),
        ),
        ("abs=0.0", Tolerance::abs(-0.0)),
        ("abs=5e-324", Tolerance::abs(5e-324)),
        ("rel=1.7976931348623157e308", Tolerance::rel(f64::MAX)),
        (
            "rel=0.30000000000000004,symmetric",
            Tolerance::rel(0.1 + 0.2).symmetric(),
        ),
        (
            "ulp_error=0.501,both_below=2.0,flush_subnormals,signed_zeros,saturating,overflow_to_nan",
            (Tolerance::ulp_error(0.501).or_both_below(2.0))
                .flush_subnormals()
                .signed_zeros()
                .saturating()
                .overflow_to_nan(),
        ),
    ];
    for (text, tolerance) in spellings {
        assert_eq!(
            (text.parse(), tolerance.to_string().as_str()),
            (Ok(tolerance), text)
        );
    }
}

#[test]
fn order_spaces_and_repeats_are_free() {
    let wanted = Ok(Tolerance::abs_rel(1.0, 0.5).or_abs(2.0).nan_equal());
    assert_eq!(
        " nan_equal, abs = 2 ,abs_rel=1 : .5,abs=1,nan_equal".parse(),
        wanted
    );
}

#[test]
fn a_bad_tolerance_names_its_bad_part() {
    const NUMBER: &str = "needs a finite number that is not negative, as in abs=1e-6";
    const COUNT: &str = "needs a whole number of steps below 2^64, as in ulps=2";
    const TWO: &str = "needs the absolute and then the relative part, as in abs_rel=1e-5:0.016";
    const UNKNOWN: &str = "is not part of a tolerance; the parts are bitwise abs_rel ulps ulp_error \
        rel abs both_below flush_subnormals symmetric nan_equal signed_zeros saturating overflow_to_nan any_finite";
    let bad_parts = [
        ("atol=1", UNKNOWN),
        ("ABS=1", UNKNOWN),
        ("", UNKNOWN),
        ("abs", NUMBER),
        ("abs=", NUMBER),
        ("abs=-1e-9", NUMBER),
        ("rel=nan", NUMBER),
        ("ulp_error=inf", NUMBER),
        ("both_below=1e309", NUMBER),
        ("abs_rel=1:-1", NUMBER),
        ("abs_rel=1:2:3", NUMBER),
        ("abs_rel=1", TWO),
        ("ulps=1.5", COUNT),
        ("ulps=-1", COUNT),
        ("ulps=18446744073709551616", COUNT),
        ("nan_equal=false", "takes no value"),
    ];
    let refusal = |text: &str| text.parse::<Tolerance>().unwrap_err().to_string();
    for (part, reason) in bad_parts {
        for text in [part.to_owned(), format!("rel=1,{part},symmetric")] {
            assert_eq!(refusal(&text), format!("\"{part}\" {reason}"));
        }
    }
    assert_eq!(
        refusal("abs_rel=1:0,abs_rel=0:1"),
        "\"abs_rel=0:1\" is a second abs_rel, and a tolerance has only one"
    );
    for text in ["nan_equal", "both_below=1"] {
        let reason = "needs one of abs, rel, abs_rel, ulps and ulp_error";
        assert_eq!(refusal(text), format!("\"{text}\" {reason}"));
    }
    for text in ["bitwise,abs=0", "nan_equal,bitwise"] {
        let reason = "combines bitwise with a bound or a modifier";
        assert_eq!(refusal(text), format!("\"{text}\" {reason}"));
    }
}

#[test]
fn a_quoted_part_is_escaped_and_cut_between_characters() {
    let refusal = |text: &str| text.parse::<Tolerance>().unwrap_err().to_string();
    assert!(refusal("a\nPASSED\x1b").starts_with(r#""a\nPASSED\u{1b}" is not"#));
    let cut = format!("\"x{}\"... is not", "é".repeat(29));
    assert!(refusal(&format!("x{}", "é".repeat(99))).starts_with(&cut));
}

#[test]
fn an_invalid_tolerance_does_not_come_back_valid() {
    let invalid = [
        Tolerance::abs(-1.0).or_ulps(1),
        Tolerance::abs_rel(1.0, f64::NAN),
        Tolerance::EXACT.or_both_below(f64::INFINITY),
        Tolerance::BITWISE.saturating(),
    ];
    for tolerance in invalid {
        assert!(
            tolerance.to_string().parse::<Tolerance>().is_err(),
            "{tolerance}"
        );
    }
}

const NAMES: &str = "f64 f32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e2m1 e8m0 i4 u4 i8 u8 i16 u16 i32 u32 i64 u64 bool c64 c128";

#[test]
fn each_type_has_its_name_and_its_bits() {
    let bits = [
        64, 32, 16, 16, 8, 8, 8, 8, 4, 8, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 8,
    ];
    for (name, bits) in NAMES.split(' ').zip(bits) {
        let dtype: DType = name.parse().unwrap();
        assert_eq!(
            (dtype.name(), dtype.to_string().as_str(), dtype.bits()),
            (name, name, bits)
        );
    }
    assert_eq!(
        [
            DType::of::<bf16>(),
            DType::of::<F8E4M3Fnuz>(),
            DType::of::<F4E2M1>(),
            DType::of::<U4>()
        ],
        [DType::Bf16, DType::F8E4M3Fnuz, DType::F4E2M1, DType::U4]
    );
}

#[test]
fn a_bad_type_lists_the_good_ones() {
    for text in ["float32", "F32", "e4m3fn", ""] {
        let message = text.parse::<DType>().unwrap_err().to_string();
        assert_eq!(
            message,
            format!("\"{text}\" is not a type; the types are {NAMES}")
        );
    }
}
