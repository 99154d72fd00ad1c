//! Streams of any types, in order or as tiles.

use crate::array::{Type, dtype, require_rank};
use crate::boundary::{caught, guarded, mark, store, stored, stored_mut, values};
use crate::compare::{Checked, Pairs};
use crate::options::{Gate, Options, ULPCMP_WHOLE_ARRAY};
use crate::result::{Kept, Results, conclude, keep};
use crate::status::*;
use crate::travel::{ONLY_NORMS, decoded, give_bytes};
use ulpcmp::wire::Wire;
use ulpcmp::{Accumulator, Dynamic, NormAccumulator, Tiled, ValueType};

/// Takes a stream: an array that arrives in pieces. It points to nothing of the caller's, and can be copied or thrown away.
/// Once a call that changes it is refused, every later call gives that status, so none can be overlooked.
#[repr(C)]
pub struct Stream {
    opaque: [u64; 192],
}

/// A kind of stream: it builds a report.
pub const ULPCMP_ACCUMULATE_REPORT: u32 = 1;
/// It builds norms, for gates. It holds no pair to a bound, and of the options takes only the tolerance's modifiers.
pub const ULPCMP_ACCUMULATE_NORMS: u32 = 2;
/// Added to the type of a stream's side whose chunks have scales.
pub const ULPCMP_SCALED: Type = 256;
/// In place of a stream's length. A lost or a repeated chunk then goes unseen.
pub const ULPCMP_UNKNOWN_LENGTH: u64 = u64::MAX;

/// cbindgen:ignore
const MARK: u64 = mark(2);

const UNEXPECTED_ORIGIN: Stop =
    Stop::Own(ULPCMP_INVALID_TILES, "only a tiled stream takes an origin");

type Reports = Accumulator<Dynamic, Dynamic>;
type Sums = NormAccumulator<Dynamic, Dynamic>;

enum State {
    Reports(Reports),
    Sums(Sums),
    TiledReports(Tiled<Reports>),
    TiledSums(Tiled<Sums>),
}

/// Sets a stream up. Whatever becomes of that, it no longer holds an earlier one.
#[inline]
pub(crate) unsafe fn begin<T>(
    stream: *mut Stream,
    mark: u64,
    make: impl FnOnce() -> Result<T, Stop>,
) -> Status {
    guarded(|| {
        // SAFETY: the caller's promise is the same.
        let state = unsafe { store(stream, mark, || caught(make)) }?;
        state.as_ref().map(drop).map_err(Stop::clone)
    })
}

/// Takes one step, whose refusal ends the stream for good.
#[inline]
pub(crate) unsafe fn step<T>(
    stream: *mut Stream,
    mark: u64,
    work: impl FnOnce(&mut T) -> Result<(), Stop>,
) -> Status {
    // SAFETY: the caller's promise is the same.
    match unsafe { stored_mut::<_, Result<T, Stop>>(stream, mark) } {
        Ok(state) => guarded(|| {
            let open = state.as_mut().map_err(|stop| stop.clone())?;
            caught(|| work(open)).inspect_err(|stop| *state = Err(stop.clone()))
        }),
        Err(stop) => {
            // It may be a stream of other types, which must not pass without this chunk.
            // SAFETY: as above.
            _ = unsafe { store(stream, 0, || ()) };
            status_of(&Err(stop))
        }
    }
}

#[inline]
pub(crate) unsafe fn state<'a, T>(stream: *const Stream, mark: u64) -> Result<&'a T, Stop> {
    // SAFETY: the caller's promise is the same.
    unsafe { stored::<_, Result<T, Stop>>(stream, mark) }?
        .as_ref()
        .map_err(Stop::clone)
}

fn value_type(number: Type) -> Result<ValueType, Stop> {
    match number & ULPCMP_SCALED {
        0 => Ok(dtype(number)?.into()),
        _ => Ok(dtype(number & !ULPCMP_SCALED)?.scaled()),
    }
}

fn empty(
    kind: u32,
    [expected, actual]: [ValueType; 2],
    total_len: u64,
    options: &Options,
) -> Result<State, Stop> {
    let total_len = Some(total_len).filter(|&length| length != ULPCMP_UNKNOWN_LENGTH);
    let rules = options.rules(expected.dtype, actual.dtype)?;
    let has_guards = rules.min_compared > Some(0) || rules.max_zero_fraction.is_some();
    let is_plain = options.gates.is_null() && options.gate_count == 0 && options.flags == 0;
    require(
        is_plain,
        ULPCMP_INVALID_OPTION,
        "a stream's options have no flags, and its gates come at its end",
    )?;
    match kind {
        ULPCMP_ACCUMULATE_REPORT => {
            let mut stream = rules.accumulator(expected, actual);
            if let Some(len) = total_len {
                stream = stream.total_len(len);
            }
            Ok(State::Reports(stream))
        }
        ULPCMP_ACCUMULATE_NORMS if rules.budget.is_none() && !has_guards => {
            let mut stream = Sums::of_types(expected, actual).tolerance(rules.tolerance);
            if let Some(len) = total_len {
                stream = stream.total_len(len);
            }
            Ok(State::Sums(stream))
        }
        _ => Err(Stop::Own(
            ULPCMP_INVALID_OPTION,
            "a stream is of reports, or of norms without a budget or guards",
        )),
    }
}

/// Starts a stream of `total_len` pairs in all. `options` may be NULL. Some refusals show only at the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_init(
    stream: *mut Stream,
    kind: u32,
    expected: Type,
    actual: Type,
    total_len: u64,
    options: *const Options,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        begin(stream, MARK, || {
            let types = [value_type(expected)?, value_type(actual)?];
            empty(kind, types, total_len, Options::or_default(options)?)
        })
    }
}

