//! Threads against one pass, and when they start and stop.

use crate::common::announce;
use crate::common::dice::Dice;
use crate::common::float_mode::{CAN_FLUSH, flushing};
use crate::common::splitting::{LEAST_FOR_THREADS, assert_threads_are_one_pass};
use crate::property::holds;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};
use ulpcmp::{Budget, Comparison, Mismatch, Tolerance, View};

#[test]
fn threads_change_no_result() {
    holds(6, &assert_threads_are_one_pass);
}

#[test]
fn views_in_the_order_of_memory_give_the_report_of_rows() {
    // The strips that are whole have enough pairs for threads, and some columns are left over.
    const COLUMNS: usize = 2048 + 70;
    let (rows, dice) = (LEAST_FOR_THREADS / 2048 + 3, &mut Dice::seeded(1));
    let (shape, len) = ([rows, COLUMNS], rows * COLUMNS);
    let down_columns = [1, rows as isize];
    // With the most, the report starts again in row-major order.
    for plants in [9, 2000, len / 50] {
        // By rows and by columns. Each kind of pair comes often, so every peak is a tie.
        let (mut expected, mut actual) = (
            [1.0f32; 2].map(|one| vec![one; len]),
            [1.0f32; 2].map(|one| vec![one; len]),
        );
        for _ in 0..plants {
            let (row, column) = (dice.below(rows), dice.below(COLUMNS));
            let pair = dice.pick(&[(1.0, 1.25), (0.0, 0.0), (0.5, 2.0), (8.0, 12.0)]);
            for (order, place) in [row * COLUMNS + column, column * rows + row]
                .into_iter()
                .enumerate()
            {
                (expected[order][place], actual[order][place]) = pair;
            }
        }
        let [expected, actual] = [&expected, &actual].map(|[by_rows, by_columns]| {
            [
                View::new(by_rows, &shape).unwrap(),
                View::strided(by_columns, &shape, &down_columns).unwrap(),
            ]
        });
        let results = |[e, a]: [usize; 2], threads| {
            let comparison = Comparison::new(&expected[e], &actual[a])
                .tolerance(Tolerance::abs(0.5).or_ulp_error(1.0))
                .threads(threads);
            let budget = Budget::count(5, Tolerance::abs(2.0));
            (
                comparison.check(),
                comparison.budget(budget).report().unwrap(),
            )
        };
        let wanted = results([0, 0], 1);
        for orders in [[1, 1], [0, 1], [1, 0]] {
            assert_eq!(results(orders, 2), wanted, "{plants} plants, {orders:?}");
        }
    }
}

/// Ones, with a two at every multiple of `spacing` but the first.
fn spoilt(len: usize, spacing: usize) -> Vec<f32> {
    let mut values = vec![1.0; len];
    values
        .iter_mut()
        .step_by(spacing)
        .skip(1)
        .for_each(|value| *value = 2.0);
    values
}

fn assert_all_failures_are_found() {
    const SPACING: usize = 300_007;
    let actual = spoilt(LEAST_FOR_THREADS + 5, SPACING);
    let expected = View::repeat(&1.0f32, &[actual.len()]).unwrap();
    let comparison = Comparison::new(&expected, &actual).threads(2);
    let first = comparison.check().unwrap_err().mismatch().unwrap();
    assert_eq!(first.index(), SPACING as u64);
    let count = (actual.len() / SPACING) as u64;
    assert_eq!(comparison.report().unwrap().failures(), count);
    assert_eq!(comparison.norms().unwrap().diff().l1(), count as f64);
    assert_eq!(
        comparison.failure_mask(&mut vec![0; actual.len().div_ceil(8)]),
        Ok(count)
    );
}

#[test]
fn check_gives_the_first_of_failures_on_several_threads() {
    assert_all_failures_are_found();
}

#[test]
fn the_work_is_done_when_no_thread_can_start() {
    const NAME: &str = "threads::the_work_is_done_when_no_thread_can_start";
    let stack = (usize::MAX / 8 * 7).to_string();
    if std::env::var("RUST_MIN_STACK").is_ok_and(|size| size == stack) {
        assert!(thread::Builder::new().spawn(|| ()).is_err());
        return assert_all_failures_are_found();
    }
    let child = Command::new(std::env::current_exe().unwrap())
        .args([NAME, "--exact", "--test-threads=1"])
        .env("RUST_MIN_STACK", stack)
        .output()
        .unwrap();
    let passed = String::from_utf8_lossy(&child.stdout).contains("1 passed");
    assert!(child.status.success() && passed, "{child:?}");
}

