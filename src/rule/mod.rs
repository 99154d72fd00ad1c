//! What data must meet, and the exact scalar definition of every verdict and figure.

pub(crate) mod default_check;
mod gate;
mod policy;
pub(crate) mod reference;
mod tolerance;

pub(crate) use gate::Figure;
pub use gate::Gate;
pub use policy::Budget;
pub(crate) use policy::{Allowance, Policy, share_is_within};
pub use tolerance::Tolerance;
pub(crate) use tolerance::{Flag, Flags};
