//! Times ulpcmp beside the read time, plain loops and other crates, and checks every answer.
//!
//! Results are named `input/work contender`. `benches/publish.py` runs this several times, and writes
//! the tables of `docs/performance.md`.

mod awkward;
#[path = "../common/mod.rs"]
mod common;
mod dense;
mod diagnosis;
mod harness;
mod layouts;
mod rivals;

use common::Stopwatch;

fn main() {
    let stopwatch = &mut Stopwatch::from_args();
    for (section, run) in [
        ("dense", dense::peers as fn(&mut Stopwatch)),
        ("lengths", dense::lengths),
        ("layouts", layouts::run),
        ("awkward", awkward::run),
        ("diagnosis", diagnosis::run),
    ] {
        stopwatch.section = section;
        run(stopwatch);
    }
}
