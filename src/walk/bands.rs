//! Staging the sides that cannot be read in place, a *band* of many blocks at a time.
//!
//! A band has whole rows of a transposed view, so each cache line is read once. And a walk finds its
//! codes there as it would in a slice, so the screens that read memory serve every layout.

use super::Job;
use crate::data::Arrangement;
use crate::outcome::Fault;
use crate::simd::prefetch_all;
use crate::tuning::{BAND, BAND_BYTES, LEAST_LAID_OUT, SUITS_CACHES};
use core::ops::{ControlFlow, Range};

type Work<'a> = &'a mut dyn FnMut(&Job, Range<usize>) -> Result<ControlFlow<()>, Fault>;

#[repr(align(64))]
struct Room<const BYTES: usize>([u8; BYTES]);

impl Job<'_> {
    /// Gives `work` the parts of `range` in order, each with a job that holds it, until `work` breaks.
    #[inline(always)]
    pub(super) fn in_bands(
        &self,
        range: Range<usize>,
        mut work: impl FnMut(&Job, Range<usize>) -> Result<ControlFlow<()>, Fault>,
    ) -> Result<(), Fault> {
        let has_views = self.data.expected.is_view() || self.data.actual.is_view();
        let may_gain =
            SUITS_CACHES && has_views && range.len() >= LEAST_LAID_OUT && self.cpu().is_some();
        match may_gain.then(|| self.band()).flatten() {
            None => work(self, range).map(|_| ()),
            Some(len) if self.has_small_buffers() => {
                self.each_band::<BAND_BYTES>(range, len, &mut work)
            }
            Some(len) => self.each_band::<{ BAND_BYTES / 2 }>(range, len, &mut work),
        }
    }

    /// Whether these are plain values in f32 lanes. The buffers of others leave room for only half a band.
    fn has_small_buffers(&self) -> bool {
        self.route.entry_at.is_none() && self.formats().precision() == f32::MANTISSA_DIGITS
    }

    /// The pairs in a band. `None` if no side needs staging.
    fn band(&self) -> Option<usize> {
        let staged = [&self.data.expected, &self.data.actual]
            .into_iter()
            .filter_map(|side| Some((side.best_gathered()?, side.format.width())));
        let ((row, rows), width) =
            staged.reduce(|(best, width), other| (best.max(other.0), width + other.1))?;
        // Codes with scales are staged anyway, so only a transposed side gains from a band. And beside their
        // buffers for f64, the stack has no room for one.
        let is_wide = self.formats().precision() > f32::MANTISSA_DIGITS;
        if self.formats().has_scales() && (row * rows == 1 || is_wide) {
            return None;
        }
        let bytes = if self.has_small_buffers() {
            BAND_BYTES
        } else {
            BAND_BYTES / 2
        };
        let most = bytes / width.max(1);
        let usual = most.min(BAND);
        Some(match (row * rows, most / row.max(1)) {
            (best, _) if best <= usual => usual - usual % best.max(1),
            (_, fitting @ 2..) => row * rows.min(fitting),
            _ => usual,
        })
    }

    #[inline(never)]
    fn each_band<const BYTES: usize>(
        &self,
        mut rest: Range<usize>,
        longest: usize,
        work: Work,
    ) -> Result<(), Fault> {
        let room = &mut Room([0; BYTES]).0;
        while !rest.is_empty() {
            let range = rest.start..rest.end.min(rest.start - rest.start % longest + longest);
            rest.start = range.end;
            if longest > BAND {
                // No prefetcher can guess where the rows of a strip start. They arrive while the other side is staged.
                for side in [&self.data.expected, &self.data.actual] {
                    for row in side.rows_in_place(range.clone()) {
                        prefetch_all(row.as_ptr(), row.len());
                    }
                }
            }
            let (mut data, mut free, mut views) = (*self.data, &mut room[..], [None; 2]);
            let sides = [&mut data.expected, &mut data.actual];
            for (side, view) in sides.into_iter().zip(&mut views) {
                if side.best_gathered().is_some() {
                    let band = free.split_off_mut(..range.len() * side.format.width());
                    let band = band.ok_or(Fault)?;
                    side.gather(range.start, band)?;
                    let view = view.insert(Arrangement::of_band(side.format, &range)?);
                    *side = side.staged(band, view);
                }
            }
            let data = &data;
            if work(&Job { data, ..*self }, range)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
