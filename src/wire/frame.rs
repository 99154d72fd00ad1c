//! The header and the checksum, which every version shares.

use super::fields::{Reader, Writer};
use super::require;
use crate::outcome::{Defect, Error, Fault};
use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

const MAGIC: [u8; 4] = *b"ULPC";
const VERSION: u8 = 2;
const HEADER: usize = 10;
const CHECKSUM: usize = size_of::<u32>();

/// A table would take 1 KiB of flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Report = 1,
    Norms,
    Accumulator,
    NormAccumulator,
    TiledAccumulator,
    TiledNormAccumulator,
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
const KIND_NAMES: [&str; 6] = [
    "a report",
    "norms",
    "an accumulator",
    "a norm accumulator",
    "a tiled accumulator",
    "a tiled norm accumulator",
];

pub(super) fn seal<'b>(
    kind: Kind,
    buffer: &'b mut [u8],
    write: &dyn Fn(&mut Writer) -> Result<(), Error>,
) -> Result<&'b [u8], Error> {
    let (found, mut out) = (buffer.len(), Writer::new(buffer, HEADER));
    write(&mut out)?;
    let (required, version) = (out.position() + CHECKSUM, out.version);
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

/// The payload of a sound frame of this `kind`.
pub(super) fn open(kind: Kind, bytes: &[u8]) -> Result<Reader<'_>, Defect> {
    if bytes
        .iter()
        .zip(&MAGIC)
        .any(|(found, magic)| found != magic)
    {
        return Err(Defect::Foreign);
    }
    let (&[.., version, found, l0, l1, n0, n1], rest) = bytes
        .split_first_chunk::<HEADER>()
        .ok_or(Defect::CutShort)?;
    let len = u16::from_le_bytes([l0, l1]);
    match bytes.len().cmp(&len.into()) {
        _ if len != !u16::from_le_bytes([n0, n1]) => return Err(Defect::Changed),
        core::cmp::Ordering::Less => return Err(Defect::CutShort),
        core::cmp::Ordering::Greater => return Err(Defect::Overlong),
        core::cmp::Ordering::Equal => {}
    }
    let (payload, checksum) = rest.split_last_chunk().ok_or(Defect::CutShort)?;
    if bytes
        .get(..HEADER + payload.len())
        .map(|covered| CRC.checksum(covered))
        != Some(u32::from_le_bytes(*checksum))
    {
        return Err(Defect::Changed);
    }
    if version > VERSION {
        return Err(Defect::NewerVersion(version));
    }
    require(version > 0, "versions start at 1")?;
    let has_report = found % 2 == 1;
    require(
        version == 1 || has_report,
        "a value has the least version that holds it",
    )?;
    match KIND_NAMES.get(usize::from(found).wrapping_sub(1)) {
        _ if found == kind as u8 => Ok(Reader::new(payload, version)),
        Some(name) => Err(Defect::OtherKind(name)),
        None => Err(Defect::Inconsistent(
            "the kind of value must be a known one",
        )),
    }
}
