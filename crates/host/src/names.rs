//! Pairing by name: which tensors a run has, in what order, and which of them a glob stands for.

use std::collections::{HashMap, HashSet};
use wildmatch::WildMatch;

/// Each name that the expected or the actual side has.
pub struct Names(HashSet<String>);

impl Names {
    pub fn of<T>([expected, actual]: [&HashMap<String, T>; 2]) -> Self {
        Self(expected.keys().chain(actual.keys()).cloned().collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// The order of their rows: first those that are `listed`, and then the rest in the natural order.
    pub fn in_order(&self, listed: &[String]) -> Vec<String> {
        let mut places = HashMap::new();
        for (place, name) in listed.iter().enumerate() {
            places.entry(name).or_insert(place);
        }
        let mut names = Vec::from_iter(self.0.iter().cloned());
        names.sort_by(|left, right| natord::compare(left, right).then(left.cmp(right)));
        names.sort_by_cached_key(|name| places.get(name).copied().unwrap_or(usize::MAX));
        names
    }

    /// A glob that is also a tensor's very name stands for that one alone.
    pub fn matcher<'a>(&self, glob: &'a str) -> impl Fn(&str) -> bool + use<'a> {
        let pattern = (!self.contains(glob)).then(|| WildMatch::new(glob));
        move |name| pattern.as_ref().map_or(name == glob, |it| it.matches(name))
    }

    pub fn has_match(&self, glob: &str) -> bool {
        let matches = self.matcher(glob);
        self.0.iter().any(|name| matches(name))
    }
}
