//! The flags that say how to read one input. Each side has them all, behind its own name.

use super::{list, one, switch, texts, valued};
use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command, value_parser};
use regex_lite::Regex;
use std::path::PathBuf;
use ulpcmp::DType;

/// Each side's name, and the argument that has its path.
const SIDES: [(&str, &str); 3] = [
    ("expected", "EXPECTED"),
    ("actual", "ACTUAL"),
    ("baseline", "baseline"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Safetensors,
    Npy,
    Npz,
    Raw,
    Text,
    Hex,
}

impl Format {
    /// The format with this name, or this extension.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "safetensors" => Self::Safetensors,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "raw" => Self::Raw,
            "text" | "txt" | "csv" | "tsv" => Self::Text,
            "hex" | "mem" => Self::Hex,
            _ => return None,
        })
    }
}

/// A number, or the name of another tensor, in which `{}` stands for that of the codes.
#[derive(Clone)]
pub enum Companion {
    Number(f64),
    Named(String),
}

impl From<String> for Companion {
    fn from(text: String) -> Self {
        text.parse().map_or(Self::Named(text), Self::Number)
    }
}

pub struct Side {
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
}

fn flags_of(side: &str) -> [Arg; 12] {
    let name = |flag: &str| format!("{side}-{flag}");
    let formats = PossibleValuesParser::new(["safetensors", "npy", "npz", "raw", "text", "hex"]);
    let formats = formats.try_map(|name| Format::named(&name).ok_or("no such format"));
    let companion = |flag, help| valued(&name(flag), &["X"], value_parser!(String), help);
    [
        valued(
            &name("format"),
            &["FORMAT"],
            formats,
            "The format, where the extension does not tell",
        ),
        valued(
            &name("type"),
            &["TYPE"],
            str::parse::<DType>,
            "The type of raw, hex or text data, or of narrow floats that were saved as bits",
        ),
        valued(
            &name("shape"),
            &["A,B,..."],
            list,
            "The shape of raw, hex or text data; by default the other side's",
        ),
        valued(
            &name("offset"),
            &["BYTES"],
            value_parser!(u64),
            "Where raw data starts; with a shape too, more may follow it",
        ),
        switch(
            &name("big-endian"),
            "Raw data has its most significant byte first",
        ),
        texts(
            &name("rename"),
            &["REGEX", "NEW"],
            "Replace each match in the names; ${1} is the first group",
        ),
        valued(
            &name("permute"),
            &["A,B,..."],
            list,
            "Reorder the axes of each tensor of this rank, as numpy's transpose does",
        ),
        companion(
            "scale",
            "The codes' scale: a number, or a tensor's name with {} for theirs, as in '{}_scale'",
        ),
        companion("zero-point", "Their zero point, likewise").requires(name("scale")),
        companion("tensor-scale", "A factor of all their scales, likewise").requires(name("scale")),
        valued(
            &name("scale-type"),
            &["TYPE"],
            str::parse::<DType>,
            "The type of scales that were saved as bits",
        )
        .requires(name("scale")),
        valued(
            &name("block"),
            &["A,B,..."],
            list,
            "The codes that a scale covers along each axis, with 0 for all",
        )
        .requires(name("scale")),
    ]
}

pub fn add_flags(command: Command) -> Command {
    let command =
        command.next_help_heading("Reading ACTUAL (and EXPECTED, with --expected-type and so on)");
    SIDES.into_iter().fold(command, |command, (side, path)| {
        command
            .args(flags_of(side).map(|flag| flag.hide_short_help(side != "actual").requires(path)))
    })
}

pub fn all(matches: &ArgMatches) -> Result<Vec<Side>> {
    let given = SIDES
        .into_iter()
        .filter_map(|(name, path)| Some((name, one(matches, path)?)));
    given
        .map(|(name, path)| side(matches, name, path))
        .collect()
}

fn side(matches: &ArgMatches, name: &'static str, path: PathBuf) -> Result<Side> {
    let id = |flag: &str| format!("{name}-{flag}");
    let rename = |pair: &[String]| {
        let pattern = Regex::new(&pair[0])
            .with_context(|| format!("{:?} is not a regular expression", pair[0]));
        Ok((pattern?, pair[1].clone()))
    };
    let side = Side {
        name,
        path,
        format: one(matches, &id("format")),
        dtype: one(matches, &id("type")),
        shape: one(matches, &id("shape")),
        offset: one(matches, &id("offset")),
        is_big_endian: matches.get_flag(&id("big-endian")),
        renames: super::all(matches, &id("rename"))
            .chunks(2)
            .map(rename)
            .collect::<Result<_>>()?,
        permutation: one(matches, &id("permute")),
        companions: ["scale", "zero-point", "tensor-scale"]
            .map(|flag| one::<String>(matches, &id(flag)).map(Companion::from)),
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
        && (side.block.is_some() || side.scale_type.is_some())
    {
        bail!("--{name}-block and --{name}-scale-type describe tensors of scales, not a number");
    }
    Ok(side)
}
