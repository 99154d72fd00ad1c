//! The rule for one scaled or complex pair.

use super::super::compound::Value;
use super::super::exact::Exact;
use super::super::format::Format;
use super::super::rule::Rule;
use super::pair::{Number, decode, rounded_rank, steps, ulp};
use Number::{Finite, Infinite, Nan};

pub struct Gap {
    pub size_e: Exact,
    pub size_a: Exact,
    pub distance: Exact,
    pub real_difference: Exact,
    pub product: Exact,
    /// For each part: its steps, if they can be counted; its error; and the size of an ULP.
    parts: Vec<(Option<u64>, Exact, Exact)>,
    /// The share of its bound within which a pair may go either way.
    doubt: Exact,
}

/// A pair after steps 1 to 3.
pub struct Truth {
    /// The values, or their moduli.
    pub values: [Number; 2],
    /// `None` unless both are finite.
    pub gap: Option<Gap>,
    /// Whether a pair that is not finite passes.
    pub is_matched: bool,
}

impl Gap {
    pub fn steps(&self) -> u64 {
        self.parts
            .iter()
            .map(|part| part.0.unwrap_or(u64::MAX))
            .max()
            .unwrap()
    }

    pub fn ulp_error(&self) -> f64 {
        let of_part = |(_, error, ulp): &(_, Exact, Exact)| match error.is_zero() {
            true => 0.0,
            false => error.over(ulp),
        };
        self.parts.iter().map(of_part).fold(0.0, f64::max)
    }

    /// With every modulus that is held against a bound multiplied by `factor`.
    fn passes(&self, rule: &Rule, bound: f64, factor: &Exact) -> bool {
        let larger = self.size_e.clone().max(self.size_a.clone());
        let size = if rule.symmetric {
            &larger
        } else {
            &self.size_e
        };
        let error = self.distance.times(factor);
        let within = |t: f64, r: f64| error <= Exact::of(t).plus(&Exact::of(r).times(size));
        bound == f64::INFINITY
            || within(bound, 0.0)
            || rule.abs.is_some_and(|t| within(t, 0.0))
            || rule.rel.is_some_and(|r| within(0.0, r))
            || rule.abs_rel.is_some_and(|(t, r)| within(t, r))
            || rule.ulps.is_some_and(|n| {
                self.parts
                    .iter()
                    .all(|part| part.0.is_some_and(|steps| steps <= n))
            })
            || rule.ulp_error.is_some_and(|x| {
                self.parts
                    .iter()
                    .all(|(_, error, ulp)| *error <= Exact::of(x).times(ulp))
            })
            || rule
                .both_below
                .is_some_and(|s| larger.times(factor) < Exact::of(s))
    }
}

impl Truth {
    pub fn of(rule: &Rule, e: &Value, a: &Value) -> Self {
        match e.imaginary {
            Some(_) => complex(rule, e, a),
            None => scaled(rule, e, a),
        }
    }

    /// `None` where a complex pair is so near its bound that it may go either way.
    pub fn passes(&self, rule: &Rule, bound: f64) -> Option<bool> {
        let Some(gap) = &self.gap else {
            return Some(self.is_matched);
        };
        let one = Exact::new(1, 0);
        let [surely, possibly] = [one.plus(&gap.doubt), one.minus(&gap.doubt)]
            .map(|factor| gap.passes(rule, bound, &factor));
        (surely == possibly).then_some(surely)
    }

    fn non_finite(e: Number, a: Number, is_matched: bool) -> Self {
        Self {
            values: [e, a],
            gap: None,
            is_matched,
        }
    }
}

fn finite(number: Number) -> Option<Exact> {
    match number {
        Finite(value) => Some(value),
        _ => None,
    }
}

impl Value {
    /// The whole scale, if it is finite.
    pub fn exact_scale(&self) -> Option<Exact> {
        let mut factors = self
            .scales
            .iter()
            .map(|&(format, code)| finite(decode(format, code)));
        factors.try_fold(Exact::new(1, 0), |product, factor| {
            Some(product.times(&factor?))
        })
    }

    /// The real value of any `code` with this one's scale and zero point.
    pub fn number_of(&self, code: u64) -> Number {
        match (decode(self.format, code), self.exact_scale()) {
            (Finite(code), Some(scale)) => {
                Finite(code.minus(&Exact::new(self.zero_point, 0)).times(&scale))
            }
            (Infinite { negative }, Some(scale)) if !scale.is_zero() => Infinite {
                negative: negative != scale.is_negative(),
            },
            _ => Nan,
        }
    }
}

