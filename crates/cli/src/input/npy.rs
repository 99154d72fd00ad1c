//! numpy's .npy header. It is parsed here, since npyz rejects the `<f1` of an e5m2 array.

use super::{MOST_AXES, Store, Tensor, foreign, require_len};
use anyhow::{Context, Result, bail, ensure};
use std::io::Read;
use ulpcmp::DType;

pub const MAGIC: &[u8] = b"\x93NUMPY";

const MOST_HEADER_BYTES: u32 = 1 << 16;

pub fn read(store: Store) -> Result<Tensor> {
    let mut reader = store.reader()?;
    let mut take = |count| {
        let mut bytes = vec![0; count];
        reader
            .read_exact(&mut bytes)
            .map(|()| bytes)
            .context("its header is cut short or damaged; save it again")
    };
    let lead = take(10)?;
    ensure!(lead[0] != 0x80, foreign::advice(foreign::PYTORCH));
    let (start, len) = match lead.strip_prefix(MAGIC) {
        Some(&[1, _, a, b]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[2 | 3, _, a, b]) => (
            12,
            take(2).map(|more| u32::from_le_bytes([a, b, more[0], more[1]]))?,
        ),
        Some(version) => bail!(
            "it is of .npy version {}, and only 1 to 3 are known",
            version[0]
        ),
        None => bail!("it is not a .npy file, which starts with \\x93NUMPY; save it with np.save"),
    };
    ensure!(
        len <= MOST_HEADER_BYTES,
        "its header has {len} bytes, and the limit is {MOST_HEADER_BYTES}"
    );
    let header = String::from_utf8_lossy(&take(len as usize)?).replace('"', "'");

    let descr = value_of(&header, "descr")?
        .strip_prefix('\'')
        .and_then(|rest| rest.split('\'').next());
    let descr = descr.context(
        "it holds records, which are not supported; save each field as an array of its own",
    )?;
    let (dtype, is_opaque) = dtype_of(descr)?;
    let shape = shape_of(value_of(&header, "shape")?)?;
    let mut tensor = Tensor::new(store, start + u64::from(len), dtype, shape)?;
    (tensor.is_opaque, tensor.is_big_endian) = (is_opaque, descr.starts_with('>'));
    match value_of(&header, "fortran_order")? {
        order if order.starts_with("True") => tensor.order.reverse(),
        order => ensure!(
            order.starts_with("False"),
            "its fortran_order is neither True nor False"
        ),
    }
    require_len(tensor.store.len(), tensor.end())?;
    Ok(tensor)
}

/// The header from the value of `key` on.
fn value_of<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let quoted = format!("'{key}'");
    let rest = header
        .split_once(&quoted)
        .map(|(_, rest)| rest)
        .filter(|rest| !rest.contains(&quoted));
    let value = rest.and_then(|rest| rest.trim_start().strip_prefix(':'));
    value
        .map(str::trim_start)
        .with_context(|| format!("its header is damaged: it must have {quoted} once"))
}

fn shape_of(value: &str) -> Result<Vec<usize>> {
    let extents = value
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'));
    let extents = extents
        .context("its header is damaged: the shape is not a tuple")?
        .0
        .trim()
        .split_terminator(',');
    ensure!(
        extents.clone().count() <= MOST_AXES,
        "its shape has more than {MOST_AXES} axes"
    );
    // Python 2 wrote `3L`.
    let extents = extents.map(|extent| extent.trim().trim_end_matches('L').parse());
    extents
        .collect::<Result<_, _>>()
        .context("its header is damaged: an extent of the shape is not a count")
}

/// The type, and whether it only stands in for bytes of no stated type.
fn dtype_of(descr: &str) -> Result<(DType, bool)> {
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let dtype = match code {
        "f8" => DType::F64,
        "f4" => DType::F32,
        "f2" => DType::F16,
        "f1" => DType::F8E5M2,
        "i1" => DType::I8,
        "u1" | "V1" => DType::U8,
        "i2" => DType::I16,
        "u2" | "V2" => DType::U16,
        "i4" => DType::I32,
        "u4" => DType::U32,
        "i8" => DType::I64,
        "u8" => DType::U64,
        "b1" | "?" => DType::Bool,
        "c8" => DType::C64,
        "c16" => DType::C128,
        "f12" | "f16" | "c24" | "c32" => bail!(
            "it holds long doubles ({descr}), which are not supported; save it as float64 or complex128"
        ),
        _ if code.starts_with('O') => {
            bail!("it holds Python objects, which are a pickle; save an array of numbers")
        }
        _ => bail!("its type {descr:.20} is not supported; save an array of numbers"),
    };
    Ok((dtype, code.starts_with('V')))
}
