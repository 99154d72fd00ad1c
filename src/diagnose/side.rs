//! One side of a comparison as f64 values.

use super::reading::{Reading, Readings, Spacing};
use crate::data::{Scales, Source, read_code};
use crate::engine::wideners;
use crate::format::Format;
use crate::kernel::convert::Widen;
use crate::outcome::Fault;
use crate::simd::{Cpu, Lane, dispatch};
use crate::tuning::BLOCK;
use crate::walk::{SideReader, Spread, scale_widener};
use core::ops::Range;

pub(super) struct SideValues<'a> {
    pub source: Source<'a>,
    /// All the codes, if they lie in order.
    dense: Option<&'a [u8]>,
    /// That of a code, or of a part.
    pub format: &'static Format,
    /// 2 for complex values, and else 1.
    pub parts: usize,
    pub spacing: Spacing,
}

impl<'a> SideValues<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self {
            source,
            dense: source.dense(),
            format: source.format.part(),
            parts: 1 + usize::from(source.format.is_complex()),
            spacing: Spacing::of(source.format),
        }
    }

    /// The codes of an element's parts.
    #[inline(always)]
    pub fn codes(&self, index: usize) -> Result<[u64; 2], Fault> {
        match (self.dense, self.parts) {
            (Some(codes), 1) => Ok([read_code(codes, self.format.width(), index)?, 0]),
            (None, 1) => Ok([self.source.code(index)?, 0]),
            _ => self.source.full_code(index),
        }
    }

    /// What codes would stand for at an index.
    #[cfg_attr(not(ulpcmp_compact), inline(always))]
    pub fn decode(&self, index: usize, [re, im]: [u64; 2]) -> Result<[Reading; 2], Fault> {
        let widen = |code| self.format.widen_to_f64(code);
        let mut parts = [self.spacing.reading(widen(re)), Reading::default()];
        if let Some(scales) = self.source.scales {
            let [zero_point, scale] = scales.at(index)?;
            parts[0] = parts[0].scaled(widen(zero_point), f64::from_bits(scale));
        } else if self.parts > 1 {
            parts[1] = self.spacing.reading(widen(im));
        }
        Ok(parts)
    }

    /// Reads the elements of `range`, whose parts follow one another in `out`.
    pub fn read(
        &self,
        cpu: Cpu,
        reader: &mut SideReader<f64>,
        range: &Range<usize>,
        out: &mut Readings,
    ) -> Result<(), Fault> {
        if self.parts > 1 {
            return self.read_parts(cpu, reader, range, out);
        }
        let lanes = reader.beside(cpu, &self.source, self.widen(), range)?;
        let (lanes, spacing) = (lanes.as_flattened(), self.spacing);
        dispatch!(cpu, |_isa| {
            for (offset, lane) in lanes.iter().enumerate().take(BLOCK) {
                out.set(offset, spacing.reading(f64::from_ne_bytes(*lane)));
            }
        });
        (self.source.scales).map_or(Ok(()), |scales| self.scale(cpu, reader, scales, range, out))
    }

    fn widen(&self) -> Option<Widen> {
        wideners(self.format.dtype)[<f64 as Lane>::INDEX]
    }

    /// Out of line, as is [`scale`](Self::scale), so that plain values do not pay for its stack.
    #[inline(never)]
    fn read_parts(
        &self,
        cpu: Cpu,
        reader: &mut SideReader<f64>,
        range: &Range<usize>,
        out: &mut Readings,
    ) -> Result<(), Fault> {
        let (mut room, len) = ([0; BLOCK * size_of::<f64>()], self.parts * range.len());
        let codes = room.get_mut(..len * self.format.width()).ok_or(Fault)?;
        self.source.gather(range.start, codes)?;
        SideValues::new(Source::flat(codes, self.format, len)).read(cpu, reader, &(0..len), out)
    }

    #[inline(never)]
    fn scale(
        &self,
        cpu: Cpu,
        reader: &mut SideReader<f64>,
        all: &Scales,
        range: &Range<usize>,
        out: &mut Readings,
    ) -> Result<(), Fault> {
        static NONE: [[u8; 8]; BLOCK] = [[0; 8]; BLOCK];
        let (mut scales, mut zero_points) = (Spread::<f32>::new(), Spread::<f64>::new());
        let scale_reader = (&mut SideReader::<f32, [u8; 4]>::new(), scale_widener(all)?);
        let scales = scales.of(cpu, (&all.blocks, &all.scales), scale_reader, range)?;
        let zero_points = match &all.zero_points {
            Some(each) => {
                (zero_points.of(cpu, (&all.blocks, each), (reader, self.widen()), range)?)
                    .as_flattened()
            }
            None => &NONE,
        };
        let further = f64::from(all.tensor_scale.map_or(1.0, f32::from_bits));
        dispatch!(cpu, |_isa| {
            let factors = scales.as_flattened().iter().zip(zero_points);
            for (offset, (scale, zero_point)) in factors.enumerate().take(BLOCK) {
                let scale = f64::from(f32::from_ne_bytes(*scale)) * further;
                let zero_point = f64::from_ne_bytes(*zero_point);
                out.set(offset, out.at(offset).scaled(zero_point, scale));
            }
        });
        Ok(())
    }
}