fn scaled(rule: &Rule, expected: &Value, actual: &Value) -> Truth {
    let (format, (least, greatest)): (&Format, _) = (actual.format, actual.format.finite_ranks());
    let (mut e, a) = (
        expected.number_of(expected.code),
        actual.number_of(actual.code),
    );
    let scale = actual.exact_scale().filter(|scale| !scale.is_zero());
    if e == Nan || a == Nan {
        let may_overflow = rule.overflow_to_nan && format.has_nan_but_no_infinity();
        let is_matched = match (&e, &scale) {
            (Nan, _) => a == Nan && rule.nan_equal,
            (_, None) => false,
            (Infinite { .. }, _) => may_overflow,
            (Finite(e), Some(scale)) => {
                may_overflow && rounded_rank(format, &e.divided_by(scale).abs()) > greatest.into()
            }
        };
        return Truth::non_finite(e, a, is_matched);
    }
    if matches!(e, Infinite { .. }) && e == a {
        return Truth::non_finite(e, a, true);
    }
    if rule.saturating && scale.is_some() {
        let mut ends =
            [least, greatest].map(|rank| finite(actual.number_of(format.at(rank))).unwrap());
        ends.sort();
        let [low, high] = ends;
        e = Finite(match e {
            Finite(value) => value.clamp(low, high),
            Infinite { negative: true } => low,
            _ => high,
        });
    }
    let (Finite(x), Finite(y)) = (&e, &a) else {
        let is_matched = rule.passes_overflow()
            && matches!(&e, Finite(e) if {
                let rank = rounded_rank(format, &e.divided_by(scale.as_ref().unwrap()));
                if format.is_negative(actual.code) { rank < least.into() } else { rank > greatest.into() }
            });
        return Truth::non_finite(e, a, is_matched);
    };
    let distance = y.minus(x).abs();
    let part = match &scale {
        Some(scale) => {
            let (q, count) = (x.divided_by(scale), y.divided_by(scale));
            let ulp = Exact::new(1, ulp(format, &q)).times(&scale.abs());
            (steps(format, &q, &count), distance.clone(), ulp)
        }
        None => (
            distance.is_zero().then_some(0),
            distance.clone(),
            Exact::default(),
        ),
    };
    let gap = Gap {
        size_e: x.abs(),
        size_a: y.abs(),
        distance,
        real_difference: y.minus(x),
        product: x.times(y),
        parts: vec![part],
        doubt: Exact::default(),
    };
    Truth {
        values: [e, a],
        gap: Some(gap),
        is_matched: false,
    }
}

fn complex(rule: &Rule, expected: &Value, actual: &Value) -> Truth {
    let parts_of = |value: &Value| {
        [value.code, value.imaginary.unwrap()].map(|code| decode(value.format, code))
    };
    let dot = |x: &[Exact; 2], y: &[Exact; 2]| x[0].times(&y[0]).plus(&x[1].times(&y[1]));
    let modulus = |parts: &[Number; 2]| match parts.clone() {
        [Finite(re), Finite(im)] => Finite(re.times(&re).plus(&im.times(&im)).root()),
        [Nan, _] | [_, Nan] => Nan,
        _ => Infinite { negative: false },
    };
    let (parts_e, parts_a) = (parts_of(expected), parts_of(actual));
    let (e, a) = (modulus(&parts_e), modulus(&parts_a));
    let (Finite(size_e), Finite(size_a)) = (e.clone(), a.clone()) else {
        let is_matched = if e == Nan || a == Nan {
            e == a && rule.nan_equal
        } else {
            parts_e == parts_a
        };
        return Truth::non_finite(e, a, is_matched);
    };
    let [x, y] = [parts_e, parts_a].map(|parts| parts.map(|part| finite(part).unwrap()));
    let difference = [y[0].minus(&x[0]), y[1].minus(&x[1])];
    let part = |at: usize| {
        let ulp = Exact::new(1, ulp(actual.format, &x[at]));
        (
            steps(actual.format, &x[at], &y[at]),
            difference[at].abs(),
            ulp,
        )
    };
    let gap = Gap {
        size_e,
        size_a,
        distance: dot(&difference, &difference).root(),
        real_difference: difference[0].clone(),
        product: dot(&x, &y),
        parts: vec![part(0), part(1)],
        doubt: Exact::new(1, -48),
    };
    Truth {
        values: [e, a],
        gap: Some(gap),
        is_matched: false,
    }
}
