//! The JSON form of results, which `docs/json.md` describes. Keys may be added; none may change.

use crate::{Run, Status, Verdict};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::ops::Range;
use ulpcmp::{Cause, DType, Finding, GateVerdict, Mismatch, Norms, Outcome, Peak, Report};

const VERSION: u32 = 1;

/// JSON has no NaN and no infinities.
fn number(value: f64) -> Value {
    match value.is_finite() {
        true => value.into(),
        false => value.to_string().to_lowercase().into(),
    }
}

fn hex(bits: u64) -> String {
    format!("{bits:#x}")
}

fn ranges(ranges: impl Iterator<Item = Range<usize>>) -> Value {
    Value::from_iter(ranges.map(|range| json!([range.start, range.end])))
}

fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

/// serde_json leaves DEL and the C1 controls as they are, and a terminal would act on them.
fn text(value: Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        match letter.is_control() {
            true => text += &format!("\\u{:04x}", u32::from(letter)),
            false => text.push(letter),
        }
    }
    text
}

/// A line for each tensor. One result is built at a time, since they take far more memory as JSON values.
pub fn write_run(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let suspects = Vec::from_iter(run.suspects().iter().map(|suspect| suspect.name));
    let head = text(json!({
        "version": VERSION,
        "status": run.status().name(),
        "passed": run.status() == Status::Passed,
        "first_failed": run.first_failed().map(|row| &row.name),
        "origin": suspects.first(),
        "next_candidates": suspects.get(1..).unwrap_or_default(),
        "errors": run.errors,
        "notes": run.notes,
    }));
    write!(out, r#"{},"tensors":["#, head.trim_end_matches('}'))?;
    for (number, row) in run.rows.iter().enumerate() {
        let mut tensor = joined(json!({"name": row.name}), result(&row.verdict));
        if let Some(tightest) = row.tightest {
            tensor["tightest"] = json!(tightest.map(|tolerance| tolerance.to_string()));
        }
        let comma = if number == 0 { "" } else { "," };
        write!(out, "{comma}\n{}", text(tensor))?;
    }
    writeln!(out, "\n]}}")
}

/// One result. Without an outcome it still has the keys that every reader counts on.
pub fn result(verdict: &Verdict) -> Value {
    let least = json!({
        "version": VERSION,
        "status": verdict.status().name(),
        "reason": verdict.reason(),
        "compared": 0,
        "failures": 0,
        "first_failure": null,
        "max_abs": null,
        "norms": null,
        "findings": [],
    });
    match verdict.outcome() {
        Some(compared) => joined(least, outcome(compared, verdict)),
        None => least,
    }
}

fn outcome(outcome: &Outcome, verdict: &Verdict) -> Value {
    let report = outcome.report();
    let pair = |pair: Option<Mismatch>| pair.map(|pair| self::pair(report, &pair));
    let peak = |peak: Option<Peak<f64>>| peak.map(|peak| self::peak(number(peak.value()), &peak));
    json!({
        "compared": report.compared(),
        "failures": report.failures(),
        "first_failure": pair(report.first_failure()),
        "max_abs": peak(report.max_abs()),
        "norms": outcome.norms.as_ref().map(norms),
        "findings": Value::from_iter(verdict.findings().map(finding)),
        "diagnosed_part": verdict.diagnosed_part().map(|part| ranges(part.iter().cloned())),
        "expected_type": report.expected_type().name(),
        "actual_type": report.actual_type().name(),
        "shape": report.shape(),
        "tolerance": report.tolerance().to_string(),
        "masked_out": report.masked_out(),
        "worst_failure": pair(report.worst_failure()),
        "failure_box": report.failure_box().map(ranges),
        "max_rel": peak(report.max_rel()),
        "max_ulps": report.max_ulps().map(|peak| self::peak(peak.value().to_string().into(), &peak)),
        "max_ulp_error": peak(report.max_ulp_error()),
        "expected_nans": report.expected_nans(),
        "actual_nans": report.actual_nans(),
        "expected_infinities": report.expected_infinities(),
        "actual_infinities": report.actual_infinities(),
        "actual_zeros": report.actual_zeros(),
        "gates": Value::from_iter(outcome.gates().map(gate)),
    })
}

fn peak<T: Copy>(value: Value, peak: &Peak<T>) -> Value {
    json!({"value": value, "index": peak.index(), "coordinates": peak.coordinates()})
}

fn pair(report: &Report, pair: &Mismatch) -> Value {
    let value = |dtype, value, bits: u64| match dtype {
        DType::I64 => bits.cast_signed().to_string().into(),
        DType::U64 => bits.to_string().into(),
        _ => number(value),
    };
    let mut object = json!({
        "index": pair.index(),
        "coordinates": pair.coordinates(),
        "expected": value(report.expected_type(), pair.expected(), pair.expected_bits()),
        "actual": value(report.actual_type(), pair.actual(), pair.actual_bits()),
        "expected_bits": hex(pair.expected_bits()),
        "actual_bits": hex(pair.actual_bits()),
    });
    for (side, imaginary, scale) in [
        ("expected", pair.expected_imaginary(), pair.expected_scale()),
        ("actual", pair.actual_imaginary(), pair.actual_scale()),
    ] {
        if let Some(imaginary) = imaginary {
            object[format!("{side}_imaginary")] = number(imaginary);
        }
        if let Some((scale, zero_point)) = scale {
            object[format!("{side}_scale")] = number(scale);
            object[format!("{side}_zero_point")] = zero_point.into();
        }
    }
    object
}

fn gate(verdict: &GateVerdict) -> Value {
    let rows = verdict
        .rows()
        .map(|[worst, moved]| json!({"worst_row": worst, "moved_rows": moved}));
    let least = json!({
        "gate": verdict.gate().name(),
        "limit": number(verdict.gate().limit()),
        "figure": number(verdict.figure()),
        "passed": verdict.check().is_ok(),
    });
    joined(least, rows.unwrap_or_default())
}

pub fn norms(norms: &Norms) -> Value {
    let mut object = json!({
        "rel_l1": number(norms.rel_l1()),
        "rel_l2": number(norms.rel_l2()),
        "rel_linf": number(norms.rel_linf()),
        "nmse": number(norms.nmse()),
        "rmse": number(norms.rmse()),
        "snr_db": number(norms.snr_db()),
        "cosine": number(norms.cosine()),
        "bias": number(norms.bias()),
        "finite_pairs": norms.finite_pairs(),
    });
    let all = [norms.diff(), norms.expected(), norms.actual()];
    for (of, norm) in ["diff", "expected", "actual"].into_iter().zip(all) {
        object[format!("{of}_l1")] = number(norm.l1());
        object[format!("{of}_l2")] = number(norm.l2());
        object[format!("{of}_linf")] = number(norm.linf());
    }
    object
}

fn complex([re, im]: [f64; 2]) -> Value {
    if im == 0.0 {
        number(re)
    } else {
        json!([number(re), number(im)])
    }
}

/// From runs that are each `[axis, start, end]`.
fn sets(runs: &[[u32; 3]]) -> Value {
    let each = || runs.chunk_by(|a, b| a[0] == b[0]);
    let set = |runs: &[[u32; 3]]| Value::from_iter(runs.iter().map(|run| &run[1..]));
    let sets = Value::from_iter(each().map(|runs| (runs[0][0].to_string(), set(runs))));
    json!({"axes": Value::from_iter(each().map(|runs| runs[0][0])), "sets": sets})
}

fn finding(finding: Finding) -> Value {
    let side = |is_actual| if is_actual { "actual" } else { "expected" };
    let values = match finding.cause() {
        Cause::Scale { factor } => json!({"factor": number(factor)}),
        Cause::Offset { offset } => json!({"offset": number(offset)}),
        Cause::Shift { axis, by } => json!({"axis": axis, "by": by}),
        Cause::AxesSwapped { axes } => json!({"axes": axes}),
        Cause::Clamped { low, high } => json!({"low": number(low), "high": number(high)}),
        Cause::Narrowed { format } => json!({"format": format}),
        Cause::Region(place) => json!({"box": ranges(place.ranges())}),
        Cause::Periodic {
            axis,
            period,
            residue,
        } => json!({"axis": axis, "period": period, "residue": residue}),
        Cause::Constant { bits, value } => json!({"bits": hex(bits), "value": number(value)}),
        Cause::NonFinite {
            finite_failures,
            finite_max_abs,
        } => {
            json!({"finite_failures": finite_failures, "finite_max_abs": finite_max_abs.map(number)})
        }
        Cause::Dominated { value, count } => json!({"value": number(value), "count": count}),
        Cause::Affine { factor, offset } => {
            json!({"factor": complex(factor), "offset": complex(offset)})
        }
        Cause::EachSlice {
            axes,
            are_combined,
            block,
            ..
        } => {
            let per = Vec::from_iter(axes.chunks(if are_combined { 1 } else { axes.len() }));
            json!({"per": per, "block": *block})
        }
        Cause::NotClamped { low, high } => json!({"low": low, "high": high}),
        Cause::Wrapped { modulus } => json!({"modulus": number(modulus)}),
        Cause::BitFlipped { bit } => json!({"bit": bit}),
        Cause::Displaced { by } => json!({"by": *by}),
        Cause::Reversed { axis, .. } => json!({"axis": axis, "form": "reversed"}),
        Cause::BitReversed { axis } => json!({"axis": axis, "form": "bit_reversed"}),
        Cause::Permuted { axis, source } => {
            json!({"axis": axis, "period": source.len(), "source": *source})
        }
        Cause::Strided { of_actual, strides } => {
            json!({"of": side(of_actual), "strides": *strides})
        }
        Cause::Function { on, points } => json!({"on": on, "points": points}),
        Cause::Shuffled { within } => json!({"within": *within}),
        Cause::Repeating { period, residues } => {
            let runs = Vec::from_iter(residues.iter().map(|run| &run[1..]));
            json!({"axis": residues[0][0], "period": period, "residues": runs})
        }
        Cause::Slices { runs } | Cause::Border { runs } => sets(&runs),
        Cause::Diagonals { axes, low, high } => json!({"axes": axes, "low": low, "high": high}),
        Cause::Tiles { size, count } => json!({"size": *size, "count": count}),
        Cause::Trend {
            axis,
            is_rising,
            ratio,
        } => {
            let direction = if is_rising { "rising" } else { "falling" };
            json!({"axis": axis, "direction": direction, "ratio": number(ratio)})
        }
        Cause::Biased { direction, share } => json!({"direction": direction, "share": share}),
        Cause::TermsMissing { share } => json!({"share": share}),
        Cause::Decimals { of_actual, places } => json!({"of": side(of_actual), "places": places}),
        Cause::Noise | Cause::Imprecise | Cause::Unexplained => {
            json!({"bits": number(finding.correct_bits())})
        }
        _ => json!({}),
    };
    let kind = joined(json!({"kind": finding.cause().name()}), values);
    let rest = json!({"explains": finding.explains(), "text": finding.to_string()});
    joined(kind, rest)
}
