//! Bringing codes and their scales to the kernels.

use super::compound::Compound;
use super::spread::{Spread, lane_of};
use super::{Kind, TakeValues, skip_while};
use crate::data::{Factors, Scales, Source};
use crate::format::{DType, F8E4M3, F8E8M0, Format};
use crate::kernel::compound::scaled::{ScaledSide, dequantise};
use crate::kernel::compound::scaled_screen::ScaledScreen;
use crate::kernel::compound::sort::Bounds;
use crate::kernel::convert::{Widen, widen, widen_by_load};
use crate::kernel::grid::Grid;
use crate::kernel::pairs::{LanePairs, Load};
use crate::kernel::plan::limits;
use crate::kernel::skip::{Peaks, Skipped};
use crate::kernel::sum::Summable;
use crate::outcome::Fault;
use crate::rule::Flag;
use crate::simd::{Cpu, Lane};
use crate::tuning::{BLOCK, GROUP, PIECE, SPECIALISED_LOOPS};
use crate::walk::exact::OfCompound;
use crate::walk::{Job, PairBuffer, SideReader};
use core::marker::PhantomData;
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

    #[cfg_attr(not(ulpcmp_compact), inline(always))] // To copy the result would stall on its fields.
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
                let reader = (&mut self.codes, widen);
                zero_points = self
                    .zero_points
                    .of(cpu, (&all.blocks, each), reader, range)?;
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

/// Codes that the route brings to values `T`, for kernels that compute in lanes `L`.
pub(crate) struct Scaled<L, T: Lane> {
    sides: [SideBuffers<T>; 2],
    scale_reader: ScaleReader,
    lane: PhantomData<L>,
}

impl<L: Lane, T: Lane> Scaled<L, T> {
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    fn stage_sides<'a, M: Lane>(
        &'a mut self,
        job: &Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<[ScaledSide<'a, T>; 2], Fault> {
        let ([expected, actual], reader) = (&mut self.sides, &mut self.scale_reader);
        let (data, [widen_e, widen_a]) = (job.data, job.route.widen);
        Ok([
            expected.stage::<M>(cpu, (&data.expected, widen_e), reader, range)?,
            actual.stage::<M>(cpu, (&data.actual, widen_a), reader, range)?,
        ])
    }
}

/// The codes' lanes. Only f32 has a screen.
pub(crate) trait CodeLane: Summable {
    fn screen<L: Lane>(
        _: &mut Scaled<L, Self>,
        _: &Job,
        _: Cpu,
        _: &mut Range<usize>,
        _: Option<Peaks>,
    ) -> Result<u64, Fault> {
        Ok(0)
    }
}

impl CodeLane for f64 {}

impl CodeLane for f32 {
    #[inline(never)]
    fn screen<L: Lane>(
        kind: &mut Scaled<L, f32>,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<u64, Fault> {
        let is_exact = job
            .data
            .actual
            .scales
            .is_some_and(|scales| scales.added_bits() == 0);
        let screen = ScaledScreen::new(job.tolerance, job.formats().actual, is_exact, peaks);
        let Some(screen) = &screen.filter(|_| !job.formats().expected.is_scaled) else {
            return Ok(0);
        };
        skip_while(rest, |rest| {
            // Only whole groups, since the screen would take their padding for pairs.
            let block = rest.start..rest.start + rest.len().min(BLOCK) / GROUP * GROUP;
            if block.is_empty() {
                return Ok(Default::default());
            }
            if let Some(found) = screen_in_place(job, cpu, screen, rest)? {
                return Ok(found);
            }
            let [expected, actual] = &kind.stage_sides::<f32>(job, cpu, &block)?;
            Ok((block.len(), screen.skip_staged(cpu, expected.codes, actual)))
        })
    }
}

impl<L: Summable, T: CodeLane + Load<L, Code = <T as Lane>::Code>> Kind for Scaled<L, T>
where
    f32: Load<L, Code = [u8; 4]>,
{
    type Lane = L;
    type Exact = OfCompound;
    type Plan = Bounds;
    type Block<'a> = Compound<'a, [ScaledSide<'a, T>; 2]>;

    #[inline(always)]
    fn new() -> Self {
        Self {
            sides: [SideBuffers::new(), SideBuffers::new()],
            scale_reader: SideReader::new(),
            lane: PhantomData,
        }
    }

    fn plan(job: &Job) -> Bounds {
        Bounds::new::<L>(job.tolerance, job.formats().actual)
    }

    #[inline]
    fn stage<'a>(
        &'a mut self,
        job: &'a Job<'a>,
        cpu: Cpu,
        range: &Range<usize>,
    ) -> Result<Self::Block<'a>, Fault> {
        let (pairs, range) = (self.stage_sides::<L>(job, cpu, range)?, range.clone());
        Ok(Compound {
            job,
            cpu,
            range,
            pairs,
        })
    }

    #[inline(always)]
    fn screen(
        &mut self,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        peaks: Option<Peaks>,
    ) -> Result<u64, Fault> {
        T::screen(self, job, cpu, rest, peaks)
    }

    #[inline(never)]
    fn each_leading(
        &mut self,
        job: &Job,
        cpu: Cpu,
        rest: &mut Range<usize>,
        mut take: impl TakeValues<L>,
    ) -> Result<(), Fault> {
        let limits =
            (job.tolerance.has(Flag::Saturating)).then(|| limits::<L>(job.formats().actual));
        let room = &mut PairBuffer::<L>::new();
        // Products of f32 values neither overflow nor vanish in f64.
        let is_safe = const { SPECIALISED_LOOPS && L::FORMAT.bits == 64 && T::FORMAT.bits == 32 };
        while is_safe && let groups @ 1.. = rest.len().min(BLOCK) / GROUP {
            let block = rest.start..rest.start + groups * GROUP;
            let sides = self.stage_sides::<L>(job, cpu, &block)?;
            let [expected, actual] = room.groups(groups);
            let is_held = dequantise::<L, T>(cpu, sides, limits, [expected, actual]);
            if !is_held || !take(block.start, LanePairs { expected, actual }) {
                break;
            }
            rest.start = block.end;
        }
        Ok(())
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
    let in_place = job.in_place(range.start, range.len().min(PIECE));
    Ok(in_place.map(|(len, codes)| (len, skip(screen, cpu, codes, factors))))
}
