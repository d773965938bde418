//! The mission's clock, as a task reads it.

use super::date;
use crate::clock::{ClockTime, MissionClock};
use crate::context;
use crate::time::{Duration, Timestamp};

/// How many days are searched for a time of day, on a clock whose days differ in length.
const DAYS_SEARCHED: i64 = 1000;

/// The clock that the mission declares.
///
/// # Panics
/// If it declares none.
#[track_caller]
pub fn clock() -> MissionClock {
    context::with(|running| running.own.scope.clock())
}

impl MissionClock {
    /// What it shows at present. Only a task can ask.
    #[track_caller]
    pub fn now(&self) -> ClockTime {
        self.time_at(date())
    }

    /// The first date after the present at which it shows this time of day, for
    /// [`delay_until`](super::delay_until). Only a task can ask.
    ///
    /// # Panics
    /// If its days have no such time.
    #[track_caller]
    pub fn next(&self, time_of_day: Duration) -> Timestamp {
        let (present, today) = (date(), self.now().day);
        let days = today..today + DAYS_SEARCHED;
        let mut dates = days.filter_map(|day| self.date_of(ClockTime::new(day, time_of_day)));
        match dates.find(|date| *date > present) {
            Some(date) => date,
            None => panic!("the mission's clock never shows {time_of_day:#}"),
        }
    }
}
