//! Prints the instructions that each kind of work takes for a pair, as `name: count`.
//! QEMU must be run with `-icount shift=0`.

#![no_std]
#![no_main]

use core::arch::asm;
use core::array;
use core::hint::black_box;
use semihosting::println;
use ulpcmp::{
    Accumulator, Backend, Budget, ComparableTo, Comparison, Complex, Element, Gate, Scaled,
    Tolerance, VerdictAccumulator, all_close, f16, gate, norms, report, round_to,
};

images::exit_on_panic!();

const LEN: usize = 2048;
const INSTRUCTIONS_PER_TICK: usize = 40;

fn count(name: &str, mut work: impl FnMut() -> bool) {
    println!("{name}: {}", instructions(name, &mut work).div_ceil(LEN));
}

/// The cost of `work`, which must give a right answer.
fn instructions(name: &str, work: &mut dyn FnMut() -> bool) -> usize {
    const SYSTICK_CONTROL: *mut u32 = 0xe000_e010_usize as _;
    const SYSTICK_RELOAD: *mut u32 = 0xe000_e014_usize as _;
    const SYSTICK_VALUE: *mut u32 = 0xe000_e018_usize as _;
    const LAST: u32 = 0xff_ffff;
    // SAFETY: every Cortex-M has these registers, and this starts the timer without its interrupt.
    let (before, is_right, after) = unsafe {
        SYSTICK_RELOAD.write_volatile(LAST);
        SYSTICK_VALUE.write_volatile(0);
        SYSTICK_CONTROL.write_volatile(5);
        let before = SYSTICK_VALUE.read_volatile();
        (before, black_box(work)(), SYSTICK_VALUE.read_volatile())
    };
    assert!(is_right, "{name}");
    (before.wrapping_sub(after) & LAST) as usize * INSTRUCTIONS_PER_TICK
}

/// 24 bits that look random.
fn noise(index: usize) -> u32 {
    let mixed = (index as u32 + 1).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8
}

/// A value within ±1.
fn signal(index: usize) -> f32 {
    noise(index) as f32 / (1 << 23) as f32 - 1.0
}

/// 0 to 2 steps further from zero.
fn drifted(value: f32, index: usize) -> f32 {
    f32::from_bits(value.to_bits() + noise(index + LEN) % 3)
}

fn passing<E: Element, A: ComparableTo<E>>(
    names: [&str; 2],
    e: &[E],
    a: &[A],
    tolerance: Tolerance,
) {
    let (e, a, tolerance) = black_box((e, a, tolerance));
    count(names[0], || all_close(e, a, tolerance));
    count(names[1], || {
        report(e, a, tolerance).is_ok_and(|report| report.passed())
    });
}

fn failing<E: Element, A: ComparableTo<E>>(name: &str, e: &[E], a: &[A], tolerance: Tolerance) {
    let (e, a, tolerance) = black_box((e, a, tolerance));
    count(name, || {
        report(e, a, tolerance).is_ok_and(|report| report.failures() == LEN as u64)
    });
}

