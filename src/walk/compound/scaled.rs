//! Bringing codes and their scales to the kernels.

use super::spread::{Spread, lane_of};
use super::{Job, Stager};
use crate::data::{Factors, Scales, Source};
use crate::format::{DType, F8E4M3, F8E8M0, Format};
use crate::kernel::compound::Peaks;
use crate::kernel::compound::scaled::ScaledSide;
use crate::kernel::compound::scaled_screen::ScaledScreen;
use crate::kernel::convert::{Widen, widen, widen_by_load};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::Load;
use crate::kernel::skip::Skipped;
use crate::outcome::Fault;
use crate::simd::{Cpu, Lane};
use crate::tuning::{BLOCK, GROUP, PIECE};
use crate::walk::SideReader;
use core::ops::Range;
use half::{bf16, f16};

/// Whether f32 holds each side's values, with two bits to spare for a zero point and for half codes.
/// It depends on types alone, since it decides how a report's peaks are rounded.
pub(crate) fn fits_f32_lanes(job: &Job) -> bool {
    [&job.data.expected, &job.data.actual].iter().all(|side| {
        let fits =
            |scales: &Scales| side.format.bits + 2 + scales.added_bits() <= Format::F32.precision;
        side.format.fits_f32() && side.scales.is_none_or(fits)
    })
}

pub(crate) fn scale_widener(scales: &Scales) -> Result<Option<Widen>, Fault> {
    Ok(Some(match scales.scales.format().dtype {
        DType::F32 => return Ok(None),
        DType::F16 => widen_by_load::<f16, f32>,
        DType::Bf16 => widen_by_load::<bf16, f32>,
        DType::F8E4M3 => widen::<F8E4M3, [u8; 1], f32>,
        DType::F8E8M0 => widen::<F8E8M0, [u8; 1], f32>,
        _ => return Err(Fault),
    }))
}

/// The buffers of one side, whose codes the route brings to values `T`.
struct SideBuffers<T: Lane> {
    codes: SideReader<T, T::Code>,
    zero_points: Spread<T>,
    scales: Spread<f32>,
}

type ScaleReader = SideReader<f32, [u8; 4]>;

impl<T: Lane> SideBuffers<T> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            codes: SideReader::new(),
            zero_points: Spread::new(),
            scales: Spread::new(),
        }
    }

    #[inline]
    fn stage<'a, L: Lane>(
        &'a mut self,
        cpu: Cpu,
        (source, widen): (&Source<'a>, Option<Widen>),
        scale_reader: &mut ScaleReader,
        range: &Range<usize>,
    ) -> Result<ScaledSide<'a, T>, Fault> {
        let (mut scales, mut zero_points): (&[_], &[_]) = (&[], &[]);
        if source.format.is_scaled {
            let all = source.scales.ok_or(Fault)?;
            let reader = (scale_reader, scale_widener(all)?);
            scales = self
                .scales
                .of(cpu, (&all.blocks, &all.scales), reader, range)?;
            if let Some(each) = &all.zero_points {
                zero_points = self.zero_points.of(
                    cpu,
                    (&all.blocks, each),
                    (&mut self.codes, widen),
                    range,
                )?;
            }
        }
        // The bits that a lane has left for a code, beside a scale and the one more that a midpoint between
        // codes takes. Float codes are so short that they always fit.
        let spare_bits =
            L::FORMAT.precision as i32 - 1 - source.scales.map_or(0, Scales::added_bits) as i32;
        Ok(ScaledSide {
            codes: self.codes.beside(cpu, source, widen, range)?,
            zero_points,
            scales,
            tensor_scale: (source.scales.and_then(|scales| scales.tensor_scale))
                .map(|bits| L::of_f32(f32::from_bits(bits))),
            limit: match source.format.is_integer() {
                true => L::FORMAT
                    .power_of_two(spare_bits)
                    .min(Grid::integer_limit::<L>()),
                false => L::INFINITY,
            },
        })
    }
}

