//! f32 inputs that could throw a kernel off its fast path.

use crate::common::{Buffer, LEN, bell, close_f32, drift, noise};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{Comparison, Tolerance, View};

/// Times the three operations. `all_close` stops at a failure, so it is timed only where it `passes`.
fn time(input: &mut Input<f32, f32>, comparison: Comparison<f32, f32>, passes: bool) {
    assert_eq!(comparison.all_close(), passes);
    if passes {
        input.ours("all_close", comparison, Comparison::all_close);
    }
    input.statistics(comparison);
}

pub fn run(timer: &mut dyn Timer) {
    let (expected, actual) = close_f32(LEN);
    let in_half = |i| noise(i, 2).is_multiple_of(2);
    let mut case = |name, tolerance, passes, pair: &dyn Fn(usize) -> (f32, f32)| {
        let (expected, actual) = (
            Buffer::new(LEN, |i| pair(i).0),
            Buffer::new(LEN, |i| pair(i).1),
        );
        let mut input = Input::new(timer, name, &expected, &actual);
        let comparison = input.under(tolerance);
        time(&mut input, comparison, passes);
    };
    let off_by = |i: usize, error: f32| (expected[i], actual[i] + error);
    let half = |i: usize, value: f32| {
        if in_half(i) {
            (value, value)
        } else {
            off_by(i, 0.0)
        }
    };
    // With eight bits to spare, the sums and products below are exact.
    let short = |i| (bell(i) * 8192.0).round() as f32 / 8192.0;
    let subnormal = |i| (noise(i, 3) % 0x7f_0000) as u32 + 0x1000;

    case("1 in 100 fails", ABS_REL, false, &|i| {
        off_by(
            i,
            if noise(i, 2).is_multiple_of(100) {
                0.1
            } else {
                0.0
            },
        )
    });
    case("all fail", ABS_REL, false, &|i| off_by(i, 0.1));
    case("rising error", ABS_REL, false, &|i| {
        off_by(i, i as f32 * 1e-9)
    });
    case("half zeros", ABS_REL, true, &|i| half(i, 0.0));
    case("half zeros under rel", Tolerance::rel(1.3e-6), true, &|i| {
        half(i, 0.0)
    });
    case("half infinities", ABS_REL, true, &|i| {
        half(i, f32::NEG_INFINITY)
    });
    case("half NaNs", ABS_REL.nan_equal(), true, &|i| {
        half(i, f32::NAN)
    });
    case("on an abs bound", Tolerance::abs(0.25), true, &|i| {
        (short(i), short(i) + 0.25)
    });
    case("on a rel bound", Tolerance::rel(3.0 / 128.0), true, &|i| {
        (short(i), short(i) * (131.0 / 128.0))
    });
    case("all subnormal", Tolerance::rel(1e-3), true, &|i| {
        (
            f32::from_bits(subnormal(i)),
            f32::from_bits(subnormal(i) + u32::from(drift(i))),
        )
    });

    let selected: Vec<bool> = (0..LEN).map(in_half).collect();
    let packed: Vec<u8> = selected
        .chunks(8)
        .map(|eight| {
            eight
                .iter()
                .rfold(0, |byte, &bit| byte << 1 | u8::from(bit))
        })
        .collect();
    let spoiled = Buffer::new(LEN, |i| if selected[i] { actual[i] } else { f32::NAN });
    let comparison = Comparison::new(&*expected, &*spoiled).tolerance(ABS_REL);
    for (name, comparison) in [
        ("half masked by bits", comparison.mask_bits(&packed)),
        ("half masked by bools", comparison.mask(&selected)),
    ] {
        time(
            &mut Input::new(timer, name, &expected, &spoiled),
            comparison,
            true,
        );
    }

    const ROW: usize = 256;
    const PITCH: usize = ROW + 16;
    let padded = Buffer::new(LEN / ROW * PITCH, |i| {
        if i % PITCH < ROW {
            actual[i / PITCH * ROW + i % PITCH]
        } else {
            f32::NAN
        }
    });
    let view = View::strided(&padded, &[LEN / ROW, ROW], &[PITCH as isize, 1]).unwrap();
    let comparison = Comparison::new(&*expected, &view).tolerance(ABS_REL);
    time(
        &mut Input::new(timer, "padded rows of 256", &expected, &padded[..LEN]),
        comparison,
        true,
    );
}
