//! The command line, as plain values.

mod rule;
mod side;

pub use rule::Rule;
pub use side::{Companion, Format, Side};

use anyhow::{Context, Result, ensure};
use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use std::path::PathBuf;
use ulpcmp::{Backend, BoundForm};
use ulpcmp_host::parse_form;

const EXAMPLES: &str = "\
Examples:
  ulpcmp golden.npy out.npy --tolerance ulps=2,abs=1e-6
  ulpcmp golden.npy out.bin --actual-type bf16 --heat-map bad.svg
  ulpcmp f32.npz fused.npz --tolerance any_finite --baseline plain.npz --max-l2-ratio 2 --max-linf-ratio 2
  ulpcmp torch/ npu/ --skip '*.mask' --rule '*.logits' abs=0.1 --actual-permute 0,3,1,2
  ulpcmp f32.safetensors int8.safetensors --actual-scale '{}_scale' --ulps 1
  ulpcmp --log board.log

e is the expected value and a the actual one. Without a bound, a's type picks one,
or e's if that is a narrower float:
  f64 abs_rel=1e-7:1e-7    f32  abs_rel=1e-5:1.3e-6    others ulps=0
  f16 abs_rel=1e-5:1e-3    bf16 abs_rel=1e-5:0.016
These suit a single operation. A layer or a model needs a baseline, as in the third example.

Types: f64 f32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e2m1 e8m0 i4 u4 i8 u8 i16 u16 i32 u32
i64 u64 bool c64 c128

Exit status:
  0  every tensor passed
  1  a tensor failed, has another shape, or is in only one input
  2  a bad file or flag, a tensor that cannot be compared, an unread file that differs, or no values at all";

fn switch(name: &str, help: &str) -> Arg {
    Arg::new(name.to_owned())
        .long(name.to_owned())
        .help(help.to_owned())
        .action(ArgAction::SetTrue)
}

/// Negative numbers get through, so that the library can say what is wrong with them.
fn valued(name: &str, values: &[&'static str], parser: impl Into<ValueParser>, help: &str) -> Arg {
    let flag = switch(name, help).action(ArgAction::Set);
    flag.value_names(values)
        .value_parser(parser.into())
        .allow_hyphen_values(true)
}

fn file(name: &str, help: &str) -> Arg {
    let flag = valued(name, &["FILE"], value_parser!(PathBuf), help);
    flag.allow_hyphen_values(false)
        .value_hint(ValueHint::AnyPath)
}

fn texts(name: &str, values: &[&'static str], help: &str) -> Arg {
    let flag = valued(name, values, value_parser!(String), help).action(ArgAction::Append);
    // An empty shell variable must not make it swallow the next flag.
    flag.allow_hyphen_values(false)
}

/// Numbers between commas. An empty text is an empty list.
fn list(text: &str) -> Result<Vec<usize>, std::num::ParseIntError> {
    text.split_terminator(',')
        .map(|number| number.trim().parse())
        .collect()
}

fn backend_named(name: &str) -> Result<Backend, String> {
    let names = Vec::from_iter(Backend::available().map(|backend| backend.to_string()));
    let found = Backend::available().find(|backend| backend.to_string() == name);
    found.ok_or(format!("this CPU has {}", names.join(", ")))
}

pub fn command() -> Command {
    let input = |name, help| {
        let input = Arg::new(name)
            .help(help)
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::AnyPath);
        input.required_unless_present_any(["log", "completions"])
    };
    let command = Command::new("ulpcmp")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compares two dumps tensor by tensor, and names the first bad one and its cause")
        .after_help(EXAMPLES)
        .max_term_width(120)
        .disable_help_flag(true)
        .arg(input(
            "EXPECTED",
            "The reference: .safetensors, .npy, .npz, a folder of those, text or raw binary",
        ))
        .arg(input("ACTUAL", "The dump under test"))
        .arg(
            file(
                "log",
                "Instead, decode the reports in a device's log (- for standard input)",
            )
            .conflicts_with("EXPECTED"),
        )
        .arg(
            valued(
                "reports",
                &["N"],
                value_parser!(usize),
                "The log must hold this many reports",
            )
            .conflicts_with("EXPECTED"),
        )
        .arg(
            valued(
                "completions",
                &["SHELL"],
                value_parser!(clap_complete::Shell),
                "Print completions for a shell",
            )
            .exclusive(true),
        )
        .arg(
            valued(
                "memory",
                &["MIB"],
                value_parser!(u32).range(1..),
                "Hold at most this much data; a larger tensor is diagnosed in part",
            )
            .default_value("64"),
        )
        .arg(valued(
            "backend",
            &["NAME"],
            backend_named,
            "Use this back end instead of the fastest",
        ))
        .arg(
            switch("help", "Print help")
                .short('h')
                .action(ArgAction::HelpShort),
        )
        .next_help_heading("Output")
        .arg(
            switch(
                "verbose",
                "Print each tensor's report and norms, in place of the table",
            )
            .short('v'),
        )
        .arg(switch(
            "figures",
            "Also list the figures at full precision, one on each line",
        ))
        .arg(
            switch("json", "Print JSON in place of text")
                .conflicts_with_all(["verbose", "figures"]),
        )
        .arg(file("junit", "Also write JUnit XML"));
    let common = Vec::from_iter(command.get_arguments().map(|flag| flag.get_id().clone()));
    let command = command
        .arg(file("heat-map", "Draw the errors of the first tensor that failed as an SVG"))
        .arg(valued("heat-map-axes", &["ROWS,COLUMNS"], list, "Its axes; by default the last two").requires("heat-map"))
        .arg(valued("tightest", &["FORM"], parse_form, "Give each tensor's least abs, rel, ulps, ulp_error or abs_rel=:R that passes"))
        .next_help_heading("Tensors (in a GLOB, * is any text and ? any one character)")
        .arg(texts("only", &["GLOB"], "Compare these alone; repeat it for more"))
        .arg(texts("skip", &["GLOB"], "Leave these out; repeat it for more"))
        .arg(texts("rule", &["GLOB", "RULE"], "Give these their own tolerance, or flags such as '--abs 1 --max-nmse 1e-4'; the first match counts").allow_hyphen_values(true))
        .arg(file("order", "Take the tensors in the order of this list, with a name on each line"))
        .arg(switch("squeeze", "Drop the axes of length 1; --each-slice still counts them"))
        .arg(file("baseline", "A trusted run for --max-l2-ratio and --max-linf-ratio; it has --baseline-type and so on too"));
    // A log's verdicts were reached on the device, so a rule beside it would only seem to apply.
    side::add_flags(rule::add_flags(command)).mut_args(|flag| {
        match common.contains(flag.get_id()) {
            true => flag,
            false => flag.conflicts_with("log"),
        }
    })
}

pub struct Options {
    /// The expected side, the actual one, and any baseline.
    pub sides: Vec<Side>,
    pub log: Option<PathBuf>,
    pub reports: Option<usize>,
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub order: Option<PathBuf>,
    pub squeezes: bool,
    pub rule: Rule,
    pub rules: Vec<(String, Rule)>,
    pub tightest: Option<BoundForm>,
    pub memory_bytes: u64,
    pub is_verbose: bool,
    pub has_figures: bool,
    pub is_json: bool,
    pub junit: Option<PathBuf>,
    pub heat_map: Option<PathBuf>,
    pub heat_map_axes: Option<Vec<usize>>,
}

fn one<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).cloned()
}

