//! Comparing the arrays of one name, in memory that does not grow with them.

use crate::flags::Options;
use crate::input::Dump;
use crate::pairing::Job;
use crate::tightest;
use crate::values::{
    Loaded, Tiling, are_whole, axis_after_squeeze, flatten_if_deep, in_one_tile, stream,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::ProgressBar;
use ulpcmp::{Error, Gate, Outcome, Rules};
use ulpcmp_host::{Row, Verdict, worst_place};

pub fn row(job: &Job, options: &Options, progress: &ProgressBar) -> Row {
    let mut row = Row::new(job.name.clone(), Verdict::Refused(String::new()));
    row.sides = [0, 1].map(|side| {
        let tensor = job.entries[side].as_ref()?.dump.tensor()?;
        (!tensor.is_opaque).then(|| (tensor.dtype.to_string(), tensor.shape.clone()))
    });
    row.verdict = judge(job, options, progress, &mut row)
        .unwrap_or_else(|error| Verdict::Refused(format!("{error:#}")));
    row
}

/// The arrays of a job that has them all, and what they must meet.
pub fn prepare(job: &Job, options: &Options) -> Result<(Vec<Loaded>, Rules)> {
    let (mut sides, default) = job.load(options)?;
    let mut rule = job.rule.clone();
    match are_whole(&sides) {
        true if job.needs_equal_integers => rule = rule.equality(),
        false if job.follows => rule.follow(
            [0, 1].map(|side| sides[side].codes().dtype),
            sides[0].shape(),
        ),
        _ => {}
    }
    let mut rules = rule.with_default(default);
    if sides[0].shape().contains(&0) {
        // An empty tensor has no norms, and must not spoil the gates of a whole run.
        rules = rules.without_gates();
    }
    (rules.wants_norms, rules.threads) = (true, 0);
    sides.truncate(2 + usize::from(rules.gates().any(Gate::needs_baseline)));
    let squeezed = (rules.each_slice).map_or(Ok(None), |axis| axis_after_squeeze(&sides, axis))?;
    if options.squeeze {
        // The rows of logits would else become those of another axis.
        ensure!(
            !rule.has_logits() || sides[0].shape().last() != Some(&1),
            "--max-kl takes the last axis for the logits, and that has length 1"
        );
        rules.each_slice = squeezed;
        sides.iter_mut().try_for_each(Loaded::squeeze)?;
    }
    Ok((sides, rules))
}

/// Fills in the rest of `row` on the way.
fn judge(job: &Job, options: &Options, progress: &ProgressBar, row: &mut Row) -> Result<Verdict> {
    if let Some(absent) = job.entries[..2].iter().position(Option::is_none) {
        let side = options.sides[absent].name;
        return match job.entries[1 - absent].as_ref().map(|entry| &entry.dump) {
            _ if job.may_be_lost => {
                bail!("it is missing from the {side} side, which could not be read whole")
            }
            Some(Dump::Unreadable(cause)) => bail!("{cause}"),
            _ => Ok(Verdict::missing_from(side)),
        };
    }
    let (mut sides, rules) = prepare(job, options)?;
    row.is_held_equal = job.needs_equal_integers && are_whole(&sides);
    row.sides = [0, 1].map(|side| Some((sides[side].type_name(), sides[side].shape().into())));
    let (expected, actual) = (sides[0].shape(), sides[1].shape());
    if expected != actual {
        return Ok(Verdict::shapes_differ(expected, actual));
    }
    if let Some(baseline) = sides.get(2).map(Loaded::shape)
        && baseline != expected
    {
        bail!("the baseline has the shape {baseline:?}, and the others {expected:?}");
    }
    row.is_flattened = flatten_if_deep(&mut sides)?;
    ensure!(
        !row.is_flattened || (rules.each_slice.is_none() && !job.rule.has_logits()),
        "it has too many axes for --each-slice or --max-kl; try --squeeze"
    );

    let mut tiling = Tiling::for_pass(&sides, options.memory_bytes(), rules.each_slice.is_some());
    if job.rule.has_logits() {
        tiling = tiling.with_whole_rows(options.memory_bytes())?;
    }
    let verdict = match tiling.is_whole() {
        true => as_a_whole(&sides, &rules, options),
        false => in_tiles(&sides, &tiling, &rules, options, progress),
    }
    .map_err(|error| match error.downcast_ref() {
        Some(Error::NoFinitePairs { .. }) => anyhow!("{error}; give it to --skip"),
        _ => error,
    })?;
    let report = verdict.report().context("nothing was compared")?;
    let tightest = |form| tightest::find(form, &sides[..2], &rules, report, options.memory_bytes());
    row.tightest = options.tightest.map(tightest).transpose()?;
    Ok(verdict)
}

/// A pass has at most a warning, which concerns gates.
fn needs_findings(outcome: &Outcome) -> bool {
    !outcome.passed() || outcome.gates().next().is_some()
}

fn as_a_whole(sides: &[Loaded], rules: &Rules, options: &Options) -> Result<Verdict> {
    let whole = sides[0].shape().iter().map(|&extent| 0..extent).collect();
    in_one_tile(sides, whole, |pairs, origin| {
        let outcome = pairs.outcome(rules)?;
        let findings = (needs_findings(&outcome) || options.json)
            .then(|| pairs.findings(rules, &outcome, origin));
        Ok(Verdict::new(outcome, findings.transpose()?))
    })
}

fn in_tiles(
    sides: &[Loaded],
    tiling: &Tiling,
    rules: &Rules,
    options: &Options,
    progress: &ProgressBar,
) -> Result<Verdict> {
    let outcome = stream(tiling, rules, options.memory_bytes(), progress)?;
    let sides = &sides[..2];
    let findings = needs_findings(&outcome).then(|| {
        let part = Tiling::largest(sides, options.memory_bytes()).around(worst_place(&outcome));
        in_one_tile(sides, part, |pairs, origin| {
            Ok(pairs.findings(rules, &outcome, origin)?)
        })
    });
    Ok(Verdict::new(outcome, findings.transpose()?))
}
