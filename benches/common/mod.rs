//! What the benchmarks share: their data, the read time, and the stopwatch.

mod read;
mod stopwatch;

pub use read::read_both;
pub use stopwatch::Stopwatch;

use std::ops::Deref;

/// The length of most benchmarks: two f32 arrays of it fit a core's L2 cache.
pub const LEN: usize = 32_768;

/// A number that looks random, from an index and a stream (SplitMix64).
pub fn noise(index: usize, stream: u64) -> u64 {
    let mut x = (index as u64 + 1 + (stream << 40)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A bell-shaped value within ±4 that is never zero: the sum of four uniform ones.
pub fn bell(index: usize) -> f64 {
    let bits = noise(index, 0);
    let sum: u64 = (0..4).map(|part| bits >> (16 * part) & 0xffff).sum();
    (sum as f64 - 131_070.3) / 32_768.0
}

/// The steps, 0 to 2, by which an actual value lies further from zero than its reference.
pub fn drift(index: usize) -> u8 {
    (noise(index, 1) % 3) as u8
}

/// Bell-shaped expected values, and actual ones that differ by 0 to 2 steps.
pub fn close_f32(len: usize) -> (Buffer<f32>, Buffer<f32>) {
    let expected = Buffer::new(len, |i| bell(i) as f32);
    let actual = Buffer::new(len, |i| {
        f32::from_bits(expected[i].to_bits() + u32::from(drift(i)))
    });
    (expected, actual)
}

/// An array that starts on a cache line, where reading is fastest.
pub struct Buffer<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub fn new(len: usize, value: impl Fn(usize) -> T) -> Self {
        let mut values = Vec::<T>::with_capacity(len + 64);
        let start = values.as_ptr().align_offset(64);
        values.resize(start, T::default());
        values.extend((0..len).map(value));
        Self { values, start }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}
