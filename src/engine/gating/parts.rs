//! The slices that a stream has met. Without `std` there is no room for any.

use crate::outcome::Part;
use core::fmt;

#[derive(Clone, Default)]
pub(crate) struct Parts(#[cfg(feature = "std")] std::collections::BTreeMap<usize, Part>);

impl Parts {
    /// Adds more pairs of slice number `at`. This needs the default floating-point mode.
    #[cfg_attr(not(feature = "std"), expect(unused_variables))]
    pub fn add(&mut self, at: usize, part: &Part) {
        #[cfg(feature = "std")]
        self.0
            .entry(at)
            .and_modify(|own| own.join(part))
            .or_insert(*part);
    }

    /// By rising number.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Part)> {
        #[cfg(feature = "std")]
        return self.0.iter().map(|(&at, part)| (at, part));
        #[cfg(not(feature = "std"))]
        core::iter::empty()
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} slices", self.iter().count())
    }
}
