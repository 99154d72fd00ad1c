//! The final calls that take more than one pass of sums.

use super::{Comparison, Input, Item, PairsWith};
use crate::engine::gating::{Baseline, GateLookups, Gating};
use crate::outcome::Error;

impl<'a, E: Item, A: PairsWith<E>> Comparison<'a, E, A> {
    /// Gates on the whole array, which give their figure on a pass too.
    pub fn gating(&self) -> Gating<'a> {
        Gating {
            settings: self.settings,
            data: self.chunk.data,
            lookups: GateLookups {
                scan: A::scan,
                columns: A::columns,
                values: A::values,
                report: A::report,
                sum: A::sum,
                sum_for_gate: A::sum_for_gate,
            },
            baseline: None,
            axis: None,
            are_tokens: false,
        }
    }

    /// Gates for each slice along `axis`, such as each row or channel: see [`Gating::each_slice`].
    pub fn each_slice(&self, axis: usize) -> Gating<'a> {
        self.gating().each_slice(axis)
    }

    /// Gates on the ratio of this comparison's error to that of a `trusted` result, such as the
    /// plain kernel that a fused one replaces. Both meet the same reference under the same masks.
    ///
    /// The ratio is 0 where the actual array has no error, and +∞ where only the trusted one has none.
    /// A trusted result that fails on a NaN or an infinity is refused, since it would excuse anything.
    ///
    /// ```
    /// use ulpcmp::{Comparison, Gate};
    ///
    /// let (expected, trusted, actual) = ([1.0, 2.0], [1.0f32, 2.25], [1.0f32, 1.625]);
    /// let ratio = Comparison::new(&expected, &actual).baseline(&trusted).gate(Gate::MaxLinfRatio(2.0))?;
    /// assert_eq!(ratio, 1.5);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    pub fn baseline<T: PairsWith<E>>(&self, trusted: &'a (impl Input<T> + ?Sized)) -> Gating<'a> {
        Gating {
            baseline: Some(Baseline {
                trusted: trusted.erase_elements(),
                sum: T::sum,
                columns: T::columns,
            }),
            ..self.gating()
        }
    }

    /// Pearson's correlation of the pairs that [`norms`](Self::norms) cover: the cosine, once each side
    /// has had its mean taken away. It is `None` where a side is constant, and −1 after a pair that
    /// fails on a NaN or an infinity.
    ///
    /// Values are rounded to f64. It stays accurate however far the mean lies from zero, for which
    /// it reads the arrays three times.
    ///
    /// ```
    /// use ulpcmp::Comparison;
    ///
    /// let expected = [1e9, 1e9 + 1.0, 1e9 + 2.0];
    /// assert_eq!(Comparison::new(&expected, &[5.0, 3.0, 1.0]).pearson()?, Some(-1.0));
    /// assert_eq!(Comparison::new(&expected, &[5.0, 5.0, 5.0]).pearson()?, None);
    /// # Ok::<(), ulpcmp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`norms`](Self::norms), or a 64-bit integer is 2⁵³ or more.
    pub fn pearson(&self) -> Result<Option<f64>, Error> {
        self.gating().pearson()
    }
}
