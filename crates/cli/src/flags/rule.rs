//! The flags that say what a tensor must meet.

use super::{one, switch, valued};
use anyhow::{Result, anyhow};
use clap::{ArgGroup, ArgMatches, Command, value_parser};
use ulpcmp::{Gate, Tolerance};
use ulpcmp_host::{GATES, Modifier, Rule, budget};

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
    let float = |name: &str, value| valued(name, &[value], value_parser!(f64));
    let count = |name: &str| valued(name, &["N"], value_parser!(u64));
    let text = |name| valued(name, &["TEXT"], str::parse::<Tolerance>);
    let names = |prefix: &str| BOUNDS.map(|(name, ..)| format!("{prefix}{name}"));
    let bounds = |prefix: &str| {
        BOUNDS.map(|(name, values, help)| match name {
            "ulps" => count(&format!("{prefix}{name}")).help(help),
            _ => valued(&format!("{prefix}{name}"), values, value_parser!(f64)).help(help),
        })
    };
    let tolerance = text("tolerance")
        .help("Bounds and modifiers as text, such as ulps=2,abs=1e-6,nan_equal or any_finite")
        .conflicts_with_all(names(""));
    let bitwise = switch("bitwise")
        .help("The bit patterns are equal; takes no bound or modifier")
        .conflicts_with_all(names(""))
        .conflicts_with("tolerance");
    let limit = text("outlier-limit")
        .help("The tolerance that each outlier must still meet")
        .conflicts_with_all(names("outlier-"));
    let budgets = ArgGroup::new("budget").args(["outliers", "outlier-fraction"]);
    let limits = ArgGroup::new("limit")
        .args(names("outlier-"))
        .multiple(true);
    command
        .next_help_heading("Bounds (a pair passes if any holds)")
        .arg(tolerance)
        .args(bounds(""))
        .arg(bitwise)
        .next_help_heading("Modifiers (of the bounds given, or of the default)")
        .arg(float("both-below", "S").help("Also pass a pair with |e| < S and |a| < S"))
        .args(MODIFIERS.map(|(name, _, help)| switch(name).help(help)))
        .next_help_heading(
            "Outlier budget of each tensor (needs a limit, to which no modifier applies)",
        )
        .arg(count("outliers").help("Let up to N pairs fail"))
        .arg(float("outlier-fraction", "F").help("Let up to this share (0 to 1) fail"))
        .arg(limit)
        .args(bounds("outlier-"))
        .group(budgets.requires("limit"))
        .group(limits.arg("outlier-limit").requires("budget"))
        .next_help_heading("Guards and gates (each tensor must meet these besides its bounds)")
        .args([
            count("min-compared")
                .help("At least N pairs were compared; by default 1, unless the tensor is empty"),
            float("max-zero-fraction", "F").help("At most this share (0 to 1) of a is zero"),
        ])
        .args(GATES.map(|(gate, help)| float(&flag_of(gate), "X").help(help)))
        .args([
            valued("each-slice", &["AXIS"], value_parser!(isize))
                .help("Hold each slice along this axis to the gates; -1 is the last"),
            float("ignore-below", "X").help(
                "Leave out the pairs that are both below a negative X, such as masked scores",
            ),
        ])
}

fn flag_of(gate: fn(f64) -> Gate) -> String {
    gate(0.0).name().replace('_', "-")
}

/// Joins the bounds whose flags start with `prefix`, by way of their text: `--abs-rel 1 2` is `abs_rel=1:2`.
fn bounds(matches: &ArgMatches, prefix: &str) -> Result<Option<Tolerance>> {
    let mut parts = Vec::new();
    for (name, ..) in BOUNDS {
        if let Some(values) = matches.get_raw(&format!("{prefix}{name}")) {
            let values = Vec::from_iter(values.map(|value| value.to_string_lossy()));
            parts.push(format!("{}={}", name.replace('-', "_"), values.join(":")));
        }
    }
    let text = (!parts.is_empty()).then(|| parts.join(","));
    Ok(text.map(|text| text.parse()).transpose()?)
}

/// Each flag replaces its counterpart in `rule`. `bitwise` also drops its modifiers and its budget.
pub fn apply(matches: &ArgMatches, rule: &mut Rule) -> Result<()> {
    let bitwise = matches.get_flag("bitwise").then_some(Tolerance::BITWISE);
    let own_bounds = bounds(matches, "")?
        .or(one(matches, "tolerance"))
        .or(bitwise);
    if own_bounds == Some(Tolerance::BITWISE) {
        (rule.both_below, rule.modifiers, rule.rest.budget) = (None, Vec::new(), None);
    }
    rule.bounds = own_bounds.or(rule.bounds);
    rule.both_below = one(matches, "both-below").or(rule.both_below);
    for (name, modifier, _) in MODIFIERS {
        if matches.get_flag(name) {
            rule.modifiers.push(modifier);
        }
    }
    let (count, fraction) = (one(matches, "outliers"), one(matches, "outlier-fraction"));
    let limit = bounds(matches, "outlier-")?.or(one(matches, "outlier-limit"));
    let rest = &mut rule.rest;
    rest.budget = budget(count, fraction, limit)?.or(rest.budget);
    rest.min_compared = one(matches, "min-compared").or(rest.min_compared);
    rest.max_zero_fraction = one(matches, "max-zero-fraction").or(rest.max_zero_fraction);
    rest.ignore_below = one(matches, "ignore-below").or(rest.ignore_below);
    rest.each_slice = one(matches, "each-slice").or(rest.each_slice);
    for (gate, _) in GATES {
        if let Some(limit) = one(matches, &flag_of(gate)) {
            rest.set_gate(gate(limit));
        }
    }
    Ok(rule.untyped().validate()?)
}

/// `text` is a tolerance, or flags.
pub fn amended(base: &Rule, text: &str) -> Result<Rule> {
    let words = match text.trim_start().starts_with('-') {
        true => Vec::from_iter(text.split_whitespace()),
        false => vec!["--tolerance", text],
    };
    let command = add_flags(Command::new("rule").disable_help_flag(true));
    let matches = command.no_binary_name(true).try_get_matches_from(words);
    let matches = matches.map_err(|usage| {
        // The first paragraph has the cause.
        let usage = usage.to_string();
        let cause = usage.split("\n\n").next().unwrap_or_default();
        let words = cause.trim_start_matches("error: ").split_whitespace();
        anyhow!("{}", Vec::from_iter(words).join(" "))
    })?;
    let mut rule = base.clone();
    apply(&matches, &mut rule)?;
    Ok(rule)
}
