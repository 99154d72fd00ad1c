//! Ways of calling that must go on compiling.

use std::fmt::{Debug, Display};
use ulpcmp::{
    Accumulator, Backend, ComparableTo, Comparison, Element, Error, Histogram, Input, Mismatch,
    Norm, NormAccumulator, Norms, Peak, Report, Tolerance, View, all_close, assert_close, check,
};

const RULE: Tolerance = Tolerance::ulps(1).or_abs(1e-6).nan_equal();

#[test]
fn any_container_is_an_input() {
    let array = [1.0f32, 2.0];
    let (vector, boxed, slice) = (array.to_vec(), Box::<[f32]>::from(array), &array[..]);
    let view = View::new(&array, &[2]).unwrap();
    let borrowed = &view;
    assert!(
        all_close(&array, &vector, RULE)
            && all_close(&boxed, slice, RULE)
            && all_close(&slice, &view, RULE)
    );
    assert_close!(vector, borrowed);
    assert_close!(slice, vector[..], RULE,);
}

#[test]
fn untyped_float_literals_infer_as_f64() {
    // As f32, these would be equal.
    let failure = check(&[1.0], &[1.000_000_000_1], Tolerance::EXACT)
        .unwrap_err()
        .mismatch()
        .unwrap();
    assert_eq!(failure.expected_bits(), 1f64.to_bits());
    assert!(
        all_close(&[0.1], &[0.1f32], Tolerance::EXACT)
            && !all_close(&[0.1], &[0.1f32], Tolerance::abs(0.0))
    );
}

#[test]
fn generic_code_needs_only_the_public_traits() {
    fn is_reflexive<T: Element>(values: &[T]) -> bool {
        all_close(values, values, Tolerance::default_for::<T>())
    }
    fn failures<E: Element, A: ComparableTo<E>>(
        expected: &impl Input<E>,
        actual: &impl Input<A>,
    ) -> u64 {
        Comparison::<E, A>::new(expected, actual)
            .report()
            .unwrap()
            .failures()
    }
    assert!(is_reflexive(&[1u8]) && !is_reflexive(&[f32::NAN]));
    assert_eq!(failures(&[1.0f32, 2.0], &[1u8, 3]), 1);
}

// The usual traits.
const _: () = {
    const fn result<T: Clone + Debug + Display + PartialEq + Send + Sync + 'static>() {}
    const fn setting<T: Copy + Debug + Display + Send + Sync>() {}
    const fn shared<T: Clone + Debug + Send + Sync>() {}
    const fn error<T: core::error::Error>() {}
    result::<Report>();
    result::<Norms>();
    result::<Norm>();
    result::<Mismatch>();
    result::<Peak<f64>>();
    result::<Peak<u64>>();
    result::<Histogram>();
    result::<Error>();
    error::<Error>();
    setting::<Tolerance>();
    setting::<Backend>();
    setting::<ulpcmp::DType>();
    result::<ulpcmp::ParseError>();
    error::<ulpcmp::ParseError>();
    shared::<ulpcmp::Operand>();
    shared::<ulpcmp::Layout>();
    shared::<Comparison<ulpcmp::Dynamic, ulpcmp::Dynamic>>();
    shared::<View<f32>>();
    shared::<Comparison<f64, f32>>();
    shared::<Accumulator<f64, f32>>();
    shared::<NormAccumulator<f64, f32>>();
};

#[test]
fn equality_goes_by_bits_and_ignores_the_back_end() {
    let on = |backend, actual: f32| {
        let (expected, actual) = ([1.0f32, 2.0], [1.5, actual]);
        let comparison = Comparison::new(&expected, &actual).backend(backend);
        (comparison.report().unwrap(), comparison.norms().unwrap())
    };
    let (reference, portable) = (
        on(Backend::Reference, f32::NAN),
        on(Backend::Portable, f32::NAN),
    );
    assert_eq!(reference, portable);
    assert_eq!(
        (reference.0.backend(), portable.1.backend()),
        (Backend::Reference, Backend::Portable)
    );
    assert_ne!(portable.0, on(Backend::Portable, -f32::NAN).0);

    let (near, far) = (on(Backend::Portable, 3.0), on(Backend::Portable, 4.0));
    assert!(
        near.1 != far.1
            && near.0.max_abs() != far.0.max_abs()
            && near.0.max_abs() == near.0.max_abs()
    );
}

#[test]
fn four_bit_integers_convert_and_print_as_integers() {
    let (least, greatest) = (ulpcmp::I4::from_bits(8), ulpcmp::U4::from_bits(15));
    assert_eq!((i8::from(least), u8::from(greatest)), (-8, 15));
    assert_eq!(format!("{least:?} {least} {greatest:?}"), "-8 -8 15");
}

#[test]
fn a_callers_names_do_not_clash_with_the_sealed_traits() {
    trait Case: ulpcmp::Element {
        type Lane: Default;
        const FORMAT: &'static str;
        fn from_code(code: u64) -> Self;
        fn to_code(self) -> u64;
    }

    impl Case for u8 {
        type Lane = u64;
        const FORMAT: &'static str = "byte";
        fn from_code(code: u64) -> Self {
            code as u8
        }
        fn to_code(self) -> u64 {
            self.into()
        }
    }

    fn describe<T: Case + ulpcmp::ComparableTo<f64>>() -> (&'static str, u64, T::Lane) {
        (T::FORMAT, T::from_code(7).to_code(), T::Lane::default())
    }

    assert_eq!(describe::<u8>(), ("byte", 7, 0));
}

#[test]
fn an_empty_array_may_have_other_axes_of_any_length() {
    use ulpcmp::wire::{MAX_BYTES, Wire};
    use ulpcmp::{Accumulator, Comparison, Gate, MapCell, Report, Scaled, Tolerance, View};

    let most = usize::MAX;
    for shape in [[most, most, 0], [0, most, most], [most, 0, most]] {
        let view = View::<i8>::new(&[], &shape).unwrap();
        let comparison = Comparison::new(&view, &view);
        let report = comparison.report().unwrap();
        assert!(report.passed() && report.to_string().starts_with("PASSED"));
        assert_eq!(
            Report::decode(report.encode(&mut [0; MAX_BYTES]).unwrap()),
            Ok(report)
        );
        assert_eq!(comparison.diagnose().unwrap().findings().count(), 0);
        let cells = &mut [MapCell::default(); 4];
        for axes in [[0, 1], [1, 1], [2, 0]] {
            let map = comparison.error_map(axes, [2, 2], cells).unwrap();
            assert!(map.cells.iter().all(|cell| cell.compared == 0));
            assert!(
                comparison
                    .each_slice(axes[0])
                    .gate(Gate::MinCosine(0.5))
                    .is_err()
            );
        }
        let scaled = Scaled::groups(&view, 32, &[0f32; 0]).unwrap();
        assert!(Comparison::new(&view, &scaled).all_close());

        let mut tiles = Accumulator::<i8, i8>::new(Tolerance::EXACT).tiled(&shape);
        tiles.update(&[0; 3], &view, &view).unwrap();
        assert_eq!(tiles.check(), Ok(()));
    }
}
