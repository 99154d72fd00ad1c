//! The kernel under test: an FIR filter that works block by block, in f32 or in Q15.

use super::golden::{FULL_SCALE, TAPS};

/// The latest input samples, newest first.
pub type History = [i16; TAPS.len()];

/// An output format, with the arithmetic that gives it.
pub trait Sample: Copy + Default {
    fn convolve(history: &History) -> Self;
}

impl Sample for f32 {
    fn convolve(history: &History) -> Self {
        let unit = |&q15: &i16| f32::from(q15) / FULL_SCALE;
        history
            .iter()
            .zip(&TAPS)
            .map(|(sample, tap)| unit(sample) * unit(tap))
            .sum()
    }
}

impl Sample for i16 {
    fn convolve(history: &History) -> Self {
        let products = history
            .iter()
            .zip(&TAPS)
            .map(|(&sample, &tap)| i32::from(sample) * i32::from(tap));
        let rounded = (products.sum::<i32>() + (1 << 14)) >> 15;
        rounded.clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }
}

#[derive(Default)]
pub struct Fir {
    history: History,
}

impl Fir {
    pub fn process<T: Sample>(&mut self, input: &[i16], output: &mut [T]) {
        for (&sample, output) in input.iter().zip(output) {
            self.history.copy_within(..TAPS.len() - 1, 1);
            self.history[0] = sample;
            *output = T::convolve(&self.history);
        }
    }
}
