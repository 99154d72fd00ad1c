//! Huge values, such as the scores under an attention mask, which carry the norm and would blind a gate.
//! Where they stand apart from the others, those are held to each gate too.

use super::{Gating, Sides};
use crate::engine::Lookup;
use crate::format::F64Bits;
use crate::outcome::{Error, GateVerdicts, Order, Totals};
use crate::rule::reference::Sums;
use crate::walk::{SumFn, ValueMask};

/// Masks are −100 or beyond. Probabilities near 1 among tiny ones are data, however much they weigh.
pub(crate) const LEAST_HUGE: f64 = 100.0;

/// The sizes from which values may count as huge, beside the largest |e|. The first allows for masks that are
/// added, of which some places have two or three. The second lies below all the usual masks, from −1e4 on,
/// for arrays that have two of very different sizes.
pub(crate) fn cuts(top: f64) -> [f64; 2] {
    // A part of a stream whose values are all smaller can have no huge one, whatever the other parts hold.
    [top.max(LEAST_HUGE) / 4.0, 4096.0]
}

/// Whether another value is too near the huge ones for them to stand apart, as the peaks of a signal do not.
pub(crate) fn is_near(cut: f64, size: f64) -> bool {
    size >= cut / 2.0
}

/// Whether `count` values from `cut` up to `top` hide the others, of which these are the largest size and the L2 norm.
///
/// At ten times that norm, the others can be wrong by a tenth within a gate of 1%. A lone spike is no
/// mask, and others that are all zero have no relative error.
pub(crate) fn are_dominating([cut, top]: [f64; 2], count: u64, [size, norm]: [f64; 2]) -> bool {
    count > 1 && norm > 0.0 && !is_near(cut, size) && top * libm::sqrt(count as f64) >= 10.0 * norm
}

/// The sums of all the pairs, and of those below each of the [`cuts`] for as long as they stand apart.
/// Its methods need the default floating-point mode.
#[derive(Clone, Debug)]
pub(crate) struct GateSums {
    pub all: Sides,
    pub others: [Option<Sides>; 2],
}

impl GateSums {
    pub fn new(has_baseline: bool) -> Self {
        let (all, others) = (Sides::new(has_baseline), [None, None]);
        Self { all, others }
    }

    /// Follows up a chunk, which has taken the sums of all from those `before`, and returns where it was cut.
    /// `add_below` adds its pairs below a cut to some sums and says so, unless a value is near that.
    pub(crate) fn add_others<E>(
        &mut self,
        (before, is_in_stream): (&Sides, bool),
        add_below: &mut dyn FnMut(f64, &mut Sides) -> Result<bool, E>,
    ) -> Result<[f64; 2], E> {
        let (mut top, mut cuts) = (self.all.top(), cuts(self.all.top()));
        if !is_in_stream && top < LEAST_HUGE {
            return Ok(cuts);
        }
        // Other chunks may yet raise the first cut, as far as these values go. It then lies in another gap.
        // The tries are a quarter, a half and 0.9 of the largest |e|: the last stays below a mask with scores added to it.
        let raised: &[f64] = if is_in_stream {
            &[1.0, 2.0, 3.6]
        } else {
            &[1.0]
        };
        for ((cut, others), factors) in cuts.iter_mut().zip(&mut self.others).zip([raised, &[1.0]])
        {
            if top < *cut {
                continue;
            }
            if before.top() < *cut {
                *others = Some(before.clone());
            }
            let Some(sides) = others else { continue };
            let mut tries = factors
                .iter()
                .map(|factor| factor * *cut)
                .filter(|&cut| cut <= top);
            let add = |cut| {
                add_below(cut, sides)
                    .map(|is_added| is_added.then_some(cut))
                    .transpose()
            };
            if let Some(found) = tries.find_map(add) {
                // Where no chunk follows, the next cut is of use only among these.
                (*cut, top) = (found?, if is_in_stream { top } else { sides.top() });
            } else {
                *others = None;
            }
        }
        Ok(cuts)
    }

    /// The slices of the `later` part count from `first_slice`.
    pub(super) fn append(&mut self, later: &Self, first_slice: usize) {
        let top = self.all.top().max(later.all.top());
        let others = self.others.iter_mut().zip(&later.others);
        for (cut, (own, later_others)) in cuts(top).into_iter().zip(others) {
            let more = if later.all.top() < cut {
                Some(&later.all)
            } else {
                later_others.as_ref()
            };
            match more.filter(|_| top >= cut) {
                None => *own = None,
                Some(more) => {
                    if self.all.top() < cut {
                        *own = Some(self.all.clone());
                    }
                    own.iter_mut().for_each(|own| own.append(more, first_slice));
                    // These are near any cut that later parts could bring.
                    own.take_if(|own| is_near(top, own.top()));
                }
            }
        }
        self.all.append(&later.all, first_slice);
    }

    /// Has `judge` take the gates to all the pairs, and to any below a cut that huge values hide.
    pub(super) fn judge(
        &self,
        gates: &mut GateVerdicts,
        judge: impl Fn(&mut GateVerdicts, &Sides, Option<f64>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (open, top) = (*gates, self.all.top());
        judge(gates, &self.all, None)?;
        let mut rest = &self.all;
        for (cut, others) in cuts(top).into_iter().zip(&self.others) {
            // The second cut counts only if it splits what the first has left.
            let is_apart =
                |others: &&Sides| rest.top() >= cut.max(LEAST_HUGE) && !is_near(cut, others.top());
            let Some(others) = others.as_ref().filter(is_apart) else {
                continue;
            };
            rest = others;
            let totals = Totals::of(&others.own);
            let count = self.all.own.finite.saturating_sub(others.own.finite);
            let sizes =
                [Order::Linf, Order::L2].map(|order| F64Bits::from(totals.norms(order)[0]).get());
            if are_dominating([cut, top], count, sizes) {
                let mut again = open;
                judge(&mut again, others, Some(cut))?;
                for (verdict, again) in gates.iter_mut().flatten().zip(again.iter().flatten()) {
                    if verdict.check().is_ok() && again.check().is_err() {
                        *verdict = *again;
                        verdict.huge_values = count;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Gating<'_> {
    /// [`GateSums::add_others`] for these pairs, which may have a `place` in a stream.
    pub(super) fn add_others(
        &self,
        sums: &mut GateSums,
        (before, place): (&Sides, Option<u64>),
        sum: Lookup<SumFn>,
    ) -> Result<[f64; 2], Error> {
        // Complex values have no masks, but do have spectra whose peaks stand above mere rounding.
        if self.data.formats().actual.is_complex() {
            return Ok(cuts(sums.all.top()));
        }
        sums.add_others((before, place.is_some()), &mut |cut, sides| {
            let (below, mut own) = (self.below(cut), sides.own.clone());
            let (job, walk) = below.request(place).job(sum)?;
            let has_near = &mut |sums: &Sums| is_near(cut, sums.largest().expected.get());
            job.sum_until(walk, 0..job.len(), &mut own, has_near)?;
            if has_near(&own) {
                return Ok(false);
            }
            sides.own = own;
            below.add_baseline(sides, place).map(|()| true)
        })
    }

    /// The pairs whose |e| is below `cut`.
    pub(super) fn below(mut self, cut: f64) -> Self {
        self.data.value_mask.get_or_insert(ValueMask::NONE).huge = Some(F64Bits::new(cut));
        self
    }
}
