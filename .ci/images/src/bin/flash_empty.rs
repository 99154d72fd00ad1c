//! The baseline: start-up code, and no comparison.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| (expected, actual, tolerance));