pub(crate) struct ScaledStager<T: Lane> {
    sides: [SideBuffers<T>; 2],
    scale_reader: ScaleReader,
}

/// The codes' lanes, and the screen that goes with them.
pub(crate) trait CodeLane: Lane {
    fn screen(
        _: &mut ScaledStager<Self>,
        _: &Job,
        _: Cpu,
        _: &Range<usize>,
        _: Option<Peaks>,
    ) -> Result<(usize, Skipped), Fault> {
        Ok(Default::default())
    }
}

impl CodeLane for f64 {}

impl CodeLane for f32 {
    #[inline(never)]
    fn screen(
        stager: &mut ScaledStager<f32>,
        job: &Job,
        cpu: Cpu,
        range: &Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<(usize, Skipped), Fault> {
        let is_exact = job
            .data
            .actual
            .scales
            .is_some_and(|scales| scales.added_bits() == 0);
        let screen = ScaledScreen::new(job.tolerance, job.formats().actual, is_exact, peaks);
        // Only whole groups, since the screen would take their padding for pairs.
        let block = range.start..range.start + range.len().min(BLOCK) / GROUP * GROUP;
        let Some(screen) =
            &screen.filter(|_| !job.formats().expected.is_scaled && !block.is_empty())
        else {
            return Ok(Default::default());
        };
        if let Some(found) = screen_in_place(job, cpu, screen, range)? {
            return Ok(found);
        }
        let [expected, actual] = &Stager::<f32>::stage(stager, job, cpu, &block)?;
        Ok((block.len(), screen.skip_staged(cpu, expected.codes, actual)))
    }
}

impl<L: Lane, T: CodeLane + Load<L, Code = <T as Lane>::Code>> Stager<L> for ScaledStager<T>
where
    f32: Load<L, Code = [u8; 4]>,
{
    type Staged<'a> = [ScaledSide<'a, T>; 2];

    #[inline(always)]
    fn new() -> Self {
        Self {
            sides: [SideBuffers::new(), SideBuffers::new()],
            scale_reader: SideReader::new(),
        }
    }

    #[inline]
    fn stage<'a>(
        &'a mut self,
        job: &Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<Self::Staged<'a>, Fault> {
        let ([expected, actual], [widen_e, widen_a]) = (&mut self.sides, job.route.widen);
        Ok([
            expected.stage::<L>(
                cpu,
                (&job.data.expected, widen_e),
                &mut self.scale_reader,
                range,
            )?,
            actual.stage::<L>(
                cpu,
                (&job.data.actual, widen_a),
                &mut self.scale_reader,
                range,
            )?,
        ])
    }

    #[inline(always)]
    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        range: &Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<(usize, Skipped), Fault> {
        T::screen(self, job, cpu, range, peaks)
    }
}

/// Screens short integers with one scale straight from memory, against an f32 reference.
#[inline]
fn screen_in_place(
    job: &Job,
    cpu: Cpu,
    screen: &ScaledScreen,
    range: &Range<usize>,
) -> Result<Option<(usize, Skipped)>, Fault> {
    let skip = match (job.formats().expected.dtype, job.formats().actual.dtype) {
        (DType::F32, DType::I8) => ScaledScreen::skip_same::<i8>,
        (DType::F32, DType::U8) => ScaledScreen::skip_same::<u8>,
        (DType::F32, DType::I16) => ScaledScreen::skip_same::<i16>,
        _ => return Ok(None),
    };
    let Scales {
        scales: scale @ Factors::Same(..),
        zero_points: zero_point @ (None | Some(Factors::Same(..))),
        tensor_scale: None,
        ..
    } = job.data.actual.scales.ok_or(Fault)?
    else {
        return Ok(None);
    };
    let factors = [
        lane_of::<f32>(scale)?,
        zero_point.as_ref().map_or(Ok(0), lane_of::<f32>)?,
    ];
    let codes = job.in_place(range.start, range.len().min(PIECE));
    Ok(codes.map(|codes| {
        (
            codes[0].len() / size_of::<f32>(),
            skip(screen, cpu, codes, factors),
        )
    }))
}
