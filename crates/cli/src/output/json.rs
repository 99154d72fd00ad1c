//! A run as JSON, with a line for each tensor.

use super::Run;
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use ulpcmp_host::{Status, json};

/// serde_json leaves DEL and the C1 controls as they are, and a terminal would act on them.
fn text(value: Value) -> String {
    let text = value.to_string();
    let escaped = |letter: char| match letter.is_control() {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    if text.contains(char::is_control) {
        text.chars().map(escaped).collect()
    } else {
        text
    }
}

/// One result is built at a time, since they take far more memory as JSON values.
pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let head = text(json!({
        "version": json::VERSION,
        "passed": run.status() == Status::Passed,
        "first_failed": run.first_failed().map(|row| &row.name),
        "errors": run.errors(),
        "notes": run.notes,
    }));
    write!(out, r#"{},"tensors":["#, head.trim_end_matches('}'))?;
    for (number, row) in run.rows.iter().enumerate() {
        let mut tensor = Map::from_iter([("name".into(), json!(row.name))]);
        if let Value::Object(result) = json::result(&row.verdict) {
            tensor.extend(result);
        }
        tensor.extend(row.tightest.map(|tightest| {
            (
                "tightest".into(),
                json!(tightest.map(|tolerance| tolerance.to_string())),
            )
        }));
        write!(
            out,
            "{}\n{}",
            if number == 0 { "" } else { "," },
            text(tensor.into())
        )?;
    }
    writeln!(out, "\n]}}")
}
