//! WAV files.

use super::{Store, Table, Tensor, number};
use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavReader};
use std::io::BufReader;
use ulpcmp::DType;

/// The samples as floats or signed integers, with a column for each channel.
pub fn read(store: &Store, given: Option<DType>) -> Result<Table> {
    const DAMAGED: &str = "it is cut short, or is not a WAV file of integers or f32; save it again";
    let mut reader = store.reader()?;
    let mut wav = WavReader::new(BufReader::new(&mut reader)).context(DAMAGED)?;
    let spec = wav.spec();
    let dtype = match (spec.sample_format, spec.bits_per_sample) {
        (SampleFormat::Float, _) => DType::F32,
        (_, ..=8) => DType::I8,
        (_, ..=16) => DType::I16,
        _ => DType::I32,
    };
    ensure!(
        given.is_none_or(|given| given == dtype),
        "it has {dtype} samples; give no other type"
    );
    let mut shape = vec![wav.duration() as usize];
    shape.extend((spec.channels > 1).then_some(usize::from(spec.channels)));
    let samples = Store::spool(store.path.clone(), |out| {
        let mut write = |bits: hound::Result<u32>| -> Result<()> {
            Ok(out.write_all(&bits.context(DAMAGED)?.to_le_bytes()[..number::width(dtype)])?)
        };
        match dtype {
            DType::F32 => wav.samples().try_for_each(|it| write(it.map(f32::to_bits))),
            _ => wav
                .samples()
                .try_for_each(|it| write(it.map(i32::cast_unsigned))),
        }
    })?;
    reader.finish()?;
    let mut table = Table::from(Tensor::new(samples, 0, dtype, shape)?);
    table.sample_rate = Some(spec.sample_rate);
    Ok(table)
}
