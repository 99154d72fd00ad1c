//! The rule for one pair, step by step.

use super::super::exact::Exact;
use super::super::format::{F64, Format, Kind, Size};
use super::super::rule::Rule;
use super::super::subject::Types;
use super::super::values::Pair;
use super::is_near;
use num_bigint::BigInt;

#[derive(Clone, PartialEq)]
pub enum Number {
    Finite(Exact),
    Infinite { negative: bool },
    Nan,
}

impl Number {
    pub fn is_below(&self, limit: f64) -> bool {
        match self {
            Self::Finite(value) => value.minus(&Exact::of(limit)).is_negative(),
            other => *other == Self::Infinite { negative: true },
        }
    }
}

pub fn decode(format: &Format, code: u64) -> Number {
    let negative = format.is_negative(code);
    match format.size(code) {
        Size::Finite(size, exponent) if negative => {
            Number::Finite(Exact::new(size, exponent).negated())
        }
        Size::Finite(size, exponent) => Number::Finite(Exact::new(size, exponent)),
        Size::Infinite => Number::Infinite { negative },
        Size::Nan => Number::Nan,
    }
}

/// The steps from zero to round(`value`), with its sign, on a grid that goes on without end.
pub fn rounded_rank(format: &Format, value: &Exact) -> BigInt {
    let steps = if format.is_integer() {
        value.nearest_count(0)
    } else {
        let least = format.least_exponent();
        let binade = value.log2().map_or(least, |binade| binade.max(least));
        let earlier = BigInt::from(binade - least) << format.fraction_bits;
        earlier + value.nearest_count(binade - format.fraction_bits as i32)
    };
    if value.is_negative() { -steps } else { steps }
}

/// ulp(`value`) is 2 to this power.
pub fn ulp(format: &Format, value: &Exact) -> i32 {
    if format.is_integer() {
        return 0;
    }
    let binade = match value.log2() {
        Some(binade) if value.abs() == Exact::new(1, binade) => binade - 1,
        Some(binade) => binade,
        None => i32::MIN,
    };
    binade.max(format.least_exponent()) - format.fraction_bits as i32
}

pub fn steps(format: &Format, e: &Exact, a: &Exact) -> Option<u64> {
    let difference = rounded_rank(format, e) - rounded_rank(format, a);
    difference.magnitude().try_into().ok()
}

/// A pair after steps 1 to 3.
pub struct Settled {
    pub e: Number,
    pub a: Number,
    /// `None` for a finite pair.
    pub verdict: Option<bool>,
}

impl Settled {
    pub fn of(types: &Types, rule: &Rule, (e, a): Pair) -> Self {
        use Number::{Finite, Infinite, Nan};
        let format = types.actual;
        let (mut e, a) = (decode(types.expected, e), decode(format, a));
        let (least, greatest) = format.finite_ranks();
        if e == Nan || a == Nan {
            let may_overflow = rule.overflow_to_nan && format.has_nan_but_no_infinity();
            let verdict = Some(match &e {
                Nan => a == Nan && rule.nan_equal,
                Infinite { .. } => may_overflow,
                Finite(e) => may_overflow && rounded_rank(format, &e.abs()) > greatest.into(),
            });
            return Self { e, a, verdict };
        }
        if matches!(e, Infinite { .. }) && e == a {
            return Self {
                e,
                a,
                verdict: Some(true),
            };
        }
        if rule.saturating {
            let ends = [least, greatest].map(|rank| decode(format, format.at(rank)));
            let [Finite(low), Finite(high)] = ends else {
                unreachable!()
            };
            e = Finite(match e {
                Finite(value) => value.clamp(low, high),
                Infinite { negative: true } => low,
                _ => high,
            });
        }
        let verdict = match (&e, &a) {
            (Finite(_), Finite(_)) => None,
            _ if !rule.passes_overflow() => Some(false),
            (Finite(e), Infinite { negative: true }) => {
                Some(rounded_rank(format, e) < least.into())
            }
            (Finite(e), _) => Some(rounded_rank(format, e) > greatest.into()),
            _ => Some(false),
        };
        Self { e, a, verdict }
    }

    pub fn finite(&self) -> Option<(&Exact, &Exact)> {
        match (&self.e, &self.a) {
            (Number::Finite(e), Number::Finite(a)) => Some((e, a)),
            _ => None,
        }
    }
}

