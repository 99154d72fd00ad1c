//! The arrays of `_operand.py`, held by their buffers.

use crate::running::exception;
use anyhow::{Result, bail, ensure};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;
use ulpcmp::{DType, Layout, Operand, View};
use ulpcmp_host as host;

/// A numpy array, which cannot be resized while this lasts.
pub struct Elements {
    buffer: PyUntypedBuffer,
    shape: Vec<usize>,
    dtype: DType,
    is_packed: bool,
}

impl Elements {
    pub fn new(values: &Bound<'_, PyAny>, dtype: DType, is_packed: bool) -> PyResult<Self> {
        let shape: Vec<usize> = values
            .getattr(pyo3::intern!(values.py(), "shape"))?
            .extract()?;
        // pyo3 refuses a buffer without axes.
        let buffer = match shape.is_empty() {
            true => PyUntypedBuffer::get(&values.call_method1("reshape", (1,))?),
            false => PyUntypedBuffer::get(values),
        }?;
        Ok(Self {
            buffer,
            shape,
            dtype,
            is_packed,
        })
    }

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
        let reaches = buffer
            .shape()
            .iter()
            .zip(buffer.strides())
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
        let steps = || {
            self.buffer
                .strides()
                .iter()
                .zip(&self.shape)
                .map(|(&stride, &extent)| if extent > 1 { stride } else { 0 })
        };
        let fits =
            self.buffer.item_size() as isize == width && steps().all(|step| step % width == 0);
        ensure!(
            fits,
            "the array's items or strides do not fit {}",
            self.dtype
        );
        let mut strides =
            Vec::from_iter(steps().map(|step| step / width * if self.is_packed { 2 } else { 1 }));
        if let (true, [.., extent], [.., stride]) =
            (self.is_packed, &mut shape[..], &mut strides[..])
        {
            ensure!(
                *extent <= 1 || *stride == 2,
                "packed values must be adjacent along the last axis"
            );
            (*extent, *stride) = (2 * *extent, 1);
        }
        let layout = Layout::new(&shape).strides(&strides);
        let layout = if self.is_packed {
            layout
        } else {
            layout.unpacked()
        };
        let is_big_endian = match self.buffer.format().to_bytes() {
            [b'>' | b'!', ..] => true,
            [b'<', ..] => false,
            _ => cfg!(target_endian = "big"),
        };
        Ok(build(
            self.bytes()?,
            if is_big_endian {
                layout.big_endian()
            } else {
                layout
            },
        )?)
    }

    fn operand(&self) -> Result<Operand<'_>> {
        self.laid_out(|bytes, layout| Operand::new(self.dtype, bytes, layout))
    }
}

#[derive(FromPyObject)]
enum Factors<T> {
    Same(T),
    Each(#[pyo3(from_py_with = boxed)] Box<Array>),
}

fn boxed(array: &Bound<'_, PyAny>) -> PyResult<Box<Array>> {
    array.extract().map(Box::new)
}

impl<T: Copy> Factors<T> {
    fn borrow(&self) -> Result<host::Factors<'_, T>> {
        Ok(match self {
            Self::Same(value) => host::Factors::Same(*value),
            Self::Each(array) => host::Factors::Each(array.elements.operand()?),
        })
    }
}

/// The scales, the block, the zero points and the tensor scale.
type Scaling = (Factors<f32>, Vec<usize>, Option<Factors<i64>>, Option<f32>);

pub struct Array {
    elements: Elements,
    scaling: Option<Scaling>,
    pub default_of: DType,
}

impl<'py> FromPyObject<'_, 'py> for Array {
    type Error = PyErr;

    fn extract(operand: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        type Fields<'py> = (
            Bound<'py, PyAny>,
            String,
            bool,
            Option<Scaling>,
            Option<String>,
            bool,
        );
        let (values, dtype, is_packed, scaling, default_of, _has_type): Fields =
            operand.extract()?;
        let parse = |name: &str| name.parse().map_err(exception);
        Ok(Self {
            elements: Elements::new(&values, parse(&dtype)?, is_packed)?,
            scaling,
            default_of: parse(default_of.as_ref().unwrap_or(&dtype))?,
        })
    }
}

impl Array {
    pub fn as_bounds(&self) -> Result<host::Bounds<'_>> {
        match self.elements.dtype {
            DType::F32 => self
                .elements
                .laid_out(View::from_bytes)
                .map(host::Bounds::F32),
            DType::F64 => self
                .elements
                .laid_out(View::from_bytes)
                .map(host::Bounds::F64),
            other => bail!("bounds cannot be of {other}"),
        }
    }

    pub fn borrow(&self) -> Result<host::Array<'_>> {
        let scaling = self
            .scaling
            .as_ref()
            .map(|(scales, block, zero_points, tensor_scale)| {
                anyhow::Ok(host::Scaling {
                    scales: scales.borrow()?,
                    block: block.clone(),
                    zero_points: zero_points.as_ref().map(Factors::borrow).transpose()?,
                    tensor_scale: *tensor_scale,
                })
            });
        Ok(host::Array {
            elements: self.elements.operand()?,
            scaling: scaling.transpose()?,
        })
    }
}
