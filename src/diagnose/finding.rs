//! What a diagnosis returns.

use super::list::List;
use crate::outcome::{Axes, Error, MAX_RANK, Region};
use core::fmt;
use core::ops::Range;

/// Room for all that can hold at once, short of a contrived case.
pub(super) type Findings = List<Finding, 8>;

/// Runs of coordinates, each as `[axis, start, end]`.
pub(super) type Runs = List<[u32; 3], 15>;

/// The longest order of slices that a finding can hold.
pub(super) const MOST_PERMUTED: usize = 180;

/// What kind of bug the failures of a comparison look like, from
/// [`Comparison::diagnose`](crate::Comparison::diagnose). It is no verdict.
///
/// `Display` gives a line for each finding; that text is not a stable format.
#[derive(Clone, PartialEq)]
#[must_use]
pub struct Diagnosis {
    pub(super) failures: u64,
    pub(super) counts_differences: bool,
    pub(super) findings: Findings,
    /// Of the finite pairs.
    pub(super) rel_l2: f64,
    /// The own bounds of the pairs that the report shows, by index.
    pub(super) bounds: List<(u64, f64), 9>,
}

impl Diagnosis {
    pub(super) fn new(failures: u64) -> Self {
        Self {
            failures,
            counts_differences: false,
            findings: List::empty(Cause::Noise.explaining(0)),
            rel_l2: 0.0,
            bounds: List::empty((0, 0.0)),
        }
    }

    /// The findings, best first. There is at least one if any pair failed. If none did, there is at
    /// most the warning [`Cause::Dominated`], which always comes last.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.findings.iter().map(|&finding| Finding {
            failures: self.failures,
            rel_l2: self.rel_l2,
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
        let start = |axis: usize| origin.get(axis).ok_or(Error::NoSuchAxis { axis, rank });
        self.bounds = List::empty((0, 0.0));
        for Finding { cause, .. } in self.findings.iter_mut() {
            match cause {
                Cause::Region(place) => *place = place.moved(origin, whole)?,
                Cause::Periodic {
                    axis,
                    period,
                    residue,
                } => *residue = (*residue + start(*axis)? % *period) % *period,
                Cause::Repeating { period, residues } => {
                    for [axis, low, high] in residues.iter_mut() {
                        let moved = (*low as usize + start(*axis as usize)? % *period) % *period;
                        (*low, *high) = (moved as u32, moved as u32 + (*high - *low));
                    }
                }
                // Beyond this, their runs do not fit their list.
                Cause::Slices { .. } | Cause::Border { .. }
                    if shape.iter().any(|&it| it > u32::MAX as usize) =>
                {
                    *cause = Cause::Unexplained;
                }
                Cause::Slices { runs } | Cause::Border { runs } => {
                    for [axis, low, high] in runs.iter_mut() {
                        let start = *start(*axis as usize)? as u32;
                        (*low, *high) = (low.saturating_add(start), high.saturating_add(start));
                    }
                }
                Cause::Diagonals { axes, low, high } => {
                    let by = start(axes[1])?.wrapping_sub(*start(axes[0])?) as isize;
                    (*low, *high) = (low.saturating_add(by), high.saturating_add(by));
                }
                _ => {}
            }
        }
        Ok(self)
    }
}

impl fmt::Debug for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.findings()).finish()
    }
}

/// One fact about the failures, which was checked. `Display` gives it as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Finding {
    pub(super) cause: Cause,
    pub(super) explains: u64,
    /// The share of the L2 error that undoing it removes.
    pub(super) error_gone: f64,
    /// Whether nearly all of its place is wrong.
    pub(super) is_full: bool,
    pub(super) rel_l2: f64,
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

    /// How many failures are gone once it is undone, or once its place is right. Rounding noise that
    /// fails beside a bug is not among them. It is 0 for a finding that cannot be undone, such as a trend.
    #[must_use]
    pub fn explains(&self) -> u64 {
        self.explains
    }

    /// How many bits are right: −log₂ of the relative L2 error of all the finite pairs.
    #[must_use]
    pub fn correct_bits(&self) -> f64 {
        crate::simd::with_default_floats(|| -libm::log2(self.rel_l2))
    }
}

