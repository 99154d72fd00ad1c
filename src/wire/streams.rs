//! The fields of the accumulators.

use super::fields::{Field, Reader, Types, Writer, record};
use super::report::{read_part, write_part};
use super::sums::check_sums;
use super::{Inconsistent, Kind, Payload, Wire, frame, require};
use crate::api::{Accumulator, Item, NormAccumulator, PairsWith, Tiled};
use crate::engine::{NormState, Open, Stream, Tiles};
use crate::format::{Formats, ValueType};
use crate::outcome::{Defect, Error, Report};
use crate::rule::default_check::Largest;
use crate::rule::reference::Sums;
use crate::rule::{Flags, Tolerance};
use core::marker::PhantomData;

pub(super) const NOT_ONE_STREAM: Defect = Inconsistent("the parts are those of one stream");

record!(Tiles: shape, prints);
record!(Ending: default_check, may_compare_none, has_empty_chunk);

/// What version 2 adds to a stream of reports.
#[derive(Default, PartialEq)]
struct Ending {
    default_check: Option<Largest>,
    /// `min_compared` was set to 0.
    may_compare_none: bool,
    /// There were chunks, and all were empty.
    has_empty_chunk: bool,
}

/// What comes before the state of any stream.
#[derive(PartialEq)]
pub(super) struct Header {
    pub tiles: Option<Tiles>,
    pub received: u64,
    pub declared: Option<u64>,
}

impl Header {
    pub(super) fn write<S>(out: &mut Writer, tiles: Option<&Tiles>, open: &Open<S>) {
        tiles.into_iter().for_each(|tiles| out.put(tiles));
        out.put(&open.received);
        out.put(&open.declared);
    }

    pub(super) fn read(from: &mut Reader, is_tiled: bool) -> Result<Self, Defect> {
        let tiles: Option<Tiles> = is_tiled.then(|| from.get()).transpose()?;
        let (received, declared): (u64, Option<u64>) = (from.get()?, from.get()?);
        let fits = declared.is_none_or(|declared| received <= declared);
        require(fits, "a stream is no longer than was declared")?;
        if let Some(tiles) = &tiles {
            require(tiles.is_valid(), "the tiles' print is in range")?;
            let len = tiles.shape.element_count().ok().map(|len| len as u64);
            require(len == declared, "a stream's length is that of its shape")?;
        }
        Ok(Self {
            tiles,
            received,
            declared,
        })
    }

    /// The report that follows, and whether its stream has had a chunk.
    pub(super) fn read_report(&self, from: &mut Reader) -> Result<(Report, bool), Defect> {
        let (mut report, ending): (_, Ending) = (read_part(from)?, from.get_ending()?);
        let shape = self.tiles.as_ref().map(|tiles| tiles.shape);
        let agrees = report.len == self.received && report.shape == shape;
        require(agrees, "a stream's report has its length and its shape")?;
        let least = &mut report.policy.min_compared;
        let agree = (!ending.may_compare_none || *least == Some(0))
            && (!ending.has_empty_chunk || self.received == 0);
        require(agree, "a stream's flags agree with its counts")?;
        least.take_if(|least| *least == 0 && !ending.may_compare_none);
        report.default_check = ending.default_check;
        Ok((report, self.received > 0 || ending.has_empty_chunk))
    }

    fn read_sums(&self, from: &mut Reader) -> Result<NormState, Defect> {
        let state = NormState {
            types: from.get::<Types>()?.0,
            modifiers: from.get()?,
            sums: from.get()?,
        };
        let tolerance = Tolerance::of_modifiers(state.modifiers);
        let is_valid = tolerance == tolerance.for_norms()
            && tolerance.validate(&Formats::of_types(state.types)).is_ok();
        require(is_valid, "the modifiers are valid for norms of the types")?;
        check_sums(&state.sums, self.received).map(|()| state)
    }

