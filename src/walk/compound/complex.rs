//! Bringing complex values to the kernels.

use super::{Job, Stager};
use crate::data::{Source, window};
use crate::format::DType;
use crate::kernel::compound::Peaks;
use crate::kernel::compound::complex::{ComplexLanes, split};
use crate::kernel::compound::complex_screen::ComplexScreen;
use crate::kernel::pairs::Group;
use crate::kernel::skip::Skipped;
use crate::outcome::Fault;
use crate::simd::Cpu;
use crate::tuning::{BLOCK, GROUP, PIECE};
use crate::walk::Buffer;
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
    let ([re, im], groups, width) = (parts, range.len().div_ceil(GROUP), source.format.width());
    let (re, im) = (re.groups(groups), im.groups(groups));
    for offset in [0, BLOCK / 2]
        .into_iter()
        .filter(|&offset| offset < range.len())
    {
        let (start, len) = (range.start + offset, (range.len() - offset).min(BLOCK / 2));
        let codes = match window(source.in_place(start).0, 0, len * width) {
            Ok(in_place) => in_place,
            Err(_) => codes.gather(source, &(start..start + len), len * width)?,
        };
        let re = re
            .as_flattened_mut()
            .get_mut(offset..offset + len)
            .ok_or(Fault)?;
        let im = im
            .as_flattened_mut()
            .get_mut(offset..offset + len)
            .ok_or(Fault)?;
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

    #[inline(always)]
    fn new() -> Self {
        Self {
            parts: [
                [Buffer::new(), Buffer::new()],
                [Buffer::new(), Buffer::new()],
            ],
            codes: Buffer::new(),
        }
    }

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

    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        range: &Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<(usize, Skipped), Fault> {
        let (formats, tolerance) = (job.formats(), job.tolerance);
        let Some(codes) = job.in_place(range.start, range.len().min(PIECE)) else {
            return Ok(Default::default());
        };
        let (narrow, wide) = (ComplexScreen::new::<f32>, ComplexScreen::new::<f64>);
        let skipped = match (formats.expected.dtype, formats.actual.dtype) {
            (DType::C64, DType::C64) => {
                narrow(tolerance, formats.actual, peaks).map(|it| it.skip::<f32, f32>(cpu, codes))
            }
            (DType::C128, DType::C64) => {
                wide(tolerance, formats.actual, peaks).map(|it| it.skip::<f64, f32>(cpu, codes))
            }
            (DType::C128, DType::C128) => {
                wide(tolerance, formats.actual, peaks).map(|it| it.skip::<f64, f64>(cpu, codes))
            }
            _ => None,
        };
        let tried = codes[1]
            .len()
            .checked_div(formats.actual.width())
            .ok_or(Fault)?;
        Ok((tried, skipped.unwrap_or_default()))
    }
}
