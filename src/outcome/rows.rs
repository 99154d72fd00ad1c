//! How the rows of logits fared under a gate on their KL divergence. Parts of an array can be joined.
//!
//! All this needs the default floating-point mode.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rows {
    /// Those with a finite pair.
    pub judged: usize,
    pub failed: usize,
    /// Those whose largest logit is another on the actual side.
    pub moved: usize,
    /// The row-major number of the first row that has the largest divergence, and that divergence.
    pub worst: usize,
    pub kl: f64,
}

impl Rows {
    pub fn add(&mut self, row: usize, kl: f64, limit: f64, has_moved: bool) {
        let one = Self {
            judged: 1,
            failed: (kl > limit).into(),
            moved: has_moved.into(),
            worst: row,
            kl,
        };
        self.join(&one);
    }

    pub fn join(&mut self, other: &Self) {
        let is_worse = other.kl > self.kl || (other.kl == self.kl && other.worst < self.worst);
        if other.judged > 0 && (self.judged == 0 || is_worse) {
            (self.worst, self.kl) = (other.worst, other.kl);
        }
        self.judged = self.judged.saturating_add(other.judged);
        self.failed = self.failed.saturating_add(other.failed);
        self.moved = self.moved.saturating_add(other.moved);
    }
}
