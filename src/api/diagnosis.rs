//! The final calls that look for the cause of a failure.

use super::{Comparison, Item, PairsWith};
use crate::diagnose::{Diagnosis, ErrorMap, MapCell, diagnose, error_map};
use crate::outcome::{Error, Outcome};

impl Outcome {
    /// The diagnosis that suits this outcome, given its [`comparison`](crate::Rules::comparison) or that of
    /// a part of its stream. Where only a gate or the default check failed, it explains the pairs that differ.
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn diagnose<E: Item, A: PairsWith<E>>(
        &self,
        comparison: &Comparison<'_, E, A>,
    ) -> Result<Diagnosis, Error> {
        let has_failed_gate = self.gates().any(|verdict| verdict.check().is_err());
        match has_failed_gate || self.report.default_check.is_some() {
            true => comparison.diagnose_gate(),
            false => comparison.diagnose(),
        }
    }
}

impl<E: Item, A: PairsWith<E>> Comparison<'_, E, A> {
    /// Names the kind of bug that the failures look like. It changes no verdict, and budgets and
    /// guards play no part. [`Cause`](crate::Cause) lists what it can find.
    ///
    /// It reads the arrays several times, on one thread, so ask for it after a failure. With the feature
    /// `std` it tries further ideas, which use the heap.
    ///
    /// ```
    /// use ulpcmp::{Cause, Comparison};
    ///
    /// let expected = [0.5f32, -1.25, 3.0, 2.0];
    /// let actual = expected.map(|value| -value);
    /// let diagnosis = Comparison::new(&expected, &actual).diagnose()?;
    /// let best = diagnosis.findings().next().unwrap();
    /// assert_eq!((best.cause(), best.explains()), (Cause::Scale { factor: -1.0 }, 4));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn diagnose(&self) -> Result<Diagnosis, Error> {
        diagnose(&self.settings, &self.chunk.data, A::scan, A::report, false)
    }

    /// As [`diagnose`](Self::diagnose), after a gate has failed. If no pair fails the tolerance, as under
    /// [`ANY_FINITE`](crate::Tolerance::ANY_FINITE), it explains the pairs that differ instead.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Gate, Tolerance};
    ///
    /// let comparison = Comparison::new(&[1.0, -2.0, 5.0], &[2.0, -4.0, 10.0]).tolerance(Tolerance::ANY_FINITE);
    /// assert!(comparison.gate(Gate::MaxRelL2(0.01)).is_err());
    /// let best = comparison.diagnose_gate()?.findings().next().unwrap();
    /// assert_eq!(best.to_string(), "actual ≈ 2 × expected: this explains all 3 differences");
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn diagnose_gate(&self) -> Result<Diagnosis, Error> {
        // A refusal is `false` too, and `diagnose` then gives it.
        if !self.request().no_pair_fails(A::scan) {
            return self.diagnose();
        }
        let mut exact = self.settings;
        exact.tolerance = exact.tolerance.without_bounds().or_ulps(0);
        diagnose(&exact, &self.chunk.data, A::scan, A::report, true)
    }

    /// Gathers the failures and the largest errors into a grid, to be drawn.
    ///
    /// The grid's rows follow `axes[0]` and its columns `axes[1]`, and each cell takes in all the other
    /// axes. An axis that is named twice is laid out in lines, like text; an array without a shape has
    /// the one axis 0. The grid has at most `most` rows and columns, and `cells` must have that many.
    ///
    /// ```
    /// use ulpcmp::{Comparison, MapCell, View};
    ///
    /// let expected = View::new(&[0; 8], &[2, 4])?;
    /// let actual = View::new(&[0, 0, 0, 0, 0, 0, 0, 5], &[2, 4])?;
    /// let mut cells = [MapCell::default(); 8 * 2];
    /// let map = Comparison::new(&expected, &actual).error_map([0, 1], [8, 2], &mut cells)?;
    /// assert_eq!((map.size, map.cell_size), ([2, 2], [1, 2]));
    /// assert_eq!((map.cells[3].failure_share(), map.cells[3].max_abs), (Some(0.5), 5.0));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused, an axis does not exist, `most` has a zero, or `cells` has the wrong length.
    pub fn error_map<'c>(
        &self,
        axes: [usize; 2],
        most: [usize; 2],
        cells: &'c mut [MapCell],
    ) -> Result<ErrorMap<'c>, Error> {
        error_map(&self.settings, &self.chunk.data, A::scan, axes, most, cells)
    }
}
