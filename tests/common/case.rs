//! One comparison as plain data, and everything that the crate says about it.

use super::array::{Array, Layout};
use super::oracle::decode;
use super::rule::Rule;
use super::subject::{Mask, Request, Subject, Types};
use std::fmt;
use std::ops::Range;
use std::sync::Mutex;
use ulpcmp::{Backend, Budget, Error, Gate, Histogram, Mismatch, Norms, Report};

#[derive(Clone)]
pub struct Selection {
    pub selected: Vec<bool>,
    /// The same as bits, if that is how the crate gets it.
    packed: Option<Vec<u8>>,
}

impl Selection {
    pub fn new(selected: Vec<bool>, packed: bool) -> Self {
        // Spare bits are set, since they must be ignored.
        let packed = packed.then(|| pack(&selected, true));
        Self { selected, packed }
    }

    pub fn is_packed(&self) -> bool {
        self.packed.is_some()
    }
}

/// Eight flags to a byte, least significant first.
pub fn pack(flags: &[bool], spare: bool) -> Vec<u8> {
    let byte = |eight: &[bool]| {
        let bit = |at: usize| u8::from(eight.get(at).copied().unwrap_or(spare)) << at;
        (0..8).map(bit).sum()
    };
    flags.chunks(8).map(byte).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Allowance {
    Count(u64),
    Fraction(f64),
}

#[derive(Clone)]
pub struct Case {
    pub types: &'static Types,
    pub expected: Array,
    pub actual: Array,
    pub rule: Rule,
    pub mask: Option<Selection>,
    pub ignore_below: Option<f64>,
    pub has_default_check: bool,
    pub bounds: Option<Array>,
    /// Whether [`is_excusable`] is the predicate.
    pub excuses: bool,
    pub budget: Option<(Allowance, Rule)>,
    pub min_compared: u64,
    pub max_zero_fraction: Option<f64>,
    pub gate: Gate,
}

/// It ignores the index, which differs between the parts of a stream.
pub fn is_excusable(expected: u64, actual: u64) -> bool {
    (expected.count_ones() + actual.count_ones()).is_multiple_of(3)
}

fn excuse(failure: &Mismatch) -> bool {
    is_excusable(failure.expected_bits(), failure.actual_bits())
}

impl Case {
    /// Two plain slices, without options.
    pub fn flat(types: &'static Types, rule: Rule, pairs: &[(u64, u64)]) -> Self {
        let (expected, actual): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let expected = Array::flat(types.expected, &expected);
        Self::new(types, rule, expected, Array::flat(types.actual, &actual))
    }

    pub fn new(types: &'static Types, rule: Rule, expected: Array, actual: Array) -> Self {
        Self {
            types,
            expected,
            actual,
            rule,
            mask: None,
            ignore_below: None,
            has_default_check: false,
            bounds: None,
            excuses: false,
            budget: None,
            min_compared: 0,
            max_zero_fraction: None,
            gate: Gate::MaxNmse(0.0),
        }
    }

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.expected.codes.len()
    }

    pub fn pair(&self, index: usize) -> (u64, u64) {
        (self.expected.codes[index], self.actual.codes[index])
    }

    pub fn set(&mut self, index: usize, (expected, actual): (u64, u64)) {
        self.expected.set(index, expected);
        self.actual.set(index, actual);
    }

    /// Some of the pairs, with their mask and bounds, laid out anew. An array whose elements would
    /// overwrite one another in its layout becomes a slice.
    pub fn part(&self, range: Range<usize>, layout: &mut dyn FnMut() -> Layout) -> Self {
        let mut cut = |array: &Array| {
            let codes = &array.codes[range.clone()];
            Some(Array::new(array.format, codes, layout()))
                .filter(|part| part.codes == codes)
                .unwrap_or_else(|| Array::flat(array.format, codes))
        };
        let cut_mask = |mask: &Selection| {
            Selection::new(mask.selected[range.clone()].to_vec(), mask.is_packed())
        };
        Self {
            expected: cut(&self.expected),
            actual: cut(&self.actual),
            bounds: self.bounds.as_ref().map(cut),
            mask: self.mask.as_ref().map(cut_mask),
            ..*self
        }
    }

    /// The same pairs in plain slices.
    pub fn flattened(&self) -> Self {
        self.part(0..self.len(), &mut Layout::default)
    }

    /// The same memory, with the shape that an operand would give it if it has none.
    pub fn shaped(mut self) -> Self {
        if self.shape().is_none() {
            self.expected.layout.shape = Some(vec![self.len()]);
        }
        self
    }

    pub fn shape(&self) -> Option<&[usize]> {
        let shape = self.expected.layout.shape.as_deref();
        shape.or(self.actual.layout.shape.as_deref())
    }

    pub fn selects(&self, index: usize) -> bool {
        let is_below = |limit| {
            let sides = [&self.expected, &self.actual];
            (sides.iter()).all(|side| decode(side.format, side.codes[index]).is_below(limit))
        };
        self.mask.as_ref().is_none_or(|mask| mask.selected[index])
            && !self.ignore_below.is_some_and(is_below)
    }

    pub fn request(&self, backend: Backend) -> Request<'_> {
        Request {
            types: self.types,
            expected: self.expected.operand(),
            actual: self.actual.operand(),
            tolerance: self.rule.tolerance(),
            mask: self.mask.as_ref().map(|mask| match &mask.packed {
                Some(bits) => Mask::Bits(bits),
                None => Mask::Bools(&mask.selected),
            }),
            ignore_below: self.ignore_below,
            has_default_check: self.has_default_check,
            bounds: self.bounds.as_ref().map(Array::operand),
            excuse: if self.excuses { Some(&excuse) } else { None },
            budget: self.budget.map(|(allowance, limit)| match allowance {
                Allowance::Count(count) => Budget::count(count, limit.tolerance()),
                Allowance::Fraction(fraction) => Budget::fraction(fraction, limit.tolerance()),
            }),
            min_compared: self.min_compared,
            max_zero_fraction: self.max_zero_fraction,
            backend,
            threads: 1,
        }
    }

    pub fn outcome(&self, backend: Backend) -> Outcome {
        Outcome::of(self.request(backend), self.len(), self.gate)
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (types, request) = (self.types, self.request(Backend::Reference));
        let (expected, actual) = (types.expected.name, types.actual.name);
        writeln!(
            f,
            "{} pairs of {expected} and {actual}, {:?}",
            self.len(),
            request.tolerance
        )?;
        writeln!(
            f,
            "expected {:?}\nactual {:?}",
            self.expected.layout, self.actual.layout
        )?;
        let mut distinct = Vec::new();
        for index in 0..self.len() {
            let bound = self
                .bounds
                .as_ref()
                .map(|all| all.format.value(all.codes[index]));
            let entry = (self.pair(index), bound, self.selects(index));
            if distinct.len() < 24 && !distinct.contains(&entry) {
                writeln!(f, "[{index}] (codes, bound, selected) {entry:x?}")?;
                distinct.push(entry);
            }
        }
        let guards = (
            self.min_compared,
            self.max_zero_fraction,
            self.has_default_check,
        );
        write!(
            f,
            "predicate {}, {:?}, guards {guards:?}, {:?}, below {:?}",
            self.excuses, request.budget, self.gate, self.ignore_below
        )
    }
}

