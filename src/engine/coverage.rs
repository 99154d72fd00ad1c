//! Keeping track of the tiles of a stream, in constant space.
//!
//! Each coordinate of each axis has a pseudo-random *mark*. A box's *print* is the product, over the
//! axes, of the mark of its end less that of its start. Cutting a box in two splits its print in two, so
//! tiles that cover each place once sum to the print of the whole shape. For any other tiles, the
//! difference is a polynomial in the marks that is not zero, and of degree at most 8. Modulo a prime
//! of 61 bits, it vanishes by chance at most once in 2⁵⁸ (Schwartz and Zippel).

use super::Stream;
use super::stream::require_same;
use crate::outcome::{Axes, Error};
use crate::walk::Data;

const PRIME: u64 = (1 << 61) - 1;

/// The binary form holds prints, so marks can never change.
fn mark(axis: usize, coordinate: usize) -> u64 {
    // The finaliser of SplitMix64.
    let mix = |bits: u64| {
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    mix(mix(axis as u64 + 1) ^ coordinate as u64) % PRIME
}

/// A box of a shape.
pub(crate) struct Tile {
    pub origin: Axes,
    pub shape: Axes,
}

impl Tile {
    fn print(&self) -> u64 {
        let sides = self.origin.values.iter().zip(self.shape.as_slice());
        let mut print = 1;
        for (axis, (&start, &extent)) in sides.enumerate() {
            let side = PRIME + mark(axis, start + extent) - mark(axis, start);
            print = print * u128::from(side) % u128::from(PRIME);
        }
        print as u64
    }

    /// The row-major index in `whole` of this tile's pair at `index`.
    pub(super) fn index_in(&self, whole: &Axes, index: usize) -> usize {
        let own = self.shape.coordinates_of(index).values;
        let axes = whole.as_slice().iter().zip(self.origin.values).zip(own);
        axes.fold(0, |index, ((extent, start), own)| {
            index * extent + start + own
        })
    }
}

/// A shape, and the sum of the prints of the tiles so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tiles {
    pub shape: Axes,
    pub prints: u64,
}

impl Tiles {
    /// A shape that is refused spoils the stream.
    pub fn new<S>(stream: &mut Stream<S>, shape: &[usize]) -> Self {
        let shape = Axes::new(shape);
        let len = shape.clone().and_then(|shape| shape.element_count());
        stream.expect_tiles(len.map(|len| len as u64));
        Self {
            shape: shape.unwrap_or_default(),
            prints: 0,
        }
    }

    /// Notes a tile. One that is refused spoils the stream.
    #[inline(never)] // Its frame need not add to that of the walk.
    pub fn take<S>(
        &mut self,
        stream: &mut Stream<S>,
        origin: &[usize],
        data: &Data,
    ) -> Result<Tile, Error> {
        let shape = data.expected.shape.or(data.actual.shape);
        let tile = Tile {
            origin: Axes::new(origin).unwrap_or_default(),
            shape: shape.copied().unwrap_or(Axes::flat(data.expected.len)),
        };
        stream.step(|_| {
            let whole = self.shape.as_slice();
            Error::require_len("coordinates of a tile's origin", whole.len(), origin.len())?;
            Error::require_len("axes of a tile", whole.len(), tile.shape.rank.into())?;
            let axes = whole.iter().zip(origin).zip(tile.shape.values);
            for (axis, ((&extent, start), own)) in axes.enumerate() {
                let end = start.saturating_add(own);
                if end > extent || start.checked_add(own).is_none() {
                    return Err(Error::TileOutOfBounds { axis, end, extent });
                }
            }
            self.prints = (self.prints + tile.print()) % PRIME;
            Ok(())
        })?;
        Ok(tile)
    }

    pub fn join<S>(&mut self, stream: &mut Stream<S>, other: &Self) -> Result<(), Error> {
        self.prints = (self.prints + other.prints) % PRIME;
        stream.step(|_| require_same("the shape", &self.shape, &other.shape))
    }

    /// Refuses a stream that is spoilt or short, or whose tiles do not fill the shape.
    pub fn require_whole<S>(&self, stream: &Stream<S>) -> Result<(), Error> {
        stream.complete()?;
        let (origin, shape) = (Axes::default(), self.shape);
        let is_whole = self.prints == Tile { origin, shape }.print();
        is_whole.then_some(()).ok_or(Error::TilesOverlap {})
    }

    pub fn is_valid(&self) -> bool {
        self.prints < PRIME
    }
}
