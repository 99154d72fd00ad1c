//! The reference's answers about one pair of a job. A program links only those of the kinds that it has.

use super::Job;
use crate::format::{Dyadic, Value};
use crate::outcome::{Entry, Fault, IndexedPair};
use crate::rule::reference::{Assessed, Distance, Gap, Pair, Settled, Sums};

/// The reference of plain values, or that of compound ones.
pub(crate) trait Exact {
    const IS_COMPOUND: bool;

    /// The verdict, before any excuse.
    fn fails(job: &Job, entry: &Entry) -> bool;

    /// The two values, and their errors if they are finite, rounded to a `precision` as lanes round them.
    fn measure(job: &Job, entry: &Entry, precision: u32) -> (Settled, Option<Distance>);

    /// Adds the pair to the sums, as that at `index`.
    fn add(job: &Job, entry: &Entry, index: u64, sums: &mut Sums);
}

pub(crate) struct OfPlain;
pub(crate) struct OfCompound;

fn own_bound(job: &Job, entry: &Entry) -> Value {
    match job.bounds {
        Some(bounds) => bounds.at((entry.pair.index - job.first_index) as usize),
        None => Value::Finite(Dyadic::ZERO),
    }
}

fn settle(job: &Job, entry: &Entry) -> Settled {
    entry.pair.codes.settle(job.formats(), job.tolerance.flags)
}

fn assess(job: &Job, entry: &Entry) -> Assessed<Gap> {
    entry.bits().assess(job.formats(), job.tolerance.flags)
}

impl Exact for OfPlain {
    const IS_COMPOUND: bool = false;

    fn fails(job: &Job, entry: &Entry) -> bool {
        !(entry.pair.codes).passes(job.formats(), job.tolerance, own_bound(job, entry))
    }

    fn measure(job: &Job, entry: &Entry, _: u32) -> (Settled, Option<Distance>) {
        let settled = settle(job, entry);
        let distance = settled
            .finite()
            .map(|[e, a]| Distance::of(job.formats(), e, a));
        (settled, distance)
    }

    fn add(job: &Job, entry: &Entry, index: u64, sums: &mut Sums) {
        sums.add(index, job.formats(), settle(job, entry));
    }
}

impl Exact for OfCompound {
    const IS_COMPOUND: bool = true;

    #[inline(never)]
    fn fails(job: &Job, entry: &Entry) -> bool {
        !assess(job, entry).passes(job.tolerance, own_bound(job, entry))
    }

    #[inline(never)]
    fn measure(job: &Job, entry: &Entry, precision: u32) -> (Settled, Option<Distance>) {
        let pair = &assess(job, entry);
        (
            pair.settled(),
            pair.finite().map(|gap| gap.distance(precision)),
        )
    }

    #[inline(never)]
    fn add(job: &Job, entry: &Entry, index: u64, sums: &mut Sums) {
        sums.add_compound(index, &assess(job, entry));
    }
}

/// [`Route::entry_at`](super::Route::entry_at) for compound values.
pub(crate) fn compound_entry(job: &Job, position: usize) -> Result<Entry, Fault> {
    let [code_e, extra_e] = job.data.expected.full_code(position)?;
    let [code_a, extra_a] = job.data.actual.full_code(position)?;
    let pair = |expected, actual| Pair { expected, actual };
    Ok(Entry {
        pair: IndexedPair {
            index: job.index(position),
            codes: pair(code_e, code_a),
        },
        second: pair(extra_e, extra_a),
    })
}
