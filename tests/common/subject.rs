//! The crate under test behind one table, with a thin generic shim for each pair of element types,
//! and one for all run-time types.

use super::array::{Operand, Typed};
use super::format::{BOOL, Described, FORMATS, Format};
use std::sync::LazyLock;
use ulpcmp::{
    Backend, Budget, Chunk, ComparableTo, Comparison, Dynamic, Error, F4E2M1, F8E4M3, F8E4M3Fnuz,
    F8E5M2, F8E5M2Fnuz, F8E8M0, Gate, Histogram, I4, Input, Item, Mismatch, Norms, PairsWith,
    Report, Rules, Tolerance, U4, bf16, f16,
};

#[derive(Clone, Copy)]
pub enum Mask<'a> {
    Bools(&'a [bool]),
    Bits(&'a [u8]),
}

/// All that a [`Comparison`] can be told.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub types: &'static Types,
    pub expected: Operand<'a>,
    pub actual: Operand<'a>,
    pub tolerance: Tolerance,
    pub mask: Option<Mask<'a>>,
    pub ignore_below: Option<f64>,
    pub has_default_check: bool,
    pub bounds: Option<Operand<'a>>,
    pub excuse: Option<&'a (dyn Fn(&Mismatch) -> bool + Sync)>,
    pub budget: Option<Budget>,
    pub min_compared: u64,
    pub max_zero_fraction: Option<f64>,
    pub backend: Backend,
    /// Without `std` there is always one.
    pub threads: usize,
}

impl Request<'_> {
    pub fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Only `Rules` can give the default check to any tolerance.
    pub fn rules(&self) -> Rules {
        let mut rules = Rules::new(self.tolerance);
        (rules.has_default_check, rules.threads) = (self.has_default_check, self.threads);
        rules
    }

    pub fn run<R>(&self, work: impl FnOnce(&dyn Subject) -> R) -> R {
        let (mut work, mut result) = (Some(work), None);
        (self.types.open)(self, &mut |subject| {
            result = work.take().map(|work| work(subject))
        });
        result.unwrap()
    }

    pub fn report(&self) -> Report {
        self.run(|subject| subject.report()).unwrap()
    }

    pub fn check(&self) -> Result<(), Error> {
        self.run(|subject| subject.check())
    }

    /// The free functions `all_close` and `check`, which take no option.
    pub fn short_forms(&self) -> (bool, Result<(), Error>) {
        (self.types.short_forms)(self)
    }

    pub fn typed_bounds(&self) -> (Option<Typed<'_, f32>>, Option<Typed<'_, f64>>) {
        match self.bounds {
            Some(bounds) if bounds.format.bits == 32 => (Some(bounds.typed().unwrap()), None),
            Some(bounds) => (None, Some(bounds.typed().unwrap())),
            None => (None, None),
        }
    }
}

/// The final calls of a [`Comparison`].
pub trait Subject {
    fn all_close(&self) -> bool;
    fn check(&self) -> Result<(), Error>;
    fn report(&self) -> Result<Report, Error>;
    fn norms(&self) -> Result<Norms, Error>;
    fn gate(&self, gate: Gate) -> Result<(), Error>;
    fn mismatches(&self) -> Result<Box<dyn Iterator<Item = Mismatch> + '_>, Error>;
    fn failure_mask(&self, out: &mut [u8]) -> Result<u64, Error>;
    fn step_distances(&self, out: &mut [u64]) -> Result<(), Error>;
    fn histogram(&self) -> Result<Histogram, Error>;
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty)?) -> $result:ty;)*) => {$(
        fn $name(&self $(, $argument: $type)?) -> $result {
            Comparison::$name(self $(, $argument)?)
        }
    )*};
}

impl<E: Item, A: PairsWith<E>> Subject for Comparison<'_, E, A> {
    forward! {
        all_close() -> bool;
        check() -> Result<(), Error>;
        report() -> Result<Report, Error>;
        norms() -> Result<Norms, Error>;
        gate(gate: Gate) -> Result<(), Error>;
        failure_mask(out: &mut [u8]) -> Result<u64, Error>;
        step_distances(out: &mut [u64]) -> Result<(), Error>;
        histogram() -> Result<Histogram, Error>;
    }

    fn mismatches(&self) -> Result<Box<dyn Iterator<Item = Mismatch> + '_>, Error> {
        Ok(Box::new(Comparison::mismatches(self)?))
    }
}

/// Gives a `Comparison` or a `Chunk` a request's masks and predicate, and its typed bounds.
macro_rules! with_element_options {
    ($target:ident, $request:ident, $bounds:ident) => {
        $target = match $request.mask {
            Some(Mask::Bools(mask)) => $target.mask(mask),
            Some(Mask::Bits(mask)) => $target.mask_bits(mask),
            None => $target,
        };
        $target = match &$bounds {
            (Some(bounds), _) => $target.bounds(bounds.input()),
            (_, Some(bounds)) => $target.bounds(bounds.input()),
            _ => $target,
        };
        if let Some(limit) = $request.ignore_below {
            $target = $target.ignore_below(limit);
        }
        if let Some(predicate) = $request.excuse {
            $target = $target.excuse(predicate);
        }
    };
}
pub(crate) use with_element_options;

