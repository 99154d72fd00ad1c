//! What a diagnosis returns.

use super::few::Few;
use crate::outcome::{Axes, Error, Region};
use core::fmt;
use core::ops::Range;

/// Room for all that can hold at once, short of a contrived case.
pub(super) type Findings = Few<Finding, 8>;

/// What kind of bug the failures of a comparison look like, from
/// [`Comparison::diagnose`](crate::Comparison::diagnose). It is no verdict.
///
/// `Display` gives a line for each finding; that text is not a stable format.
#[derive(Clone, PartialEq)]
#[must_use]
pub struct Diagnosis {
    pub(super) failures: u64,
    pub(crate) counts_differences: bool,
    pub(super) findings: Findings,
}

impl Diagnosis {
    /// The findings, best first. There is at least one if any pair failed. If none did, there is at
    /// most the warning [`Cause::Dominated`], which always comes last.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.findings.iter().map(|finding| Finding {
            failures: self.failures,
            counts_differences: self.counts_differences,
            ..finding
        })
    }

    /// For the diagnosis of a tile: gives its places in the whole array of `shape`, in which it lies at
    /// `origin`. The findings remain facts about the tile alone.
    ///
    /// # Errors
    ///
    /// A box or an axis of a finding does not lie within the shape.
    pub fn of_tile_at(mut self, origin: &[usize], shape: &[usize]) -> Result<Self, Error> {
        let (whole, rank) = (Axes::new(shape)?, shape.len());
        whole.element_count()?;
        Error::require_len("coordinates of a tile's origin", rank, origin.len())?;
        let mut moved = Findings::new();
        for mut finding in self.findings.iter() {
            match &mut finding.cause {
                Cause::Region(place) => *place = place.moved(origin, whole)?,
                &mut Cause::Periodic {
                    axis,
                    period,
                    ref mut residue,
                } => {
                    let start = origin.get(axis).ok_or(Error::NoSuchAxis { axis, rank })?;
                    *residue = (*residue + start % period) % period;
                }
                _ => {}
            }
            moved.push(finding);
        }
        self.findings = moved;
        Ok(self)
    }
}

impl fmt::Debug for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.findings()).finish()
    }
}

/// One fact about the failures, which was checked on the whole array. `Display` gives it as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Finding {
    pub(super) cause: Cause,
    pub(super) explains: u64,
    pub(crate) failures: u64,
    /// No pair failed, and those that differ stand in.
    pub(crate) counts_differences: bool,
}

impl Finding {
    /// What was found, with its values.
    #[must_use]
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// How many of the failures this accounts for. Rounding noise that fails beside a bug is not among them.
    #[must_use]
    pub fn explains(&self) -> u64 {
        self.explains
    }
}

