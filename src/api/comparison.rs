//! The long form of a comparison.

use super::run::{self, Settings};
use super::{Chunk, ComparableTo, Element, Float, Input};
use crate::backend::Backend;
use crate::error::Error;
use crate::format::F64Bits;
use crate::outcome::{Histogram, Mismatch, Norms, Report};
use crate::policy::{Budget, Gate};
use crate::simd::Cpu;
use crate::tolerance::Tolerance;
use crate::walk::{Engine, Job};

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
    chunk: Chunk<'a, E, A>,
    settings: Settings,
}

impl<'a, E: Element, A: ComparableTo<E>> Comparison<'a, E, A> {
    /// Every pair, under [`Tolerance::default_for`] the actual type, on [`Backend::detect`] and one thread.
    pub fn new(
        expected: &'a (impl Input<E> + ?Sized),
        actual: &'a (impl Input<A> + ?Sized),
    ) -> Self {
        Self {
            chunk: Chunk::new(expected, actual),
            settings: Settings::new(const { Tolerance::default_for::<A>() }),
        }
    }

    /// Sets the rule for each pair. Norms and step distances heed only its `nan_equal` and `saturating`.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        self.settings.tolerance = tolerance;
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
    /// Each thread gets at least 2²¹ pairs, so smaller arrays stay on the calling thread.
    /// If a thread cannot be started, the others do its share.
    #[cfg(feature = "std")]
    pub fn threads(mut self, count: usize) -> Self {
        self.settings.threads = super::parallel::Threads(count);
        self
    }

    /// Compares only the pairs whose entry is `true`, in row-major order.
    /// Whatever lies under the others touches no verdict, peak or norm.
    pub fn mask(self, selected: &'a [bool]) -> Self {
        Self {
            chunk: self.chunk.mask(selected),
            ..self
        }
    }

    /// As [`mask`](Self::mask), with eight pairs to a byte, least significant bit first (as in Arrow).
    /// There must be exactly enough bytes; spare bits in the last are ignored.
    pub fn mask_bits(self, selected: &'a [u8]) -> Self {
        Self {
            chunk: self.chunk.mask_bits(selected),
            ..self
        }
    }

    /// Also passes a finite pair with |a − e| at most its own entry in `bounds`.
    ///
    /// This *adds* to the tolerance, so set [`Tolerance::EXACT`] for the bounds to decide alone.
    /// A negative or NaN entry is an error, unless its pair is masked out.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Tolerance};
    ///
    /// let comparison = Comparison::new(&[1.0f32, 0.0], &[1.0f32, 0.25]).tolerance(Tolerance::EXACT);
    /// assert!(comparison.bounds(&[0.0f32, 0.25]).all_close());
    /// assert!(!comparison.bounds(&[0.25f32, 0.0]).all_close());
    /// ```
    pub fn bounds<B: Float>(self, bounds: &'a (impl Input<B> + ?Sized)) -> Self {
        Self {
            chunk: self.chunk.bounds(bounds),
            ..self
        }
    }

    /// Lets `predicate` excuse pairs that fail, by returning `true`. It is asked about no others.
    ///
    /// It may be asked in any order and more than once about a pair, so it should depend on the
    /// [`Mismatch`] alone.
    ///
    /// ```
    /// use ulpcmp::Comparison;
    ///
    /// let comparison = Comparison::new(&[1.0f32, 9e9], &[1.0f32, 0.0]);
    /// assert!(comparison.excuse(&|failure| failure.expected() > 1e9).all_close());
    /// ```
    pub fn excuse(self, predicate: &'a (dyn Fn(&Mismatch) -> bool + Sync)) -> Self {
        Self {
            chunk: self.chunk.excuse(predicate),
            ..self
        }
    }

    /// Lets some pairs fail without failing the array. Verdicts then take as long as a report.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.policy.budget = Some(budget);
        self
    }

    /// A guard: fails a verdict or a gate if fewer than `count` pairs were compared.
    pub fn min_compared(mut self, count: u64) -> Self {
        self.settings.policy.min_compared = count;
        self
    }

    /// A guard: fails a verdict or a gate if more than `fraction` (0 to 1) of the actual values compared are zero.
    pub fn max_zero_fraction(mut self, fraction: f64) -> Self {
        self.settings.policy.max_zero_fraction = Some(F64Bits::new(fraction));
        self
    }

    fn job(&self) -> Result<Job<'_>, Error> {
        self.settings.job(A::ROUTE, &self.chunk.data)
    }

    #[inline]
    fn passes_at_once(&self) -> bool {
        let Settings {
            tolerance,
            backend,
            policy,
            ..
        } = &self.settings;
        let plain = self.chunk.data.mask.is_none()
            && self.chunk.data.bounds.is_none()
            && policy.budget.is_none()
            && !policy.has_guards();
        plain
            && matches!(Cpu::of(*backend), Ok(Some(cpu)) if run::passes_at_once(A::ROUTE, &self.chunk.data, tolerance, cpu))
    }

    fn unscreened_job(&self) -> Result<Job<'_>, Error> {
        self.settings.job(A::UNSCREENED_ROUTE, &self.chunk.data)
    }

    /// Whether [`check`](Self::check) gives `Ok`.
    #[must_use]
    pub fn all_close(&self) -> bool {
        self.passes_at_once() || self.check().is_ok()
    }

    /// The verdict, which always agrees with the report's. Without a budget it stops at the first failure.
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    pub fn check(&self) -> Result<(), Error> {
        run::check(
            &self.job()?,
            const { A::PairLane::WALKS.scan },
            const { A::PairLane::WALKS.record },
            &self.settings,
        )
    }

    /// The whole picture, pass or fail.
    ///
    /// # Errors
    ///
    /// The comparison is refused. A failure is *not* an error here.
    pub fn report(&self) -> Result<Report, Error> {
        run::report(
            &self.unscreened_job()?,
            const { A::PairLane::WALKS.record },
            &self.settings.policy,
            self.settings.threads,
        )
    }

    /// The norms of the selected pairs. Bounds, predicates, budgets and guards play no part.
    ///
    /// # Errors
    ///
    /// The comparison is refused, or has neither a finite pair nor a non-finite one that fails.
    pub fn norms(&self) -> Result<Norms, Error> {
        run::norms(
            &self.unscreened_job()?,
            const { A::PairLane::WALKS.sum },
            self.settings.threads,
        )
    }

    /// Holds one figure of [`norms`](Self::norms) to a limit, at a fraction of their cost, and then the guards.
    ///
    /// This does **not** hold the pairs to the tolerance's bounds: call [`check`](Self::check) too for that.
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    pub fn gate(&self, gate: Gate) -> Result<(), Error> {
        let job = self.unscreened_job()?;
        run::gate(
            &job,
            const { A::PairLane::WALKS.sum_for_gate },
            self.settings.threads,
            gate,
        )?;
        run::check_guards(&job, const { A::PairLane::WALKS.record }, &self.settings)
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
        Ok(run::failures(
            self.job()?,
            const { A::PairLane::WALKS.scan },
        ))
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
        let written = self.job().and_then(|job| {
            run::failure_mask(
                &job,
                const { A::PairLane::WALKS.scan },
                self.settings.threads,
                out,
            )
        });
        written.inspect_err(|_| out.fill(u8::MAX))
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
        let written = self
            .job()
            .and_then(|job| run::step_distances(&job, const { A::PairLane::WALKS.steps }, out));
        written.inspect_err(|_| out.fill(u64::MAX))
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
        Ok(run::histogram(
            &self.job()?,
            const { A::PairLane::WALKS.steps },
        ))
    }
}
