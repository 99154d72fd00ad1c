//! Only `all_close` on f32.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| ulpcmp::all_close(expected, actual, tolerance));
