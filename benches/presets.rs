//! Each preset beside the read floor, on passing f32 pairs that differ by 0 to 2 steps.

mod common;

use common::{Buffer, LEN, close_f32, read_floor};
use std::hint::black_box;
use ulpcmp::compat::{kokkos, ngraph, niutrans, onednn, opencl};

fn main() {
    let (expected, actual) = close_f32(LEN);
    let mut criterion = common::criterion();
    let mut group = criterion.benchmark_group("presets");
    let mut bench = |id: &str, passes: &mut dyn FnMut(&[f32], &[f32]) -> bool| {
        group.bench_function(id, |bencher| {
            bencher.iter(|| assert!(passes(black_box(&expected), black_box(&actual)), "{id}"))
        });
    };

    bench("floor", &mut |e, a| read_floor(e, a));
    let point = onednn::Compare::default().threshold(1e-6);
    for (id, compare) in [
        ("onednn_point", point),
        ("onednn_norm", point.norm_mode(true)),
    ] {
        bench(id, &mut |e, a| {
            compare
                .run(e, a)
                .is_ok_and(|outcome| outcome.state() == onednn::State::Passed)
        });
    }
    bench("ngraph", &mut |e, a| {
        ngraph::Closeness::default().all_close_f(e, a).is_ok()
    });
    let operation = opencl::Operation::default().ulp(4.0);
    bench("opencl", &mut |e, a| {
        operation
            .floats(e, a, opencl::Delta::default())
            .check()
            .is_ok()
    });
    bench("kokkos", &mut |e, a| {
        kokkos::Comparison::new(e, a).check(1e-6).is_ok()
    });

    // Aligned as the inputs are.
    let mut room = vec![f32::NAN; LEN + 16];
    let start = room.as_ptr().align_offset(64);
    let (mask, equal) = (&mut room[start..][..LEN], niutrans::Relation::equal());
    equal.mask_into(&*expected, &*actual, mask).unwrap();
    assert_eq!(
        *mask,
        *Buffer::new(LEN, |i| f32::from(common::drift(i) == 0))
    );
    bench("niutrans", &mut |e, a| {
        equal.mask_into(e, a, black_box(mask)).is_ok()
    });

    group.finish();
    criterion.final_summary();
}
