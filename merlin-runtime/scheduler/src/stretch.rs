//! Ranges of time that include both their ends.

use std::ops::RangeInclusive;

use merlin_core::constraints::Interval;
use merlin_core::time::Duration;

/// The smallest step in time.
pub(crate) const TICK: Duration = Duration::MICROSECOND;

pub(crate) const SECOND: Duration = Duration::from_micros(1_000_000);

/// Some nine thousand years. It lies beyond every plan, and sums of it still do not overflow.
pub(crate) const FAR: Duration = Duration::from_micros(i64::MAX / 32);

/// The instants from one to another. It is empty if the second comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stretch {
    pub(crate) from: Duration,
    pub(crate) to: Duration,
}

impl Stretch {
    pub(crate) const ALWAYS: Self = Self { from: Duration::from_micros(-FAR.as_micros()), to: FAR };

    pub(crate) fn new(from: Duration, to: Duration) -> Self {
        Self { from, to }
    }

    pub(crate) fn at(time: Duration) -> Self {
        Self::new(time, time)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.from > self.to
    }

    pub(crate) fn length(self) -> Duration {
        self.to - self.from
    }

    pub(crate) fn contains(self, time: Duration) -> bool {
        self.from <= time && time <= self.to
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        !self.and(other).is_empty()
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self::new(self.from.max(other.from), self.to.min(other.to))
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.from.min(other.from), self.to.max(other.to))
    }

    pub(crate) fn not_before(self, time: Duration) -> Self {
        Self::new(self.from.max(time), self.to)
    }

    pub(crate) fn not_after(self, time: Duration) -> Self {
        Self::new(self.from, self.to.min(time))
    }

    pub(crate) fn shifted(self, by: Duration) -> Self {
        Self::new(self.from + by, self.to + by)
    }

    pub(crate) fn widened(self, before: Duration, after: Duration) -> Self {
        Self::new(self.from - before, self.to + after)
    }

    pub(crate) fn range(self) -> RangeInclusive<Duration> {
        self.from..=self.to
    }
}

impl From<RangeInclusive<Duration>> for Stretch {
    fn from(range: RangeInclusive<Duration>) -> Self {
        Self::new(bounded(*range.start()), bounded(*range.end()))
    }
}

/// An interval with both its ends, whether or not it includes them.
impl From<Interval> for Stretch {
    fn from(interval: Interval) -> Self {
        (interval.start()..=interval.end()).into()
    }
}

/// Keeps a time from outside within the range that is safe for arithmetic.
pub(crate) fn bounded(time: Duration) -> Duration {
    time.clamp(-FAR, FAR)
}

/// The first instant that belongs to an interval.
pub(crate) fn first_instant(interval: Interval) -> Duration {
    interval.start() + if interval.includes_start() { Duration::ZERO } else { TICK }
}

/// The last instant that belongs to an interval.
pub(crate) fn last_instant(interval: Interval) -> Duration {
    interval.end() - if interval.includes_end() { Duration::ZERO } else { TICK }
}

/// Those of some stretches, which are in order and apart, that overlap another.
pub(crate) fn overlapping(sorted: &[Stretch], other: Stretch) -> &[Stretch] {
    let later = &sorted[sorted.partition_point(|it| it.to < other.from)..];
    &later[..later.partition_point(|it| it.from <= other.to)]
}
