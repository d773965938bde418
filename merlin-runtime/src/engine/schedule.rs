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
    /// When its span ended, if it has.
    pub(crate) end: Option<Duration>,
    /// Whether it came with a saved state from an earlier plan, and is not in this one.
    pub(crate) carried: bool,
    /// Tells it from the directives of earlier plans that had its id.
    pub(crate) generation: u32,
}

impl Entry {
    /// A start that never comes.
    pub(crate) const NEVER: Start = Start::At(Duration::from_micros(-1));

    pub(crate) fn new(
        id: i64,
        (directive_type, arguments): (u32, Box<dyn AnyValue>),
        start: Start,
    ) -> Self {
        Self { id, directive_type, arguments, start, end: None, carried: false, generation: 0 }
    }

    pub(crate) fn id_in_plan(&self) -> Option<i64> {
        (!self.carried).then_some(self.id)
    }
}

/// A start time, then the id that breaks ties whatever the order of the plan, then the entry.
type Timed = (Duration, i64, u32);

#[derive(Default)]
pub(crate) struct Schedule {
    pub(crate) entries: Vec<Entry>,
    /// Those whose time is known beforehand, sorted. They never enter a heap.
    timed: Vec<Timed>,
    cursor: usize,
    /// The earliest time in `timed` and `released`, which every instant asks for.
    next: Duration,
    /// For an entry, those anchored to its end, with their offsets.
    dependants: FxHashMap<u32, Vec<(u32, Duration)>>,
    /// Those whose anchor has ended.
    released: BinaryHeap<Reverse<Timed>>,
    /// Those that have ended in this run, in that order.
    ends: Vec<u32>,
    /// The entries that start in the coming round, the one after and the one after that.
    pub(super) due: Vec<u32>,
    soon: [Vec<u32>; 2],
}

impl Schedule {
    pub(crate) fn new(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }

    /// Sorts the entries by when they start. It must follow any change to those times.
    pub(crate) fn index(&mut self) {
        self.timed.clear();
        self.dependants.clear();
        for (index, entry) in (0..).zip(&self.entries) {
            match entry.start {
                Start::At(time) if time < Duration::ZERO => {}
                Start::At(time) => self.timed.push((time, entry.id, index)),
                Start::AfterEnd { anchor, offset } => {
                    self.dependants.entry(anchor as u32).or_default().push((index, offset));
                }
            }
        }
        self.timed.sort_unstable();
        self.find_next();
    }

    /// Moves one entry from a fixed time to another, which is quicker than [`index`](Self::index).
    pub(crate) fn reschedule(&mut self, index: usize, time: Option<Duration>) {
        let entry = &mut self.entries[index];
        let place = |timed: &[Timed], time| timed.binary_search(&(time, entry.id, index as u32));
        if let Start::At(old) = entry.start
            && let Ok(place) = place(&self.timed, old)
        {
            self.timed.remove(place);
        }
        if let Some(time) = time.filter(|time| *time >= Duration::ZERO)
            && let Err(place) = place(&self.timed, time)
        {
            self.timed.insert(place, (time, entry.id, index as u32));
        }
        entry.start = time.map_or(Entry::NEVER, Start::At);
    }

    /// When a directive starts, as far as the run so far tells.
    pub(crate) fn time_of(&self, start: Start) -> Option<Duration> {
        match start {
            Start::At(time) => (time >= Duration::ZERO).then_some(time),
            Start::AfterEnd { anchor, offset } => {
                Some(self.entries[anchor].end?.saturating_add(offset))
            }
        }
    }

    /// Goes on from just before `time`, forgetting what ended at it or later.
    pub(super) fn rewind(&mut self, time: Duration) {
        self.cursor = self.timed.partition_point(|timed| timed.0 < time);
        while let Some(entry) =
            self.ends.pop_if(|entry| self.entries[*entry as usize].end >= Some(time))
        {
            self.entries[entry as usize].end = None;
        }
        self.due.clear();
        self.soon = Default::default();
        let anchored = self
            .dependants
            .values()
            .flatten()
            .map(|&(index, _)| (index, &self.entries[index as usize]));
        let released = anchored
            .filter_map(|(index, entry)| Some((self.time_of(entry.start)?, entry.id, index)));
        self.released = released.filter(|timed| timed.0 >= time).map(Reverse).collect();
        self.find_next();
    }

    /// The next instant at which a directive starts, or [`Duration::MAX`].
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.next
    }

    fn find_next(&mut self) {
        let timed = self.timed.get(self.cursor).map_or(Duration::MAX, |timed| timed.0);
        self.next = self.released.peek().map_or(timed, |released| timed.min(released.0.0));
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
        self.find_next();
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
        self.entries[anchor as usize].end = Some(now);
        self.ends.push(anchor);
        for &(entry, offset) in self.dependants.get(&anchor).into_iter().flatten() {
            if offset == Duration::ZERO {
                self.soon[1].push(entry);
            } else {
                self.released.push(Reverse((
                    now.saturating_add(offset),
                    self.entries[entry as usize].id,
                    entry,
                )));
                self.next = self.next.min(now.saturating_add(offset));
            }
        }
    }
}
