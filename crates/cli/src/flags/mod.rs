//! The command line, as plain values.

mod rule;
mod side;

pub use side::{Companion, Format, SideFlags};

use anyhow::{Context, Result, ensure};
use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use std::path::PathBuf;
use ulpcmp::{Backend, BoundForm};
use ulpcmp_host::{Rule, parse_form};

const COMMON: &str = "\
Common flags (--help has them all, with examples):
  --tolerance TEXT    Such as ulps=2,abs=1e-6; by default the types pick one
  --max-rel-l2 X      Also hold each tensor's relative L2 error to X
  --actual-type TYPE  The type of raw or hex data, such as bf16
  --only GLOB         Compare these tensors alone; --skip leaves some out
  --verbose, --json   Print all the figures, as text or as JSON

Exit status: 0 passed, 1 failed, 2 could not compare";

const EXAMPLES: &str = "\
Examples:
  ulpcmp golden.npy out.npy --tolerance ulps=2,abs=1e-6
  ulpcmp golden.npy out.bin --actual-type bf16 --heat-map bad.svg
  ulpcmp f32.npz fused.npz --baseline plain.npz
  ulpcmp torch/ npu/ --skip '*.mask' --rule '*.logits' abs=0.1 --actual-permute 0,3,1,2
  ulpcmp f32.safetensors int8.safetensors --actual-scale '{}_scale' --ulp-error 0.501 --max-rel-linf 0.05
  ulpcmp --log board.log

e is the expected value and a the actual one. Without a bound, a's type picks one,
or e's if that is a narrower float:
  f64 abs_rel=1e-7:1e-7    f32  abs_rel=1e-5:1.3e-6    others ulps=0
  f16 abs_rel=1e-5:1e-3    bf16 abs_rel=1e-5:0.016
The default check goes with them: the largest error must also be at most 5% of the largest |e|.
These suit a single operation. A kernel needs a baseline, as in the third example.
A run that ulpcmp.capture saved as following its reference has limits of its own.

Types: f64 f32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e2m1 e8m0 i4 u4 i8 u8 i16 u16 i32 u32
i64 u64 bool c64 c128

Exit status:
  0  every tensor passed
  1  a tensor failed, has another shape, or is in only one input
  2  a bad file or flag, a tensor that cannot be compared, an unread file that differs, no values at all,
     or output that cannot be written";

const OUTPUT: &str = "Output";
const TENSORS: &str = "Tensors (in a GLOB, * is any text and ? any one character)";

/// The flags that go with `--log`. Its verdicts were reached on the device, so any other would only seem to apply.
const BESIDE_LOG: &str =
    "log reports completions man memory backend help verbose figures json junit";

fn switch(name: &str) -> Arg {
    let flag = Arg::new(name.to_owned()).long(name.to_owned());
    flag.action(ArgAction::SetTrue)
}

/// Negative numbers get through, so that the library can say what is wrong with them.
fn valued(name: &str, values: &[&'static str], parser: impl Into<ValueParser>) -> Arg {
    let flag = switch(name).action(ArgAction::Set).value_names(values);
    flag.value_parser(parser.into()).allow_hyphen_values(true)
}

fn one<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).cloned()
}

/// The value of one flag. clap would take a `Vec` for a flag that repeats.
type List = Vec<usize>;

/// Numbers between commas. An empty text is an empty list.
fn list(text: &str) -> Result<List, std::num::ParseIntError> {
    let numbers = text.split_terminator(',');
    numbers.map(|number| number.trim().parse()).collect()
}

fn backend_named(name: &str) -> Result<Backend, String> {
    let names = Vec::from_iter(Backend::available().map(|backend| backend.to_string()));
    let found = Backend::available().find(|backend| backend.to_string() == name);
    found.ok_or(format!("this CPU has {}", names.join(", ")))
}

/// Compares two dumps tensor by tensor, and names the one where the error starts and its cause
#[derive(Parser)]
#[command(name = "ulpcmp", version, after_help = COMMON, after_long_help = EXAMPLES)]
#[command(max_term_width = 120, disable_help_flag = true)]
pub struct Options {
    /// The reference: .safetensors, .npy, .npz, a folder of those, text, WAV or raw binary
    #[arg(required_unless_present_any = ["log", "completions", "man"])]
    expected: Option<PathBuf>,
    /// The dump under test
    #[arg(required_unless_present_any = ["log", "completions", "man"])]
    actual: Option<PathBuf>,
    /// Instead, read the tests in a device's log (- for standard input)
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// The number of bare reports in the log, which has no record to count them
    #[arg(long, value_name = "N", conflicts_with = "expected")]
    pub reports: Option<usize>,
    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<Shell>,
    /// Print the man page
    #[arg(long, exclusive = true)]
    pub man: bool,
    /// Hold at most this much data; a larger tensor is diagnosed in part
    #[arg(long, value_name = "MIB", default_value = "64")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// Use this back end instead of the fastest
    #[arg(long, value_name = "NAME", value_parser = backend_named)]
    backend: Option<Backend>,
    /// Print help
    #[arg(short, long, action = ArgAction::Help)]
    help: Option<bool>,

