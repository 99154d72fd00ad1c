//! Which arrays of the inputs belong together, which are chosen, and in what order.

use crate::flags::{Options, SideFlags};
use crate::input::{Dump, Listing, text};
use crate::values::{Entry, Loaded, are_whole, load};
use crate::{by_value, entries, unread};
use anyhow::{Context, Result, bail, ensure};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::iter::zip;
use std::path::{Path, PathBuf};
use ulpcmp::Tolerance;
use ulpcmp_host::{Names, Order, Rule, Run};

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
    /// The actual side's run followed the expected one.
    pub follows: bool,
    /// If it has integers on both sides, they must be equal, whatever the rule.
    pub needs_equal_integers: bool,
    /// How its sides were read, once they are loaded.
    pub notes: Cell<Vec<String>>,
}

impl Job<'_> {
    /// The sides that its rule needs, and their default tolerance.
    pub fn load(&self, options: &Options) -> Result<(Vec<Loaded>, Tolerance)> {
        let count = if self.rule.needs_baseline() { 3 } else { 2 };
        let used = self.entries.iter().zip(&options.sides).take(count);
        let entries = used.map(|(entry, side)| {
            let missing = || format!("it is missing from the {}", side.name);
            Ok((entry.as_ref().with_context(missing)?, side))
        });
        let (sides, default) = load(&entries.collect::<Result<Vec<_>>>()?)?;
        let notes = sides.iter().filter_map(|side| side.note.clone());
        self.notes.set(notes.collect());
        Ok((sides, default))
    }

    /// Its values, as far as the headers tell.
    pub fn size(&self) -> u64 {
        let len = |entry: &Entry| entry.dump.tensor().map_or(1, |tensor| tensor.len() as u64);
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

/// Adds notes and errors to the run, but no rows.
pub fn pair<'a>(options: &'a Options, run: &mut Run) -> Result<Vec<Job<'a>>> {
    let mut listings = Vec::from_iter(options.sides.iter().map(Listing::of));
    Listing::tell_apart(&mut listings);
    Listing::add_results(&mut listings);
    run.follows = listings[1].follows;
    let sides = Vec::from_iter(
        zip(listings, &options.sides).map(|(listing, side)| named(listing, side, run)),
    );
    let is_unread = |side: &Named| side.has_errors && side.entries.is_empty();
    if sides.iter().any(is_unread) {
        return Ok(Vec::new());
    }
    let mut jobs = choose(sides, options, run)?;
    // Only loading tells what text holds.
    let has_floats = |job: &Job| job.load(options).is_ok_and(|(sides, _)| !are_whole(&sides));
    if options.rule.holds_integers_equal() && jobs.len() > 1 && jobs.iter().any(has_floats) {
        for job in &mut jobs {
            job.needs_equal_integers = !job.has_own_rule;
        }
    }
    let paths = [0, 1].map(|side| &options.sides[side].path);
    let [expected, actual] = paths.map(|path| path.canonicalize().ok());
    if !jobs.is_empty() && expected.is_some() && expected == actual {
        run.notes.push(format!("both sides are {:?}", paths[0]));
    }
    Ok(jobs)
}

