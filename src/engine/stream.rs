//! What the accumulators share: counting pairs, and remembering a refusal.

use crate::outcome::Error;
use crate::simd::Backend;

/// The state `S` of a stream, or the error that ended it.
#[derive(Clone, Debug)]
pub(crate) struct Stream<S>(Result<Open<S>, Error>);

#[derive(Clone, Debug)]
pub(crate) struct Open<S> {
    pub state: S,
    pub backend: Backend,
    pub received: u64,
    pub declared: Option<u64>,
    /// Whether a chunk has come, even an empty one.
    pub has_chunk: bool,
    /// Set for parts that travel, which may go on, or be merged, on any back end.
    mixes_backends: bool,
    /// Set during a step, and so left set if a caller's predicate panics halfway through one.
    is_mid_step: bool,
}

impl<S> Open<S> {
    #[inline]
    fn new(state: S, backend: Backend) -> Self {
        Self {
            state,
            backend,
            received: 0,
            declared: None,
            has_chunk: false,
            mixes_backends: false,
            is_mid_step: false,
        }
    }

    /// Whether this is known to be the stream of empty arrays, and not one that was never fed.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.received == 0 && (self.has_chunk || self.declared.is_some())
    }
}

impl<S> Stream<S> {
    #[inline]
    pub fn new(state: S, backend: Backend) -> Self {
        Self(Ok(Open::new(state, backend)))
    }

    pub fn refused(error: Error) -> Self {
        Self(Err(error))
    }

    /// One that goes on from a decoded state.
    pub fn resumed(state: S, received: u64, declared: Option<u64>, has_chunk: bool) -> Self {
        let mut open = Open::new(state, Backend::detect());
        (open.received, open.declared) = (received, declared);
        (open.has_chunk, open.mixes_backends) = (has_chunk, true);
        Self(Ok(open))
    }

    #[inline]
    pub fn open(&self) -> Result<&Open<S>, Error> {
        match &self.0 {
            Ok(open) if open.is_mid_step => Err(Error::Interrupted {}),
            Ok(open) => Ok(open),
            Err(error) => Err(error.clone()),
        }
    }

    /// Takes one step. An error from it ends the stream for good.
    #[inline]
    pub fn step(
        &mut self,
        step: impl FnOnce(&mut Open<S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let result = match &mut self.0 {
            Ok(open) if !open.is_mid_step => {
                open.is_mid_step = true;
                step(open).map(|()| open.is_mid_step = false)
            }
            _ => return self.open().map(|_| ()),
        };
        result.inspect_err(|error| self.0 = Err(error.clone()))
    }

    /// Changes a setting, which is too late once there are pairs. A refusal shows at the next call.
    #[inline]
    pub fn configure(
        &mut self,
        setting: &'static str,
        change: impl FnOnce(&mut S) -> Result<(), Error>,
    ) {
        self.before_pairs(setting, |open| change(&mut open.state));
    }

    #[inline]
    fn before_pairs(
        &mut self,
        setting: &'static str,
        change: impl FnOnce(&mut Open<S>) -> Result<(), Error>,
    ) {
        let _ = self.step(|open| match open.received {
            0 => change(open),
            _ => Err(Error::SettingsDiffer { setting }),
        });
    }

    #[inline]
    pub fn declare(&mut self, len: u64) {
        self.before_pairs("total_len", |open| {
            open.declared = Some(len);
            Ok(())
        });
    }

    pub fn set_backend(&mut self, backend: Backend) {
        let change = |open: &mut Open<S>| backend.executor().map(|_| open.backend = backend);
        match self.open() {
            Ok(open) if open.mixes_backends => _ = self.step(change),
            _ => self.before_pairs("the back end", change),
        }
    }

    /// Makes this a stream of tiles, which are to fill a shape of `len` pairs.
    pub(super) fn expect_tiles(&mut self, len: Result<u64, Error>) {
        self.before_pairs("the shape", |open| {
            let len = len?;
            open.mixes_backends = true;
            require_same("total_len", &len, open.declared.get_or_insert(len))
        });
    }

    /// Adds `len` pairs. `add` sees the stream as it was, so `received` is the index of the first.
    #[inline]
    pub fn extend(
        &mut self,
        len: u64,
        add: impl FnOnce(&mut Open<S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.step(|open| {
            let first_index = open.received;
            let received = first_index.checked_add(len).ok_or(Error::CountOverflow {
                received: first_index,
                added: len,
            })?;
            if let Some(declared) = open.declared.filter(|&declared| declared < received) {
                return Err(Error::StreamLength { declared, received });
            }
            add(open)?;
            (open.received, open.has_chunk) = (received, true);
            Ok(())
        })
    }

    /// Adds the part that follows. `join` is given its state and the index of its first pair.
    #[inline]
    pub fn merge(
        &mut self,
        later: &Self,
        join: impl FnOnce(&mut S, &S, u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let later = match later.open() {
            Ok(later) => later,
            Err(error) => return self.step(|_| Err(error)),
        };
        self.step(|open| {
            if !open.mixes_backends && !later.mixes_backends {
                require_same("the back end", &open.backend, &later.backend)?;
            }
            let declared = later.declared.or(open.declared);
            require_same("total_len", &open.declared, &declared)
        })?;
        let has_chunk = later.has_chunk || self.open()?.has_chunk;
        self.extend(later.received, |open| {
            join(&mut open.state, &later.state, open.received)
        })?;
        self.step(|open| {
            open.has_chunk = has_chunk;
            Ok(())
        })
    }

    /// The state, if no call was refused and no pair is missing.
    #[inline]
    pub fn complete(&self) -> Result<&Open<S>, Error> {
        let open = self.open()?;
        match open.declared {
            Some(declared) if declared != open.received => Err(Error::StreamLength {
                declared,
                received: open.received,
            }),
            _ => Ok(open),
        }
    }
}

pub(crate) fn require_same<T: PartialEq>(
    setting: &'static str,
    ours: &T,
    theirs: &T,
) -> Result<(), Error> {
    let differ = Error::SettingsDiffer { setting };
    (ours == theirs).then_some(()).ok_or(differ)
}
