//! The long form of a comparison.

use super::{Chunk, Float, Input, Item, PairsWith};
use crate::engine::{BoundForm, Request, Settings, default_tolerance, tightest};
use crate::format::F64Bits;
use crate::outcome::{Error, Histogram, Mismatch, Norms, Report};
use crate::rule::{Budget, Gate, Policy, Tolerance};
use crate::simd::Backend;
use crate::walk::Threads;

/// A comparison of two arrays, with every option.
///
/// Setting an option again replaces it. Nothing is checked or compared until a final call, and each
/// final call refuses bad lengths, shapes, masks, bounds, tolerances and back ends with an [`Error`].
///
/// ```
/// use ulpcmp::{Comparison, Tolerance, bf16};
///
/// let expected = [1.0f32, 2.0, 3.0];
/// let actual = [1.0, 2.5, f32::NAN].map(bf16::from_f32);
/// let comparison = Comparison::new(&expected, &actual)
///     .tolerance(Tolerance::ulps(1))
///     .mask(&[true, true, false]);
///
/// assert_eq!(comparison.report()?.failures(), 1);
/// assert_eq!(comparison.norms()?.diff().linf(), 0.5);
/// # Ok::<(), ulpcmp::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is compared until a final call such as `check`"]
pub struct Comparison<'a, E, A> {
    pub(super) chunk: Chunk<'a, E, A>,
    pub(super) settings: Settings,
}

impl<'a, E: Item, A: PairsWith<E>> Comparison<'a, E, A> {
    /// Every pair, under [`Tolerance::default_for`] the actual type, on [`Backend::detect`] and one thread.
    /// Two [`Operand`](crate::Operand)s get [`Tolerance::default_between`] their types.
    ///
    /// Until a [`tolerance`](Self::tolerance) is set, the *default check* applies too: the largest error must
    /// be at most 5% of the largest |e|, unless that is zero. A budget, bounds or a predicate turn it off.
    ///
    /// Anything that is `AsRef<[T]>` is taken as flat, in the order of memory: see [`Input`].
    #[inline]
    pub fn new(
        expected: &'a (impl Input<E> + ?Sized),
        actual: &'a (impl Input<A> + ?Sized),
    ) -> Self {
        let chunk = Chunk::new(expected, actual);
        let settings = Settings {
            tolerance: default_tolerance(chunk.data.formats()),
            backend: Backend::detect(),
            policy: Policy::NONE,
            threads: Threads::ONE,
            default_check: Some(A::sum_for_gate),
        };
        Self { chunk, settings }
    }

