//! The complex element type.

/// A complex number of `f32` or `f64` parts, laid out as C, numpy and `num_complex` have it.
///
/// Slices and [`View`](crate::View)s of these are compared by modulus, and the reference may be the
/// wider. With the feature `num-complex`, `num_complex::Complex` serves as well.
///
/// ```
/// use ulpcmp::{Complex, Tolerance, all_close};
///
/// let close = |e, a, rule| all_close(Complex::<f32>::slice(&[e]), Complex::slice(&[a]), rule);
/// assert!(close([100.0, 0.0], [100.0f32, 0.01], Tolerance::rel(0.01)));
/// assert!(!close([0.0, 0.0], [0.8, 0.8], Tolerance::abs(1.0)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}
