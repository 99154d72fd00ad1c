//! Comparing the arrays of one name, in memory that does not grow with them.

use crate::flags::Options;
use crate::input::Dump;
use crate::output::Row;
use crate::pairing::Job;
use crate::tensor::{Tiling, Values, flatten_if_deep, load, visit};
use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use ulpcmp_host::{Outcome, Pairs, Rules, Stream, Verdict};

pub fn row(job: &Job, options: &Options, progress: &ProgressBar) -> Row {
    let describe =
        |entry: &Option<crate::tensor::Entry>| match entry.as_ref().map(|entry| &entry.dump) {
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
    let used = job
        .entries
        .iter()
        .zip(&options.sides)
        .take(if job.rule.needs_baseline() { 3 } else { 2 });
    let entries = used.map(|(entry, side)| {
        Ok((
            entry
                .as_ref()
                .with_context(|| format!("it is missing from the {}", side.name))?,
            side,
        ))
    });
    let sides = load(&entries.collect::<Result<Vec<_>>>()?, options.squeezes)?;
    let rules = job.rule.between(sides[0].codes.dtype, sides[1].codes.dtype);
    Ok((sides, rules))
}

/// Fills in the rest of `row` on the way.
fn judge(job: &Job, options: &Options, progress: &ProgressBar, row: &mut Row) -> Result<Verdict> {
    if let Some(absent) = job.entries[..2].iter().position(Option::is_none) {
        let side = options.sides[absent].name;
        ensure!(
            !job.may_be_lost,
            "it is missing from the {side} side, which could not be read whole"
        );
        if let Some(Dump::Unreadable(cause)) =
            job.entries[1 - absent].as_ref().map(|entry| &entry.dump)
        {
            bail!("{cause}");
        }
        return Ok(Verdict::Failed(format!(
            "it is missing from the {side} side"
        )));
    }
    let (mut sides, rules) = prepare(job, options)?;
    row.sides = [0, 1].map(|side| Some((sides[side].type_name(), sides[side].shape().into())));
    let (expected, actual) = (sides[0].shape(), sides[1].shape());
    if expected != actual {
        return Ok(Verdict::shapes_differ(expected, actual));
    }
    if let Some(baseline) = sides
        .get(2)
        .map(Values::shape)
        .filter(|&baseline| baseline != expected)
    {
        bail!("the baseline has the shape {baseline:?}, and the others {expected:?}");
    }
    if options.is_dumps {
        crate::dumps::admit(sides[0].codes.dtype, sides[1].codes.dtype)?;
    }
    row.is_flattened = flatten_if_deep(&mut sides)?;
    ensure!(
        !row.is_flattened || rules.each_slice.is_none(),
        "it has too many axes for --each-slice; try --squeeze"
    );

    let largest = Tiling::largest(&sides, options.memory_bytes);
    let tiling = Tiling::for_pass(&sides, options.memory_bytes);
    // A pass has at most a warning, which concerns gates.
    let wants_findings = |outcome: &Outcome| !outcome.passed() || !rules.gates.is_empty();
    if tiling.is_whole() || rules.beyond_streams().is_some() {
        let mebibytes = (sides[0].codes.len() as u64)
            .saturating_mul(Tiling::bytes_per_pair(&sides))
            .div_ceil(1 << 20);
        let what = rules.beyond_streams().unwrap_or_default();
        ensure!(
            largest.is_whole(),
            "{what} needs the whole tensor in memory: give --memory {mebibytes}"
        );
        return in_one_tile(&sides, &largest, None, |pairs, _| {
            let mut outcome = pairs.outcome(&rules)?;
            pairs.add_norms(&rules, &mut outcome)?;
            if wants_findings(&outcome) || options.is_json {
                pairs.add_findings(&rules, &mut outcome, None)?;
            }
            row.tightest = options
                .tightest
                .map(|bound| pairs.whole(&rules, |subject| subject.tightest(bound)))
                .transpose()?;
            Ok(outcome.into())
        });
    }

    let mut outcome = stream(&sides, &tiling, &rules, progress)?;
    if wants_findings(&outcome) {
        let place = outcome.worst_place();
        in_one_tile(&sides[..2], &largest, place, |pairs, origin| {
            pairs.add_findings(&rules, &mut outcome, Some(origin))
        })?;
    }
    let passes = |tolerance| {
        let rules = Rules {
            tolerance,
            gates: Vec::new(),
            ..rules
        };
        anyhow::Ok(stream(&sides[..2], &tiling, &rules, &ProgressBar::hidden())?.passed())
    };
    row.tightest = options
        .tightest
        .map(|bound| bound.tightest(rules.tolerance, passes))
        .transpose()?;
    Ok(outcome.into())
}

/// Gives `work` the tile around `place`, and its origin.
pub fn in_one_tile<T>(
    sides: &[Values],
    tiling: &Tiling,
    place: Option<Vec<usize>>,
    mut work: impl FnMut(&Pairs, &[usize]) -> Result<T>,
) -> Result<T> {
    let mut result = None;
    visit(sides, [tiling.around(place)], true, |pairs, origin| {
        work(pairs, origin).map(|found| result = Some(found))
    })?;
    result.context("no tile was read")
}

fn stream(
    sides: &[Values],
    tiling: &Tiling,
    rules: &Rules,
    progress: &ProgressBar,
) -> Result<Outcome> {
    let mut stream = None;
    visit(
        sides,
        tiling.tiles(),
        tiling.is_in_order(),
        |pairs, origin| {
            let so_far = stream
                .take()
                .map_or_else(|| Stream::new(pairs, rules, Some(sides[0].shape())), Ok)?;
            stream = Some(so_far.update(pairs, rules, origin)?);
            progress.inc(pairs.expected.elements.shape().iter().product::<usize>() as u64);
            Ok(())
        },
    )?;
    stream.context("no tile was read")?.outcome(rules)
}
