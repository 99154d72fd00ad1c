//! The names of the back ends.

use core::fmt;

/// The code that does the work. All back ends give the same results, bit for bit.
///
/// ```
/// use ulpcmp::{Backend, Comparison};
///
/// for backend in Backend::available() {
///     assert!(Comparison::new(&[1.0f32], &[1.0f32]).backend(backend).all_close());
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The scalar definition, one pair at a time in exact arithmetic. Slow.
    Reference,
    /// The kernels in plain Rust, for every CPU.
    Portable,
    /// x86-64 with AVX2, FMA and F16C.
    Avx2,
    /// x86-64 with AVX-512 F, BW, CD, DQ and VL.
    Avx512,
    /// AArch64 with NEON.
    Neon,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reference => "reference",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        })
    }
}

/// The back end that made a result. It is no part of the result: all are equal and print alike.
#[derive(Clone, Copy)]
pub(crate) struct MadeBy(pub Backend);

impl PartialEq for MadeBy {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for MadeBy {}

impl fmt::Debug for MadeBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}
