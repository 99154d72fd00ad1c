//! One pass over all the tiles.

use super::{Tiling, Values, visit};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use ulpcmp_host::{Outcome, Pairs, Rules, Stream};

/// The report, the norms and the gates.
pub fn stream(
    sides: &[Values],
    tiling: &Tiling,
    rules: &Rules,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let mut stream = None;
    let add = |pairs: &Pairs, origin: &[usize]| {
        let empty = || Stream::new(pairs, rules, Some(sides[0].shape()));
        stream = Some(
            stream
                .take()
                .map_or_else(empty, Ok)?
                .update(pairs, rules, origin)?,
        );
        progress.inc(pairs.expected.elements.shape().iter().product::<usize>() as u64);
        Ok(())
    };
    visit(sides, tiling.tiles(), tiling.is_in_order(), add)?;
    stream.context("no tile was read")?.outcome(rules)
}
