//! No call needs more than 96 KiB of stack. One that does ends this program.

use ulpcmp::{
    BoundForm, Budget, Chunk, DType, Dynamic, Gate, Input, Layout, MapCell, Operand,
    OutcomeAccumulator, Rules, Scaled, Tolerance,
};

const SHAPE: [usize; 2] = [40, 1024];
const LEN: usize = SHAPE[0] * SHAPE[1];

fn bytes(dtype: DType, seed: usize) -> Vec<u8> {
    let byte = |index: usize| (index * index / seed % 61 + 16) as u8;
    Vec::from_iter((0..LEN * dtype.bits() as usize / 8).map(byte))
}

fn transposed(dtype: DType, bytes: &[u8]) -> Operand<'_> {
    Operand::new(
        dtype,
        bytes,
        Layout::new(&SHAPE).strides(&[1, SHAPE[0] as isize]),
    )
    .unwrap()
}

/// The arguments stay on the caller's stack.
fn on_small_thread<T: Send>(call: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(96 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, call).unwrap().join().unwrap())
}

fn every_call(expected: Operand, actual: &(dyn Input<Dynamic> + Sync), is_real: bool) {
    let (bounds, mask) = (vec![1e-9f64; LEN], vec![true; LEN]);
    let plain = Chunk::new(&expected, actual);
    for (chunk, has_options) in [(plain, false), (plain.bounds(&bounds).mask(&mask), true)] {
        let mut rules = Rules::new(Tolerance::abs(1e-9));
        rules.has_default_check = true;
        rules.set_gate(Gate::MaxL2Ratio(2.0));
        if has_options {
            rules.budget = Some(Budget::count(3, Tolerance::ulps(2)));
            rules.ignore_below = is_real.then_some(-1e3);
        }
        let mut stream = OutcomeAccumulator::new(&rules, &chunk, Some(actual), Some(&SHAPE));
        on_small_thread(|| stream.update(&[0, 0], &chunk, Some(actual)).unwrap());
        assert!(!on_small_thread(|| stream.outcome().unwrap().passed()));

        rules.each_slice = Some(0);
        if is_real {
            rules.set_gate(Gate::MinPearson(0.5));
        }
        let error = on_small_thread(|| rules.check(&chunk, Some(actual)).unwrap_err());
        assert!(error.is_failure());
        let outcome = on_small_thread(|| Box::new(rules.run(&chunk, Some(actual)).unwrap()));
        let comparison = rules.comparison(&chunk);
        assert!(on_small_thread(|| outcome.diagnose(&comparison).unwrap().findings().count()) > 0);
        on_small_thread(|| {
            assert!(comparison.failure_mask(&mut vec![0; LEN / 8]).unwrap() > 0);
            assert!(comparison.histogram().is_ok() && comparison.tightest(BoundForm::Abs).is_ok());
            let cells = &mut [MapCell::default(); 4];
            assert!(comparison.error_map([0, 1], [2, 2], cells).is_ok());
        });
    }
}

#[test]
fn every_call_fits_a_small_thread() {
    use DType::{Bf16, C128, F32, F64, I8, I32};
    for types in [
        [F32, F32],
        [F64, F64],
        [F32, Bf16],
        [F32, I8],
        [F64, I32],
        [C128, C128],
    ] {
        let bytes = [bytes(types[0], 3), bytes(types[1], 7)];
        let [expected, actual] = [0, 1].map(|side| transposed(types[side], &bytes[side]));
        let scales = [0.5f32.to_le_bytes(); SHAPE[1]];
        let scales = Operand::new(F32, scales.as_flattened(), Layout::new(&[1, SHAPE[1]])).unwrap();
        match Scaled::blocks(&actual, &[SHAPE[0], 1], &scales) {
            Ok(scaled) => every_call(expected, &scaled.zero_point(1).unwrap(), true),
            Err(_) => every_call(expected, &actual, types[0] != C128),
        }
    }
}