/// Makes a new stream take an array of this shape as tiles, in any order. Its report then has coordinates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_tiled(
    stream: *mut Stream,
    rank: usize,
    shape: *const usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        step(stream, MARK, |state| {
            require_rank(rank)?;
            let shape = values(shape, rank)?;
            *state = match state {
                State::Reports(stream) => State::TiledReports(stream.clone().tiled(shape)),
                State::Sums(stream) => State::TiledSums(stream.clone().tiled(shape)),
                _ => {
                    return Err(Stop::Own(
                        ULPCMP_SETTINGS_DIFFER,
                        "the stream has a shape already",
                    ));
                }
            };
            Ok(())
        })
    }
}

/// Adds the next pairs, with `origin` NULL; or a tile, with a coordinate of its first pair for each of its axes.
/// It returns nothing, since that could be taken for a verdict: a refusal shows at ulpcmp_accumulator_check.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_update(
    stream: *mut Stream,
    pairs: *const Pairs,
    origin: *const usize,
) {
    let update = |state: &mut State| {
        // SAFETY: the contract.
        let pairs = unsafe { Checked::new(pairs) }?;
        // SAFETY: the contract.
        let place = || unsafe { values(origin, pairs.sides[0].shape.map_or(1, <[_]>::len)) };
        pairs.open(|chunk| {
            let added = match state {
                State::TiledReports(stream) => stream.update_chunk(place()?, chunk),
                State::TiledSums(stream) => stream.update_chunk(place()?, chunk),
                _ if !origin.is_null() => return Err(UNEXPECTED_ORIGIN),
                State::Reports(stream) => stream.update_chunk(chunk),
                State::Sums(stream) => stream.update_chunk(chunk),
            };
            Ok(added?)
        })
    };
    // SAFETY: the contract.
    unsafe { step(stream, MARK, update) };
}

/// Adds the part that comes next, or the tiles of another part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_merge(
    stream: *mut Stream,
    other: *const Stream,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        let twice = "a stream cannot be merged into itself";
        let other = require(other != stream, ULPCMP_INVALID_OPTION, twice)
            .and_then(|()| state::<State>(other, MARK));
        step(stream, MARK, |state| {
            Ok(match (state, other?) {
                (State::Reports(stream), State::Reports(other)) => stream.merge(other),
                (State::Sums(stream), State::Sums(other)) => stream.merge(other),
                (State::TiledReports(stream), State::TiledReports(other)) => stream.merge(other),
                (State::TiledSums(stream), State::TiledSums(other)) => stream.merge(other),
                _ => {
                    return Err(Stop::Own(
                        ULPCMP_SETTINGS_DIFFER,
                        "the streams are of different kinds",
                    ));
                }
            }?)
        })
    }
}

/// The verdict on a stream, which can go on afterwards. `result` may be NULL.
/// A stream of norms needs gates for a verdict, and a stream of reports takes none.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_check(
    stream: *const Stream,
    gates: *const Gate,
    gate_count: usize,
    result: *mut Results,
) -> Status {
    let check = |kept: Option<&mut Kept>| {
        // SAFETY: the contract.
        let norms = match unsafe { state(stream, MARK) }? {
            State::Sums(stream) => stream.norms()?,
            State::TiledSums(stream) => stream.norms()?,
            _ if gate_count > 0 || !gates.is_null() => {
                return Err(Stop::Own(
                    ULPCMP_INVALID_OPTION,
                    "only a stream of norms takes gates",
                ));
            }
            State::Reports(stream) => return keep(kept, stream.report()),
            State::TiledReports(stream) => return keep(kept, stream.report()),
        };
        if let Some(kept) = kept {
            kept.norms = Some(norms);
        }
        let mut verdict = if gate_count == 0 {
            Err(ONLY_NORMS)
        } else {
            Ok(())
        };
        // SAFETY: the contract.
        for gate in unsafe { Gate::all(gates, gate_count) }? {
            let is_plain = gate.each_slice == ULPCMP_WHOLE_ARRAY
                && gate.baseline.is_null()
                && gate.figure.is_null();
            require(
                is_plain,
                ULPCMP_INVALID_OPTION,
                "a stream's gate has no slices, baseline or place for its figure",
            )?;
            verdict = worse(verdict, norms.gate(gate.get()?).map_err(Stop::Core));
        }
        verdict
    };
    // SAFETY: the contract.
    unsafe { conclude(result, check) }
}

/// Saves a stream in the binary form, to go on or to be merged on any CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_encode(
    stream: *const Stream,
    bytes: *mut u8,
    size: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guarded(|| unsafe {
        give_bytes((bytes, size, length), |out| {
            Ok(match state(stream, MARK)? {
                State::Reports(stream) => stream.encode(out),
                State::Sums(stream) => stream.encode(out),
                State::TiledReports(stream) => stream.encode(out),
                State::TiledSums(stream) => stream.encode(out),
            }?)
        })
    })
}

/// Starts a stream from a saved one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ulpcmp_accumulator_decode(
    stream: *mut Stream,
    bytes: *const u8,
    length: usize,
) -> Status {
    let decode = || {
        // SAFETY: the contract.
        let bytes = unsafe { values(bytes, length) }?;
        let found = (decoded(bytes)?.map(State::Sums))
            .or(decoded(bytes)?.map(State::TiledReports))
            .or(decoded(bytes)?.map(State::TiledSums));
        Ok(found.map_or_else(|| Reports::decode(bytes).map(State::Reports), Ok)?)
    };
    // SAFETY: the contract.
    unsafe { begin(stream, MARK, decode) }
}
