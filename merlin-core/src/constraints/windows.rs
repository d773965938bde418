use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use super::interval::Cut;
use super::past;
use super::violation::Evidence;
use super::{Interval, Tally};
use crate::time::Duration;

/// The times, within a scope, at which something is true. Touching intervals merge.
///
/// The scope is the simulated window unless it has been narrowed. Nothing is true outside it, and
/// `!` does not reach beyond it. `&` and `|` work in the scope that both sides share. Clones are
/// cheap.
///
/// ```
/// use merlin_core::constraints::{Interval, Windows};
/// use merlin_core::time::TimeUnits;
///
/// let day = 0.hours()..=24.hours();
/// let sunlit = Windows::new(day.clone(), [6.hours()..18.hours()]);
/// let visible = Windows::new(day, [4.hours()..8.hours(), 20.hours()..21.hours()]);
///
/// let long_night_passes = (visible & !sunlit).longer_than(1.hours());
/// assert!(long_night_passes.iter().eq([Interval::from(4.hours()..6.hours())]));
/// ```
#[derive(Clone)]
#[must_use = "a constraint checks only the windows that it returns"]
pub struct Windows {
    scope: Interval,
    /// In order and apart. Narrowing the scope leaves them be, so some may lie outside it.
    intervals: Rc<Vec<Interval>>,
    pub(super) evidence: Evidence,
}

impl Windows {
    /// The union of some intervals, in any order, such as a table of ground station passes.
    pub fn new(
        scope: impl Into<Interval>,
        intervals: impl IntoIterator<Item: Into<Interval>>,
    ) -> Self {
        let mut intervals: Vec<Interval> = intervals.into_iter().map(Into::into).collect();
        intervals.sort_by_key(|interval| interval.from);
        Self::from_sorted(scope.into(), intervals, Evidence::default())
    }

    /// The union of intervals that come in order of their starts.
    pub(super) fn from_sorted(
        scope: Interval,
        sorted: impl IntoIterator<Item = Interval>,
        evidence: Evidence,
    ) -> Self {
        let mut intervals: Vec<Interval> = Vec::new();
        sorted.into_iter().for_each(|interval| {
            let interval = interval.intersection(scope);
            match intervals.last_mut() {
                _ if interval.is_empty() => {}
                Some(last) if interval.from <= last.to => last.to = last.to.max(interval.to),
                _ => intervals.push(interval),
            }
        });
        Self { scope, intervals: Rc::new(intervals), evidence }
    }

