//! Only `check` on f32.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| ulpcmp::check(expected, actual, tolerance));
