//! Which arrays of the inputs belong together, which are chosen, and in what order.

use crate::flags::{Options, Rule, Side};
use crate::input::{Dump, Listing, text};
use crate::output::Run;
use crate::values::{Entry, Values, load};
use crate::{entries, unread};
use anyhow::{Context, Result, bail, ensure};
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use ulpcmp::Tolerance;
use wildmatch::WildMatch;

/// All that goes by one name.
pub struct Job<'a> {
    pub name: String,
    /// One for each side.
    pub entries: Vec<Option<Entry>>,
    /// A side that lacks it had an error, which may be why.
    pub may_be_lost: bool,
    pub rule: &'a Rule,
    /// That rule is from `--rule`.
    pub has_own_rule: bool,
    /// If it has integers on both sides, they must be equal, whatever the rule.
    pub needs_equal_integers: bool,
}

impl Job<'_> {
    /// The sides that its rule needs, and their default tolerance.
    pub fn load(&self, options: &Options) -> Result<(Vec<Values>, Tolerance)> {
        let count = if self.rule.needs_baseline() { 3 } else { 2 };
        let used = self.entries.iter().zip(&options.sides).take(count);
        let entries = used.map(|(entry, side)| {
            let missing = || format!("it is missing from the {}", side.name);
            Ok((entry.as_ref().with_context(missing)?, side))
        });
        load(&entries.collect::<Result<Vec<_>>>()?)
    }

    /// Its values, as far as the headers tell.
    pub fn size(&self) -> u64 {
        let len = |entry: &Entry| match &entry.dump {
            Dump::Array(tensor) => tensor.len() as u64,
            _ => 1,
        };
        self.entries.iter().flatten().map(len).max().unwrap_or(0)
    }
}

/// One side's entries by their final names.
struct Named {
    entries: HashMap<String, Entry>,
    stored_order: Option<Vec<String>>,
    unread: Vec<PathBuf>,
    is_nameless: bool,
    has_errors: bool,
}

/// The run has no rows yet.
pub fn pair(options: &Options) -> (Vec<Job<'_>>, Run) {
    let mut run = Run::default();
    let sides = Vec::from_iter(options.sides.iter().map(|side| named(side, &mut run)));
    let mut jobs = Vec::new();
    if !sides
        .iter()
        .any(|side| side.has_errors && side.entries.is_empty())
    {
        match choose(sides, options, &mut run) {
            Ok(chosen) => jobs = chosen,
            Err(error) => run.errors.push(format!("{error:#}")),
        }
    }
    let [expected, actual] = [0, 1].map(|side| options.sides[side].path.canonicalize().ok());
    if !jobs.is_empty() && expected.is_some() && expected == actual {
        run.notes
            .push(format!("both sides are {:?}", options.sides[0].path));
    }
    (jobs, run)
}

fn named(side: &Side, run: &mut Run) -> Named {
    let listing = Listing::of(side);
    if let [first, rest @ ..] = &listing.unread[..] {
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more", rest.len())
        };
        run.notes
            .push(format!("not read in {:?}: {first:?}{more}", side.path));
    }
    let (mut dumps, mut order) = (HashMap::new(), Vec::new());
    for (name, dump) in listing.entries {
        let name =
            (side.renames.iter()).fold(name, |name, (old, new)| old.replace_all(&name, new).into());
        let twice = || {
            Dump::Unreadable(format!(
                "this name occurs twice in {:?}; give each tensor its own",
                side.path
            ))
        };
        dumps
            .entry(name.clone())
            .and_modify(|first| *first = twice())
            .or_insert(dump);
        order.push(name);
    }
    let mut errors = listing.errors;
    let entries = entries::of(dumps, side).unwrap_or_else(|error| {
        // A flag that fits nothing is no news where nothing could be read.
        errors.extend(errors.is_empty().then(|| format!("{error:#}")));
        HashMap::new()
    });
    let has_errors = !errors.is_empty();
    run.errors.append(&mut errors);
    Named {
        entries,
        stored_order: listing.is_ordered.then_some(order),
        unread: listing.unread,
        is_nameless: listing.is_nameless,
        has_errors,
    }
}

/// A glob. If it is also a tensor's very name, it stands for that one alone.
fn matcher<'a>(glob: &'a str, names: &HashSet<String>) -> impl Fn(&str) -> bool + use<'a> {
    let pattern = (!names.contains(glob)).then(|| WildMatch::new(glob));
    move |name| {
        pattern
            .as_ref()
            .map_or(name == glob, |pattern| pattern.matches(name))
    }
}

/// A glob with a slip in it would loosen the check unnoticed.
fn require_match(glob: &str, names: &HashSet<String>) -> Result<()> {
    let matches = matcher(glob, names);
    ensure!(
        names.iter().any(|name| matches(name)),
        "neither file has a tensor {glob:?}"
    );
    Ok(())
}

