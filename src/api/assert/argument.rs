//! One argument with its types erased: its shape, and its values as the engine can read them.

use crate::api::{Input, Item, Sourced};
use crate::data::{Arrangement, Layout, Source, Storage};
use crate::format::Format;
use crate::outcome::{Axes, Error, Fault, MAX_RANK};
use core::fmt;
use core::ops::Range;

/// An argument of the macro.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Argument<'a, F> {
    pub(super) form: Result<Form<'a>, Refusal>,
    /// Called only if the form is scattered.
    pub(super) copy_row: F,
}

/// Fills bytes with the values of the innermost row at some coordinates, from an index on.
pub trait CopyRow: Fn(&[usize], usize, &mut [u8]) {}

impl<F: Fn(&[usize], usize, &mut [u8])> CopyRow for F {}

impl<'a> Argument<'a, fn(&[usize], usize, &mut [u8])> {
    pub(super) fn whole(whole: Result<Whole<'a>, Refusal>) -> Self {
        Self {
            form: whole.map(Form::Whole),
            copy_row: |_, _, _| unreachable!(),
        }
    }
}

/// Values in one buffer.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "there is no heap")]
pub(super) enum Whole<'a> {
    Given(Source<'a>),
    Arranged(&'a [u8], &'static Format, Arrangement),
}

impl<'a> Whole<'a> {
    pub fn laid_out(
        bytes: &'a [u8],
        format: &'static Format,
        layout: &Layout,
    ) -> Result<Self, Refusal> {
        let arrangement = Arrangement::new(format, Storage::Native, layout, bytes.len())?;
        Ok(Self::Arranged(bytes, format, arrangement))
    }

    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Given(source) => *source,
            Self::Arranged(bytes, format, arrangement) => {
                Source::arranged(bytes, format, arrangement)
            }
        }
    }
}

// A job refuses a format that is not that of `T`.
#[diagnostic::do_not_recommend]
impl<T: Item> Input<T> for Whole<'_> {}

impl<T> Sourced<T> for Whole<'_> {
    fn erase_elements(&self) -> Source<'_> {
        self.source()
    }
}

/// How the values lie in memory.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Whole(Whole<'a>),
    /// In rows that no one slice is known to cover, and so must be copied.
    Scattered {
        format: &'static Format,
        shape: Axes,
        len: usize,
    },
}

impl<'a> Form<'a> {
    pub fn scattered(format: &'static Format, shape: &[usize]) -> Result<Self, Refusal> {
        let shape = Axes::new(shape)?;
        let len = shape.element_count()?;
        Ok(Self::Scattered { format, shape, len })
    }

    /// Rows of rows, `rank` deep. `len_of` gives the length of the row at some coordinates.
    pub fn of_rows(
        format: &'static Format,
        rank: usize,
        len_of: &dyn Fn(&[usize]) -> usize,
    ) -> Result<Self, Refusal> {
        let mut shape = [0; MAX_RANK];
        let shape = shape.get_mut(..rank).ok_or(Error::RankTooLarge { rank })?;
        for axis in 0..rank {
            let outer = Axes::new(&shape[..axis])?;
            for index in 0..outer.element_count()? {
                let row = outer.coordinates_of(index);
                match (len_of(row.as_slice()), shape[axis]) {
                    (len, _) if index == 0 => shape[axis] = len,
                    (len, first) if len != first => {
                        return Err(Refusal::Ragged { row, len, first });
                    }
                    _ => {}
                }
            }
        }
        Self::scattered(format, shape)
    }

    /// The bytes that a copy of all the values takes, if they need one.
    #[cfg(any(feature = "std", feature = "ndarray"))]
    pub fn room(&self) -> usize {
        match self {
            Self::Whole(_) => 0,
            Self::Scattered { format, len, .. } => len.saturating_mul(format.width()),
        }
    }

    /// An array of the full shape, of which the values in `range` can be read. Scattered ones are
    /// copied to the start of `room`, which is then cut off.
    pub fn staged(
        self,
        copy_row: &dyn CopyRow,
        range: Range<usize>,
        room: &mut &'a mut [u8],
    ) -> Result<Whole<'a>, Fault> {
        let (format, shape, len) = match self {
            Self::Whole(whole) => return Ok(whole),
            Self::Scattered { format, shape, len } => (format, shape, len),
        };
        let (range, width) = (range.start..range.end.min(len), format.width());
        let bytes = (room.split_off_mut(..range.len().saturating_mul(width))).ok_or(Fault)?;
        let row_len = *shape.as_slice().last().ok_or(Fault)?;
        let mut index = range.start;
        while index < range.end {
            let coordinates = shape.coordinates_of(index);
            let (&start, row) = coordinates.as_slice().split_last().ok_or(Fault)?;
            let count = (row_len - start).min(range.end - index);
            let out = &mut bytes[(index - range.start) * width..][..count * width];
            copy_row(row, start, out);
            index += count;
        }
        let mut arrangement = Arrangement::of_band(format, &range)?;
        (arrangement.shape, arrangement.len) = (shape, len);
        Ok(Whole::Arranged(bytes, format, arrangement))
    }
}

/// Why an argument has no shape.
pub(super) enum Refusal {
    /// The row at these coordinates is not as long as the `first` of its level.
    Ragged {
        row: Axes,
        len: usize,
        first: usize,
    },
    Error(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ragged { row, len, first } => write!(
                f,
                "the rows are ragged: row {row:?} has length {len}, and those before it have {first}"
            ),
            Self::Error(error) => error.fmt(f),
        }
    }
}