    /// Print each tensor's report and norms, in place of the table
    #[arg(short, long, help_heading = OUTPUT)]
    pub verbose: bool,
    /// Also list the figures at full precision, one on each line
    #[arg(long, help_heading = OUTPUT)]
    pub figures: bool,
    /// Print JSON in place of text
    #[arg(long, conflicts_with_all = ["verbose", "figures"], help_heading = OUTPUT)]
    pub json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub junit: Option<PathBuf>,
    /// Draw the errors of the first tensor that failed as an SVG
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub heat_map: Option<PathBuf>,
    /// Its axes; by default those of the findings
    #[arg(long, value_name = "ROWS,COLUMNS", value_parser = list, requires = "heat_map", help_heading = OUTPUT)]
    pub heat_map_axes: Option<List>,
    /// Give each tensor's least abs, rel, ulps, ulp_error or abs_rel=:R that passes
    #[arg(long, value_name = "FORM", value_parser = parse_form, help_heading = OUTPUT)]
    pub tightest: Option<BoundForm>,

    /// Compare these alone; repeat it for more
    #[arg(long, value_name = "GLOB", help_heading = TENSORS)]
    pub only: Vec<String>,
    /// Leave these out; repeat it for more
    #[arg(long, value_name = "GLOB", help_heading = TENSORS)]
    pub skip: Vec<String>,
    /// Give these their own tolerance, or flags such as '--abs 1 --max-nmse 1e-4'; the first match counts
    #[arg(long = "rule", value_names = ["GLOB", "RULE"], allow_hyphen_values = true, help_heading = TENSORS)]
    rule_texts: Vec<String>,
    /// Compare only the tensors that both sides have
    #[arg(long, help_heading = TENSORS)]
    pub common: bool,
    /// Pair each expected tensor with the nearest actual one of its shape, whatever their names
    #[arg(long, conflicts_with = "baseline", help_heading = TENSORS)]
    pub pair_by_value: bool,
    /// The order in which the tensors were computed, with a name on each line
    #[arg(long, value_name = "FILE", help_heading = TENSORS)]
    pub order: Option<PathBuf>,
    /// Drop the axes of length 1; --each-slice still counts them
    #[arg(long, help_heading = TENSORS)]
    pub squeeze: bool,
    /// A trusted run: by default each error may be twice its own. It has --baseline-type and so on too
    #[arg(long, value_name = "FILE", help_heading = TENSORS)]
    baseline: Option<PathBuf>,

    /// The expected side, the actual one, and any baseline.
    #[arg(skip)]
    pub sides: Vec<SideFlags>,
    #[arg(skip)]
    pub rule: Rule,
    /// Each `--rule`, with its glob.
    #[arg(skip)]
    pub rules: Vec<(String, Rule)>,
}

pub fn command() -> Command {
    side::add_flags(rule::add_flags(Options::command())).mut_args(|flag| {
        let flag = flag.clone().hide_short_help(!flag.is_positional());
        match BESIDE_LOG.split(' ').any(|name| flag.get_id() == name) {
            true => flag,
            false => flag.conflicts_with("log"),
        }
    })
}

impl Options {
    pub fn memory_bytes(&self) -> u64 {
        u64::from(self.memory) << 20
    }

    fn all_rules(&mut self) -> impl Iterator<Item = &mut Rule> {
        (self.rules.iter_mut().map(|(_, rule)| rule)).chain([&mut self.rule])
    }

    pub fn new(matches: &ArgMatches) -> Result<Self> {
        let mut options = Self::from_arg_matches(matches)?;
        options.verbose |= options.figures;
        options.rule.rest.backend = options.backend.unwrap_or_else(Backend::detect);
        rule::apply(matches, &mut options.rule)?;
        options.sides = side::all(matches)?;
        for [glob, text] in options.rule_texts.as_chunks().0 {
            let own = rule::amended(&options.rule, text);
            let own = own.with_context(|| format!("in the rule for {glob:?}"))?;
            options.rules.push((glob.clone(), own));
        }
        let has_baseline = options.sides.len() == 3;
        options
            .all_rules()
            .for_each(|rule| rule.complete(has_baseline));
        ensure!(
            has_baseline == options.all_rules().any(|rule| rule.needs_baseline()),
            "--max-l2-ratio and --max-linf-ratio need --baseline, which beside a tolerance or a budget needs one of them"
        );
        let inputs = options.sides.iter().map(|side| &side.path);
        let inputs = inputs.chain(&options.log).chain(&options.order);
        let inputs = Vec::from_iter(inputs.filter_map(|path| path.canonicalize().ok()));
        for path in options.junit.iter().chain(&options.heat_map) {
            let is_input = path.is_file() && inputs.contains(&path.canonicalize()?);
            ensure!(!is_input, "{path:?} is an input, and would be overwritten");
        }
        if let Some(path) = &options.heat_map {
            let is_svg = path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("svg"));
            ensure!(is_svg, "--heat-map draws an SVG: end {path:?} in .svg");
        }
        Ok(options)
    }
}
