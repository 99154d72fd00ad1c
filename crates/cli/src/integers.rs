//! In a run with floats, `any_finite` and its gates are meant for those. They would pass wrong token ids
//! and destroyed packed codes, so integers must be equal.

use crate::flags::Options;
use crate::pairing::Job;
use crate::values::are_whole;
use ulpcmp::{Rules, Tolerance};

/// Marks the jobs in which integers must be equal.
pub fn hold_equal(jobs: &mut [Job], options: &Options) {
    // Only loading tells what text holds.
    let has_floats = |job: &Job| job.load(options).is_ok_and(|(sides, _)| !are_whole(&sides));
    let is_any_finite = options.rule.untyped().tolerance.is_any_finite();
    if is_any_finite && jobs.len() > 1 && jobs.iter().any(has_floats) {
        for job in jobs {
            job.needs_equal_integers = !job.has_own_rule;
        }
    }
}

/// Equality, with only the guards of `rules`.
pub fn equality(rules: &Rules) -> Rules {
    let mut equality = Rules::new(Tolerance::abs(0.0));
    equality.min_compared = rules.min_compared;
    equality.max_zero_fraction = rules.max_zero_fraction;
    equality.backend = rules.backend;
    equality
}
