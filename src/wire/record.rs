//! The records of a run of tests. A test's has the figures of its verdict, which is worked out again from those.

use super::fields::{Field, Reader, Types, Writer, record};
use super::report_rules::is_value;
use super::{Inconsistent, Kind, Payload, Wire, require};
use crate::format::{Formats, ValueType};
use crate::outcome::{Context, Defect, Entry, Error, GateVerdict};
use crate::rule::{Figure, Flag, Gate, Tolerance};
use crate::simd::with_default_floats;

/// The bytes of a name, of a cause, or of one side's elements in a record. Zeros fill the rest.
pub(super) type Text = [u8; 64];

/// A line of a [`Log`](super::Log), whose binary form is that of `(u64, Record)`: its number from 0, and this.
/// Only a whole run of them is a verdict, and `ulpcmp --log` gives that.
#[derive(Clone, Copy, Debug)]
pub enum Record {
    /// The run starts.
    Opening,
    /// Pairs of the next test: their range, each side's elements (little-endian and unpacked), and their scales.
    Pairs([u64; 2], Text, Text, [f64; 2]),
    /// A test's name, and what it found.
    Test(Text, TestRecord),
    /// A test's name, and why it was refused.
    Refusal(Text, Text),
    /// The run ends: the number of its tests, and of those that passed.
    Closing([u64; 2]),
}

/// The rules of one test, and what it found.
#[derive(Clone, Copy, Debug)]
pub struct TestRecord {
    pub(super) formats: Formats,
    /// The rule for each pair.
    pub tolerance: Tolerance,
    /// The number of pairs.
    pub pairs: u64,
    pub(super) first: Option<Entry>,
    pub(super) min_snr_db: Option<f64>,
    pub(super) snr: Figure,
    pub(super) huge_values: u64,
}

record!(Entry: pair, second);
record!(Figure: value, non_finite_failures);
record!(TestRecord: formats, tolerance, pairs, first, min_snr_db, snr, huge_values);

impl Field for Formats {
    fn write(&self, out: &mut Writer) {
        out.put(&Types(self.types()));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        Ok(Self::of_types(from.get::<Types>()?.0))
    }
}

impl TestRecord {
    /// The whole verdict.
    ///
    /// # Errors
    ///
    /// The first pair that failed, or else the gate.
    pub fn check(&self) -> Result<(), Error> {
        let context = Context {
            formats: self.formats,
            saturating: self.tolerance.has(Flag::Saturating),
            shape: None,
        };
        match self.first.map(|first| context.mismatch(first)) {
            Some(first) => Err(Error::Mismatch { first }),
            None => self.gate().map_or(Ok(()), |gate| gate.check()),
        }
    }

    /// The verdict of the gate on the SNR, if there is one.
    pub fn gate(&self) -> Option<GateVerdict> {
        let mut verdict = GateVerdict::new(Gate::MinSnrDb(self.min_snr_db?), None);
        verdict.huge_values = self.huge_values;
        with_default_floats(|| verdict.add(0, self.snr));
        Some(verdict)
    }

    /// The expected type, and the actual one.
    pub fn types(&self) -> [ValueType; 2] {
        self.formats.types()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.tolerance.validate(&self.formats)?;
        let gate = self.min_snr_db.map(Gate::MinSnrDb);
        with_default_floats(|| gate.map_or(Ok(()), Gate::validate))?;
        Error::require(self.pairs > 0, "a test must have pairs")
    }
}

impl Wire for (u64, Record) {}

impl Payload for (u64, Record) {
    const KIND: Kind = Kind::Record;

    fn write(&self, out: &mut Writer) -> Result<(), Error> {
        macro_rules! put {
            ($($field:expr),*) => {{ $(out.put($field);)* }};
        }
        out.version = 2;
        out.put(&self.0);
        match &self.1 {
            Record::Opening => put!(&0u8),
            Record::Pairs(range, e, a, scales) => put!(&1u8, range, e, a, scales),
            Record::Test(name, test) => put!(&2u8, name, test),
            Record::Refusal(name, cause) => put!(&3u8, name, cause),
            Record::Closing(counts) => put!(&4u8, counts),
        }
        Ok(())
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let number = from.get()?;
        let record = match from.get::<u8>()? {
            0 => Record::Opening,
            1 => Record::Pairs(from.get()?, from.get()?, from.get()?, from.get()?),
            2 => Record::Test(from.get()?, from.get()?),
            3 => Record::Refusal(from.get()?, from.get()?),
            4 => Record::Closing(from.get()?),
            _ => return Err(Inconsistent("the kind of record must be a known one")),
        };
        if let Record::Test(_, test) = record {
            let is_pair = |first: Entry| first.bits().sides(&test.formats).iter().all(is_value);
            let is_valid = test.validate().is_ok() && test.first.is_none_or(is_pair);
            require(is_valid, "a test has pairs of its types, and valid rules")?;
        }
        Ok((number, record))
    }
}
