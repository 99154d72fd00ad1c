//! Where C's pointers become references, and where a panic stops.
//!
//! Each `unsafe fn` here needs the contract of the crate's functions to hold for its pointers.

use crate::status::*;
use core::ffi::{CStr, c_char};
use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::slice;

/// Runs the body of an exported function.
#[inline]
pub(crate) fn caught<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    #[cfg(target_os = "none")]
    return work();
    #[cfg(not(target_os = "none"))]
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(work)).unwrap_or(Err(INTERRUPTED))
}

pub(crate) const INTERRUPTED: Stop =
    Stop::Own(ULPCMP_INTERNAL, "a call was cut short by a fault in ulpcmp");

#[inline]
pub(crate) fn guarded(work: impl FnOnce() -> Result<(), Stop>) -> Status {
    status_of(&caught(work))
}

#[inline]
fn require_usable<T>(pointer: *const T, count: usize) -> Result<(), Stop> {
    require(!pointer.is_null(), ULPCMP_NULL_POINTER, "a pointer is null")?;
    require(
        pointer.is_aligned(),
        ULPCMP_MISALIGNED,
        "a pointer is misaligned",
    )?;
    require(
        count <= isize::MAX as usize / size_of::<T>(),
        ULPCMP_SHAPE_OVERFLOW,
        "a length overflows",
    )
}

/// `count` values, every bit pattern of which must be a `T`. Without any, the pointer may be null.
#[inline]
pub(crate) unsafe fn values<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T], Stop> {
    if count == 0 {
        return Ok(&[]);
    }
    require_usable(pointer, count)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// As [`values`], for a buffer to write to. It is zeroed first, since C may not have initialised it.
pub(crate) unsafe fn zeroed<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [T], Stop> {
    if count == 0 {
        return Ok(&mut []);
    }
    require_usable(pointer, count)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    unsafe {
        pointer.write_bytes(0, count);
        Ok(slice::from_raw_parts_mut(pointer, count))
    }
}

pub(crate) unsafe fn string<'a>(text: *const c_char) -> Result<&'a [u8], Stop> {
    require_usable(text, 1)?;
    // SAFETY: the caller vouches that it ends in a NUL.
    Ok(unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub(crate) unsafe fn utf8<'a>(text: *const c_char) -> Result<&'a str, Stop> {
    // SAFETY: the caller's promise is the same.
    let bytes = unsafe { string(text) }?;
    str::from_utf8(bytes).map_err(|_| Stop::Own(ULPCMP_INVALID_OPTION, "a string is not UTF-8"))
}

/// Sets an output that the caller need not ask for.
#[inline]
pub(crate) unsafe fn set<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { place.write_unaligned(value) }
    }
}

/// Only one size of each structure exists so far. When one grows, its first new field must be 8 bytes wide,
/// so that it is not in old padding, and `sized` must copy a shorter one over the defaults.
fn require_size<T>(size: usize) -> Result<(), Stop> {
    let otherwise =
        "a structure's size is wrong: it was never set up, or its header is newer than the library";
    require(size == size_of::<T>(), ULPCMP_UNINITIALISED, otherwise)
}

/// A structure that starts with its size, and whose every bit pattern is a `T`.
pub(crate) unsafe fn sized<'a, T>(pointer: *const T) -> Result<&'a T, Stop> {
    require_usable(pointer, 1)?;
    // SAFETY: every version of the structure has its size, and the rest is read only if that is ours.
    unsafe { require_size::<T>(pointer.cast::<usize>().read()).map(|()| &*pointer) }
}

pub(crate) unsafe fn optional<'a, T>(pointer: *const T) -> Result<Option<&'a T>, Stop> {
    // SAFETY: the caller's promise is the same.
    (!pointer.is_null())
        .then(|| unsafe { sized(pointer) })
        .transpose()
}

/// Fills a structure of `size` bytes.
pub(crate) unsafe fn fill<T>(place: *mut T, size: usize, value: T) -> Result<(), Stop> {
    require_usable(place, 1)?;
    // SAFETY: it is aligned and not null, and the caller vouches for its size.
    require_size::<T>(size).map(|()| unsafe { place.write(value) })
}

/// What the caller's opaque storage holds. The marks tell a `T` from other bytes. There is one at each end,
/// since other use of the memory, as by a stack, overwrites it from one of them.
#[repr(C)]
struct Marked<T> {
    first: u64,
    value: MaybeUninit<T>,
    last: u64,
}

/// A value points into this library, so its mark is good only while that lies at the same address.
#[inline]
fn here(mark: u64) -> u64 {
    static ANCHOR: u8 = 0;
    mark ^ (((&raw const ANCHOR).addr() as u64) << 8)
}

/// A mark that zeros, fill patterns and pointers do not have. Each kind of value has its own `number`.
pub(crate) const fn mark(number: u8) -> u64 {
    0xd1ce_756c_7063_6d00 | number as u64
}

#[inline]
fn marked<S, T>(storage: *const S) -> Result<*mut Marked<T>, Stop> {
    const {
        assert!(
            size_of::<Marked<T>>() <= size_of::<S>() && align_of::<Marked<T>>() <= align_of::<S>()
        )
    };
    require_usable(storage, 1).map(|()| storage.cast_mut().cast())
}

#[inline]
pub(crate) unsafe fn store<'a, S, T>(
    storage: *mut S,
    mark: u64,
    make: impl FnOnce() -> T,
) -> Result<&'a mut T, Stop> {
    let place = marked::<S, T>(storage)?;
    // SAFETY: the storage is large enough and aligned, and the caller vouches for it.
    unsafe {
        ((*place).first, (*place).last) = (here(mark), here(mark));
        Ok((*place).value.write(make()))
    }
}

