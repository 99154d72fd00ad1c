//! Staging the sides that cannot be read in place, a *band* of many blocks at a time.
//!
//! A band has whole rows of a transposed view, so each cache line is read once. And a walk finds its
//! codes there as it would in a slice, so the screens that read memory serve every layout.

use super::{Data, Job};
use crate::data::{Arrangement, Source};
use crate::error::Fault;
use crate::tuning::{BAND_BYTES, GROUP, LEAST_LAID_OUT, SUITS_CACHES};
use core::ops::{ControlFlow, Range};

type Work<'a> = &'a mut dyn FnMut(&Job, Range<usize>) -> Result<ControlFlow<()>, Fault>;

#[repr(align(64))]
struct Room<const BYTES: usize>([u8; BYTES]);

impl Job<'_> {
    /// Gives `work` the parts of `range` in order, each with a job that holds it, until `work` breaks.
    #[inline(always)]
    pub fn in_bands(
        &self,
        range: Range<usize>,
        mut work: impl FnMut(&Job, Range<usize>) -> Result<ControlFlow<()>, Fault>,
    ) -> Result<(), Fault> {
        let may_gain =
            SUITS_CACHES && range.len() >= LEAST_LAID_OUT && self.executor.cpu().is_some();
        match may_gain.then(|| self.band_needs()).flatten() {
            None => work(self, range).map(|_| ()),
            Some((least, width)) if least.saturating_mul(width) <= BAND_BYTES[0] => {
                self.each_band::<{ BAND_BYTES[0] }>(range, (least, width), &mut work)
            }
            Some(needs) => self.each_band::<{ BAND_BYTES[1] }>(range, needs, &mut work),
        }
    }

    /// The pairs that a band should have a multiple of, and the bytes to stage for each, if there are any.
    fn band_needs(&self) -> Option<(usize, usize)> {
        let needs = |side: &Source| Some((side.gathered_together()?, side.format.width()));
        let sides = [&self.data.expected, &self.data.actual]
            .into_iter()
            .filter_map(needs);
        sides.reduce(|(least, width), other| (least.max(other.0), width + other.1))
    }

    #[inline(never)]
    fn each_band<const BYTES: usize>(
        &self,
        mut rest: Range<usize>,
        (least, width): (usize, usize),
        work: Work,
    ) -> Result<(), Fault> {
        let room = &mut Room([0; BYTES]).0;
        // Whole groups keep the second side's band aligned.
        let most = BYTES / width.max(1) / GROUP * GROUP;
        let longest = if least <= most {
            most - most % least.max(1)
        } else {
            most
        };
        while !rest.is_empty() {
            let range = rest.start..rest.end.min(rest.start - rest.start % longest + longest);
            rest.start = range.end;
            let (mut data, mut free, mut views): (Data, &mut [u8], _) =
                (*self.data, room, [None; 2]);
            for (side, view) in [&mut data.expected, &mut data.actual]
                .into_iter()
                .zip(&mut views)
            {
                if side.gathered_together().is_some() {
                    let (format, width) = (side.format, side.format.width());
                    let band = free.split_off_mut(..most * width).ok_or(Fault)?;
                    let band = band.get_mut(..range.len() * width).ok_or(Fault)?;
                    side.gather(range.start, band)?;
                    *side = Source::arranged(
                        band,
                        format,
                        view.insert(Arrangement::of_band(format, &range)?),
                    );
                }
            }
            if work(
                &Job {
                    data: &data,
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
}
