//! Pairing tensors by their values, for exported graphs whose names say nothing.
//!
//! The nearest pairs are taken first. So that no broken layer hides behind a neighbour, an actual tensor has only one
//! partner, and never one from which it is far further than from another.

use crate::flags::{Options, SideFlags};
use crate::values::{Entry, Loaded, Tiling, glance, load};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use ulpcmp::{Error, Rules, Tolerance};

/// Each pair of one shape is read, so the time grows with the square of their number.
const MOST_CANDIDATES: usize = 1 << 18;

/// A broken tensor is about as far from every other. A neighbour's is many times nearer to its own.
const FAR: f64 = 2.0;

/// Takes the names and the entries of the expected and the actual side. It gives the place of each actual
/// tensor's partner, and notes each expected one's.
pub fn partners(
    [expected, actual]: [&[(&String, &Entry)]; 2],
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<Option<usize>>> {
    let loaded = |entries: &[(&String, &Entry)], side| -> Result<Vec<Loaded>> {
        let one = |(name, entry): &(&String, &Entry)| {
            alone(entry, side, options).context(format!("cannot pair {name:?} by value"))
        };
        entries.iter().map(one).collect()
    };
    let mut candidates = distances(
        &loaded(expected, &options.sides[0])?,
        &loaded(actual, &options.sides[1])?,
        options,
    )?;
    candidates.sort_by(|left, right| left.0.total_cmp(&right.0));

    let (mut partners, mut twins) = (vec![None; expected.len()], vec![None; expected.len()]);
    let (mut least, mut taken) = (vec![None; actual.len()], vec![None; actual.len()]);
    for (distance, e, a) in candidates {
        let least: f64 = *least[a].get_or_insert(distance);
        // What repeats another tensor, as a dropout's output does, has only a copy of that one's partner as its own.
        let is_too_far = distance > FAR * least || twins[e].is_some_and(|(own, _)| distance > own);
        match taken[a] {
            _ if partners[e].is_some() || is_too_far => {}
            None => (partners[e], taken[a]) = (Some(a), Some((distance, e))),
            Some((theirs, _)) if theirs == distance => twins[e] = taken[a],
            Some(_) => {}
        }
    }
    for (((name, _), partner), twin) in expected.iter().zip(&partners).zip(twins) {
        notes.push(match (partner, twin) {
            (Some(a), _) => format!("{name:?} is paired with {:?}", actual[*a].0),
            (None, Some((_, e))) => format!(
                "{name:?} has no partner, and repeats {:?}: if the export dropped it, --skip it",
                expected[e].0
            ),
            (None, None) => format!("{name:?} has no partner: if the export fused it, --skip it"),
        });
    }
    Ok(taken.into_iter().map(|it| it.map(|(_, e)| e)).collect())
}

fn alone(entry: &Entry, side: &SideFlags, options: &Options) -> Result<Loaded> {
    let mut loaded = load(&[(entry, side); 2])?.0.swap_remove(0);
    if options.squeeze {
        loaded.squeeze()?;
    }
    Ok(loaded)
}

/// The relative L2 error of the first values of each pair of one shape, with its two places.
fn distances(
    expected: &[Loaded],
    actual: &[Loaded],
    options: &Options,
) -> Result<Vec<(f64, usize, usize)>> {
    let mut by_shape = HashMap::<_, Vec<usize>>::new();
    for (a, tensor) in actual.iter().enumerate() {
        by_shape.entry(tensor.shape()).or_default().push(a);
    }
    let like = |tensor: &Loaded| by_shape.get(tensor.shape()).map_or(&[][..], Vec::as_slice);
    let count: usize = expected.iter().map(|tensor| like(tensor).len()).sum();
    ensure!(
        count <= MOST_CANDIDATES,
        "{count} pairs of tensors have one shape, and --pair-by-value takes {MOST_CANDIDATES}; choose fewer with --only"
    );
    let (mut found, rules) = (Vec::new(), Rules::new(Tolerance::EXACT.nan_equal()));
    for (e, tensor) in expected.iter().enumerate() {
        for &a in like(tensor) {
            let sides = [tensor.clone(), actual[a].clone()];
            let start = Tiling::for_pass(&sides, options.memory_bytes(), false).around(None);
            glance(&sides, start, |pairs| {
                match pairs.compare(&rules, |subject| subject.norms()) {
                    Ok(norms) => found.push((norms.rel_l2(), e, a)),
                    Err(Error::NoFinitePairs { .. }) => found.push((0.0, e, a)),
                    // Types that cannot be compared, such as bools and floats, make no pair.
                    Err(_) => {}
                }
            })?;
        }
    }
    Ok(found)
}
