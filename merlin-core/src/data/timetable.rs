//! Stretches of time that may overlap, indexed so that any date is looked up in logarithmic time.

use super::coverage::Micros;
use crate::auto_value_mapper;
use crate::time::Timestamp;
use crate::value::{Value, ValueMapper};

/// One of some [`Events`](super::Events).
///
/// It is under way from its start up to, but not at, its end. One of no length is under way at
/// just that instant.
#[auto_value_mapper]
pub struct Event<T: ValueMapper> {
    /// When it starts.
    pub start: Timestamp,
    /// When it ends.
    pub end: Timestamp,
    /// All else that the file says of it.
    pub data: T,
}

impl<T: ValueMapper> Event<T> {
    pub(super) fn untyped(&self) -> Event<Value> {
        Event { start: self.start, end: self.end, data: Value::of(&self.data) }
    }

    pub(super) fn first(&self) -> Micros {
        self.start.as_microsecond()
    }

    /// The first instant at which it is over.
    pub(super) fn beyond(&self) -> Micros {
        self.end.as_microsecond().max(self.first() + 1)
    }
}

pub(super) struct Timetable<T: ValueMapper> {
    /// In the order of their starts, and then of the file.
    pub(super) events: Vec<Event<T>>,
    starts: Vec<Micros>,
    /// When they are over, sorted.
    ends: Vec<Micros>,
    /// A binary tree over `events`, with its root at 1. Each node has the latest end below it.
    latest: Vec<Micros>,
}

impl<T: ValueMapper> Timetable<T> {
    pub(super) fn new(mut events: Vec<Event<T>>) -> Self {
        events.sort_by_key(|event| event.start);
        let mut ends: Vec<_> = events.iter().map(Event::beyond).collect();
        let leaves = events.len().next_power_of_two();
        let mut latest = vec![Micros::MIN; 2 * leaves];
        latest[leaves..][..ends.len()].copy_from_slice(&ends);
        for node in (1..leaves).rev() {
            latest[node] = latest[2 * node].max(latest[2 * node + 1]);
        }
        ends.sort_unstable();
        Self { starts: events.iter().map(Event::first).collect(), events, ends, latest }
    }

    /// How many start at or before `date`.
    fn started(&self, date: Micros) -> usize {
        self.starts.partition_point(|start| *start <= date)
    }

    pub(super) fn starting_at(&self, date: Micros) -> &[Event<T>] {
        &self.events[self.started(date - 1)..self.started(date)]
    }

    pub(super) fn first_after(&self, date: Micros) -> Option<&Event<T>> {
        self.events.get(self.started(date))
    }

    /// How many are under way, and when one next starts or ends.
    pub(super) fn count_at(&self, date: Micros) -> (usize, Option<Micros>) {
        let (started, ended) = (self.started(date), self.ends.partition_point(|end| *end <= date));
        let change = self.starts.get(started).into_iter().chain(self.ends.get(ended)).min();
        (started - ended, change.copied())
    }

    /// Those that are under way at any time from `first` to `last`, in order.
    pub(super) fn during(&self, first: Micros, last: Micros) -> Vec<&Event<T>> {
        let (started, mut found) = (self.started(last), Vec::new());
        let mut pending = vec![(1, 0..self.latest.len() / 2)];
        while let Some((node, below)) = pending.pop() {
            if below.start >= started || self.latest[node] <= first {
                continue;
            }
            if below.len() == 1 {
                found.push(&self.events[below.start]);
            } else {
                let middle = below.start.midpoint(below.end);
                pending
                    .extend([(2 * node + 1, middle..below.end), (2 * node, below.start..middle)]);
            }
        }
        found
    }
}
