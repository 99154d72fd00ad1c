//! Findings that are checked by undoing them: each idea is tried on a sample, and the best on the whole.

use super::few::Few;
use super::finding::{Cause, Finding, Findings};
use super::idea::{Idea, ideas};
use super::pairs::{PairReader, Pass};
use super::run::Folds;
use super::sizes::Sizes;
use super::survey::Level;
use super::threshold::Threshold;
use super::undo::Undo;
use crate::outcome::Fault;
use core::ops::ControlFlow;

/// So many of the best ideas may be checked on the whole, which bounds the cost.
const MOST_CHECKED: usize = 3;

/// An idea is dropped once it has missed so many more pairs of the sample than it has mended. That
/// ends a wrong one soon, and one that is right for two pairs in three once in 250 times.
const MOST_BEHIND: i32 = 8;

/// Looks for ideas that leave fewer than one in `ratio` of a level's errors, counting any that they cause.
///
/// Every idea is ranked by the errors that it leaves in the level's sample. The best few are then checked on
/// the whole array, in order. The first that holds wins, and a later one must rival it in the sample.
#[inline(never)]
pub(super) fn find(
    pairs: &PairReader,
    sizes: &Sizes,
    level: &Level,
    ratio: u64,
    findings: &mut Findings,
) -> Result<(), Fault> {
    // Any constant is the data clamped to a point, or data with little spread plus an offset.
    if sizes.actual[0] >= sizes.actual[1] && sizes.expected[0] < sizes.expected[1] {
        return Ok(());
    }
    let threshold = level.threshold;
    let mut best = Few::<(Idea, f64), MOST_CHECKED>::new();
    for idea in ideas(pairs, sizes, threshold, &level.sample)? {
        if let Some(residual) = residual_in_sample(pairs, level, &idea.undo)? {
            best.insert_by((idea, residual), |&(_, residual)| residual);
        }
    }
    let mut winner: Option<(Idea, f64, u64)> = None;
    for (idea, residual) in best.iter() {
        // On evenly rising values a shift is also an offset, and both are given: their residuals are the
        // noise of one value or of two. But on any smooth signal a shift is nearly the next shift too,
        // so another of the same kind must be just as good.
        let is_same_kind = |won: Idea| won.cause.name() == idea.cause.name();
        let slack = |won| if is_same_kind(won) { 1.0 } else { 2.0 };
        let finding = match winner {
            Some((won, least, _)) if residual > slack(won) * least => None,
            // A shift of a short axis is also one the other way round.
            Some((won, _, count)) if won.undo == idea.undo => Some(idea.cause.explaining(count)),
            _ if spoils_the_rest(pairs, sizes, threshold, idea)? => None,
            _ => check(pairs, level, ratio, refined(pairs, threshold, idea)?)?,
        };
        findings.extend(finding);
        winner = winner.or(finding.map(|finding| (idea, residual, finding.explains)));
    }
    Ok(())
}

/// The sum of the errors that an idea leaves, in thresholds. `None` if it is hopeless.
fn residual_in_sample(
    pairs: &PairReader,
    level: &Level,
    undo: &Undo,
) -> Result<Option<f64>, Fault> {
    let (mut residual, mut behind) = (0.0, 0);
    for index in level.sample.indices() {
        let share = level.threshold.share_used_by(undo.at(pairs, index)?);
        residual += share;
        behind += if share < 1.0 { -1 } else { 1 };
        if behind >= MOST_BEHIND {
            return Ok(None);
        }
    }
    // A sample may be too short to fall that far behind. The whole must have half mended, and three
    // eighths here leave room for chance.
    Ok((4 * behind < level.sample.len() as i32).then_some(residual))
}

/// Whether an idea makes most ordinary pairs wrong that were right, as the factor of one tile does.
/// That spares it the pass that would refine it.
fn spoils_the_rest(
    pairs: &PairReader,
    sizes: &Sizes,
    threshold: Threshold,
    idea: Idea,
) -> Result<bool, Fault> {
    let Undo::Values(correction) = idea.undo else {
        return Ok(false);
    };
    let is_spoilt = |point| {
        !threshold.is_exceeded_by(point) && threshold.is_exceeded_by(correction.undo(point))
    };
    sizes.ordinary.mostly(pairs, is_spoilt)
}

fn check(
    pairs: &PairReader,
    level: &Level,
    ratio: u64,
    idea: Idea,
) -> Result<Option<Finding>, Fault> {
    let (mut left, mut explained) = (0, 0);
    // At least three must be mended: a fitted value always mends one pair, and may mend another by chance.
    let holds = |left: u64| ratio * left < level.count() && left + 3 <= level.count();
    pairs.each_run(Pass::Both, &mut |run, failed| {
        // A pair that passes with a large error, by its own bound or an excuse, is no evidence.
        let allowed = level.threshold.exceeded_in(run) - failed;
        let [changed, wrong] = idea.undo.in_run(pairs, run, level.threshold)?;
        left += (wrong - allowed).len();
        explained += ((failed & changed) - wrong).len();
        Ok(match holds(left) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
    })?;
    Ok(holds(left).then(|| idea.cause.explaining(explained)))
}

/// A factor or an offset from all the pairs that agree with it. That of a sample is a few percent
/// off for coarse types. Each pair counts by the inverse of its noise's variance: a mask of −1e4
/// agrees with any small offset, and says nothing of it.
fn refined(pairs: &PairReader, threshold: Threshold, idea: Idea) -> Result<Idea, Fault> {
    let (Cause::Scale { .. } | Cause::Offset { .. }, Undo::Values(correction)) =
        (idea.cause, idea.undo)
    else {
        return Ok(idea);
    };
    let mut sums = Folds::new(0.0);
    pairs.each_run(Pass::Values, &mut |run, _| {
        run.fold(&mut sums, move |[count, offsets, sizes, scaled], point| {
            let agrees = point.is_finite() & !threshold.is_exceeded_by(correction.undo(point));
            let (e, a, weight) = (point.expected, point.actual, threshold.weight_of(point));
            let term = |x: f64| if agrees { weight * x } else { 0.0 };
            [
                count + term(1.0),
                offsets + term(a - e),
                sizes + term(e.abs()),
                scaled + term(if e < 0.0 { -a } else { a }),
            ]
        });
        Ok(ControlFlow::Continue(()))
    })?;
    let [count, offsets, sizes, scaled] = sums.sums();
    Ok(match (idea.cause, scaled / sizes, offsets / count) {
        (Cause::Scale { .. }, factor, _) if factor.is_normal() => Idea::scale(factor),
        (Cause::Offset { .. }, _, offset) if offset.is_normal() => Idea::offset(offset),
        _ => idea,
    })
}
