//! From a path to the arrays that it holds. Only headers are read here.

mod foreign;
pub mod metadata;
mod npy;
mod npz;
pub mod number;
mod safetensors;
mod store;
mod table;
mod tensor;
pub mod text;
pub mod wav;

pub use store::{Reader, Store};
pub use table::Table;
pub use tensor::{Shaping, Tensor};

use crate::flags::{Format, SideFlags};
use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;
use std::iter::zip;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// As in numpy.
const MOST_AXES: usize = 64;

#[derive(Clone)]
pub enum Dump {
    Array(Tensor),
    Raw(Store),
    Text(Store),
    Hex(Store),
    Wav(Store),
    /// The cause.
    Unreadable(String),
}

impl Dump {
    pub fn tensor(&self) -> Option<&Tensor> {
        match self {
            Self::Array(tensor) => Some(tensor),
            _ => None,
        }
    }
}

impl From<Result<Tensor>> for Dump {
    fn from(tensor: Result<Tensor>) -> Self {
        tensor.map_or_else(|error| Self::Unreadable(format!("{error:#}")), Self::Array)
    }
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<(String, Dump)>,
    /// What may have kept some arrays from being listed.
    pub errors: Vec<String>,
    /// The files of a folder that are hidden or of no known format, by their paths within it.
    pub unread: Vec<PathBuf>,
    /// For each entry of a folder, what to put before its name if that is not the only one.
    prefixes: Vec<String>,
    /// The entries are in the order in which they were saved.
    pub is_ordered: bool,
    /// They are the layers of a run that followed its reference.
    pub follows: bool,
    /// Of a capture: the model's results that only repeat a layer, with that layer.
    repeats: Option<BTreeMap<String, String>>,
    /// This is one array, which has only its file's name.
    pub is_nameless: bool,
}

impl Listing {
    pub fn of(side: &SideFlags) -> Self {
        let mut listing = Self::default();
        let path = &side.path;
        if path.is_dir() {
            listing.add_folder(side);
            (listing.is_ordered, listing.follows, listing.is_nameless) = (false, false, false);
            listing.repeats = None;
        } else {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let format = side.format.or(format_by_name(path));
            let added = listing.add_file(path, name.into(), format, side);
            listing.note(path, added);
        }
        if let Some(unused) = listing.unused_flag(side) {
            let error = format!("{unused}, and {path:?} has none");
            listing.errors.push(error);
        }
        listing
    }

