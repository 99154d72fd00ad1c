//! Only a `VerdictAccumulator` on f32.

#![no_std]
#![no_main]

images::flash_image!(|expected, actual, tolerance| {
    let mut stream = core::hint::black_box(ulpcmp::VerdictAccumulator::new(tolerance));
    stream.update(expected, actual).is_ok() && stream.check().is_ok()
});
