//! Sharing the pieces of a job among threads. Without `std` there is only the caller's.

use crate::reference::SEGMENT;
use crate::simd::with_default_floats;
use crate::tuning::PIECE;
use core::ops::Range;

// Whole segments keep the sums the same as one thread's.
const _: () = assert!(PIECE.is_multiple_of(SEGMENT));

/// How many threads the caller allows; 0 for one on each core.
#[derive(Clone, Copy, Debug)]
pub(super) struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);

    /// The number worth using on `len` pairs.
    #[cfg(feature = "std")]
    fn for_len(self, len: usize) -> usize {
        match (self.0, len / crate::tuning::LEAST_PER_THREAD) {
            (1, _) | (_, 0 | 1) => 1,
            (0, most) => std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min(most),
            (allowed, most) => allowed.min(most),
        }
    }

    #[cfg(not(feature = "std"))]
    fn for_len(self, _: usize) -> usize {
        self.0
    }

    /// How to share `len` pairs.
    #[inline]
    pub fn share(self, len: usize) -> Shares {
        let threads = self.for_len(len);
        Shares {
            threads,
            rest: 0..len,
            piece: if threads > 1 { PIECE } else { usize::MAX },
        }
    }
}

/// The pieces of a job, in order. All but the last are a multiple of 8 long.
#[derive(Clone)]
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
pub(super) trait Merge: Send {
    #[cfg(feature = "std")]
    fn empty() -> Self;

    /// Must not depend on which thread had which pieces.
    #[cfg(feature = "std")]
    fn absorb(&mut self, other: &Self);

    /// Whether pieces that are not yet begun can no longer matter.
    fn is_final(&self) -> bool {
        false
    }
}

/// Does `work` on every piece under the default floating-point environment, gathering into `whole`.
#[inline]
pub(super) fn run<T: Merge, I: Iterator + Send>(
    threads: usize,
    mut pieces: I,
    whole: &mut T,
    work: impl Fn(&mut T, I::Item) + Sync,
) {
    with_default_floats(|| {
        // A failure in the first piece starts no thread at all.
        if let Some(piece) = pieces.next() {
            work(whole, piece);
        }
        if threads > 1 && !whole.is_final() {
            #[cfg(feature = "std")]
            run_on_threads(threads, pieces, whole, work);
        }
    });
}

#[cfg(feature = "std")]
#[inline(never)]
fn run_on_threads<T: Merge, I: Iterator + Send>(
    threads: usize,
    pieces: I,
    whole: &mut T,
    work: impl Fn(&mut T, I::Item) + Sync,
) {
    use std::sync::{Mutex, PoisonError};
    use std::vec::Vec;

    let queue = Mutex::new(Some(pieces));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().as_mut()?.next();
    let drain = |part: &mut T| {
        while let Some(piece) = next() {
            work(part, piece);
            // Pieces are handed out in order, so all earlier ones are done or under way.
            if part.is_final() {
                *lock() = None;
            }
        }
    };
    std::thread::scope(|scope| {
        let help = || {
            let mut part = T::empty();
            with_default_floats(|| drain(&mut part));
            part
        };
        // The pieces of a thread that cannot start stay in the queue for the others.
        let helpers: Vec<_> = (1..threads)
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok())
            .collect();
        drain(whole);
        for helper in helpers {
            // Only a caller's predicate can panic, and that is the caller's to see.
            whole.absorb(
                &helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
    });
}
