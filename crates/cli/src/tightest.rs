//! The tightest tolerance of a tensor, which may be read in tiles.

use crate::values::{Loaded, Tiling, in_one_tile, stream, visit};
use anyhow::Result;
use indicatif::ProgressBar;
use std::cell::Cell;
use ulpcmp::{BoundForm, Rules, Tolerance};

pub fn find(
    form: BoundForm,
    sides: &[Loaded],
    rules: &Rules,
    memory_bytes: u64,
) -> Result<Option<Tolerance>> {
    let largest = Tiling::largest(sides, memory_bytes);
    if largest.is_whole() {
        return in_one_tile(sides, largest.around(None), |pairs, _| {
            Ok(pairs.compare(rules, |subject| subject.tightest(form))?)
        });
    }
    let tiling = Tiling::for_pass(sides, memory_bytes);
    let passes = |tolerance| {
        let mut rules = rules.without_gates();
        (rules.tolerance, rules.has_default_check) = (tolerance, false);
        stream(sides, &tiling, &rules, &ProgressBar::hidden()).map(|outcome| outcome.passed())
    };
    if rules.budget.is_some() {
        // All the tiles share the budget, so each candidate takes a pass of its own.
        return form.tightest(rules.tolerance, passes);
    }
    let has_guards =
        rules.min_compared.is_some() || rules.max_zero_fraction.or(rules.ignore_below).is_some();
    Ok(match loosest_of_tiles(form, sides, &tiling, rules)? {
        // A guard that fails does so under every tolerance.
        Some(tolerance) if has_guards && !passes(tolerance)? => None,
        found => found,
    })
}

/// In one pass: a tile is searched only if it fails what served the tiles before it.
fn loosest_of_tiles(
    form: BoundForm,
    sides: &[Loaded],
    tiling: &Tiling,
    rules: &Rules,
) -> Result<Option<Tolerance>> {
    let (mut loosest, is_hopeless) = (None, Cell::new(false));
    // The guards are for the whole: a mask may leave nothing of one tile.
    let mut rules = *rules;
    (rules.min_compared, rules.max_zero_fraction) = (Some(0), None);
    let tiles = tiling.tiles().take_while(|_| !is_hopeless.get());
    visit(sides, tiles, tiling.is_in_order(), |pairs, _| {
        Ok(pairs.compare(&rules, |subject| {
            if !loosest.is_some_and(|tolerance| subject.tolerance(tolerance).all_close()) {
                loosest = subject.tightest(form)?;
                is_hopeless.set(loosest.is_none());
            }
            Ok(())
        })?)
    })?;
    Ok(loosest)
}
