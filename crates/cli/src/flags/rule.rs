//! The flags that say what a tensor must meet.

use super::{one, switch, valued};
use anyhow::{Result, anyhow};
use clap::{ArgGroup, ArgMatches, Command, value_parser};
use ulpcmp::{Backend, Budget, Gate, Rules, Tolerance};
use ulpcmp_host::GATES;

/// Each bound, with the names of its values. `outlier-` before it gives the budget's limit.
const BOUNDS: [(&str, &[&str], &str); 5] = [
    ("abs", &["T"], "|a - e| <= T"),
    ("rel", &["R"], "|a - e| <= R * |e|"),
    (
        "abs-rel",
        &["T", "R"],
        "|a - e| <= T + R * |e|, as in numpy and PyTorch",
    ),
    (
        "ulps",
        &["N"],
        "a is at most N steps from e rounded to a's type",
    ),
    (
        "ulp-error",
        &["X"],
        "|a - e| <= X * ulp(e), with e unrounded",
    ),
];

type Modifier = fn(Tolerance) -> Tolerance;

const MODIFIERS: [(&str, Modifier, &str); 6] = [
    (
        "flush-subnormals",
        Tolerance::flush_subnormals,
        "Also pass a zero against a subnormal",
    ),
    (
        "symmetric",
        Tolerance::symmetric,
        "Use max(|e|, |a|) for |e| in relative bounds",
    ),
    (
        "nan-equal",
        Tolerance::nan_equal,
        "Pass a NaN against a NaN",
    ),
    (
        "signed-zeros",
        Tolerance::signed_zeros,
        "Fail a zero of the wrong sign",
    ),
    (
        "saturating",
        Tolerance::saturating,
        "Clamp e to the finite range of a's type",
    ),
    (
        "overflow-to-nan",
        Tolerance::overflow_to_nan,
        "Pass a NaN against an e beyond a type without infinities",
    ),
];

pub fn add_flags(command: Command) -> Command {
    let float = |name, value, help| valued(name, &[value], value_parser!(f64), help);
    let count = |name, help| valued(name, &["N"], value_parser!(u64), help);
    let text = |name, help| valued(name, &["TEXT"], str::parse::<Tolerance>, help);
    let names = |prefix: &str| BOUNDS.map(|(name, ..)| format!("{prefix}{name}"));
    let bounds = |prefix: &str| {
        BOUNDS.map(|(name, values, help)| match name {
            "ulps" => valued(&format!("{prefix}{name}"), values, value_parser!(u64), help),
            _ => valued(&format!("{prefix}{name}"), values, value_parser!(f64), help),
        })
    };
    command
        .next_help_heading("Bounds (a pair passes if any holds)")
        .arg(
            text(
                "tolerance",
                "Bounds and modifiers as text, such as ulps=2,abs=1e-6,nan_equal or any_finite",
            )
            .conflicts_with_all(names("")),
        )
        .args(bounds(""))
        .arg(
            switch(
                "bitwise",
                "The bit patterns are equal; takes no bound or modifier",
            )
            .conflicts_with_all(names(""))
            .conflicts_with("tolerance"),
        )
        .next_help_heading("Modifiers (of the bounds given, or of the default)")
        .arg(float(
            "both-below",
            "S",
            "Also pass a pair with |e| < S and |a| < S",
        ))
        .args(MODIFIERS.map(|(name, _, help)| switch(name, help)))
        .next_help_heading(
            "Outlier budget of each tensor (needs a limit, to which no modifier applies)",
        )
        .arg(count("outliers", "Let up to N pairs fail"))
        .arg(float(
            "outlier-fraction",
            "F",
            "Let up to this share (0 to 1) fail",
        ))
        .group(
            ArgGroup::new("budget")
                .args(["outliers", "outlier-fraction"])
                .requires("limit"),
        )
        .arg(
            text(
                "outlier-limit",
                "The tolerance that each outlier must still meet",
            )
            .conflicts_with_all(names("outlier-")),
        )
        .args(bounds("outlier-"))
        .group(
            ArgGroup::new("limit")
                .args(names("outlier-"))
                .arg("outlier-limit")
                .multiple(true)
                .requires("budget"),
        )
        .next_help_heading("Guards and gates (each tensor must meet these besides its bounds)")
        .arg(count(
            "min-compared",
            "At least N pairs were compared; by default 1, unless the tensor is empty",
        ))
        .arg(float(
            "max-zero-fraction",
            "F",
            "At most this share (0 to 1) of a is zero",
        ))
        .args(GATES.map(|(gate, help)| valued(&flag_of(gate), &["X"], value_parser!(f64), help)))
        .arg(valued(
            "each-slice",
            &["AXIS"],
            value_parser!(isize),
            "Hold each slice along this axis to the gates; -1 is the last",
        ))
        .arg(float(
            "ignore-below",
            "X",
            "Leave out the pairs that are both below a negative X, such as masked scores",
        ))
}

fn flag_of(gate: fn(f64) -> Gate) -> String {
    gate(0.0).name().replace('_', "-")
}

