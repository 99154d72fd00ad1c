//! The C interface: a thin shell over the core's public API. cbindgen makes the header from these files.
//!
//! Every function has one contract, which the header states: a pointer is null, or valid for the
//! size that goes with it, and nothing else writes there during the call.

#![no_std]
#![allow(
    clippy::missing_safety_doc,
    reason = "the contract is stated once, above"
)]

#[cfg(not(target_os = "none"))]
extern crate std;

pub mod array;
mod boundary;
pub mod compare;
pub mod figures;
pub mod options;
pub mod padding;
pub mod presets;
pub mod record;
pub mod result;
pub mod status;
pub mod stream;
pub mod tightest;
pub mod tolerance;
pub mod travel;
mod typed;

/// There is no unwinding here, so a fault of our own stops at once, and cannot give a pass.
#[cfg(target_os = "none")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
