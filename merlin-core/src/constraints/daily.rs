//! Rules about the time of day.

use std::ops::Range;

use jiff::SignedDuration;

use super::{Interval, Run, Windows};
use crate::actions::Moment;
use crate::clock::{ClockTime, MissionClock};
use crate::time::{Duration, Timestamp};

/// The microseconds in a day of UTC.
const DAY: i64 = 86_400_000_000;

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
        Windows::daily(Some(&self.clock()), self.start(), self.scope(), from..to)
    }
}

impl Windows {
    /// Like [`Run::daily`], for a tool that has no run. Times count from `epoch`, and days are those
    /// of UTC if there is no clock.
    ///
    /// # Panics
    /// If a time of day is negative.
    #[track_caller]
    pub fn daily(
        clock: Option<&MissionClock>,
        epoch: Timestamp,
        scope: Interval,
        Range { start: from, end: to }: Range<Duration>,
    ) -> Self {
        assert!(from.min(to) >= Duration::ZERO, "a time of day cannot be negative");
        let day_at = |time: Duration| {
            let date = epoch + SignedDuration::from_micros(time.as_micros());
            clock.map_or(date.as_microsecond().div_euclid(DAY), |clock| clock.time_at(date).day)
        };
        let time_of = |day: i64, time_of_day: Duration| {
            let Some(clock) = clock else {
                let date = day * DAY + time_of_day.as_micros().min(DAY);
                return Duration::from_micros(date - epoch.as_microsecond());
            };
            let date = clock.date_within_day(ClockTime::new(day, time_of_day));
            Moment::since(date.expect("the clock must cover the run and a day more"), epoch)
        };
        let days = day_at(scope.start()) - 1..=day_at(scope.end());
        let windows = days.map(|day| {
            let last_day = day + i64::from(to < from);
            time_of(day, from)..time_of(last_day, to)
        });
        Self::new(scope, windows)
    }
}
