use crate::common::backends;
use crate::common::generate::GROUP;
use crate::common::travel::{any_case, defect, empty_streams, encoded, travelled};
use crate::property::holds;
use ulpcmp::wire::{Defect, MAX_BYTES, Wire};
use ulpcmp::{Accumulator, Backend, Budget, Dynamic, NormAccumulator, Tolerance, View};

#[test]
fn a_stream_that_is_saved_and_resumed_on_other_back_ends_keeps_every_bit() {
    holds(300, &|dice| {
        let case = any_case(dice, 3 * GROUP);
        let (mut reports, mut sums) = empty_streams(dice, &case);
        let (mut moved_reports, mut moved_sums, mut start) = (reports.clone(), sums.clone(), 0);
        while start < case.len() {
            let (part, backend) = (
                case.part(start..start + dice.below(case.len() - start + 1)),
                dice.pick(backends()),
            );
            (moved_reports, moved_sums) = (
                travelled(&moved_reports).backend(backend),
                travelled(&moved_sums).backend(backend),
            );
            part.with_chunk(|chunk| {
                reports
                    .update_chunk(chunk)
                    .and(moved_reports.update_chunk(chunk))?;
                sums.update_chunk(chunk).and(moved_sums.update_chunk(chunk))
            })
            .unwrap();
            start += part.len();
        }
        assert_eq!(moved_reports.report(), reports.report());
        assert_eq!(
            moved_reports.report().unwrap().to_string(),
            reports.report().unwrap().to_string()
        );
        assert_eq!(moved_sums.norms(), sums.norms());
        assert_eq!(
            [encoded(&moved_reports), encoded(&moved_sums)],
            [encoded(&reports), encoded(&sums)]
        );
    });
}

#[test]
fn a_decoded_part_merges_on_any_back_end_and_keeps_its_declared_length() {
    let part = |backend| {
        let mut part = Accumulator::<f32, f32>::new(Tolerance::EXACT)
            .backend(backend)
            .total_len(2);
        part.update(&[1.0], &[2.0]).map(|()| part).unwrap()
    };
    let (mut here, there) = (
        part(Backend::Reference),
        travelled(&part(Backend::Portable)),
    );
    assert_eq!(there.check().unwrap_err().kind(), "stream_length");
    here.merge(&there).unwrap();
    assert!(
        here.report()
            .unwrap()
            .first_failures()
            .map(|failure| failure.index())
            .eq([0, 1])
    );
}

#[test]
fn a_spoilt_stream_cannot_be_encoded() {
    let (mut reports, mut sums) = (
        Accumulator::<u8, u8>::new(Tolerance::EXACT),
        NormAccumulator::<u8, u8>::new(),
    );
    let error = reports.update(&[1], &[1, 2]).unwrap_err();
    _ = sums.update(&[1], &[1, 2]);
    let buffer = &mut [0; MAX_BYTES];
    assert_eq!(reports.encode(buffer), Err(error.clone()));
    assert_eq!(sums.encode(buffer), Err(error.clone()));
    assert_eq!(reports.tiled(&[1]).encode(buffer), Err(error));
}

#[test]
fn an_accumulator_decodes_as_its_own_types_or_as_those_of_run_time() {
    let bytes = &encoded(&Accumulator::<f32, i16>::new(Tolerance::EXACT));
    assert!(Accumulator::<Dynamic, Dynamic>::decode(bytes).is_ok());
    assert_eq!(
        defect(Accumulator::<f32, u16>::decode(bytes)),
        Defect::OtherKind("an accumulator of other types")
    );
    assert_eq!(
        defect(NormAccumulator::<f32, i16>::decode(bytes)),
        Defect::OtherKind("an accumulator")
    );
}

#[test]
fn the_largest_values_fit_and_a_short_buffer_is_refused() {
    let shape = &[1, 1, 1, 1, 1, 1, 2, 8];
    let every_bound: Tolerance = "abs_rel=1:1,ulps=1,ulp_error=1,rel=1,abs=1,both_below=1"
        .parse()
        .unwrap();
    let stream = Accumulator::<f64, f64>::new(every_bound).budget(Budget::count(1, every_bound));
    let (mut reports, mut sums) = (
        stream.max_zero_fraction(1.0).tiled(shape),
        NormAccumulator::new().tiled(shape),
    );
    let (expected, actual) = (&View::repeat(&1.0, shape).unwrap(), &[9.0; 16]);
    reports
        .update(&[0; 8], expected, actual)
        .and(sums.update(&[0; 8], expected, actual))
        .unwrap();
    assert!(encoded(&reports).len() < encoded(&sums).len());
    let len = encoded(&sums).len();
    for short in [0, 9, len - 1] {
        let error = sums.encode(&mut vec![0; short]).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("{len} bytes of buffer are required, not {short}")
        );
    }
}
