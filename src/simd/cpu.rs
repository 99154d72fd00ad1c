//! Choosing a back end, and running a kernel on it.

use super::native::Native;
use crate::simd::Backend;

/// An instruction set that is known to be available.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cpu {
    Portable,
    Native(Native),
}

/// What does a job's work.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Executor {
    /// The scalar definition alone.
    Reference,
    Kernels(Cpu),
}

impl Executor {
    #[inline]
    pub(crate) fn cpu(self) -> Option<Cpu> {
        match self {
            Self::Reference => None,
            Self::Kernels(cpu) => Some(cpu),
        }
    }

    /// `None` if the back end cannot run here.
    #[inline]
    pub(crate) fn of(backend: Backend) -> Option<Self> {
        match backend {
            Backend::Reference => Some(Self::Reference),
            Backend::Portable => Some(Self::Kernels(Cpu::Portable)),
            _ => Native::new(backend).map(|native| Self::Kernels(Cpu::Native(native))),
        }
    }
}

impl Backend {
    /// The fastest back end that this CPU and operating system can run.
    #[inline]
    #[must_use]
    pub fn detect() -> Self {
        Native::best().map_or(Self::Portable, Native::backend)
    }

    /// Every back end that can run here, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            Self::Reference,
            Self::Portable,
            Self::Neon,
            Self::Avx2,
            Self::Avx512,
        ];
        all.into_iter()
            .filter(|&backend| Executor::of(backend).is_some())
    }
}

/// Compiles `$body` once for each instruction set, and runs the one for `$cpu`.
macro_rules! dispatch {
    ($cpu:expr, |$isa:ident| $body:expr) => {
        match $cpu {
            $crate::simd::Cpu::Portable => $crate::simd::Portable::run(
                #[inline(always)]
                |$isa| $body,
            ),
            $crate::simd::Cpu::Native(native) => $crate::simd::native::enter!(native, |$isa| $body),
        }
    };
}
pub(crate) use dispatch;

impl super::Portable {
    /// Out of line where there are other back ends, so that they do not pay for its stack frame.
    #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(never))]
    pub(crate) fn run<R>(kernel: impl FnOnce(Self) -> R) -> R {
        kernel(Self)
    }
}
