use std::fmt;
use std::ops::{Bound, Range, RangeInclusive};

use crate::time::Duration;

/// A cut in the time line, just before an instant or just after it.
///
/// Every interval, however its ends are closed, runs from one cut up to another, so the set
/// operations need no cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut {
    pub(super) time: Duration,
    pub(super) after: bool,
}

impl Cut {
    pub(super) const fn before(time: Duration) -> Self {
        Self { time, after: false }
    }

    pub(super) const fn after(time: Duration) -> Self {
        Self { time, after: true }
    }

    fn shift(self, by: Duration) -> Self {
        Self { time: self.time.saturating_add(by), ..self }
    }
}

/// A stretch of time whose ends are each open or closed. It may be one instant, or empty.
///
/// ```
/// use merlin_core::constraints::Interval;
/// use merlin_core::time::TimeUnits;
///
/// let warm_up = Interval::from(0.minutes()..5.minutes());
/// let imaging = Interval::from(5.minutes()..=9.minutes());
/// assert!(warm_up.intersection(imaging).is_empty());
/// assert!(imaging.contains(9.minutes()));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Interval {
    pub(super) from: Cut,
    pub(super) to: Cut,
}

impl Interval {
    pub(super) const ALWAYS: Self =
        Self { from: Cut::before(Duration::from_micros(-i64::MAX)), to: Cut::after(Duration::MAX) };

    /// The times between two bounds.
    pub fn new(start: Bound<Duration>, end: Bound<Duration>) -> Self {
        let from = match start {
            Bound::Included(time) => Cut::before(time),
            Bound::Excluded(time) => Cut::after(time),
            Bound::Unbounded => Self::ALWAYS.from,
        };
        let to = match end {
            Bound::Included(time) => Cut::after(time),
            Bound::Excluded(time) => Cut::before(time),
            Bound::Unbounded => Self::ALWAYS.to,
        };
        Self { from, to }
    }

    /// Where it begins.
    pub fn start(self) -> Duration {
        self.from.time
    }

    /// Where it ends.
    pub fn end(self) -> Duration {
        self.to.time
    }

    /// Whether the instant at its start belongs to it.
    pub fn includes_start(self) -> bool {
        !self.from.after
    }

    /// Whether the instant at its end belongs to it.
    pub fn includes_end(self) -> bool {
        self.to.after
    }

    /// Its length, which is zero for an instant.
    pub fn duration(self) -> Duration {
        if self.is_empty() { Duration::ZERO } else { self.end().saturating_add(-self.start()) }
    }

    /// Whether no time at all belongs to it.
    pub fn is_empty(self) -> bool {
        self.from >= self.to
    }

    /// Whether this instant belongs to it.
    pub fn contains(self, time: Duration) -> bool {
        self.encloses(Self::instant(time))
    }

    /// The times that belong to both.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    /// Moves each end later by its own amount, or earlier if that is negative.
    #[must_use]
    pub fn shift(self, start: Duration, end: Duration) -> Self {
        Self { from: self.from.shift(start), to: self.to.shift(end) }
    }

    pub(super) fn instant(time: Duration) -> Self {
        (time..=time).into()
    }

    /// The shortest interval that holds both.
    pub(super) fn hull(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { from: self.from.min(other.from), to: self.to.max(other.to) },
        }
    }

    /// The parts of this that lie before the other and after it.
    pub(super) fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let other = if other.is_empty() { Self { from: self.to, to: self.to } } else { other };
        let before = Self { to: self.to.min(other.from), ..self };
        let after = Self { from: self.from.max(other.to), ..self };
        [before, after].into_iter().filter(|part| !part.is_empty())
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub(super) fn encloses(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }

    /// The first and last whole microseconds in it, if it has any.
    pub(super) fn instants(self) -> Option<[Duration; 2]> {
        let first = self.start().saturating_add(Duration::from_micros(self.from.after.into()));
        let last = self.end().saturating_add(-Duration::from_micros((!self.to.after).into()));
        (first <= last).then_some([first, last])
    }
}

impl From<Range<Duration>> for Interval {
    fn from(range: Range<Duration>) -> Self {
        Self { from: Cut::before(range.start), to: Cut::before(range.end) }
    }
}

impl From<RangeInclusive<Duration>> for Interval {
    fn from(range: RangeInclusive<Duration>) -> Self {
        Self { from: Cut::before(*range.start()), to: Cut::after(*range.end()) }
    }
}

impl fmt::Debug for Interval {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let open = if self.includes_start() { '[' } else { '(' };
        let close = if self.includes_end() { ']' } else { ')' };
        write!(out, "{open}{:#}, {:#}{close}", self.start(), self.end())
    }
}
