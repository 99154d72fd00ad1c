//! The KL divergence between the softmaxes of each row of logits.
//!
//! With m for a side's largest logit, x = e − mₑ and y = a − mₐ, it is Σeˣ(x − y) / Σeˣ + ln(Σeʸ / Σeˣ).
//! A row is read once: where a later logit is the largest so far, the sums are moved to it.

use super::{Gates, Gating};
use crate::format::Format;
use crate::outcome::{Axes, Error, Rows};
use crate::simd::{Cpu, dispatch};
use core::f64::consts::{LN_2, LOG2_E};
use core::num::NonZero;

/// So many finite pairs of a row are summed at a time, so that no back end, layout or tiling changes a bit.
const BATCH: usize = 256;
const LANES: usize = 16;

impl Gating<'_> {
    /// The shape of the logits, where a plain slice is one row.
    pub(super) fn shape_of_logits(&self) -> Axes {
        let shape = self.data.expected.shape.or(self.data.actual.shape);
        shape.map_or(Axes::flat(self.data.actual.len), |shape| *shape)
    }

    /// Gives any gate on logits its verdict.
    pub(super) fn judge_rows(&self, gates: &mut Gates) -> Result<(), Error> {
        let rows = &mut Rows::default();
        self.add_rows(gates, rows, &|row| row)?;
        (gates.iter_mut().flatten()).for_each(|verdict| verdict.take_rows(rows));
        Ok(())
    }

    /// Holds each row to any gate on logits. `number` gives a row's place in the whole.
    #[inline(never)] // Its batch need not lie beneath the other walks.
    pub(super) fn add_rows(
        &self,
        gates: &Gates,
        rows: &mut Rows,
        number: &dyn Fn(usize) -> usize,
    ) -> Result<(), Error> {
        let Some(limit) = limit_of(gates) else {
            return Ok(());
        };
        let (formats, shape) = (self.data.formats(), self.shape_of_logits());
        let are_logits = |it: &Format| !it.is_complex() && (it.is_scaled || !it.is_integer());
        Error::require(
            are_logits(formats.expected) && are_logits(formats.actual),
            "max_kl takes logits, which are real floats or codes with scales",
        )?;
        // Any two rows of one logit have the same softmax.
        let len = shape.as_slice().last().filter(|&&len| len > 1);
        let requirement = "max_kl needs a last axis of at least 2 logits";
        let len = len
            .and_then(|&len| NonZero::new(len))
            .ok_or(Error::Unsupported { requirement })?;

        let (job, walk) = self.request(None).job(self.lookups.values)?;
        let (cpu, mut row) = (job.cpu().unwrap_or(Cpu::Portable), Row::EMPTY);
        Ok(job.each_value(walk, &mut |block| {
            let Some([expected, actual]) = block.parts.first() else {
                return;
            };
            let mut left = len.get() - block.range.start % len;
            for (index, (&e, &a)) in block.range.clone().zip(expected.iter().zip(actual)) {
                // A pair that is not finite is a masked token, or else fails every gate.
                if e.is_finite() & a.is_finite() {
                    row.push(cpu, e, a);
                }
                left -= 1;
                if left == 0 {
                    if let Some((kl, has_moved)) = row.finish(cpu) {
                        rows.add(number(index / len), kl, limit, has_moved);
                    }
                    left = len.get();
                }
            }
        })?)
    }
}

pub(super) fn limit_of(gates: &Gates) -> Option<f64> {
    (gates.iter().flatten()).find_map(|verdict| verdict.gate().max_kl())
}

struct Row {
    /// The expected and the actual logits that are yet to be summed.
    batch: [[f64; BATCH]; 2],
    len: usize,
    sums: Option<Sums>,
}

#[derive(Clone, Copy)]
struct Sums {
    /// mₑ and mₐ.
    largest: [f64; 2],
    /// The expected logit of the token that the actual side ranks first.
    of_chosen: f64,
    /// Σeˣ, Σeʸ and Σeˣ(x − y).
    terms: [f64; 3],
}