fn named(listing: Listing, side: &SideFlags, run: &mut Run) -> Named {
    let path = &side.path;
    if let [first, rest @ ..] = &listing.unread[..] {
        run.notes.push(match rest.len() {
            0 => format!("not read in {path:?}: {first:?}"),
            more => format!("not read in {path:?}: {first:?} and {more} more"),
        });
    }
    let (mut dumps, mut order) = (HashMap::new(), Vec::new());
    for (mut name, mut dump) in listing.entries {
        for (old, new) in &side.renames {
            name = old.replace_all(&name, new).into();
        }
        if dumps.contains_key(&name) {
            let cause = format!("this name occurs twice in {path:?}; give each tensor its own");
            dump = Dump::Unreadable(cause);
        }
        dumps.insert(name.clone(), dump);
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

/// A mistyped glob would loosen the check unnoticed.
fn require_match(glob: &str, names: &Names) -> Result<()> {
    ensure!(names.has_match(glob), "neither file has a tensor {glob:?}");
    Ok(())
}

fn all_names(sides: &[Named]) -> Names {
    Names::of([&sides[0].entries, &sides[1].entries])
}

fn choose<'a>(mut sides: Vec<Named>, options: &'a Options, run: &mut Run) -> Result<Vec<Job<'a>>> {
    let present = all_names(&sides);
    for glob in &options.only {
        require_match(glob, &present)?;
    }
    let [only, skip] = [&options.only, &options.skip]
        .map(|globs| Vec::from_iter(globs.iter().map(|glob| present.matcher(glob))));
    let is_asked_for = |name: &str| only.is_empty() || only.iter().any(|matches| matches(name));
    let is_skipped = |name: &str| skip.iter().any(|matches| matches(name));
    share_one_name(&mut sides, |name| is_asked_for(name) && !is_skipped(name));
    let is_chosen = |names: [&str; 2]| {
        names.into_iter().any(is_asked_for) && !names.into_iter().any(is_skipped)
    };
    let unread = [&*sides[0].unread, &sides[1].unread];
    let difference = unread::difference(unread, is_chosen, options);
    run.errors.extend(difference);

    let present = all_names(&sides);
    let stored = sides.iter_mut().find_map(|side| side.stored_order.take());
    let listed = match &options.order {
        Some(path) => read_order(path, &present)?,
        None => stored.unwrap_or_default(),
    };
    let mut names = present.in_order(&listed);
    let not_asked_for = names.extract_if(.., |name| !is_asked_for(name)).count();
    let skipped = names.extract_if(.., |name| is_skipped(name)).count();
    if options.pair_by_value {
        sides[1].entries.retain(|name, _| !is_skipped(name));
        name_by_value(&mut sides, &mut names, options, run)?;
        names.retain(|name| is_asked_for(name));
    }
    // An expected tensor that has no partner by value may be the broken one.
    let needed = &sides[..if options.pair_by_value { 1 } else { 2 }];
    let is_lone = |name: &mut String| {
        options.common && !needed.iter().all(|side| side.entries.contains_key(name))
    };
    let lone = Vec::from_iter(names.extract_if(.., is_lone));
    ensure!(
        lone.is_empty() || !names.is_empty(),
        "no name is on both sides; try --actual-rename or --pair-by-value"
    );
    for (flag, count) in [("only", not_asked_for), ("skip", skipped)] {
        if count > 0 {
            run.notes.push(format!("left out by --{flag}: {count}"));
        }
    }
    if !lone.is_empty() {
        // No glob of the user's has named them.
        run.notes
            .push(format!("left out by --common: {}: {lone:?}", lone.len()));
    }
    let listed = HashSet::<_>::from_iter(&listed);
    run.order = Order::Ran(
        names
            .iter()
            .take_while(|name| listed.contains(name))
            .count(),
    );

    let winners = winning_rules(&names, &present, options)?;
    let job = |(name, own_rule): (String, Option<usize>)| {
        let entries = Vec::from_iter(sides.iter_mut().map(|side| side.entries.remove(&name)));
        Job {
            name,
            may_be_lost: (sides.iter().zip(&entries))
                .any(|(side, entry)| side.has_errors && entry.is_none()),
            entries,
            rule: own_rule.map_or(&options.rule, |index| &options.rules[index].1),
            has_own_rule: own_rule.is_some(),
            follows: run.follows,
            needs_equal_integers: false,
            notes: Cell::default(),
        }
    };
    Ok(names.into_iter().zip(winners).map(job).collect())
}

/// Gives each actual tensor the name of its partner. Those that have none come last among the `names`.
fn name_by_value(
    sides: &mut [Named],
    names: &mut Vec<String>,
    options: &Options,
    run: &mut Run,
) -> Result<()> {
    names.retain(|name| sides[0].entries.contains_key(name));
    let mut own = Vec::from_iter(sides[1].entries.drain());
    own.sort_by(|(left, _), (right, _)| left.cmp(right));
    let expected = Vec::from_iter(names.iter().map(|name| (name, &sides[0].entries[name])));
    let actual = Vec::from_iter(own.iter().map(|(name, entry)| (name, entry)));
    let partners = by_value::partners([&expected, &actual], options, &mut run.notes)?;
    for ((name, entry), partner) in zip(own, partners) {
        let name = partner.map_or(format!("{name} (no partner)"), |it| names[it].clone());
        names.extend(partner.is_none().then(|| name.clone()));
        sides[1].entries.insert(name, entry);
    }
    Ok(())
}

/// The index of the first `--rule` that matches each name. A rule that never wins would only seem to apply.
fn winning_rules(
    names: &[String],
    present: &Names,
    options: &Options,
) -> Result<Vec<Option<usize>>> {
    let matchers = Vec::from_iter(options.rules.iter().map(|(glob, _)| present.matcher(glob)));
    let winner = |name: &String| matchers.iter().position(|matches| matches(name));
    let winners = Vec::from_iter(names.iter().map(winner));
    if let Some(loser) = (0..matchers.len()).find(|&index| !winners.contains(&Some(index))) {
        let glob = &options.rules[loser].0;
        require_match(glob, present)?;
        let matched = names.iter().find(|name| matchers[loser](name));
        match matched.and_then(winner) {
            Some(earlier) => bail!(
                "--rule {glob:?} never applies, since the first match counts; put it before --rule {:?}, or remove it",
                options.rules[earlier].0
            ),
            None => bail!(
                "--rule {glob:?} never applies, since --only, --skip or --common leaves out all that it matches; remove it"
            ),
        }
    }
    Ok(winners)
}

fn read_order(path: &Path, present: &Names) -> Result<Vec<String>> {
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
    let (bare, mut naming): (Vec<_>, Vec<_>) = sides.iter().partition(|side| side.is_nameless);
    if are_all_single {
        naming.extend(bare);
    }
    let names = naming.iter().flat_map(|side| side.entries.keys());
    let chosen = Vec::from_iter(names.filter(|name| is_chosen(name)).cloned());
    let is_clear = |name: &&String| are_all_single || chosen.iter().all(|other| other == *name);
    let Some(name) = chosen.first().filter(is_clear) else {
        return;
    };
    for side in sides {
        if are_all_single || side.is_nameless {
            let entry = side.entries.drain().next();
            (side.entries).extend(entry.map(|(_, entry)| (name.clone(), entry)));
        }
    }
}
