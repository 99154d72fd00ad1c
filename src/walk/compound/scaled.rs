//! Bringing codes and their scales to the kernels.

use super::spread::{Spread, lane_of};
use super::{Job, Stager};
use crate::data::{Factors, Scales, Source};
use crate::error::Fault;
use crate::format::{DType, F8E4M3, F8E8M0, Format};
use crate::kernel::compound::scaled::ScaledSide;
use crate::kernel::compound::scaled_screen::{ScaledScreen, Spreads};
use crate::kernel::convert::{Widen, widen, widen_by_load};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{Group, Load};
use crate::outcome::{Metric, Tally};
use crate::simd::{Code, Cpu, Lane};
use crate::tolerance::Flag;
use crate::tuning::{BLOCK, PIECE};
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

fn scale_widener(scales: &Scales) -> Result<Option<Widen>, Fault> {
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
struct Side<T: Lane> {
    codes: SideReader<T, T::Code>,
    zero_points: Spread<T>,
    scales: Spread<f32>,
}

type ScaleReader = SideReader<f32, [u8; 4]>;

/// The scales and the zero points of a block, either of which may be empty, and the reader of its codes.
type Spreading<'a, T> = (
    &'a [Group<f32>],
    &'a [Group<T>],
    &'a mut SideReader<T, <T as Lane>::Code>,
);

impl<T: Lane> Side<T> {
    const EMPTY: Self = Self {
        codes: SideReader::new(),
        zero_points: Spread::EMPTY,
        scales: Spread::EMPTY,
    };

    /// Also hands back the reader of the codes, which it borrows for the zero points.
    #[inline]
    fn spread(
        &mut self,
        cpu: Cpu,
        (source, widen): (&Source, Option<Widen>),
        scale_reader: &mut ScaleReader,
        range: &Range<usize>,
    ) -> Result<Spreading<'_, T>, Fault> {
        let mut spreads: (&[_], &[_]) = (&[], &[]);
        if source.format.is_scaled {
            let all = source.scales.ok_or(Fault)?;
            let reader = (scale_reader, scale_widener(all)?);
            spreads.0 = self
                .scales
                .of(cpu, (&all.blocks, &all.scales), reader, range)?;
            if let Some(zero_points) = &all.zero_points {
                let reader = (&mut self.codes, widen);
                spreads.1 = self
                    .zero_points
                    .of(cpu, (&all.blocks, zero_points), reader, range)?;
            }
        }
        Ok((spreads.0, spreads.1, &mut self.codes))
    }

    #[inline]
    fn stage<'a, L: Lane>(
        &'a mut self,
        cpu: Cpu,
        (source, widen): (&Source<'a>, Option<Widen>),
        scale_reader: &mut ScaleReader,
        range: &Range<usize>,
    ) -> Result<ScaledSide<'a, T>, Fault> {
        let (scales, zero_points, reader) =
            self.spread(cpu, (source, widen), scale_reader, range)?;
        // A half code takes one bit more than a whole one. Float codes are so short that they always fit.
        let spare_bits = L::FORMAT.precision - 1 - source.scales.map_or(0, Scales::added_bits);
        Ok(ScaledSide {
            codes: reader.beside(cpu, source, widen, range)?,
            zero_points,
            scales,
            tensor_scale: (source.scales.and_then(|scales| scales.tensor_scale))
                .map(|bits| L::of_f32(f32::from_bits(bits))),
            limit: match source.format.is_integer() {
                true => L::FORMAT
                    .power_of_two(spare_bits as i32)
                    .min(Grid::integer_limit::<L>()),
                false => L::INFINITY,
            },
        })
    }
}

pub(crate) struct ScaledStager<T: Lane> {
    sides: [Side<T>; 2],
    scale_reader: ScaleReader,
}

impl<L: Lane, T: Lane + Load<L, Code = <T as Lane>::Code>> Stager<L> for ScaledStager<T>
where
    f32: Load<L, Code = [u8; 4]>,
{
    type Staged<'a> = [ScaledSide<'a, T>; 2];

    const EMPTY: Self = Self {
        sides: [Side::EMPTY; 2],
        scale_reader: SideReader::new(),
    };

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

    #[inline(never)]
    fn skip(
        &mut self,
        job: &Job,
        cpu: Cpu,
        range: &mut Range<usize>,
        mut tally: Option<&mut Tally>,
    ) -> Result<(), Fault> {
        let actual = &job.data.actual;
        let skip = match actual.format.dtype {
            _ if T::FORMAT.bits != 32 || *job.formats().expected != Format::F32 => return Ok(()),
            DType::I8 => ScaledScreen::skip::<i8>,
            DType::U8 => ScaledScreen::skip::<u8>,
            DType::I16 => ScaledScreen::skip::<i16>,
            _ => return Ok(()),
        };
        let scales = actual.scales.ok_or(Fault)?;
        let Some(screen) = screen_of(job, scales, tally.as_deref()) else {
            return Ok(());
        };
        let same = match (&scales.scales, &scales.zero_points) {
            (scale @ Factors::Same(..), zero_point @ (None | Some(Factors::Same(..)))) => {
                let zero_point = zero_point.as_ref().map_or(Ok(0), lane_of::<f32>)?;
                Some(Spreads::Same(lane_of::<f32>(scale)?, zero_point))
            }
            _ => None,
        };
        while let Some(codes) =
            job.in_place(range.start, range.len().min(same.map_or(BLOCK, |_| PIECE)))
        {
            let part = range.start..range.start + codes[0].len() / size_of::<f32>();
            let spreads = match same {
                Some(same) => same,
                None => {
                    let side = (actual, job.route.widen[1]);
                    let (scales, zero_points, _) =
                        self.sides[1].spread(cpu, side, &mut self.scale_reader, &part)?;
                    let zero_points = Code::flatten(zero_points.as_flattened());
                    Spreads::Each(scales, Code::split(zero_points).as_chunks().0)
                }
            };
            let skipped = skip(&screen, cpu, codes, spreads);
            range.start += skipped.pairs;
            if let Some(tally) = &mut tally {
                tally.compared += skipped.pairs as u64;
                tally.zeros += skipped.zeros;
            }
            if range.start < part.end {
                break;
            }
        }
        Ok(())
    }
}

fn screen_of(job: &Job, scales: &Scales, tally: Option<&Tally>) -> Option<ScaledScreen> {
    let screen = ScaledScreen::new(job.tolerance, job.formats().actual, fits_f32_lanes(job));
    let screen = screen.filter(|_| scales.tensor_scale.is_none())?;
    let Some(tally) = tally else {
        return Some(screen);
    };
    let mut peaks = tally
        .peaks
        .each_ref()
        .map(|peak| peak.get().map(|(value, _)| value));
    let ulp_error = &mut peaks[Metric::UlpError as usize];
    *ulp_error = job
        .tolerance
        .has(Flag::UlpError)
        .then(|| ulp_error.unwrap_or(0));
    screen.below(peaks)
}
