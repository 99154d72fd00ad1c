//! The stimulus, the taps and the golden output. The compiler works them out, and they lie in flash.
//!
//! With data from a model on the host, use `include_bytes!` and `View::from_le_bytes` instead.

pub const LEN: usize = 1000;

/// A 15-tap low-pass filter in Q15. The taps sum to 1, and their sizes to less than 1.2.
pub const TAPS: [i16; 15] = [
    -84, -219, -374, 0, 1582, 4321, 7054, 8208, 7054, 4321, 1582, 0, -374, -219, -84,
];

/// One in Q15.
pub const FULL_SCALE: f32 = 32768.0;

/// A triangle wave under noise, in Q15, within three quarters of full scale.
pub static STIMULUS: [i16; LEN] = {
    let (mut samples, mut noise, mut index) = ([0; LEN], 1u32, 0);
    while index < LEN {
        noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let triangle = (index as i16 % 100 - 50).abs() * 640 - 16_000;
        samples[index] = triangle + ((noise >> 16) as i16 >> 2);
        index += 1;
    }
    samples
};

/// The exact output, rounded once to f32, with full scale at 1.
pub static UNIT_OUTPUT: [f32; LEN] = output(1.0);

/// The same in Q15 counts, with the fractions that the fixed-point filter has to round away.
pub static Q15_OUTPUT: [f32; LEN] = output(FULL_SCALE);

const fn output(full_scale: f32) -> [f32; LEN] {
    let (mut output, mut index) = ([0.0; LEN], 0);
    while index < LEN {
        let (mut sum, mut tap) = (0, 0);
        while tap < TAPS.len() && tap <= index {
            sum += TAPS[tap] as i64 * STIMULUS[index - tap] as i64;
            tap += 1;
        }
        output[index] = sum as f32 * (full_scale / FULL_SCALE / FULL_SCALE);
        index += 1;
    }
    output
}
