//! A short list without a heap, and without a way to panic.

use core::fmt;
use core::ops::Deref;

/// Up to `N` values of a [`Cause`](crate::Cause), which read as a slice.
#[derive(Clone, Copy, PartialEq)]
pub struct List<T, const N: usize> {
    items: [T; N],
    len: u8,
}

impl<T: Copy, const N: usize> List<T, N> {
    /// The unused room holds `blank`.
    pub(super) fn empty(blank: T) -> Self {
        let items = [blank; N];
        Self { items, len: 0 }
    }

    /// Whatever does not fit is dropped.
    pub(super) fn of(items: impl IntoIterator<Item = T>) -> Self
    where
        T: Default,
    {
        let mut list = Self::empty(T::default());
        list.add(items);
        list
    }

    pub(super) fn add(&mut self, items: impl IntoIterator<Item = T>) {
        for (slot, item) in self.items.iter_mut().skip(self.len.into()).zip(items) {
            (*slot, self.len) = (item, self.len + 1);
        }
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().take(self.len.into())
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items.get(..self.len.into()).unwrap_or_default()
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for List<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
