//! The command line, and the comparison that it asks for.

use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};
use std::path::PathBuf;
use ulpcmp::{Backend, Budget, Comparison, Error, Gate, Item, PairsWith, Tolerance};

const AFTER_HELP: &str = "\
e is the expected value and a the actual one. Without a bound, a's type picks one:
  F64 --abs-rel 1e-7 1e-7    F32  --abs-rel 1e-5 1.3e-6    others --ulps 0
  F16 --abs-rel 1e-5 1e-3    BF16 --abs-rel 1e-5 1.6e-2
These suit a single operation. For a whole layer, see docs/tolerances.md.

Types: F64, F32, F16, BF16, F4, the 8-bit floats and the integers. EXPECTED has the
same type as ACTUAL, or F64, or F32 for up to 32 bits. F8_E8M0 meets only itself.

Exit status:
  0  every tensor passed
  1  a tensor failed, has another shape, or is in only one file
  2  a bad file or flag, a tensor that cannot be compared, or no values at all";

/// A flag, its help, and what it stands for.
type Flag<T> = (&'static str, &'static str, T);

/// The bounds, with the names of their values. `outlier-` before each gives the budget's limit.
const BOUNDS: [Flag<&[&str]>; 5] = [
    ("abs", "|a - e| <= T", &["T"]),
    ("rel", "|a - e| <= R * |e|", &["R"]),
    (
        "abs-rel",
        "|a - e| <= T + R * |e|, as in numpy and PyTorch",
        &["T", "R"],
    ),
    (
        "ulps",
        "a is at most N steps from e rounded to a's type",
        &["N"],
    ),
    (
        "ulp-error",
        "|a - e| <= X * ulp(e), with e unrounded",
        &["X"],
    ),
];
const LIMITS: [&str; 5] = [
    "outlier-abs",
    "outlier-rel",
    "outlier-abs-rel",
    "outlier-ulps",
    "outlier-ulp-error",
];

type Modifier = fn(Tolerance) -> Tolerance;

const MODIFIERS: [Flag<Modifier>; 6] = [
    (
        "flush-subnormals",
        "Also pass a zero against a subnormal",
        Tolerance::flush_subnormals,
    ),
    (
        "symmetric",
        "Use max(|e|, |a|) for |e| in relative bounds",
        Tolerance::symmetric,
    ),
    (
        "nan-equal",
        "Pass a NaN against a NaN",
        Tolerance::nan_equal,
    ),
    (
        "signed-zeros",
        "Fail a zero of the wrong sign",
        Tolerance::signed_zeros,
    ),
    (
        "saturating",
        "Clamp e to the finite range of a's type",
        Tolerance::saturating,
    ),
    (
        "overflow-to-nan",
        "Pass a NaN against an e beyond the range of a type without infinities",
        Tolerance::overflow_to_nan,
    ),
];

type GateAt = fn(f64) -> Gate;

const GATES: [Flag<GateAt>; 3] = [
    (
        "max-rel-l2",
        "The relative L2 error is at most X",
        Gate::MaxRelL2,
    ),
    (
        "max-nmse",
        "The normalised mean squared error is at most X",
        Gate::MaxNmse,
    ),
    (
        "min-snr-db",
        "The signal-to-noise ratio is at least X dB",
        Gate::MinSnrDb,
    ),
];

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .help(help)
        .action(ArgAction::SetTrue)
}

/// Negative numbers get through, so that the library can say what is wrong with them.
fn number(name: &'static str, help: &'static str, values: &'static [&'static str]) -> Arg {
    let parser: ValueParser = match values {
        ["N"] => value_parser!(u64).into(),
        _ => value_parser!(f64).into(),
    };
    let flag = Arg::new(name).long(name).help(help).value_names(values);
    flag.value_parser(parser)
        .action(ArgAction::Set)
        .allow_hyphen_values(true)
}

