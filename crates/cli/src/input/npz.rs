//! numpy's .npz. The `zip` crate would hide a name that occurs twice, so this uses `rawzip`.

use super::store::Member;
use super::{Dump, Store, foreign, npy};
use anyhow::{Context, Result, ensure};
use rawzip::{CompressionMethod, ZipArchive};

pub fn list(store: &Store, entries: &mut Vec<(String, Dump)>) -> Result<()> {
    const DAMAGED: &str =
        "it is not a zip archive, or is cut short or damaged; save it again with np.savez";
    let buffer = &mut vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_seekable(store.window()?, buffer).context(DAMAGED)?;
    let (mut records, mut count, mut stored_bytes) = (archive.entries(buffer), 0, 0);
    let mut members = Vec::new();
    while let Some(record) = records.next_entry().context(DAMAGED)? {
        count += 1;
        let name = String::from_utf8_lossy(record.file_path().as_bytes()).into_owned();
        ensure!(
            !name.ends_with("data.pkl"),
            foreign::advice(foreign::PYTORCH)
        );
        if record.is_dir() {
            continue;
        }
        let (start, end) = archive
            .get_entry(record.wayfinder())
            .context(DAMAGED)?
            .compressed_data_range();
        // Members that share their bytes could make a small file take any time.
        stored_bytes += end.saturating_sub(start);
        ensure!(stored_bytes <= store.len(), DAMAGED);
        let method = record.compression_method();
        let read = || {
            let is_deflated = method == CompressionMethod::DEFLATE;
            ensure!(
                is_deflated || method == CompressionMethod::STORE,
                "it is neither stored nor deflated; save it with np.savez"
            );
            let member = Member {
                is_deflated,
                len: record.uncompressed_size_hint(),
                crc: record.crc32(),
            };
            npy::read(store.member(start..end, member))
        };
        let tensor = read().with_context(|| format!("cannot read {name:?} in {:?}", store.path));
        members.push((
            name.strip_suffix(".npy").unwrap_or(&name).to_owned(),
            tensor.into(),
        ));
    }
    entries.append(&mut members);
    // Without zip64, the count that an archive states wraps around.
    ensure!(
        count % (1 << 16) == archive.entries_hint() % (1 << 16),
        DAMAGED
    );
    Ok(())
}
