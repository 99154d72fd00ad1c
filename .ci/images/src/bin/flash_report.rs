//! Only `report` on f32, without `Display`.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| ulpcmp::report(expected, actual, tolerance));
