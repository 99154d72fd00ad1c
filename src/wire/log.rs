//! A run of tests on a board, which writes its records as lines.

use super::record::{Record, TestRecord, Text};
use super::{PREFIX, Wire, line_bytes};
use crate::api::{Input, Item, PairsWith};
use crate::data::{Source, copy, take_front};
use crate::engine::{Lookup, Request, SnrSums, Stream, require_same};
use crate::format::{Formats, Typed};
use crate::outcome::{Error, Fault};
use crate::rule::{Figure, Tolerance};
use crate::simd::{Backend, with_default_floats};
use crate::walk::{Data, Job, Pass, ScanFn, Threads};

/// The longest record is that of a test with every bound and a failure.
const RECORD_BYTES: usize = 229;

const NOT_BEGUN: Error = Error::Unsupported {
    requirement: "a test must be begun before it is fed or ended",
};

type AddFn = fn(&mut SnrSums, &Job) -> Result<(), Fault>;

/// Runs tests, and writes their verdicts as lines for `ulpcmp --log`. Whatever becomes of a test is in those, so the
/// results of these calls can be dropped. `docs/embedded.md` has an example.
#[derive(Debug)]
pub struct Log<W> {
    write: W,
    window: usize,
    records: u64,
    /// The tests, and those that passed.
    counts: [u64; 2],
    /// That of the test that is yet to be ended.
    name: Option<Text>,
    test: Stream<(TestRecord, SnrSums)>,
    window_start: Option<u64>,
}

impl<W: FnMut(&str)> Log<W> {
    /// Starts a run. `write` gets a whole line at a time, with its `\n`. A test that fails also sends a `window`
    /// of so many pairs, for the host to diagnose: none for 0, and all for `usize::MAX`.
    pub fn open(write: W, window: usize) -> Self {
        let mut log = Self {
            write,
            window,
            records: 0,
            counts: [0; 2],
            name: None,
            test: Stream::refused(NOT_BEGUN),
            window_start: None,
        };
        log.send(Record::Opening);
        log
    }

    /// Holds two arrays to a tolerance and a least SNR, as [`Rules`](crate::Rules) would. A name is cut at 64 bytes.
    ///
    /// # Errors
    ///
    /// Anything but a pass. Empty arrays are refused.
    pub fn test<E: Item + Typed, A: PairsWith<E> + Typed>(
        &mut self,
        name: impl AsRef<[u8]>,
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
        tolerance: Tolerance,
        min_snr_db: Option<f64>,
    ) -> Result<(), Error> {
        let data = &Data::new(expected.erase_elements(), actual.erase_elements());
        self.begin::<E, A>(name, tolerance, min_snr_db, data.expected.len as u64);
        self.update(expected, actual);
        self.finish(Some(data))
    }

    /// Begins such a [`test`](Self::test) of a stream of `pairs`. One that is still open is refused.
    pub fn begin<E: Item + Typed, A: PairsWith<E> + Typed>(
        &mut self,
        name: impl AsRef<[u8]>,
        tolerance: Tolerance,
        min_snr_db: Option<f64>,
        pairs: u64,
    ) {
        let test = TestRecord {
            formats: Formats::of::<E, A>(),
            tolerance,
            pairs,
            first: None,
            min_snr_db,
            snr: Figure {
                value: f64::NAN,
                non_finite_failures: 0,
            },
            huge_values: 0,
        };
        self.abandon();
        self.name = Some(text(name.as_ref()));
        self.test = Stream::new((test, SnrSums::default()), Backend::detect());
        self.test.declare(pairs);
        self.test.configure("the rules", |_| test.validate());
    }

    /// Takes the stream's next pairs. A refusal shows at the [`end`](Self::end).
    pub fn update<E: Item + Typed, A: PairsWith<E> + Typed>(
        &mut self,
        expected: &(impl Input<E> + ?Sized),
        actual: &(impl Input<A> + ?Sized),
    ) {
        let data = &Data::new(expected.erase_elements(), actual.erase_elements());
        match const { Formats::of::<E, A>().are_compound() } {
            true => self.take(data, A::short_scan, SnrSums::add::<true>),
            false => self.take(data, A::short_scan, SnrSums::add::<false>),
        }
    }

    /// Refuses the test that is open for a `requirement` of your own, such as "a transfer must not time out".
    pub fn refuse(&mut self, requirement: &'static str) {
        self.name.get_or_insert([0; _]);
        _ = self.test.step(|_| Error::require(false, requirement));
    }

    /// Ends the stream's test, and writes its record.
    ///
    /// # Errors
    ///
    /// Anything but a pass.
    pub fn end(&mut self) -> Result<(), Error> {
        self.finish(None)
    }

