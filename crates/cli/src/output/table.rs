//! One aligned row for each tensor.

use super::{Row, style_of};
use std::io::{self, Write};
use ulpcmp_host::{Status, Verdict, printable};
use unicode_width::UnicodeWidthStr;

/// A longer cell pushes the rest of its own row aside, and widens no other.
const WIDEST: usize = 80;

const TITLES: [&str; 9] = [
    "", "tensor", "type", "shape", "failures", "max abs", "rel L2", "tightest", "cause",
];

/// The columns of numbers.
const FLUSH_RIGHT: std::ops::Range<usize> = 4..7;

fn cells(row: &Row) -> [String; 9] {
    let outcome = row.verdict.outcome();
    let figure = |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.2e}"));
    let mut types = Vec::from_iter(row.sides.iter().flatten().map(|(dtype, _)| dtype.as_str()));
    types.dedup();
    let cause = match &row.verdict {
        Verdict::Compared(outcome, _) => {
            let failed = outcome.gates().filter(|verdict| verdict.check().is_err());
            let gates = failed.map(|verdict| verdict.gate().name());
            let failure = outcome.report().check().err();
            let guard = failure
                .filter(|error| error.mismatch().is_none())
                .map(|error| error.kind());
            let finding = row
                .verdict
                .findings()
                .next()
                .map(|finding| finding.cause().name());
            Vec::from_iter(finding.into_iter().chain(guard).chain(gates)).join(", ")
        }
        Verdict::Failed(reason) | Verdict::Refused(reason) => printable(reason).to_string(),
    };
    [
        match row.verdict.status() {
            Status::Passed => "ok",
            Status::Failed => "FAILED",
            Status::Refused => "REFUSED",
        }
        .into(),
        printable(&row.name).to_string(),
        types.join(" > "),
        row.sides
            .iter()
            .flatten()
            .next()
            .map_or("-".into(), |(_, shape)| format!("{shape:?}")),
        outcome.map_or("-".into(), |outcome| {
            outcome.report().failures().to_string()
        }),
        figure(
            outcome
                .and_then(|outcome| outcome.report().max_abs())
                .map(|peak| peak.value()),
        ),
        figure(
            outcome
                .and_then(|outcome| outcome.norms.as_ref())
                .map(|norms| norms.rel_l2()),
        ),
        row.tightest.map_or(String::new(), |tightest| {
            tightest.map_or("none".into(), |tolerance| tolerance.to_string())
        }),
        cause,
    ]
}

pub fn write(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let lines = Vec::from_iter(rows.iter().map(cells));
    // A column that is empty has no width, and is left out.
    let widths: [usize; 9] = std::array::from_fn(|column| {
        let widest = lines
            .iter()
            .map(|cells| cells[column].width())
            .max()
            .unwrap_or(0);
        if widest == 0 {
            0
        } else {
            widest.clamp(TITLES[column].len(), WIDEST)
        }
    });
    let styles = rows.iter().map(|row| style_of(row.verdict.status()));
    for (cells, style) in [(TITLES.map(String::from), anstyle::Style::new())]
        .into_iter()
        .chain(lines.into_iter().zip(styles))
    {
        let mut line = String::new();
        for (column, cell) in cells
            .iter()
            .enumerate()
            .filter(|&(column, _)| widths[column] > 0)
        {
            let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
            line += &match column {
                0 => format!("{style}{cell}{style:#}{padding}  "),
                _ if FLUSH_RIGHT.contains(&column) => format!("{padding}{cell}  "),
                _ => format!("{cell}{padding}  "),
            };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out)
}
