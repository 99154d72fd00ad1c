//! Comparing the arrays of one name, in memory that does not grow with them.

use crate::flags::Options;
use crate::input::Dump;
use crate::output::Row;
use crate::pairing::Job;
use crate::values::{
    Entry, Tiling, Values, are_whole, flatten_if_deep, in_one_tile, squeeze, stream,
};
use crate::{integers, tightest};
use anyhow::{Result, anyhow, bail, ensure};
use indicatif::ProgressBar;
use ulpcmp::{Error, Tolerance};
use ulpcmp_host::{Outcome, Rules, Verdict};

pub fn row(job: &Job, options: &Options, progress: &ProgressBar) -> Row {
    let describe = |entry: &Option<Entry>| match entry.as_ref().map(|entry| &entry.dump) {
        Some(Dump::Array(tensor)) if !tensor.is_opaque => {
            Some((tensor.dtype.to_string(), tensor.shape.clone()))
        }
        _ => None,
    };
    let mut row = Row::new(job.name.clone(), Verdict::Refused(String::new()));
    row.sides = [0, 1].map(|side| describe(&job.entries[side]));
    row.verdict = judge(job, options, progress, &mut row)
        .unwrap_or_else(|error| Verdict::Refused(format!("{error:#}")));
    row
}

/// The arrays of a job that has them all, and what they must meet.
pub fn prepare(job: &Job, options: &Options) -> Result<(Vec<Values>, Rules)> {
    let (mut sides, default) = job.load(options)?;
    let mut rules = job.rule.with_default(default);
    if job.needs_equal_integers && are_whole(&sides) {
        rules = integers::equality(&rules);
    }
    if sides[0].shape().contains(&0) {
        // An empty tensor has no norms, and must not spoil the gates of a whole run.
        (rules.gates, rules.each_slice) = (Vec::new(), None);
    }
    sides.truncate(if rules.needs_baseline() { 3 } else { 2 });
    if options.squeezes {
        rules.each_slice = squeeze(&mut sides, rules.each_slice)?;
    }
    Ok((sides, rules))
}

/// Fills in the rest of `row` on the way.
fn judge(job: &Job, options: &Options, progress: &ProgressBar, row: &mut Row) -> Result<Verdict> {
    if let Some(absent) = job.entries[..2].iter().position(Option::is_none) {
        let reason = format!("it is missing from the {} side", options.sides[absent].name);
        ensure!(!job.may_be_lost, "{reason}, which could not be read whole");
        return match job.entries[1 - absent].as_ref().map(|entry| &entry.dump) {
            Some(Dump::Unreadable(cause)) => bail!("{cause}"),
            _ => Ok(Verdict::Failed(reason)),
        };
    }
    let (mut sides, rules) = prepare(job, options)?;
    row.is_held_equal = job.needs_equal_integers && are_whole(&sides);
    row.sides = [0, 1].map(|side| Some((sides[side].type_name(), sides[side].shape().into())));
    let (expected, actual) = (sides[0].shape(), sides[1].shape());
    if expected != actual {
        return Ok(Verdict::shapes_differ(expected, actual));
    }
    if let Some(baseline) = sides.get(2).map(Values::shape)
        && baseline != expected
    {
        bail!("the baseline has the shape {baseline:?}, and the others {expected:?}");
    }
    let is_empty = expected.contains(&0);
    row.is_flattened = flatten_if_deep(&mut sides)?;
    ensure!(
        !row.is_flattened || rules.each_slice.is_none(),
        "it has too many axes for --each-slice; try --squeeze"
    );

    let tiling = Tiling::for_pass(&sides, options.memory_bytes);
    let (outcome, tightest) = match tiling.is_whole() || rules.beyond_streams().is_some() {
        true => as_a_whole(&sides, &rules, options),
        false => in_tiles(&sides, &tiling, &rules, options, progress),
    }
    .map_err(|error| match error.downcast_ref() {
        Some(Error::NoFinitePairs { .. }) => anyhow!("{error}; give it to --skip"),
        _ => error,
    })?;
    row.tightest = tightest;
    let is_masked_out = !is_empty && outcome.report.compared() == 0;
    ensure!(
        !(is_masked_out && outcome.passed()),
        "--ignore-below leaves no values to compare; give it to --skip"
    );
    Ok(outcome.into())
}

/// With the tightest tolerance, if that is asked for.
type Found = (Outcome, Option<Option<Tolerance>>);

/// A pass has at most a warning, which concerns gates.
fn needs_findings(outcome: &Outcome) -> bool {
    !outcome.passed() || !outcome.gates.is_empty()
}

fn as_a_whole(sides: &[Values], rules: &Rules, options: &Options) -> Result<Found> {
    let tiling = Tiling::largest(sides, options.memory_bytes);
    if let Some(what) = rules.beyond_streams().filter(|_| !tiling.is_whole()) {
        let bytes = Tiling::bytes_per_pair(sides).saturating_mul(sides[0].codes.len() as u64);
        bail!(
            "{what} needs the whole tensor in memory: give --memory {}",
            bytes.div_ceil(1 << 20)
        );
    }
    let whole = sides[0].shape().iter().map(|&extent| 0..extent).collect();
    in_one_tile(sides, whole, |pairs, _| {
        let mut outcome = pairs.outcome(rules)?;
        pairs.add_norms(rules, &mut outcome)?;
        if needs_findings(&outcome) || options.is_json {
            pairs.add_findings(rules, &mut outcome, None)?;
        }
        let tightest = |form| pairs.whole(rules, |subject| subject.tightest(form));
        Ok((outcome, options.tightest.map(tightest).transpose()?))
    })
}

fn in_tiles(
    sides: &[Values],
    tiling: &Tiling,
    rules: &Rules,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Found> {
    let mut outcome = stream(sides, tiling, rules, progress)?;
    let sides = &sides[..2];
    if needs_findings(&outcome) {
        let part = Tiling::largest(sides, options.memory_bytes).around(outcome.worst_place());
        in_one_tile(sides, part, |pairs, origin| {
            pairs.add_findings(rules, &mut outcome, Some(origin))
        })?;
    }
    let tightest = |form| tightest::find(form, sides, rules, options.memory_bytes);
    Ok((outcome, options.tightest.map(tightest).transpose()?))
}