    /// Each window, in order.
    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        past::needed_by("iter");
        self.intervals()
    }

    pub(super) fn intervals(&self) -> impl Iterator<Item = Interval> {
        let first = self.intervals.partition_point(|interval| interval.to <= self.scope.from);
        let cut = self.intervals[first..].iter().map(|interval| interval.intersection(self.scope));
        cut.take_while(|interval| !interval.is_empty())
    }

    /// Whether it is true at this instant.
    pub fn contains(&self, time: Duration) -> bool {
        past::needed_from(time, "contains");
        self.within((time..=time).into()).intervals().next().is_some()
    }

    /// How long it is true in all.
    pub fn total(&self) -> Duration {
        past::needed_by("total");
        self.intervals().map(Interval::duration).sum()
    }

    /// The same windows in a narrower scope.
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        let scope = scope.into();
        past::needed_from(scope.start(), "during");
        self.within(scope)
    }

    pub(super) fn within(&self, scope: Interval) -> Self {
        Self { scope: self.scope.intersection(scope), ..self.clone() }
    }

    /// True except where this is true and `consequence` is not: "whenever this, that".
    pub fn implies(self, consequence: Self) -> Self {
        consequence | !self
    }

    /// Moves the start and the end of each window, later if positive. A window that is turned
    /// inside out vanishes.
    ///
    /// `shift(10.minutes(), Duration::ZERO)` is "has been true for ten minutes", and
    /// `shift(Duration::ZERO, 10.minutes())` is "was true within the last ten minutes".
    pub fn shift(&self, start: Duration, end: Duration) -> Self {
        past::needed_by("shift");
        let shifted = self.intervals().map(|window| window.shift(start, end));
        Self::from_sorted(self.scope, shifted, self.evidence.shift(start, end))
    }

    /// Only the windows that last more than `length`.
    pub fn longer_than(&self, length: Duration) -> Self {
        past::needed_by("longer_than");
        self.select(|window| (window.duration() > length).then_some(window))
    }

    /// Only the windows that last less than `length`.
    pub fn shorter_than(&self, length: Duration) -> Self {
        past::needed_by("shorter_than");
        self.select(|window| (window.duration() < length).then_some(window))
    }

    /// The instant at which each window starts.
    pub fn starts(&self) -> Self {
        past::needed_by("starts");
        self.select(|window| Some((window.start()..=window.start()).into()))
    }

    /// The instant at which each window ends, unless it is still open at the end of the scope.
    pub fn ends(&self) -> Self {
        past::needed_by("ends");
        let closed = self.intervals().filter(|window| window.to < self.scope.to);
        let ends = closed.map(|window| (window.end()..=window.end()).into());
        // An activity has just stopped running at its end, and is involved all the same.
        let evidence = self.evidence.shift(Duration::ZERO, Duration::MICROSECOND);
        Self::from_sorted(self.scope, ends, evidence)
    }

    /// At each time, how long it has been true since the scope began.
    pub fn accumulated(&self) -> Tally {
        past::needed_by("accumulated");
        Tally::accumulated(self, self.scope)
    }

    /// At each time, how long it was true in the `width` just past.
    ///
    /// # Panics
    /// If `width` is not positive.
    #[track_caller]
    pub fn rolling(&self, width: Duration) -> Tally {
        past::needed_by("rolling");
        assert!(width > Duration::ZERO, "the width of a rolling window must be positive");
        self.accumulated().rolling(width)
    }

    fn select(&self, select: impl FnMut(Interval) -> Option<Interval>) -> Self {
        Self::from_sorted(self.scope, self.intervals().filter_map(select), self.evidence.clone())
    }

    /// Both sides' windows in order of their starts, within the scope that they share.
    fn combine(self, other: Self, mut step: impl FnMut(&mut Cut, Interval) -> Interval) -> Self {
        let (left, right) = (self.within(other.scope), other.within(self.scope));
        let (mut lefts, mut rights) = (left.intervals().peekable(), right.intervals().peekable());
        let mut reach = left.scope.from;
        let merged = std::iter::from_fn(|| {
            let next = match (lefts.peek(), rights.peek()) {
                (Some(first), Some(second)) if second.from < first.from => rights.next(),
                _ => lefts.next().or_else(|| rights.next()),
            };
            Some(step(&mut reach, next?))
        });
        Self::from_sorted(left.scope, merged, left.evidence.merge(&right.evidence))
    }
}

impl BitOr for Windows {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |_, window| window)
    }
}

impl BitAnd for Windows {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        // One side's windows are apart, so whatever an earlier window reaches over is common.
        self.combine(other, |reach, window| {
            let common = Interval { from: window.from, to: window.to.min(*reach) };
            *reach = window.to.max(*reach);
            common
        })
    }
}

impl Not for Windows {
    type Output = Self;

    fn not(mut self) -> Self {
        let mut evidence = std::mem::take(&mut self.evidence);
        evidence.negate();
        let closing = Interval { from: self.scope.to, to: self.scope.to };
        let gaps = self.intervals().chain([closing]).scan(self.scope.from, |from, window| {
            Some(Interval { from: std::mem::replace(from, window.to), to: window.from })
        });
        Self::from_sorted(self.scope, gaps, evidence)
    }
}

impl fmt::Debug for Windows {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.intervals()).finish()
    }
}
