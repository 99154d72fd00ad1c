//! Copying evenly spaced runs of codes, in 128-bit registers, which every host has without detection.
//!
//! A check of each access would cost more than the copy, so the bounds are checked once beforehand.

use super::native::prefetch_far;
use crate::tuning::{CACHE_LINE, LEAST_FAR_PITCH};

/// The bytes in a line of a square.
const LINE: usize = 16;

type Line = [u8; LINE];

/// Runs of neighbouring `codes`, from place `first` on, each `pitch` places after the one before.
#[derive(Clone, Copy)]
pub(crate) struct Runs<'a, const WIDTH: usize> {
    pub codes: &'a [[u8; WIDTH]],
    pub first: usize,
    pub pitch: isize,
}

impl<const WIDTH: usize> Runs<'_, WIDTH> {
    /// Whether `len` codes can be read from each of the first `count` runs, of which there must be one.
    fn hold(&self, count: usize, len: usize) -> bool {
        let last = || {
            self.first.checked_add_signed(
                self.pitch
                    .checked_mul(count.checked_sub(1)?.try_into().ok()?)?,
            )
        };
        last()
            .and_then(|last| self.first.max(last).checked_add(len))
            .is_some_and(|end| end <= self.codes.len())
    }

    #[inline(always)]
    fn start_of(&self, run: usize) -> *const [u8; WIDTH] {
        self.codes
            .as_ptr()
            .wrapping_add(self.first)
            .wrapping_offset(self.pitch.wrapping_mul(run as isize))
    }

    /// Fills rows of `len` codes in `out` with runs, and returns how many: it leaves the last few.
    /// Each copy takes `BYTES`, which must cover a row, and the next one overwrites the excess.
    pub fn copy_short<const BYTES: usize>(self, out: &mut [[u8; WIDTH]], len: usize) -> usize {
        let rows = out
            .len()
            .saturating_sub(BYTES / WIDTH)
            .checked_div(len)
            .unwrap_or(0);
        if len > BYTES / WIDTH || !self.hold(rows, BYTES.div_ceil(WIDTH)) {
            return 0;
        }
        for row in 0..rows {
            // SAFETY: `hold` found `BYTES` in each run, and `rows` leaves `out` as many after its last row.
            // Bytes need no alignment.
            unsafe {
                out.as_mut_ptr()
                    .add(row * len)
                    .cast::<[u8; BYTES]>()
                    .write(self.start_of(row).cast::<[u8; BYTES]>().read())
            };
        }
        rows
    }

    /// Fills the `columns` of `out` with runs, unless they are too few for a square, or it would have to
    /// read past the codes: runs that are shorter than a square are read past their ends.
    pub fn transpose(self, out: &mut [[u8; WIDTH]], columns: usize) -> bool {
        if columns * WIDTH >= CACHE_LINE {
            self.by_tiles::<CACHE_LINE>(out, columns)
        } else {
            self.by_tiles::<LINE>(out, columns)
        }
    }

    /// Goes `BYTES` of columns at a time, from top to bottom, and so is soon done with each cache line.
    /// A last tile or square overlaps the one before.
    #[inline(always)]
    fn by_tiles<const BYTES: usize>(self, out: &mut [[u8; WIDTH]], columns: usize) -> bool {
        let side = LINE / WIDTH;
        let together = BYTES / WIDTH;
        let rows = out.len().checked_div(columns).unwrap_or(0);
        if columns < together || rows == 0 || !self.hold(columns, rows.max(side)) {
            return false;
        }
        let to = out.as_mut_ptr();
        for tile in 0..columns.div_ceil(together) {
            let left = (tile * together).min(columns - together);
            if self.pitch.unsigned_abs() * WIDTH >= LEAST_FAR_PITCH {
                for column in left + together..left + 2 * together {
                    prefetch_all(self.start_of(column).cast(), rows * WIDTH);
                }
            }
            for band in 0..rows.div_ceil(side) {
                let top = (band * side).min(rows.saturating_sub(side));
                for column in (0..BYTES / LINE).map(|square| left + square * side) {
                    let mut lines = [[0; LINE]; LINE];
                    for (offset, line) in lines.iter_mut().enumerate().take(side) {
                        // SAFETY: `hold` found `rows.max(side)` codes in each of the `columns` runs. This is one
                        // of those, and `top + side` is at most that many.
                        *line = unsafe {
                            self.start_of(column + offset)
                                .add(top)
                                .cast::<Line>()
                                .read()
                        };
                    }
                    // Lines beyond the last row go to that row, and its own line then overwrites them.
                    for (offset, &line) in
                        square::<WIDTH>(lines).iter().enumerate().take(side).rev()
                    {
                        let row = (top + offset).min(rows - 1);
                        // SAFETY: this is a row of `out`, and `column + side` is at most its length.
                        unsafe { to.add(row * columns + column).cast::<Line>().write(line) };
                    }
                }
            }
        }
        true
    }
}

