//! The error map, against a plain loop over the pairs.

use crate::dice::Dice;
use crate::runs::{Run, SHAPES, Signal};
use ulpcmp::{Comparison, DType, Error, MapCell, Tolerance};

#[test]
fn each_pair_is_in_its_cell() {
    let dice = &mut Dice::seeded(7);
    for shape in SHAPES.repeat(10) {
        let mut run = Run::new(Signal::Bell, DType::F32, shape, dice);
        run.dtype = DType::F64;
        run.change(|_, value| if dice.one_in(500) { f64::NAN } else { value });
        let mask: Vec<bool> = run.actual.iter().map(|_| !dice.one_in(4)).collect();
        let axes = [(); 2].map(|()| dice.below(shape.len()));
        let most = [(); 2].map(|()| 1 + dice.below(40));
        let mut cells = vec![MapCell::default(); most[0] * most[1]];
        cells.iter_mut().for_each(|cell| cell.failures = 9);
        let map = run.compare(
            |layout| layout,
            |comparison| {
                comparison
                    .tolerance(Tolerance::abs(2e-7))
                    .mask(&mask)
                    .error_map(axes, most, &mut cells)
                    .unwrap()
            },
        );
        assert!(map.size[0] <= most[0] && map.size[1] <= most[1]);

        let mut wanted = vec![MapCell::default(); map.size[0] * map.size[1]];
        for index in (0..mask.len()).filter(|&index| mask[index]) {
            let [row, column] =
                [0, 1].map(|side| run.coordinate(index, axes[side]) / map.cell_size[side]);
            let cell = &mut wanted[row * map.size[1] + column % map.size[1]];
            let error = (run.actual[index] - run.expected[index])
                .abs()
                .min(f64::INFINITY);
            cell.compared += 1;
            cell.failures += u64::from(error > 2e-7);
            cell.max_abs = cell.max_abs.max(error);
        }
        assert_eq!(map.cells, wanted, "{shape:?} over {axes:?}");
    }
}

#[test]
fn bad_axes_and_buffers_are_refused() {
    let (comparison, cells) = (
        Comparison::new(&[1, 2], &[1, 3]),
        &mut [MapCell::default(); 4],
    );
    let refused = comparison.error_map([0, 1], [2, 2], cells);
    assert!(matches!(
        refused,
        Err(Error::NoSuchAxis {
            axis: 1,
            rank: 1,
            ..
        })
    ));
    for (most, len) in [([2, 3], 4), ([0, 4], 0), ([0, 4], 1), ([usize::MAX; 2], 1)] {
        let refused = comparison.error_map([0, 0], most, &mut cells[..len]);
        assert!(
            matches!(refused, Err(Error::WrongLength { .. })),
            "{most:?}"
        );
    }
}

#[test]
fn an_empty_array_has_no_share() {
    let cells = &mut [MapCell::default(); 4];
    let map = Comparison::new(&[0u8; 0], &[0u8; 0])
        .error_map([0, 0], [2, 2], cells)
        .unwrap();
    assert_eq!((map.size, map.cells[0].failure_share()), ([1, 1], None));
}
