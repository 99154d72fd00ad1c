//! The safetensors header. That crate wants the whole file in memory, and hides a name that occurs twice.

use super::{Dump, Listing, MOST_AXES, Store, Tensor, require_len};
use anyhow::{Context, Result, bail, ensure};
use arrayvec::ArrayVec;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use ulpcmp::DType;

/// Room for about 250,000 tensors.
const MOST_HEADER_BYTES: u64 = 32 << 20;

#[derive(Deserialize)]
struct Record {
    dtype: String,
    #[serde(deserialize_with = "bounded_shape")]
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

fn bounded_shape<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    ArrayVec::<usize, MOST_AXES>::deserialize(from).map(|shape| shape.to_vec())
}

/// Reads the records in order, repeated names included.
struct Records;

impl<'de> Visitor<'de> for Records {
    type Value = (Vec<(String, Record)>, Metadata);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of tensors")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let (mut records, mut metadata) = (Vec::new(), None);
        while let Some(name) = map.next_key::<String>()? {
            match name.as_str() {
                "__metadata__" => metadata = map.next_value()?,
                _ => records.push((name, map.next_value()?)),
            }
        }
        Ok((records, metadata.unwrap_or_default()))
    }
}

/// What `ulpcmp.capture` saves. Other entries are skipped.
#[derive(Default, Deserialize)]
struct Metadata {
    /// The JSON of a list of names.
    #[serde(rename = "ulpcmp.order")]
    order: Option<String>,
    #[serde(rename = "ulpcmp.follows")]
    follows: Option<String>,
    /// The JSON of a map from each result that is not stored to the layer that it repeats.
    #[serde(rename = "ulpcmp.repeats")]
    repeats: Option<String>,
}

/// The tensors of a file that is cut short are listed too, and are whole or unreadable.
pub fn list(store: &Store, listing: &mut Listing) -> Result<()> {
    let (mut reader, mut len) = (store.reader()?, [0; 8]);
    reader
        .read_exact(&mut len)
        .context("its header is cut short")?;
    let len = u64::from_le_bytes(len);
    ensure!(
        len <= MOST_HEADER_BYTES,
        "its header claims {len} bytes, and the limit is {MOST_HEADER_BYTES}"
    );
    let start = 8 + len;
    ensure!(start <= store.len(), "its header is cut short");
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(reader.take(len)));
    let records = json
        .deserialize_map(Records)
        .and_then(|records| json.end().map(|()| records));
    let (mut records, metadata) = records.with_context(|| {
        format!("its header is damaged, or has a shape of over {MOST_AXES} axes")
    })?;

    records.sort_by_key(|(_, record)| record.data_offsets);
    let (mut end, mut last) = (0, None);
    for (name, record) in &records {
        let is_repeated = last == Some((name, record.data_offsets));
        let [from, to] = record.data_offsets;
        ensure!(
            is_repeated || (from == end && from <= to),
            "the data of \"{name}\" does not follow that of the tensor before it"
        );
        (end, last) = (to, Some((name, record.data_offsets)));
    }
    let required = start
        .checked_add(end)
        .context("its offsets are too large")?;
    if let Some(order) = metadata.order {
        let order: Vec<String> =
            serde_json::from_str(&order).context("its ulpcmp.order is no list of names")?;
        let places = HashMap::<_, _>::from_iter(order.into_iter().zip(0..));
        records.sort_by_key(|(name, _)| places.get(name));
        // Tools keep the metadata when they rename or add tensors.
        listing.is_ordered = records.iter().all(|(name, _)| places.contains_key(name));
    }
    listing.follows = metadata.follows.is_some_and(|it| it == "true");
    if let Some(repeats) = metadata.repeats {
        listing.repeats =
            serde_json::from_str(&repeats).context("its ulpcmp.repeats is no map of names")?;
    }
    for (name, record) in records {
        let tensor = tensor(store, start, record)
            .with_context(|| format!("cannot read it from {:?}", store.path));
        listing.entries.push((name, tensor.into()));
    }
    require_len(store.len(), required)
}

fn tensor(store: &Store, start: u64, record: Record) -> Result<Tensor> {
    let [from, to] = record.data_offsets.map(|offset| start + offset);
    let dtype = match record.dtype.as_str() {
        "F4" => DType::F4E2M1,
        name => match name.trim_start_matches("F8_").to_lowercase().parse() {
            Ok(dtype) => dtype,
            Err(_) => bail!(
                "the type {name:.20} is not supported; save it as another, or leave it out with --skip"
            ),
        },
    };
    let tensor = Tensor::new(store.clone(), from, dtype, record.shape)?;
    ensure!(
        tensor.end() == to,
        "its shape and type do not fit its {} bytes",
        to - from
    );
    ensure!(to <= store.len(), "the file is cut short before its end");
    Ok(tensor)
}

/// A shard or a tensor that both sides lack would otherwise go unnoticed.
pub fn require_shards(index: &Path, entries: &[(String, Dump)]) -> Result<()> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, PathBuf>,
    }

    let text = BufReader::new(File::open(index)?.take(MOST_HEADER_BYTES));
    let Index { weight_map } = serde_json::from_reader(text)?;
    // A variant has the same names in other shards.
    let found = HashSet::<_>::from_iter(entries.iter().map(|(name, _)| name));
    let lacks = |name, shard| !found.contains(name) || !index.with_file_name(shard).is_file();
    match weight_map.iter().find(|&(name, shard)| lacks(name, shard)) {
        Some((name, shard)) => bail!("the tensor {name:?} of the shard {shard:?} is missing"),
        None => Ok(()),
    }
}
