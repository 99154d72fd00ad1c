//! Holding views, masks and output buffers, valid or not, to plain index arithmetic.

use super::array::{Array, Layout, Operand};
use super::backends;
use super::case::{Case, pack};
use super::dice::Dice;
use super::format::{Described, Format};
use super::generate;
use super::oracle::Sums;
use super::rule::Rule;
use super::subject::{Mask, Request, Types};
use ulpcmp::{Backend, Error, U4};

/// A case gives the same results as the same pairs in dense views of its shape. Only where a side is not
/// row-major may the last bits of the sums differ, and those are then held to exact arithmetic.
pub fn assert_layout_changes_nothing(case: &Case) {
    let dense = Layout {
        shape: case.shape().map(<[usize]>::to_vec),
        ..Layout::default()
    };
    let backend = Backend::detect();
    let wanted = case
        .part(0..case.len(), &mut || dense.clone())
        .outcome(backend);
    let mut found = case.outcome(backend);
    if ![&case.expected, &case.actual]
        .iter()
        .all(|side| is_row_major(&side.layout))
    {
        Sums::of(case).assert_norms(&found.norms, case);
        assert_eq!(found.gate.is_ok(), wanted.gate.is_ok(), "{case:?}");
        (found.norms, found.gate) = (wanted.norms.clone(), wanted.gate.clone());
    }
    found.assert_is(&wanted, format_args!("{case:?}"));
}

/// Whether each axis has its neighbours nearer than the one before it.
pub fn is_row_major(layout: &Layout) -> bool {
    let axes = layout
        .shape
        .iter()
        .flatten()
        .zip(layout.strides.iter().flatten());
    let gaps = Vec::from_iter(
        axes.filter(|axis| *axis.0 > 1)
            .map(|axis| axis.1.unsigned_abs()),
    );
    !gaps.contains(&0) && gaps.is_sorted_by(|outer, inner| outer > inner)
}

fn any_layout(dice: &mut Dice) -> Layout {
    let (wild, len) = (dice.one_in(2), dice.below(200));
    let shape = generate::shape(dice, len);
    let mut layout = generate::layout(dice, Some(&shape));
    let shape = layout.shape.insert(shape);
    for _ in 0..if wild { 1 + dice.below(3) } else { 0 } {
        let huge = (1usize << dice.below(usize::BITS as usize))
            .wrapping_add_signed(dice.around(1) as isize);
        let (extent, stride) = (
            dice.pick(&[0, 1, 2, huge, usize::MAX]),
            dice.pick(&[0, 1, -1, huge as isize, isize::MIN]),
        );
        let axis = dice.below(9);
        match (dice.below(4), shape.get_mut(axis), &mut layout.strides) {
            (0, Some(slot), _) => *slot = extent,
            (1, _, Some(strides)) if axis < strides.len() => strides[axis] = stride,
            (2, _, Some(strides)) if axis == 0 => strides.push(stride),
            (_, _, strides) => {
                shape.push(extent);
                strides.iter_mut().for_each(|strides| strides.push(stride));
            }
        }
    }
    if layout.origin.is_some() {
        let least = layout.reach_back();
        let near = least.saturating_add_signed(dice.around(3) as isize);
        layout.origin = Some(dice.pick(&[near, near, near, least, 0, usize::MAX]));
    }
    layout
}

/// The number of elements, and of places that they span. `None` if no buffer would do.
fn measure(layout: &Layout) -> Option<(usize, usize)> {
    let shape = layout.shape.as_ref().filter(|shape| shape.len() <= 8)?;
    let len = shape
        .iter()
        .fold(1, |len: usize, &extent| len.saturating_mul(extent));
    let span = match &layout.strides {
        Some(strides) if strides.len() != shape.len() => return None,
        Some(strides) if len > 0 => {
            shape
                .iter()
                .zip(strides)
                .fold(1, |span: usize, (extent, stride)| {
                    span.saturating_add((extent - 1).saturating_mul(stride.unsigned_abs()))
                })
        }
        _ => len,
    };
    let span = match layout.origin {
        Some(origin) if len > 0 => span.saturating_add(origin.checked_sub(layout.reach_back())?),
        _ => span,
    };
    (len.max(span) <= isize::MAX as usize).then_some((len, span))
}

type Construct = fn(Operand) -> Result<(), Error>;

const fn constructor<T: Described>() -> (&'static Format, Construct) {
    (T::DESCRIPTION, |operand| operand.typed::<T>().map(drop))
}

