//! Sharing the pieces of a job among threads. Without `std` there is only the caller's.

use super::Job;
use crate::data::take_front;
use crate::outcome::Fault;
use crate::rule::reference::SEGMENT;
use crate::simd::with_default_floats;
use crate::tuning::PIECE;
use core::ops::Range;

// Whole segments keep the sums the same as one thread's.
const _: () = assert!(PIECE.is_multiple_of(SEGMENT));

/// How many threads the caller allows; 0 for one on each core.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "there is only one"))]
pub(crate) struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);

    /// The number that is of use on `len` pairs: no more than have a core and enough work.
    #[cfg(feature = "std")]
    pub fn for_len(self, len: usize) -> usize {
        match (self.0, len / crate::tuning::LEAST_PER_THREAD) {
            (1, _) | (_, 0 | 1) => 1,
            (allowed, with_work) => {
                let cores =
                    std::thread::available_parallelism().map_or(allowed.max(1), usize::from);
                let allowed = if allowed == 0 { cores } else { allowed };
                with_work.min(allowed).min(cores)
            }
        }
    }

    /// Does `work` on all the `pieces` of a job under the default floating-point mode, gathering into `whole`.
    #[inline]
    pub(super) fn share<T: Merge, I: Iterator + Send>(
        self,
        job: &Job,
        mut pieces: I,
        whole: &mut T,
        work: impl Fn(&mut T, I::Item) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        with_default_floats(|| {
            while !whole.is_final(job)
                && let Some(piece) = pieces.next()
            {
                job.beat();
                work(whole, piece)?;
                // A failure in the first piece starts no thread at all.
                #[cfg(feature = "std")]
                if !whole.is_final(job)
                    && let threads @ 2.. = self.for_len(job.len())
                {
                    return run_on_threads(job, threads, pieces, whole, work);
                }
            }
            Ok(())
        })
    }
}

/// The pieces of `len` pairs, in order.
pub(super) fn pieces(len: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let mut rest = 0..len;
    core::iter::from_fn(move || (!rest.is_empty()).then(|| take_front(&mut rest, PIECE)))
}

/// A result that threads build in parts.
pub(crate) trait Merge: Default + Send {
    /// Must not depend on which thread had which pieces.
    #[cfg_attr(not(feature = "std"), allow(dead_code))] // There is only one part.
    fn merge(&mut self, other: &Self, job: &Job);

    /// Whether pieces that are not yet begun can no longer matter.
    fn is_final(&self, _: &Job) -> bool {
        false
    }
}

#[cfg(feature = "std")]
#[inline(never)]
fn run_on_threads<T: Merge, I: Iterator + Send>(
    job: &Job,
    threads: usize,
    pieces: I,
    whole: &mut T,
    work: impl Fn(&mut T, I::Item) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    use std::panic::resume_unwind;
    use std::sync::{Mutex, PoisonError};
    use std::vec::Vec;

    /// One thread's access to the queue. However that thread ends, be it by a final result, a fault
    /// or a predicate's panic, the others have no reason to take another piece.
    struct Taker<'a, I>(&'a Mutex<Option<I>>);

    impl<I> Drop for Taker<'_, I> {
        fn drop(&mut self) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    let queue = Mutex::new(Some(pieces));
    let drain = |part: &mut T| {
        let taker = Taker(&queue);
        let lock = || taker.0.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || lock().as_mut()?.next();
        // Pieces are handed out in order, so when a part is final, all earlier ones are done or under way.
        while !part.is_final(job)
            && let Some(piece) = next()
        {
            job.beat();
            work(part, piece)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let help = || {
            let mut part = T::default();
            with_default_floats(|| drain(&mut part)).map(|()| part)
        };
        // The pieces of a thread that cannot start stay in the queue for the others.
        let helpers: Vec<_> = (1..threads)
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok())
            .collect();
        drain(whole)?;
        for helper in helpers {
            // Only a caller's predicate or heartbeat can panic, and that is the caller's to see.
            let part = helper.join().unwrap_or_else(|panic| resume_unwind(panic));
            whole.merge(&part?, job);
        }
        Ok(())
    })
}
