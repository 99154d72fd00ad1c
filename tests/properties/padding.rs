//! The check of padding against a plain map of the places that a view covers.

use crate::common::array::Layout;
use crate::common::dice::Dice;
use crate::property::holds;
use ulpcmp::{DType, Error, Operand, check_padding};

/// Axes in any order and direction, with gaps, and perhaps one that repeats.
fn nested(dice: &mut Dice) -> (Vec<usize>, Vec<isize>) {
    let (mut axes, mut pitch) = (Vec::new(), dice.pick(&[1, 1, 2]));
    for _ in 0..dice.below(4) {
        let extent = 1 + dice.below(4);
        axes.insert(
            dice.below(axes.len() + 1),
            (extent, dice.pick(&[pitch, pitch, -pitch, 0])),
        );
        pitch = pitch * extent as isize + dice.pick(&[0, 1, 3]);
    }
    axes.into_iter().unzip()
}

#[test]
fn the_first_written_byte_is_named() {
    holds(3000, &|dice| {
        let (dtype, nibbles) = dice.pick(&[
            (DType::U4, 1),
            (DType::U8, 2),
            (DType::F16, 4),
            (DType::F64, 16),
        ]);
        let (shape, strides) = nested(dice);
        let layout = Layout {
            shape: Some(shape.clone()),
            strides: Some(strides.clone()),
            ..Layout::default()
        };
        let (skipped, offset) = (dice.below(5), dice.below(3));
        let mut is_element = vec![false; 2 * skipped];
        for place in layout.positions(shape.iter().product()) {
            let start = 2 * skipped + (offset + place) * nibbles;
            is_element.resize(is_element.len().max(start + nibbles), false);
            is_element[start..start + nibbles].fill(true);
        }
        is_element.resize(
            (is_element.len() + dice.below(9)).next_multiple_of(2),
            false,
        );

        let fill = &[0xa5u8, 0x00, 0x7f][..1 + dice.below(3)];
        let mut buffer: Vec<u8> = fill
            .iter()
            .copied()
            .cycle()
            .take(is_element.len() / 2)
            .collect();
        let strays = [
            dice.below(2 * is_element.len()),
            dice.below(2 * is_element.len()),
        ];
        let written = |&nibble: &usize| is_element[nibble] || strays.contains(&nibble);
        for nibble in (0..is_element.len()).filter(written) {
            buffer[nibble / 2] ^= 1 << (nibble % 2 * 4 + dice.below(4));
        }
        let wanted = (0..is_element.len())
            .filter(written)
            .find(|&nibble| !is_element[nibble]);

        let layout = ulpcmp::Layout::new(&shape)
            .strides(&strides)
            .offset(offset + layout.reach_back());
        let view = Operand::new(dtype, &buffer[skipped..], layout).unwrap();
        let found = check_padding(&buffer, &view, fill)
            .err()
            .map(|error| match error {
                Error::PaddingWritten { offset, .. } => offset,
                other => panic!("{other}"),
            });
        assert_eq!(found, wanted.map(|nibble| nibble / 2), "{dtype} {layout:?}");
    });
}