    /// Sets the rule for each pair. Norms and step distances heed only its `nan_equal`,
    /// `saturating` and `overflow_to_nan`.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        (self.settings.tolerance, self.settings.default_check) = (tolerance, None);
        self
    }

    /// Sets the back end. One that cannot run here is an error at the final call.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.backend = backend;
        self
    }

    /// Uses up to `count` scoped threads, or one for each core if it is 0, for verdicts, reports,
    /// norms, gates and failure masks. Results are the same as one thread's, bit for bit.
    ///
    /// Each thread gets at least 2²¹ pairs and a core, so smaller arrays stay on the calling thread.
    /// If a thread cannot be started, the others do its share.
    #[cfg(feature = "std")]
    pub fn threads(mut self, count: usize) -> Self {
        self.settings.threads = Threads(count);
        self
    }

    /// Calls `beat` at least once for every 2¹⁸ pairs that are read, on any of the threads. It may end a
    /// long call by unwinding, as a predicate may. Only [`mismatches`](Self::mismatches) does not call it.
    #[cfg(feature = "std")]
    pub fn heartbeat(mut self, beat: fn()) -> Self {
        self.chunk = self.chunk.heartbeat(beat);
        self
    }

    /// Compares only the pairs whose entry is `true`, in row-major order.
    /// Whatever lies under the others touches no verdict, peak or norm.
    pub fn mask(mut self, selected: &'a [bool]) -> Self {
        self.chunk = self.chunk.mask(selected);
        self
    }

    /// As [`mask`](Self::mask), with eight pairs to a byte, least significant bit first (as in Arrow).
    /// There must be exactly enough bytes; spare bits in the last are ignored.
    pub fn mask_bits(mut self, selected: &'a [u8]) -> Self {
        self.chunk = self.chunk.mask_bits(selected);
        self
    }

    /// Masks out the pairs whose two values are both below `limit`, besides any that a mask leaves out.
    ///
    /// This goes by value, not by size: it is for the huge negative numbers of an attention mask, which
    /// would carry the norms and blind a gate. A pair with a NaN stays in. Complex values are refused, and
    /// so is a limit that is not negative: [`or_both_below`](Tolerance::or_both_below) passes small pairs.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Gate};
    ///
    /// let scores = Comparison::new(&[1.0f32, -1e4], &[2.0f32, -1e4]);
    /// assert!(scores.gate(Gate::MaxRelL2(0.01)).is_ok());
    /// assert!(scores.ignore_below(-1e3).gate(Gate::MaxRelL2(0.01)).is_err());
    /// ```
    pub fn ignore_below(mut self, limit: f64) -> Self {
        self.chunk = self.chunk.ignore_below(limit);
        self
    }

    /// Also passes a finite pair with |a − e| at most its own entry in `bounds`.
    ///
    /// This *adds* to the tolerance, so set `Tolerance::abs(0.0)` for the bounds to decide alone.
    /// [`EXACT`](Tolerance::EXACT) would not do: it passes 2.4 as the integer 2, whatever the bound.
    /// A negative or NaN entry is an error, unless its pair is masked out.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Tolerance};
    ///
    /// let comparison = Comparison::new(&[1.0f32, 0.0], &[1.0f32, 0.25]).tolerance(Tolerance::abs(0.0));
    /// assert!(comparison.bounds(&[0.0f32, 0.25]).all_close());
    /// assert!(!comparison.bounds(&[0.25f32, 0.0]).all_close());
    /// ```
    pub fn bounds<B: Float>(mut self, bounds: &'a (impl Input<B> + ?Sized)) -> Self {
        self.chunk = self.chunk.bounds(bounds);
        self
    }

    /// Lets `predicate` excuse pairs that fail, by returning `true`. It is asked about no others.
    ///
    /// It may be asked in any order and more than once about a pair, so it should depend on the
    /// [`Mismatch`] alone. It runs under the CPU's default floating-point mode. If it panics, all
    /// threads stop, and the panic goes on in the caller.
    ///
    /// ```
    /// use ulpcmp::Comparison;
    ///
    /// let comparison = Comparison::new(&[1.0f32, 9e9], &[1.0f32, 0.0]);
    /// assert!(comparison.excuse(&|failure| failure.expected() > 1e9).all_close());
    /// ```
    pub fn excuse(mut self, predicate: &'a (dyn Fn(&Mismatch) -> bool + Sync)) -> Self {
        self.chunk = self.chunk.excuse(predicate);
        self
    }

    /// Lets some pairs fail without failing the array. Verdicts then take as long as a report.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.policy.budget = Some(budget);
        self
    }

    /// A guard: fails a verdict or a gate if fewer than `count` pairs were compared.
    /// Unless this is set to 0, a mask that leaves nothing of an array fails. Two empty arrays pass.
    pub fn min_compared(mut self, count: u64) -> Self {
        self.settings.policy.min_compared = Some(count);
        self
    }

    /// A guard: fails a verdict or a gate if more than `fraction` (0 to 1) of the actual values compared are zero.
    /// Their share is a quotient rounded to an f64, so that 3 of 10 is within 0.3.
    pub fn max_zero_fraction(mut self, fraction: f64) -> Self {
        self.settings.policy.max_zero_fraction = Some(F64Bits::new(fraction));
        self
    }

    #[inline]
    pub(crate) fn request(&self) -> Request<'_> {
        self.settings.request(&self.chunk.data)
    }

    /// Whether [`check`](Self::check) gives `Ok`.
    #[must_use]
    #[inline]
    pub fn all_close(&self) -> bool {
        self.request().passes_at_once(A::scan) || self.check().is_ok()
    }

    /// The verdict, which always agrees with the report's. Without a budget it stops at the first failure.
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    pub fn check(&self) -> Result<(), Error> {
        self.request()
            .check(A::scan, A::report, self.settings.threads)
    }

    /// The whole picture, pass or fail.
    ///
    /// # Errors
    ///
    /// The comparison is refused. A failure is *not* an error here, so `is_ok()` is no verdict: ask
    /// [`Report::passed`].
    pub fn report(&self) -> Result<Report, Error> {
        self.request().report(A::report)
    }

    /// The norms of the selected pairs, which are no verdict. Bounds, predicates, budgets and guards play no part.
    ///
    /// # Errors
    ///
    /// The comparison is refused, or has neither a finite pair nor a non-finite one that fails.
    pub fn norms(&self) -> Result<Norms, Error> {
        self.request().norms(A::sum)
    }

    /// Holds one figure of the whole array to a limit, and then the guards.
    ///
    /// This does **not** hold the pairs to the tolerance's bounds: call [`check`](Self::check) too for that.
    /// Nor is it exact, as a pair's verdict is: see [`Gate`].
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    #[inline(always)] // So that a program links only what its gates need.
    pub fn gate(&self, gate: Gate) -> Result<(), Error> {
        if gate.needs_all_sums() {
            return self.gating().gate(gate).map(drop);
        }
        let request = self.request();
        request.gate(A::sum_for_gate, gate)?;
        request.check_guards(&request.job(A::sum_for_gate)?.0, A::report)
    }

    /// The tightest tolerance of one form under which this comparison passes, rounded up to two digits.
    ///
    /// It keeps the modifiers of the present tolerance, and none of its bounds. Masks, predicates, bounds
    /// for each element, a budget and guards all count. It is `None` where no bound would do, as after a NaN.
    /// This takes up to 16 verdicts.
    ///
    /// ```
    /// use ulpcmp::{BoundForm, Comparison, Tolerance};
    ///
    /// let comparison = Comparison::new(&[0.0, 8.0], &[0.001, 8.0123]);
    /// assert_eq!(comparison.tightest(BoundForm::Abs)?, Some(Tolerance::abs(0.013)));
    /// assert_eq!(comparison.tightest(BoundForm::AbsWithRel(0.01))?, Some(Tolerance::abs_rel(0.001, 0.01)));
    /// assert_eq!(comparison.tightest(BoundForm::Rel)?, None); // No multiple of 0 is 0.001.
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn tightest(&self, form: BoundForm) -> Result<Option<Tolerance>, Error> {
        tightest(&self.settings, &self.chunk.data, (A::scan, A::report), form)
    }

    /// Every pair that fails and is not excused, in order, found as the iterator advances.
    /// Budgets and guards play no part.
    ///
    /// ```
    /// let comparison = ulpcmp::Comparison::new(&[1, 2, 3], &[0, 2, 0]);
    /// assert!(comparison.mismatches()?.map(|failure| failure.index()).eq([0, 2]));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn mismatches(&self) -> Result<impl Iterator<Item = Mismatch>, Error> {
        self.request().mismatches(A::scan)
    }

    /// Sets a bit of `out` for each of the [`mismatches`](Self::mismatches), clears the rest, and returns their number.
    /// The bits are laid out as for [`mask_bits`](Self::mask_bits).
    ///
    /// ```
    /// let mut failed = [0];
    /// let count = ulpcmp::Comparison::new(&[1, 2, 3], &[0, 2, 0]).failure_mask(&mut failed)?;
    /// assert_eq!((count, failed), (2, [0b101]));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused, or `out` has the wrong length. Every bit is then set.
    pub fn failure_mask(&self, out: &mut [u8]) -> Result<u64, Error> {
        self.request().failure_mask(A::scan, out)
    }

    /// Writes each pair's distance in steps of the actual type, as `ulps` counts them, up to `u64::MAX`.
    ///
    /// A masked pair gets 0. A pair with a NaN or an infinity gets 0 if it passes, and `u64::MAX` if not.
    ///
    /// ```
    /// let mut steps = [0; 3];
    /// ulpcmp::Comparison::new(&[1.0f32, 2.0, 3.0], &[1.0, 2.0000005, f32::NAN]).step_distances(&mut steps)?;
    /// assert_eq!(steps, [0, 2, u64::MAX]);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused, or `out` has the wrong length. Every entry is then `u64::MAX`.
    pub fn step_distances(&self, out: &mut [u64]) -> Result<(), Error> {
        self.request().step_distances(A::steps, out)
    }

    /// How the [`step_distances`](Self::step_distances) of the selected pairs are spread.
    ///
    /// ```
    /// let histogram = ulpcmp::Comparison::new(&[0, 0, 0], &[0, 2, 3]).histogram()?;
    /// assert!(histogram.buckets().eq([(0..=0, 1), (1..=1, 0), (2..=3, 2)]));
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The comparison is refused.
    pub fn histogram(&self) -> Result<Histogram, Error> {
        self.request().histogram(A::steps)
    }
}
