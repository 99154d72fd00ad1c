//! Staging the sides that cannot be read in place, a *band* of many blocks at a time.
//!
//! A band has whole rows of a transposed view, so each cache line is read once. And a walk finds its
//! codes there as it would in a slice, so the screens that read memory serve every layout.
//!
//! Narrow codes that lie in place are decoded a band at a time for the sums: once for all sinks, whose kernels then run longer.

use super::Job;
use crate::data::{Arrangement, take_front, window};
use crate::outcome::Fault;
use crate::simd::prefetch_all;
use crate::tuning::{BAND, BAND_BYTES, GROUP, LEAST_LAID_OUT, SUITS_CACHES};
use core::ops::{ControlFlow, Range};

type Work<'a> = &'a mut dyn FnMut(&Job, Range<usize>) -> Result<ControlFlow<()>, Fault>;

#[repr(align(64))]
struct Room<const BYTES: usize>([u8; BYTES]);

/// The f32 lanes of the pairs from position `first` on.
pub(super) struct Decoded<'a> {
    pub first: usize,
    pub lanes: [&'a [u8]; 2],
}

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

    /// Whether a side has narrow codes for f32 lanes, and both lie in place in long rows.
    pub(super) fn gains_by_decoding(&self) -> bool {
        let is_narrow = self.has_small_buffers() && self.route.widen.iter().any(Option::is_some);
        let has_long_rows = self.in_place(0, BAND).is_some_and(|(len, _)| len == BAND);
        SUITS_CACHES && is_narrow && has_long_rows && self.cpu().is_some()
    }

    /// As [`in_bands`](Self::in_bands), for a job that [gains by decoding](Self::gains_by_decoding).
    #[inline(never)]
    pub(super) fn in_decoded_bands(&self, mut rest: Range<usize>, work: Work) -> Result<(), Fault> {
        let (room, cpu) = (&mut Room([0; BAND_BYTES]).0, self.cpu().ok_or(Fault)?);
        while !rest.is_empty() {
            let (len, codes) = self
                .in_place(rest.start, BAND.min(rest.len()))
                .ok_or(Fault)?;
            // A last part of a group is left to be staged.
            let (range, whole) = (take_front(&mut rest, len), len - len % GROUP);
            let (mut free, mut lanes) = (&mut room[..], codes);
            for (lanes, widen) in lanes.iter_mut().zip(self.route.widen) {
                *lanes = window(lanes, 0, lanes.len() / len * whole)?;
                if let Some(widen) = widen {
                    let band = free
                        .split_off_mut(..whole * size_of::<f32>())
                        .ok_or(Fault)?;
                    widen(cpu, lanes, band)?;
                    *lanes = band;
                }
            }
            let decoded = Some(&Decoded {
                first: range.start,
                lanes,
            });
            if work(
                &Job {
                    decoded: [decoded; _],
                    ..*self
                },
                range,
            )?
            .is_break()
            {
                break;
            }
        }
        Ok(())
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
