//! The arrays of `_operand.py`, held by their buffers.

use crate::running::exception;
use anyhow::{Result, bail, ensure};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::iter::zip;
use ulpcmp::{DType, Layout, Operand, View};
use ulpcmp_host::{Array, Bounds, Factors, Scaling};

/// A numpy array, which cannot be resized while this lasts.
pub struct Elements {
    buffer: PyUntypedBuffer,
    shape: Vec<usize>,
    dtype: DType,
    is_packed: bool,
}

/// Reads the first three fields of an operand.
impl<'py> FromPyObject<'_, 'py> for Elements {
    type Error = PyErr;

    fn extract(operand: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (values, dtype) = (operand.get_item(0)?, operand.get_item(1)?);
        let shape = values.getattr(pyo3::intern!(values.py(), "shape"))?;
        let shape: Vec<usize> = shape.extract()?;
        // pyo3 refuses a buffer without axes.
        let buffer = match shape.is_empty() {
            true => PyUntypedBuffer::get(&values.call_method1("reshape", (1,))?),
            false => PyUntypedBuffer::get(&values),
        }?;
        Ok(Self {
            buffer,
            shape,
            dtype: dtype.extract::<&str>()?.parse().map_err(exception)?,
            is_packed: operand.get_item(2)?.extract()?,
        })
    }
}

impl Elements {
    /// From the lowest address of an element to the end of the highest.
    #[allow(unsafe_code)]
    pub fn bytes(&self) -> Result<&[u8]> {
        let buffer = &self.buffer;
        ensure!(
            buffer.suboffsets().is_none(),
            "an array of pointers to rows is not supported"
        );
        if buffer.shape().contains(&0) {
            return Ok(&[]);
        }
        let reaches = zip(buffer.shape(), buffer.strides())
            .map(|(&extent, &stride)| (extent as i128 - 1) * stride as i128);
        let lowest = isize::try_from(reaches.clone().filter(|&reach| reach < 0).sum::<i128>())?;
        let len =
            isize::try_from(reaches.map(i128::abs).sum::<i128>() + buffer.item_size() as i128)?;
        // SAFETY: the elements of a strided buffer lie in one allocation, which `self.buffer` keeps in place,
        // and these are its bytes from the first of them to the last. They include the gaps between
        // the elements, so the manual forbids writing to any part of that buffer during a call.
        Ok(unsafe {
            std::slice::from_raw_parts(buffer.buf_ptr().cast::<u8>().offset(lowest), len as usize)
        })
    }

    fn laid_out<'a, T>(
        &'a self,
        build: impl FnOnce(&'a [u8], Layout) -> Result<T, ulpcmp::Error>,
    ) -> Result<T> {
        let (width, mut shape) = (self.dtype.bits().div_ceil(8) as isize, self.shape.clone());
        let mut strides = Vec::from_iter(
            zip(self.buffer.strides(), &shape).map(|(&step, &len)| if len > 1 { step } else { 0 }),
        );
        let (dtype, item_size) = (self.dtype, self.buffer.item_size() as isize);
        ensure!(
            item_size == width && strides.iter().all(|step| step % width == 0),
            "the array's items or strides do not fit {dtype}"
        );
        // From bytes to elements.
        for stride in &mut strides {
            *stride = *stride / width * if self.is_packed { 2 } else { 1 };
        }
        if self.is_packed
            && let Some((extent, stride)) = shape.last_mut().zip(strides.last_mut())
        {
            ensure!(
                *extent <= 1 || *stride == 2,
                "packed values must be adjacent along the last axis"
            );
            (*extent, *stride) = (2 * *extent, 1);
        }
        let mut layout = Layout::new(&shape).strides(&strides);
        if !self.is_packed {
            layout = layout.unpacked();
        }
        match self.buffer.format().to_bytes() {
            [b'<', ..] => {}
            [b'>' | b'!', ..] => layout = layout.big_endian(),
            _ if cfg!(target_endian = "big") => layout = layout.big_endian(),
            _ => {}
        }
        Ok(build(self.bytes()?, layout)?)
    }

    pub fn operand(&self) -> Result<Operand<'_>> {
        self.laid_out(|bytes, layout| Operand::new(self.dtype, bytes, layout))
    }

    pub fn as_bounds(&self) -> Result<Bounds<'_>> {
        match self.dtype {
            DType::F32 => self.laid_out(View::from_bytes).map(Bounds::F32),
            DType::F64 => self.laid_out(View::from_bytes).map(Bounds::F64),
            other => bail!("bounds cannot be of {other}"),
        }
    }
}

fn factors<'py, T: FromPyObjectOwned<'py>>(
    given: Bound<'py, PyAny>,
) -> PyResult<Factors<T, Elements>> {
    match given.is_instance_of::<PyTuple>() {
        true => given.extract().map(Factors::Each),
        false => given.extract().map(Factors::Same).map_err(Into::into),
    }
}

/// An operand with its fourth field, the scaling.
pub fn with_scaling(operand: &Bound<'_, PyAny>) -> PyResult<Array<Elements>> {
    let (elements, mut scaling) = (operand.extract()?, None);
    if let Some((scales, block, zero_points, tensor_scale)) = operand.get_item(3)?.extract()? {
        scaling = Some(Scaling {
            scales: factors(scales)?,
            block,
            zero_points: factors(zero_points)?,
            tensor_scale,
        });
    }
    Ok(Array { elements, scaling })
}
