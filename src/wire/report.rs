//! The fields of a report. They hold no verdict: that is worked out again.

use super::fields::{Field, Reader, Types, Writer, record};
use super::report_rules::{check, is_value, places};
use super::{Kind, Payload, Wire, require};
use crate::format::Formats;
use crate::outcome::{Defect, Entry, Error, Failures, IndexedPair, RawPeak, Region, Report};
use crate::rule::reference::Pair;
use crate::simd::Backend;

record!(Pair: expected, actual);
record!(IndexedPair: index, codes);

impl Wire for Report {}

impl Payload for Report {
    const KIND: Kind = Kind::Report;

    fn write(&self, out: &mut Writer) -> Result<(), Error> {
        write_part(out, self);
        out.put_ending(&self.default_check);
        Ok(())
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let mut report = read_part(from)?;
        let is_whole = report.len == places(&report);
        require(is_whole, "a report covers its whole shape")?;
        let default_check = from.get_ending()?;
        report.default_check = default_check;
        report.finish(false);
        let fails = report.default_check == default_check;
        require(fails, "a report has the default check only if that fails").map(|()| report)
    }
}

pub(super) fn write_part(out: &mut Writer, report: &Report) {
    let (tally, formats) = (&report.tally, &report.formats);
    out.put(&Types(formats.types()));
    out.put(&report.tolerance);
    out.put(&report.policy);
    out.put(&report.shape);
    out.put(&report.has_own_bounds);
    out.put(&[report.len, tally.compared, tally.excused, tally.zeros]);
    out.put(&[tally.nans, tally.infinities]);
    for peak in tally.peaks.iter().chain([&tally.worst]) {
        write_peak(out, formats, peak);
    }
    write_failures(out, formats, &tally.failures);
    write_failures(out, formats, &tally.beyond_limit);
}

/// A report that may cover only some of its shape.
pub(super) fn read_part(from: &mut Reader) -> Result<Report, Defect> {
    let formats = &Formats::of_types(from.get::<Types>()?.0);
    let (tolerance, policy, shape): (_, _, Option<_>) = (from.get()?, from.get()?, from.get()?);
    let backend = Backend::detect();
    let mut report = Report::empty(*formats, &tolerance, &policy, backend, shape.as_ref());
    let tally = &mut report.tally;
    report.has_own_bounds = from.get()?;
    [report.len, tally.compared, tally.excused, tally.zeros] = from.get()?;
    [tally.nans, tally.infinities] = from.get()?;
    for peak in tally.peaks.iter_mut().chain([&mut tally.worst]) {
        if from.get()? {
            peak.offer(from.get()?, &read_entry(from, formats)?);
        }
    }
    read_failures(from, formats, &mut tally.failures)?;
    read_failures(from, formats, &mut tally.beyond_limit)?;
    check(&report).map(|()| report)
}

#[inline(never)]
fn write_entry(out: &mut Writer, formats: &Formats, entry: &Entry) {
    out.put(&entry.pair);
    if formats.are_compound() {
        out.put(&entry.second);
    }
}

fn read_entry(from: &mut Reader, formats: &Formats) -> Result<Entry, Defect> {
    let mut entry = Entry::from(from.get::<IndexedPair>()?);
    if formats.are_compound() {
        entry.second = from.get()?;
    }
    require(entry.pair.exists(), "a pair lies within the array")?;
    let are_values = entry.bits().sides(formats).iter().all(is_value);
    require(are_values, "a pair's bits are values of its types").map(|()| entry)
}

#[inline(never)]
fn write_peak(out: &mut Writer, formats: &Formats, peak: &RawPeak) {
    out.put(&peak.get().is_some());
    if let Some((value, entry)) = peak.get() {
        out.put(&value);
        write_entry(out, formats, entry);
    }
}

#[inline(never)]
fn write_failures(out: &mut Writer, formats: &Formats, failures: &Failures) {
    out.put(&failures.count);
    out.put(&failures.region.corners());
    for entry in failures.first(formats) {
        write_entry(out, formats, &entry);
    }
}

fn read_failures(
    from: &mut Reader,
    formats: &Formats,
    failures: &mut Failures,
) -> Result<(), Defect> {
    failures.count = from.get()?;
    if let Some(corners @ [low, high]) = from.get::<Option<[usize; 2]>>()? {
        require(low <= high, "a box's corners are in order")?;
        failures.region = Region::between(corners);
    }
    let mut last = None;
    for _ in 0..failures.count.min(failures.room(formats) as u64) {
        let entry = &read_entry(from, formats)?;
        let is_later = last.replace(entry.pair.index) < Some(entry.pair.index);
        require(
            is_later,
            "the first failures are in order, unless tiles overlapped",
        )?;
        failures.offer(entry, formats.are_compound());
    }
    Ok(())
}