#[inline]
unsafe fn find<S, T>(storage: *const S, mark: u64) -> Result<*mut T, Stop> {
    let place = marked::<S, T>(storage)?;
    // SAFETY: as in `store`. The reads are volatile, since C may never have written there.
    let (first, last, value) = unsafe {
        (
            (&raw const (*place).first).read_volatile(),
            (&raw const (*place).last).read_volatile(),
            &raw mut (*place).value,
        )
    };
    require(
        first == here(mark) && last == first,
        ULPCMP_UNINITIALISED,
        "state was never set up",
    )
    .map(|()| value.cast())
}

#[inline]
pub(crate) unsafe fn stored<'a, S, T>(storage: *const S, mark: u64) -> Result<&'a T, Stop> {
    // SAFETY: only `store` writes this mark, and a `T` with it.
    unsafe { find(storage, mark).map(|value| &*value) }
}

#[inline]
pub(crate) unsafe fn stored_mut<'a, S, T>(storage: *mut S, mark: u64) -> Result<&'a mut T, Stop> {
    // SAFETY: as in `stored`.
    unsafe { find(storage, mark).map(|value| &mut *value) }
}

/// Writes as much of `text` as fits before a NUL, in whole characters, and returns the length of all of it.
pub(crate) fn print(buffer: &mut [u8], text: &dyn fmt::Display) -> usize {
    struct Counting<'a>(&'a mut [u8], usize);

    impl Write for Counting<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.split_inclusive(|_| true) {
                // The range takes in a byte for the NUL.
                let room = self.0.get_mut(self.1..=self.1 + character.len());
                (room.into_iter().flatten().zip(character.bytes().chain([0])))
                    .for_each(|(slot, byte)| *slot = byte);
                self.1 += character.len();
            }
            Ok(())
        }
    }

    let mut out = Counting(buffer, 0);
    // Only a writer can fail, and this one does not.
    _ = write!(out, "{text}");
    out.1
}

/// Writes text as `snprintf` does, but refuses a buffer that is too short.
pub(crate) unsafe fn give_text(
    text: &dyn fmt::Display,
    buffer: *mut c_char,
    size: usize,
    length: *mut usize,
) -> Result<(), Stop> {
    // SAFETY: the caller's promises are the same.
    let len = print(unsafe { zeroed(buffer.cast(), size) }?, text);
    // SAFETY: as above.
    unsafe { set(length, len) };
    require(len < size, ULPCMP_SHORT_BUFFER, "the buffer is too short")
}

/// Text for a `char` array in a structure.
pub(crate) fn characters<const N: usize>(text: &dyn fmt::Display) -> [c_char; N] {
    let mut bytes = [0; N];
    print(&mut bytes, text);
    bytes.map(|byte| byte as c_char)
}