/// The kind of a [`Finding`], with its values. `a` is the actual array, and `e` the expected one.
///
/// An array without a shape has the one axis 0. A *gross* failure stands far above the rounding noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// a ≈ `factor` × e.
    Scale {
        /// −1 is a flipped sign.
        factor: f64,
    },
    /// a ≈ e + `offset`.
    Offset {
        /// In the units of the values.
        offset: f64,
    },
    /// a\[i\] ≈ e\[i − `by`\] along an axis.
    Shift {
        /// The axis.
        axis: usize,
        /// From −8 to 8. It is positive if the values come late.
        by: isize,
    },
    /// One side, in row-major order, is the other with two axes exchanged. Their extents may differ.
    AxesSwapped {
        /// The lower first.
        axes: [usize; 2],
    },
    /// Elements 2k and 2k + 1 are exchanged.
    NeighboursSwapped {
        /// Whether those are the real and the imaginary part of each complex value.
        are_parts: bool,
    },
    /// `a` is in the other byte order.
    BytesSwapped,
    /// `a` is `e`, cut off at limits.
    Clamped {
        /// −∞ if nothing is cut off below.
        low: f64,
        /// +∞ if nothing is cut off above.
        high: f64,
    },
    /// `a` is `e` rounded toward zero, not to nearest.
    Truncated,
    /// Every actual value fits a narrower format, and the expected values do not.
    Narrowed {
        /// `bf16`, `f16`, `tf32` or `f32`.
        format: &'static str,
    },
    /// The gross failures fill a box.
    Region(IndexBox),
    /// The gross failures lie where the coordinate on an axis is `residue` modulo `period`.
    Periodic {
        /// The axis.
        axis: usize,
        /// At least 2. The extent of the last axis stands for one of its interleaved channels.
        period: usize,
        /// Less than the period.
        residue: usize,
    },
    /// The gross failures hold one bit pattern.
    Constant {
        /// The pattern of each element or complex part, extended with zeros.
        bits: u64,
        /// Its value, before any scale.
        value: f64,
    },
    /// The gross failures have a NaN or an infinity on either side.
    NonFinite {
        /// How many finite pairs fail too.
        finite_failures: u64,
        /// The largest |a − e| of any finite pair, if there is one.
        finite_max_abs: Option<f64>,
    },
    /// The failures would pass with a modifier of the tolerance, or without one.
    Policy {
        /// Which, in words.
        hint: &'static str,
    },
    /// No pattern: the errors are small beside the data, and scattered.
    Noise,
    /// No pattern, and the errors are large.
    Unexplained,
    /// A warning, given on a pass too: huge values that stand apart, such as a mask in attention scores,
    /// carry the norm of `e`. [`Rules::run`](crate::Rules::run) holds the rest to its gates too. Norms and
    /// `gate` cannot see the rest, unless `Comparison::ignore_below` or a mask leaves them out.
    Dominated {
        /// The largest of them in size.
        value: f64,
        /// How many there are.
        count: u64,
    },
}

impl Cause {
    /// The name of the kind, such as `scale` or `axes_swapped`.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Scale { .. } => "scale",
            Self::Offset { .. } => "offset",
            Self::Shift { .. } => "shift",
            Self::AxesSwapped { .. } => "axes_swapped",
            Self::NeighboursSwapped { .. } => "neighbours_swapped",
            Self::BytesSwapped => "bytes_swapped",
            Self::Clamped { .. } => "clamped",
            Self::Truncated => "truncated",
            Self::Narrowed { .. } => "narrowed",
            Self::Region(_) => "region",
            Self::Periodic { .. } => "periodic",
            Self::Constant { .. } => "constant",
            Self::NonFinite { .. } => "non_finite",
            Self::Policy { .. } => "policy",
            Self::Noise => "noise",
            Self::Unexplained => "unexplained",
            Self::Dominated { .. } => "dominated",
        }
    }

    /// The [`Diagnosis`] fills in the number of all failures.
    pub(super) fn explaining(self, explains: u64) -> Finding {
        Finding {
            cause: self,
            explains,
            failures: 0,
            counts_differences: false,
        }
    }
}

/// A box of coordinates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IndexBox {
    pub(super) region: Region,
    pub(super) shape: Axes,
}

impl IndexBox {
    /// The half-open range on each axis.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        self.region.ranges(&self.shape)
    }

    fn moved(&self, origin: &[usize], shape: Axes) -> Result<Self, Error> {
        Error::require_len("axes of a tile", origin.len(), self.ranges().len())?;
        let axes = || self.ranges().zip(origin).zip(shape.values);
        for (axis, ((range, start), extent)) in axes().enumerate() {
            let end = start.saturating_add(range.end);
            if end > extent {
                return Err(Error::TileOutOfBounds { axis, end, extent });
            }
        }
        // Only now is the shape known not to be empty, and so its extents to have a product that fits.
        let (mut low, mut high) = (0, 0);
        for ((range, start), extent) in axes() {
            low = low * extent + start + range.start;
            high = high * extent + start + range.end - 1;
        }
        let region = Region::between([low, high]);
        Ok(Self { region, shape })
    }
}

impl fmt::Debug for IndexBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ranges()).finish()
    }
}
