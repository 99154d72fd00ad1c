//! The tightest tolerance of a tensor, which may be read in tiles: once, or twice where they share a budget.

use crate::values::{Loaded, Tiling, in_one_tile, visit_all};
use anyhow::Result;
use std::sync::{Mutex, PoisonError};
use ulpcmp::{BoundForm, Error, Report, Rules, Tolerance};
use ulpcmp_host::Subject;

/// Under a budget, the first pass tries only one candidate in so many: about six for each power of ten.
const COARSE: usize = 16;

/// The `report` is that of all the pairs, under any tolerance.
pub fn find(
    form: BoundForm,
    sides: &[Loaded],
    rules: &Rules,
    report: &Report,
    memory_bytes: u64,
) -> Result<Option<Tolerance>> {
    let largest = Tiling::largest(sides, memory_bytes);
    if largest.is_whole() {
        return in_one_tile(sides, largest.around(None), |pairs, _| {
            Ok(pairs.compare(rules, |subject| subject.tightest(form))?)
        });
    }
    // The guards are for the whole: a mask may leave nothing of one tile.
    let (mut rules, tiling) = (*rules, &Tiling::for_pass(sides, memory_bytes, false));
    (rules.min_compared, rules.max_zero_fraction) = (Some(0), None);
    let first_passing = |candidates: &[Tolerance]| {
        let failures = Mutex::new(vec![0; candidates.len()]);
        let so_far = || failures.lock().unwrap_or_else(PoisonError::into_inner);
        let first_left = || so_far().partition_point(|&count| !report.would_pass(count));
        let add = |(): &mut (), pairs: &ulpcmp_host::Arrays, _: &[usize]| {
            let first = first_left();
            let own = pairs.compare(&rules, |subject| {
                count_failures(subject, &candidates[first..], rules.budget.is_some())
            })?;
            for (count, own) in so_far()[first..].iter_mut().zip(own) {
                *count = own.saturating_add(*count);
            }
            Ok(())
        };
        visit_all(tiling, memory_bytes, add, Ok).map(|()| first_left())
    };
    let all = Vec::from_iter(form.candidates(rules.tolerance));
    let mut candidates = &all[..];
    if rules.budget.is_some() {
        let loosest = Vec::from_iter(all.chunks(COARSE).filter_map(|chunk| chunk.last().copied()));
        candidates = all
            .chunks(COARSE)
            .nth(first_passing(&loosest)?)
            .unwrap_or_default();
    }
    Ok(candidates.get(first_passing(candidates)?).copied())
}

/// The failures under each of the leading `candidates` that have any; `u64::MAX` where no budget could cover them.
fn count_failures(
    subject: Subject,
    candidates: &[Tolerance],
    has_budget: bool,
) -> Result<Vec<u64>, Error> {
    let count_at = |at: usize| match candidates
        .get(at)
        .map(|&tolerance| subject.tolerance(tolerance))
    {
        Some(subject) if has_budget => subject.report().map(|report| match report.check() {
            Err(Error::BeyondLimit { .. }) => u64::MAX,
            _ => report.failures(),
        }),
        Some(subject) => match subject.check() {
            Err(failure) if failure.is_failure() => Ok(u64::MAX),
            verdict => verdict.map(|()| 0),
        },
        None => Ok(0),
    };
    // The counts only fall, so all those between two equal ones are equal too.
    let (mut counts, mut count, mut step) = (Vec::new(), count_at(0)?, 1);
    while count > 0 {
        let next = count_at(counts.len() + step)?;
        if next == count || step == 1 {
            counts.resize(counts.len() + step, count);
            (count, step) = (next, if next == count { 2 * step } else { 1 });
        } else {
            step = 1;
        }
    }
    Ok(counts)
}
