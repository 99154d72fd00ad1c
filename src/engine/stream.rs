//! What the accumulators share: counting pairs, and remembering a refusal.

use crate::error::Error;

/// The state `S` of a stream, or the error that ended it.
#[derive(Clone, Debug)]
pub(crate) struct Stream<S>(Result<Open<S>, Error>);

#[derive(Clone, Debug)]
struct Open<S> {
    state: S,
    received: u64,
    declared: Option<u64>,
    /// Set during a step, and so left set if a caller's predicate panics halfway through one.
    is_mid_step: bool,
}

impl<S> Stream<S> {
    #[inline]
    pub(super) fn new(state: S) -> Self {
        Self(Ok(Open {
            state,
            received: 0,
            declared: None,
            is_mid_step: false,
        }))
    }

    #[inline]
    fn open(&self) -> Result<&Open<S>, Error> {
        match &self.0 {
            Ok(open) if open.is_mid_step => Err(Error::Interrupted {}),
            Ok(open) => Ok(open),
            Err(error) => Err(error.clone()),
        }
    }

    /// Takes one step. An error from it ends the stream for good.
    #[inline]
    fn step(&mut self, step: impl FnOnce(&mut Open<S>) -> Result<(), Error>) -> Result<(), Error> {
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
    pub(super) fn configure(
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
        let _ = self.step(|open| {
            if open.received == 0 {
                change(open)
            } else {
                Err(Error::SettingsDiffer { setting })
            }
        });
    }

    #[inline]
    pub fn declare(&mut self, len: u64) {
        self.before_pairs("total_len", |open| {
            open.declared = Some(len);
            Ok(())
        });
    }

    /// Adds `len` pairs. `add` is given the index of the first.
    #[inline]
    pub(super) fn extend(
        &mut self,
        len: u64,
        add: impl FnOnce(&mut S, u64) -> Result<(), Error>,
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
            add(&mut open.state, first_index)?;
            open.received = received;
            Ok(())
        })
    }

    /// Adds the part that follows. `join` is given its state and the index of its first pair.
    #[inline]
    pub(super) fn merge(
        &mut self,
        later: &Self,
        join: impl FnOnce(&mut S, &S, u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let later = match later.open() {
            Ok(later) => later,
            Err(error) => return self.step(|_| Err(error)),
        };
        self.step(|open| {
            require_same(
                "total_len",
                &open.declared,
                &later.declared.or(open.declared),
            )
        })?;
        self.extend(later.received, |state, offset| {
            join(state, &later.state, offset)
        })
    }

    /// The state, if no call was refused and no pair is missing.
    #[inline]
    pub fn complete(&self) -> Result<&S, Error> {
        let open = self.open()?;
        match open.declared {
            Some(declared) if declared != open.received => Err(Error::StreamLength {
                declared,
                received: open.received,
            }),
            _ => Ok(&open.state),
        }
    }
}

pub(super) fn require_same<T: PartialEq>(
    setting: &'static str,
    ours: &T,
    theirs: &T,
) -> Result<(), Error> {
    if ours == theirs {
        Ok(())
    } else {
        Err(Error::SettingsDiffer { setting })
    }
}
