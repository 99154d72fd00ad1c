//! The stream that gives only a verdict.

use ulpcmp::{Backend, Chunk, DType, Layout, Operand, Tolerance, VerdictAccumulator, check};

const RULE: Tolerance = Tolerance::abs(0.5).saturating();

fn stream() -> VerdictAccumulator<f32, i16> {
    VerdictAccumulator::new(RULE)
}

fn kind(result: Result<(), ulpcmp::Error>) -> &'static str {
    result.unwrap_err().kind()
}

#[test]
fn any_cuts_and_merges_give_what_check_does() {
    let expected: Vec<f32> = (0..300).map(|index| index as f32 * 150.0 + 0.5).collect();
    for failures in [&[][..], &[0], &[299], &[130, 70, 250]] {
        let mut actual: Vec<i16> = expected.iter().map(|&value| value as i16).collect();
        failures.iter().for_each(|&index| actual[index] -= 1);
        let wanted = check(&expected, &actual, RULE);
        assert_eq!(wanted.is_ok(), failures.is_empty());
        for (backend, cut) in
            Backend::available().flat_map(|backend| [1, 64, 299].map(|cut| (backend, cut)))
        {
            let empty = stream().backend(backend);
            let (mut whole, mut merged) = (empty.clone().total_len(300), empty.clone());
            for (expected, actual) in expected.chunks(cut).zip(actual.chunks(cut)) {
                let mut part = empty.clone();
                whole.update(expected, actual).unwrap();
                part.update(expected, actual).unwrap();
                merged.merge(&part).unwrap();
            }
            assert_eq!(
                [whole.check(), merged.check()],
                [wanted.clone(), wanted.clone()]
            );
        }
    }
}

#[test]
fn a_chunk_has_options_of_its_own() {
    let mut stream = stream();
    let chunk = Chunk::new(&[0.0f32, 0.0, 0.0], &[9i16, 2, 3]);
    stream
        .update_chunk(&chunk.mask(&[false, true, true]).bounds(&[0f32, 2.0, 3.0]))
        .unwrap();
    assert_eq!(stream.check(), Ok(()));
    stream
        .update_chunk(&chunk.excuse(&|failure| failure.index() == 3))
        .unwrap();
    assert_eq!(stream.check().unwrap_err().mismatch().unwrap().index(), 4);
}

#[test]
fn a_dropped_refusal_never_becomes_a_pass() {
    let mut uneven = stream();
    let _ = uneven.update(&[1.0], &[1, 2]);
    assert_eq!(kind(uneven.update(&[1.0], &[1])), "length_mismatch");
    assert_eq!(kind(uneven.check()), "length_mismatch");
    assert_eq!(kind(stream().merge(&uneven)), "length_mismatch");

    let mut short = stream().total_len(2);
    short.update(&[1.0], &[1]).unwrap();
    assert_eq!(kind(short.check()), "stream_length");

    let invalid = VerdictAccumulator::<f32, i16>::new(Tolerance::abs(-1.0));
    assert_eq!(kind(invalid.check()), "invalid_parameter");
    assert_eq!(
        kind(stream().merge(&VerdictAccumulator::new(Tolerance::EXACT))),
        "settings_differ"
    );
}

#[test]
fn operands_must_be_of_the_declared_types() {
    let operand = |dtype| Operand::new(dtype, &[1, 200], Layout::new(&[2])).unwrap();
    let mut stream = VerdictAccumulator::of_types(DType::U8, DType::I8, Tolerance::EXACT);
    stream
        .update(&operand(DType::U8), &operand(DType::I8))
        .unwrap();
    assert_eq!(
        stream.check().unwrap_err().mismatch().unwrap().actual(),
        -56.0
    );
    assert_eq!(
        kind(stream.update(&operand(DType::U8), &operand(DType::U8))),
        "settings_differ"
    );
}
