//! As `memory`, for the diagnosis. In that image, its calls would change what is inlined into the others.

#![no_std]
#![no_main]

use core::hint::black_box;
use ulpcmp::{Comparison, View};

images::exit_on_panic!();

#[cortex_m_rt::entry]
fn main() -> ! {
    let expected: [f32; 600] = core::array::from_fn(|index| (index * index % 101) as f32);
    let expected_view = View::strided(&expected, &[20, 30], &[1, 20]).unwrap();
    let deepest = [
        |e| 2.0 * e,
        |e| e + 0.5,
        |e| f32::min(e, 50.0),
        |_| f32::NAN,
    ]
    .map(|bug: fn(f32) -> f32| {
        let actual = expected.map(bug);
        let comparisons = [
            Comparison::new(&expected, &actual),
            Comparison::new(&expected_view, &actual),
        ];
        images::stack_used_by(&mut || {
            for comparison in &comparisons {
                assert!(black_box(&comparison.diagnose()).is_ok());
            }
        })
    });
    let bytes = deepest.into_iter().max().unwrap();
    semihosting::println!("stack of the diagnosis, `diagnose` on f32: {bytes}");
    semihosting::process::exit(0)
}
