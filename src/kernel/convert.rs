//! Bringing a block of codes into lanes.

use super::pairs::{Group, Load, prefetch, slots, vectors};
use crate::format::Encoded;
use crate::outcome::Fault;
use crate::simd::{Code, Cpu, Isa, Lane, Vector, dispatch};

/// Decodes whole groups of codes into exactly as many lanes.
pub(crate) type Widen = fn(Cpu, &[u8], &mut [u8]) -> Result<(), Fault>;

#[inline(always)]
fn require_equally_many<C: Code, L: Lane>(codes: &[u8], lanes: &[u8]) -> Result<(), Fault> {
    (C::split(codes).len() == L::Code::split(lanes).len())
        .then_some(())
        .ok_or(Fault)
}

/// A [`Widen`] for any `T`, whose codes are `C`. A value that the lanes cannot hold is rounded.
#[inline(always)]
pub(crate) fn widen<T: Encoded, C: Code, L: Lane>(
    cpu: Cpu,
    codes: &[u8],
    lanes: &mut [u8],
) -> Result<(), Fault> {
    require_equally_many::<C, L>(codes, lanes)?;
    dispatch!(cpu, |isa| {
        let codes = C::split(codes);
        if const { L::FORMAT.bits == 32 && T::FORMAT.fits_f16() } && isa.has_vectors() {
            widen_by_f16::<_, T, C>(isa, codes, lanes);
        } else if const { L::FORMAT.bits == 32 && T::FORMAT.fits_f32() } {
            for (lane, code) in lanes.as_chunks_mut().0.iter_mut().zip(codes) {
                *lane = T::FORMAT.widen_to_f32(code.bits() as u32).to_ne_bytes();
            }
        } else if const { L::FORMAT.bits == 32 } {
            for (lane, code) in lanes.as_chunks_mut().0.iter_mut().zip(codes) {
                *lane = (T::FORMAT.widen_to_f64(code.bits()) as f32).to_ne_bytes();
            }
        } else {
            for (lane, code) in lanes.as_chunks_mut().0.iter_mut().zip(codes) {
                *lane = T::FORMAT.widen_to_f64(code.bits()).to_ne_bytes();
            }
        }
    });
    Ok(())
}

/// The instruction sets convert f16 themselves, subnormals included, which takes half the operations.
#[inline(always)]
fn widen_by_f16<S: Isa, T: Encoded, C: Code>(isa: S, codes: &[C], lanes: &mut [u8]) {
    let slots = S::F32::arrays_mut(Code::split_mut(lanes));
    for (slot, codes) in slots.iter_mut().zip(S::F32::arrays(codes)) {
        let mut halves = S::F32::zeros::<[u8; 2]>();
        for (half, code) in halves.as_mut().iter_mut().zip(codes.as_ref()) {
            *half = T::FORMAT.to_f16(code.bits() as u16).to_ne_bytes();
        }
        prefetch(isa, C::flatten(codes.as_ref()));
        *slot = (isa.load_f16(&halves) * Vector::splat(isa, T::FORMAT.f16_factor())).to_array();
    }
}

/// A [`Widen`] from f64 to f32 that rounds toward zero.
pub(crate) fn narrow_toward_zero(cpu: Cpu, codes: &[u8], lanes: &mut [u8]) -> Result<(), Fault> {
    require_equally_many::<[u8; 8], f32>(codes, lanes)?;
    dispatch!(cpu, |_isa| {
        for (lane, &code) in lanes.as_chunks_mut().0.iter_mut().zip(codes.as_chunks().0) {
            let value = f64::from_ne_bytes(code);
            let went_outward = f64::from(value as f32).abs() > value.abs();
            *lane = ((value as f32).to_bits() - u32::from(went_outward)).to_ne_bytes();
        }
    });
    Ok(())
}

/// A [`Widen`] for a format that the instruction sets convert themselves.
#[inline(always)]
pub(crate) fn widen_by_load<T: Load<L>, L: Lane>(
    cpu: Cpu,
    codes: &[u8],
    lanes: &mut [u8],
) -> Result<(), Fault> {
    require_equally_many::<T::Code, L>(codes, lanes)?;
    dispatch!(cpu, |isa| {
        let slots = slots::<_, L>(isa, L::Code::split_mut(lanes).as_chunks_mut().0);
        for (slot, codes) in slots.zip(vectors::<_, L, _>(isa, T::Code::split(codes))) {
            prefetch(isa, T::Code::flatten(codes.as_ref()));
            *slot = T::load(isa, codes).to_array();
        }
    });
    Ok(())
}

/// Clamps the expected values to `low..=high` (as bits), except opposite a NaN or their equal.
pub(crate) fn saturate<L: Lane>(
    cpu: Cpu,
    expected: &mut [Group<L>],
    actual: &[Group<L>],
    low: u64,
    high: u64,
) {
    dispatch!(cpu, |isa| {
        let actual = vectors::<_, L, _>(isa, actual.as_flattened());
        for (slot, a) in slots::<_, L>(isa, expected).zip(actual) {
            let (e, a) = (L::load(isa, slot), L::load(isa, a));
            let clamped = e.max(e.constant(low)).min(e.constant(high));
            *slot = Vector::select(e.lt(a) | a.lt(e), clamped, e).to_array();
        }
    });
}

pub(crate) fn halve<L: Lane>(cpu: Cpu, lanes: &mut [Group<L>]) {
    dispatch!(cpu, |isa| {
        for slot in slots::<_, L>(isa, lanes) {
            *slot = (L::load(isa, slot) * Vector::splat(isa, L::of_f32(0.5))).to_array();
        }
    });
}
