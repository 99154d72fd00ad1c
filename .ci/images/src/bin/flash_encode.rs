//! `report` on f32, and its binary form.

#![no_std]
#![no_main]

use ulpcmp::wire::{MAX_BYTES, Wire};

images::flash_image!(|expected, actual, tolerance| {
    let report = ulpcmp::report(expected, actual, tolerance);
    let buffer = &mut [0; MAX_BYTES];
    black_box(&report.as_ref().map(|report| report.encode(buffer)));
    report
});
