//! The records of a device's run: that none is missing, and a row for each test.

use anyhow::{Context, Result, bail, ensure};
use std::ops::Range;
use ulpcmp::wire::{Record, TestRecord};
use ulpcmp::{Layout, Operand, Rules, ValueType};
use ulpcmp_host::{Array, Arrays, Compared, Factors, Row, Run, Scaling, Verdict};

type Pairs = ([u64; 2], [[u8; 64]; 2], [f64; 2]);

#[derive(Default)]
pub struct Records {
    /// The number that the next one must have.
    pub next: u64,
    pub is_closed: bool,
    /// The tests, and those that passed.
    counts: [u64; 2],
    /// The pairs since the last test.
    window: Vec<Pairs>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}

impl Records {
    /// A record that is out of place is an error, but still gets its row. A test may take `memory` bytes.
    pub fn add(
        &mut self,
        (number, record): (u64, Record),
        memory: u64,
        run: &mut Run,
    ) -> Result<()> {
        let due = std::mem::replace(&mut self.next, number.saturating_add(1));
        let (was_closed, counts) = (self.is_closed, self.counts);
        match record {
            Record::Opening => (self.counts, self.is_closed, self.window) = Default::default(),
            Record::Pairs(range, e, a, scales) => self.window.push((range, [e, a], scales)),
            Record::Test(name, test) => {
                let mut row = Row::new(text(&name), self.verdict(&test, memory, &mut run.notes));
                row.sides =
                    (test.types()).map(|it| Some((it.to_string(), vec![test.pairs as usize])));
                self.count(row, test.check().is_ok(), run);
            }
            Record::Refusal(name, cause) => {
                let verdict = Verdict::Refused(format!("on the device: {}", text(&cause)));
                self.count(Row::new(text(&name), verdict), false, run);
            }
            Record::Closing(_) => self.is_closed = true,
        }
        match record {
            Record::Opening if was_closed => bail!("a second run starts, but a log holds one"),
            Record::Opening if due > 0 => bail!("the run starts again, as after a reset"),
            _ if number > due => bail!("{} of the run's lines before it are lost", number - due),
            _ if number < due => bail!("it is repeated, or out of order"),
            _ if was_closed => bail!("the run goes on after its closing record"),
            Record::Closing([0, _]) => bail!("the run closes without a test"),
            Record::Closing(sent) if sent != counts => {
                bail!("the run closes with {sent:?} tests and passes, but the log has {counts:?}")
            }
            _ => Ok(()),
        }
    }

    fn count(&mut self, row: Row, has_passed: bool, run: &mut Run) {
        self.counts = [self.counts[0] + 1, self.counts[1] + u64::from(has_passed)];
        self.window.clear();
        run.rows.push(row);
    }

    /// The device's verdict stands. Its pairs only add to a failure.
    fn verdict(&self, test: &TestRecord, memory: u64, notes: &mut Vec<String>) -> Verdict {
        let snr = test.gate().map(|gate| {
            let (figure, limit) = (gate.figure(), gate.gate().limit());
            format!("; SNR {figure:.2} dB, for a limit of {limit}")
        });
        let snr = snr.unwrap_or_default();
        let reason = match test.check() {
            Ok(()) => {
                return Verdict::Passed(format!(
                    "{} pairs under {}{snr}",
                    test.pairs, test.tolerance
                ));
            }
            Err(failure) if failure.mismatch().is_some() => format!("{failure}{snr}"),
            Err(failure) => failure.to_string(),
        };
        match self.diagnose(test, memory) {
            Ok(Some((mut compared, sent))) => {
                if (sent.len() as u64) < test.pairs || compared.outcome.passed() {
                    (compared.objections).push(format!(
                        "{reason}; the other figures are of only the pairs {sent:?}"
                    ));
                }
                return Verdict::Compared(Box::new(compared));
            }
            Ok(None) => {}
            Err(error) => notes.push(format!("the pairs of a test were not diagnosed: {error}")),
        }
        Verdict::Failed(reason)
    }

    /// The outcome is that of whole arrays in which all but the window is masked out, so that it has their indices.
    fn diagnose(&self, test: &TestRecord, memory: u64) -> Result<Option<(Compared, Range<usize>)>> {
        let Some(&([start, _], _, scales)) = self.window.first() else {
            return Ok(None);
        };
        let (types, len) = (test.types(), test.pairs as usize);
        let widths = types.map(|it| it.dtype.bits().div_ceil(8) as usize);
        let size = test.pairs.saturating_mul((widths[0] + widths[1]) as u64);
        ensure!(size <= memory, "its arrays are larger than --memory");
        let (mut sides, mut mask) = (
            widths.map(|width| vec![0; len * width]),
            vec![0; len.div_ceil(8)],
        );
        let mut sent = start as usize..start as usize;
        for &([from, to], ref elements, _) in &self.window {
            let follows = from == sent.end as u64 && from < to && to <= test.pairs;
            ensure!(follows, "they do not follow one another within it");
            for ((side, elements), width) in sides.iter_mut().zip(elements).zip(widths) {
                let place = &mut side[from as usize * width..to as usize * width];
                place.copy_from_slice(elements.get(..place.len()).context("they overrun a line")?);
            }
            sent.end = to as usize;
        }
        sent.clone().for_each(|at| mask[at / 8] |= 1 << (at % 8));
        let arrays = |range: &Range<usize>, mask_bits| {
            let side = |side: usize| {
                let bytes = &sides[side][range.start * widths[side]..range.end * widths[side]];
                array(types[side], bytes, range.len(), scales[side])
            };
            let sides = vec![side(0)?, side(1)?];
            anyhow::Ok(Arrays {
                sides,
                mask_bits,
                ..Arrays::default()
            })
        };
        let mut rules = Rules::new(test.tolerance);
        rules.wants_norms = true;
        test.gate().inspect(|it| rules.set_gate(it.gate()));
        let outcome = arrays(&(0..len), Some(&mask[..]))?.outcome(&rules)?;
        let findings = Some(arrays(&sent, None)?.findings(&rules, &outcome, &[sent.start])?);
        Ok(Some((
            Compared {
                outcome,
                findings,
                objections: Vec::new(),
            },
            sent,
        )))
    }
}

fn array(of: ValueType, bytes: &[u8], len: usize, scale: f64) -> Result<Array<Operand<'_>>> {
    let elements = Operand::new(of.dtype, bytes, Layout::new(&[len]).unpacked())?;
    let scaling = of.is_scaled.then(|| Scaling {
        scales: Factors::Same(scale as f32),
        block: Vec::new(),
        zero_points: Factors::Same(0),
        tensor_scale: None,
    });
    Ok(Array { elements, scaling })
}