impl Row {
    const EMPTY: Self = Self {
        batch: [[0.0; BATCH]; 2],
        len: 0,
        sums: None,
    };

    #[inline(always)]
    fn push(&mut self, cpu: Cpu, e: f64, a: f64) {
        if self.len == BATCH {
            self.sum_batch(cpu);
        }
        (
            self.batch[0][self.len % BATCH],
            self.batch[1][self.len % BATCH],
        ) = (e, a);
        self.len += 1;
    }

    fn sum_batch(&mut self, cpu: Cpu) {
        let ([expected, actual], len) = (&self.batch, core::mem::take(&mut self.len));
        let mut sums = self.sums.unwrap_or(Sums {
            largest: [expected[0], actual[0]],
            of_chosen: expected[0],
            terms: [0.0; 3],
        });
        let [old_e, old_a] = sums.largest;
        for (&e, &a) in expected.iter().zip(actual).take(len) {
            if e > sums.largest[0] {
                sums.largest[0] = e;
            }
            if a > sums.largest[1] {
                (sums.largest[1], sums.of_chosen) = (a, e);
            }
        }
        let ([top_e, top_a], [of_e, of_a, weighted]) = (sums.largest, sums.terms);
        let [x, y] = [old_e - top_e, old_a - top_a];
        let moved = exp(x) * weighted + exp(x) * of_e * (x - y);
        sums.terms = [exp(x) * of_e, exp(y) * of_a, moved];

        let groups = (expected.as_chunks::<LANES>().0.iter()).zip(actual.as_chunks::<LANES>().0);
        let lanes = dispatch!(cpu, |_isa| {
            let mut lanes = [[0.0; LANES]; 3];
            for (start, (e, a)) in (0..len).step_by(LANES).zip(groups.clone()) {
                for lane in 0..LANES {
                    let (x, y) = match start + lane < len {
                        true => (e[lane] - top_e, a[lane] - top_a),
                        false => (f64::MIN, f64::MIN),
                    };
                    lanes[0][lane] += exp(x);
                    lanes[1][lane] += exp(y);
                    lanes[2][lane] += exp(x) * (x - y);
                }
            }
            lanes
        });
        for (sum, lanes) in sums.terms.iter_mut().zip(lanes) {
            *sum += lanes.iter().sum::<f64>();
        }
        self.sums = Some(sums);
    }

    /// The divergence, and whether the largest logit moved; unless the row has no finite pair. It starts the next row.
    fn finish(&mut self, cpu: Cpu) -> Option<(f64, bool)> {
        if self.len > 0 {
            self.sum_batch(cpu);
        }
        let sums = self.sums.take()?;
        let [of_e, of_a, weighted] = sums.terms;
        let kl = weighted / of_e + libm::log(of_a / of_e);
        // Rounding can take it just below zero. Only logits that differ by more than `f64::MAX` make it a NaN, or −∞.
        let kl = if kl.is_finite() { kl } else { f64::INFINITY };
        Some((kl.max(0.0), sums.of_chosen < sums.largest[0]))
    }
}

/// eˣ for x ≤ 0, to 1e-13 relative. Unlike libm's it has no branches, so its loop becomes vector code.
#[inline(always)]
fn exp(x: f64) -> f64 {
    // Below this the result would soon be subnormal. It is then nothing beside the largest term, which is 1.
    const LEAST: f64 = -700.0;
    // Adding this rounds a number to an integer, which the low bits then hold.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let bounded = if x < LEAST { LEAST } else { x };
    let power = bounded * LOG2_E + ROUNDER;
    // It is at most ln(2)/2 in size, so the series' first term left out is below 1e-14.
    let rest = bounded - (power - ROUNDER) * LN_2;
    let mut series = 1.0;
    for term in [11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        series = 1.0 + rest * (1.0 / term) * series;
    }
    let result = f64::from_bits(series.to_bits().wrapping_add(power.to_bits() << 52));
    if x < LEAST { 0.0 } else { result }
}
