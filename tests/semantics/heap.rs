//! Nothing allocates, short of starting a thread, and the further ideas of the diagnosis.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::io::Write;
use ulpcmp::{
    Accumulator, Backend, Budget, Comparison, Gate, Mismatch, NormAccumulator, Tolerance, View,
    bf16,
};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn no_call_uses_the_heap() {
    const LEN: usize = 50 * 60;
    let expected: Vec<_> = (0..LEN).map(|index| index as f32).collect();
    let stored: Vec<_> = expected
        .iter()
        .map(|&value| bf16::from_f32(value))
        .collect();
    let (mut steps, mut text) = (vec![0; LEN], vec![0; 4096]);
    let excuse = |failure: &Mismatch| failure.index() < 9;

    let before = ALLOCATIONS.get();
    for backend in Backend::available() {
        let actual = View::strided(&stored, &[50, 60], &[1, 50]).unwrap();
        let comparison = Comparison::new(&expected, &actual)
            .backend(backend)
            .mask_bits(&[0xef; LEN / 8])
            .bounds(&[0.5; LEN])
            .excuse(&excuse)
            .budget(Budget::count(1, Tolerance::abs(1.0)))
            .min_compared(1);
        #[cfg(feature = "std")]
        let comparison = comparison.threads(0);
        let (report, norms) = (comparison.report().unwrap(), comparison.norms().unwrap());
        assert_eq!(
            comparison.mismatches().unwrap().count() as u64,
            report.failures()
        );
        assert_eq!(
            comparison.failure_mask(&mut [0; LEN / 8]),
            Ok(report.failures())
        );
        comparison.step_distances(&mut steps).unwrap();
        let gating = comparison.ignore_below(-9.0).each_slice(1);
        assert!(gating.gate(Gate::MinPearson(1.0)).unwrap_err().is_failure());
        assert!(comparison.tightest(ulpcmp::BoundForm::Abs).is_ok());
        assert!(cfg!(feature = "std") || comparison.diagnose().is_ok());
        let (error, gate) = (
            comparison.check().unwrap_err(),
            comparison.gate(Gate::MaxNmse(0.0)).unwrap_err(),
        );
        write!(
            &mut text[..],
            "{report}{norms}{error}{gate}{}",
            comparison.histogram().unwrap()
        )
        .unwrap();

        let mut reports = Accumulator::new(Tolerance::EXACT).backend(backend);
        let mut norms = NormAccumulator::new().backend(backend);
        reports
            .update(&expected, &stored)
            .and(norms.update(&expected, &stored))
            .unwrap();
        reports
            .merge(&reports.clone())
            .and(norms.merge(&norms.clone()))
            .unwrap();
        assert!(reports.report().unwrap().passed() && norms.norms().is_ok());
    }
    assert!(ulpcmp::all_close(&expected, &stored, Tolerance::EXACT));

    let mask =
        ulpcmp::Operand::new("bool".parse().unwrap(), &[0, 9], ulpcmp::Layout::new(&[2])).unwrap();
    assert!(ulpcmp::all_close(&mask, &mask, "abs=0.5".parse().unwrap()));
    write!(
        &mut text[..],
        "{}",
        "abs=x".parse::<Tolerance>().unwrap_err()
    )
    .unwrap();
    assert_eq!(ALLOCATIONS.get(), before);

    drop(black_box(Box::new(0)));
    assert_eq!(ALLOCATIONS.get(), before + 1, "the count does not work");
}
