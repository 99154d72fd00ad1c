//! Streams the filter's output against the golden data. It uses nothing of the board.

use super::fir::{Fir, Sample};
use super::golden;
use ulpcmp::Tolerance;
use ulpcmp::wire::Log;

/// The samples in one DMA transfer. The last one is shorter.
const CHUNK: usize = 64;

/// A broken filter loses its history before this transfer.
const FAULTY_TRANSFER: usize = 9;

/// Filters the stimulus one transfer at a time, so that only `CHUNK` outputs are ever in RAM.
/// `take` gets each transfer's golden data and output.
pub fn stream<T: Sample>(golden: &[f32], is_broken: bool, mut take: impl FnMut(&[f32], &[T])) {
    let (mut filter, mut buffer) = (Fir::default(), [T::default(); CHUNK]);
    let mut golden = golden.chunks(CHUNK);
    for (transfer, input) in golden::STIMULUS.chunks(CHUNK).enumerate() {
        if is_broken && transfer == FAULTY_TRANSFER {
            filter = Fir::default();
        }
        let actual = &mut buffer[..input.len()];
        filter.process(input, actual);
        take(golden.next().unwrap_or_default(), actual);
    }
}

/// Tests both filters, gives `write` the lines of the log, and tells whether both passed.
pub fn run(is_broken: bool, write: impl FnMut(&str)) -> bool {
    // A test that fails sends 128 pairs, for the host to diagnose.
    let mut log = Log::open(write, 128);
    // With the total declared, a lost or a repeated transfer is a refusal and not a pass.
    let len = golden::LEN as u64;

    // 15 products and 14 sums, each rounded by at most 2^-24 of a value below 1.
    log.begin::<f32, f32>("FIR in f32", Tolerance::abs(2e-6), Some(120.0), len);
    stream::<f32>(&golden::UNIT_OUTPUT, is_broken, |e, a| log.update(e, a));
    _ = log.end();

    // Half a count from rounding to Q15, and 2^-10 from the golden data's own rounding.
    log.begin::<f32, i16>("FIR in Q15", Tolerance::abs(0.501), Some(85.0), len);
    stream::<i16>(&golden::Q15_OUTPUT, is_broken, |e, a| log.update(e, a));
    _ = log.end();

    log.close()
}
