//! The days that have been worked out, as far as there is room for them.

use std::collections::BTreeMap;

use super::Entries;
use crate::time::Micros;

/// This is a few megabytes, and holds the passes of a low orbiter for twenty years.
const MOST_ENTRIES: usize = 200_000;

pub(super) struct Shelf<T> {
    /// Each is under the date at which it starts.
    days: BTreeMap<Micros, Entries<T>>,
    entries: usize,
}

impl<T> Shelf<T> {
    pub(super) fn new() -> Self {
        Self { days: BTreeMap::new(), entries: 0 }
    }

    pub(super) fn take(&mut self, start: Micros) -> Option<Entries<T>> {
        self.days.remove(&start).inspect(|day| self.entries -= day.len())
    }

    /// The days that lie furthest from this one give way to it.
    pub(super) fn put(&mut self, start: Micros, day: Entries<T>) {
        self.entries += day.len();
        while self.entries > MOST_ENTRIES {
            let ends = self.days.keys().take(1).chain(self.days.keys().next_back());
            let Some(&furthest) = ends.max_by_key(|other| other.abs_diff(start)) else { break };
            self.take(furthest);
        }
        self.days.insert(start, day);
    }
}
