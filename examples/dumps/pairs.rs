//! From the types that two tensors have at run time to a typed comparison.

use crate::flags::Options;
use safetensors::{Dtype, tensor::TensorView};
use ulpcmp::{
    ComparableTo, Comparison, Element, Error, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz,
    F8E8M0, Norms, Report, View, bf16, f16,
};

pub struct Findings {
    pub report: Report,
    /// Tensors without a finite pair have a verdict, but no norms.
    pub norms: Result<Norms, Error>,
    pub failed_gates: Vec<Error>,
    /// The shape had more axes than a view takes, and was dropped.
    pub flattened: bool,
}

type Compare = fn(&[u8], &[u8], &[usize], &Options) -> Result<Findings, Error>;

/// Compares two tensors of one shape, or says why it cannot.
pub fn compare(
    expected: &TensorView<'_>,
    actual: &TensorView<'_>,
    options: &Options,
) -> Result<Findings, String> {
    let (e, a) = (expected.dtype(), actual.dtype());
    let Some(compare) = comparer(e, a) else {
        let unknown = [e, a]
            .into_iter()
            .find(|&dtype| comparer(dtype, dtype).is_none());
        return Err(match unknown {
            Some(dtype) => format!("the type {dtype} is not supported"),
            None if comparer(a, e).is_some() => {
                format!("{e} cannot be the reference for {a}; are the files swapped?")
            }
            None => format!("{e} cannot be the reference for {a}"),
        });
    };
    let in_shape = |shape: &[usize]| compare(expected.data(), actual.data(), shape, options);
    match in_shape(expected.shape()) {
        Err(Error::RankTooLarge { .. }) => {
            in_shape(&[expected.shape().iter().product()]).map(|findings| Findings {
                flattened: true,
                ..findings
            })
        }
        outcome => outcome,
    }
    .map_err(|error| error.to_string())
}

/// The table of [`ComparableTo`], for the types that safetensors has.
fn comparer(expected: Dtype, actual: Dtype) -> Option<Compare> {
    macro_rules! against {
        ($actual:ty $(, $dtype:ident => $reference:ty)*) => {
            match expected {
                same if same == actual => Some(compare_as::<$actual, $actual>),
                $(Dtype::$dtype => Some(compare_as::<$reference, $actual>),)*
                _ => None,
            }
        };
    }
    macro_rules! narrow {
        ($actual:ty) => {
            against!($actual, F64 => f64, F32 => f32)
        };
    }
    match actual {
        Dtype::F64 => against!(f64),
        Dtype::F8_E8M0 => against!(F8E8M0),
        Dtype::F32 => against!(f32, F64 => f64),
        Dtype::I64 => against!(i64, F64 => f64),
        Dtype::U64 => against!(u64, F64 => f64),
        Dtype::F16 => narrow!(f16),
        Dtype::BF16 => narrow!(bf16),
        Dtype::F8_E5M2 => narrow!(F8E5M2),
        Dtype::F8_E4M3 => narrow!(F8E4M3),
        Dtype::F8_E5M2FNUZ => narrow!(F8E5M2Fnuz),
        Dtype::F8_E4M3FNUZ => narrow!(F8E4M3Fnuz),
        Dtype::F4 => narrow!(F4E2M1),
        Dtype::I8 => narrow!(i8),
        Dtype::U8 => narrow!(u8),
        Dtype::I16 => narrow!(i16),
        Dtype::U16 => narrow!(u16),
        Dtype::I32 => narrow!(i32),
        Dtype::U32 => narrow!(u32),
        _ => None,
    }
}

fn compare_as<E: Element, A: ComparableTo<E>>(
    expected: &[u8],
    actual: &[u8],
    shape: &[usize],
    options: &Options,
) -> Result<Findings, Error> {
    // A file promises no alignment, and byte views need none.
    let expected = View::<E>::from_le_bytes(expected, shape)?;
    let actual = View::<A>::from_le_bytes(actual, shape)?;
    let comparison = options.with_rule(Comparison::new(&expected, &actual));
    Ok(Findings {
        report: options.with_policy(comparison).report()?,
        norms: comparison.norms(),
        failed_gates: options.failed_gates(comparison)?,
        flattened: false,
    })
}
