//! The diagnosis of each kind of bug, beside a report of the same arrays.

use crate::common::{Buffer, LEN, close_f32, noise};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{Comparison, View, bf16};

pub fn run(timer: &mut dyn Timer) {
    // A report has little to do in a small array, while the samples are as large as ever.
    for (label, [rows, row]) in [("", [LEN / 256, 256]), (", 16 × 32", [16, 32])] {
        let len = rows * row;
        let (expected, clean) = close_f32(len);
        let zero_if = |is_hit: bool, i: usize| if is_hit { 0.0 } else { clean[i] };
        let bugs: [(&str, &dyn Fn(usize) -> f32); 11] = [
            ("scale", &|i| -clean[i]),
            ("shift", &|i| clean[(i + row) % len]),
            ("axes_swapped", &|i| clean[i % rows * row + i / rows]),
            ("neighbours_swapped", &|i| clean[i ^ 1]),
            ("clamped", &|i| clean[i].clamp(-2.5, 2.5)),
            ("narrowed", &|i| bf16::from_f32(clean[i]).to_f32()),
            ("region", &|i| zero_if(i % row >= row - 3, i)),
            ("periodic", &|i| zero_if(i % 16 == 7, i)),
            // Only a few pairs fail, so the report is at its fastest.
            ("constant", &|i| {
                zero_if([3, len / 3, len - 9].contains(&i), i)
            }),
            ("noise", &|i| {
                clean[i] + (noise(i, 2) % 1001) as f32 * 1e-7 - 5e-5
            }),
            ("unexplained", &|i| clean[noise(i, 2) as usize % len]),
        ];
        for (kind, bug) in bugs {
            let actual = Buffer::new(len, bug);
            let view = View::new(&actual, &[rows, row]).unwrap();
            let comparison = Comparison::new(&*expected, &view).tolerance(ABS_REL);
            let name = format!("planted: {kind}{label}");
            let mut input = Input::new(timer, &name, &expected, &actual);
            input.ours("report", comparison, |it| !it.report().unwrap().passed());
            input.ours("diagnose", comparison, |it| {
                let best = it.diagnose().unwrap().findings().next();
                best.is_some_and(|best| best.cause().name() == kind)
            });
        }
    }
}
