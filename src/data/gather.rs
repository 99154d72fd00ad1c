//! Copying the elements of a view into a dense buffer.

use super::{Arrangement, Storage, copy, window};
use crate::error::Fault;

/// Copies the codes from an index on into all of a buffer, unpacked and in the host's byte order.
pub(super) type Gather = fn(&Arrangement, &[u8], usize, &mut [u8]) -> Result<(), Fault>;

pub(super) fn gather_of_width(width: usize) -> Result<Gather, Fault> {
    match width {
        1 => Ok(gather::<1>),
        2 => Ok(gather::<2>),
        4 => Ok(gather::<4>),
        8 => Ok(gather::<8>),
        _ => Err(Fault),
    }
}

fn gather<const WIDTH: usize>(
    view: &Arrangement,
    bytes: &[u8],
    mut index: usize,
    out: &mut [u8],
) -> Result<(), Fault> {
    let stride = view.loops.nest[0].stride;
    let mut rest = out.as_chunks_mut::<WIDTH>().0;
    while !rest.is_empty() {
        let (place, left_in_row) = view.loops.locate(index);
        let row = rest
            .split_off_mut(..left_in_row.min(rest.len()))
            .filter(|row| !row.is_empty())
            .ok_or(Fault)?;
        match view.storage {
            Storage::Nibbles if WIDTH == 1 => {
                gather_nibbles(bytes, place, stride, row.as_flattened_mut())
            }
            _ => gather_row(bytes.as_chunks().0, place, stride, row),
        }?;
        index += row.len();
    }
    match view.storage {
        Storage::Swapped => out
            .as_chunks_mut::<WIDTH>()
            .0
            .iter_mut()
            .for_each(|code| code.reverse()),
        Storage::LowNibble if WIDTH == 1 => out.iter_mut().for_each(|code| *code &= 15),
        Storage::Truth if WIDTH == 1 => out.iter_mut().for_each(|code| *code = (*code != 0).into()),
        _ => {}
    }
    Ok(())
}

fn gather_row<const WIDTH: usize>(
    codes: &[[u8; WIDTH]],
    mut place: usize,
    stride: isize,
    row: &mut [[u8; WIDTH]],
) -> Result<(), Fault> {
    match stride {
        0 => row.fill(*codes.get(place).ok_or(Fault)?),
        1 => {
            let from = window(codes, place, row.len())?;
            copy(row.as_flattened_mut(), from.as_flattened());
        }
        _ => {
            for code in row {
                *code = *codes.get(place).ok_or(Fault)?;
                place = place.wrapping_add_signed(stride);
            }
        }
    }
    Ok(())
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
        for (two, &byte) in twos.iter_mut().zip(window(bytes, place / 2, whole)?) {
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
