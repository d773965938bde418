use std::fmt;
use std::ops::{BitAnd, BitOr, Not};

use super::bounds::Bounds;
use super::context;
use super::needs::Margins;
use super::reach::Reach;
use super::truths::{Truth, Truths};
use super::violation::Evidence;
use super::{Interval, Tally};
use crate::time::Duration;

/// The times at which something is true. Touching intervals merge, and clones are cheap.
///
/// Where data is lacking it is [unknown](Self::unknown), and so is whatever depends on that: false
/// and unknown is false, true or unknown is true, and the rest stay unknown. A rule is not checked
/// where it is unknown, and the plan does not pass.
///
/// Only [`during`](Self::during) excuses a time. It excuses its own side alone, so `a & b.during(x)`
/// is still broken outside `x` wherever `a` is false.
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
    pub(super) truths: Truths,
    pub(super) reach: Reach,
    pub(super) evidence: Evidence,
}

impl Windows {
    /// The union of some intervals, in any order, such as a table of ground station passes. The
    /// scope is the time that the table covers, and outside it the windows are unknown.
    pub fn new(
        scope: impl Into<Interval>,
        intervals: impl IntoIterator<Item: Into<Interval>>,
    ) -> Self {
        let scope = scope.into();
        let mut intervals: Vec<Interval> = intervals.into_iter().map(Into::into).collect();
        intervals.sort_by_key(|interval| interval.from);
        Self::of(Truths::within(scope, intervals), Reach::of(scope), Evidence::default())
    }

    /// Excuses what `reach` does not ask about.
    pub(super) fn of(truths: Truths, reach: Reach, evidence: Evidence) -> Self {
        Self { truths: truths.confined(reach.asked, Truth::EXCUSED), reach, evidence }
    }

    /// Each window, in order.
    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        self.read(Interval::ALWAYS).into_iter()
    }

    /// Each stretch in which it may be true or not for lack of data, in order.
    pub fn unknown(&self) -> impl Iterator<Item = Interval> {
        let stretches = self.truths.over(self.reach.domain());
        Vec::from_iter(stretches.select(Truth::is_uncertain)).into_iter()
    }

    /// Whether it is true at this instant.
    pub fn contains(&self, time: Duration) -> bool {
        !self.read(Interval::instant(time)).is_empty()
    }

    /// How long it is true in all.
    pub fn total(&self) -> Duration {
        self.read(Interval::ALWAYS).into_iter().map(Interval::duration).sum()
    }

    /// The windows that leave the algebra. A rule that takes them is not checked where they are unknown.
    fn read(&self, window: Interval) -> Vec<Interval> {
        self.reach.is_read(window);
        let stretches = self.truths.over(self.reach.domain().intersection(window));
        context::lacks(stretches.select(Truth::may_be_true_or_not));
        stretches.select(Truth::is_true).collect()
    }

    /// The same windows, of which nothing is asked outside `scope`.
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        let scope = scope.into();
        Self::of(self.truths.clone(), self.reach.during(scope), self.evidence.clone())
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
        let shifted = |windows: &[Interval]| each(windows, |window| Some(window.shift(start, end)));
        let truths = self.bounds().judge(|sure, _| shifted(sure), |_, possible| shifted(possible));
        let reach = self.reach.then(Margins::of_shift(start, end));
        Self::of(truths, reach, self.evidence.shift(start, end))
    }

    /// Only the windows that last more than `length`.
    pub fn longer_than(&self, length: Duration) -> Self {
        let long = |windows: &[Interval]| lasting(windows, |duration| duration > length);
        let truths = self.bounds().judge(|sure, _| long(sure), |_, possible| long(possible));
        Self::of(truths, self.reach.then(Margins::around(length)), self.evidence.clone())
    }

    /// Only the windows that last less than `length`.
    pub fn shorter_than(&self, length: Duration) -> Self {
        let outside_long = |windows: &[Interval], others: &[Interval]| {
            each(windows, Some) & !lasting(others, |duration| duration >= length)
        };
        let truths = self.bounds().judge(
            |sure, possible| outside_long(sure, possible),
            |sure, possible| outside_long(possible, sure),
        );
        Self::of(truths, self.reach.then(Margins::around(length)), self.evidence.clone())
    }

    /// The instant at which each window starts.
    pub fn starts(&self) -> Self {
        self.edges(|window| Some(window.start()), self.evidence.clone())
    }

    /// The instant at which each window ends, unless it is still open at the end of the scope.
    pub fn ends(&self) -> Self {
        let last = self.reach.domain().to;
        // An activity has just stopped running at its end, and is involved all the same.
        let evidence = self.evidence.shift(Duration::ZERO, Duration::MICROSECOND);
        self.edges(|window| (window.to < last).then_some(window.end()), evidence)
    }

    /// A window may start or end wherever it is unknown, and at the borders of such a time.
    fn edges(&self, edge: impl Fn(Interval) -> Option<Duration>, evidence: Evidence) -> Self {
        let edges = |windows: &[Interval]| each(windows, |it| edge(it).map(Interval::instant));
        let truths = self.bounds().judge(
            |sure, possible| edges(sure) & edges(possible),
            |sure, possible| {
                edges(sure) | edges(possible) | each(possible, Some) & !each(sure, Some)
            },
        );
        Self::of(truths, self.reach.then(Margins::around(Duration::ZERO)), evidence)
    }

    /// At each time, how long it has been true since the scope began.
    pub fn accumulated(&self) -> Tally {
        Tally::accumulated(self.bounds(), &self.evidence).since_the_start()
    }

    /// At each time, how long it was true in the `width` just past.
    ///
    /// # Panics
    /// If `width` is not positive.
    #[track_caller]
    pub fn rolling(&self, width: Duration) -> Tally {
        assert!(width > Duration::ZERO, "the width of a rolling window must be positive");
        Tally::accumulated(self.bounds(), &self.evidence).rolling(width)
    }

    fn bounds(&self) -> Bounds<Vec<Interval>> {
        Bounds::of(&self.truths, self.reach)
    }

    fn combine(self, other: Self, combine: fn(Truths, Truths) -> Truths) -> Self {
        Self {
            truths: combine(self.truths, other.truths),
            reach: self.reach.joined(other.reach),
            evidence: self.evidence.merge(&other.evidence),
        }
    }
}

/// True in what `change` makes of each window, which must keep their order.
fn each(windows: &[Interval], change: impl Fn(Interval) -> Option<Interval>) -> Truths {
    Truths::within(Interval::ALWAYS, windows.iter().copied().filter_map(change))
}

fn lasting(windows: &[Interval], test: impl Fn(Duration) -> bool) -> Truths {
    each(windows, |window| test(window.duration()).then_some(window))
}

impl BitOr for Windows {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, Truths::bitor)
    }
}

impl BitAnd for Windows {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, Truths::bitand)
    }
}

impl Not for Windows {
    type Output = Self;

    fn not(mut self) -> Self {
        self.evidence.negate();
        Self { truths: !self.truths, ..self }
    }
}

impl fmt::Debug for Windows {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stretches = self.truths.over(self.reach.domain());
        out.debug_list().entries(stretches.select(Truth::is_true)).finish()?;
        self.unknown().try_for_each(|stretch| write!(out, ", unknown in {stretch:?}"))
    }
}
