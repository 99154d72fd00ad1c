//! Sharing the pieces of a job among threads. Without `std` there is only the caller's.

use crate::outcome::Fault;
use crate::rule::reference::SEGMENT;
use crate::simd::with_default_floats;
use crate::tuning::PIECE;
use crate::walk::Job;
use core::ops::{ControlFlow, Range};

// Whole segments keep the sums the same as one thread's.
const _: () = assert!(PIECE.is_multiple_of(SEGMENT));

/// How many threads the caller allows; 0 for one on each core.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);

    /// The number that is of use on `len` pairs: no more than have a core and enough work.
    #[cfg(feature = "std")]
    #[inline]
    fn for_len(self, len: usize) -> usize {
        match (self.0, len / crate::tuning::LEAST_PER_THREAD) {
            (1, _) | (_, 0 | 1) => 1,
            (allowed, with_work) => {
                let cores =
                    std::thread::available_parallelism().map_or(allowed.max(1), usize::from);
                cores
                    .min(with_work)
                    .min(if allowed == 0 { cores } else { allowed })
            }
        }
    }

    #[cfg(not(feature = "std"))]
    #[inline]
    fn for_len(self, _: usize) -> usize {
        self.0
    }

    /// How to share `len` pairs. One thread takes them whole, unless they `must_be_cut`.
    #[inline]
    pub(super) fn share(self, len: usize, must_be_cut: bool) -> Shares {
        let threads = self.for_len(len);
        let is_cut = threads > 1 || must_be_cut;
        Shares {
            threads,
            rest: 0..len,
            piece: if is_cut { PIECE } else { usize::MAX },
        }
    }

    /// Does `work` on all of a job, gathering into `whole`.
    #[inline]
    pub(super) fn run<T: Merge>(
        self,
        job: &Job,
        whole: &mut T,
        work: impl Fn(&mut T, &Job, Range<usize>) -> Result<(), Fault> + Sync,
    ) -> Result<(), Fault> {
        let shares = self.share(job.len(), job.beats_midway());
        run(job, shares.threads, shares, whole, |part, piece| {
            job.in_bands(piece, |job, band| {
                work(part, job, band)?;
                Ok(if part.is_final(job) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            })
        })
    }
}

/// The pieces of a job, in order. All but the last are a multiple of 8 long.
pub(super) struct Shares {
    pub threads: usize,
    rest: Range<usize>,
    piece: usize,
}

impl Iterator for Shares {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let piece = self.rest.start..self.rest.start + self.rest.len().min(self.piece);
        self.rest.start = piece.end;
        (!piece.is_empty()).then_some(piece)
    }
}

/// A result that threads build in parts.
pub(super) trait Merge: Default + Send {
    /// Must not depend on which thread had which pieces.
    #[cfg_attr(
        not(feature = "std"),
        expect(dead_code, reason = "there is only one part")
    )]
    fn merge(&mut self, other: &Self, job: &Job);

    /// Whether pieces that are not yet begun can no longer matter.
    fn is_final(&self, _: &Job) -> bool {
        false
    }
}

/// Does `work` on every piece under the default floating-point environment, gathering into `whole`.
#[inline]
pub(super) fn run<T: Merge, I: Iterator + Send>(
    job: &Job,
    threads: usize,
    mut pieces: I,
    whole: &mut T,
    work: impl Fn(&mut T, I::Item) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    with_default_floats(|| {
        // A failure in the first piece starts no thread at all.
        if let Some(piece) = pieces.next() {
            job.beat();
            work(whole, piece)?;
        }
        if (threads > 1 || job.beats_midway()) && !whole.is_final(job) {
            #[cfg(feature = "std")]
            run_on_threads(job, threads, pieces, whole, work)?;
        }
        Ok(())
    })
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
        let next = || {
            taker
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .as_mut()?
                .next()
        };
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
            whole.merge(
                &helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                job,
            );
        }
        Ok(())
    })
}
