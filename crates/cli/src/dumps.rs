//! What the `dumps` example does otherwise than the command. Its exit statuses are released.

use crate::flags::Format;
use anstream::StripStream;
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::io::Write;
use ulpcmp::DType;
use ulpcmp_host::Status;

/// The command, on two safetensors files, by name, in detail, and with a reference that is no narrower.
pub fn dumps(
    args: impl IntoIterator<Item = OsString>,
    out: &mut (dyn Write + 'static),
    errors: &mut (dyn Write + 'static),
) -> Status {
    let amend = |options: &mut crate::Options| {
        (options.is_verbose, options.is_dumps) = (true, true);
        for side in &mut options.sides {
            side.format = side.format.or(Some(Format::Safetensors));
        }
    };
    crate::run(
        args,
        amend,
        &mut StripStream::new(out),
        &mut StripStream::new(errors),
    )
}

/// A narrower reference mostly means that the files were swapped.
pub fn admit(expected: DType, actual: DType) -> Result<()> {
    let is_reference_for = |expected, actual: DType| {
        let is_wider = expected == DType::F64 || (expected == DType::F32 && actual.bits() <= 32);
        expected == actual || (is_wider && actual != DType::F8E8M0)
    };
    if let Some(dtype) = [expected, actual]
        .iter()
        .find(|dtype| matches!(dtype, DType::Bool | DType::C64))
    {
        bail!(
            "the type {} is not supported here, but is by the ulpcmp command",
            dtype.name().to_uppercase()
        );
    }
    match (
        is_reference_for(expected, actual),
        is_reference_for(actual, expected),
    ) {
        (true, _) => Ok(()),
        (false, true) => {
            bail!("{expected} cannot be the reference for {actual}; are the files swapped?")
        }
        (false, false) => bail!("{expected} cannot be the reference for {actual}"),
    }
}
