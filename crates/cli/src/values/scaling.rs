//! The scales and zero points of a tensor of codes.

use super::Loaded;
use crate::flags::{Companion, SideFlags};
use crate::input::{Dump, Store, Tensor, number};
use anyhow::{Context, Result, bail, ensure};
use std::iter::zip;
use ulpcmp::{DType, Layout, Operand, Scaled};
use ulpcmp_host::{Factors, Scaling, unswizzle};

pub const CODES: &str = "integers of up to 32 bits, or 8- or 4-bit floats";

pub fn can_be_codes(dtype: DType) -> bool {
    Operand::new(dtype, &[], Layout::new(&[0]))
        .is_ok_and(|codes| Scaled::per_tensor(&codes, 1.0).is_ok())
}

/// The scale, the zero point or the tensor scale, as `which` is 0, 1 or 2. Bits are taken as `dtype`.
fn companion(
    which: usize,
    found: &[Option<Dump>; 3],
    dtype: Option<DType>,
    side: &SideFlags,
) -> Result<Option<Factors<f64, Tensor>>> {
    let mut tensor = match (&side.companions[which], &found[which]) {
        (Some(Companion::Number(number)), _) => return Ok(Some(Factors::Same(*number))),
        (_, None) => return Ok(None),
        (_, Some(Dump::Array(tensor))) => tensor.clone(),
        (_, Some(Dump::Unreadable(cause))) => bail!("in its scales or zero points: {cause}"),
        _ => bail!("its scales and zero points must be in .npy, .npz or safetensors files"),
    };
    // Unlike codes, a zero point in an i32 is one number.
    if let Some(dtype) = dtype.filter(|_| tensor.dtype.bits() < 32 || tensor.is_opaque) {
        tensor.retype(dtype);
    }
    let flag = if which == 1 { "type" } else { "scale-type" };
    let tensor = tensor.require_type(&format!("--{}-{flag}", side.name))?;
    Ok(Some(Factors::Each(tensor)))
}

/// `None` for a tensor that has no companion, or that is not of codes where the scale is a number.
pub fn of(
    codes: &Tensor,
    found: &[Option<Dump>; 3],
    side: &SideFlags,
) -> Result<Option<Scaling<Tensor>>> {
    if let Some(scale) = &side.companions[0]
        && !can_be_codes(codes.dtype)
    {
        // A scale that all the tensors share passes over those that are not codes.
        let is_own = matches!(scale, Companion::Named(pattern) if pattern.contains("{}"))
            && found[0].is_some();
        ensure!(!is_own, "it has a scale, but codes must be {CODES}");
        return Ok(None);
    }
    let mut block = Vec::from_iter(codes.shape.iter().map(|&extent| extent.max(1)));
    let scales = match companion(0, found, side.scale_type, side)? {
        Some(Factors::Same(scale)) => Factors::Same(narrowed(scale)?),
        Some(Factors::Each(mut each)) => {
            block = block_of(&codes.shape, &each, side)?;
            if side.is_swizzled {
                each = unswizzled(each, &counts(&codes.shape, &block))?;
            }
            if each.dtype == DType::F64 {
                each = converted(each, DType::F32)?;
            }
            Factors::Each(one_for_each_block(each, &codes.shape, &block).context("in its scales")?)
        }
        None if found.iter().all(Option::is_none) => return Ok(None),
        None => bail!("it has a zero point or a tensor scale, but no scale"),
    };
    let zero_points = match companion(1, found, Some(codes.dtype), side)? {
        Some(Factors::Each(each)) if each.len() != 1 || each.dtype.bits() == 4 => {
            let each = converted(each, codes.dtype)
                .and_then(|each| one_for_each_block(each, &codes.shape, &block));
            Factors::Each(each.context("in its zero points")?)
        }
        same => match same.map_or(Ok(0.0), single)? {
            whole if whole.fract() == 0.0 => Factors::Same(whole as i64),
            other => bail!("the zero point {other} is not a whole number"),
        },
    };
    let factor = |it: f64| narrowed(if side.has_divisor { it.recip() } else { it });
    let tensor_scale = companion(2, found, None, side)?.map(|given| factor(single(given)?));
    Ok(Some(Scaling {
        scales,
        block,
        zero_points,
        tensor_scale: tensor_scale.transpose()?,
    }))
}

/// Codes that have lost their scale would meet the other side's real values rounded to the codes' type.
pub fn require_scale(values: &Loaded, side: &SideFlags, other: &Loaded) -> Result<()> {
    let dtype = values.codes().dtype;
    let has_like_codes =
        other.is_whole || (other.codes().dtype == dtype && other.block().is_none());
    if let Some(Companion::Named(pattern)) = &side.companions[0] {
        ensure!(
            values.block().is_some() || !can_be_codes(dtype) || has_like_codes,
            "its {dtype} codes on the {0} side have no scale {pattern:?}; save the scale, or --skip this tensor and compare it without --{0}-scale",
            side.name
        );
    }
    Ok(())
}

