//! One pair as benchdnn sees it, and a block of them.

use super::{Compare, DataType, Engine};
use crate::compat::preset::{Block, Buffer, LanePairs, ScalarPair};

/// 2^31: the largest s32, rounded to f32.
pub(super) const S32_MAX: f32 = i32::MAX as f32;

/// One pair, as the caller's [predicate](Compare::predicate) sees it. Its arithmetic is in f32.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    data_type: DataType,
    threshold: f32,
    pub(super) index: usize,
    pub(super) raw: f32,
    pub(super) expected: f32,
    pub(super) actual: f32,
    pub(super) diff: f32,
    pub(super) rel_diff: f32,
}

impl Point {
    /// The data type of the actual tensor.
    #[must_use]
    pub fn data_type(&self) -> DataType {
        self.data_type
    }

    /// The row-major index.
    #[must_use]
    pub fn index(&self) -> u64 {
        self.index as u64
    }

    /// `exp_f32`: the expected value as it was given.
    #[must_use]
    pub fn raw_expected(&self) -> f32 {
        self.raw
    }

    /// `exp`: the expected value, [rounded](DataType::round) to the data type.
    #[must_use]
    pub fn expected(&self) -> f32 {
        self.expected
    }

    /// `got`: the actual value.
    #[must_use]
    pub fn actual(&self) -> f32 {
        self.actual
    }

    /// |expected − actual|.
    #[must_use]
    pub fn diff(&self) -> f32 {
        self.diff
    }

    /// The difference over |expected|, or the difference itself unless that exceeds the least normal f32.
    #[must_use]
    pub fn rel_diff(&self) -> f32 {
        self.rel_diff
    }

    /// The [threshold](Compare::threshold).
    #[must_use]
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    pub(super) fn new(settings: &Compare, data_type: DataType, pair: &ScalarPair) -> Self {
        let (raw, actual) = (pair.expected as f32, data_type.read(pair.actual));
        let expected = data_type.round_one(raw);
        let diff = (expected - actual).abs();
        let rel_diff = match expected.abs() > f32::MIN_POSITIVE {
            true => diff / expected.abs(),
            false => diff,
        };
        Self {
            data_type,
            threshold: settings.threshold,
            index: pair.index(),
            raw,
            expected,
            actual,
            diff,
            rel_diff,
        }
    }

    pub(super) fn is_nan_for_integer(&self) -> bool {
        self.raw.is_nan() && self.data_type.is_integer()
    }

    /// Whether a CPU saturated to the largest f32 that an s32 can hold.
    pub(super) fn is_saturated(&self, engine: Engine) -> bool {
        engine == Engine::Cpu
            && self.data_type == DataType::S32
            && self.expected == S32_MAX
            && self.actual == S32_MAX.next_down()
    }
}

/// A block's lanes, with the expected values rounded into `buffer` if they need to be.
pub(super) fn rounded<'a>(
    data_type: DataType,
    block: &Block<'a, f32>,
    buffer: &'a mut Buffer<[u8; 4]>,
) -> LanePairs<'a, f32> {
    let mut lanes = block.lanes;
    if !matches!(data_type, DataType::F32 | DataType::F64) {
        let out = buffer.groups(lanes.expected.len());
        data_type.round_block(block.cpu, lanes.expected, out);
        lanes.expected = out;
    }
    lanes
}