fn all(matches: &ArgMatches, name: &str) -> Vec<String> {
    matches
        .get_many(name)
        .unwrap_or_default()
        .cloned()
        .collect()
}

impl Options {
    pub fn new(matches: &ArgMatches) -> Result<Self> {
        let rule = Rule::new(
            matches,
            &Rule::on(one(matches, "backend").unwrap_or_else(Backend::detect)),
        )?;
        let own_rule = |pair: &[String]| {
            let own = rule
                .amended_by(&pair[1])
                .with_context(|| format!("in the rule for {:?}", pair[0]));
            Ok((pair[0].clone(), own?))
        };
        let options = Self {
            sides: side::all(matches)?,
            log: one(matches, "log"),
            reports: one(matches, "reports"),
            only: all(matches, "only"),
            skip: all(matches, "skip"),
            order: one(matches, "order"),
            squeezes: matches.get_flag("squeeze"),
            rules: all(matches, "rule")
                .chunks(2)
                .map(own_rule)
                .collect::<Result<_>>()?,
            rule,
            tightest: one(matches, "tightest"),
            memory_bytes: u64::from(one::<u32>(matches, "memory").unwrap_or_default()) << 20,
            is_verbose: matches.get_flag("verbose") || matches.get_flag("figures"),
            has_figures: matches.get_flag("figures"),
            is_json: matches.get_flag("json"),
            junit: one(matches, "junit"),
            heat_map: one(matches, "heat-map"),
            heat_map_axes: one(matches, "heat-map-axes"),
        };
        let needs_baseline = options.rule.needs_baseline()
            || options.rules.iter().any(|(_, rule)| rule.needs_baseline());
        ensure!(
            needs_baseline == (options.sides.len() == 3),
            "--baseline and --max-l2-ratio or --max-linf-ratio must come together"
        );
        let inputs = options
            .sides
            .iter()
            .map(|side| &side.path)
            .chain(&options.log)
            .chain(&options.order);
        let inputs = Vec::from_iter(inputs.filter_map(|path| path.canonicalize().ok()));
        for path in options.junit.iter().chain(&options.heat_map) {
            let is_input = path.is_file() && inputs.contains(&path.canonicalize()?);
            ensure!(!is_input, "{path:?} is an input, and would be overwritten");
        }
        Ok(options)
    }
}
