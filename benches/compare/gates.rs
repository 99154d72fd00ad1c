//! The gates that take more than one pass of sums, the mask by value, and the tightest tolerance.

use crate::common::{LEN, close_f32};
use crate::harness::{Input, Timer};
use ulpcmp::{BoundForm, Comparison, Gate, View};

type Work<'a> = &'a dyn Fn(&Comparison<f32, f32>) -> bool;

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LEN);
    let view = View::new(&actual, &[128, LEN / 128]).unwrap();
    let rel_l2 = Gate::MaxRelL2(1e-5);
    let works: [(&str, Work); 7] = [
        ("cosine", &|it| it.gate(Gate::MinCosine(0.999)).is_ok()),
        ("correlation", &|it| {
            it.gate(Gate::MinPearson(0.999)).is_ok()
        }),
        ("against a baseline", &|it| {
            it.baseline(&view).gate(Gate::MaxL2Ratio(1.0)).is_ok()
        }),
        ("L2 of 128 rows", &|it| {
            it.each_slice(0).gate(rel_l2).is_ok()
        }),
        ("L2 of 256 columns", &|it| {
            it.each_slice(1).gate(rel_l2).is_ok()
        }),
        ("L2 with a mask by value", &|it| {
            it.ignore_below(-1e-9).gate(rel_l2).is_ok()
        }),
        ("the tightest abs", &|it| {
            it.tightest(BoundForm::Abs).unwrap().is_some()
        }),
    ];
    for (name, work) in works {
        Input::new(timer, name, &expected, &actual).ours(
            "call",
            Comparison::new(&*expected, &view),
            work,
        );
    }
}
