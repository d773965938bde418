//! When the directives of a plan start.

mod editing;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::mem;
use std::ops::{Index, IndexMut};

use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::FxHashMap;

use crate::ids::EntryId;

/// When a directive starts, with every start anchor on the way added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// At this time. If it is negative, the directive lies before the run and does not start.
    At(Duration),
    /// After another directive has ended.
    AfterEnd {
        /// That directive.
        anchor: EntryId,
        /// How long after. It is never negative.
        offset: Duration,
    },
    /// Not at all.
    Never,
}

/// A directive whose arguments have been instantiated.
pub struct Entry {
    /// The directive's id.
    pub id: i64,
    /// The place of its type among the model's.
    pub directive_type: u32,
    /// The activity itself.
    pub arguments: Box<dyn AnyValue>,
    /// When it starts.
    pub start: Start,
    /// When its span ended, if it has.
    pub end: Option<Duration>,
    /// Whether it starts two rounds into its instant, as what directly follows an end does.
    pub follows_an_end: bool,
    /// Whether it came with a saved state from an earlier plan, and is not in this one.
    pub carried: bool,
    /// This tells it from the directives of earlier plans that had its id.
    pub generation: u32,
}

impl Entry {
    /// An entry of the plan itself, which has not run.
    pub fn new(id: i64, directive_type: u32, arguments: Box<dyn AnyValue>, start: Start) -> Self {
        Self {
            id,
            directive_type,
            arguments,
            start,
            end: None,
            follows_an_end: false,
            carried: false,
            generation: 0,
        }
    }

    /// An entry that holds a place and never starts.
    pub fn idle(id: i64) -> Self {
        Self::new(id, 0, Box::new(()), Start::Never)
    }

    /// Its id, unless it came from an earlier plan.
    pub fn id_in_plan(&self) -> Option<i64> {
        (!self.carried).then_some(self.id)
    }
}

/// An entry whose start time is known. The id breaks ties, whatever the order of the plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Timed {
    time: Duration,
    id: i64,
    entry: EntryId,
}

/// The directives of a run, and which of them are still to start.
#[derive(Default)]
pub struct Schedule {
    entries: Vec<Entry>,
    /// Those whose time is known beforehand, sorted. They never enter a heap.
    timed: Vec<Timed>,
    cursor: usize,
    /// In a schedule that is edited, all known times are here and `timed` holds only the next few.
    calendar: Option<BTreeSet<Timed>>,
    /// The time from which the engine last went on.
    rewound_to: Duration,
    /// The earliest time in `timed` and `released`, which every instant asks for.
    next: Duration,
    /// For an entry, those that are anchored to its end.
    dependants: FxHashMap<EntryId, Vec<EntryId>>,
    /// Those that lie before the run or never start.
    unscheduled: BTreeSet<EntryId>,
    /// Those whose anchor has ended since `rewound_to`.
    released: BinaryHeap<Reverse<Timed>>,
    /// Those that have ended in this run, in that order.
    ends: Vec<EntryId>,
    /// Whether the engine is on a detour, whose ends are not kept.
    is_detour: bool,
    /// The entries that start in the coming round, of which the first `begun` have.
    due: Vec<EntryId>,
    begun: usize,
    /// The entries that start in the two rounds after that.
    soon: [Vec<EntryId>; 2],
}

impl Index<EntryId> for Schedule {
    type Output = Entry;

    fn index(&self, entry: EntryId) -> &Entry {
        &self.entries[entry.index()]
    }
}

impl IndexMut<EntryId> for Schedule {
    fn index_mut(&mut self, entry: EntryId) -> &mut Entry {
        &mut self.entries[entry.index()]
    }
}

