//! Each preset on passing f32 pairs that differ by 0 to 2 steps, beside the read time.

mod common;

use common::{LEN, Stopwatch, close_f32, read_both};
use std::hint::black_box;
use ulpcmp::compat::onednn::Compare;
use ulpcmp::compat::opencl::{Delta, Operation};
use ulpcmp::compat::{kokkos, ngraph, niutrans};

fn main() {
    let (stopwatch, (expected, actual)) = (&mut Stopwatch::from_args(), close_f32(LEN));
    stopwatch.section = "presets";
    let mut time = |name, is_right: &mut dyn FnMut(&[f32], &[f32]) -> bool| {
        stopwatch.time("presets", LEN, name, &mut |repeats| {
            (0..repeats).for_each(|_| assert!(is_right(black_box(&expected), black_box(&actual))));
        });
    };
    time("read", &mut read_both);
    for (name, by_norm) in [("oneDNN", false), ("oneDNN, norm mode", true)] {
        let compare = Compare::default().threshold(1e-6).norm_mode(by_norm);
        time(name, &mut |e, a| compare.run(e, a).unwrap().accepted());
    }
    time("nGraph", &mut |e, a| {
        ngraph::Closeness::default().all_close_f(e, a).is_ok()
    });
    let four_ulps = Operation::default().ulp(4.0);
    time("OpenCL", &mut |e, a| {
        four_ulps.floats(e, a, Delta::default()).check().is_ok()
    });
    time("Kokkos", &mut |e, a| {
        kokkos::Comparison::new(e, a).rel_diff().is_ok()
    });
    let mask = &mut vec![f32::NAN; LEN];
    time("NiuTrans", &mut |e, a| {
        niutrans::Relation::equal().mask_into(e, a, mask).is_ok()
            && mask[0] == f32::from(e[0] == a[0])
    });
}
