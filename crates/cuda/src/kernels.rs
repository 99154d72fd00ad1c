//! The kernels, as ordinary functions of a thread's number. `device/` compiles them for a GPU, and tests run them here.
//!
//! Each thread [looks](look) at its pairs, the threads of a warp merge what they found,
//! and the first of them [publishes](publish) it. Floats are added in a fixed order, so a rerun gives the same bits.

#![allow(missing_docs, clippy::missing_safety_doc)]

use core::array::from_fn;
use core::mem::transmute_copy;
use core::ops::Sub;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use ulpcmp::DType;
use ulpcmp::device::{Real, Screen, Sort, terms};

#[cfg(not(target_arch = "nvptx64"))]
use std::{process::abort as trap, ptr::read as load_words};
#[cfg(target_arch = "nvptx64")]
use {crate::load_words, core::arch::nvptx::trap};

/// The pairs that a thread loads at once.
pub const GROUP: usize = 8;
pub const WARP: u32 = 32;
pub const BLOCK: u32 = 256;
/// It is the same on every card, and so are the sums.
pub const MOST_THREADS: u32 = 1 << 17;
/// Of one launch. A thread then adds no more terms than a lane of the host does.
pub const MOST_PAIRS: u64 = 1 << 28;
/// The pairs that the list holds.
pub const ROOM: usize = 1 << 16;
/// Each thread of a warp takes in the findings of the one that is so far on, in turn.
pub const DISTANCES: [u32; 5] = [16, 8, 4, 2, 1];

/// A row-major index, an expected code and an actual code.
pub type Pair = [u64; 3];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Side {
    pub address: u64,
    /// The number of one of [`TYPES`].
    pub dtype: u32,
    pub width: u32,
}

/// Both sides are dense, and have their pairs at the same *positions* in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Job {
    pub screen: Screen,
    pub sides: [Side; 2],
    /// The positions of this launch. The first is a multiple of [`GROUP`].
    pub range: [u64; 2],
    /// The number of `axes`, or 0 where positions are row-major indices.
    pub rank: u64,
    /// The extent and the row-major stride of each axis, from the fastest in memory.
    pub axes: [[u64; 2]; 8],
}

