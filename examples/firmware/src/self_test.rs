//! Streams the filter's output against the golden data. It uses nothing of the board.

use super::fir::{Fir, Sample};
use super::golden;
use core::fmt::Arguments;
use ulpcmp::{Accumulator, ComparableTo, Error, Gate, NormAccumulator, Norms, Report, Tolerance};

/// The samples in one DMA transfer. The last one is shorter.
const CHUNK: usize = 64;

/// The planted fault: the filter loses its history before this transfer.
const FAULTY_TRANSFER: usize = 9;

/// Filters the stimulus one transfer at a time, so that only `CHUNK` outputs are ever in RAM.
fn stream<T: Sample + ComparableTo<f32>>(
    golden: &[f32],
    tolerance: Tolerance,
    faulty: bool,
) -> Result<(Report, Norms), Error> {
    // With the total declared, a lost or a repeated transfer is an error and not a pass.
    let mut verdicts = Accumulator::<f32, T>::new(tolerance).total_len(golden.len() as u64);
    let mut sums = NormAccumulator::<f32, T>::new().total_len(golden.len() as u64);
    let (mut filter, mut buffer) = (Fir::default(), [T::default(); CHUNK]);

    for (transfer, (input, expected)) in golden::STIMULUS
        .chunks(CHUNK)
        .zip(golden.chunks(CHUNK))
        .enumerate()
    {
        if faulty && transfer == FAULTY_TRANSFER {
            filter = Fir::default();
        }
        let actual = &mut buffer[..input.len()];
        filter.process(input, actual);
        verdicts.update(expected, actual)?;
        sums.update(expected, actual)?;
    }
    Ok((verdicts.report()?, sums.norms()?))
}

/// Takes the name and the results of one run.
pub type Sink<'a> = &'a mut dyn FnMut(Arguments, &Report, &Norms) -> Result<(), Error>;

/// Whether the filter passes, and the planted fault is caught where it was planted.
fn test<T: Sample + ComparableTo<f32>>(
    name: &str,
    golden: &[f32],
    (tolerance, gate): (Tolerance, Gate),
    is_broken: bool,
    send: Sink,
) -> Result<bool, Error> {
    let (report, norms) = stream::<T>(golden, tolerance, is_broken)?;
    send(format_args!("{name}"), &report, &norms)?;
    let passes = report.passed() && norms.gate(gate).is_ok();

    let (report, norms) = stream::<T>(golden, tolerance, true)?;
    send(
        format_args!("{name}, with a planted fault"),
        &report,
        &norms,
    )?;
    let first = report.first_failure().map(|failure| failure.index());
    Ok(passes && first == Some((FAULTY_TRANSFER * CHUNK) as u64))
}

/// Tests both filters. If `is_broken`, the faulty ones stand in for them.
pub fn run(is_broken: bool, send: Sink) -> Result<bool, Error> {
    // 15 products and 14 sums, each rounded by at most 2^-24 of a value below 1.
    let limits = (Tolerance::abs(2e-6), Gate::MinSnrDb(120.0));
    let float = test::<f32>("FIR in f32", &golden::UNIT_OUTPUT, limits, is_broken, send)?;
    // Half a count from rounding to Q15, and 2^-10 from the golden data's own rounding.
    let limits = (Tolerance::abs(0.501), Gate::MinSnrDb(85.0));
    let fixed = test::<i16>("FIR in Q15", &golden::Q15_OUTPUT, limits, is_broken, send)?;
    Ok(float && fixed)
}