fn choose<'a>(mut sides: Vec<Named>, options: &'a Options, run: &mut Run) -> Result<Vec<Job<'a>>> {
    let all_names = |sides: &[Named]| {
        HashSet::from_iter(
            sides[..2]
                .iter()
                .flat_map(|side| side.entries.keys().cloned()),
        )
    };
    let present = all_names(&sides);
    options
        .only
        .iter()
        .try_for_each(|glob| require_match(glob, &present))?;
    let [only, skip] = [&options.only, &options.skip]
        .map(|globs| Vec::from_iter(globs.iter().map(|glob| matcher(glob, &present))));
    let is_asked_for = |name: &str| only.is_empty() || only.iter().any(|matches| matches(name));
    let is_skipped = |name: &str| skip.iter().any(|matches| matches(name));
    share_one_name(&mut sides, |name| is_asked_for(name) && !is_skipped(name));
    let is_chosen = |names: [&str; 2]| {
        names.into_iter().any(is_asked_for) && !names.into_iter().any(is_skipped)
    };
    run.errors.extend(unread::difference(
        [&sides[0].unread, &sides[1].unread],
        is_chosen,
        options,
    ));

    let present = all_names(&sides);
    let mut names = Vec::from_iter(present.iter().cloned());
    for (flag, is_kept) in [
        ("only", &is_asked_for as &dyn Fn(&str) -> bool),
        ("skip", &|name| !is_skipped(name)),
    ] {
        let before = names.len();
        names.retain(|name| is_kept(name));
        run.notes.extend(
            (names.len() < before)
                .then(|| format!("left out by --{flag}: {}", before - names.len())),
        );
    }

    let listed = match &options.order {
        Some(path) => read_order(path, &present)?,
        None => sides
            .iter_mut()
            .find_map(|side| side.stored_order.take())
            .unwrap_or_default(),
    };
    let places = HashMap::<_, _>::from_iter(
        listed
            .iter()
            .enumerate()
            .rev()
            .map(|(place, name)| (name, place)),
    );
    names.sort_by(|left, right| natord::compare(left, right).then(left.cmp(right)));
    names.sort_by_cached_key(|name| places.get(name).copied().unwrap_or(usize::MAX));

    let winners = winning_rules(&names, &present, options)?;
    let job = |(name, own_rule): (String, Option<usize>)| Job {
        may_be_lost: sides
            .iter()
            .any(|side| side.has_errors && !side.entries.contains_key(&name)),
        entries: sides
            .iter_mut()
            .map(|side| side.entries.remove(&name))
            .collect(),
        rule: own_rule.map_or(&options.rule, |index| &options.rules[index].1),
        has_own_rule: own_rule.is_some(),
        needs_equal_integers: false,
        name,
    };
    Ok(names.into_iter().zip(winners).map(job).collect())
}

/// The index of the first `--rule` that matches each name. A rule that never wins would only seem to apply.
fn winning_rules(
    names: &[String],
    present: &HashSet<String>,
    options: &Options,
) -> Result<Vec<Option<usize>>> {
    let matchers = Vec::from_iter(options.rules.iter().map(|(glob, _)| matcher(glob, present)));
    let winner = |name: &String| matchers.iter().position(|matches| matches(name));
    let winners = Vec::from_iter(names.iter().map(winner));
    if let Some(loser) = (0..matchers.len()).find(|&index| !winners.contains(&Some(index))) {
        let glob = &options.rules[loser].0;
        require_match(glob, present)?;
        match names
            .iter()
            .find(|name| matchers[loser](name))
            .and_then(winner)
        {
            Some(earlier) => bail!(
                "--rule {glob:?} never applies, since the first match counts; put it before --rule {:?}, or remove it",
                options.rules[earlier].0
            ),
            None => bail!(
                "--rule {glob:?} never applies, since --only or --skip leaves out all that it matches; remove it"
            ),
        }
    }
    Ok(winners)
}

fn read_order(path: &Path, present: &HashSet<String>) -> Result<Vec<String>> {
    let bytes =
        File::open(path).and_then(|file| text::bytes_of(file).collect::<Result<Vec<_>, _>>());
    let bytes = bytes.with_context(|| format!("cannot read {path:?}"))?;
    let text = String::from_utf8_lossy(&bytes);
    let names = text.lines().map(str::trim).filter(|name| !name.is_empty());
    if let Some(name) = names.clone().find(|&name| !present.contains(name)) {
        bail!("neither file has the tensor {name:?}, which {path:?} lists");
    }
    Ok(names.map(String::from).collect())
}

/// Inputs of one array each are compared whatever their names. So is a bare array with the one tensor that is chosen.
fn share_one_name(sides: &mut [Named], is_chosen: impl Fn(&str) -> bool) {
    let is_single = |side: &Named| side.entries.len() == 1 && !side.has_errors;
    let are_all_single = sides.iter().all(is_single);
    // A name from within a file says more than a file's own.
    let mut by_worth = Vec::from_iter(sides.iter());
    by_worth.sort_by_key(|side| side.is_nameless);
    let mut chosen = by_worth
        .iter()
        .filter(|side| are_all_single || !side.is_nameless)
        .flat_map(|side| side.entries.keys());
    let Some(name) = chosen.find(|name| is_chosen(name)).cloned() else {
        return;
    };
    if are_all_single || chosen.all(|other| *other == name || !is_chosen(other)) {
        for side in sides
            .iter_mut()
            .filter(|side| are_all_single || side.is_nameless)
        {
            side.entries = side
                .entries
                .drain()
                .map(|(_, entry)| (name.clone(), entry))
                .collect();
        }
    }
}
