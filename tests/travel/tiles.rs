use crate::common::generate::{BLOCK, GROUP};
use crate::common::travel::{any_case, assert_tiles_are_one_pass};
use crate::property::holds;
use ulpcmp::{Accumulator, Budget, Error, NormAccumulator, Tiled, Tolerance, View, report};

#[test]
fn random_tiles_in_random_trees_give_the_report_of_one_pass() {
    for (cases, most) in [(1000, 2 * GROUP), (60, 2 * BLOCK)] {
        holds(cases, &|dice| {
            let case = any_case(dice, most);
            assert_tiles_are_one_pass(dice, &case);
        });
    }
}

#[test]
fn transposed_tiles_that_are_walked_in_the_order_of_memory_keep_their_places() {
    const SIDE: usize = 128;
    let expected = Vec::from_iter((0..SIDE * SIDE).map(|index| (index % 1000) as f32));
    let mut actual = expected.clone();
    for index in [70 * SIDE + 3, 5 * SIDE + 100, 90 * SIDE + 80] {
        actual[index] += 1.0;
    }
    let view = |values, side| View::strided(values, &[side; 2], &[1, SIDE as isize]).unwrap();
    let mut stream = Accumulator::new(Tolerance::EXACT).tiled(&[SIDE; 2]);
    for origin in [[64, 64], [0, 64], [64, 0], [0, 0]] {
        let start = origin[0] + SIDE * origin[1];
        stream
            .update(
                &origin,
                &view(&expected[start..], 64),
                &view(&actual[start..], 64),
            )
            .unwrap();
    }
    assert_eq!(
        stream.report(),
        report(
            &view(&expected, SIDE),
            &view(&actual, SIDE),
            Tolerance::EXACT
        )
    );
}

/// The kind of error that both kinds of stream give for tiles of zeros in a 4×4 array, each an origin and a shape.
fn refusal(tiles: &[[[usize; 2]; 2]]) -> Option<&'static str> {
    let mut reports = Accumulator::<u8, u8>::new(Tolerance::EXACT).tiled(&[4, 4]);
    let mut sums = NormAccumulator::<u8, u8>::new().tiled(&[4, 4]);
    for [origin, shape] in tiles {
        let zeros = View::repeat(&0, shape).unwrap();
        _ = (
            reports.update(origin, &zeros, &zeros),
            sums.update(origin, &zeros, &zeros),
        );
    }
    assert_eq!(reports.check().err(), reports.report().err());
    assert_eq!(reports.check().err(), sums.norms().err());
    reports.check().err().map(|error| error.kind())
}

#[test]
fn a_missing_repeated_or_overlapping_tile_is_an_error_whatever_the_count() {
    let quarter = |origin| [origin, [2, 2]];
    let quarters = |origins: [[usize; 2]; 4]| refusal(&origins.map(quarter));
    assert_eq!(quarters([[2, 2], [0, 0], [2, 0], [0, 2]]), None);
    assert_eq!(
        refusal(&[[0, 0], [2, 0], [0, 2]].map(quarter)),
        Some("stream_length")
    );
    assert_eq!(
        refusal(&[[[0, 0], [4, 4]], quarter([0, 0])]),
        Some("stream_length")
    );
    assert_eq!(
        quarters([[0, 0], [0, 0], [2, 0], [0, 2]]),
        Some("tiles_overlap")
    );
    assert_eq!(
        quarters([[0, 0], [0, 1], [2, 0], [2, 2]]),
        Some("tiles_overlap")
    );
    // Each row and each column has as many pairs as it should, and so has the sum of the indices.
    assert_eq!(
        quarters([[0, 0], [2, 2], [0, 0], [2, 2]]),
        Some("tiles_overlap")
    );
    assert_eq!(quarters([[1, 1]; 4]), Some("tiles_overlap"));
}

