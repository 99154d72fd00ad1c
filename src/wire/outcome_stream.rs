//! An [`OutcomeAccumulator`] as several frames.

use super::fields::{Field, Reader, Writer, record};
use super::streams::{Header, NOT_ONE_STREAM, require_types, write_report, write_sums};
use super::{Kind, MAX_BYTES, frame, require};
use crate::api::{Item, OutcomeAccumulator, PairsWith, Rules};
use crate::engine::gating::{GateSums, OutcomeState, Sides};
use crate::engine::{Open, Stream};
use crate::outcome::{Defect, Error, Part, Rows};
use crate::rule::Gate;
use crate::rule::reference::Sums;
use core::marker::PhantomData;

impl<E: Item, A: PairsWith<E>> OutcomeAccumulator<E, A> {
    /// Gives `write` the binary form of each part: the report's accumulator, up to six of norms, of which some
    /// may be empty, one for each slice, and one for any rows of logits. The rules are not among them.
    ///
    /// # Errors
    ///
    /// The stream has had an error.
    pub fn encode(&self, write: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let (open @ Open { state, .. }, tiles) = (self.stream.open()?, self.tiles.as_ref());
        let [report_kind, sums_kind] = Kind::of_streams(tiles.is_some());
        let buffer = &mut [0; MAX_BYTES];
        let of_report = |out: &mut Writer| {
            Header::write(out, tiles, open);
            write_report(out, open, &state.report);
            Ok(())
        };
        write(frame::seal(report_kind, buffer, &of_report)?);
        let modifiers = state.report.tolerance.flags.before_bounds();
        let GateSums { all, others } = &state.sums;
        let has_others = others.iter().any(Option::is_some);
        let others = others.iter().filter(|_| has_others).map(Option::as_ref);
        for sides in [Some(all)].into_iter().chain(others) {
            let sums = sides.map_or([None; 2], |sides| {
                [Some(&sides.own), sides.baseline.as_ref()]
            });
            let formats = [state.report.formats].into_iter().chain(state.baseline);
            for (formats, sums) in formats.zip(sums) {
                let Some(sums) = sums else {
                    write(&[]);
                    continue;
                };
                let of_sums = |out: &mut Writer| {
                    Header::write(out, tiles, open);
                    write_sums(out, formats.types(), modifiers, sums);
                    Ok(())
                };
                write(frame::seal(sums_kind, buffer, &of_sums)?);
            }
        }
        let places = [Some(all)]
            .into_iter()
            .chain(state.sums.others.iter().map(Option::as_ref));
        for (place, sides) in places.enumerate() {
            for (at, part) in sides.iter().flat_map(|sides| sides.parts.iter()) {
                let of_slice = |out: &mut Writer| {
                    out.version = 2;
                    out.put(&state.slices);
                    out.put(&[place, at]);
                    out.put(part);
                    Ok(())
                };
                write(frame::seal(Kind::Slice, buffer, &of_slice)?);
            }
        }
        if let Some(limit) = self.rules.max_kl() {
            let of_rows = |out: &mut Writer| {
                out.version = 2;
                out.put(&limit);
                out.put(&open.received);
                out.put(&state.rows_received);
                out.put(&state.rows);
                Ok(())
            };
            write(frame::seal(Kind::Rows, buffer, &of_rows)?);
        }
        Ok(())
    }

