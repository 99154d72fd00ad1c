use ulpcmp::compat::niutrans::Relation;
use ulpcmp::{Backend, Error, View};

#[test]
fn every_form_gives_the_ieee_mask() {
    let pool = [
        0.0,
        -0.0,
        1.0,
        1e-45,
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
    ];
    let actual: Vec<f32> = (0..1100).map(|i| pool[i % 7]).collect();
    let expected: Vec<f32> = (0..1100).map(|i| pool[i / 7 % 7]).collect();
    let bits = |mask: &[f32]| mask.iter().map(|mark| mark.to_bits()).collect::<Vec<_>>();
    for backend in Backend::available() {
        for (relation, equal) in [(Relation::equal(), true), (Relation::not_equal(), false)] {
            let relation = relation.backend(backend);
            let plain = |expected: &[f32]| -> Vec<u32> {
                expected
                    .iter()
                    .zip(&actual)
                    .map(|(e, a)| f32::from((e == a) == equal).to_bits())
                    .collect()
            };
            let (mut out, mut in_place) = (vec![7.0; 1100], actual.clone());
            relation.mask_into(&expected, &actual, &mut out).unwrap();
            relation.mask_in_place(&expected, &mut in_place).unwrap();
            assert_eq!(
                [bits(&out), bits(&in_place)],
                [plain(&expected), plain(&expected)]
            );
            #[cfg(feature = "std")]
            assert_eq!(relation.mask(&expected, &actual), Ok(out.clone()));
            for value in pool {
                in_place.clone_from(&actual);
                relation.mask_into(value, &actual, &mut out).unwrap();
                relation.mask_in_place(value, &mut in_place).unwrap();
                assert_eq!(
                    [bits(&out), bits(&in_place)],
                    [plain(&[value; 1100]), plain(&[value; 1100])]
                );
            }
        }
    }
}

#[test]
fn views_are_masked_in_row_major_order() {
    let (transposed, mut out) = (
        View::strided(&[1.0, 2.0, 3.0, 4.0], &[2, 2], &[1, 2]).unwrap(),
        [0.0; 4],
    );
    Relation::equal()
        .mask_into(2.0, &transposed, &mut out)
        .unwrap();
    assert_eq!(out, [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn unlike_arrays_are_refused_and_nothing_is_written() {
    let (equal, ones, mut out) = (Relation::equal(), [1.0; 2], [7.0; 2]);
    assert!(matches!(
        equal.mask_into(1.0, &[1.0], &mut out),
        Err(Error::WrongLength { .. })
    ));
    assert!(matches!(
        equal.mask_into(&[1.0], &ones, &mut out),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        equal.mask_in_place(&[1.0], &mut out),
        Err(Error::LengthMismatch { .. })
    ));
    let [row, column] = [[1, 2], [2, 1]].map(|shape| View::new(&ones, &shape).unwrap());
    assert!(matches!(
        equal.mask_into(&row, &column, &mut out),
        Err(Error::ShapeMismatch { .. })
    ));
    assert_eq!(out, [7.0; 2]);
}
