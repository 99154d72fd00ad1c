//! Every size that is chosen for speed or footprint, and every switch for small targets.
//! None of them changes a result, but for the last bits of the sums of slices.
//!
//! There are two builds. The *compact* one is for bare metal, where flash and stack count for more
//! than the speed of rare cases. `build.rs` selects it there, and `--cfg ulpcmp_compact` does so
//! anywhere, which lets a host test it. Besides the constants below, that `cfg` only decides whether
//! buffers are aligned, how two sizes are compared, and what the diagnosis inlines.
//!
//! The tests include this file to find the boundaries, so it uses nothing else in the crate.

const COMPACT: bool = cfg!(ulpcmp_compact);

/// One bit for each pair of a group, least significant first.
#[cfg(not(ulpcmp_compact))]
pub(crate) type Word = u64;
/// One bit for each pair of a group. A block's buffers are on the stack, so groups are short.
#[cfg(ulpcmp_compact)]
pub(crate) type Word = u16;

/// The pairs in a group.
pub(crate) const GROUP: usize = Word::BITS as usize;

/// The groups in a block. On a host, a block's buffers together fit the L1 cache.
pub(crate) const GROUPS: usize = if COMPACT { 1 } else { 8 };

/// The most pairs in a block.
pub(crate) const BLOCK: usize = GROUPS * GROUP;

/// Shorter rows are copied together, since starting a kernel costs about as much as reading this many.
pub(crate) const LEAST_ROW_IN_PLACE: usize = 128;

/// The bytes that memory delivers at once.
pub(crate) const CACHE_LINE: usize = 64;

/// Fewer pairs are neither rearranged nor staged in bands, which takes about as long as gathering these.
pub(crate) const LEAST_LAID_OUT: usize = 512;

/// Columns that are this many bytes apart are *far*: the CPU's own prefetcher does not follow them.
pub(crate) const LEAST_FAR_PITCH: usize = 2048;

/// The bytes of a column that a band should hold, if columns are near, and if they are far. Each far
/// one costs a page lookup, so more is taken from it.
pub(crate) const COLUMN_BYTES: [usize; 2] = [CACHE_LINE, 4 * CACHE_LINE];

/// The columns of a strip, when one side is transposed: enough for its rows to repay the start of a screen.
pub(crate) const STRIP: usize = 256;

/// The pairs in a band, unless its rows call for more. With their sources, they fit the L1 cache.
pub(crate) const BAND: usize = 4096;

/// The bytes of stack for the bands of both sides: few enough for the L1 cache, and for a call's 96 KiB.
pub(crate) const BAND_BYTES: usize = 32 << 10;

/// A rearranged report first takes the peaks of this many pairs in order. A value that comes often is
/// among them, and then its later ties need no search.
pub(crate) const PEAKS_IN_ORDER: usize = 256;

/// A rearranged report enters its failures one by one. Once more than one pair in this many fails,
/// it is faster to start again in row-major order.
pub(crate) const PAIRS_PER_REARRANGED_FAILURE: usize = 256;

/// Bytes to prefetch ahead: enough to cover the latency of main memory at the kernels' speed.
pub(crate) const PREFETCH_AHEAD: usize = 2048;

/// A screen that stops sooner than this has not paid for its start.
pub(crate) const LEAST_WORTH_SCREENING: usize = if COMPACT { GROUP } else { 16 * GROUP };

/// The pairs that a report measures before it has peaks to screen by: while the peaks still move
/// often, to stop and start costs more than the screen saves.
pub(crate) const FIRST_UNSCREENED: usize = if COMPACT { 2 * GROUP } else { BLOCK };

/// The most pairs that go without a screen before it is tried again.
pub(crate) const MOST_UNSCREENED: usize = 32 * LEAST_WORTH_SCREENING;

/// The longest slices that are screened before a job is set up. A failure has them read twice.
/// The compact build does without, since each call site would hold a copy of the test.
pub(crate) const LONGEST_WITHOUT_JOB: Option<usize> = if COMPACT { None } else { Some(4096) };

/// The most pairs that go to the norms' sums at once without being staged: the sums take several
/// passes, so the pairs must stay in the L1 cache.
pub(crate) const LONGEST_UNSTAGED_SUM: usize = 4096;

/// The pairs that one sink takes before the next has them: they stay in the L2 cache.
pub(crate) const SHARED_BY_SINKS: usize = 1 << 14;

/// The most sums side by side that rows come back to. Those of a gate stay in the L2 cache.
pub(crate) const MOST_COLUMNS: usize = 1 << 15;

/// More slices than this are summed one at a time, in no memory. So many take 16 to 52 MiB on each thread.
pub(crate) const MOST_SLICES_AT_ONCE: usize = 1 << 18;

/// The pairs that a thread takes at a time: enough to hide the end of a report's walk, and few
/// enough for a failure to stop the others soon. A fuzzer gets the same sharing on far smaller arrays.
pub(crate) const PIECE: usize = 1 << if cfg!(fuzzing) { 14 } else { 18 };

/// Starting and joining a thread takes about as long as the fastest kernel needs for a tenth of this.
#[cfg(feature = "std")]
pub(crate) const LEAST_PER_THREAD: usize = if cfg!(fuzzing) { 1 } else { 8 } * PIECE;

/// Whether a kernel has a loop for each common case. One general loop takes less flash.
pub(crate) const SPECIALISED_LOOPS: bool = !COMPACT;

/// Whether the functions `all_close` and `check` go on to the block kernels where the types have a
/// screen of their own. Without those kernels, a verdict fits 8 KiB of flash.
pub(crate) const SHORT_VERDICTS_USE_BLOCKS: bool = !COMPACT;

/// Whether a failing `assert_close!` adds a diagnosis, which would take far more flash and stack than its report.
pub(crate) const ASSERTIONS_DIAGNOSE: bool = !COMPACT;

/// Whether all the slices along an axis can be summed in one pass, which takes a heap.
pub(crate) const SLICES_AT_ONCE: bool = cfg!(feature = "std") && SUITS_CACHES;

/// Whether views are walked in the order that suits their memory, and staged in bands. A small system
/// has little cache to gain from, and its threads may have too little stack for a band.
pub(crate) const SUITS_CACHES: bool = !COMPACT && usize::BITS == 64;
