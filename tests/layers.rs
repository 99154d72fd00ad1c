//! Each folder of `src/` imports only from those below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up.
const LAYERS: [&str; 12] = [
    "format", "rule", "simd", "outcome", "data", "kernel", "walk", "engine", "diagnose", "api",
    "wire", "compat",
];

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => Vec::from_iter(entries.flat_map(|entry| files(&entry.unwrap().path()))),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn no_folder_imports_from_one_above() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (level, layer) in LAYERS.iter().enumerate() {
        for file in files(&source.join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            for line in text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
            {
                let is_imported = |above: &&&str| line.contains(&format!("crate::{above}::"));
                assert_eq!(
                    LAYERS[level + 1..].iter().find(is_imported),
                    None,
                    "{file:?}: {line}"
                );
            }
        }
    }
}
