//! What a folder may hold that is known not to be a dump. Anything else may be one.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use wildmatch::WildMatch;

const OF_TOOLS: [&str; 12] = [
    ".git",
    ".gitattributes",
    ".gitignore",
    ".gitkeep",
    ".hg",
    ".svn",
    ".cache/huggingface",
    ".ipynb_checkpoints",
    "__pycache__",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
];

/// Globs for the names of what a checkpoint keeps beside its tensors, in lower case.
const OF_CHECKPOINTS: &str = "config.json *_config.json model_index.json modules.json *.index.json \
    tokenizer.json tokenizer.model special_tokens_map.json added_tokens.json \
    vocab.json vocab.txt merges.txt spiece.model sentencepiece.bpe.model chat_template.json chat_template.jinja \
    readme readme.md readme.txt license license.md license.txt notes.md notes.txt";

/// How macOS starts the file `._x`, in which it keeps the attributes of `x`.
const APPLE_DOUBLE: [u8; 4] = [0, 5, 0x16, 7];

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// A file or a folder of an operating system or a tool.
pub fn is_for_tools(path: &Path) -> bool {
    let is_apple_double = || {
        let mut start = [0; 4];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == APPLE_DOUBLE
    };
    OF_TOOLS.iter().any(|name| path.ends_with(name))
        || (file_name(path).starts_with("._") && path.is_file() && is_apple_double())
}

/// A checkpoint's configuration, tokenizer or prose.
pub fn is_of_checkpoint(path: &Path) -> bool {
    let name = file_name(path);
    OF_CHECKPOINTS
        .split(' ')
        .any(|glob| WildMatch::new(glob).matches(&name))
}