impl Schedule {
    /// Sorts the entries by when they start.
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut schedule = Self { timed: Vec::with_capacity(entries.len()), ..Self::default() };
        for (index, &Entry { id, start, .. }) in entries.iter().enumerate() {
            let entry = EntryId::new(index);
            match start {
                Start::At(time) if time >= Duration::ZERO => {
                    schedule.timed.push(Timed { time, id, entry });
                }
                Start::AfterEnd { anchor, .. } => {
                    schedule.dependants.entry(anchor).or_default().push(entry);
                }
                Start::At(_) | Start::Never => _ = schedule.unscheduled.insert(entry),
            }
        }
        schedule.entries = entries;
        schedule.timed.sort_unstable();
        schedule.find_next();
        schedule
    }

    /// All the entries, in the order of their ids in the schedule.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// When a directive starts, as far as the run so far tells.
    pub fn time_of(&self, start: Start) -> Option<Duration> {
        match start {
            Start::At(time) => (time >= Duration::ZERO).then_some(time),
            Start::AfterEnd { anchor, offset } => Some(self[anchor].end?.saturating_add(offset)),
            Start::Never => None,
        }
    }

    /// The entries that are anchored to the end of this one.
    pub fn dependants(&self, anchor: EntryId) -> &[EntryId] {
        self.dependants.get(&anchor).map_or(&[], Vec::as_slice)
    }

    /// The entries that have not started, leaving out those that wait for an anchor to end.
    pub fn unstarted(&self) -> impl Iterator<Item = EntryId> {
        let released = self.released.iter().map(|released| released.0);
        let later = self.timed.last().into_iter().flat_map(|&last| self.calendar_after(last));
        let timed = self.timed[self.cursor..].iter().copied().chain(later).chain(released);
        let this_instant = self.due[self.begun..].iter().chain(self.soon.iter().flatten());
        timed.map(|timed| timed.entry).chain(this_instant.chain(&self.unscheduled).copied())
    }

    fn timed(&self, entry: EntryId) -> Option<Timed> {
        Some(Timed { time: self.time_of(self[entry].start)?, id: self[entry].id, entry })
    }

    /// The next instant at which a directive starts, or [`Duration::MAX`].
    #[inline]
    pub(crate) fn next(&self) -> Duration {
        self.next
    }

    fn find_next(&mut self) {
        let timed = self.timed.get(self.cursor).map_or(Duration::MAX, |timed| timed.time);
        self.next = self.released.peek().map_or(timed, |released| timed.min(released.0.time));
    }

    /// Makes the directives of this instant due.
    #[inline]
    pub(crate) fn release(&mut self, now: Duration) {
        if self.next > now {
            return;
        }
        let mut any_is_anchored = false;
        while let Some(&timed) = self.timed.get(self.cursor).filter(|timed| timed.time <= now) {
            let entry = &self.entries[timed.entry.index()];
            any_is_anchored |= matches!(entry.start, Start::AfterEnd { .. });
            if entry.follows_an_end { &mut self.soon[1] } else { &mut self.due }.push(timed.entry);
            self.cursor += 1;
            if self.cursor == self.timed.len() && self.calendar.is_some() {
                self.take_from_calendar(timed);
            }
        }
        while let Some(&Reverse(timed)) = self.released.peek().filter(|it| it.0.time <= now) {
            self.due.push(timed.entry);
            self.released.pop();
            any_is_anchored = true;
        }
        if any_is_anchored {
            // The order must not depend on whether an anchor ended before the last checkpoint.
            self.due.sort_unstable_by_key(|entry| {
                let entry = &self.entries[entry.index()];
                (matches!(entry.start, Start::AfterEnd { .. }), entry.id)
            });
        }
        self.find_next();
    }

    /// How many directives start in the coming round.
    #[inline]
    pub(crate) fn due_count(&self) -> usize {
        self.due.len()
    }

    /// The next of them, which from now on counts as started.
    #[inline]
    pub(crate) fn begin_next(&mut self) -> EntryId {
        self.begun += 1;
        self.due[self.begun - 1]
    }

    #[inline]
    pub(crate) fn has_rounds_left(&self) -> bool {
        !(self.due.is_empty() && self.soon[0].is_empty() && self.soon[1].is_empty())
    }

    #[inline]
    pub(crate) fn end_round(&mut self) {
        self.due.clear();
        self.begun = 0;
        if !(self.soon[0].is_empty() && self.soon[1].is_empty()) {
            mem::swap(&mut self.due, &mut self.soon[0]);
            self.soon.swap(0, 1);
            self.due.sort_unstable_by_key(|entry| self.entries[entry.index()].id);
        }
    }

    /// Releases what is anchored to the end of a directive.
    pub(crate) fn ended(&mut self, anchor: EntryId, now: Duration) {
        if !self.is_detour {
            self[anchor].end = Some(now);
            self.ends.push(anchor);
        }
        for &entry in self.dependants.get(&anchor).into_iter().flatten() {
            let Entry { id, start: Start::AfterEnd { offset, .. }, .. } =
                self.entries[entry.index()]
            else {
                unreachable!("a dependant is anchored to an end")
            };
            let timed = Timed { time: now.saturating_add(offset), id, entry };
            if offset == Duration::ZERO {
                self.soon[1].push(entry);
            } else {
                self.released.push(Reverse(timed));
                self.next = self.next.min(timed.time);
            }
            if let Some(calendar) = self.calendar.as_mut().filter(|_| !self.is_detour) {
                calendar.insert(timed);
            }
        }
    }
}