/// Asks early for `len` bytes. Any address is allowed.
#[inline(always)]
pub(crate) fn prefetch_all(start: *const u8, len: usize) {
    (0..len)
        .step_by(CACHE_LINE)
        .for_each(|byte| prefetch_far(start.wrapping_add(byte)));
}

/// Transposes the square of `WIDTH`-byte codes in the first `LINE / WIDTH` lines.
///
/// Each round interleaves the upper half of the lines with the lower, which rotates the bits of every
/// code's place by one. After as many rounds as a coordinate has bits, the two have changed places.
#[inline(always)]
fn square<const WIDTH: usize>(mut lines: [Line; LINE]) -> [Line; LINE] {
    let half = LINE / WIDTH / 2;
    for _ in 0..(LINE / WIDTH).ilog2() {
        let before = lines;
        for line in 0..half {
            [lines[2 * line], lines[2 * line + 1]] =
                interleave::<WIDTH>(before[line], before[line + half]);
        }
    }
    lines
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn interleave<const WIDTH: usize>(x: Line, y: Line) -> [Line; 2] {
    use core::arch::x86_64::*;

    let (x, y) = (pulp::cast!(x), pulp::cast!(y));
    // SAFETY: the target has SSE2.
    let both = unsafe {
        match WIDTH {
            1 => [_mm_unpacklo_epi8(x, y), _mm_unpackhi_epi8(x, y)],
            2 => [_mm_unpacklo_epi16(x, y), _mm_unpackhi_epi16(x, y)],
            4 => [_mm_unpacklo_epi32(x, y), _mm_unpackhi_epi32(x, y)],
            _ => [_mm_unpacklo_epi64(x, y), _mm_unpackhi_epi64(x, y)],
        }
    };
    pulp::cast!(both)
}

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
#[inline(always)]
fn interleave<const WIDTH: usize>(x: Line, y: Line) -> [Line; 2] {
    use core::arch::aarch64::*;
    use pulp::cast;

    macro_rules! zip {
        ($low:ident, $high:ident) => {{
            let (x, y) = (cast!(x), cast!(y));
            // SAFETY: the target has NEON.
            let both = unsafe { [$low(x, y), $high(x, y)] };
            cast!(both)
        }};
    }
    match WIDTH {
        1 => zip!(vzip1q_u8, vzip2q_u8),
        2 => zip!(vzip1q_u16, vzip2q_u16),
        4 => zip!(vzip1q_u32, vzip2q_u32),
        _ => zip!(vzip1q_u64, vzip2q_u64),
    }
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ),
)))]
#[inline(always)]
fn interleave<const WIDTH: usize>(x: Line, y: Line) -> [Line; 2] {
    let byte = |at: usize| [x, y][at / WIDTH % 2][at / WIDTH / 2 * WIDTH + at % WIDTH];
    [
        core::array::from_fn(byte),
        core::array::from_fn(|at| byte(LINE + at)),
    ]
}
