//! A short list without a heap, and without a way to panic.

/// Up to `N` items. Any more are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Few<T, const N: usize> {
    items: [Option<T>; N],
    len: usize,
}

impl<T: Copy, const N: usize> Few<T, N> {
    pub fn new() -> Self {
        Self {
            items: [None; N],
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, place: usize) -> Option<T> {
        *self.items.get(place)?
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.items.iter().map_while(|item| *item)
    }

    pub fn push(&mut self, item: T) {
        if let Some(slot) = self.items.get_mut(self.len) {
            *slot = Some(item);
            self.len += 1;
        }
    }

    /// Keeps the `N` items with the least keys in order. Of equal ones, the earlier comes first.
    pub fn insert_by<K: PartialOrd>(&mut self, item: T, key: impl Fn(&T) -> K) {
        let own = key(&item);
        let place = self.iter().take_while(|other| key(other) <= own).count();
        let slots = self.items.iter_mut().take(self.len + 1).skip(place);
        let mut moved = Some(item);
        slots.for_each(|slot| core::mem::swap(slot, &mut moved));
        self.len = N.min(self.len + 1);
    }
}

impl<T: Copy, const N: usize> Extend<T> for Few<T, N> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}
