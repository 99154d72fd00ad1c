//! The built command, on files that each test writes.

mod bad_files;
mod bounds;
mod containers;
mod defaults;
mod files;
mod folders;
mod formats;
mod integers;
mod layers;
mod log;
mod options;
mod output;
mod scales;
mod text;
mod text_forms;
mod tiles;
mod types;

use files::{Folder, floats, npy};

const PASSED: i32 = 0;
const FAILED: i32 = 1;
const REFUSED: i32 = 2;

/// Values without a pattern, none of which is near zero.
fn signal(len: usize) -> Vec<f32> {
    (0..len)
        .map(|index| ((index * index % 10007) as f32).sin() + 1.5)
        .collect()
}

fn f32_npy(shape: &[usize], values: &[f32]) -> Vec<u8> {
    npy("<f4", shape, &floats(values))
}
