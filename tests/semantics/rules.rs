//! One call from rules to outcome gives the same for arrays, streams and their stored parts.

use ulpcmp::{Chunk, Error, Gate, Input, OutcomeAccumulator, Rules, Tolerance, View};

fn gated(gate: Gate) -> Rules {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(gate);
    rules
}

/// The kind of the verdict, on which the arrays and streams of several cuts agree.
#[track_caller]
fn verdict(
    rules: &Rules,
    expected: &[f32],
    actual: &[f32],
    trusted: Option<&[f32]>,
) -> Result<(), &'static str> {
    let kind = |verdict: Result<(), Error>| verdict.map_err(|error| error.kind());
    let (whole, baseline) = (
        &Chunk::new(expected, actual),
        trusted.as_ref().map(|side| side as &dyn Input<f32>),
    );
    let wanted = kind(rules.check(whole, baseline));
    assert_eq!(
        kind(
            rules
                .run(whole, baseline)
                .and_then(|outcome| outcome.check())
        ),
        wanted
    );

    for len in [1, 50, expected.len()] {
        let empty = OutcomeAccumulator::new(rules, whole, baseline, None);
        let (mut stream, mut merged) = (empty.clone(), empty.clone());
        for start in (0..expected.len()).step_by(len) {
            let range = start..expected.len().min(start + len);
            let trusted = trusted.map(|side| &side[range.clone()]);
            let baseline = trusted.as_ref().map(|side| side as &dyn Input<f32>);
            let (chunk, mut part) = (
                &Chunk::new(&expected[range.clone()], &actual[range]),
                empty.clone(),
            );
            stream
                .update(&[], chunk, baseline)
                .and(part.update(&[], chunk, baseline))
                .unwrap();
            let mut frames = Vec::new();
            part.encode(&mut |frame| frames.push(frame.to_vec()))
                .unwrap();
            let stored = OutcomeAccumulator::decode(
                rules,
                &Vec::from_iter(frames.iter().map(Vec::as_slice)),
            );
            merged.merge(&stored.unwrap()).unwrap();
        }
        for stream in [stream, merged] {
            assert_eq!(
                kind(stream.outcome().and_then(|outcome| outcome.check())),
                wanted,
                "chunks of {len}"
            );
        }
    }
    wanted
}

/// Causal attention scores, times `factor`.
fn scores(mask: f32, factor: f32) -> Vec<f32> {
    let score = |index: usize| match index % 16 > index / 16 {
        true => mask,
        false => factor * 3.0 * (index as f32).sin(),
    };
    Vec::from_iter((0..256).map(score))
}

#[test]
fn each_gate_holds_for_the_scores_beside_a_mask() {
    for mask in [-100.0, -1e4, -3e4, -1e9, f32::MIN] {
        let [expected, close, flipped] = [1.0, 1.001, -1.0].map(|factor| scores(mask, factor));
        for gate in [
            Gate::MaxRelL2(0.05),
            Gate::MaxRelLinf(0.1),
            Gate::MinSnrDb(20.0),
            Gate::MinCosine(0.99),
        ] {
            assert_eq!(
                verdict(&gated(gate), &expected, &close, None),
                Ok(()),
                "{mask} {gate:?}"
            );
            assert_eq!(
                verdict(&gated(gate), &expected, &flipped, None),
                Err("gate_failed"),
                "{mask} {gate:?}"
            );
        }
    }
}

#[test]
fn and_beside_two_masks_of_very_different_sizes() {
    for masks in [[-3e4, -1e9], [f32::MIN, -1e4]] {
        let [expected, close, flipped] =
            [1.0, 1.001, -1.0].map(|factor| masks.map(|mask| scores(mask, factor)).concat());
        let rules = &gated(Gate::MaxRelL2(0.05));
        assert_eq!(verdict(rules, &expected, &close, None), Ok(()));
        assert_eq!(
            verdict(rules, &expected, &flipped, None),
            Err("gate_failed")
        );
    }
}

#[test]
fn and_where_the_chunks_of_a_stream_have_masks_of_different_sizes() {
    // Each mask fills five chunks of 50. With the smaller alone, a stream would cut elsewhere, or not at all.
    for (masks, peak) in [
        ([-120.0, -60.0], 1.0),
        ([-3000.0, -1000.0], 130.0),
        ([-3000.0, -1000.0], 300.0),
    ] {
        for masks in [masks, [masks[1], masks[0]]] {
            let [expected, close, flipped] = [1.0, 1.001, -1.0].map(|factor| {
                let value = |index: usize| match index % 50 {
                    0 => factor * peak,
                    1..25 => factor * (index as f32).sin(),
                    _ => masks[index / 250],
                };
                Vec::from_iter((0..500).map(value))
            });
            let rules = &gated(Gate::MaxRelL2(0.1));
            assert_eq!(verdict(rules, &expected, &close, None), Ok(()));
            assert_eq!(
                verdict(rules, &expected, &flipped, None),
                Err("gate_failed"),
                "{masks:?}"
            );
        }
    }
}

