//! Targets with no vector back end of their own.

use crate::simd::Backend;

#[derive(Clone, Copy, Debug)]
pub enum Native {}

impl Native {
    #[inline]
    pub fn best() -> Option<Self> {
        None
    }

    #[inline]
    pub fn new(_: Backend) -> Option<Self> {
        None
    }

    pub fn backend(self) -> Backend {
        match self {}
    }
}

#[inline(always)]
pub(super) fn prefetch_far(_: *const u8) {}

macro_rules! enter {
    ($native:expr, |$isa:ident| $body:expr) => {
        match $native {}
    };
}
pub(crate) use enter;
