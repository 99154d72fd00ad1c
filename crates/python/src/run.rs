//! The results of a dict's entries, as the command's run.

use crate::verdict::Verdict;
use anstream::adapter::strip_str;
use pyo3::prelude::*;
use ulpcmp_host::{self as host, Order, Row, json, table};

#[pyclass(frozen, module = "ulpcmp._native")]
pub struct Run(host::Run);

#[pymethods]
impl Run {
    /// Each row is a name, its verdict, and whether its integers had to be equal.
    #[new]
    fn new(rows: Vec<(String, PyRef<Verdict>, bool)>, follows: bool) -> Self {
        let mut run = host::Run {
            order: Order::Ran(rows.len()),
            follows,
            ..Default::default()
        };
        for (name, verdict, is_held_equal) in rows {
            let mut row = Row::new(name, verdict.0.clone());
            row.is_held_equal = is_held_equal;
            run.rows.push(row);
        }
        run.explain_equality(|_| "compare it alone".into());
        Self(run)
    }

    fn json(&self) -> PyResult<Vec<u8>> {
        let mut text = Vec::new();
        json::write_run(&self.0, &mut text)?;
        Ok(text)
    }

    /// The verdict comes first, since pytest's summary shows only the first line.
    fn __str__(&self) -> String {
        let mut parts = vec![self.0.summary(), self.0.origin_lines() + &table(&self.0)];
        if let Some((title, Row { name, verdict, .. })) = self.0.to_show() {
            parts.push(format!("{title} {name:?}\n{verdict}"));
        }
        parts.extend(self.0.notes.iter().cloned());
        strip_str(parts.join("\n").trim_end()).to_string()
    }
}
