//! Rules about the time of day.

use jiff::SignedDuration;

use super::{Run, Windows};
use crate::actions::Moment;
use crate::clock::{ClockTime, MissionClock};
use crate::time::Duration;

impl Run<'_> {
    /// The clock that the mission declares.
    ///
    /// # Panics
    /// If it declares none.
    #[track_caller]
    pub fn clock(&self) -> MissionClock {
        self.part.clock()
    }

    /// The times when the mission's clock is at or past `from` and not yet at `to`, on every day.
    /// If `to` is the earlier, each window runs through midnight.
    ///
    /// # Panics
    /// If the mission declares no clock, or a time is negative.
    #[track_caller]
    pub fn daily(&self, from: Duration, to: Duration) -> Windows {
        assert!(from.min(to) >= Duration::ZERO, "a time of day cannot be negative");
        let (clock, start, scope) = (self.clock(), self.start(), self.scope());
        let day_at = |time: Duration| {
            clock.time_at(start + SignedDuration::from_micros(time.as_micros())).day
        };
        let time_of = |day, time_of_day| {
            let date = clock.date_within_day(ClockTime::new(day, time_of_day));
            Moment::since(date.expect("the clock must cover the run and a day more"), start)
        };
        let days = day_at(scope.start()) - 1..=day_at(scope.end());
        let windows = days.map(|day| {
            let last_day = day + i64::from(to < from);
            time_of(day, from)..time_of(last_day, to)
        });
        Windows::new(scope, windows)
    }
}
