//! Comparing two containers. Only the text of a failure uses the heap, and only where there is one.

use super::argument::{Argument, CopyRow, Form, Whole};
use super::explain;
use crate::api::{Comparison, Item, PairsWith};
use crate::outcome::{Error, Fault, Report};
use crate::rule::Tolerance;
use crate::rule::default_check::{Largest, most_error};
use crate::simd::with_default_floats;
use crate::tuning::BLOCK;
use core::fmt::{self, Display};
use core::ops::Range;

/// The bytes of stack for copies: a block of the widest values, for each side.
const ROOM: usize = 2 * BLOCK * 16;

/// The text to panic with, or `None` for a pass.
pub(super) fn failure<E: Item, A: PairsWith<E>>(
    expected: Argument<'_, impl CopyRow>,
    actual: Argument<'_, impl CopyRow>,
    tolerance: Option<Tolerance>,
) -> Option<impl Display> {
    let passes =
        Containers::new(&expected, &actual, tolerance).is_ok_and(|sides| sides.pass::<E, A>());
    let text = fmt::from_fn(
        move |f| match Containers::new(&expected, &actual, tolerance) {
            Ok(sides) => sides.explain::<E, A>(f),
            Err((name, refusal)) => write!(f, "in {name}, {refusal}"),
        },
    );
    (!passes).then_some(text)
}

/// Two containers that each have a shape or are flat.
struct Containers<'a> {
    expected: (Form<'a>, &'a dyn CopyRow),
    actual: (Form<'a>, &'a dyn CopyRow),
    tolerance: Option<Tolerance>,
}

impl<'a> Containers<'a> {
    fn new(
        expected: &'a Argument<impl CopyRow>,
        actual: &'a Argument<impl CopyRow>,
        tolerance: Option<Tolerance>,
    ) -> Result<Self, (&'static str, &'a dyn Display)> {
        let valid = |name, form: &'a Result<_, _>| match form {
            Ok(form) => Ok(*form),
            Err(refusal) => Err((name, refusal as &dyn Display)),
        };
        Ok(Self {
            expected: (valid("expected", &expected.form)?, &expected.copy_row),
            actual: (valid("actual", &actual.form)?, &actual.copy_row),
            tolerance,
        })
    }

    fn pass<E: Item, A: PairsWith<E>>(&self) -> bool {
        match (&self.expected.0, &self.actual.0) {
            (Form::Whole(expected), Form::Whole(actual)) => {
                self.comparison::<E, A>(expected, actual).all_close()
            }
            _ => (self.report_in_blocks::<E, A>()).is_ok_and(|report| report.passed()),
        }
    }

    /// Explains one comparison of everything, if there is room for it. Otherwise there is only a report.
    #[cold]
    fn explain<E: Item, A: PairsWith<E>>(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.staged(0..usize::MAX, &mut self.largest_room()) {
            Ok([expected, actual]) => explain(&self.comparison::<E, A>(&expected, &actual), f),
            Err(_) => match self.report_in_blocks::<E, A>() {
                Ok(report) => write!(f, "{report}"),
                Err(error) => write!(f, "{error}"),
            },
        }
    }

    /// Both features link `alloc` already.
    #[cfg(any(feature = "std", feature = "ndarray"))]
    fn largest_room(&self) -> impl core::ops::DerefMut<Target = [u8]> + use<> {
        extern crate alloc;

        let bytes = (self.expected.0.room()).saturating_add(self.actual.0.room());
        let mut room = alloc::vec::Vec::new();
        if room.try_reserve_exact(bytes).is_ok() {
            room.resize(bytes, 0);
        }
        room
    }

    #[cfg(not(any(feature = "std", feature = "ndarray")))]
    fn largest_room(&self) -> [u8; ROOM] {
        [0; ROOM]
    }

    fn comparison<'b, E: Item, A: PairsWith<E>>(
        &self,
        expected: &'b Whole,
        actual: &'b Whole,
    ) -> Comparison<'b, E, A> {
        let comparison = Comparison::new(expected, actual);
        (self.tolerance).map_or(comparison, |rule| comparison.tolerance(rule))
    }

    fn staged<'b>(
        &'b self,
        range: Range<usize>,
        mut room: &'b mut [u8],
    ) -> Result<[Whole<'b>; 2], Fault> {
        let mut stage =
            |(form, copy_row): (Form<'b>, _)| form.staged(copy_row, range.clone(), &mut room);
        Ok([stage(self.expected)?, stage(self.actual)?])
    }

    /// The report of one comparison of everything, with only a block of the values at hand at a time.
    fn report_in_blocks<E: Item, A: PairsWith<E>>(&self) -> Result<Report, Error> {
        let (room, mut report, mut start) = (&mut [0; ROOM], None, 0);
        let mut largest = self.tolerance.is_none().then_some(Largest::ZERO);
        loop {
            let [expected, actual] = self.staged(start..start + BLOCK, room)?;
            let comparison = self.comparison::<E, A>(&expected, &actual);
            let request = comparison.request();
            let (job, walk) = request.job(A::report)?;
            let range = start..job.len().min(start + BLOCK);
            let report = report.get_or_insert_with(|| request.empty_report());
            with_default_floats(|| walk(&job, range.clone(), None, &mut report.tally))?;
            let most_error = |size| most_error(job.tolerance(), job.formats(), size);
            request.raise(&mut largest, &job, range.clone(), &most_error)?;
            report.lengthen(range.len() as u64, false);
            start = range.end;
            if start == job.len() {
                report.default_check = largest;
                with_default_floats(|| report.finish(start == 0));
                return Ok(report.clone());
            }
        }
    }
}
