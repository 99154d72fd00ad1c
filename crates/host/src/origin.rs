//! The tensor in which the error of a run starts. It is information, and changes no verdict.

use crate::following::{following_gates, rounding};
use crate::{Order, Row, Run};
use std::fmt::{self, Display, Formatter};
use ulpcmp::{DType, Gate, Outcome};

/// Most clean runs jump by under 3. A layer that amplifies rounding can exceed this, but an origin changes no verdict.
const LEAST_JUMP: f64 = 4.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    /// A figure over its limit, which is at most 1.
    Within(f64),
    /// The relative L2 error over the largest before it.
    Jump(f64),
    BeyondLinf(f64),
    BeyondL2(f64),
    NonFinite,
}

/// A tensor in which the error may start.
pub struct Suspect<'a> {
    pub name: &'a str,
    evidence: Evidence,
}

impl Display for Suspect<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, ", self.name)?;
        match self.evidence {
            Evidence::Within(share) | Evidence::BeyondL2(share) => {
                write!(f, "whose L2 error is {share:.2} × its limit")
            }
            Evidence::BeyondLinf(share) => {
                write!(f, "whose largest error is {share:.2} × its limit")
            }
            Evidence::Jump(jump) => {
                write!(f, "whose L2 error is {jump:.1} × the largest before it")
            }
            Evidence::NonFinite => f.write_str("the first to fail on a NaN or an infinity"),
        }
    }
}

fn types(outcome: &Outcome) -> [DType; 2] {
    [
        outcome.report().expected_type(),
        outcome.report().actual_type(),
    ]
}

/// By the tensor's own gates where it has them, since those also see past huge values.
fn of_following(outcome: &Outcome, rel_l2: f64) -> Evidence {
    let [l2, linf] = following_gates(types(outcome));
    let share = |like: Gate| {
        let own = outcome.gates().find(|it| it.gate().name() == like.name());
        own.map(crate::margin::of_gate)
    };
    match (share(l2).unwrap_or(rel_l2 / l2.limit()), share(linf)) {
        (share, _) if share > 1.0 => Evidence::BeyondL2(share),
        (_, Some(share)) if share > 1.0 => Evidence::BeyondLinf(share),
        (share, _) => Evidence::Within(share),
    }
}

impl Run {
    /// The origin of the error, and the next two candidates; or nothing.
    pub fn suspects(&self) -> Vec<Suspect<'_>> {
        let rows = match self.order {
            Order::Ran(known) => self.rows.get(..known).unwrap_or_default(),
            Order::Unrelated => &[],
        };
        let (mut suspects, mut largest, mut has_non_finite) = (Vec::new(), 0.0f64, false);
        for Row { name, verdict, .. } in rows.iter().filter(|_| rows.len() > 1) {
            let Some((outcome, norms)) = verdict.outcome().and_then(|it| Some((it, it.norms?)))
            else {
                continue;
            };
            let error = norms.rel_l2();
            let evidence = match norms.non_finite_failures() {
                0 if self.follows => of_following(outcome, error),
                0 => Evidence::Jump(error / largest.max(rounding(types(outcome)))),
                _ if has_non_finite => continue,
                _ => Evidence::NonFinite,
            };
            has_non_finite |= evidence == Evidence::NonFinite;
            // Against a reference of zeros the error is infinite, and must not hide all that follows.
            if error.is_finite() {
                largest = largest.max(error);
            }
            suspects.push(Suspect { name, evidence });
        }
        suspects.sort_by(|a, b| {
            b.evidence
                .partial_cmp(&a.evidence)
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let has_origin =
            (suspects.first()).is_some_and(|best| best.evidence >= Evidence::Jump(LEAST_JUMP));
        suspects.truncate(if has_origin { 3 } else { 0 });
        suspects
    }
}
