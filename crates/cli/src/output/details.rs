//! All about one tensor.

use crate::flags::Options;
use std::fmt::Debug;
use std::io::{self, Write};
use ulpcmp::{Norms, Report};
use ulpcmp_host::Row;

pub fn write(row: &Row, title: &str, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    // `{:?}` keeps a name's control characters from forging lines or driving the terminal.
    writeln!(out, "{title} {:?}", row.name)?;
    if options.verbose {
        for (name, side) in ["expected", "actual"].iter().zip(&row.sides) {
            match side {
                Some((dtype, shape)) => writeln!(out, "  {name:9} {dtype} {shape:?}"),
                None => writeln!(out, "  {name:9} missing or unread"),
            }?;
        }
    }
    if row.is_flattened {
        out.write_all(b"  too many axes for coordinates: places are flat indices\n")?;
    }
    writeln!(out, "{}", row.verdict)?;
    if let Some(outcome) = row.verdict.outcome().filter(|_| options.verbose) {
        match &outcome.norms {
            Some(norms) => writeln!(out, "{norms}"),
            None => writeln!(out, "NORMS  none"),
        }?;
        match row.tightest {
            Some(Some(tolerance)) => writeln!(out, "TIGHTEST  {tolerance}")?,
            Some(None) => writeln!(out, "TIGHTEST  none")?,
            None => {}
        }
        if options.figures {
            write_figures(out, outcome.report(), outcome.norms.as_ref())?;
        }
    }
    writeln!(out)
}

/// For scripts: a name and a value on each line. Floats get every digit that it takes to read them
/// back exactly. Indices are flat.
fn write_figures(out: &mut dyn Write, report: &Report, norms: Option<&Norms>) -> io::Result<()> {
    writeln!(out, "FIGURES  from the {} back end", report.backend())?;
    line(out, "compared", Some(report.compared()))?;
    line(out, "failures", Some(report.failures()))?;
    let (first, worst) = (report.first_failure(), report.worst_failure());
    line(out, "first_failure", first.map(|pair| pair.index()))?;
    line(out, "worst_failure", worst.map(|pair| pair.index()))?;
    for (name, peak) in [
        ("max_abs", report.max_abs()),
        ("max_rel", report.max_rel()),
        ("max_ulp_error", report.max_ulp_error()),
    ] {
        line(out, name, peak.map(|peak| peak.value()))?;
        line(out, &format!("{name}_index"), peak.map(|peak| peak.index()))?;
    }
    let steps = report.max_ulps();
    line(out, "max_ulps", steps.map(|peak| peak.value()))?;
    line(out, "max_ulps_index", steps.map(|peak| peak.index()))?;
    for (name, figure) in [
        ("diff_l1", norms.map(|norms| norms.diff().l1())),
        ("diff_l2", norms.map(|norms| norms.diff().l2())),
        ("diff_linf", norms.map(|norms| norms.diff().linf())),
        ("rel_l1", norms.map(Norms::rel_l1)),
        ("rel_l2", norms.map(Norms::rel_l2)),
        ("rel_linf", norms.map(Norms::rel_linf)),
        ("nmse", norms.map(Norms::nmse)),
        ("rmse", norms.map(Norms::rmse)),
        ("snr_db", norms.map(Norms::snr_db)),
        ("cosine", norms.map(Norms::cosine)),
        ("bias", norms.map(Norms::bias)),
    ] {
        line(out, name, figure)?;
    }
    Ok(())
}

fn line(out: &mut dyn Write, name: &str, value: Option<impl Debug>) -> io::Result<()> {
    match value {
        Some(value) => writeln!(out, "  {name:20} {value:?}"),
        None => writeln!(out, "  {name:20} -"),
    }
}
