//! Compares arrays in the memory of an NVIDIA GPU, from sm_75 on, with the host's verdict and report.
//!
//! **It has not run on hardware yet**, and so is off unless `ULPCMP_CUDA=1` is set. It needs a driver, but no toolkit.
//! `docs/gpu.md` lists what it takes.

mod driver;
#[doc(hidden)]
pub mod kernels;
mod pass;
mod self_test;

use driver::Device;
use pass::Dense;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use ulpcmp::device::{NEEDS_HOST, Remote, Survey};
use ulpcmp::{DType, Outcome, Rules};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gpu.md")]
struct GpuPage;

/// The file of the driver.
pub const DRIVER: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

/// An array in a GPU's memory.
#[derive(Clone, Copy, Debug)]
pub struct Tensor<'a> {
    /// That of the first element.
    pub address: u64,
    /// The type of the elements.
    pub dtype: DType,
    /// In elements, for each axis.
    pub strides: &'a [isize],
}

/// Why there is no verdict. None of these is a pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The kernels are off, do not load, or fail their self-test.
    Unavailable(String),
    /// The kernels lack these types, layouts or rules, or too many pairs do not surely pass.
    NeedsHost,
    /// There are not two or three tensors, each with a stride for each axis.
    Misshapen,
    /// The rules or the arrays are refused, as they would be on the host.
    Refused(ulpcmp::Error),
    /// The driver gave an error, which may be that of earlier work.
    Cuda {
        /// The driver's function.
        call: &'static str,
        /// Such as `CUDA_ERROR_ILLEGAL_ADDRESS`.
        name: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(reason) => f.write_str(reason),
            Self::NeedsHost => NEEDS_HOST.fmt(f),
            Self::Misshapen => {
                f.write_str("give two or three tensors, with a stride for each axis")
            }
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Cuda { call, name } => write!(f, "{name} in {call}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<ulpcmp::Error> for Error {
    fn from(refusal: ulpcmp::Error) -> Self {
        match refusal == NEEDS_HOST {
            true => Self::NeedsHost,
            false => Self::Refused(refusal),
        }
    }
}

type Fill<'a> = &'a mut dyn FnMut(&mut Survey) -> Result<(), Error>;

/// The kernels on one device, with 2.2 MiB of its memory. Threads that share it take turns.
pub struct Gpu(Mutex<Device>);

impl Gpu {
    /// Loads the kernels into the primary context of a device, and tries them against the host. Keep the result.
    pub fn open(ordinal: i32) -> Result<Self, Error> {
        if std::env::var_os("ULPCMP_CUDA").is_none_or(|value| value != "1") {
            let reason = "the kernels have not run on hardware yet: set ULPCMP_CUDA=1 to use them";
            return Err(Error::Unavailable(reason.into()));
        }
        // SAFETY: that is the driver's name.
        unsafe { Self::with_driver(DRIVER, ordinal) }
    }

    /// # Safety
    ///
    /// `path` must name a CUDA driver, or a stand-in for one.
    #[doc(hidden)]
    pub unsafe fn with_driver(path: &str, ordinal: i32) -> Result<Self, Error> {
        // SAFETY: the caller's terms.
        let gpu = Self(Mutex::new(unsafe { Device::open(path, ordinal)? }));
        match gpu.test_itself() {
            Err(Error::NeedsHost) => Err(Error::Unavailable(
                "the kernels miscount their pairs".into(),
            )),
            tested => tested.map(|()| gpu),
        }
    }

    /// As [`Rules::run`]. The `tensors` are the expected array, the actual one, and any baseline.
    /// The work goes behind all that is on the `stream`, a `CUstream` or 0, and has ended when this returns.
    ///
    /// # Safety
    ///
    /// The stream and each element must belong to this device's primary context. Nothing else may write to the arrays meanwhile.
    pub unsafe fn run(
        &self,
        rules: &Rules,
        shape: &[usize],
        tensors: &[Tensor],
        stream: usize,
    ) -> Result<Outcome, Error> {
        // SAFETY: the caller's terms.
        unsafe { self.compare(rules, shape, tensors, stream, |mut remote| remote.outcome()) }
    }

    /// The verdict of [`run`](Self::run) alone, which is quicker.
    ///
    /// # Safety
    ///
    /// As for `run`.
    pub unsafe fn passes(
        &self,
        rules: &Rules,
        shape: &[usize],
        tensors: &[Tensor],
        stream: usize,
    ) -> Result<bool, Error> {
        // SAFETY: the caller's terms.
        unsafe { self.compare(rules, shape, tensors, stream, |mut remote| remote.passes()) }
    }

    unsafe fn compare<T>(
        &self,
        rules: &Rules,
        shape: &[usize],
        tensors: &[Tensor],
        stream: usize,
        call: impl FnOnce(Remote<Fill>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !(2..=3).contains(&tensors.len())
            || tensors.iter().any(|it| it.strides.len() != shape.len())
        {
            return Err(Error::Misshapen);
        }
        let dense = Dense::new(shape, tensors).ok_or(Error::NeedsHost)?;
        let types = &Vec::from_iter(tensors.iter().map(|tensor| tensor.dtype));
        // SAFETY: the caller's terms.
        let fill: Fill = &mut |survey| unsafe { dense.fill(survey, &mut self.device(), stream) };
        call(Remote {
            rules,
            shape,
            types,
            fill,
        })
    }

    /// Each launch sets up the memory anew, so a panic leaves nothing behind.
    fn device(&self) -> MutexGuard<'_, Device> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
