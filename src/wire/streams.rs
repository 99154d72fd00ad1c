//! The fields of the accumulators.

use super::fields::{Field, Reader, Types, Writer, record};
use super::report::read_part;
use super::sums::check_sums;
use super::{Kind, Payload, Wire, require};
use crate::api::{Accumulator, Item, NormAccumulator, PairsWith, Tiled};
use crate::backend::Backend;
use crate::data::Axes;
use crate::engine::{NormState, OnBackend, Stream, Tiles};
use crate::error::{Defect, Error};
use crate::format::{Formats, ValueType};
use crate::outcome::Report;
use crate::tolerance::Tolerance;
use core::marker::PhantomData;

record!(Tiles: shape, prints);

/// The state of a kind of stream.
trait State: OnBackend + Sized {
    fn write(&self, out: &mut Writer) -> Result<(), Error>;
    /// The state of a stream that has `received` pairs, and the types of its sides.
    fn read(
        from: &mut Reader,
        received: u64,
        shape: Option<Axes>,
    ) -> Result<(Self, [ValueType; 2]), Defect>;
}

impl State for Report {
    fn write(&self, out: &mut Writer) -> Result<(), Error> {
        Payload::write(self, out)
    }

    fn read(
        from: &mut Reader,
        received: u64,
        shape: Option<Axes>,
    ) -> Result<(Self, [ValueType; 2]), Defect> {
        let report = read_part(from)?;
        require(
            (report.len, report.shape) == (received, shape),
            "a stream's report has its length and its shape",
        )?;
        let types = report.formats.types();
        Ok((report, types))
    }
}

impl State for NormState {
    fn write(&self, out: &mut Writer) -> Result<(), Error> {
        out.put(&Types(self.types));
        out.put(&self.modifiers);
        out.put(&self.sums);
        Ok(())
    }

    fn read(
        from: &mut Reader,
        received: u64,
        _: Option<Axes>,
    ) -> Result<(Self, [ValueType; 2]), Defect> {
        let Types(types) = from.get()?;
        let state = Self {
            types,
            modifiers: from.get()?,
            sums: from.get()?,
            backend: Backend::detect(),
        };
        let is_valid = state.modifiers == state.modifiers.before_bounds()
            && Tolerance::of_modifiers(state.modifiers)
                .validate(&Formats::of_types(types))
                .is_ok();
        require(is_valid, "the modifiers are valid for norms of the types")?;
        check_sums(&state.sums, received).map(|()| (state, types))
    }
}

fn write(out: &mut Writer, stream: &Stream<impl State>) -> Result<(), Error> {
    let open = stream.open()?;
    out.put(&open.received);
    out.put(&open.declared);
    open.state.write(out)
}

/// `formats` gives those of the accumulator's type: the stored types if it is dynamic, or else its own.
fn read<S: State>(
    from: &mut Reader,
    formats: fn([ValueType; 2]) -> Formats,
    shape: Option<Axes>,
) -> Result<Stream<S>, Defect> {
    let (received, declared): (u64, Option<u64>) = (from.get()?, from.get()?);
    require(
        declared.is_none_or(|declared| received <= declared),
        "a stream is no longer than was declared",
    )?;
    let fills = |shape: Axes| shape.element_count().ok().map(|len| len as u64) == declared;
    require(
        shape.is_none_or(fills),
        "a stream's length is that of its shape",
    )?;
    let (state, types) = S::read(from, received, shape)?;
    match formats(types).types() == types {
        true => Ok(Stream::resumed(state, received, declared)),
        false => Err(Defect::OtherKind("an accumulator of other types")),
    }
}

macro_rules! accumulators {
    ($($name:ident, $tiled:ident;)*) => {$(
        impl<E: Item, A: PairsWith<E>> Wire for $name<E, A> {}
        impl<E: Item, A: PairsWith<E>> Wire for Tiled<$name<E, A>> {}

        impl<E: Item, A: PairsWith<E>> Payload for $name<E, A> {
            const KIND: Kind = Kind::$name;

            fn write(&self, out: &mut Writer) -> Result<(), Error> {
                write(out, &self.stream)
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                read(from, A::formats, None).map(|stream| Self { stream, elements: PhantomData })
            }
        }

        impl<E: Item, A: PairsWith<E>> Payload for Tiled<$name<E, A>> {
            const KIND: Kind = Kind::$tiled;

            fn write(&self, out: &mut Writer) -> Result<(), Error> {
                out.put(&self.tiles);
                write(out, &self.whole.stream)
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                let tiles: Tiles = from.get()?;
                require(tiles.is_valid(), "the tiles' print is in range")?;
                let stream = read(from, A::formats, Some(tiles.shape))?;
                Ok(Self { whole: $name { stream, elements: PhantomData }, tiles })
            }
        }
    )*};
}

accumulators! {
    Accumulator, TiledAccumulator;
    NormAccumulator, TiledNormAccumulator;
}
