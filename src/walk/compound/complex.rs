//! Bringing complex values to the kernels.

use super::{Job, Stager};
use crate::data::{Source, window};
use crate::error::Fault;
use crate::format::DType;
use crate::kernel::compound::complex::{ComplexLanes, split};
use crate::kernel::pairs::Group;
use crate::outcome::Tally;
use crate::simd::Cpu;
use crate::tuning::{BLOCK, GROUP};
use crate::walk::Buffer;
use crate::walk::scan::skip_passing;
use core::ops::Range;

pub(crate) struct ComplexStager {
    /// The real and the imaginary parts of each side.
    parts: [[Buffer<[u8; 8]>; 2]; 2],
    /// Room for the codes of half a block, where they cannot be read in place.
    codes: Buffer<[u8; 8]>,
}

/// The real and the imaginary lanes of one side.
fn stage_side<'a>(
    cpu: Cpu,
    source: &Source,
    range: &Range<usize>,
    codes: &mut Buffer<[u8; 8]>,
    parts: &'a mut [Buffer<[u8; 8]>; 2],
) -> Result<[&'a [Group<f64>]; 2], Fault> {
    let [re, im] = parts
        .each_mut()
        .map(|part| part.groups(range.len().div_ceil(GROUP)));
    let width = source.format.width();
    let [re_lanes, im_lanes] =
        [&mut *re, &mut *im].map(|part| part.as_flattened_mut().chunks_mut(BLOCK / 2));
    for ((re, im), start) in re_lanes.zip(im_lanes).zip(range.clone().step_by(BLOCK / 2)) {
        let len = re.len().min(range.end - start);
        let codes = match window(source.in_place(start).0, 0, len * width) {
            Ok(in_place) => in_place,
            Err(_) => codes.gather(source, &(start..start + len), len * width)?,
        };
        let (re, im) = (
            re.get_mut(..len).ok_or(Fault)?,
            im.get_mut(..len).ok_or(Fault)?,
        );
        match source.format.dtype {
            DType::C64 => split::<[u8; 4]>(cpu, codes, re, im),
            DType::C128 => split::<[u8; 8]>(cpu, codes, re, im),
            _ => Err(Fault),
        }?;
    }
    Ok([re, im])
}

impl Stager<f64> for ComplexStager {
    type Staged<'a> = ComplexLanes<'a>;

    const EMPTY: Self = Self {
        parts: [const { [const { Buffer::new() }; 2] }; 2],
        codes: Buffer::new(),
    };

    fn stage<'a>(
        &'a mut self,
        job: &Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<ComplexLanes<'a>, Fault> {
        let [parts_e, parts_a] = &mut self.parts;
        let [e_re, e_im] = stage_side(cpu, &job.data.expected, range, &mut self.codes, parts_e)?;
        let [a_re, a_im] = stage_side(cpu, &job.data.actual, range, &mut self.codes, parts_a)?;
        Ok(ComplexLanes {
            parts: [e_re, e_im, a_re, a_im],
            has_wide_parts: job.formats().precision() > f32::MANTISSA_DIGITS,
        })
    }

    fn skip(
        &mut self,
        job: &Job,
        cpu: Cpu,
        range: &mut Range<usize>,
        tally: Option<&mut Tally>,
    ) -> Result<(), Fault> {
        if tally.is_none() {
            skip_passing(job, cpu, range);
        }
        Ok(())
    }
}