/// Prints the most that each call takes on any hostile input, on either back end.
fn worst<E: Element, A: ComparableTo<E>>(types: &str, [least, greatest]: [f64; 2]) {
    const SHORT: usize = 64;
    let inputs: [&dyn Fn(f64) -> [f64; 2]; 5] = [
        &|rise| [10.0 * rise, 11.0 * rise],
        &|rise| [greatest * (0.75 + rise / 1024.0), -greatest * 0.75],
        &|rise| [least * 3.0, greatest / 128.0 * rise],
        &|rise| [rise, 0.0],
        &|_| [1.0, f64::NAN],
    ];
    // The exact code tries every bound before it fails a pair, and the one that is added here last.
    let strict = Tolerance::abs_rel(1e-300, 1e-9)
        .or_rel(0.1)
        .or_abs(1e-200)
        .or_ulps(0)
        .or_ulp_error(0.3);
    let strict = strict.flush_subnormals().saturating().signed_zeros();
    let mut most = [0; 4];
    for (input, backend) in inputs
        .into_iter()
        .flat_map(|input| Backend::available().map(move |backend| (input, backend)))
    {
        let pair = |index: usize| input(1.0 + index as f64);
        let e: &[E; SHORT] = &array::from_fn(|index| round_to(pair(index)[0]).unwrap());
        let a: &[A; SHORT] =
            &array::from_fn(|index| round_to(pair(index)[1]).or(round_to(0.0)).unwrap());
        let comparison = Comparison::new(e, a).backend(backend).tolerance(strict);
        let lenient = black_box(strict.or_both_below(f64::MAX));
        let a_is_nan = pair(0)[1].is_nan() && round_to::<A>(f64::NAN).is_some();
        let calls: [&mut dyn FnMut() -> bool; 4] = [
            &mut || comparison.tolerance(lenient).all_close() != a_is_nan,
            &mut || comparison.report().is_ok(),
            &mut || comparison.budget(Budget::count(0, strict)).report().is_ok(),
            &mut || comparison.norms().is_ok() || a_is_nan,
        ];
        for (most, call) in most.iter_mut().zip(calls) {
            *most = instructions(types, call).div_ceil(SHORT).max(*most);
        }
    }
    for (call, most) in [
        "all_close",
        "report",
        "report with a budget",
        "norms or gate",
    ]
    .iter()
    .zip(most)
    {
        println!("worst, {types}, {call}: {most}");
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    count("control, a loop of 100 instructions", || {
        // SAFETY: this only counts a register down.
        unsafe {
            asm!("2: subs {0}, #1", "bne 2b", inout(reg) 50 * LEN - 40 => _, options(nomem, nostack))
        };
        true
    });
    let rule = black_box(Tolerance::default_for::<f32>());
    let e: &[f32; LEN] = &array::from_fn(|index| 8.0 * signal(index));
    let a: &[f32; LEN] = &array::from_fn(|index| drifted(e[index], index));
    passing(["all_close, f32", "report, f32"], e, a, rule);
    failing("report, f32, every pair failing", e, &[0f32; LEN], rule);
    failing("report, f32, every pair NaN", e, &[f32::NAN; LEN], rule);
    count("Accumulator, f32, in chunks of 64", || {
        let mut stream = Accumulator::new(rule);
        e.chunks(64)
            .zip(a.chunks(64))
            .all(|(e, a)| stream.update(e, a).is_ok())
            && stream.check().is_ok()
    });
    count("VerdictAccumulator, f32, in chunks of 64", || {
        let mut stream = VerdictAccumulator::new(rule);
        e.chunks(64)
            .zip(a.chunks(64))
            .all(|(e, a)| stream.update(e, a).is_ok())
            && stream.check().is_ok()
    });
    count("norms, f32", || norms(e, a).is_ok());
    count("gate, f32", || {
        gate(e, a, black_box(Gate::MinSnrDb(60.0))).is_ok()
    });

    // Every other pair is near zero, where only the absolute bound holds.
    let (mut mixed_e, mut mixed_a) = (*e, *a);
    for index in (0..LEN).step_by(2) {
        (mixed_e[index], mixed_a[index]) = (0.0, 1e-9);
    }
    let both = black_box(Tolerance::ulps(4).or_abs(1e-8));
    count("all_close, f32, needing both ulps and abs", || {
        all_close(&mixed_e, &mixed_a, both)
    });

    let rounded = Tolerance::abs(0.5);
    let q15_e: &[f32; LEN] = &array::from_fn(|index| 30_000.0 * signal(index));
    let q15_a = &q15_e.map(|value| (value + 0.5f32.copysign(value)) as i16);
    passing(
        ["all_close, f32 against i16", "report, f32 against i16"],
        q15_e,
        q15_a,
        rounded,
    );
    failing(
        "report, f32 against i16, every pair failing",
        q15_e,
        &[i16::MAX; LEN],
        rounded,
    );
    let loud_e = &q15_e.map(|value| 1.5 * value);
    let loud_a = &loud_e.map(|value| (value + 0.5f32.copysign(value)) as i16);
    count("all_close, f32 against i16, saturating", || {
        all_close(loud_e, loud_a, black_box(rounded.saturating()))
    });

    let (real_e, lsb) = (
        &q15_e.map(|value| value / 32768.0),
        Tolerance::abs(0.5 / 32768.0),
    );
    let q15 = |codes| black_box(Scaled::fixed_point(codes, 15).unwrap());
    count("all_close, Q15 with its scale", || {
        all_close(real_e, &q15(q15_a), black_box(lsb))
    });
    count("report, Q15 with its scale", || {
        report(real_e, &q15(q15_a), black_box(lsb)).is_ok_and(|report| report.passed())
    });
    count("report, Q15 with its scale, every pair failing", || {
        report(real_e, &q15(&[i16::MAX; LEN]), black_box(lsb))
            .is_ok_and(|report| report.failures() == LEN as u64)
    });
    count("gate, Q15 with its scale", || {
        gate(real_e, &q15(q15_a), black_box(Gate::MinSnrDb(60.0))).is_ok()
    });
    let (complex_e, complex_a) = (
        Complex::slice(e.as_chunks().0),
        Complex::slice(a.as_chunks().0),
    );
    count("all_close, complex f32, for each part", || {
        all_close(complex_e, complex_a, rule)
    });
    count("report, complex f32, for each part", || {
        report(complex_e, complex_a, rule).is_ok_and(|report| report.passed())
    });

    let q31_e: &[f32; LEN] = &array::from_fn(|index| 2e9 * signal(index));
    let q31_a: &[i32; LEN] =
        &array::from_fn(|index| q31_e[index] as i32 + (noise(index + LEN) % 128) as i32 - 64);
    let coarse = Tolerance::abs(128.0);
    passing(
        ["all_close, f32 against i32", "report, f32 against i32"],
        q31_e,
        q31_a,
        coarse,
    );
    failing(
        "report, f32 against i32, every pair failing",
        q31_e,
        &[i32::MAX; LEN],
        coarse,
    );
    count("gate, f32 against i32", || {
        gate(q31_e, q31_a, black_box(Gate::MinSnrDb(60.0))).is_ok()
    });

    worst::<f32, f32>("f32", [1e-44, 3e38]);
    worst::<f16, f16>("f16", [1e-7, 6e4]);
    worst::<f64, f64>("f64", [1e-320, 1.7e308]);
    worst::<i16, i16>("i16", [1.0, 3e4]);
    worst::<f32, i16>("f32 against i16", [1e-44, 3e4]);
    worst::<f32, i32>("f32 against i32", [1e-44, 2e9]);
    semihosting::process::exit(0)
}
