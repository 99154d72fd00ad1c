//! From two tensors to what the crate finds in them.

use crate::flags::Options;
use safetensors::{Dtype, tensor::TensorView};
use ulpcmp::{Comparison, DType, Error, Layout, Norms, Operand, Report, Tolerance};

pub struct Findings {
    pub report: Report,
    /// Tensors without a finite pair have a verdict, but no norms.
    pub norms: Result<Norms, Error>,
    pub failed_gates: Vec<Error>,
    /// The shape had more axes than a view takes, and was dropped.
    pub flattened: bool,
}

/// Compares two tensors of one shape, or says why it cannot.
pub fn compare(
    expected: &TensorView<'_>,
    actual: &TensorView<'_>,
    options: &Options,
) -> Result<Findings, String> {
    let (e, a) = (expected.dtype(), actual.dtype());
    let types = [dtype_of(e)?, dtype_of(a)?];
    if !is_reference_for(e, a) {
        let hint = if is_reference_for(a, e) {
            "; are the files swapped?"
        } else {
            ""
        };
        return Err(format!("{e} cannot be the reference for {a}{hint}"));
    }
    let expected_shape = expected.shape();
    let in_shape = |shape: &[usize]| {
        // A file promises no alignment, and operands need none.
        let expected = Operand::new(types[0], expected.data(), Layout::new(shape))?;
        let actual = Operand::new(types[1], actual.data(), Layout::new(shape))?;
        let default = Tolerance::default_between(types[0], types[1]);
        let comparison = options.with_rule(Comparison::new(&expected, &actual), default);
        Ok(Findings {
            report: options.with_policy(comparison).report()?,
            norms: comparison.norms(),
            failed_gates: options.failed_gates(comparison)?,
            flattened: shape != expected_shape,
        })
    };
    match in_shape(expected_shape) {
        Err(Error::RankTooLarge { .. }) => in_shape(&[expected_shape.iter().product()]),
        outcome => outcome,
    }
    .map_err(|error| error.to_string())
}

/// Operands may be of any two types, but a narrower reference mostly means that the files were swapped.
fn is_reference_for(expected: Dtype, actual: Dtype) -> bool {
    let is_wider = expected == Dtype::F64 || (expected == Dtype::F32 && actual.bitsize() <= 32);
    expected == actual || (is_wider && actual != Dtype::F8_E8M0)
}

fn dtype_of(dtype: Dtype) -> Result<DType, String> {
    Ok(match dtype {
        Dtype::F64 => DType::F64,
        Dtype::F32 => DType::F32,
        Dtype::F16 => DType::F16,
        Dtype::BF16 => DType::Bf16,
        Dtype::F8_E5M2 => DType::F8E5M2,
        Dtype::F8_E4M3 => DType::F8E4M3,
        Dtype::F8_E5M2FNUZ => DType::F8E5M2Fnuz,
        Dtype::F8_E4M3FNUZ => DType::F8E4M3Fnuz,
        Dtype::F8_E8M0 => DType::F8E8M0,
        Dtype::F4 => DType::F4E2M1,
        Dtype::I8 => DType::I8,
        Dtype::U8 => DType::U8,
        Dtype::I16 => DType::I16,
        Dtype::U16 => DType::U16,
        Dtype::I32 => DType::I32,
        Dtype::U32 => DType::U32,
        Dtype::I64 => DType::I64,
        Dtype::U64 => DType::U64,
        _ => return Err(format!("the type {dtype} is not supported")),
    })
}
