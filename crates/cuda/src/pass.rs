//! One pass of the kernels over two arrays, from their layout to what the core is told.

use crate::driver::{Device, Handle};
use crate::kernels::{
    BLOCK, Counts, Figures, GROUP, Job, MOST_PAIRS, MOST_THREADS, Memory, Pair, ROOM, Side, TYPES,
    WARP,
};
use crate::{Error, Tensor};
use std::iter::zip;
use std::mem::offset_of;
use ulpcmp::device::Survey;

/// So many pairs of the list come back with the counts. After an overflow, they are all that is judged.
const FIRST_LISTED: usize = 64;

/// Arrays that are dense, and have their axes in one order.
pub struct Dense {
    sides: Vec<Side>,
    len: u64,
    rank: u64,
    axes: [[u64; 2]; 8],
}

impl Dense {
    /// `None` for other layouts, and for types that the kernels lack.
    pub fn new(shape: &[usize], tensors: &[Tensor]) -> Option<Self> {
        let mut order = Vec::from_iter((0..shape.len()).rev().filter(|&axis| shape[axis] != 1));
        if shape.len() > 8 {
            return None;
        }
        order.sort_by_key(|&axis| tensors[0].strides[axis]);
        let (mut len, mut axes) = (1isize, [[0; 2]; 8]);
        for (&axis, entry) in zip(&order, &mut axes) {
            tensors
                .iter()
                .all(|it| it.strides[axis] == len)
                .then_some(())?;
            len = len.checked_mul(shape[axis].try_into().ok()?)?;
            let stride = (shape[axis + 1..].iter())
                .try_fold(1usize, |it, &extent| it.checked_mul(extent))?;
            *entry = [shape[axis] as u64, stride as u64];
        }
        let side = |&Tensor { address, dtype, .. }: &Tensor| {
            let width = dtype.bits() / 8;
            let suits = TYPES.contains(&dtype) && address.is_multiple_of(width.into());
            suits.then_some(Side {
                address,
                dtype: dtype as u32,
                width,
            })
        };
        let is_row_major = order.is_sorted_by(|inner, outer| inner > outer);
        Some(Self {
            sides: tensors.iter().map(side).collect::<Option<_>>()?,
            len: len as u64,
            rank: if is_row_major { 0 } else { order.len() as u64 },
            axes,
        })
    }

    /// It stops short if the list overflows, which the core sees from the counts.
    ///
    /// The arrays and the stream must be those of the device.
    pub unsafe fn fill(
        &self,
        survey: &mut Survey,
        device: &mut Device,
        stream: Handle,
    ) -> Result<(), Error> {
        let kernel = match (survey.needs_figures, survey.is_in_f32) {
            (false, true) => c"screen_f32",
            (false, false) => c"screen_f64",
            (true, true) => c"survey_f32",
            (true, false) => c"survey_f64",
        };
        for start in (0..self.len).step_by(MOST_PAIRS as usize) {
            let end = self.len.min(start + MOST_PAIRS);
            let job = Job {
                screen: survey.screen,
                sides: [
                    self.sides[0],
                    self.sides[1 + usize::from(survey.is_of_baseline)],
                ],
                range: [start, end],
                rank: self.rank,
                axes: self.axes,
            };
            let threads = (end - start)
                .div_ceil(GROUP as u64)
                .min(MOST_THREADS.into()) as u32;
            let blocks = threads.div_ceil(BLOCK);
            let warps = if survey.needs_figures {
                blocks * BLOCK / WARP
            } else {
                0
            };
            let mut figures = vec![Figures::default(); warps as usize];
            let (sent, mut found) = (
                &Sent(job, Counts::default()),
                Found(Counts::default(), [[0; 3]; FIRST_LISTED]),
            );
            // SAFETY: the caller vouches for the arrays. Each copy is of plain numbers, to or from its own field.
            unsafe {
                device.queue(stream, |queue| {
                    queue.write(0, sent)?;
                    queue.launch(kernel, blocks)?;
                    if warps > 0 {
                        queue.read(offset_of!(Memory, figures), &mut figures[..])?;
                    }
                    queue.read(offset_of!(Memory, counts), &mut found)
                })?;
            }
            let Found(counts, first) = found;
            let listed = counts.listed as usize;
            let mut list = first[..listed.min(FIRST_LISTED)].to_vec();
            if (FIRST_LISTED + 1..=ROOM).contains(&listed) {
                list.resize(listed, [0; 3]);
                // SAFETY: as above.
                unsafe {
                    device.queue(stream, |queue| {
                        queue.read(offset_of!(Memory, list), &mut list[..])
                    })?
                };
            }
            list.into_iter().for_each(|pair| survey.add_unsure(pair));
            if listed > ROOM {
                break;
            }
            let mut all = Figures::default();
            figures.iter().for_each(|warp| all.merge(warp));
            survey.add_sure(counts.sorts, counts.zeros, counts.largest, all.sums);
            for peak in all.peaks.iter().filter(|peak| peak.rank > 0) {
                survey.add_peak(peak.pair);
            }
        }
        Ok(())
    }
}

/// Neighbouring fields of the [`Memory`], which take one copy.
#[repr(C)]
struct Sent(Job, Counts);

/// As [`Sent`].
#[repr(C)]
struct Found(Counts, [Pair; FIRST_LISTED]);
