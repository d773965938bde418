//! One piece of a curve: its values, its extremes and where it passes a limit.

use smallvec::SmallVec;

use super::Interval;
use super::interval::Cut;
use crate::protocol::Linear;
use crate::resources::Polynomial;
use crate::time::{Duration, first_true};

/// Intervals in order. During one activity there are seldom more than two.
pub(super) type Parts = SmallVec<[Interval; 2]>;

/// A direction in which a value can be beyond another.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Above,
    Below,
}

impl Side {
    #[inline]
    pub(super) fn is_beyond(self, value: f64, limit: f64) -> bool {
        match self {
            Self::Above => value > limit,
            Self::Below => value < limit,
        }
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::Below => Self::Above,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub(super) extent: Interval,
    /// The value and the rate at the start. The value is NaN if it is unknown.
    pub(super) line: Linear,
    /// The time to which that rate refers.
    pub(super) tick: Duration,
    /// What it follows, if that is not simply the line.
    pub(super) polynomial: Option<&'a Polynomial>,
}

impl Course<'_> {
    /// The value, worked out just as a task's read is.
    #[inline]
    pub(super) fn at(&self, time: Duration) -> f64 {
        match self.polynomial {
            Some(polynomial) => polynomial.at(time),
            None => self.line.initial + self.line.rate * ((time - self.extent.start()) / self.tick),
        }
    }

    pub(super) fn to_polynomial(self) -> Polynomial {
        match self.polynomial {
            Some(polynomial) => polynomial.clone(),
            None => Polynomial::line(self.extent.start(), self.line.initial, self.line.rate),
        }
    }

    /// The integral over the seconds that it shares with `window`.
    pub(super) fn area(&self, window: Interval) -> f64 {
        let shared = self.extent.intersection(window);
        match self.polynomial {
            Some(polynomial) => polynomial.area(shared.start(), shared.end()),
            None => {
                let mean = self.at(shared.start()).midpoint(self.at(shared.end()));
                mean * shared.duration().as_secs_f64()
            }
        }
    }

    /// Cuts the instants in `window` into runs over which the value only rises or only falls, and
    /// visits the first and the last of each.
    #[inline]
    pub(super) fn each_slope(&self, window: Interval, mut visit: impl FnMut(Duration, Duration)) {
        let Some([mut first, last]) = self.extent.intersection(window).instants() else { return };
        if let Some(polynomial) = self.polynomial {
            for turn in polynomial.turns(first, last) {
                visit(first, turn - Duration::MICROSECOND);
                first = turn;
            }
        }
        visit(first, last);
    }

    /// Whether all of it is strictly on one side of the limit, or else none of it, if a glance at
    /// the ends of a line can tell.
    #[inline]
    pub(super) fn is_wholly_beyond(&self, limit: f64, side: Side) -> Option<bool> {
        let at_start = side.is_beyond(self.line.initial, limit);
        let agrees = self.polynomial.is_none()
            && (self.line.rate == 0.0
                || side.is_beyond(self.at(self.extent.end()), limit) == at_start);
        agrees.then_some(at_start)
    }

    /// Adds the parts in which the value is strictly on one side of the limit. They are right
    /// within `window`, and may reach beyond it.
    pub(super) fn add_parts_beyond(
        &self,
        limit: f64,
        side: Side,
        window: Interval,
        parts: &mut Parts,
    ) {
        let is_beyond = |time| side.is_beyond(self.at(time), limit);
        // Where the value leaves the limit itself, a part opens just after that instant.
        let opening = |time: Duration| {
            let before = time - Duration::MICROSECOND;
            if time > self.extent.start() && self.at(before) == limit {
                Cut::after(before)
            } else {
                Cut::before(time)
            }
        };
        self.each_slope(window, |first, last| {
            let end =
                || Cut::before(last.saturating_add(Duration::MICROSECOND)).min(self.extent.to);
            let change = |to| self.first_near(limit, first, last, |time| is_beyond(time) == to);
            let (from, to) = match (is_beyond(first), is_beyond(last)) {
                (false, false) => return,
                (true, true) => (opening(first), end()),
                (true, false) => (opening(first), Cut::before(change(false))),
                (false, true) => (opening(change(true)), end()),
            };
            parts.push(Interval { from, to });
        });
    }

    fn first_near(
        &self,
        limit: f64,
        first: Duration,
        last: Duration,
        holds: impl Fn(Duration) -> bool,
    ) -> Duration {
        if let Some(polynomial) = self.polynomial {
            return polynomial.first_near(limit, first, last, holds);
        }
        let ticks = (limit - self.line.initial) / self.line.rate;
        let elapsed = (ticks * self.tick.as_micros() as f64) as i64;
        let guess = self.extent.start().as_micros().saturating_add(elapsed);
        let holds = |micros| holds(Duration::from_micros(micros));
        Duration::from_micros(first_true((first.as_micros(), last.as_micros()), guess, holds))
    }
}
