//! The tightest tolerance that passes. It is searched for by verdicts, so it cannot be a step too tight.

use super::{Lookup, Settings};
use crate::outcome::{Error, Fault};
use crate::rule::Tolerance;
use crate::simd::with_default_floats;
use crate::walk::{Data, ReportFn, ScanFn};

/// The form of bound that [`Comparison::tightest`](crate::Comparison::tightest) looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BoundForm {
    /// [`Tolerance::abs`].
    Abs,
    /// [`Tolerance::rel`].
    Rel,
    /// [`Tolerance::ulps`].
    Ulps,
    /// [`Tolerance::ulp_error`].
    UlpError,
    /// The absolute part of [`Tolerance::abs_rel`], with this relative part.
    AbsWithRel(f64),
}

/// Two digits, from 10 to 99, serve each power of ten.
const PER_DECADE: u32 = 90;

/// The exponents of ten that take two digits from below the least f64 to beyond the largest.
const LEAST_EXPONENT: i32 = -325;
const DECADES: u32 = 633;

/// Number `rank` of the decimals with two digits, from 0 up to `f64::MAX`. It is parsed, since only the
/// nearest f64 prints as those two digits again.
fn decimal(rank: u32) -> Result<f64, Fault> {
    let exponent = LEAST_EXPONENT + (rank / PER_DECADE) as i32;
    let (digits, size) = (10 + rank % PER_DECADE, exponent.unsigned_abs());
    let digit = |number: u32| b'0' + (number % 10) as u8;
    let mut text = *b"00e+000";
    [text[0], text[1]] = [digits / 10, digits].map(digit);
    text[3] = if exponent < 0 { b'-' } else { b'+' };
    [text[4], text[5], text[6]] = [size / 100, size / 10, size].map(digit);
    let number = str::from_utf8(&text)
        .map_err(|_| Fault)?
        .parse::<f64>()
        .ok();
    number.map(|number| number.min(f64::MAX)).ok_or(Fault)
}

/// As [`decimal`], for the whole numbers from 0 up to `u64::MAX`.
fn count(rank: u32) -> u64 {
    match rank.checked_sub(10) {
        None => rank.into(),
        Some(rank) => 10u64
            .saturating_pow(rank / PER_DECADE)
            .saturating_mul((10 + rank % PER_DECADE).into()),
    }
}

impl BoundForm {
    /// Candidate number `rank`, with the `modifiers`. They get looser with their rank.
    fn candidate(self, rank: u32, modifiers: Tolerance) -> Result<Tolerance, Fault> {
        let size = with_default_floats(|| decimal(rank))?;
        Ok(match self {
            Self::Abs => modifiers.or_abs(size),
            Self::Rel => modifiers.or_rel(size),
            Self::Ulps => modifiers.or_ulps(count(rank)),
            Self::UlpError => modifiers.or_ulp_error(size),
            Self::AbsWithRel(rate) => modifiers.with_abs_rel(size, rate),
        })
    }

    /// The tolerances among which the tightest is sought, tightest first. They have the modifiers of `like`.
    #[doc(hidden)] // For the front ends.
    pub fn candidates(self, like: Tolerance) -> impl Iterator<Item = Tolerance> {
        (0..DECADES * PER_DECADE)
            .map_while(move |rank| self.candidate(rank, like.without_bounds()).ok())
    }

    /// As [`Comparison::tightest`](crate::Comparison::tightest), for data that comes as a stream:
    /// `passes` reads it all again under each of up to 16 candidates. They have the modifiers of `like`.
    ///
    /// # Errors
    ///
    /// The first one that `passes` gives.
    pub fn tightest<E: From<Error>>(
        self,
        like: Tolerance,
        mut passes: impl FnMut(Tolerance) -> Result<bool, E>,
    ) -> Result<Option<Tolerance>, E> {
        let (mut ranks, mut passing) = (0..DECADES * PER_DECADE, None);
        while !ranks.is_empty() {
            let rank = ranks.start.midpoint(ranks.end);
            let candidate = self.candidate(rank, like.without_bounds());
            let tolerance = candidate.map_err(Error::from)?;
            match passes(tolerance)? {
                true => (ranks.end, passing) = (rank, Some(tolerance)),
                false => ranks.start = rank + 1,
            }
        }
        Ok(passing)
    }
}

pub(crate) fn tightest(
    settings: &Settings,
    data: &Data,
    (scan, report): (Lookup<ScanFn>, Lookup<ReportFn>),
    form: BoundForm,
) -> Result<Option<Tolerance>, Error> {
    settings.request(data).job(scan)?;
    form.tightest(settings.tolerance, |tolerance| {
        let mut settings = *settings;
        (settings.tolerance, settings.default_check) = (tolerance, None);
        match settings.request(data).check(scan, report, settings.threads) {
            Err(refusal) if !refusal.is_failure() => Err(refusal),
            verdict => Ok(verdict.is_ok()),
        }
    })
}
