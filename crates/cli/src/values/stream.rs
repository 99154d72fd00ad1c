//! One pass over all the tiles.

use super::{Tiling, Values, visit};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use ulpcmp::{Outcome, Rules};
use ulpcmp_host::{Pairs, Stream};

/// The report, the norms and the gates.
pub fn stream(
    sides: &[Values],
    tiling: &Tiling,
    rules: &Rules,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let mut stream = None;
    let add = |pairs: &Pairs, origin: &[usize]| {
        pairs.open(|tile, baseline| {
            let empty = || Stream::new(rules, tile, baseline, Some(sides[0].shape()));
            stream
                .get_or_insert_with(empty)
                .update(origin, tile, baseline)
        })?;
        progress.inc(pairs.expected.elements.shape().iter().product::<usize>() as u64);
        Ok(())
    };
    visit(sides, tiling.tiles(), tiling.is_in_order(), add)?;
    Ok(stream.context("no tile was read")?.outcome()?)
}
