//! Whatever `Comparison::new` takes infers in the macro as it does there.

use crate::{assert_says, failure};
use std::any::type_name_of_val;
use ulpcmp::{
    ComparableTo, Element, Input, Item, Operand, PairsWith, Tolerance, View, assert_close,
};

/// The macro passes both values, and they then have these types.
macro_rules! infers {
    ($expected:expr, $actual:expr => $types:ty) => {{
        let (expected, actual) = ($expected, $actual);
        assert_close!(expected, actual);
        assert_eq!(
            type_name_of_val(&(expected, actual)),
            std::any::type_name::<$types>()
        );
    }};
}

#[test]
fn literals_in_slices() {
    infers!([0.1f32], [0.1] => ([f32; 1], [f32; 1]));
    infers!([0.1], [0.1f32] => ([f64; 1], [f32; 1]));
    infers!([0.1f64], [0.1] => ([f64; 1], [f64; 1]));
    infers!([0.1], [0.1] => ([f64; 1], [f64; 1]));
    infers!(vec![0.1f32], &[0.1][..] => (Vec<f32>, &[f32]));
    infers!([1], [1] => ([i32; 1], [i32; 1]));
    infers!([1], [1u8] => ([u8; 1], [u8; 1]));
    infers!([1i64], [1] => ([i64; 1], [i64; 1]));
    infers!([1.0f32], [1] => ([f32; 1], [i32; 1]));
    infers!([1.0], [1u64] => ([f64; 1], [u64; 1]));
    infers!("a", [97] => (&str, [u8; 1]));
    // As an f64, the second would differ.
    assert_close!([0.1f32], [0.1], Tolerance::abs(0.0));
}

#[test]
fn empty_arrays_and_types_that_are_settled_later() {
    infers!([], [0f64; 0] => ([f64; 0], [f64; 0]));
    infers!(Vec::new(), [0f64; 0] => (Vec<f64>, [f64; 0]));

    let mut later = Vec::new();
    assert_close!([0f32; 0], later);
    later.push(1i8);

    let literal = [0.1];
    assert_close!([0.1], literal);
    let _: [f32; 1] = literal;

    let check = |expected, actual| assert_close!(expected, actual);
    check(View::new(&[1u8], &[1]).unwrap(), [1u8]);
}

#[test]
fn views_and_operands() {
    let view = View::new(&[0.1f32], &[1]).unwrap();
    infers!(view, [0.1] => (View<f32>, [f32; 1]));
    infers!([0.1], &view => ([f64; 1], &View<f32>));
    infers!(view, View::new(&[0.1], &[1]).unwrap() => (View<f32>, View<f32>));
    let operand = Operand::from(view);
    infers!(operand, &operand => (Operand, &Operand));
}

#[test]
fn a_type_of_the_callers_own() {
    struct Samples([f32; 1]);

    impl AsRef<[f32]> for Samples {
        fn as_ref(&self) -> &[f32] {
            &self.0
        }
    }

    infers!(Samples([0.1]), [0.1] => (Samples, [f32; 1]));
}

#[test]
fn generic_code() {
    fn inputs<E: Item, A: PairsWith<E>>(e: &(impl Input<E> + ?Sized), a: &impl Input<A>) -> String {
        failure!(*e, *a)
    }
    fn slices<E: Element, A: ComparableTo<E>>(e: &[E], a: impl AsRef<[A]>) -> String {
        failure!(e, a)
    }
    fn literal(e: &impl Input<f32>) -> String {
        failure!(*e, [2.0])
    }
    assert_says(inputs(&[1.0f32][..], &[2u8]), "1 of 1 u8");
    assert_says(slices(&[1.0f32], [2i8]), "1 of 1 i8");
    assert_says(literal(&[1.0f32]), "1 of 1 f32");
}

#[test]
fn other_containers_infer_as_slices_do() {
    infers!(0.1f32, 0.1 => (f32, f32));
    infers!(0.1, 0.1f32 => (f64, f32));
    infers!(0.1, 0.1 => (f64, f64));
    infers!(1, 1u8 => (u8, u8));
    infers!([[0.1f32]], [[0.1]] => ([[f32; 1]; 1], [[f32; 1]; 1]));
    infers!([0.1f32], vec![vec![0.1]] => ([f32; 1], Vec<Vec<f32>>));
    infers!([1], [1usize] => ([usize; 1], [usize; 1]));
    infers!(-1isize, -1 => (isize, isize));
    infers!([1], [1.0] => ([i32; 1], [f64; 1]));
}
