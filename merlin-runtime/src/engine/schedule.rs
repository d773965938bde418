//! When the directives of a plan start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::FxHashMap;

use crate::plan::Start;

/// A directive whose arguments have been instantiated.
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) directive_type: u32,
    pub(crate) arguments: Box<dyn AnyValue>,
    pub(crate) start: Start,
}

/// A start time, then the id that breaks ties whatever the order of the plan, then the entry.
type Timed = (Duration, i64, u32);

#[derive(Default)]
pub(crate) struct Schedule {
    pub(crate) entries: Vec<Entry>,
    /// Those whose time is known beforehand, sorted. They never enter a heap.
    timed: Vec<Timed>,
    cursor: usize,
    /// For an entry, those anchored to its end, with their offsets.
    dependants: FxHashMap<u32, Vec<(u32, Duration)>>,
    /// Those whose anchor has ended.
    released: BinaryHeap<Reverse<Timed>>,
    /// The entries that start in the coming round, the one after and the one after that.
    pub(super) due: Vec<u32>,
    soon: [Vec<u32>; 2],
}

impl Schedule {
    pub(crate) fn new(entries: Vec<Entry>) -> Self {
        let mut schedule = Self::default();
        for (index, entry) in (0..).zip(&entries) {
            match entry.start {
                Start::At(time) if time < Duration::ZERO => {}
                Start::At(time) => schedule.timed.push((time, entry.id, index)),
                Start::AfterEnd { anchor, offset } => {
                    schedule.dependants.entry(anchor as u32).or_default().push((index, offset));
                }
            }
        }
        schedule.timed.sort_unstable();
        Self { entries, ..schedule }
    }

    /// The next instant at which a directive starts, or [`Duration::MAX`].
    #[inline]
    pub(super) fn next(&self) -> Duration {
        let timed = self.timed.get(self.cursor).map_or(Duration::MAX, |timed| timed.0);
        self.released.peek().map_or(timed, |released| timed.min(released.0.0))
    }

    /// Makes the directives of this instant due.
    #[inline]
    pub(super) fn release(&mut self, now: Duration) {
        if self.next() > now {
            return;
        }
        while let Some(&(_, _, entry)) = self.timed.get(self.cursor).filter(|timed| timed.0 <= now)
        {
            self.due.push(entry);
            self.cursor += 1;
        }
        while let Some(&Reverse((_, _, entry))) =
            self.released.peek().filter(|released| released.0.0 <= now)
        {
            self.due.push(entry);
            self.released.pop();
        }
    }

    #[inline]
    pub(super) fn has_rounds_left(&self) -> bool {
        !(self.due.is_empty() && self.soon[0].is_empty())
    }

    #[inline]
    pub(super) fn end_round(&mut self) {
        self.due.clear();
        if !(self.soon[0].is_empty() && self.soon[1].is_empty()) {
            mem::swap(&mut self.due, &mut self.soon[0]);
            self.soon.swap(0, 1);
            self.due.sort_unstable_by_key(|&entry| self.entries[entry as usize].id);
        }
    }

    /// Releases what is anchored to the end of a directive.
    pub(super) fn ended(&mut self, anchor: u32, now: Duration) {
        for &(entry, offset) in self.dependants.get(&anchor).into_iter().flatten() {
            if offset == Duration::ZERO {
                self.soon[1].push(entry);
            } else {
                self.released.push(Reverse((
                    now.saturating_add(offset),
                    self.entries[entry as usize].id,
                    entry,
                )));
            }
        }
    }
}
