//! A run: the verdicts of many tensors in their order, and its own verdict.

use crate::{Status, Verdict};
use ulpcmp::Tolerance;

/// How many names the closing line lists.
const MOST_NAMED: usize = 3;

pub struct Row {
    pub name: String,
    /// The type and the shape of the expected and the actual side, where those are known.
    pub sides: [Option<(String, Vec<usize>)>; 2],
    pub verdict: Verdict,
    /// If it was asked for.
    pub tightest: Option<Option<Tolerance>>,
    /// The shape had more axes than the core takes, and was dropped.
    pub is_flattened: bool,
    /// Its integers had to be equal, in place of the rule of the run.
    pub is_held_equal: bool,
}

impl Row {
    /// With the types and the shape that the verdict's report has.
    pub fn new(name: String, verdict: Verdict) -> Self {
        let sides = verdict.report().map_or([None, None], |report| {
            let len = (report.compared() + report.masked_out()) as usize;
            let shape = report.shape().map_or(vec![len], Vec::from);
            let types = [report.expected_type(), report.actual_type()];
            types.map(|dtype| Some((dtype.to_string(), shape.clone())))
        });
        Self {
            name,
            sides,
            verdict,
            tightest: None,
            is_flattened: false,
            is_held_equal: false,
        }
    }
}

/// What the order of the rows says.
#[derive(Clone, Copy, Default)]
pub enum Order {
    /// They are separate tests, in the order in which they ran.
    #[default]
    Unrelated,
    /// So many of them are layers in the order in which they ran. The rest are in the order of their names.
    Ran(usize),
}

#[derive(Default)]
pub struct Run {
    pub rows: Vec<Row>,
    pub order: Order,
    /// Each layer of the actual side started from the expected side's values.
    pub follows: bool,
    /// What was left out on purpose.
    pub notes: Vec<String>,
    /// What went wrong outside any one tensor.
    pub errors: Vec<String>,
}

impl Run {
    pub fn with_status(&self, status: Status) -> Vec<&Row> {
        let has_it = |row: &&Row| row.verdict.status() == status;
        self.rows.iter().filter(has_it).collect()
    }

    pub fn status(&self) -> Status {
        let of_rows = self.rows.iter().map(|row| row.verdict.status());
        let of_errors = self.errors.iter().map(|_| Status::Refused);
        of_rows.chain(of_errors).max().unwrap_or(Status::Passed)
    }

    /// What a row is of.
    pub fn noun(&self) -> &'static str {
        match self.order {
            Order::Unrelated => "test",
            Order::Ran(_) => "tensor",
        }
    }

    pub fn first_failed(&self) -> Option<&Row> {
        self.with_status(Status::Failed).first().copied()
    }

    /// The row whose report is worth printing, with its title: the origin if that failed, or else a failure.
    pub fn to_show(&self) -> Option<(&'static str, &Row)> {
        let origin = self.suspects().first().map(|origin| origin.name);
        let failed = self.with_status(Status::Failed);
        if let Some(row) = failed.iter().find(|row| Some(&*row.name) == origin) {
            return Some(("at the origin:", row));
        }
        let place = (self.rows.iter()).position(|row| row.verdict.status() == Status::Failed)?;
        let is_first = !matches!(self.order, Order::Ran(known) if place >= known);
        Some((
            if is_first { "first failed:" } else { "failed:" },
            &self.rows[place],
        ))
    }

    /// The origin and the next candidates, with a newline after each.
    pub fn origin_lines(&self) -> String {
        let titled = ["origin:", "  next:", "  next:"]
            .into_iter()
            .zip(self.suspects());
        titled
            .map(|(title, suspect)| format!("{title} {suspect}\n"))
            .collect()
    }

    /// Notes why the first tensor that was held to equality fails. `advice` is given its name.
    pub fn explain_equality(&mut self, advice: fn(&str) -> String) {
        let differs = |row: &Row| row.verdict.report().is_some_and(|it| it.failures() > 0);
        let mut held = self.rows.iter().filter(|row| row.is_held_equal);
        if let Some(Row { name, .. }) = held.find(|row| differs(row)) {
            let why = "under any_finite, integer and bool tensors beside floats must be equal";
            let note = format!("{why}; if {name:?} may differ, {}", advice(name));
            self.notes.push(note);
        }
    }

    /// The verdict in one line, with a terminal's colours.
    pub fn summary(&self) -> String {
        let (total, style) = (self.rows.len(), self.status().style());
        let noun = self.noun();
        let listed = |status| {
            let rows = self.with_status(status);
            let names = Vec::from_iter(rows.iter().take(MOST_NAMED).map(|row| &row.name));
            let count = rows.len();
            let more = if count > MOST_NAMED { " and more" } else { "" };
            (count > 0).then(|| format!("{count} of {total} {noun}s: {names:?}{more}"))
        };
        let in_part =
            (!self.errors.is_empty()).then(|| "the run is incomplete: see the error".into());
        let (word, rest) = match (listed(Status::Failed), listed(Status::Refused).or(in_part)) {
            (None, None) => ("PASSED", format!("{total} of {total} {noun}s")),
            (Some(failed), None) => ("FAILED", failed),
            (None, Some(refused)) => ("REFUSED", refused),
            (Some(failed), Some(refused)) => ("FAILED", format!("{failed}; refused: {refused}")),
        };
        format!("{style}{word}{style:#}  {rest}")
    }
}