/// What integer atomics can gather, in any order.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Counts {
    /// Of each [`Sort`] but the last.
    pub sorts: [u32; 4],
    pub zeros: u32,
    /// The places that were asked for in the list. Only the [`Memory`] has any.
    pub listed: u32,
    /// The bits of the largest |e|, |a| and |a − e|, as f64.
    pub largest: [u64; 3],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Peak {
    /// 0 without a pair.
    pub rank: u64,
    pub pair: Pair,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Figures {
    pub sums: [f64; 8],
    pub peaks: [Peak; 3],
}

/// All that a launch takes on the device.
#[repr(C)]
pub struct Memory {
    pub job: Job,
    pub counts: Counts,
    pub list: [Pair; ROOM],
    pub figures: [Figures; (MOST_THREADS / WARP) as usize],
}

pub trait Lane: Real + Sub<Output = Self> + PartialEq {
    /// The larger of this and |`value`|.
    fn raised(self, value: Self) -> Self;
}

impl Lane for f32 {
    #[inline(always)]
    fn raised(self, value: Self) -> Self {
        self.max(value.abs())
    }
}

impl Lane for f64 {
    #[inline(always)]
    fn raised(self, value: Self) -> Self {
        self.max(value.abs())
    }
}

macro_rules! types {
    ($($($name:ident),+: $code:ty, fits f32 $fits:literal;)*) => {
        pub const TYPES: &[DType] = &[$($(DType::$name,)+)*];

        /// The values from position `first` on. Those beyond `last` repeat it.
        #[inline(always)]
        unsafe fn load<L: Lane>(side: Side, first: u64, last: u64) -> [L; GROUP] {
            $($(if side.dtype == DType::$name as u32 && ($fits || size_of::<L>() == 8) {
                // SAFETY: the caller gives positions of this side, whose type this is.
                let codes = unsafe { read::<$code>(side.address, first, last) };
                return codes.map(|code| L::widen(DType::$name, code.into()));
            })+)*
            // SAFETY: it ends the kernel with an error. A panic would put the compiler's own names into the PTX.
            #[allow(unused_unsafe)]
            unsafe { trap() }
        }
    };
}

types! {
    Bf16, F16, I16, U16: u16, fits f32 true;
    F32: u32, fits f32 true;
    F8E4M3, F8E5M2, I8, U8: u8, fits f32 true;
    F64, I64, U64: u64, fits f32 false;
    I32, U32: u32, fits f32 false;
}

/// A whole group that is aligned takes the widest loads.
#[inline(always)]
unsafe fn read<Code: Copy>(address: u64, first: u64, last: u64) -> [Code; GROUP] {
    let (bytes, mut words) = (size_of::<[Code; GROUP]>(), [[0u32; 4]; 4]);
    // SAFETY: the caller gives positions of an array of aligned codes, and none beyond `last` is read.
    unsafe {
        let at = |position: u64| (address as *const Code).add(position as usize);
        if !at(first).addr().is_multiple_of(bytes.min(16)) || last - first < GROUP as u64 - 1 {
            return from_fn(|lane| at(last.min(first + lane as u64)).read());
        }
        if bytes == 8 {
            return transmute_copy(&at(first).cast::<u64>().read());
        }
        for (part, words) in words[..bytes / 16].iter_mut().enumerate() {
            *words = load_words(at(first).cast::<[u32; 4]>().add(part));
        }
        transmute_copy(&words)
    }
}

impl Side {
    #[inline(always)]
    unsafe fn code(self, position: u64) -> u64 {
        let address = self.address + position * u64::from(self.width);
        // SAFETY: the caller gives a position of this side, whose codes are aligned.
        unsafe {
            match self.width {
                1 => (address as *const u8).read().into(),
                2 => (address as *const u16).read().into(),
                4 => (address as *const u32).read().into(),
                _ => (address as *const u64).read(),
            }
        }
    }
}

impl Job {
    #[inline(always)]
    fn index(&self, rank: u64, position: u64) -> u64 {
        let (mut index, mut rest) = (0, position);
        for axis in 0..rank as usize {
            let [extent, stride] = self.axes[axis % self.axes.len()];
            index += rest % extent.max(1) * stride;
            rest /= extent.max(1);
        }
        index + rest
    }

    #[inline(always)]
    unsafe fn pair(&self, position: u64) -> Pair {
        // SAFETY: the caller gives a position of both sides.
        let [e, a] = self.sides.map(|side| unsafe { side.code(position) });
        [self.index(self.rank, position), e, a]
    }
}

impl Peak {
    /// Of pairs with one rank, the lowest index wins.
    #[inline(always)]
    fn offer(&mut self, other: Self) {
        if other.rank > self.rank || (other.rank == self.rank && other.pair[0] < self.pair[0]) {
            *self = other;
        }
    }
}

impl Figures {
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        self.sums = from_fn(|series| self.sums[series] + other.sums[series]);
        for metric in 0..3 {
            self.peaks[metric].offer(other.peaks[metric]);
        }
    }
}

impl Counts {
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        self.sorts = from_fn(|sort| self.sorts[sort] + other.sorts[sort]);
        self.zeros += other.zeros;
        self.largest = from_fn(|which| self.largest[which].max(other.largest[which]));
    }
}

/// What one thread has found of the pairs that surely pass. A peak has its position in place of its codes.
#[derive(Default)]
struct Found<L> {
    counts: Counts,
    figures: Figures,
    /// Of |e|, |a| and |a − e|.
    largest: [L; 3],
    /// Norms take that difference in f64, which is slow on many cards.
    largest_d: f64,
}

impl<L: Lane> Found<L> {
    /// Whether the pair is left for the list.
    #[inline(always)]
    fn take<const FIGURES: bool>(
        &mut self,
        screen: &Screen,
        pair @ [e, a]: [L; 2],
        place: impl Fn() -> [u64; 2],
    ) -> bool {
        let sort = screen.sort(pair);
        if sort == Sort::Passes {
            if FIGURES {
                let Some(ranks) = screen.ranks(pair) else {
                    return true;
                };
                self.measure(pair, ranks, place);
            }
            self.largest = from_fn(|which| self.largest[which].raised([e, a, a - e][which]));
        }
        self.counts.sorts =
            from_fn(|each| self.counts.sorts[each] + u32::from(sort as usize == each));
        sort == Sort::Unsure
    }

