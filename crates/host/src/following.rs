//! The limits of a layer in a following run.

use crate::MOST_AXES;
use ulpcmp::{DType, Gate};

/// A stream keeps up to 1 KiB for each.
const MOST_TOKENS: usize = 1 << 16;

/// Fewer values can all cancel by chance, and are then mostly rounding.
const LEAST_VALUES: usize = 16;

/// The relative error of one rounding to the coarser type. It counts as at least 1e-6, since the layers of a clean
/// run in f32 err by up to 62 roundings, and would else seem to jump.
pub(crate) fn rounding(types: [DType; 2]) -> f64 {
    let of = |dtype: DType| 0.5f64.powf(dtype.precision().unwrap_or(dtype.bits()).into());
    types.into_iter().map(of).fold(1e-6, f64::max)
}

/// The limits of a layer that starts from the reference's values. Clean runs of five models reach 5.4 roundings in
/// the first, and 13.5 in the second.
pub(crate) fn following_gates(types: [DType; 2]) -> [Gate; 2] {
    let rounding = rounding(types);
    // So many roundings of an 8-bit float would pass a layer of half its size.
    [
        Gate::MaxRelL2(f64::min(6.0 * rounding, 0.25)),
        Gate::MaxRelLinf(f64::min(28.0 * rounding, 0.5)),
    ]
}

/// The axis of a layer's tokens, counted from the end.
pub(crate) fn token_axis(shape: &[usize]) -> Option<isize> {
    let (_, leading) = shape.split_last()?;
    let axis = match leading {
        // A small batch that comes second, as in Megatron and in PyTorch's own transformer.
        [tokens, batch @ ..=4] if tokens > batch => 0,
        _ => leading.iter().rposition(|&extent| extent > 1)?,
    };
    let values = shape.iter().product::<usize>() / shape[axis];
    let suits = shape.len() <= MOST_AXES && shape[axis] <= MOST_TOKENS && values >= LEAST_VALUES;
    suits.then(|| axis.cast_signed() - shape.len().cast_signed())
}
