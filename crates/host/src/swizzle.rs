//! Scales in tiles of 128 rows and 4 columns, as cuBLAS and torchao keep those of MX and NVFP4.

use anyhow::{Result, ensure};
use std::io::{Read, Write};

/// Writes the `len` swizzled scales of `width` bytes in row-major order, without their padding.
/// `counts` has the blocks along each axis. All its axes but the last are the rows.
pub fn unswizzle(
    mut tiles: impl Read,
    len: usize,
    width: usize,
    counts: &[usize],
    mut out: impl Write,
) -> Result<()> {
    let (&columns, leading) = counts.split_last().unwrap_or((&1, &[]));
    let rows = leading.iter().product::<usize>();
    let band_len = 128 * columns.next_multiple_of(4);
    ensure!(
        len > 0 && rows.div_ceil(128).checked_mul(band_len) == Some(len),
        "{len} scales are not {counts:?} padded to tiles of 128×4; check the block, and that they are swizzled"
    );
    let mut band = vec![0; band_len * width];
    for row in 0..rows {
        if row % 128 == 0 {
            tiles.read_exact(&mut band)?;
        }
        // A tile has 32 lines. Each has the four scales of four rows that are 32 apart.
        for column in 0..columns {
            let place = column / 4 * 512 + row % 32 * 16 + row % 128 / 32 * 4 + column % 4;
            out.write_all(&band[place * width..][..width])?;
        }
    }
    Ok(())
}
