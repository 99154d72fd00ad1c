//! Undoing a cause that says how the actual values came from the expected ones.

use super::finding::Cause;
use crate::data::{Loop, Loops, PairSet};
use crate::error::Fault;
use crate::points::pairs::Pairs;
use crate::points::reading::{Reading, greater, lesser};
use crate::points::run::{Point, Run};
use crate::points::values::Place;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Undo {
    Values(Line),
    // These three change the actual codes, which keep their scales.
    Bytes,
    Neighbour,
    OtherPart,
    /// Moves the expected values on by `back` indices, in a ring of `period`. What a shift lets in
    /// at the edge is anyone's guess, and is mended only if it is the other edge.
    Rotate {
        period: usize,
        back: usize,
    },
    /// Reads the expected values in this order.
    Transpose(Loops),
}

/// Takes `offset` from `a` and multiplies it by `inverse`, and cuts `e` off at the limits.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    inverse: f64,
    offset: f64,
    low: f64,
    high: f64,
}

impl Line {
    const NONE: Self = Self {
        inverse: 1.0,
        offset: 0.0,
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    #[inline(always)]
    fn changes(self, point: Point) -> bool {
        let undone = self.undo(point);
        (undone.expected != point.expected) | (undone.actual != point.actual)
    }

    #[inline(always)]
    pub fn undo(self, point: Point) -> Point {
        Point {
            expected: lesser(self.high, greater(self.low, point.expected)),
            actual: (point.actual - self.offset) * self.inverse,
            step: point.step * self.inverse.abs(),
        }
    }
}

impl Undo {
    pub fn of(cause: Cause, pairs: &Pairs) -> Result<Self, Fault> {
        let axis = |number| pairs.axes().nth(number).ok_or(Fault);
        Ok(match cause {
            Cause::Scale { factor } => Self::Values(Line {
                inverse: 1.0 / factor,
                ..Line::NONE
            }),
            Cause::Offset { offset } => Self::Values(Line {
                offset,
                ..Line::NONE
            }),
            Cause::Clamped { low, high } => Self::Values(Line {
                low,
                high,
                ..Line::NONE
            }),
            Cause::BytesSwapped => Self::Bytes,
            Cause::NeighboursSwapped { are_parts: false } => Self::Neighbour,
            Cause::NeighboursSwapped { are_parts: true } => Self::OtherPart,
            Cause::Shift { axis: number, by } => {
                let axis = axis(number)?;
                let steps = if by < 0 {
                    axis.extent - by.unsigned_abs()
                } else {
                    by.unsigned_abs()
                };
                Self::Rotate {
                    period: axis.extent * axis.stride,
                    back: steps * axis.stride,
                }
            }
            Cause::AxesSwapped { axes: [low, high] } => {
                let swapped = [axis(low)?, axis(high)?];
                let loops = pairs.axes().rev().map(|axis| {
                    let axis = match axis.number {
                        number if number == low => swapped[1],
                        number if number == high => swapped[0],
                        _ => axis,
                    };
                    Loop {
                        extent: axis.extent,
                        stride: axis.stride as isize,
                    }
                });
                Self::Transpose(Loops::new(0, loops))
            }
            _ => return Err(Fault),
        })
    }

    #[inline(always)]
    pub fn at(&self, pairs: &Pairs, place: Place, point: Point) -> Result<Point, Fault> {
        let (Place { index, part }, expected, actual) = (place, &pairs.expected, &pairs.actual);
        let code_at = |index, part| actual.code(Place { index, part });
        let with = |expected, actual, new: Reading| Point {
            expected,
            actual,
            step: greater(new.step, point.step),
        };
        let recoded = |code| {
            actual
                .decode(place, code)
                .map(|a| with(point.expected, a.value, a))
        };
        let source = match *self {
            Self::Values(line) => return Ok(line.undo(point)),
            Self::Bytes => {
                // The step of a value in the wrong order says nothing.
                let code = code_at(index, part)?.swap_bytes() >> (64 - 8 * actual.format.width());
                return Ok(Point::new(expected.at(place)?, actual.decode(place, code)?));
            }
            Self::Neighbour => return recoded(code_at((index ^ 1).min(pairs.len() - 1), part)?),
            Self::OtherPart => return recoded(code_at(index, part ^ 1)?),
            Self::Rotate { period, back } if index % period.max(1) < back => index + period - back,
            Self::Rotate { back, .. } => index - back,
            Self::Transpose(ref loops) => loops.locate(index).0,
        };
        let e = expected.at(Place {
            index: source,
            part,
        })?;
        Ok(with(e.value, point.actual, e))
    }

    /// Undoes it in a run, and gives the pairs that this may have changed.
    pub fn in_run(&self, pairs: &Pairs, run: &mut Run) -> Result<PairSet, Fault> {
        if let Self::Values(line) = *self {
            let [changed] = run.sets(move |point| [line.changes(point)]);
            run.map(move |point| line.undo(point));
            return Ok(changed);
        }
        for offset in 0..run.range.len() * run.parts {
            run.set(offset, self.at(pairs, run.place(offset), run.at(offset))?);
        }
        Ok(run.selected)
    }
}