    /// Goes on from those `parts`, under the `rules` that they had. The tolerance comes from the parts.
    ///
    /// # Errors
    ///
    /// As for [`Wire::decode`](super::Wire::decode), or the parts are not those of one stream.
    pub fn decode(rules: &Rules, parts: &[&[u8]]) -> Result<Self, Error> {
        let (first, mut rest) = parts.split_first().ok_or(NOT_ONE_STREAM)?;
        let is_tiled = frame::open(Kind::TiledAccumulator, first).is_ok();
        let read_first = |from: &mut Reader| {
            let header = Header::read(from, is_tiled)?;
            Ok((header.read_report(from)?, header))
        };
        let kind = Kind::of_streams(is_tiled)[0];
        let ((report, has_chunk), header) = frame::read(kind, first, read_first)?;
        require_types::<E, A>(report.formats.types())?;
        let mut rules = *rules;
        rules.tolerance = report.tolerance;

        let mut state = OutcomeState::new(report, None);
        if let Some(limit) = rules.max_kl() {
            let last = rest.split_off_last().ok_or(NOT_ONE_STREAM)?;
            read_rows(last, &mut state, limit, header.received)?;
        }

        // The sums of all the values come first, and then any without the huge ones. Each is followed by its baseline's.
        let width = 1 + usize::from(rules.gates().any(Gate::needs_baseline));
        let is_slice = |part: &&[u8]| frame::open(Kind::Slice, part).is_ok();
        let (rest, slices) = rest.split_at(rest.iter().position(is_slice).unwrap_or(rest.len()));
        if rest.len() != width && rest.len() != 3 * width {
            return Err(NOT_ONE_STREAM.into());
        }
        for (place, parts) in rest.chunks(width).enumerate() {
            let Sides { own, baseline, .. } = match place.checked_sub(1) {
                None => &mut state.sums.all,
                Some(_) if parts.iter().all(|part| part.is_empty()) => continue,
                Some(cut) => state.sums.others[cut % 2].insert(Sides::new(false)),
            };
            let formats = header.read_further(parts.first().ok_or(NOT_ONE_STREAM)?, own)?;
            if formats != state.report.formats {
                return Err(NOT_ONE_STREAM.into());
            }
            if let Some(part) = parts.get(1) {
                state.baseline = Some(header.read_further(part, baseline.insert(Sums::ZERO))?);
            }
        }
        read_slices(slices, &mut state, rules.has_parts())?;
        Ok(Self {
            rules,
            stream: Stream::resumed(state, header.received, header.declared, has_chunk),
            tiles: header.tiles,
            elements: PhantomData,
        })
    }
}

record!(Rows: judged, failed, moved, worst, kl);

/// Their count of failures holds only under the `limit` that they were judged by.
fn read_rows(bytes: &[u8], state: &mut OutcomeState, limit: f64, pairs: u64) -> Result<(), Defect> {
    frame::read(Kind::Rows, bytes, |from| {
        if (from.get()?, from.get()?) != (limit, pairs) {
            return Err(NOT_ONE_STREAM);
        }
        (state.rows_received, state.rows) = (from.get()?, from.get()?);
        let Rows {
            judged,
            failed,
            moved,
            kl,
            ..
        } = state.rows;
        let agree = kl >= 0.0 && (failed > 0) == (kl > limit) && failed.max(moved) <= judged;
        require(
            agree,
            "the counts of rows must agree with their worst divergence",
        )
    })
}

/// Takes the `frames` of slices into a state that has its other sums.
fn read_slices(frames: &[&[u8]], state: &mut OutcomeState, has_parts: bool) -> Result<(), Defect> {
    let GateSums {
        all,
        others: [first, second],
    } = &mut state.sums;
    let (mut places, mut last) = ([Some(all), first.as_mut(), second.as_mut()], None);
    for bytes in frames {
        frame::read(Kind::Slice, bytes, |from| {
            let slices: Option<[usize; 2]> = from.get()?;
            let ([place, at], part): ([usize; 2], Part) = (from.get()?, from.get()?);
            let follows = last
                .replace([place, at])
                .is_none_or(|last| last < [place, at] && slices == state.slices);
            let is_within = at < slices.map_or(1, |[_, count]| count);
            let sides = places
                .get_mut(place)
                .and_then(Option::as_mut)
                .filter(|_| follows && is_within);
            sides.ok_or(NOT_ONE_STREAM)?.parts.add(at, &part);
            state.slices = slices;
            Ok(())
        })?;
    }
    // A slice that was lost must not pass for one without pairs.
    let are_whole = places
        .into_iter()
        .flatten()
        .all(|Sides { own, parts, .. }| {
            let pairs = |finite, failed| u128::from(finite) + u128::from(failed);
            let found = parts
                .iter()
                .map(|(_, part)| pairs(part.own.finite, part.own.non_finite_failures));
            found.sum::<u128>()
                == u128::from(has_parts) * pairs(own.finite, own.non_finite_failures)
        });
    are_whole.then_some(()).ok_or(NOT_ONE_STREAM)
}