/// Gives a `Comparison` or an `Accumulator` a request's settings for the whole array.
macro_rules! with_whole_options {
    ($target:ident, $request:ident) => {
        $target = $target
            .backend($request.backend)
            .min_compared($request.min_compared);
        if let Some(budget) = $request.budget {
            $target = $target.budget(budget);
        }
        if let Some(fraction) = $request.max_zero_fraction {
            $target = $target.max_zero_fraction(fraction);
        }
    };
}
pub(crate) use with_whole_options;

type Work<'a> = &'a mut dyn FnMut(&dyn Subject);

/// A way into the crate: two element types, or `Dynamic` twice.
pub trait Entry<E: Item>: PairsWith<E> {
    fn inputs<R>(request: &Request, work: impl FnOnce(&dyn Input<E>, &dyn Input<Self>) -> R) -> R;
}

impl<E: Described, A: Described + ComparableTo<E>> Entry<E> for A {
    fn inputs<R>(request: &Request, work: impl FnOnce(&dyn Input<E>, &dyn Input<A>) -> R) -> R {
        let expected = request.expected.typed::<E>().unwrap();
        let actual = request.actual.typed::<A>().unwrap();
        work(expected.input(), actual.input())
    }
}

impl Entry<Self> for Dynamic {
    fn inputs<R>(
        request: &Request,
        work: impl FnOnce(&dyn Input<Self>, &dyn Input<Self>) -> R,
    ) -> R {
        let arrays = [Some(request.expected), Some(request.actual), request.bounds];
        let shape = arrays
            .iter()
            .flatten()
            .find_map(|array| array.layout.shape.as_deref());
        work(
            &request.expected.at_run_time(shape).unwrap(),
            &request.actual.at_run_time(shape).unwrap(),
        )
    }
}

fn open<E: Item, A: Entry<E>>(request: &Request, work: Work) {
    A::inputs(request, |expected, actual| {
        let bounds = request.typed_bounds();
        let mut comparison = Comparison::new(expected, actual).tolerance(request.tolerance);
        if request.has_default_check {
            comparison = request.rules().comparison(&Chunk::new(expected, actual));
        }
        with_element_options!(comparison, request, bounds);
        with_whole_options!(comparison, request);
        #[cfg(feature = "std")]
        let comparison = comparison.threads(request.threads);
        work(&comparison);
    });
}

fn short_forms<E: Item, A: Entry<E>>(request: &Request) -> Verdicts {
    A::inputs(request, |expected, actual| {
        (
            ulpcmp::all_close(expected, actual, request.tolerance),
            ulpcmp::check(expected, actual, request.tolerance),
        )
    })
}

type Verdicts = (bool, Result<(), Error>);

/// One pair of types, and the entry that it takes.
pub struct Types {
    pub expected: &'static Format,
    pub actual: &'static Format,
    /// The crate's `ulp_error`, on codes. The run-time entry has none.
    pub ulp_error: Option<fn(u64, u64) -> f64>,
    open: fn(&Request, Work),
    short_forms: fn(&Request) -> Verdicts,
}

impl Types {
    const fn of<E: Described, A: Described + ComparableTo<E>>() -> Self {
        Self {
            expected: E::DESCRIPTION,
            actual: A::DESCRIPTION,
            ulp_error: Some(|e, a| ulpcmp::ulp_error(E::of_code(e), A::of_code(a))),
            open: open::<E, A>,
            short_forms: short_forms::<E, A>,
        }
    }

    pub fn named(expected: &str, actual: &str) -> &'static Self {
        Self::find(ALL_TYPES, expected, actual)
    }

    /// The same pair, through the run-time entry.
    pub fn at_run_time(&self) -> &'static Self {
        Self::find(&RUN_TIME_TYPES, self.expected.name, self.actual.name)
    }

    fn find(table: &'static [Self], expected: &str, actual: &str) -> &'static Self {
        let is_it = |types: &&Self| types.expected.name == expected && types.actual.name == actual;
        table.iter().find(is_it).expect("the pair is in the table")
    }

    pub fn are_run_time(&self) -> bool {
        self.ulp_error.is_none()
    }

    pub fn are_same(&self) -> bool {
        self.expected.name == self.actual.name
    }
}

macro_rules! table {
    (below f32: $($narrow:ty),*; below f64: $($wide:ty),*; alone: $($lone:ty),*) => {
        [
            $(Types::of::<$wide, $wide>(), Types::of::<f64, $wide>(),)*
            $(Types::of::<$narrow, $narrow>(), Types::of::<f32, $narrow>(), Types::of::<f64, $narrow>(),)*
            $(Types::of::<$lone, $lone>(),)*
        ]
    };
}

/// A `static` would be compiled even into the binaries that do not use it.
pub const ALL_TYPES: &[Types] = &table! {
    below f32: f16, bf16, F8E5M2, F8E4M3, F8E5M2Fnuz, F8E4M3Fnuz, F4E2M1, I4, U4, i8, u8, i16, u16, i32, u32;
    below f64: f32, i64, u64;
    alone: f64, F8E8M0
};

/// Any two real types, and two booleans, through the run-time entry.
pub static RUN_TIME_TYPES: LazyLock<Vec<Types>> = LazyLock::new(|| {
    let real = FORMATS
        .iter()
        .flat_map(|&e| FORMATS.iter().map(move |&a| (e, a)));
    let entry = |(expected, actual)| Types {
        expected,
        actual,
        ulp_error: None,
        open: open::<Dynamic, Dynamic>,
        short_forms: short_forms::<Dynamic, Dynamic>,
    };
    real.chain([(BOOL, BOOL)]).map(entry).collect()
});