/// The whole rule, with the pair's own absolute `bound`.
pub fn passes(types: &Types, rule: &Rule, pair: Pair, bound: f64) -> bool {
    if rule.bitwise {
        return pair.0 == pair.1;
    }
    let (format, settled) = (types.actual, Settled::of(types, rule, pair));
    let Some((e, a)) = settled.finite() else {
        return settled.verdict == Some(true);
    };
    if rule.signed_zeros
        && format.has_two_zeros()
        && a.is_zero()
        && rounded_rank(format, e) == BigInt::ZERO
        && types.expected.is_negative(pair.0) != format.is_negative(pair.1)
    {
        return false;
    }
    let (error, larger) = (a.minus(e).abs(), e.abs().max(a.abs()));
    let size = if rule.symmetric {
        larger.clone()
    } else {
        e.abs()
    };
    let within = |t: f64, r: f64| error <= Exact::of(t).plus(&Exact::of(r).times(&size));
    bound == f64::INFINITY
        || within(bound, 0.0)
        || rule.abs.is_some_and(|t| within(t, 0.0))
        || rule.rel.is_some_and(|r| within(0.0, r))
        || rule.abs_rel.is_some_and(|(t, r)| within(t, r))
        || rule
            .ulps
            .is_some_and(|n| steps(format, e, a).is_some_and(|steps| steps <= n))
        || rule
            .ulp_error
            .is_some_and(|x| error <= Exact::of(x).times(&Exact::new(1, ulp(format, e))))
        || rule.both_below.is_some_and(|s| larger < Exact::of(s))
        || (rule.flush_subnormals
            && !format.is_integer()
            && (e.is_zero() || a.is_zero())
            && larger < Exact::new(1, format.least_exponent()))
}

/// (a − e) / ulp(e), with the special values of the crate's function.
pub fn ulp_error(types: &Types, pair: Pair) -> f64 {
    let rule = Rule {
        nan_equal: true,
        ..Rule::default()
    };
    let settled = Settled::of(types, &rule.for_steps(), pair);
    match settled.finite() {
        Some((e, a)) => a.minus(e).over(&Exact::new(1, ulp(types.actual, e))),
        None if settled.verdict == Some(true) => 0.0,
        None => f64::INFINITY,
    }
}

/// Holds `ulp_error`, `ulp_distance` and `round_to` to exact arithmetic on one pair.
pub fn assert_scalars(types: &Types, pair: Pair) {
    let format = types.actual;
    let context = format!("{} and {}, {pair:x?}", types.expected.name, format.name);
    let exact = ulp_error(types, pair);
    let found = types.ulp_error.unwrap()(pair.0, pair.1);
    assert!(
        is_near(found, exact, 1e-16),
        "ulp_error {found:e} for {exact:e}: {context}"
    );

    if types.are_same() {
        let settled = Settled::of(types, &Rule::default(), pair);
        let exact = match settled.finite() {
            Some((e, a)) => steps(format, e, a),
            None => (settled.e == settled.a && settled.e != Number::Nan).then_some(0),
        };
        assert_eq!((format.ulp_distance)(pair.0, pair.1), exact, "{context}");
    }
    assert_rounding(format, types.expected.value(pair.0));
}

fn assert_rounding(format: &Format, value: f64) {
    let (found, (least, greatest)) = ((format.round_to)(value), format.finite_ranks());
    let context = format!("{value:e} to {}", format.name);
    let rank = match decode(F64, value.to_bits()) {
        Number::Finite(value) => rounded_rank(format, &value),
        Number::Infinite { negative } => {
            BigInt::from(if negative { least - 1 } else { greatest + 1 })
        }
        Number::Nan => {
            let has_nan = !format.is_integer() && format.kind != Kind::Finite;
            let is_nan = found.map(|code| format.size(code) == Size::Nan);
            return assert_eq!(is_nan, has_nan.then_some(true), "{context}");
        }
    };
    let rank = i128::try_from(rank.clamp((least - 1).into(), (greatest + 1).into())).unwrap();
    let wanted = match rank {
        0 if format.has_two_zeros() && value.is_sign_negative() => Some(format.sign_bit()),
        _ if format.kind == Kind::Ieee || (least..=greatest).contains(&rank) => {
            Some(format.at(rank))
        }
        _ => None,
    };
    assert_eq!(found, wanted, "{context}");
}
