//! The crate against exact arithmetic, outside decoders and hostile input.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/property.rs"]
mod property;

mod exactness;
mod gated;
#[cfg(unix)]
mod guard_pages;
mod hostile_norms;
mod padding;
mod run_time;
mod small_formats;
mod streams;
mod sweep;
#[cfg(feature = "std")]
mod threads;
mod tolerance_text;
mod views;

#[test]
#[cfg(not(unix))]
fn guard_pages() {
    common::announce("SKIPPED: guard pages need mmap");
}
