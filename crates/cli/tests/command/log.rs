//! Decoding a device's log.

use crate::*;
use ulpcmp::wire::{self, Wire};
use ulpcmp::{Tolerance, norms, report};

fn line(value: impl Wire) -> String {
    wire::line(value.encode(&mut [0; wire::MAX_BYTES]).unwrap()).to_string()
}

#[test]
fn the_status_is_that_of_the_reports() {
    let [good, bad] = [1, 2].map(|actual| line(report(&[1], &[actual], Tolerance::EXACT).unwrap()));
    let sums = line(norms(&[4], &[5]).unwrap());
    let folder = Folder::of([]);
    for (log, flags, status, phrase) in [
        (
            format!("boot\r\n[0.5] {good} ok\r\n{sums}"),
            "--reports 1",
            PASSED,
            "2.50e-1",
        ),
        (
            format!("{}{good}", "noise".repeat(9000)),
            "",
            PASSED,
            "line 1",
        ),
        (
            format!("{good}\n{bad}\n"),
            "",
            FAILED,
            "first failed: \"line 2\"",
        ),
        (
            good.clone(),
            "--reports 2",
            REFUSED,
            "has 1 reports, and 2 are required",
        ),
        (format!("{good}\n{}", &bad[..99]), "", REFUSED, "cut short"),
        (
            format!("{bad}{}{good}", " ".repeat(20_000)),
            "",
            REFUSED,
            "run together",
        ),
        (
            format!("{bad}{}", " ".repeat(20_000)),
            "",
            REFUSED,
            "line 1",
        ),
        (format!("boot\n{sums}"), "", REFUSED, "has no report"),
        (good.clone(), "--abs 0", REFUSED, "cannot be used with"),
    ] {
        folder.put("log", log);
        folder.expect(&format!("--log log {flags}"), status, phrase);
    }
}