#[test]
fn a_ramp_has_no_huge_values_in_a_stream_either() {
    let expected = Vec::from_iter((0..5000).map(|index| index as f32));
    let actual = Vec::from_iter(expected.iter().map(|value| value + 5.0));
    assert_eq!(
        verdict(&gated(Gate::MaxRelL2(0.01)), &expected, &actual, None),
        Ok(())
    );
}

#[test]
fn so_do_slices_and_the_correlation() {
    let [all, close, flipped] = [1.0, 1.001, -1.0].map(|factor| scores(-3e4, factor));
    let expected = View::new(&all[16..240], &[14, 16]).unwrap();
    let mut each_row = gated(Gate::MaxRelL2(0.05));
    each_row.each_slice = Some(-2);
    for rules in [each_row, gated(Gate::MinPearson(0.99))] {
        let check = |actual: &[f32]| rules.check(&Chunk::new(&expected, &actual[16..240]), None);
        assert_eq!(check(&close), Ok(()));
        assert!(check(&flipped).unwrap_err().to_string().contains("huge"));

        // In a stream, the huge values first come with its second chunk.
        let like = &Chunk::new(&expected, &expected);
        let mut stream = OutcomeAccumulator::new(&rules, like, None, None);
        for row in (1..16).rev() {
            let [expected, actual] = [&all, if row == 15 { &all } else { &flipped }]
                .map(|side| View::new(&side[16 * row..][..16], &[1, 16]).unwrap());
            let _ = stream.update(&[], &Chunk::new(&expected, &actual), None);
        }
        let error = stream
            .outcome()
            .and_then(|outcome| outcome.check())
            .unwrap_err();
        assert!(error.to_string().contains(if cfg!(feature = "std") {
            "huge"
        } else {
            "the feature std"
        }));
    }
}

#[test]
fn a_baseline_that_rounds_the_mask_hides_no_error_in_the_scores() {
    let rules = &gated(Gate::MaxL2Ratio(2.0));
    let (expected, trusted) = (&scores(-3e4, 1.0), Some(&scores(-29952.0, 1.002)[..]));
    assert_eq!(
        verdict(rules, expected, &scores(-29952.0, 1.003), trusted),
        Ok(())
    );
    assert_eq!(
        verdict(rules, expected, &scores(-29952.0, -1.0), trusted),
        Err("gate_failed")
    );
}

#[test]
fn a_baseline_without_a_finite_pair_fares_alike_in_memory_and_in_streams() {
    let mut rules = gated(Gate::MaxL2Ratio(2.0));
    rules.tolerance = rules.tolerance.saturating();
    let infinite = Some(&[f32::INFINITY][..]);
    assert_eq!(
        verdict(&rules, &[f32::INFINITY], &[1e38], infinite),
        Err("gate_failed")
    );
}

#[test]
fn the_default_check_and_the_guard_on_nothing_go_with_the_rules() {
    let mut rules = Rules::new(Tolerance::default_for::<f32>());
    let (expected, zeros) = (&scores(0.0, 1e-6), &[0.0; 256]);
    assert_eq!(verdict(&rules, expected, zeros, None), Ok(()));
    rules.has_default_check = true;
    assert_eq!(
        verdict(&rules, expected, zeros, None),
        Err("default_too_loose")
    );
    assert_eq!(
        verdict(&rules, expected, &scores(0.0, 1.01e-6), None),
        Ok(())
    );

    rules.ignore_below = Some(-1.0);
    assert_eq!(
        verdict(&rules, &[-5.0], &[-3.0], None),
        Err("too_few_compared")
    );
    rules.min_compared = Some(0);
    assert_eq!(verdict(&rules, &[-5.0], &[-3.0], None), Ok(()));
}

#[test]
fn a_refusal_that_is_dropped_spoils_the_stream() {
    let chunk = &Chunk::new(&[1f32], &[1f32]);
    let mut stream = OutcomeAccumulator::new(&gated(Gate::MaxNmse(1.0)), chunk, None, None);
    stream.update(&[], chunk, None).unwrap();
    let mut other = stream.clone();
    let _ = stream.update(&[], chunk, Some(&[1f32]));
    let _ = other.merge(&OutcomeAccumulator::new(
        &gated(Gate::MaxNmse(2.0)),
        chunk,
        None,
        None,
    ));
    assert!(stream.outcome().is_err() && other.outcome().is_err());
}
