//! A tolerance with its parts in the open.

use ulpcmp::Tolerance;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    pub bitwise: bool,
    pub abs_rel: Option<(f64, f64)>,
    pub abs: Option<f64>,
    pub rel: Option<f64>,
    pub ulps: Option<u64>,
    pub ulp_error: Option<f64>,
    pub both_below: Option<f64>,
    pub flush_subnormals: bool,
    pub symmetric: bool,
    pub nan_equal: bool,
    pub signed_zeros: bool,
    pub saturating: bool,
    pub overflow_to_nan: bool,
}

impl Rule {
    /// Reads the notation of `vectors/rule.tsv`, such as `abs_rel=0.1:0.016,ulps=2,symmetric`.
    pub fn parse(text: &str) -> Self {
        let mut rule = Self::default();
        let number = |text: &str| text.parse::<f64>().unwrap();
        // A bound that is given twice keeps the looser.
        let loosen = |bound: &mut Option<f64>, text| {
            *bound = Some(number(text).max(bound.unwrap_or(0.0)));
        };
        for part in text.split(',') {
            match part.split_once('=').unwrap_or((part, "")) {
                ("bitwise", _) => rule.bitwise = true,
                ("abs_rel", both) => {
                    let (base, rate) = both.split_once(':').unwrap();
                    rule.abs_rel = Some((number(base), number(rate)));
                }
                ("abs", value) => loosen(&mut rule.abs, value),
                ("rel", value) => loosen(&mut rule.rel, value),
                ("ulps", value) => rule.ulps = rule.ulps.max(Some(value.parse().unwrap())),
                ("ulp_error", value) => loosen(&mut rule.ulp_error, value),
                ("both_below", value) => loosen(&mut rule.both_below, value),
                ("flush_subnormals", _) => rule.flush_subnormals = true,
                ("symmetric", _) => rule.symmetric = true,
                ("any_finite", _) => (rule.rel, rule.symmetric) = (Some(4.0), true),
                ("nan_equal", _) => rule.nan_equal = true,
                ("signed_zeros", _) => rule.signed_zeros = true,
                ("saturating", _) => rule.saturating = true,
                ("overflow_to_nan", _) => rule.overflow_to_nan = true,
                _ => panic!("unknown part {part:?}"),
            }
        }
        rule
    }

    pub fn tolerance(&self) -> Tolerance {
        let mut tolerance = match *self {
            Self { bitwise: true, .. } => Tolerance::BITWISE,
            Self {
                abs_rel: Some((base, rate)),
                ..
            } => Tolerance::abs_rel(base, rate),
            Self {
                rel: Some(rate), ..
            } => Tolerance::rel(rate),
            Self {
                ulps: Some(steps), ..
            } => Tolerance::ulps(steps),
            Self {
                ulp_error: Some(ulps),
                ..
            } => Tolerance::ulp_error(ulps),
            Self { abs, .. } => Tolerance::abs(abs.unwrap_or(0.0)),
        };
        tolerance = self.abs.into_iter().fold(tolerance, Tolerance::or_abs);
        tolerance = self.rel.into_iter().fold(tolerance, Tolerance::or_rel);
        tolerance = self.ulps.into_iter().fold(tolerance, Tolerance::or_ulps);
        tolerance = (self.ulp_error.into_iter()).fold(tolerance, Tolerance::or_ulp_error);
        tolerance = (self.both_below.into_iter()).fold(tolerance, Tolerance::or_both_below);
        let mut modify = |wanted, modifier: fn(Tolerance) -> Tolerance| {
            if wanted {
                tolerance = modifier(tolerance);
            }
        };
        modify(self.flush_subnormals, Tolerance::flush_subnormals);
        modify(self.symmetric, Tolerance::symmetric);
        modify(self.nan_equal, Tolerance::nan_equal);
        modify(self.signed_zeros, Tolerance::signed_zeros);
        modify(self.saturating, Tolerance::saturating);
        modify(self.overflow_to_nan, Tolerance::overflow_to_nan);
        tolerance
    }
}

impl Rule {
    /// Only the two bounds that speak of rounding pass an overflow.
    pub fn passes_overflow(&self) -> bool {
        self.ulps.is_some() || self.ulp_error.is_some()
    }

    /// Norms fail every overflow.
    pub fn for_norms(&self) -> Self {
        Self {
            ulps: None,
            ulp_error: None,
            ..*self
        }
    }

    /// An overflow is always 0 steps.
    pub fn for_steps(&self) -> Self {
        Self {
            ulps: Some(0),
            ..*self
        }
    }
}
