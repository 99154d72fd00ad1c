//! Findings that are checked by undoing them: each idea is tried on a sample, and the best on the whole.

use super::few::Few;
use super::finding::{Cause, Finding, Findings};
use super::sample::Points;
use super::sizes::Sizes;
use super::survey::Level;
use super::undo::Undo;
use crate::error::Fault;
use crate::points::pairs::{Pairs, Pass};
use crate::points::run::{Folds, Point};
use core::ops::ControlFlow;

const LONGEST_SHIFT: isize = 8;

/// So many of the best ideas may be checked on the whole, which bounds the cost.
const MOST_CHECKED: usize = 3;

/// An idea is dropped once it has missed so many more pairs of the sample than it has mended. That
/// ends a wrong one soon, and one that is right for two pairs in three once in 250 times.
const MOST_BEHIND: i32 = 8;

/// Looks for what cuts the errors beyond a level's yardstick by more than `ratio`, new ones included.
#[inline(never)]
pub(super) fn find(
    pairs: &Pairs,
    sizes: &Sizes,
    level: &Level,
    ratio: u64,
    findings: &mut Findings,
) -> Result<(), Fault> {
    // Any constant is the data clamped to a point, or data with little spread plus an offset.
    if sizes.actual[0] >= sizes.actual[1] && sizes.expected[0] < sizes.expected[1] {
        return Ok(());
    }
    let sample = &level.sample.points(pairs)?;
    let mut best = Few::<(Cause, f64), MOST_CHECKED>::new();
    for idea in ideas(pairs, sizes, level, sample) {
        if let Some(residual) = residual_in_sample(pairs, level, sample, idea)? {
            best.insert_by((idea, residual), |&(_, residual)| residual);
        }
    }
    let mut winner: Option<(Finding, f64)> = None;
    for (idea, residual) in best.iter() {
        if let Some((won, least)) = winner {
            // On a ramp a shift is an offset, and both are given. But on any smooth signal it is
            // nearly the next shift too, so another of its kind must be just as good.
            let slack = if won.cause.name() == idea.name() {
                1.0
            } else {
                2.0
            };
            if residual > slack * least {
                continue;
            }
            // A shift of a short axis is also one the other way round.
            if Undo::of(idea, pairs)? == Undo::of(won.cause, pairs)? {
                findings.push(idea.explaining(won.explains));
                continue;
            }
        }
        if let Some(finding) = check(pairs, level, ratio, refined(pairs, level, idea)?)? {
            findings.push(finding);
            winner.get_or_insert((finding, residual));
        }
    }
    Ok(())
}

/// Every idea to try. Of two that do equally well the earlier is the likelier.
fn ideas(
    pairs: &Pairs,
    sizes: &Sizes,
    level: &Level,
    sample: &Points,
) -> impl Iterator<Item = Cause> {
    // A limit is the extreme of the actual values, if the expected ones go well beyond it.
    let limit = |expected: f64, actual: f64, none: f64| {
        let point = Point {
            expected,
            actual,
            step: 0.0,
        };
        let is_cut = (expected - actual) * none > 0.0 && level.yardstick.is_exceeded_by(point);
        if is_cut { actual } else { none }
    };
    let clamped = Cause::Clamped {
        low: limit(sizes.expected[0], sizes.actual[0], f64::NEG_INFINITY),
        high: limit(sizes.expected[1], sizes.actual[1], f64::INFINITY),
    };
    let factor = sample.median(|point| point.actual / point.expected);
    let offset = sample.median(|point| point.actual - point.expected);
    let simple = [
        factor
            .filter(|&factor| factor != 0.0)
            .map(|factor| Cause::Scale { factor }),
        offset.map(|offset| Cause::Offset { offset }),
        Some(clamped),
        Some(Cause::NeighboursSwapped { are_parts: false }),
        (pairs.actual.parts > 1).then_some(Cause::NeighboursSwapped { are_parts: true }),
        (pairs.actual.format.width() > 1).then_some(Cause::BytesSwapped),
    ];
    let swaps = pairs.axes().flat_map(|low| {
        let higher = pairs.axes().skip(low.number + 1);
        higher.map(move |high| Cause::AxesSwapped {
            axes: [low.number, high.number],
        })
    });
    let shifts = (1..=LONGEST_SHIFT).flat_map(|by| [by, -by]).flat_map(|by| {
        let axes = pairs
            .axes()
            .rev()
            .filter(move |axis| by.unsigned_abs() < axis.extent);
        axes.map(move |axis| Cause::Shift {
            axis: axis.number,
            by,
        })
    });
    simple.into_iter().flatten().chain(swaps).chain(shifts)
}

/// The sum of the errors that an idea leaves, in yardsticks. `None` if it is hopeless.
fn residual_in_sample(
    pairs: &Pairs,
    level: &Level,
    sample: &Points,
    idea: Cause,
) -> Result<Option<f64>, Fault> {
    let undo = Undo::of(idea, pairs)?;
    let (mut residual, mut behind) = (0.0, 0);
    for (place, point) in sample.iter() {
        let share = level.yardstick.share_used_by(undo.at(pairs, place, point)?);
        residual += share;
        behind += if share < 1.0 { -1 } else { 1 };
        if behind >= MOST_BEHIND {
            return Ok(None);
        }
    }
    // A sample may be the whole of a few failures.
    Ok((4 * behind < sample.len() as i32).then_some(residual))
}

fn check(pairs: &Pairs, level: &Level, ratio: u64, idea: Cause) -> Result<Option<Finding>, Fault> {
    let undo = Undo::of(idea, pairs)?;
    let (mut left, mut explained) = (0, 0);
    let holds = |left: u64| ratio * left < level.count();
    pairs.each_run(Pass::Both, &mut |run, failed| {
        // A pair that passes with a large error, by its own bound or an excuse, is no evidence.
        let allowed = level.yardstick.exceeded_in(run) - failed;
        let changed = undo.in_run(pairs, run)?;
        let wrong = level.yardstick.exceeded_in(run);
        left += (wrong - allowed).len();
        explained += ((failed & changed) - wrong).len();
        Ok(if holds(left) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(holds(left).then(|| idea.explaining(explained)))
}

/// A factor or an offset from all the pairs that agree with it. That of a sample is a few percent
/// off for coarse types.
fn refined(pairs: &Pairs, level: &Level, idea: Cause) -> Result<Cause, Fault> {
    let (Cause::Scale { .. } | Cause::Offset { .. }, Undo::Values(line)) =
        (idea, Undo::of(idea, pairs)?)
    else {
        return Ok(idea);
    };
    let (mut sums, yardstick) = (Folds::new(0.0), level.yardstick);
    pairs.each_run(Pass::Values, &mut |run, _| {
        run.fold(&mut sums, move |[count, offsets, sizes, scaled], point| {
            let agrees = point.is_finite() & !yardstick.is_exceeded_by(line.undo(point));
            let [one, e, a] =
                [1.0, point.expected, point.actual].map(|x| if agrees { x } else { 0.0 });
            let along = if e < 0.0 { -a } else { a };
            [
                count + one,
                offsets + (a - e),
                sizes + e.abs(),
                scaled + along,
            ]
        });
        Ok(ControlFlow::Continue(()))
    })?;
    let [count, offsets, sizes, scaled] = sums.sums();
    Ok(match (idea, scaled / sizes, offsets / count) {
        (Cause::Scale { .. }, factor, _) if factor.is_normal() => Cause::Scale { factor },
        (Cause::Offset { .. }, _, offset) if offset.is_normal() => Cause::Offset { offset },
        _ => idea,
    })
}