    /// Only `whole` arrays are still there when the gate alone turns out to fail.
    fn finish(&mut self, whole: Option<&Data>) -> Result<(), Error> {
        let (test, name) = (self.figures(), self.name.take().unwrap_or([0; _]));
        if let (Some(data), Ok(test @ TestRecord { first: None, .. })) = (whole, &test) {
            test.check().err().map(|_| self.send_window(data, 0, 0));
        }
        self.send(match &test {
            Ok(test) => Record::Test(name, *test),
            Err(Error::Unsupported { requirement }) => Record::Refusal(name, text(requirement)),
            Err(refusal) => Record::Refusal(name, text(refusal.kind())),
        });
        (self.test, self.window_start) = (Stream::refused(NOT_BEGUN), None);
        self.counts[0] += 1;
        test?.check().map(|()| self.counts[1] += 1)
    }

    /// Ends the run, and tells whether it had tests and all passed. The host refuses a log that goes on after this.
    pub fn close(&mut self) -> bool {
        self.abandon();
        self.send(Record::Closing(self.counts));
        self.counts[0] > 0 && self.counts[0] == self.counts[1]
    }

    fn abandon(&mut self) {
        if self.name.is_some() {
            self.refuse("a test that is begun must be ended");
            _ = self.end();
        }
    }

    fn take(&mut self, data: &Data, scan: Lookup<ScanFn>, add: AddFn) {
        self.name.get_or_insert([0; _]);
        let mut failure = None;
        _ = self.test.extend(data.expected.len as u64, |open| {
            let (test, sums) = &mut open.state;
            require_same("the type of each side", &test.formats, &data.formats())?;
            let mut request = Request::new(data, &test.tolerance, open.backend);
            request.place_in_stream = Some(open.received);
            let (job, scan) = &request.job(scan)?;
            if test.first.is_none() {
                let position = Threads::ONE.first_failure(job, *scan, true)?;
                test.first = position.map(|it| job.entry_at(it)).transpose()?;
            }
            failure = test.first.map(|first| (open.received, first.pair.index));
            Ok(test.min_snr_db.map_or(Ok(()), |_| add(sums, job))?)
        });
        failure.map(|(start, index)| self.send_window(data, start, index));
    }

    #[inline(never)] // Its frame need not lie beneath the buffers of a line.
    fn figures(&self) -> Result<TestRecord, Error> {
        let &(mut test, ref sums) = &self.test.complete()?.state;
        if let Some(limit) = test.min_snr_db {
            (test.snr.value, test.huge_values) = with_default_floats(|| sums.figure(limit))?;
            test.snr.non_finite_failures = sums.non_finite[0];
        }
        Ok(test)
    }

    /// Sends what a chunk from `start` on has of the window around `index`. It stops at a side with several scales.
    #[inline(never)] // Its buffers need not lie beneath a scan.
    fn send_window(&mut self, data: &Data, start: u64, index: u64) -> Option<()> {
        let (window, sides) = (self.window as u64, [&data.expected, &data.actual]);
        // A quarter of it comes before the failure, or more at the end of the array. But earlier chunks are gone.
        let latest = self.test.open().ok()?.state.0.pairs.saturating_sub(window);
        let first = index.saturating_sub(window / 4).min(latest).max(start);
        let first = *self.window_start.get_or_insert(first);
        let place = |index: u64| index.saturating_sub(start).min(data.actual.len as u64) as usize;
        let mut rest = place(first)..place(first.saturating_add(window));
        let scale = |side: &Source| side.scales.map_or(Some(1.0), |scales| scales.only());
        let most =
            size_of::<Text>().checked_div(sides[0].format.width().max(sides[1].format.width()))?;
        while !rest.is_empty() {
            let (range, mut texts) = (take_front(&mut rest, most), [[0; _]; 2]);
            for (side, text) in sides.iter().zip(&mut texts) {
                let bytes = text.get_mut(..range.len() * side.format.width())?;
                side.gather(range.start, bytes).ok()?;
                if cfg!(target_endian = "big") {
                    (bytes.chunks_mut(side.format.part().width())).for_each(<[u8]>::reverse);
                }
            }
            let range = [range.start, range.end].map(|place| start + place as u64);
            let scales = [scale(sides[0])?, scale(sides[1])?];
            self.send(Record::Pairs(range, texts[0], texts[1], scales));
        }
        Some(())
    }

    /// A record that could not be encoded would leave a line that the host refuses.
    #[inline(never)]
    fn send(&mut self, record: Record) {
        let mut line = [b'\n'; PREFIX.len() + 2 * RECORD_BYTES + 1];
        let buffer = &mut [0; RECORD_BYTES];
        let bytes = (self.records, record).encode(buffer).unwrap_or_default();
        self.records += 1;
        (line.iter_mut().zip(line_bytes(bytes))).for_each(|(slot, byte)| *slot = byte);
        let line = line.split_inclusive(|&byte| byte == b'\n').next();
        (self.write)(str::from_utf8(line.unwrap_or_default()).unwrap_or_default());
    }
}

fn text(given: impl AsRef<[u8]>) -> Text {
    let mut text = [0; _];
    copy(&mut text, given.as_ref());
    text
}
