//! The diagnosis of a few bugs, from one that ends its search soon to one for which every idea is tried.

use crate::common::{Buffer, Stopwatch, close_f32, noise};
use crate::harness::{ABS_REL, Input};
use ulpcmp::{Comparison, View};

pub fn run(stopwatch: &mut Stopwatch) {
    // In a small array, the samples take most of the time.
    for side in [4096, 64] {
        let len = side * side;
        let (expected, clean) = close_f32(len);
        let bugs: [(&str, &dyn Fn(usize) -> f32); 6] = [
            ("noise", &|i| {
                clean[i] + (noise(i, 2) % 1001) as f32 * 1e-7 - 5e-5
            }),
            ("region", &|i| clean[i] * f32::from(i % side < side - 3)),
            ("scale", &|i| -clean[i]),
            ("axes_swapped", &|i| clean[i % side * side + i / side]),
            ("slice_scale", &|i| clean[i] * (2 + i % side % 7) as f32),
            ("unexplained", &|i| 4.0 * clean[noise(i, 2) as usize % len]),
        ];
        for (kind, bug) in bugs {
            let actual = Buffer::new(len, bug);
            let view = View::new(&actual, &[side, side]).unwrap();
            let comparison = Comparison::new(&*expected, &view).tolerance(ABS_REL);
            let name = format!("{kind}, {side} × {side}");
            Input::new(stopwatch, &name, &expected, &actual).contender("diagnose", |_, _| {
                let best = comparison.diagnose().unwrap().findings().next();
                best.is_some_and(|best| best.cause().name() == kind)
            });
        }
    }
}