/// Any shape and strides over any buffer are refused if they must be, or else read the right elements.
pub fn assert_any_view_is_sound(dice: &mut Dice) {
    let constructors = [
        constructor::<U4>(),
        constructor::<u8>(),
        constructor::<i16>(),
        constructor::<u32>(),
        constructor::<u64>(),
    ];
    let ((format, construct), layout) = (dice.pick(&constructors), any_layout(dice));
    let measured = measure(&layout);
    let needed = measured.map_or(64, |(_, span)| span.min(1 << 14));
    let places = needed.saturating_add_signed(dice.pick(&[0, 0, 0, 0, 1, 2, -1, -2]));
    let noise = &mut dice.fork();
    let slots: Vec<_> = (0..places)
        .map(|_| noise.bits() & format.all_ones())
        .collect();
    let buffer = Array::new(
        format,
        &slots,
        Layout {
            shape: Some(vec![places]),
            strides: None,
            origin: None,
            ..layout
        },
    );
    let view = Operand {
        layout: &layout,
        ..buffer.operand()
    };

    // Packed codes come in whole bytes, and the spare nibble of this buffer is all ones.
    let grain = if layout.packs(format) { 2 } else { 1 };
    let fitting = measured.filter(|&(_, span)| match (&layout.strides, layout.origin) {
        (None, None) => span.div_ceil(grain) == places.div_ceil(grain),
        _ => span.div_ceil(grain) <= places.div_ceil(grain),
    });
    let context = format!("{} over {places} places, {layout:?}", format.name);
    assert_eq!(construct(view).is_ok(), fitting.is_some(), "{context}");
    assert_eq!(
        view.at_run_time(None).is_ok(),
        fitting.is_some(),
        "{context}"
    );
    if let Some((len @ ..=4096, _)) = fitting {
        let at = |position: usize| slots.get(position).copied().unwrap_or(format.all_ones());
        let codes: Vec<_> = layout.positions(len).into_iter().map(at).collect();
        assert_reads(dice, view, &codes, &context);
    }
}

/// Compares `view` with a slice of its `codes`, some of them changed, under masks and into buffers
/// of right and wrong lengths.
fn assert_reads(dice: &mut Dice, view: Operand, codes: &[u64], context: &str) {
    let (name, len, noise) = (view.format.name, codes.len(), &mut dice.fork());
    let pairs: Vec<_> = codes
        .iter()
        .map(|&code| (code ^ u64::from(noise.one_in(9)), code))
        .collect();
    let case = Case::flat(Types::named(name, name), Rule::parse("ulps=0"), &pairs);
    let mut beside = |len: usize| match dice.one_in(8) {
        true => len.saturating_add_signed(dice.pick(&[-8, -1, 1, 8])),
        false => len,
    };
    let (mask_len, bits_len, steps_len) = (beside(len), beside(len.div_ceil(8)), beside(len));
    let selected: Vec<_> = (0..mask_len).map(|_| !noise.one_in(4)).collect();
    let packed = pack(&selected, true);
    let (mask, mask_fits) = dice.pick(&[
        (None, true),
        (Some(Mask::Bools(&selected)), mask_len == len),
        (Some(Mask::Bits(&packed)), packed.len() == len.div_ceil(8)),
    ]);
    let selects = |index: usize| mask.is_none() || selected.get(index) != Some(&false);
    let failed: Vec<_> = pairs
        .iter()
        .enumerate()
        .map(|(index, (e, a))| e != a && selects(index))
        .collect();
    // A refused call leaves every bit set.
    let wanted_bits = match mask_fits && bits_len == len.div_ceil(8) {
        true => (true, pack(&failed, false)),
        false => (false, vec![u8::MAX; bits_len]),
    };
    let wanted_steps = match mask_fits && steps_len == len {
        true => (
            true,
            failed.iter().map(|&failed| u64::from(failed)).collect(),
        ),
        false => (false, vec![u64::MAX; steps_len]),
    };
    for &backend in backends() {
        Request {
            actual: view,
            mask,
            ..case.request(backend)
        }
        .run(|it| {
            let (mut bits, mut steps) = (vec![0xa5; bits_len], vec![0xa5; steps_len]);
            assert_eq!(
                (it.failure_mask(&mut bits).is_ok(), bits),
                wanted_bits,
                "{backend}: {context}"
            );
            assert_eq!(
                (it.step_distances(&mut steps).is_ok(), steps),
                wanted_steps,
                "{backend}: {context}"
            );
            assert_eq!(
                it.all_close(),
                mask_fits && !failed.contains(&true),
                "{backend}: {context}"
            );
        });
    }
}
