//! Times ulpcmp beside the read time, plain loops and other crates, and checks every answer.
//!
//! Results are named `input/work contender`. `benches/publish.py` runs this several times, and writes
//! the tables of `docs/performance.md`.

mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod compound;
mod diagnosis;
mod formats;
mod gates;
mod hard_data;
mod harness;
mod layouts;
mod limits;
mod rivals;
mod sizes;

use common::{Row, Stopwatch};
use harness::{Timer, backends};
use limits::Limits;

struct Bench {
    stopwatch: Stopwatch,
    limits: Limits,
    section: &'static str,
}

impl Timer for Bench {
    fn time(&mut self, input: &str, len: usize, name: &str, run: &mut dyn FnMut(u64)) {
        let work = backends().find_map(|backend| name.strip_suffix(&format!(" {backend}")));
        let limit = work.and_then(|work| self.limits.of(self.section, input, work));
        let row = Row {
            section: self.section,
            input,
            pairs: len,
            contender: name,
            limit: limit.map(|limit| (limit, "read")),
        };
        self.stopwatch.time(row, run);
    }
}

fn main() {
    let mut bench = Bench {
        stopwatch: Stopwatch::from_args(),
        limits: Limits::default(),
        section: "",
    };
    for (section, run) in [
        ("formats", formats::run as fn(&mut dyn Timer)),
        ("cliffs", cliffs::run),
        ("hard_data", hard_data::run),
        ("compound", compound::run),
        ("diagnosis", diagnosis::run),
        ("gates", gates::run),
        ("layouts", layouts::run),
        ("sizes", sizes::run),
    ] {
        bench.section = section;
        run(&mut bench);
    }
    bench.limits.assert_all_used();
}
