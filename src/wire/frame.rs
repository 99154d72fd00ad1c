//! The header and the checksum, which every version shares.

use super::fields::{Reader, Writer};
use super::{Inconsistent, require};
use crate::outcome::{Defect, Error, Fault};
use crate::simd::with_default_floats;
use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

const MAGIC: [u8; 4] = *b"ULPC";
const VERSION: u8 = 2;
const HEADER: usize = 10;
const CHECKSUM: usize = size_of::<u32>();

/// A table would take 1 KiB of flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// So that a value has one form, and earlier releases read all that they can.
pub(super) const LEAST_VERSION: &str = "a value has the least version that holds it";

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Report = 1,
    Norms,
    Accumulator,
    NormAccumulator,
    TiledAccumulator,
    TiledNormAccumulator,
    Slice,
    Record,
    Rows,
}

impl Kind {
    /// Those of a stream's report, and of its norms.
    pub(super) fn of_streams(is_tiled: bool) -> [Self; 2] {
        match is_tiled {
            true => [Self::TiledAccumulator, Self::TiledNormAccumulator],
            false => [Self::Accumulator, Self::NormAccumulator],
        }
    }
}

/// By number, from 1.
const KIND_NAMES: [&str; 9] = [
    "a report",
    "norms",
    "an accumulator",
    "a norm accumulator",
    "a tiled accumulator",
    "a tiled norm accumulator",
    "a slice of a stream",
    "one record of a run of tests, whose whole log `ulpcmp --log` reads",
    "the rows of a stream of logits",
];

pub(super) fn seal<'b>(
    kind: Kind,
    buffer: &'b mut [u8],
    write: &dyn Fn(&mut Writer) -> Result<(), Error>,
) -> Result<&'b [u8], Error> {
    let (found, mut out) = (buffer.len(), Writer::new(buffer, HEADER));
    write(&mut out)?;
    let (required, version) = (out.position + CHECKSUM, out.version);
    let frame = buffer.get_mut(..required).ok_or(Error::WrongLength {
        what: "bytes of buffer",
        required,
        found,
    })?;
    let (covered, checksum) = frame.split_last_chunk_mut().ok_or(Fault)?;
    let header = &mut Writer::new(covered, 0);
    header.bytes(&MAGIC);
    header.bytes(&[version, kind as u8]);
    // Given twice, a length that was changed can be told from data that was cut.
    header.put(&[required as u16, !required as u16]);
    *checksum = CRC.checksum(covered).to_le_bytes();
    Ok(frame)
}

/// Reads a value from a sound frame of this `kind`. It must take the whole payload.
pub(super) fn read<T>(
    kind: Kind,
    bytes: &[u8],
    read: impl FnOnce(&mut Reader) -> Result<T, Defect>,
) -> Result<T, Defect> {
    let from = &mut open(kind, bytes)?;
    let value = with_default_floats(|| read(from))?;
    require(from.rest.is_empty(), "the fields must fill the length")?;
    Ok(value)
}

/// The payload of a sound frame of this `kind`.
pub(super) fn open(kind: Kind, bytes: &[u8]) -> Result<Reader<'_>, Defect> {
    if core::iter::zip(bytes, MAGIC).any(|(&found, magic)| found != magic) {
        return Err(Defect::Foreign);
    }
    let header = bytes.first_chunk::<HEADER>().ok_or(Defect::CutShort)?;
    let [.., version, found, l0, l1, n0, n1] = *header;
    let len = u16::from_le_bytes([l0, l1]);
    match bytes.len().cmp(&len.into()) {
        _ if len != !u16::from_le_bytes([n0, n1]) => return Err(Defect::Changed),
        core::cmp::Ordering::Less => return Err(Defect::CutShort),
        core::cmp::Ordering::Greater => return Err(Defect::Overlong),
        core::cmp::Ordering::Equal => {}
    }
    let (covered, checksum) = bytes.split_last_chunk().ok_or(Defect::CutShort)?;
    let rest = covered.get(HEADER..).ok_or(Defect::CutShort)?;
    if CRC.checksum(covered) != u32::from_le_bytes(*checksum) {
        return Err(Defect::Changed);
    }
    if version > VERSION {
        return Err(Defect::NewerVersion(version));
    }
    require(version > 0, "versions start at 1")?;
    // The kinds from slices on came with version 2, which else adds only to those with a report: the odd ones.
    let is_new = (Kind::Slice as u8..=Kind::Rows as u8).contains(&found);
    require(
        version == 1 + u8::from(is_new) || (!is_new && found % 2 == 1),
        LEAST_VERSION,
    )?;
    match KIND_NAMES.get(usize::from(found).wrapping_sub(1)) {
        _ if found == kind as u8 => Ok(Reader { rest, version }),
        Some(name) => Err(Defect::OtherKind(name)),
        None => Err(Inconsistent("the kind of value must be a known one")),
    }
}
