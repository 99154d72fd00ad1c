//! A run of tests whose verdicts go to the host as lines. `typed.rs` gives each pair of types its calls.

use crate::boundary::{guarded, mark, store, stored_mut, string};
use crate::status::*;
use core::ffi::{c_char, c_void};
use ulpcmp::wire;

/// A run of tests, for `ulpcmp --log` on the host. Whatever becomes of a test is in its lines, so the statuses of
/// its calls can be dropped. It keeps the function and the context that it was opened with.
#[repr(C)]
pub struct Log {
    opaque: [u64; 112],
}

/// In place of a least SNR: the test has no gate.
pub const ULPCMP_NO_SNR: f64 = -1e9;

/// cbindgen:ignore
const MARK: u64 = mark(3);

type Write = unsafe extern "C" fn(*mut c_void, *const c_char);

fn opened(write: Write, context: *mut c_void, window: usize) -> wire::Log<impl FnMut(&str)> {
    let with_nul = move |line: &str| {
        // No line has more than 466 bytes.
        let mut text = [0; 480];
        (text[..479].iter_mut().zip(line.bytes())).for_each(|(slot, byte)| *slot = byte);
        // SAFETY: the text ends in a NUL, and the caller of `ulpcmp_log_open` vouches for the function.
        unsafe { write(context, text.as_ptr().cast()) }
    };
    wire::Log::open(with_nul, window)
}

#[inline]
pub(crate) unsafe fn find<'a>(log: *mut Log) -> Result<&'a mut wire::Log<impl FnMut(&str)>, Stop> {
    /// The closure's type has no name, so it is taken from the function that makes it.
    fn type_of<T>(_: fn(Write, *mut c_void, usize) -> T, found: &mut T) -> &mut T {
        found
    }
    // SAFETY: the caller's promise is the same.
    unsafe { stored_mut(log, MARK) }.map(|found| type_of(opened, found))
}

/// A test's name and its least SNR. A name that is null is empty.
pub(crate) unsafe fn named<'a>(name: *const c_char, min_snr_db: f64) -> (&'a [u8], Option<f64>) {
    // SAFETY: the caller's promise is the same.
    let name = unsafe { string(name) }.unwrap_or_default();
    (name, Some(min_snr_db).filter(|&it| it != ULPCMP_NO_SNR))
}

/// Puts a refusal that only C can make into the log, as that of the test that is open.
pub(crate) fn note(log: &mut wire::Log<impl FnMut(&str)>, stop: &Stop) {
    match stop {
        Stop::Own(_, cause) => log.refuse(cause),
        _ => log.refuse("the text of a tolerance must be valid"),
    }
}

/// Defines the calls of one pair of types, beside its `with_sides`.
macro_rules! record_calls {
    ($name:ident: $e:ty, $a:ty, $item:ty) => {
        use crate::boundary::caught;
        use crate::record::{Log, find, named, note};
        use core::ffi::c_char;

        #[unsafe(export_name = concat!("ulpcmp_test_", stringify!($name)))]
        unsafe extern "C" fn test(log: *mut Log, name: *const c_char, e: *const $e, a: *const $a, count: usize, tolerance: Tolerance, snr: f64) -> Status {
            // SAFETY: the contract.
            guarded(|| unsafe {
                let (log, (name, snr)) = (find(log)?, named(name, snr));
                let verdict = caught(|| with_sides((e, a, count), |e, a| Ok(log.test(name, e, a, tolerance.get()?, snr))));
                if let Err(stop) = &verdict {
                    // The core has not seen this test, which needs its record all the same.
                    log.begin::<$e, $item>(name, ulpcmp::Tolerance::EXACT, None, 1);
                    note(log, stop);
                    _ = log.end();
                }
                Ok(verdict??)
            })
        }

        #[unsafe(export_name = concat!("ulpcmp_test_begin_", stringify!($name)))]
        unsafe extern "C" fn test_begin(log: *mut Log, name: *const c_char, total_len: u64, tolerance: Tolerance, snr: f64) {
            // SAFETY: the contract.
            guarded(|| unsafe {
                let (log, (name, snr), rule) = (find(log)?, named(name, snr), tolerance.get());
                log.begin::<$e, $item>(name, *rule.as_ref().unwrap_or(&ulpcmp::Tolerance::EXACT), snr, total_len);
                rule.map(drop).inspect_err(|stop| note(log, stop))
            });
        }

        #[unsafe(export_name = concat!("ulpcmp_test_update_", stringify!($name)))]
        unsafe extern "C" fn test_update(log: *mut Log, e: *const $e, a: *const $a, count: usize) {
            // SAFETY: the contract.
            guarded(|| unsafe {
                let log = find(log)?;
                caught(|| with_sides((e, a, count), |e, a| Ok(log.update(e, a)))).inspect_err(|stop| note(log, stop))
            });
        }
    };
}
pub(crate) use record_calls;

/// Starts a run. `write` gets `context` and a whole line at a time, with its "\n", and must not use this log. A test that
/// fails also sends a `window` of so many pairs, for the host to diagnose: none for 0, and all for SIZE_MAX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_log_open(
    log: *mut Log,
    write: Option<unsafe extern "C" fn(context: *mut c_void, line: *const c_char)>,
    context: *mut c_void,
    window: usize,
) -> Status {
    // SAFETY: the contract.
    guarded(|| unsafe {
        // Whatever becomes of this, it no longer holds an earlier run.
        store(log, 0, || ())?;
        let write = write.ok_or(Stop::Own(ULPCMP_NULL_POINTER, "a pointer is null"))?;
        let opened = opened(write, context, window);
        store(log, MARK, || opened).map(drop)
    })
}

/// Ends the test of a stream, writes its record, and gives its verdict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_test_end(log: *mut Log) -> Status {
    // SAFETY: the contract.
    guarded(|| Ok(unsafe { find(log) }?.end()?))
}

/// Ends a run with a record that counts its tests. It gives ULPCMP_FAILED unless there were some, and all passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_log_close(log: *mut Log) -> Status {
    // SAFETY: the contract.
    let close = || Ok::<_, Stop>(unsafe { find(log) }?.close());
    guarded(|| require(close()?, ULPCMP_FAILED, "the run failed"))
}