/// The results of every final call on a valid request.
#[derive(PartialEq)]
pub struct Outcome {
    pub check: Result<(), Error>,
    pub report: Report,
    pub norms: Result<Norms, Error>,
    pub gate: Result<(), Error>,
    pub failures: Vec<Mismatch>,
    pub failure_mask: (u64, Vec<u8>),
    pub steps: Vec<u64>,
    pub histogram: Histogram,
    /// The indices that the predicate was asked about, in order and once each.
    pub asked: Vec<u64>,
}

impl Outcome {
    pub fn of(request: Request, len: usize, gate: Gate) -> Self {
        let asked = Mutex::new(Vec::new());
        let watched = |failure: &Mismatch| {
            asked.lock().unwrap().push(failure.index());
            request.excuse.is_some_and(|excuse| excuse(failure))
        };
        let excuse = request.excuse.map(|_| &watched as _);
        let mut outcome =
            Request { excuse, ..request }.run(|subject| Self::of_subject(subject, len, gate));
        outcome.asked = asked.into_inner().unwrap();
        outcome.asked.sort_unstable();
        outcome.asked.dedup();
        assert_eq!(outcome.report.backend(), request.backend);
        outcome
    }

    /// Leaves `asked` empty.
    pub fn of_subject(subject: &dyn Subject, len: usize, gate: Gate) -> Self {
        // The buffers start dirty, since every entry must be written.
        let (mut bits, mut steps) = (vec![0xa5; len.div_ceil(8)], vec![0xa5a5; len]);
        subject.step_distances(&mut steps).unwrap();
        let check = subject.check();
        assert_eq!(subject.all_close(), check.is_ok());
        Self {
            check,
            report: subject.report().unwrap(),
            norms: subject.norms(),
            gate: subject.gate(gate),
            failures: subject.mismatches().unwrap().collect(),
            failure_mask: (subject.failure_mask(&mut bits).unwrap(), bits),
            steps,
            histogram: subject.histogram().unwrap(),
            asked: Vec::new(),
        }
    }

    /// Asserts equality, and shows only the first part that differs.
    #[track_caller]
    pub fn assert_is(&self, wanted: &Self, context: fmt::Arguments) {
        macro_rules! compare {
            ($($part:ident),*) => {$(
                assert_eq!(self.$part, wanted.$part, "{}: {context}", stringify!($part));
            )*};
        }
        compare!(
            check,
            failures,
            failure_mask,
            asked,
            report,
            steps,
            histogram,
            norms,
            gate
        );
    }
}
