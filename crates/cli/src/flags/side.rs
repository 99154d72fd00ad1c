//! The flags that say how to read one input. Each side has them all, behind its own name.

use super::{list, one, switch, valued};
use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueEnum, value_parser};
use regex_lite::Regex;
use std::path::PathBuf;
use ulpcmp::DType;

/// Each is also the name of the argument that has its path.
const SIDES: [&str; 3] = ["expected", "actual", "baseline"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Safetensors,
    Npy,
    Npz,
    Raw,
    #[value(aliases = ["txt", "csv", "tsv"])]
    Text,
    #[value(alias = "mem")]
    Hex,
    Wav,
}

/// A number, or the name of another tensor, in which `{}` stands for that of the codes.
#[derive(Clone)]
pub enum Companion {
    Number(f64),
    Named(String),
}

pub struct SideFlags {
    pub name: &'static str,
    pub path: PathBuf,
    pub format: Option<Format>,
    pub dtype: Option<DType>,
    pub shape: Option<Vec<usize>>,
    pub offset: Option<u64>,
    pub is_big_endian: bool,
    pub renames: Vec<(Regex, String)>,
    pub permutation: Option<Vec<usize>>,
    /// The scale, the zero point and the tensor scale.
    pub companions: [Option<Companion>; 3],
    pub scale_type: Option<DType>,
    pub block: Option<Vec<usize>>,
    pub is_swizzled: bool,
    /// The tensor scale divides.
    pub has_divisor: bool,
}

fn flags_of(side: &str) -> [Arg; 14] {
    let name = |flag: &str| format!("{side}-{flag}");
    let dtype = |flag| valued(&name(flag), &["TYPE"], str::parse::<DType>);
    let numbers = |flag| valued(&name(flag), &["A,B,..."], list);
    let companion = |flag| valued(&name(flag), &["X"], companion);
    let of_scale = |flag: Arg| flag.requires(name("scale"));
    [
        valued(&name("format"), &["FORMAT"], value_parser!(Format))
            .help("The format, where the extension does not tell"),
        dtype("type")
            .help("The type of raw, hex or text data, or of narrow values that were saved as bits"),
        numbers("shape").help("The shape of raw, hex or text data; by default the other side's"),
        valued(&name("offset"), &["BYTES"], value_parser!(u64))
            .help("Where raw data starts; with a shape too, more may follow it"),
        switch(&name("big-endian")).help("Raw data has its most significant byte first"),
        valued(&name("rename"), &["REGEX", "NEW"], value_parser!(String))
            .help("Replace each match in the names; ${1} is the first group")
            .action(ArgAction::Append)
            // An empty shell variable must not make it swallow the next flag.
            .allow_hyphen_values(false),
        numbers("permute")
            .help("Reorder the axes of each tensor of this rank, as numpy's transpose does"),
        companion("scale").help(
            "The codes' scale: a number, or a tensor's name with {} for theirs, as in '{}_scale'",
        ),
        of_scale(companion("zero-point")).help("Their zero point, likewise"),
        of_scale(companion("tensor-scale")).help("A factor of all their scales, likewise"),
        of_scale(companion("tensor-divisor").conflicts_with(name("tensor-scale")))
            .help("Or one that divides them"),
        of_scale(switch(&name("swizzled"))).help("The scales lie in tiles of 128x4, as for cuBLAS"),
        of_scale(dtype("scale-type")).help("The type of scales that were saved as bits"),
        of_scale(numbers("block"))
            .help("The codes that a scale covers along each axis, with 0 for all"),
    ]
}

fn companion(text: &str) -> Result<Companion> {
    Ok((text.parse()).map_or(Companion::Named(text.into()), Companion::Number))
}

pub fn add_flags(command: Command) -> Command {
    let flags = SIDES.into_iter().flat_map(|side| {
        flags_of(side).map(|flag| flag.hide_long_help(side != "actual").requires(side))
    });
    command
        .next_help_heading("Reading ACTUAL (and EXPECTED, with --expected-type and so on)")
        .args(flags)
}

pub fn all(matches: &ArgMatches) -> Result<Vec<SideFlags>> {
    let given = |name| Some(side(matches, name, one(matches, name)?));
    SIDES.into_iter().filter_map(given).collect()
}

fn side(matches: &ArgMatches, name: &'static str, path: PathBuf) -> Result<SideFlags> {
    let id = |flag: &str| format!("{name}-{flag}");
    let words = Vec::<&String>::from_iter(matches.get_many(&id("rename")).unwrap_or_default());
    let mut renames = Vec::new();
    for &[old, new] in words.as_chunks().0 {
        let old = Regex::new(old).with_context(|| format!("{old:?} is not a regular expression"));
        renames.push((old?, new.clone()));
    }
    let has_divisor = matches.contains_id(&id("tensor-divisor"));
    let factor = ["tensor-scale", "tensor-divisor"][usize::from(has_divisor)];
    let side = SideFlags {
        name,
        path,
        format: one(matches, &id("format")),
        dtype: one(matches, &id("type")),
        shape: one(matches, &id("shape")),
        offset: one(matches, &id("offset")),
        is_big_endian: matches.get_flag(&id("big-endian")),
        renames,
        permutation: one(matches, &id("permute")),
        companions: ["scale", "zero-point", factor].map(|flag| one(matches, &id(flag))),
        is_swizzled: matches.get_flag(&id("swizzled")),
        has_divisor,
        scale_type: one(matches, &id("scale-type")),
        block: one(matches, &id("block")),
    };
    if let Some(axes) = &side.permutation {
        let has_each = (0..axes.len()).all(|axis| axes.contains(&axis));
        ensure!(
            has_each,
            "--{name}-permute must have each axis from 0 once, as in 0,3,1,2"
        );
    }
    if let [Some(Companion::Number(_)), ..] = side.companions
        && (side.block.is_some() || side.scale_type.is_some() || side.is_swizzled)
    {
        bail!("--{name}-block, -scale-type and -swizzled describe tensors of scales, not a number");
    }
    Ok(side)
}
