//! Bringing complex values to the kernels.

use super::compound::Compound;
use super::{Kind, skip_while};
use crate::data::{Source, window};
use crate::format::DType;
use crate::kernel::compound::complex::{ComplexLanes, split};
use crate::kernel::compound::complex_screen::ComplexScreen;
use crate::kernel::compound::sort::Bounds;
use crate::kernel::pairs::Group;
use crate::kernel::skip::{Peaks, Skipped};
use crate::outcome::Fault;
use crate::simd::Cpu;
use crate::tuning::{BLOCK, GROUP, PIECE};
use crate::walk::exact::OfCompound;
use crate::walk::{Buffer, Job};
use core::ops::Range;

type Skip = fn(&ComplexScreen, Cpu, [&[u8]; 2]) -> Skipped;

pub(crate) struct Complex {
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
    let halves = (re.as_flattened_mut().chunks_mut(BLOCK / 2))
        .zip(im.as_flattened_mut().chunks_mut(BLOCK / 2));
    for ((re, im), start) in halves.zip(range.clone().step_by(BLOCK / 2)) {
        let len = re.len().min(range.end - start);
        let codes = match window(source.in_place(start).0, 0, len * width) {
            Ok(in_place) => in_place,
            Err(_) => codes.gather(source, &(start..start + len), len * width)?,
        };
        let (re, im) = re.get_mut(..len).zip(im.get_mut(..len)).ok_or(Fault)?;
        match source.format.dtype {
            DType::C64 => split::<[u8; 4]>(cpu, codes, re, im),
            DType::C128 => split::<[u8; 8]>(cpu, codes, re, im),
            _ => Err(Fault),
        }?;
    }
    Ok([re, im])
}

impl Kind for Complex {
    type Lane = f64;
    type Exact = OfCompound;
    type Plan = Bounds;
    type Block<'a> = Compound<'a, ComplexLanes<'a>>;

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

    fn plan(job: &Job) -> Bounds {
        Bounds::new::<f64>(job.tolerance, job.formats().actual)
    }

    fn stage<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<Self::Block<'a>, Fault> {
        let [parts_e, parts_a] = &mut self.parts;
        let [e_re, e_im] = stage_side(cpu, &job.data.expected, range, &mut self.codes, parts_e)?;
        let [a_re, a_im] = stage_side(cpu, &job.data.actual, range, &mut self.codes, parts_a)?;
        let pairs = ComplexLanes {
            parts: [e_re, e_im, a_re, a_im],
            has_wide_parts: job.formats().precision() > f32::MANTISSA_DIGITS,
        };
        let range = range.clone();
        Ok(Compound {
            job,
            cpu,
            range,
            pairs,
        })
    }

    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<u64, Fault> {
        let (expected, actual) = (job.formats().expected, job.formats().actual);
        let (narrow, wide) = (ComplexScreen::new::<f32>, ComplexScreen::new::<f64>);
        let (new, skip): (fn(_, _, _) -> _, Skip) = match (expected.dtype, actual.dtype) {
            (DType::C64, DType::C64) => (narrow, ComplexScreen::skip::<f32, f32>),
            (DType::C128, DType::C64) => (wide, ComplexScreen::skip::<f64, f32>),
            (DType::C128, DType::C128) => (wide, ComplexScreen::skip::<f64, f64>),
            _ => return Ok(0),
        };
        let Some(screen) = &new(job.tolerance, actual, peaks) else {
            return Ok(0);
        };
        skip_while(rest, |rest| {
            let in_place = job.in_place(rest.start, rest.len().min(PIECE));
            Ok(in_place
                .map(|(len, codes)| (len, skip(screen, cpu, codes)))
                .unwrap_or_default())
        })
    }
}