    #[inline(always)]
    fn measure(&mut self, [e, a]: [L; 2], ranks: [u64; 3], place: impl Fn() -> [u64; 2]) {
        let (Figures { sums, peaks }, terms) = (&mut self.figures, terms([e.into(), a.into()]));
        *sums = from_fn(|series| sums[series] + terms[series]);
        self.counts.zeros += u32::from(a == L::default());
        self.largest_d = self.largest_d.raised(a.into() - e.into());
        if (0..3).any(|metric| ranks[metric] >= peaks[metric].rank) {
            let [index, position] = place();
            for (peak, &rank) in peaks.iter_mut().zip(&ranks) {
                let pair = [index, position, 0];
                peak.offer(Peak { rank, pair });
            }
        }
    }
}

/// Counts the thread's pairs that surely pass, and lists the others. It gives up when the list is full.
///
/// The job must describe memory that no one writes to, and its counts must start at zero.
#[inline(always)]
pub unsafe fn look<L: Lane, const FIGURES: bool>(
    memory: *mut Memory,
    thread: u32,
    threads: u32,
) -> (Counts, Figures) {
    // SAFETY: no thread writes to the job.
    let job = unsafe { &(*memory).job };
    // SAFETY: until all threads have ended, it is only used atomically.
    let listed = unsafe { AtomicU32::from_ptr(&raw mut (*memory).counts.listed) };
    let (screen, sides, [start, end], rank) = (job.screen, job.sides, job.range, job.rank);
    let (mut found, mut first) = (
        Found::<L>::default(),
        start + u64::from(thread) * GROUP as u64,
    );
    'groups: while first < end {
        // SAFETY: these are positions of the job.
        let [e, a] = sides.map(|side| unsafe { load::<L>(side, first, end - 1) });
        let mut take = |lane: usize| {
            let position = first + lane as u64;
            let place = || [job.index(rank, position), position];
            u32::from(position < end && found.take::<FIGURES>(&screen, [e[lane], a[lane]], place))
                << lane
        };
        // Written out, since a loop that LLVM leaves rolled would move the lanes from registers to memory.
        let mut unsure =
            take(0) | take(1) | take(2) | take(3) | take(4) | take(5) | take(6) | take(7);
        while unsure != 0 {
            let place = listed.fetch_add(1, Relaxed) as usize;
            if place >= ROOM {
                break 'groups;
            }
            // SAFETY: this is a position of the job, and no other thread has this place.
            unsafe { (*memory).list[place] = job.pair(first + u64::from(unsure.trailing_zeros())) };
            unsure &= unsure - 1;
        }
        first += u64::from(threads) * GROUP as u64;
    }
    for peak in &mut found.figures.peaks {
        if peak.rank > 0 {
            // SAFETY: the position has been read before.
            peak.pair = unsafe { job.pair(peak.pair[1]) };
        }
    }
    let [e, a, d] = found.largest.map(Into::into);
    found.counts.largest = [e, a, if FIGURES { found.largest_d } else { d }].map(f64::to_bits);
    (found.counts, found.figures)
}

/// Hands over the findings of a whole warp.
#[inline(always)]
pub unsafe fn publish<const FIGURES: bool>(
    memory: *mut Memory,
    warp: u32,
    (counts, figures): &(Counts, Figures),
) {
    // SAFETY: until all threads have ended the counts are only used atomically, and each warp has figures of its own.
    unsafe {
        let all = &raw mut (*memory).counts;
        for (sort, &count) in counts.sorts.iter().enumerate() {
            AtomicU32::from_ptr(&raw mut (*all).sorts[sort]).fetch_add(count, Relaxed);
        }
        AtomicU32::from_ptr(&raw mut (*all).zeros).fetch_add(counts.zeros, Relaxed);
        for (which, &size) in counts.largest.iter().enumerate() {
            AtomicU64::from_ptr(&raw mut (*all).largest[which]).fetch_max(size, Relaxed);
        }
        if FIGURES {
            (*memory).figures[(warp % (MOST_THREADS / WARP)) as usize] = *figures;
        }
    }
}
