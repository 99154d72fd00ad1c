//! `report` on f32, and its verdict.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| {
    let report = ulpcmp::report(expected, actual, tolerance);
    black_box(&report).as_ref().map(ulpcmp::Report::check).ok()
});