/// The extents of a block, from the flag, or from the two shapes where they leave no doubt.
fn block_of(codes: &[usize], scales: &Tensor, side: &SideFlags) -> Result<Vec<usize>> {
    // MX and NVFP4 have runs of this length. Swizzled, their scales look like those of blocks of up to 4×8.
    let run = match scales.dtype {
        DType::F8E8M0 => Some(32),
        DType::F8E4M3 => Some(16),
        _ => None,
    };
    let is_real =
        |block: &Vec<usize>| run.is_none() || block.iter().any(|&size| size == 0 || size >= 16);
    let scales = &scales.shape[..];
    let inferred = |(&extent, &count): (&usize, &usize)| match count {
        0 | 1 => Some(0),
        // 200 codes with 2 scales may be blocks of 100, or of 128 with a short last one.
        _ => {
            Some(extent / count).filter(|block| block * count == extent && block.is_power_of_two())
        }
    };
    let block = match (&side.block, scales) {
        (Some(block), _) if block.len() == codes.len() => Some(block.clone()),
        _ if side.is_swizzled => run.map(|run| {
            Vec::from_iter((1..=codes.len()).map(|axis| if axis == codes.len() { run } else { 1 }))
        }),
        _ if scales.iter().all(|&count| count == 1) => Some(vec![0; codes.len()]),
        _ if scales.len() == codes.len() => {
            Option::from_iter(zip(codes, scales).map(inferred)).filter(is_real)
        }
        (_, &[count]) if codes.iter().filter(|&&extent| extent == count).count() == 1 => {
            Some(codes.iter().map(|&len| usize::from(len == count)).collect())
        }
        _ => None,
    };
    let Some(block) = block else {
        bail!(
            "scales of shape {scales:?} do not tell which codes of shape {codes:?} each one covers: give --{0}-block, such as 1,0 for a scale for each row, or --{0}-swizzled for tiles of 128x4",
            side.name
        );
    };
    let whole_if_zero = |(size, &len): (usize, &usize)| if size == 0 { len.max(1) } else { size };
    Ok(block.into_iter().zip(codes).map(whole_if_zero).collect())
}

/// The blocks along each axis.
fn counts(codes: &[usize], block: &[usize]) -> Vec<usize> {
    Vec::from_iter(zip(codes, block).map(|(len, &size)| len.div_ceil(size)))
}

fn unswizzled(mut scales: Tensor, counts: &[usize]) -> Result<Tensor> {
    ensure!(
        scales.is_row_major() && !scales.is_packed,
        "save swizzled scales in C order"
    );
    scales.store = Store::spool(scales.store.path.clone(), |out| {
        let (mut reader, width) = (scales.store.reader()?, number::width(scales.dtype));
        reader.read_at(scales.start, &mut [])?;
        unswizzle(&mut reader, scales.len(), width, counts, out)?;
        reader.finish()
    })?;
    scales.start = 0;
    scales.reshape(counts);
    Ok(scales)
}

/// Puts back the axes of length 1 that a file may leave out.
fn one_for_each_block(mut factors: Tensor, codes: &[usize], block: &[usize]) -> Result<Tensor> {
    let counts = counts(codes, block);
    if factors.shape != counts {
        let long =
            |shape: &[usize]| Vec::from_iter(shape.iter().copied().filter(|&extent| extent != 1));
        let is_list = factors.shape.len() == 1 && factors.len() == counts.iter().product::<usize>();
        let lacks_axes =
            factors.shape.len() != counts.len() && long(&factors.shape) == long(&counts);
        let fits = factors.is_row_major() && (is_list || lacks_axes);
        ensure!(
            fits,
            "the shape is {:?}, but one for each block of {block:?} makes {counts:?}",
            factors.shape
        );
        factors.reshape(&counts);
    }
    Ok(factors)
}

/// Gives `take` each value, in the order of the file.
fn each_number(tensor: &Tensor, mut take: impl FnMut(f64) -> Result<()>) -> Result<()> {
    const AT_ONCE: usize = 1 << 16;
    let (mut reader, mut bytes) = (tensor.store.reader()?, Vec::new());
    for place in (tensor.start..tensor.end()).step_by(AT_ONCE) {
        bytes.resize((tensor.end() - place).min(AT_ONCE as u64) as usize, 0);
        reader.read_at(place, &mut bytes)?;
        for element in bytes.chunks_exact_mut(number::width(tensor.dtype)) {
            if tensor.is_big_endian {
                element.reverse();
            }
            let mut bits = [0; 16];
            bits[..element.len()].copy_from_slice(element);
            take(number::value_of(
                u128::from_le_bytes(bits) as u64,
                tensor.dtype,
            )?)?;
        }
    }
    reader.finish()
}

fn single(factors: Factors<f64, Tensor>) -> Result<f64> {
    let tensor = match factors {
        Factors::Same(value) => return Ok(value),
        Factors::Each(tensor) => tensor,
    };
    let (shape, mut values) = (&tensor.shape, Vec::new());
    ensure!(
        tensor.len() == 1,
        "a tensor scale is one number, not of shape {shape:?}"
    );
    each_number(&tensor, |value| {
        values.push(value);
        Ok(())
    })?;
    values.pop().context("it has one value")
}

/// A scale as the core takes it. One that became zero or infinite would make all its codes alike.
fn narrowed(scale: f64) -> Result<f32> {
    let near = scale as f32;
    ensure!(
        near.is_normal() || f64::from(near) == scale || scale.is_nan(),
        "the scale {scale:e} is beyond the normal range of f32"
    );
    Ok(near)
}

/// numpy and PyTorch keep scales as f64 and zero points as i64, whatever the kernel used.
fn converted(tensor: Tensor, dtype: DType) -> Result<Tensor> {
    if tensor.dtype == dtype {
        return Ok(tensor);
    }
    let store = Store::spool(tensor.store.path.clone(), |out| {
        each_number(&tensor, |value| {
            let bits = match dtype {
                DType::F32 => narrowed(value)?.to_bits().into(),
                _ => number::from_integer(number::whole(value), dtype).context(value)?,
            };
            Ok(out.write_all(&bits.to_le_bytes()[..number::width(dtype)])?)
        })
    })?;
    Ok(Tensor {
        store,
        start: 0,
        dtype,
        is_big_endian: false,
        is_packed: false,
        ..tensor
    })
}
