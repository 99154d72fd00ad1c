//! Running several contenders on the same buffers.

use crate::common::read_both;
use std::hint::black_box;
use ulpcmp::{Backend, ComparableTo, Comparison, Element, Item, PairsWith, Tolerance};

/// Takes the time of `run`, which repeats its work as often as it is told.
pub trait Timer {
    fn time(&mut self, input: &str, len: usize, name: &str, run: &mut dyn FnMut(u64));

    /// Whether an input is worth building.
    fn wants(&self, _input: &str) -> bool {
        true
    }
}

/// The back ends that have kernels.
pub fn backends() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Reference)
}

/// One pair of arrays.
pub struct Input<'a, E, A> {
    timer: &'a mut dyn Timer,
    name: String,
    expected: &'a [E],
    actual: &'a [A],
}

impl<'a, E: Element, A: ComparableTo<E>> Input<'a, E, A> {
    /// Names an input, and times reading it.
    pub fn new(timer: &'a mut dyn Timer, name: &str, expected: &'a [E], actual: &'a [A]) -> Self {
        let mut input = Self {
            timer,
            name: name.to_owned(),
            expected,
            actual,
        };
        input.contender("read", read_both);
        input
    }

    /// Times `is_right`, which does some work and checks its answer.
    pub fn contender(&mut self, name: &str, is_right: impl Fn(&'a [E], &'a [A]) -> bool) {
        let (expected, actual) = (self.expected, self.actual);
        self.timer
            .time(&self.name, actual.len(), name, &mut |repeats| {
                for _ in 0..repeats {
                    assert!(
                        is_right(black_box(expected), black_box(actual)),
                        "{name} gave a wrong answer"
                    );
                }
            });
    }

    /// Times some work on each back end that has kernels.
    pub fn ours<'b, X: Item, Y: PairsWith<X>>(
        &mut self,
        work: &str,
        comparison: Comparison<'b, X, Y>,
        is_right: impl Fn(&Comparison<'b, X, Y>) -> bool,
    ) {
        for backend in backends() {
            let comparison = comparison.backend(backend);
            self.contender(&format!("{work} {backend}"), |_, _| {
                is_right(black_box(&comparison))
            });
        }
    }

    pub fn under(&self, tolerance: Tolerance) -> Comparison<'a, E, A> {
        Comparison::new(self.expected, self.actual).tolerance(tolerance)
    }

    /// Times `all_close` under a rule that the input passes.
    pub fn passes(&mut self, rule: &str, tolerance: Tolerance) {
        self.ours(rule, self.under(tolerance), Comparison::all_close);
    }

    /// Times `all_close`, `report` and `norms` on a comparison that passes.
    pub fn operations<X: Item, Y: PairsWith<X>>(&mut self, comparison: Comparison<'_, X, Y>) {
        self.ours("all_close", comparison, Comparison::all_close);
        self.statistics(comparison);
    }

    /// Times `report` and `norms`, whose answers must be the reference's.
    pub fn statistics<X: Item, Y: PairsWith<X>>(&mut self, comparison: Comparison<'_, X, Y>) {
        let reference = comparison.backend(Backend::Reference);
        let report = std::cell::LazyCell::new(|| reference.report().unwrap());
        let norms = std::cell::LazyCell::new(|| reference.norms().unwrap());
        self.ours("report", comparison, |comparison| {
            comparison.report().as_ref() == Ok(&*report)
        });
        self.ours("norms", comparison, |comparison| {
            comparison.norms().as_ref() == Ok(&*norms)
        });
    }
}
