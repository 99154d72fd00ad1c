//! What a comparison gives.

use core::fmt;

/// The state of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub enum State {
    /// Every tensor passed.
    Passed,
    /// None failed, but one had too many zeros to prove much.
    Mistrusted,
    /// A tensor failed.
    Failed,
}

/// Where a test stands after a tensor, and any that it came [after](super::Compare::after).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "the comparison may have failed"]
pub struct Outcome {
    pub(super) state: State,
    pub(super) errors: u64,
    pub(super) total: u64,
    pub(super) norms: Option<RelativeNorms>,
}

impl Outcome {
    /// Whether benchdnn returns `OK`, which it does for a mistrusted test too.
    #[must_use]
    pub fn accepted(&self) -> bool {
        self.state != State::Failed
    }

    /// Passed, mistrusted or failed.
    pub fn state(&self) -> State {
        self.state
    }

    /// The failing pairs of the last tensor that failed. A failure in norm mode counts as 1.
    #[must_use]
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// The pairs compared so far. Norm mode sets it to 1.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The last tensor's figures, if it was compared in norm mode and was not empty.
    #[must_use]
    pub fn norms(&self) -> Option<RelativeNorms> {
        self.norms
    }
}

/// benchdnn's form: `PASSED`, `MISTRUSTED` or `FAILED (errors:1 total:8)`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state {
            State::Passed => f.write_str("PASSED"),
            State::Mistrusted => f.write_str("MISTRUSTED"),
            State::Failed => write!(f, "FAILED (errors:{} total:{})", self.errors, self.total),
        }
    }
}

/// The four relative differences of norm mode.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RelativeNorms(pub(super) [f32; 4]);

impl RelativeNorms {
    /// L0: the largest relative difference of one pair.
    #[must_use]
    pub fn l0(&self) -> f32 {
        self.0[0]
    }

    /// The L1 norm of the differences over that of the expected values.
    #[must_use]
    pub fn l1(&self) -> f32 {
        self.0[1]
    }

    /// The same for L2. This one decides the verdict.
    #[must_use]
    pub fn l2(&self) -> f32 {
        self.0[2]
    }

    /// The same for L∞, which benchdnn prints as `L8`.
    #[must_use]
    pub fn linf(&self) -> f32 {
        self.0[3]
    }
}

/// Floats are compared by their bits.
impl PartialEq for RelativeNorms {
    fn eq(&self, other: &Self) -> bool {
        self.0.map(f32::to_bits) == other.0.map(f32::to_bits)
    }
}