/// The kind of a [`Finding`], with its values. `a` is the actual array, and `e` the expected one.
///
/// An array without a shape has the one axis 0. A *gross* failure stands far above the rounding noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)] // Most fields are described with their variant.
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
    /// No pattern, and rounding in the types explains errors of this size.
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
    /// a ≈ `factor` × e + `offset`, each as its real and its imaginary part. A complex factor alone has the
    /// name `scale`, and a complex offset alone `offset`.
    Affine { factor: [f64; 2], offset: [f64; 2] },
    /// The same, with a factor or an offset that varies along `axes`, from each `block` to the next. If they
    /// `are_combined`, each of the two axes has values of its own.
    EachSlice {
        has_factor: bool,
        has_offset: bool,
        axes: List<usize, MAX_RANK>,
        are_combined: bool,
        block: List<usize, MAX_RANK>,
    },
    /// `a` is the complex conjugate of `e`.
    Conjugated,
    /// The errors lie where `e` is at its least or its greatest value.
    NotClamped { low: Option<f64>, high: Option<f64> },
    /// `a` is `e` modulo `modulus`.
    Wrapped { modulus: f64 },
    /// The gross failures have this bit flipped, of which 0 is the lowest.
    BitFlipped { bit: u32 },
    /// a\[i\] ≈ e\[i − `by`\] where `a` is wrong, with a distance for each axis.
    Displaced { by: List<isize, MAX_RANK> },
    /// Slice i of `a` is slice n − 1 − i of `e`; or −i mod n, if it `keeps_first`.
    Reversed { axis: usize, keeps_first: bool },
    /// The slices of `a` are in bit-reversed order.
    BitReversed { axis: usize },
    /// In each period of `source.len()` slices, slice i of `a` is slice `source[i]` of `e`.
    Permuted {
        axis: usize,
        source: List<u8, MOST_PERMUTED>,
    },
    /// The memory `of_actual`, or else of `e`, is the other side if it is read with these strides.
    Strided {
        of_actual: bool,
        strides: List<usize, MAX_RANK>,
    },
    /// `a` is a smooth function of `e`, `on` `all`, the `positive` or the `negative` values. `points` are `[e, a]`.
    Function {
        on: &'static str,
        points: [[f64; 2]; 9],
    },
    /// `a` holds the values of `e`, in another order `within` these axes.
    Shuffled { within: List<usize, MAX_RANK> },
    /// The gross failures lie at runs of `residues` of a `period`, each as `[axis, start, end]`.
    Repeating { period: usize, residues: Runs },
    /// The gross failures lie where runs of slices cross, each as `[axis, start, end]`.
    Slices { runs: Runs },
    /// The gross failures lie in any of these runs of slices, which are all at the ends of their axes.
    Border { runs: Runs },
    /// The gross failures lie where `low` ≤ j − i ≤ `high`, for the coordinates i and j on `axes`.
    Diagonals {
        axes: [usize; 2],
        low: isize,
        high: isize,
    },
    /// The gross failures fill `count` aligned tiles of this `size`.
    Tiles {
        size: List<usize, MAX_RANK>,
        count: usize,
    },
    /// The errors at one end of an axis are `ratio` times those at the other, and rise or fall in between.
    Trend {
        axis: usize,
        is_rising: bool,
        ratio: f64,
    },
    /// This `share` of the integers is off by one: `down`, `up`, `toward_zero` or `away_from_zero`.
    Biased { direction: &'static str, share: f64 },
    /// `a` is like a sum that lacks this `share` of its terms.
    TermsMissing { share: f64 },
    /// No pattern, and the errors are small, but more than rounding in the types explains.
    Imprecise,
    /// The values `of_actual`, or else of `e`, are the other side's, rounded to so many decimal `places`.
    Decimals { of_actual: bool, places: u8 },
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
            Self::Affine {
                offset: [0.0, 0.0], ..
            } => "scale",
            Self::Affine {
                factor: [1.0, 0.0], ..
            } => "offset",
            Self::Affine { .. } => "affine",
            Self::EachSlice { has_offset, .. } if !*has_offset => "slice_scale",
            Self::EachSlice { has_factor, .. } if !*has_factor => "slice_offset",
            Self::EachSlice { .. } => "slice_affine",
            Self::Conjugated => "conjugated",
            Self::NotClamped { .. } => "not_clamped",
            Self::Wrapped { .. } => "wrapped",
            Self::BitFlipped { .. } => "bit_flipped",
            Self::Displaced { .. } => "displaced",
            Self::Reversed { .. } | Self::BitReversed { .. } | Self::Permuted { .. } => {
                "slices_moved"
            }
            Self::Strided { .. } => "strided",
            Self::Function { .. } => "function",
            Self::Shuffled { .. } => "shuffled",
            Self::Repeating { .. } => "repeating",
            Self::Slices { .. } => "slices",
            Self::Border { .. } => "border",
            Self::Diagonals { .. } => "diagonals",
            Self::Tiles { .. } => "tiles",
            Self::Trend { .. } => "trend",
            Self::Biased { .. } => "biased",
            Self::TermsMissing { .. } => "terms_missing",
            Self::Imprecise => "imprecise",
            Self::Decimals { .. } => "decimals",
        }
    }

    /// The [`Diagnosis`] fills in the figures of the whole.
    pub(super) fn explaining(self, explains: u64) -> Finding {
        Finding {
            cause: self,
            explains,
            error_gone: 0.0,
            is_full: false,
            rel_l2: 0.0,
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

    /// The axes that it does not span, with their ranges.
    pub(super) fn narrow_ranges(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let ranges = self.ranges().enumerate().zip(self.shape.values);
        ranges.filter_map(|(it, extent)| (it.1.len() < extent).then_some(it))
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