#[test]
fn a_pinwheel_which_no_straight_cut_divides_fills_its_shape() {
    let arms = [
        [[0, 0], [1, 3]],
        [[0, 3], [3, 1]],
        [[3, 1], [1, 3]],
        [[1, 0], [3, 1]],
        [[1, 1], [2, 2]],
    ];
    assert_eq!(refusal(&arms), None);
}

type Bytes = Tiled<Accumulator<u8, u8>>;

#[test]
fn a_refused_tile_spoils_the_stream() {
    for origin in [[3, 0], [0, usize::MAX]] {
        assert_eq!(
            refusal(&[[origin, [2, 2]], [[0, 0], [4, 4]]]),
            Some("tile_out_of_bounds")
        );
    }
    let empty = |shape: &[usize]| Accumulator::<u8, u8>::new(Tolerance::EXACT).tiled(shape);
    let text = |mut stream: Bytes, step: &dyn Fn(&mut Bytes) -> Result<(), Error>| {
        let error = step(&mut stream).unwrap_err();
        assert_eq!(stream.check(), Err(error.clone()));
        error.to_string()
    };
    let row = [0; 4];
    assert_eq!(
        text(empty(&[4]), &|it| it.update(&[1], &row, &row)),
        "a tile ends at 5 on axis 0, where the shape has only 4"
    );
    assert_eq!(
        text(empty(&[1, 4]), &|it| it.update(&[0, 0], &row, &row)),
        "2 axes of a tile are required, not 1"
    );
    assert_eq!(
        text(empty(&[4]), &|it| it.update(&[0; 9], &row, &row)),
        "1 coordinates of a tile's origin are required, not 9"
    );
    assert!(text(empty(&[4]), &|it| it.update(&[0], &row, &[0; 3])).starts_with("lengths differ"));
    assert!(
        text(empty(&[2, 3]), &|it| it.merge(&empty(&[3, 2])))
            .starts_with("the shape must be the same")
    );
    assert_eq!(empty(&[1; 9]).check().unwrap_err().kind(), "rank_too_large");
    assert_eq!(
        empty(&[usize::MAX, 2]).check().unwrap_err().kind(),
        "shape_overflow"
    );

    let mut begun = Accumulator::<u8, u8>::new(Tolerance::EXACT);
    assert_eq!(
        begun
            .clone()
            .total_len(5)
            .tiled(&[0])
            .check()
            .unwrap_err()
            .kind(),
        "settings_differ"
    );
    begun.update(&row, &row).unwrap();
    assert_eq!(
        begun.tiled(&[4]).check().unwrap_err().kind(),
        "settings_differ"
    );
}

#[test]
fn the_box_the_budget_and_the_guards_of_plain_slices_are_those_of_the_whole() {
    let verdict = |settings: fn(Accumulator<u8, u8>) -> Accumulator<u8, u8>| {
        let mut stream = settings(Accumulator::new(Tolerance::EXACT)).tiled(&[4]);
        stream.update(&[2], &[0, 1], &[0, 0])?;
        stream.update(&[0], &[7, 8], &[7, 9])?;
        stream.check()
    };
    let mut line = Accumulator::<u8, u8>::new(Tolerance::EXACT).tiled(&[4]);
    line.update(&[1], &[0; 3], &[0, 1, 1])
        .and(line.update(&[0], &[0], &[0]))
        .unwrap();
    assert!(
        line.report()
            .unwrap()
            .failure_box()
            .unwrap()
            .eq(std::iter::once(2..4))
    );

    const LIMIT: Tolerance = Tolerance::ulps(1);
    assert_eq!(
        verdict(|it| it.budget(Budget::count(1, LIMIT)))
            .unwrap_err()
            .kind(),
        "over_budget"
    );
    assert_eq!(
        verdict(|it| it
            .budget(Budget::count(2, LIMIT))
            .min_compared(4)
            .max_zero_fraction(0.5)),
        Ok(())
    );
}
