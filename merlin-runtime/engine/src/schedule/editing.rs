//! Changing a schedule and going back in it, at a cost that does not grow with its length.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Bound::{Excluded, Unbounded};

use merlin_core::time::Duration;

use super::{Entry, EntryId, Schedule, Start, Timed};

/// How many entries are taken from the calendar at a time. One search serves them all.
const LOOK_AHEAD: usize = 32;

impl Schedule {
    /// Adds a place for an entry.
    pub fn push_idle(&mut self, id: i64) -> EntryId {
        let entry = EntryId::new(self.entries.len());
        self.entries.push(Entry::idle(id));
        self.unscheduled.insert(entry);
        entry
    }

    /// Gives an entry another id and start. The engine must then go back to a snapshot.
    pub fn reschedule(&mut self, entry: EntryId, id: i64, start: Start) {
        self.withdraw(entry);
        (self[entry].id, self[entry].start) = (id, start);
        match (start, self.timed(entry)) {
            (Start::AfterEnd { anchor, .. }, _) => {
                self.dependants.entry(anchor).or_default().push(entry);
            }
            (_, None) => _ = self.unscheduled.insert(entry),
            (_, Some(_)) => {}
        }
        if let Some(timed) = self.timed(entry) {
            self.calendar().insert(timed);
        }
    }

    /// Takes an entry out of the schedule. Its place can be used again.
    pub fn withdraw(&mut self, entry: EntryId) {
        let timed = self.timed(entry);
        let calendar = self.calendar();
        if let Some(timed) = timed {
            calendar.remove(&timed);
        }
        self.unscheduled.remove(&entry);
        if let Start::AfterEnd { anchor, .. } = mem::replace(&mut self[entry].start, Start::Never) {
            let dependants = self.dependants.get_mut(&anchor).expect("an anchor lists them");
            // The latest is the likeliest to go, so the search starts from the back.
            let place = dependants.iter().rposition(|other| *other == entry);
            dependants.remove(place.expect("an anchor lists its dependants"));
            if dependants.is_empty() {
                self.dependants.remove(&anchor);
            }
        }
    }

    /// Forgets what ended at `time` or later. The ends from here on take its place.
    pub fn forget_ends_from(&mut self, time: Duration) {
        self.is_detour = false;
        while let Some(&anchor) = self.ends.last().filter(|last| self[**last].end >= Some(time)) {
            let dependants = self.dependants(anchor).iter();
            let released: Vec<_> = dependants.filter_map(|entry| self.timed(*entry)).collect();
            for timed in released {
                self.calendar().remove(&timed);
            }
            self[anchor].end = None;
            self.ends.pop();
        }
    }

    /// Keeps the ends as they are, whatever is run until the next
    /// [`forget_ends_from`](Self::forget_ends_from).
    pub fn begin_detour(&mut self) {
        self.is_detour = true;
    }

    /// Goes on from just before `time`.
    pub(crate) fn rewind(&mut self, time: Duration) {
        self.rewound_to = time;
        (self.due, self.begun, self.soon) = Default::default();
        self.released.clear();
        if self.calendar.is_none() && self.dependants.is_empty() {
            self.cursor = self.timed.partition_point(|timed| timed.time < time);
        } else {
            self.calendar();
            let just_before = time - Duration::MICROSECOND;
            let last =
                Timed { time: just_before, id: i64::MAX, entry: EntryId::new(u32::MAX as usize) };
            self.take_from_calendar(last);
        }
        self.find_next();
    }

    /// The calendar is made on first use, since an ordinary run is quicker with a sorted list.
    fn calendar(&mut self) -> &mut BTreeSet<Timed> {
        if self.calendar.is_none() {
            let anchored = self.dependants.values().flatten();
            let anchored = anchored.filter_map(|entry| self.timed(*entry));
            self.calendar = Some(self.timed.iter().copied().chain(anchored).collect());
            (self.timed, self.cursor) = (Vec::new(), 0);
        }
        self.calendar.get_or_insert_default()
    }

    pub(super) fn take_from_calendar(&mut self, after: Timed) {
        let mut next = mem::take(&mut self.timed);
        next.clear();
        next.extend(self.calendar_after(after).take(LOOK_AHEAD));
        (self.timed, self.cursor) = (next, 0);
    }

    /// An anchor that ends after the point to which the engine went back may now end at another
    /// time, so it releases its dependants itself.
    pub(super) fn calendar_after(&self, last: Timed) -> impl Iterator<Item = Timed> {
        let later =
            self.calendar.iter().flat_map(move |all| all.range((Excluded(last), Unbounded)));
        later.copied().filter(|timed| match self[timed.entry].start {
            Start::AfterEnd { anchor, .. } => {
                self[anchor].end.is_some_and(|end| end < self.rewound_to)
            }
            _ => true,
        })
    }
}
