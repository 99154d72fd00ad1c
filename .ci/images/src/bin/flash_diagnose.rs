//! Only `diagnose` on f32, which takes a report on its way. Without `Display`.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| {
    ulpcmp::Comparison::new(expected, actual)
        .tolerance(tolerance)
        .diagnose()
});
