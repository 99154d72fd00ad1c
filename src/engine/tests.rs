//! Mistakes that no caller can make are refused too.

use super::{Kernels, Op, Request, wideners};
use crate::data::Source;
use crate::format::{DType, Formats};
use crate::outcome::Error;
use crate::rule::{Gate, Tolerance};
use crate::simd::Backend;
use crate::walk::Data;

const LEN: usize = 200;
static ZEROS: [u8; 8 * LEN] = [0; 8 * LEN];

fn zeros(dtype: DType, bytes: usize) -> Source<'static> {
    Source::flat(&ZEROS[..bytes], dtype.format(), LEN)
}

/// Asserts that every final call is refused, given a way to spoil its entry in the table.
macro_rules! assert_all_refused {
    ($data:expr, $backends:expr, |$op:ident| $spoilt:expr) => {
        macro_rules! spoilt {
            ($name:ident) => {
                |formats| {
                    let $op = Kernels::of(formats).$name;
                    $spoilt
                }
            };
        }
        let data = $data;
        for backend in $backends {
            let request = Request::new(&data, &Tolerance::EXACT, backend);
            assert!(
                !request.passes_at_once(spoilt!(scan)) && !request.no_pair_fails(spoilt!(scan))
            );
            let errors = [
                request.check_pairs(spoilt!(scan)).err(),
                request.report(spoilt!(report)).err(),
                request.norms(spoilt!(sum)).err(),
                request
                    .gate(spoilt!(sum_for_gate), Gate::MaxNmse(1.0))
                    .err(),
                request.failure_mask(spoilt!(scan), &mut [0; LEN / 8]).err(),
                request.step_distances(spoilt!(steps), &mut [0; LEN]).err(),
                request.histogram(spoilt!(steps)).err(),
            ];
            assert_eq!(errors, [const { Some(Error::Internal {}) }; 7], "{backend}");
            assert!(
                request
                    .mismatches(spoilt!(scan))
                    .map_or(true, |mut all| all.next().is_some())
            );
        }
    };
}

fn with_kernels() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Reference)
}

#[test]
fn a_source_that_is_shorter_than_its_length() {
    for bytes in [0, 4 * LEN - 1] {
        let data = Data::new(zeros(DType::F32, bytes), zeros(DType::F32, bytes));
        assert_all_refused!(data, Backend::available(), |op| op);
    }
}

#[test]
fn the_route_of_other_types() {
    const OTHERS: Formats = Formats::of::<u8, u8>();
    let data = Data::new(zeros(DType::F32, 4 * LEN), zeros(DType::F32, 4 * LEN));
    assert_all_refused!(data, Backend::available(), |op| Op {
        route: Kernels::of(OTHERS).scan.route,
        ..op
    });
}

#[test]
fn a_conversion_that_is_missing_or_of_another_width() {
    let data = Data::new(zeros(DType::F32, 4 * LEN), zeros(DType::U16, 2 * LEN));
    fn widened_by<W>(mut op: Op<W>, dtype: DType, lane: usize) -> Op<W> {
        op.route.widen[1] = wideners(dtype)[lane];
        op
    }
    assert_all_refused!(data, with_kernels(), |op| widened_by(op, DType::F32, 0));
    assert_all_refused!(data, with_kernels(), |op| widened_by(op, DType::I8, 0));
    assert_all_refused!(data, with_kernels(), |op| widened_by(op, DType::I16, 1));
}

#[test]
#[cfg(feature = "std")]
fn no_more_threads_start_than_have_a_core_and_work() {
    let (cores, least) = (
        std::thread::available_parallelism().unwrap().get(),
        crate::tuning::LEAST_PER_THREAD,
    );
    let threads = |allowed, len| crate::walk::Threads(allowed).for_len(len);
    assert_eq!(threads(usize::MAX, usize::MAX), cores);
    assert_eq!(threads(0, 2 * least), cores.min(2));
    assert_eq!(threads(8, 2 * least - 1), 1);
}
