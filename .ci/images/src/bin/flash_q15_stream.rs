//! A stream of Q15 values, and its verdict and report as a line of text.

#![no_std]
#![no_main]

use ulpcmp::wire::{self, Wire};
use ulpcmp::{Accumulator, Error, Scaled};

images::flash_image!(|expected, _actual, tolerance| (|| {
    let mut stream = Accumulator::new(tolerance).total_len(black_box(0));
    stream.update(
        expected,
        &Scaled::fixed_point(black_box::<&[i16]>(&[]), 15)?,
    )?;
    let (report, buffer) = (stream.report()?, &mut [0; wire::MAX_BYTES]);
    wire::line_bytes(report.encode(buffer)?).for_each(|byte| _ = black_box(byte));
    Ok::<_, Error>(report.check())
})());
