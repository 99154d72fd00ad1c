//! Transposing small squares of codes in 128-bit registers, which every host has without detection.

/// The bytes in a line of a square.
pub(crate) const LINE: usize = 16;

type Line = [u8; LINE];

/// Transposes the square of `WIDTH`-byte codes in the first `LINE / WIDTH` lines.
///
/// Each round interleaves the upper half of the lines with the lower, which rotates the bits of every
/// code's place by one. After as many rounds as a coordinate has bits, the two have changed places.
#[inline(always)]
pub(crate) fn transpose<const WIDTH: usize>(mut lines: [Line; LINE]) -> [Line; LINE] {
    let half = LINE / WIDTH / 2;
    for _ in 0..(2 * half).ilog2() {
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
