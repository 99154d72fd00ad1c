//! Searching the bytes around and between an array's elements for one that was written.
//!
//! Places are counted in nibbles, since a packed element may share its byte with padding.

use super::{Loop, Loops, Source};
use crate::outcome::{Error, Fault};
use core::ops::Range;

/// Checks that `buffer` holds `fill`, repeated from its start, wherever `array` has no element.
pub(crate) fn check_padding(buffer: &[u8], array: &Source, fill: &[u8]) -> Result<(), Error> {
    let unsupported = |requirement| Error::Unsupported { requirement };
    Error::require(!fill.is_empty(), "the fill pattern must not be empty")?;
    let mut checked = 0;
    if array.len > 0 {
        let (address, nibbles, loops) = array.geometry();
        let (loops, span) = ascending(&loops).ok_or(unsupported(
            "the view's axes must neither overlap nor interleave",
        ))?;
        // The array may borrow more than it uses, so only its elements have to be in the buffer.
        let origin = loops.origin * nibbles;
        let first = (address + origin / 2).checked_sub(buffer.as_ptr().addr());
        let first = first
            .map(|byte| byte.saturating_mul(2).saturating_add(origin % 2))
            .filter(|first| first.saturating_add(span * nibbles) <= 2 * buffer.len())
            .ok_or(unsupported("the array must lie within the buffer"))?;
        // Visit the elements from the lowest up, a dense row at a time, and check the gap before each.
        let Loop { extent, stride } = loops.nest[0];
        let row = if stride == 1 { extent } else { 1 };
        let count: usize = loops.nest.iter().map(|level| level.extent).product();
        for index in (0..count).step_by(row.max(1)) {
            let start = first + (loops.locate(index).0 - loops.origin) * nibbles;
            debug_assert!(checked <= start);
            check_gap(buffer, checked..start, fill)?;
            checked = start + row * nibbles;
        }
    }
    check_gap(buffer, checked..2 * buffer.len(), fill)
}

/// Loops that visit the same places, each once and from the lowest up, and the number that they span.
fn ascending(loops: &Loops) -> Option<(Loops, usize)> {
    let (mut rest, mut origin, mut span) = (loops.nest, loops.origin, 1);
    let mut nest = rest.map(|_| Loop::ONCE);
    for level in &mut nest {
        let moves = |level: &&mut Loop| level.extent > 1 && level.stride != 0;
        let moving = rest.iter_mut().filter(moves);
        let Some(nearest) = moving.min_by_key(|level| level.stride.unsigned_abs()) else {
            break;
        };
        let Loop { extent, stride } = core::mem::replace(nearest, Loop::ONCE);
        if stride.unsigned_abs() < span {
            return None;
        }
        let reach = (extent - 1) * stride.unsigned_abs();
        origin -= if stride < 0 { reach } else { 0 };
        span += reach;
        (level.extent, level.stride) = (extent, stride.wrapping_abs());
    }
    Some((Loops::new(origin, nest.into_iter()), span))
}

fn check_gap(buffer: &[u8], nibbles: Range<usize>, fill: &[u8]) -> Result<(), Error> {
    let offsets = nibbles.start / 2..nibbles.end.div_ceil(2);
    let bytes = buffer.get(offsets.clone()).ok_or(Fault)?;
    let phase = offsets.start.checked_rem(fill.len()).ok_or(Fault)?;
    let pattern = fill.iter().skip(phase).chain(fill.iter().cycle());
    for (offset, (&found, &fill)) in offsets.zip(bytes.iter().zip(pattern)) {
        let differs = |nibble: usize| {
            nibbles.contains(&(2 * offset + nibble)) && (found ^ fill) >> (4 * nibble) & 15 != 0
        };
        if found != fill && (differs(0) || differs(1)) {
            return Err(Error::PaddingWritten {
                offset,
                fill,
                found,
            });
        }
    }
    Ok(())
}
