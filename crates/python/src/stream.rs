//! The state of an accumulator, or of a part of a Dask array. It stays in its binary form, which pickles.

use crate::job::Job;
use crate::rules::Rules;
use crate::running::exception;
use crate::verdict::Verdict;
use pyo3::prelude::*;
use ulpcmp::Error;
use ulpcmp_host::Stream;

type Frames = Vec<Vec<u8>>;

fn decode(rules: &ulpcmp::Rules, frames: &Frames) -> Result<Stream, Error> {
    Stream::decode(rules, &Vec::from_iter(frames.iter().map(Vec::as_slice)))
}

fn encode(stream: &Stream) -> Result<Frames, Error> {
    let mut frames = Vec::new();
    stream.encode(&mut |frame| frames.push(frame.into()))?;
    Ok(frames)
}

/// The stream so far, if any, and then the job's pairs: the next chunk, or the tile of `shape` at `origin`.
/// Without an `origin`, the job gives only its types.
#[pyfunction]
pub fn stream_with(
    py: Python<'_>,
    so_far: Option<Frames>,
    job: &Job,
    shape: Option<Vec<usize>>,
    origin: Option<Vec<usize>>,
) -> PyResult<Frames> {
    job.run(py, |pairs, rules| {
        pairs.open(|chunk, baseline| {
            let mut stream = Stream::new(rules, chunk, baseline, shape.as_deref());
            if let Some(frames) = &so_far {
                let earlier = decode(rules, frames)?;
                // This refuses a chunk whose default tolerance is another, as where only it has bounds.
                stream.merge(&earlier)?;
                stream = earlier;
            }
            if let Some(origin) = &origin {
                stream.update(origin, chunk, baseline)?;
            }
            encode(&stream)
        })
    })
}

#[pyfunction]
pub fn merge_streams(rules: &Rules, first: Frames, later: Frames) -> PyResult<Frames> {
    let rules = &rules.rule.untyped();
    let merged = decode(rules, &first).and_then(|mut stream| {
        stream.merge(&decode(rules, &later)?)?;
        encode(&stream)
    });
    merged.map_err(exception)
}

#[pyfunction]
pub fn verdict_of_stream(rules: &Rules, frames: Frames) -> PyResult<Verdict> {
    let stream = decode(&rules.rule.untyped(), &frames);
    let outcome = stream.and_then(|stream| stream.outcome());
    outcome.map(Verdict::from).map_err(exception)
}