/// Whether a predicate is asked on another thread. From the middle of the array on, the caller's
/// thread waits for that, for as long as `patience`.
fn uses_another_thread(len: usize, patience: Duration) -> bool {
    let (caller, seen, start) = (
        thread::current().id(),
        AtomicBool::new(false),
        Instant::now(),
    );
    let watch = |failure: &Mismatch| {
        seen.fetch_or(thread::current().id() != caller, Relaxed);
        while failure.index() > len as u64 / 2 && !seen.load(Relaxed) && start.elapsed() < patience
        {
            thread::yield_now();
        }
        true
    };
    let expected = View::repeat(&1.0f32, &[len]).unwrap();
    assert!(
        Comparison::new(&expected, &spoilt(len, 1000))
            .excuse(&watch)
            .threads(8)
            .all_close()
    );
    seen.into_inner()
}

fn cores() -> usize {
    thread::available_parallelism().unwrap().get()
}

#[test]
fn only_large_arrays_leave_the_calling_thread() {
    assert!(!uses_another_thread(
        LEAST_FOR_THREADS - 1,
        Duration::from_millis(50)
    ));
    if cores() == 1 {
        return announce("SKIPPED: no thread starts on a single core");
    }
    assert!(uses_another_thread(
        LEAST_FOR_THREADS,
        Duration::from_secs(60)
    ));
}

#[test]
fn a_failure_stops_the_other_threads() {
    const LEN: usize = 1 << 30;
    const FAILURE: u64 = 300_000;
    let furthest = AtomicU64::new(0);
    let excuse_all_but_one = |failure: &Mismatch| {
        furthest.fetch_max(failure.index(), Relaxed);
        failure.index() != FAILURE
    };
    let (expected, actual) = (
        View::repeat(&1u8, &[LEN]).unwrap(),
        View::repeat(&2u8, &[LEN]).unwrap(),
    );
    let verdict = Comparison::new(&expected, &actual)
        .excuse(&excuse_all_but_one)
        .threads(3)
        .check();
    assert_eq!(verdict.unwrap_err().mismatch().unwrap().index(), FAILURE);
    assert!(furthest.into_inner() < LEN as u64 / 2);
}

#[test]
fn a_predicate_that_panics_stops_the_other_threads() {
    const LEN: usize = 1 << 30;
    if cores() == 1 {
        return announce("SKIPPED: no thread starts on a single core");
    }
    let [expected, actual] = [&1u8, &2].map(|value| View::repeat(value, &[LEN]).unwrap());
    let caller = thread::current().id();
    for caller_panics in [true, false] {
        let furthest = AtomicU64::new(0);
        let predicate = |failure: &Mismatch| {
            furthest.fetch_max(failure.index(), Relaxed);
            // The caller works alone at first.
            let has_company = failure.index() > LEAST_FOR_THREADS as u64 / 8;
            if has_company && (thread::current().id() == caller) == caller_panics {
                resume_unwind(Box::new("on purpose"));
            }
            true
        };
        let comparison = Comparison::new(&expected, &actual)
            .excuse(&predicate)
            .threads(2);
        let panic = catch_unwind(AssertUnwindSafe(|| comparison.report())).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"on purpose"));
        assert!(furthest.into_inner() < LEN as u64 / 2);
    }
}

#[test]
fn threads_do_not_inherit_flush_to_zero() {
    if !CAN_FLUSH {
        return announce("SKIPPED: the tests cannot set flush-to-zero on this architecture");
    }
    let tiny = [f32::from_bits(1), f32::from_bits(3)];
    let [expected, actual] = tiny
        .each_ref()
        .map(|value| View::repeat(value, &[LEAST_FOR_THREADS]).unwrap());
    let comparison = Comparison::new(&expected, &actual)
        .tolerance(Tolerance::abs(0.0))
        .threads(2);
    flushing(&mut || {
        assert_eq!(
            comparison.report().unwrap().failures(),
            LEAST_FOR_THREADS as u64
        )
    });
}
