//! A heartbeat changes no result, and can end any long call.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use ulpcmp::{Accumulator, BoundForm, Chunk, Comparison, Gate, Tolerance, View};

const SHAPE: [usize; 2] = [5, 1 << 18];
const LEN: usize = SHAPE[0] * SHAPE[1];

/// Only the last pair fails.
fn arrays() -> [Vec<f32>; 2] {
    let expected = Vec::from_iter((0..LEN).map(|index| index as f32));
    let mut actual = expected.clone();
    actual[LEN - 1] = 0.0;
    [expected, actual]
}

#[test]
fn the_pieces_between_beats_give_the_same_results() {
    let [expected, actual] = arrays();
    let plain = Comparison::new(&expected, &actual);
    let beating = plain.heartbeat(|| {});
    assert_eq!(beating.check(), plain.check());
    assert_eq!(beating.report(), plain.report());
    assert_eq!(beating.norms(), plain.norms());
    assert_eq!(beating.failure_mask(&mut vec![0; LEN / 8]), Ok(1));
}

#[test]
fn each_call_beats_and_can_be_ended() {
    static BEATS: AtomicUsize = AtomicUsize::new(0);
    fn end_at_the_fifth() {
        if BEATS.fetch_add(1, Relaxed) == 4 {
            resume_unwind(Box::new("ended"));
        }
    }

    let [expected, actual] = arrays();
    let view = View::new(&expected, &SHAPE).unwrap();
    let comparison = Comparison::new(&view, &actual).heartbeat(end_at_the_fifth);
    let chunk = Chunk::new(&expected, &actual).heartbeat(end_at_the_fifth);
    let mut stream = Accumulator::<f32, f32>::new(Tolerance::ANY_FINITE);
    let calls: [&mut dyn FnMut(); 9] = [
        &mut || _ = comparison.check(),
        &mut || _ = comparison.report(),
        &mut || _ = comparison.norms(),
        &mut || _ = comparison.histogram(),
        &mut || _ = comparison.tightest(BoundForm::Abs),
        &mut || _ = comparison.failure_mask(&mut vec![0; LEN / 8]),
        &mut || _ = comparison.error_map([0, 1], [1, 1], &mut [Default::default()]),
        &mut || _ = comparison.each_slice(0).gate(Gate::MinCosine(0.5)),
        &mut || _ = stream.update_chunk(&chunk),
    ];
    for (number, call) in calls.into_iter().enumerate() {
        BEATS.store(0, Relaxed);
        assert!(catch_unwind(AssertUnwindSafe(call)).is_err(), "{number}");
    }
    assert_eq!(stream.check().unwrap_err().kind(), "interrupted");
}