/// Joins the bounds whose flags start with `prefix`.
fn bounds(matches: &ArgMatches, prefix: &str) -> Option<Tolerance> {
    fn add<T>(
        so_far: Option<Tolerance>,
        value: Option<T>,
        alone: fn(T) -> Tolerance,
        or: fn(Tolerance, T) -> Tolerance,
    ) -> Option<Tolerance> {
        match (so_far, value) {
            (_, None) => so_far,
            (None, Some(value)) => Some(alone(value)),
            (Some(so_far), Some(value)) => Some(or(so_far, value)),
        }
    }

    let [abs, rel, abs_rel, ulps, ulp_error] = &BOUNDS.map(|(name, ..)| format!("{prefix}{name}"));
    let both = matches.get_many(abs_rel);
    let rule =
        both.and_then(|mut values| Some(Tolerance::abs_rel(*values.next()?, *values.next()?)));
    let rule = add(rule, one(matches, abs), Tolerance::abs, Tolerance::or_abs);
    let rule = add(rule, one(matches, rel), Tolerance::rel, Tolerance::or_rel);
    let rule = add(
        rule,
        one(matches, ulps),
        Tolerance::ulps,
        Tolerance::or_ulps,
    );
    add(
        rule,
        one(matches, ulp_error),
        Tolerance::ulp_error,
        Tolerance::or_ulp_error,
    )
}

/// [`Rules`] whose tolerance may still depend on the types.
#[derive(Clone)]
pub struct Rule {
    bounds: Option<Tolerance>,
    both_below: Option<f64>,
    modifiers: Vec<Modifier>,
    rest: Rules,
}

impl Rule {
    pub fn on(backend: Backend) -> Self {
        let mut rest = Rules::new(Tolerance::EXACT);
        rest.backend = backend;
        Self {
            bounds: None,
            both_below: None,
            modifiers: Vec::new(),
            rest,
        }
    }

    /// Each flag replaces its counterpart in `base`. `bitwise` also drops its modifiers and its budget.
    pub fn new(matches: &ArgMatches, base: &Self) -> Result<Self> {
        let bitwise = matches.get_flag("bitwise").then_some(Tolerance::BITWISE);
        let own_bounds = bounds(matches, "")
            .or(one(matches, "tolerance"))
            .or(bitwise);
        let kept = Some(base).filter(|_| own_bounds != Some(Tolerance::BITWISE));
        let modifiers = MODIFIERS
            .into_iter()
            .filter_map(|(name, modifier, _)| matches.get_flag(name).then_some(modifier));
        let budget = bounds(matches, "outlier-")
            .or(one(matches, "outlier-limit"))
            .and_then(|limit| {
                let count = one(matches, "outliers").map(|count| Budget::count(count, limit));
                count
                    .or(one(matches, "outlier-fraction")
                        .map(|share| Budget::fraction(share, limit)))
            });
        let mut rest = base.rest;
        rest.budget = budget.or(kept.and_then(|base| base.rest.budget));
        rest.min_compared = one(matches, "min-compared").or(rest.min_compared);
        rest.max_zero_fraction = one(matches, "max-zero-fraction").or(rest.max_zero_fraction);
        rest.ignore_below = one(matches, "ignore-below").or(rest.ignore_below);
        rest.each_slice = one(matches, "each-slice").or(rest.each_slice);
        for (gate, _) in GATES {
            if let Some(limit) = one(matches, &flag_of(gate)) {
                rest.set_gate(gate(limit));
            }
        }
        let rule = Self {
            bounds: own_bounds.or(base.bounds),
            both_below: one(matches, "both-below").or(kept.and_then(|base| base.both_below)),
            modifiers: modifiers
                .chain(kept.into_iter().flat_map(|base| base.modifiers.clone()))
                .collect(),
            rest,
        };
        rule.with_default(Tolerance::EXACT).validate()?;
        Ok(rule)
    }

    /// `text` is a tolerance, or flags.
    pub fn amended_by(&self, text: &str) -> Result<Self> {
        let words = match text.trim_start().starts_with('-') {
            true => Vec::from_iter(text.split_whitespace()),
            false => vec!["--tolerance", text],
        };
        let command = add_flags(
            Command::new("rule")
                .no_binary_name(true)
                .disable_help_flag(true),
        );
        let matches = command.try_get_matches_from(words).map_err(|usage| {
            let usage = usage.to_string();
            let cause = usage
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            anyhow!("{}", Vec::from_iter(cause.split_whitespace()).join(" "))
        })?;
        Self::new(&matches, self)
    }

    pub fn is_any_finite(&self) -> bool {
        self.with_default(Tolerance::EXACT)
            .tolerance
            .is_any_finite()
    }

    pub fn needs_baseline(&self) -> bool {
        self.rest.gates().any(Gate::needs_baseline)
    }

    pub fn with_default(&self, default: Tolerance) -> Rules {
        let bounds = self.bounds.unwrap_or(default);
        let bounds = self
            .both_below
            .map_or(bounds, |size| bounds.or_both_below(size));
        let tolerance = self
            .modifiers
            .iter()
            .fold(bounds, |rule, modify| modify(rule));
        let mut rules = self.rest;
        (rules.tolerance, rules.has_default_check) = (tolerance, self.bounds.is_none());
        rules
    }
}
