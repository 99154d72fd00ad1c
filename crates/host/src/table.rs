//! One aligned row for each tensor.

use crate::{Row, Run, Verdict, printable};
use anstyle::Style;
use ulpcmp::Report;
use unicode_width::UnicodeWidthStr;

/// A longer cell pushes the rest of its own row aside, and widens no other.
const WIDEST: usize = 80;

const TITLES: [&str; 9] = [
    "", "", "type", "shape", "failures", "max abs", "rel L2", "tightest", "cause",
];

/// The columns of numbers.
const FLUSH_RIGHT: std::ops::Range<usize> = 4..7;

/// The kind of the best finding, and each guard and gate that failed; or else the reason, or a device's figures.
fn cause(verdict: &Verdict) -> String {
    let outcome = match verdict {
        Verdict::Compared(compared) if compared.objections.is_empty() => &compared.outcome,
        Verdict::Passed(figures) => return figures.clone(),
        _ => return printable(&verdict.reason().unwrap_or_default()).to_string(),
    };
    let mut causes = Vec::from_iter(verdict.findings().take(1).map(|best| best.cause().name()));
    if let Err(failure) = outcome.report().check()
        && failure.mismatch().is_none()
    {
        causes.push(failure.kind());
    }
    let failed = outcome.gates().filter(|gate| gate.check().is_err());
    causes.extend(failed.map(|verdict| verdict.gate().name()));
    causes.join(", ")
}

fn cells(row: &Row) -> [String; 9] {
    let figure = |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.2e}"));
    let (mut types, shapes): (Vec<_>, Vec<_>) = row.sides.iter().flatten().cloned().unzip();
    types.dedup();
    let (report, shape) = (row.verdict.report(), shapes.first());
    let norms = row.verdict.outcome().and_then(|outcome| outcome.norms);
    let tightest = match row.tightest {
        None => String::new(),
        Some(found) => found.map_or("none".into(), |tolerance| tolerance.to_string()),
    };
    [
        ["ok", "FAILED", "REFUSED"][row.verdict.status() as usize].into(),
        printable(&row.name).to_string(),
        types.join(" > "),
        shape.map_or("-".into(), |shape| format!("{shape:?}")),
        report.map_or("-".into(), |report| report.failures().to_string()),
        figure(report.and_then(Report::max_abs).map(|peak| peak.value())),
        figure(norms.map(|norms| norms.rel_l2())),
        tightest,
        cause(&row.verdict),
    ]
}

/// Each line ends in a newline. It has a terminal's colours.
pub fn table(run: &Run) -> String {
    let (rows, mut titles) = (&run.rows, TITLES);
    titles[1] = run.noun();
    let lines = Vec::from_iter(rows.iter().map(cells));
    // A column that is empty has no width, and is left out.
    let widths: [Option<usize>; 9] = std::array::from_fn(|column| {
        let widest = lines.iter().map(|cells| cells[column].width()).max()?;
        (widest > 0).then(|| widest.clamp(titles[column].len(), WIDEST))
    });
    let aligned = |cells: &[String; 9], style: Style| {
        let mut line = String::new();
        for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
            let Some(width) = width else { continue };
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line += &match column {
                0 => format!("{style}{cell}{style:#}{padding}  "),
                _ if FLUSH_RIGHT.contains(&column) => format!("{padding}{cell}  "),
                _ => format!("{cell}{padding}  "),
            };
        }
        format!("{}\n", line.trim_end())
    };
    let mut table = aligned(&titles.map(String::from), Style::new());
    for (cells, row) in lines.iter().zip(rows) {
        table += &aligned(cells, row.verdict.status().style());
    }
    table
}