    /// The sums in a further `part` of the same stream. Gives their types.
    #[inline(never)]
    pub(super) fn read_further(&self, part: &[u8], sums: &mut Sums) -> Result<Formats, Defect> {
        let is_tiled = self.tiles.is_some();
        frame::read(Kind::of_streams(is_tiled)[1], part, |from| {
            if Header::read(from, is_tiled)? != *self {
                return Err(NOT_ONE_STREAM);
            }
            let state = self.read_sums(from)?;
            *sums = state.sums;
            Ok(Formats::of_types(state.types))
        })
    }
}

pub(super) fn write_report<S>(out: &mut Writer, open: &Open<S>, report: &Report) {
    write_part(out, report);
    out.put_ending(&Ending {
        default_check: report.default_check,
        // Once a pair has been compared, it makes no difference.
        may_compare_none: report.policy.min_compared == Some(0) && report.compared() == 0,
        has_empty_chunk: open.has_chunk && open.received == 0,
    });
}

pub(super) fn write_sums(out: &mut Writer, types: [ValueType; 2], modifiers: Flags, sums: &Sums) {
    out.put(&Types(types));
    out.put(&modifiers);
    out.put(sums);
}

/// An accumulator reads the stored types if it is dynamic, and else only its own.
pub(super) fn require_types<E: Item, A: PairsWith<E>>(types: [ValueType; 2]) -> Result<(), Defect> {
    (A::formats(types).types() == types)
        .then_some(())
        .ok_or(Defect::OtherKind("an accumulator of other types"))
}

impl<E: Item, A: PairsWith<E>> Accumulator<E, A> {
    fn write_with(&self, out: &mut Writer, tiles: Option<&Tiles>) -> Result<(), Error> {
        let open = self.stream.open()?;
        Header::write(out, tiles, open);
        write_report(out, open, &open.state);
        Ok(())
    }

    fn read_after(from: &mut Reader, header: &Header) -> Result<Self, Defect> {
        let (report, has_chunk) = header.read_report(from)?;
        require_types::<E, A>(report.formats.types())?;
        Ok(Self {
            stream: Stream::resumed(report, header.received, header.declared, has_chunk),
            default_check: Some(A::sum_for_gate),
            elements: PhantomData,
        })
    }
}

impl<E: Item, A: PairsWith<E>> NormAccumulator<E, A> {
    fn write_with(&self, out: &mut Writer, tiles: Option<&Tiles>) -> Result<(), Error> {
        let open @ Open { state, .. } = self.stream.open()?;
        Header::write(out, tiles, open);
        write_sums(out, state.types, state.modifiers, &state.sums);
        Ok(())
    }

    fn read_after(from: &mut Reader, header: &Header) -> Result<Self, Defect> {
        let state = header.read_sums(from)?;
        require_types::<E, A>(state.types)?;
        Ok(Self {
            stream: Stream::resumed(state, header.received, header.declared, true),
            elements: PhantomData,
        })
    }
}

macro_rules! accumulators {
    ($($name:ident, $tiled:ident;)*) => {$(
        impl<E: Item, A: PairsWith<E>> Wire for $name<E, A> {}
        impl<E: Item, A: PairsWith<E>> Wire for Tiled<$name<E, A>> {}

        impl<E: Item, A: PairsWith<E>> Payload for $name<E, A> {
            const KIND: Kind = Kind::$name;

            fn write(&self, out: &mut Writer) -> Result<(), Error> {
                self.write_with(out, None)
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                Header::read(from, false).and_then(|header| Self::read_after(from, &header))
            }
        }

        impl<E: Item, A: PairsWith<E>> Payload for Tiled<$name<E, A>> {
            const KIND: Kind = Kind::$tiled;

            fn write(&self, out: &mut Writer) -> Result<(), Error> {
                self.whole.write_with(out, Some(&self.tiles))
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                let header = Header::read(from, true)?;
                let whole = $name::read_after(from, &header)?;
                Ok(Self { whole, tiles: header.tiles.unwrap_or_default() })
            }
        }
    )*};
}

accumulators! {
    Accumulator, TiledAccumulator;
    NormAccumulator, TiledNormAccumulator;
}