pub fn command() -> Command {
    let file = |name, help| {
        Arg::new(name)
            .help(help)
            .required(true)
            .value_parser(value_parser!(PathBuf))
    };
    Command::new("dumps")
        .about("Compares two safetensors files, tensor by tensor, in the order of their names")
        .after_help(AFTER_HELP)
        .arg(file("EXPECTED", "The reference"))
        .arg(file("ACTUAL", "The file under test"))
        .arg(
            Arg::new("only")
                .long("only")
                .value_name("NAME")
                .action(ArgAction::Append)
                .help("Compare this tensor alone; repeat it for several"),
        )
        .arg(switch(
            "figures",
            "Also list the figures at full precision, one on each line",
        ))
        .arg(
            Arg::new("backend")
                .long("backend")
                .value_name("NAME")
                .value_parser(backend_named)
                .help("Use this back end instead of the fastest"),
        )
        .next_help_heading("Bounds (a pair passes if any holds)")
        .args(BOUNDS.map(|(name, help, values)| number(name, help, values)))
        .arg(
            switch(
                "bitwise",
                "The bit patterns are equal; takes no bound or modifier",
            )
            .conflicts_with_all(BOUNDS.map(|(name, ..)| name)),
        )
        .next_help_heading("Modifiers (of the bounds given, or of the default)")
        .arg(number(
            "both-below",
            "Also pass a pair with |e| < S and |a| < S",
            &["S"],
        ))
        .args(MODIFIERS.map(|(name, help, _)| switch(name, help)))
        .next_help_heading("Outlier budget of each tensor (needs a limit)")
        .arg(number("outliers", "Let up to N pairs fail", &["N"]))
        .arg(number(
            "outlier-fraction",
            "Let up to this share (0 to 1) fail",
            &["F"],
        ))
        .group(
            ArgGroup::new("budget")
                .args(["outliers", "outlier-fraction"])
                .requires("limit"),
        )
        .next_help_heading("Limit of each outlier (any must hold; no modifier applies)")
        .args(
            LIMITS
                .into_iter()
                .zip(BOUNDS)
                .map(|(name, (_, help, values))| number(name, help, values)),
        )
        .group(
            ArgGroup::new("limit")
                .args(LIMITS)
                .multiple(true)
                .requires("budget"),
        )
        .next_help_heading("Guards and norm gates (each tensor must meet these too)")
        .arg(number(
            "min-compared",
            "At least N pairs were compared",
            &["N"],
        ))
        .arg(number(
            "max-zero-fraction",
            "At most this share (0 to 1) of a is zero",
            &["F"],
        ))
        .args(GATES.map(|(name, help, _)| number(name, help, &["X"])))
}

fn backend_named(name: &str) -> Result<Backend, String> {
    Backend::available()
        .find(|backend| backend.to_string() == name)
        .ok_or_else(|| {
            let names = Vec::from_iter(Backend::available().map(|backend| backend.to_string()));
            format!("this CPU has {}", names.join(", "))
        })
}

/// Joins the bounds given under `names`, which are in the order of [`BOUNDS`].
fn bounds(matches: &ArgMatches, names: [&str; 5]) -> Option<Tolerance> {
    fn add<T: Copy>(
        so_far: Option<Tolerance>,
        value: Option<&T>,
        alone: fn(T) -> Tolerance,
        or: fn(Tolerance, T) -> Tolerance,
    ) -> Option<Tolerance> {
        match (so_far, value) {
            (_, None) => so_far,
            (None, Some(&value)) => Some(alone(value)),
            (Some(so_far), Some(&value)) => Some(or(so_far, value)),
        }
    }

    let [abs, rel, abs_rel, ulps, ulp_error] = names;
    let rule = (matches.get_many(abs_rel))
        .and_then(|mut values| Some(Tolerance::abs_rel(*values.next()?, *values.next()?)));
    let rule = add(
        rule,
        matches.get_one(abs),
        Tolerance::abs,
        Tolerance::or_abs,
    );
    let rule = add(
        rule,
        matches.get_one(rel),
        Tolerance::rel,
        Tolerance::or_rel,
    );
    let rule = add(
        rule,
        matches.get_one(ulps),
        Tolerance::ulps,
        Tolerance::or_ulps,
    );
    add(
        rule,
        matches.get_one(ulp_error),
        Tolerance::ulp_error,
        Tolerance::or_ulp_error,
    )
}

