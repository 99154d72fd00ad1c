//! Copying the elements of a view into a dense buffer.

use super::{Arrangement, Loop, Storage, copy, window};
use crate::outcome::Fault;
use crate::simd::{Runs, prefetch_all};
use crate::tuning::{CACHE_LINE, PREFETCH_AHEAD, SPECIALISED_LOOPS};
use core::iter::zip;

/// Copies the codes from an index on into all of a buffer, unpacked and in the host's byte order.
pub(super) type Gather = fn(&Arrangement, &[u8], usize, &mut [u8]) -> Result<(), Fault>;

pub(super) fn gather_of_width(width: usize) -> Result<Gather, Fault> {
    match width {
        1 => Ok(gather::<1>),
        2 => Ok(gather::<2>),
        4 => Ok(gather::<4>),
        8 => Ok(gather::<8>),
        16 => Ok(gather::<16>),
        _ => Err(Fault),
    }
}

fn gather<const WIDTH: usize>(
    view: &Arrangement,
    bytes: &[u8],
    mut index: usize,
    out: &mut [u8],
) -> Result<(), Fault> {
    let [row, column, ..] = view.loops.nest;
    let (codes, mut rest) = (bytes.as_chunks().0, out.as_chunks_mut::<WIDTH>().0);
    while !rest.is_empty() {
        // As many whole rows as lie evenly spaced, or else the rest of one.
        let (place, left_in_row) = view.loops.locate(index);
        let len = left_in_row.min(rest.len());
        let rows = match len == row.extent && SPECIALISED_LOOPS {
            true => (column.extent - index / len % column.extent).min(rest.len() / len),
            false => 1,
        };
        let out = rest.split_off_mut(..rows * len);
        let out = out.filter(|out| !out.is_empty()).ok_or(Fault)?;
        let from = Rows {
            codes,
            place,
            row: Loop { extent: len, ..row },
            column: Loop {
                extent: rows,
                ..column
            },
        };
        match view.storage {
            Storage::Nibbles if WIDTH == 1 => from.each(out, |place, out| {
                gather_nibbles(bytes, place, row.stride, out.as_flattened_mut())
            }),
            _ if rows > 1 && view.is_transposed() => from.transpose(out),
            _ if rows > 1 && row.stride == 1 && len * WIDTH <= 16 => from.copy_short::<16>(out),
            _ if rows > 1 && row.stride == 1 && len * WIDTH <= CACHE_LINE => {
                from.copy_short::<CACHE_LINE>(out)
            }
            _ => from.copy(out),
        }?;
        index += out.len();
    }
    match view.storage {
        Storage::Swapped => {
            (out.as_chunks_mut::<WIDTH>().0.iter_mut()).for_each(|code| code.reverse())
        }
        Storage::SwappedParts if WIDTH >= 8 => out.chunks_mut(WIDTH / 2).for_each(<[u8]>::reverse),
        Storage::LowNibble if WIDTH == 1 => out.iter_mut().for_each(|code| *code &= 15),
        Storage::Truth if WIDTH == 1 => out.iter_mut().for_each(|code| *code = (*code != 0).into()),
        _ => {}
    }
    Ok(())
}

/// Evenly spaced rows of a buffer. Each method fills an `out` that holds exactly as many codes.
#[derive(Clone, Copy)]
struct Rows<'a, const WIDTH: usize> {
    codes: &'a [[u8; WIDTH]],
    /// That of the first code.
    place: usize,
    row: Loop,
    column: Loop,
}

