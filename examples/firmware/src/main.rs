//! A self-test for a Cortex-M4, with no heap: an FIR filter's output is streamed against golden data.
//!
//! Reports go to the host through semihosting. The exit code is 0 if the filter passes and a planted
//! fault is caught, 1 if not, and 2 if a comparison was refused.

#![no_std]
#![no_main]

mod fir;
mod golden;

use fir::{Fir, Sample};
use semihosting::{eprintln, println, process::exit};
use ulpcmp::{Accumulator, ComparableTo, Error, Gate, NormAccumulator, Norms, Report, Tolerance};

/// The samples in one DMA transfer. The last one is shorter.
const CHUNK: usize = 64;

/// The planted fault: the filter loses its history before this transfer.
const FAULTY_TRANSFER: usize = 9;

/// Filters the stimulus one transfer at a time, so that only `CHUNK` outputs are ever in RAM.
fn run<T: Sample + ComparableTo<f32>>(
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

/// Whether the filter passes, and the planted fault is caught where it was planted.
fn test<T: Sample + ComparableTo<f32>>(
    name: &str,
    golden: &[f32],
    tolerance: Tolerance,
    gate: Gate,
) -> Result<bool, Error> {
    let (report, norms) = run::<T>(golden, tolerance, cfg!(feature = "broken"))?;
    println!("{name}\n{report}\n  SNR {:.1} dB\n", norms.snr_db());
    let passes = report.passed() && norms.gate(gate).is_ok();

    let (report, _) = run::<T>(golden, tolerance, true)?;
    println!("{name}, with a planted fault\n{report}\n");
    let first = report.first_failure().map(|failure| failure.index());
    Ok(passes && first == Some((FAULTY_TRANSFER * CHUNK) as u64))
}

fn self_test() -> Result<bool, Error> {
    // 15 products and 14 sums, each rounded by at most 2^-24 of a value below 1.
    let float = test::<f32>(
        "FIR in f32",
        &golden::UNIT_OUTPUT,
        Tolerance::abs(2e-6),
        Gate::MinSnrDb(120.0),
    )?;
    // Half a count from rounding to Q15, and 2^-10 from the golden data's own rounding.
    let fixed = test::<i16>(
        "FIR in Q15",
        &golden::Q15_OUTPUT,
        Tolerance::abs(0.501),
        Gate::MinSnrDb(85.0),
    )?;
    Ok(float && fixed)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (verdict, code) = match self_test() {
        Ok(true) => ("passed", 0),
        Ok(false) => ("FAILED", 1),
        Err(error) => {
            eprintln!("{error}");
            ("refused", 2)
        }
    };
    println!("self-test {verdict}");
    exit(code)
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    eprintln!("{panic}");
    exit(101)
}
