//! The diagnosis of each kind of bug, beside a report of the same arrays.

use crate::common::{Buffer, LEN, close_f32, noise};
use crate::formats::ABS_REL;
use crate::harness::{Input, Timer};
use ulpcmp::{Comparison, View, bf16};

const ROW: usize = 256;
const ROWS: usize = LEN / ROW;

pub fn run(timer: &mut dyn Timer) {
    let (expected, clean) = close_f32(LEN);
    let zero_if = |is_hit: bool, i: usize| if is_hit { 0.0 } else { clean[i] };
    let bugs: [(&str, &dyn Fn(usize) -> f32); 9] = [
        ("scale", &|i| -clean[i]),
        ("shift", &|i| clean[(i + ROW) % LEN]),
        ("axes_swapped", &|i| clean[i % ROWS * ROW + i / ROWS]),
        ("clamped", &|i| clean[i].clamp(-3.0, 3.0)),
        ("narrowed", &|i| bf16::from_f32(clean[i]).to_f32()),
        ("region", &|i| zero_if(i % ROW >= ROW - 3, i)),
        ("periodic", &|i| zero_if(i % 16 == 7, i)),
        ("noise", &|i| {
            clean[i] + (noise(i, 2) % 1001) as f32 * 1e-7 - 5e-5
        }),
        ("unexplained", &|i| clean[noise(i, 2) as usize % LEN]),
    ];
    for (kind, bug) in bugs {
        let actual = Buffer::new(LEN, bug);
        let view = View::new(&actual, &[ROWS, ROW]).unwrap();
        let comparison = Comparison::new(&*expected, &view).tolerance(ABS_REL);
        let mut input = Input::new(timer, &format!("a bug that is {kind}"), &expected, &actual);
        input.ours("report", comparison, |it| !it.report().unwrap().passed());
        input.ours("diagnose", comparison, |it| {
            let best = it.diagnose().unwrap().findings().next();
            best.is_some_and(|best| best.cause().name() == kind)
        });
    }
}