impl<const WIDTH: usize> Rows<'_, WIDTH> {
    #[inline(always)]
    fn place_of(&self, row: usize) -> usize {
        self.place
            .wrapping_add_signed(self.column.stride.wrapping_mul(row as isize))
    }

    #[inline(always)]
    fn each(
        self,
        out: &mut [[u8; WIDTH]],
        fill: impl Fn(usize, &mut [[u8; WIDTH]]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        out.chunks_mut(self.row.extent.max(1))
            .enumerate()
            .try_for_each(|(row, out)| fill(self.place_of(row), out))
    }

    fn copy(self, out: &mut [[u8; WIDTH]]) -> Result<(), Fault> {
        self.each(out, |place, out| {
            gather_row(self.codes, place, self.row.stride, out)
        })
    }

    fn runs(&self, pitch: isize) -> Runs<'_, WIDTH> {
        Runs {
            codes: self.codes,
            first: self.place,
            pitch,
        }
    }

    /// For dense rows of at most `BYTES`.
    fn copy_short<const BYTES: usize>(mut self, out: &mut [[u8; WIDTH]]) -> Result<(), Fault> {
        let runs = self.runs(self.column.stride);
        let rows = runs.copy_short::<BYTES>(out, self.row.extent);
        self.place = self.place_of(rows);
        self.copy(out.get_mut(rows * self.row.extent..).ok_or(Fault)?)
    }

    /// For dense columns.
    fn transpose(self, out: &mut [[u8; WIDTH]]) -> Result<(), Fault> {
        let is_done = self.runs(self.row.stride).transpose(out, self.row.extent);
        if is_done { Ok(()) } else { self.copy(out) }
    }
}

#[inline]
fn gather_row<const WIDTH: usize>(
    codes: &[[u8; WIDTH]],
    mut place: usize,
    stride: isize,
    row: &mut [[u8; WIDTH]],
) -> Result<(), Fault> {
    let last = row.len().saturating_sub(1);
    match stride {
        1 => {
            let from = window(codes, place, row.len())?;
            prefetch_ahead(from.as_flattened());
            copy(row.as_flattened_mut(), from.as_flattened());
        }
        0 if SPECIALISED_LOOPS => row.fill(*codes.get(place).ok_or(Fault)?),
        -1 if SPECIALISED_LOOPS => {
            let from = window(codes, place.wrapping_sub(last), row.len())?;
            zip(row, from.iter().rev()).for_each(|(code, from)| *code = *from);
        }
        2 if SPECIALISED_LOOPS => {
            let (twos, [odd]) = window(codes, place, 2 * last + 1)?.as_chunks::<2>() else {
                return Err(Fault);
            };
            zip(&mut *row, twos).for_each(|(code, two)| *code = two[0]);
            *row.last_mut().ok_or(Fault)? = *odd;
        }
        _ => {
            let runs = Runs {
                codes,
                first: place,
                pitch: stride,
            };
            let done = if SPECIALISED_LOOPS {
                runs.copy_short::<WIDTH>(row, 1)
            } else {
                0
            };
            place = place.wrapping_add_signed(stride.wrapping_mul(done as isize));
            for code in row.iter_mut().skip(done) {
                *code = *codes.get(place).ok_or(Fault)?;
                place = place.wrapping_add_signed(stride);
            }
        }
    }
    Ok(())
}

/// The next blocks mostly take the bytes that follow.
#[inline]
fn prefetch_ahead(bytes: &[u8]) {
    prefetch_all(
        bytes.as_ptr().wrapping_add(PREFETCH_AHEAD),
        bytes.len().min(PREFETCH_AHEAD),
    );
}

fn gather_nibbles(
    bytes: &[u8],
    mut place: usize,
    stride: isize,
    mut row: &mut [u8],
) -> Result<(), Fault> {
    let nibble_at = |place: usize| Ok(bytes.get(place / 2).ok_or(Fault)? >> (place % 2 * 4) & 15);
    if stride == 1 {
        if place % 2 == 1
            && let Some(first) = row.split_off_first_mut()
        {
            *first = nibble_at(place)?;
            place += 1;
        }
        let (twos, rest) = row.as_chunks_mut();
        let whole = twos.len();
        let packed = window(bytes, place / 2, whole)?;
        prefetch_ahead(packed);
        for (two, &byte) in twos.iter_mut().zip(packed) {
            *two = [byte & 15, byte >> 4];
        }
        (row, place) = (rest, place + 2 * whole);
    }
    for code in row {
        *code = nibble_at(place)?;
        place = place.wrapping_add_signed(stride);
    }
    Ok(())
}