pub struct Options {
    pub expected: PathBuf,
    pub actual: PathBuf,
    pub only: Vec<String>,
    pub figures: bool,
    backend: Backend,
    bounds: Option<Tolerance>,
    both_below: Option<f64>,
    modifiers: Vec<Modifier>,
    budget: Option<Budget>,
    min_compared: u64,
    max_zero_fraction: Option<f64>,
    gates: Vec<Gate>,
}

impl Options {
    pub fn new(matches: &ArgMatches) -> Result<Self, Error> {
        let path = |name| {
            matches
                .get_one(name)
                .cloned()
                .expect("clap requires both files")
        };
        let float = |name| matches.get_one::<f64>(name).copied();
        let count = |name| matches.get_one::<u64>(name).copied();
        let options = Self {
            expected: path("EXPECTED"),
            actual: path("ACTUAL"),
            only: matches
                .get_many("only")
                .unwrap_or_default()
                .cloned()
                .collect(),
            figures: matches.get_flag("figures"),
            backend: matches
                .get_one("backend")
                .copied()
                .unwrap_or_else(Backend::detect),
            bounds: bounds(matches, BOUNDS.map(|(name, ..)| name))
                .or(matches.get_flag("bitwise").then_some(Tolerance::BITWISE)),
            both_below: float("both-below"),
            modifiers: (MODIFIERS.into_iter())
                .filter_map(|(name, _, modifier)| matches.get_flag(name).then_some(modifier))
                .collect(),
            budget: bounds(matches, LIMITS).and_then(|limit| {
                (count("outliers").map(|count| Budget::count(count, limit)))
                    .or(float("outlier-fraction").map(|share| Budget::fraction(share, limit)))
            }),
            min_compared: count("min-compared").unwrap_or(0),
            max_zero_fraction: float("max-zero-fraction"),
            gates: (GATES.into_iter())
                .filter_map(|(name, _, gate)| float(name).map(gate))
                .collect(),
        };

        // One trial pair brings out an invalid value before any file is read.
        let trial = options.with_rule(Comparison::new(&[1.0], &[1.0]), Tolerance::EXACT);
        let _verdict = options.with_policy(trial).report()?;
        options.failed_gates(trial)?;
        Ok(options)
    }

    /// Sets what the verdict and the norms share.
    pub fn with_rule<'a, E: Item, A: PairsWith<E>>(
        &self,
        comparison: Comparison<'a, E, A>,
        default: Tolerance,
    ) -> Comparison<'a, E, A> {
        let bounds = self.bounds.unwrap_or(default);
        let bounds = self.both_below.map_or(bounds, |s| bounds.or_both_below(s));
        let tolerance = self
            .modifiers
            .iter()
            .fold(bounds, |rule, modify| modify(rule));
        comparison.tolerance(tolerance).backend(self.backend)
    }

    /// Sets the budget and the guards.
    pub fn with_policy<'a, E: Item, A: PairsWith<E>>(
        &self,
        mut comparison: Comparison<'a, E, A>,
    ) -> Comparison<'a, E, A> {
        if let Some(budget) = self.budget {
            comparison = comparison.budget(budget);
        }
        if let Some(fraction) = self.max_zero_fraction {
            comparison = comparison.max_zero_fraction(fraction);
        }
        comparison.min_compared(self.min_compared)
    }

    /// The failure of each gate that is not met. A gate that cannot be judged is an error.
    pub fn failed_gates<E: Item, A: PairsWith<E>>(
        &self,
        comparison: Comparison<'_, E, A>,
    ) -> Result<Vec<Error>, Error> {
        (self.gates.iter())
            .filter_map(|&gate| comparison.gate(gate).err())
            .map(|error| {
                if error.is_failure() {
                    Ok(error)
                } else {
                    Err(error)
                }
            })
            .collect()
    }
}