    fn unused_flag(&self, side: &SideFlags) -> Option<&'static str> {
        let has = |test: fn(&Dump) -> bool| self.entries.iter().any(|(_, dump)| test(dump));
        let has_raw = has(|dump| matches!(dump, Dump::Raw(_)));
        let has_text = has(|dump| matches!(dump, Dump::Text(_) | Dump::Hex(_)));
        if has_raw || self.entries.is_empty() {
            None
        } else if side.offset.is_some() || side.is_big_endian {
            Some("an offset or a byte order is only for raw data")
        } else {
            (side.shape.is_some() && !has_text)
                .then_some("a shape is only for raw, hex or text data")
        }
    }

    fn note(&mut self, path: &Path, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.errors.push(format!("cannot read {path:?}: {error:#}"));
        }
    }

    fn add_folder(&mut self, side: &SideFlags) {
        let walk = WalkDir::new(&side.path).min_depth(1).follow_links(true);
        let walk = walk.sort_by_file_name().into_iter();
        let mut indices = Vec::new();
        let within = |path: &Path| path.strip_prefix(&side.path).unwrap_or(path).to_owned();
        for entry in walk.filter_entry(|entry| !metadata::is_for_tools(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if is_hidden(&within(entry.path())) => {
                    self.unread.push(within(entry.path()))
                }
                Ok(entry) if is_index(entry.path()) => indices.push(entry.into_path()),
                Ok(entry) => self.add_from_folder(&entry, within(entry.path()), side),
                Err(error) => match error.path().map(within).filter(|path| is_hidden(path)) {
                    Some(path) => self.unread.push(path),
                    None => self.note(&side.path, Err(error.into())),
                },
            }
        }
        for index in indices {
            self.note(&index, safetensors::require_shards(&index, &self.entries));
        }
    }

    /// Where files of a folder share a name, puts the path of each before its names, on every side.
    pub fn tell_apart(listings: &mut [Self]) {
        let mut clashing = HashSet::new();
        for listing in &*listings {
            let mut seen = HashMap::new();
            for ((name, _), prefix) in zip(&listing.entries, &listing.prefixes) {
                if let Some(other) = seen.insert(name, prefix) {
                    clashing.extend([prefix.clone(), other.clone()]);
                }
            }
        }
        for listing in listings {
            for ((name, _), prefix) in zip(&mut listing.entries, &listing.prefixes) {
                name.insert_str(0, clashing.get(prefix).map_or("", String::as_str));
            }
        }
    }

    /// If all sides are captures, lists each result that does not repeat the same layer in them all.
    pub fn add_results(listings: &mut [Self]) {
        let all: Option<Vec<_>> = listings.iter().map(|it| it.repeats.clone()).collect();
        let Some(all) = all else { return };
        for (listing, repeats) in zip(listings, &all) {
            let layers: HashMap<_, _> = listing.entries.iter().cloned().collect();
            for (name, layer) in repeats {
                let differs = all.iter().any(|other| other.get(name) != Some(layer));
                if let Some(dump) = layers.get(layer).filter(|_| differs) {
                    listing.entries.push((name.clone(), dump.clone()));
                }
            }
        }
    }

    fn add_from_folder(&mut self, entry: &DirEntry, within: PathBuf, side: &SideFlags) {
        let path = entry.path();
        let [_, name] = names_of(&within);
        let format = match &*extension(path) {
            // Pickles are then refused, with the other containers.
            ".bin" | ".dat" | ".pt" | ".pth" | ".pkl" | ".pickle" | ".ckpt" => Some(Format::Raw),
            ".txt" if metadata::is_of_checkpoint(path) => None,
            _ => format_by_name(path),
        };
        let is_file = entry.file_type().is_file();
        match side.format.or(format).filter(|_| is_file) {
            Some(format) => {
                let prefix = match format {
                    // The shards of a checkpoint are one file, which their folder names.
                    Format::Safetensors if entry.file_name().to_string_lossy().contains("-of-") => {
                        name.trim_end_matches(|it| it != '/').into()
                    }
                    Format::Safetensors | Format::Npz => format!("{name}/"),
                    _ => String::new(),
                };
                let added = self.add_file(path, name, Some(format), side);
                self.prefixes.resize(self.entries.len(), prefix);
                self.note(path, added);
            }
            None => self.unread.push(within),
        }
    }

    /// `name` is for a file that has one array.
    fn add_file(
        &mut self,
        path: &Path,
        name: String,
        format: Option<Format>,
        side: &SideFlags,
    ) -> Result<()> {
        let store = Store::open(path.into())?;
        let mut start = Vec::new();
        store.reader()?.take(12).read_to_end(&mut start)?;
        let format = format.or(format_by_contents(&start));
        let may_be_raw = matches!(format, None | Some(Format::Raw)) && side.format.is_none();
        let loader = foreign::loader(&start, &extension(path));
        if let Some(advice) = loader.filter(|_| may_be_raw).map(foreign::advice) {
            ensure!(path != side.path, advice);
            let cause = format!("cannot read {path:?}, so --skip it: {advice}");
            self.entries.push((name, Dump::Unreadable(cause)));
            return Ok(());
        }
        let dump = match format.map_or_else(|| format_by_flags(&start, path, side), Ok)? {
            Format::Safetensors => {
                return safetensors::list(&store, self)
                    .context("it is not a valid safetensors file");
            }
            Format::Npz => {
                self.is_ordered = true;
                return npz::list(&store, &mut self.entries);
            }
            Format::Npy => npy::read(store)
                .with_context(|| format!("cannot read {path:?}"))
                .into(),
            // With an offset, the user has dealt with the header.
            Format::Wav if side.offset.is_none() => Dump::Wav(store),
            Format::Raw | Format::Wav => Dump::Raw(store),
            Format::Text => Dump::Text(store),
            Format::Hex => Dump::Hex(store),
        };
        self.is_nameless = true;
        self.entries.push((name, dump));
        Ok(())
    }
}

/// The path of a file within its folder, as text, with its extension and without.
pub fn names_of(within: &Path) -> [String; 2] {
    let full = within
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let bare = full[..full.len() - extension(within).len()].to_owned();
    [full, bare]
}

/// Tools keep their copies and caches under such paths, which must not become tensors.
fn is_hidden(within: &Path) -> bool {
    let mut parts = within.iter().map(|part| part.to_string_lossy());
    parts.next_back().is_some_and(|file| file.starts_with("._"))
        || parts.any(|folder| folder.starts_with('.'))
}

/// In lower case and with its dot. A file named `.npy`, as PyTorch's root module gives, has one too.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name[name.rfind('.').unwrap_or(name.len())..].to_ascii_lowercase()
}

fn format_by_name(path: &Path) -> Option<Format> {
    Format::from_str(extension(path).trim_start_matches('.'), false).ok()
}

fn is_index(path: &Path) -> bool {
    // A variant's name is `model.safetensors.index.fp16.json`.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".safetensors.") && name.contains(".index.") && name.ends_with(".json")
}

/// For a pipe, or a name such as `out.bin`.
fn format_by_contents(start: &[u8]) -> Option<Format> {
    match start {
        _ if start.starts_with(npy::MAGIC) => Some(Format::Npy),
        [b'P', b'K', 3, 4, ..] => Some(Format::Npz),
        _ => start.ends_with(b"WAVE").then_some(Format::Wav),
    }
}

/// Raw data may start as safetensors does.
fn format_by_flags(start: &[u8], path: &Path, side: &SideFlags) -> Result<Format> {
    Ok(match start {
        _ if is_index(path) => bail!("it is the index of a checkpoint: give its folder"),
        _ if [".h", ".c", ".hpp", ".cpp", ".inc"].contains(&&*extension(path)) => Format::Text,
        _ if side.dtype.is_some() => Format::Raw,
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Format::Safetensors,
        _ => bail!(
            "its format is unknown: for raw binary give --{0}-type, or else --{0}-format",
            side.name
        ),
    })
}

/// Refuses a file that is not as long as its header says.
fn require_len(found: u64, required: u64) -> Result<()> {
    ensure!(
        found >= required,
        "it is cut short, with {found} of its {required} bytes; copy or save it again"
    );
    ensure!(
        found == required,
        "{} bytes follow its data; save one array or archive to a file",
        found - required
    );
    Ok(())
}
