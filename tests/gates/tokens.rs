//! The loose limit on each token, beside the gates on the whole.

use ulpcmp::{Backend, Chunk, Error, Gate, OutcomeAccumulator, Rules, Tolerance, View};

const SHAPE: [usize; 2] = [64, 32];

/// The first token is 500 times as large as the others, and the last is nearly dead.
fn layer() -> Vec<f32> {
    let size = |token| match token {
        0 => 90.0,
        63 => 1e-6,
        _ => 0.18,
    };
    Vec::from_iter((0..64 * 32).map(|index| size(index / 32) * [1.0, -1.0][index % 2]))
}

/// The verdict with one token scaled, which must be the same on each back end, in a stream, and without a report.
fn verdict(token: usize, factor: f32, limit: f64) -> Result<(), Error> {
    let (expected, mut actual) = (layer(), layer());
    actual[32 * token..][..32]
        .iter_mut()
        .for_each(|it| *it *= factor);
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    (rules.each_slice, rules.slices_are_tokens) = (Some(0), true);
    rules.set_gate(Gate::MaxRelL2(limit));
    let view = View::new(&expected, &SHAPE).unwrap();
    let whole = Chunk::new(&view, &actual);
    let verdict = rules.check(&whole, None);
    for backend in Backend::available() {
        rules.backend = backend;
        assert_eq!(rules.run(&whole, None).unwrap().check(), verdict);
    }
    if cfg!(feature = "std") {
        let mut stream = OutcomeAccumulator::new(&rules, &whole, None, None);
        for (expected, actual) in expected.chunks(128).zip(actual.chunks(128)) {
            let view = View::new(expected, &[4, 32]).unwrap();
            stream
                .update(&[], &Chunk::new(&view, actual), None)
                .unwrap();
        }
        assert_eq!(stream.outcome().unwrap().check(), verdict);
    }
    verdict
}

#[test]
fn a_huge_token_hides_no_other() {
    let Err(Error::SlicesFailed {
        gate,
        slices,
        failed,
        worst,
        measured,
        ..
    }) = verdict(9, 0.0, 0.02)
    else {
        panic!("a token of zeros must fail");
    };
    assert_eq!(
        (gate, slices, failed, worst, measured),
        (Gate::MaxRelL2(0.125), 64, 1, 9, 1.0)
    );
    assert!(matches!(
        verdict(0, 1.03125, 0.02),
        Err(Error::GateFailed { .. })
    ));
}

#[test]
fn a_token_may_be_further_off_than_the_whole() {
    // The mean |e| is 1.58, so errors below 0.099 are negligible.
    assert_eq!(verdict(9, 1.5, 0.02), Ok(()));
    assert_eq!(verdict(63, 0.0, 0.02), Ok(()));
    assert!(verdict(9, 4.0, 0.25).is_err());
    assert_eq!(verdict(0, 1.25, 0.26), Ok(()));
}
