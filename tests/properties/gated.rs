//! `Rules` with any options, and that the generators leave none out.

use crate::common::gated::Gated;
use crate::common::generate::{self, BLOCK, GROUP};
use crate::common::{compound, dice::Dice};
use crate::property::holds;
use std::collections::BTreeSet;

fn any(dice: &mut Dice, most: usize) -> Gated {
    if dice.one_in(3) {
        let case = compound::generate::case(dice, most);
        return Gated::new(dice, case);
    }
    Gated::plain(dice, most)
}

#[test]
fn back_ends_and_streams_give_one_outcome() {
    for (cases, most) in [(3000, GROUP + 2), (200, 2 * BLOCK + 2)] {
        holds(cases, &|dice| {
            let gated = any(dice, most);
            gated.assert_same_outcome();
            gated.assert_stream_is_one_pass(dice);
        });
    }
}

#[test]
fn every_option_and_gate_comes_up() {
    let (dice, mut seen, mut judged) = (&mut Dice::seeded(1), BTreeSet::new(), BTreeSet::new());
    let mut count = 0;
    for _ in 0..1000 {
        let (case, gated) = (generate::any_case(dice, 20), any(dice, 20));
        let (rules, other) = (gated.rules, &gated.case);
        let has_scales = other.actual.scaling.is_some();
        let options = [
            [
                case.mask.is_some(),
                case.ignore_below.is_some(),
                case.bounds.is_some(),
                case.excuses,
            ],
            [
                case.budget.is_some(),
                case.min_compared > 0,
                case.max_zero_fraction.is_some(),
                case.has_default_check,
            ],
            [
                other.mask.is_some(),
                other.ignore_below.is_some() && has_scales,
                other.bounds.is_some(),
                other.excuses,
            ],
            [
                rules.budget.is_some(),
                rules.min_compared.is_some(),
                rules.max_zero_fraction.is_some(),
                rules.has_default_check,
            ],
            [
                rules.ignore_below.is_some(),
                rules.each_slice > Some(0),
                rules.each_slice == Some(-1),
                rules.wants_norms,
            ],
            [
                gated.trusted.is_some() && rules.floors_baseline,
                rules.gates().count() > 1,
                rules.gates().count() == 0,
                case.gate.name() == "max_kl",
            ],
        ];
        count = options.as_flattened().len();
        seen.extend((0..count).filter(|&at| options.as_flattened()[at]));
        for outcome in gated.results(rules.backend).0.iter() {
            judged.extend(
                outcome
                    .gates()
                    .map(|it| (it.gate().name(), it.check().is_ok())),
            );
        }
    }
    assert_eq!(seen, BTreeSet::from_iter(0..count));
    // `Rules` print a place for each kind of gate, so a new kind fails this until it both passes and fails.
    let text = format!("{:?}", ulpcmp::Rules::new(ulpcmp::Tolerance::EXACT));
    let kinds = text
        .split_once("gates: ")
        .unwrap()
        .1
        .matches("None")
        .count();
    assert_eq!(judged.len(), 2 * kinds, "{judged:?}");
}
