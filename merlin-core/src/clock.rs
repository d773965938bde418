//! Mission time: a count of days and a time of day, such as `Sol 12 14:30:00`.
//!
//! A mission declares its [`Clock`] with `#[mission_model(clock = ..)]`. Plans and flags then take
//! times on it, and results show them.
//!
//! The forms `MET 003/04:05:06` and `Sol-00012M14:30:00` are read too. A time that is shown names
//! the exact date, so it can be copied into a waiver. On Mars that sometimes takes a seventh
//! decimal.
//!
//! Both stock clocks know the leap seconds from 1972 to the end of 2016. Simulated time has none,
//! so they step ahead by a second where one fell.

mod elapsed;
mod leap_seconds;
mod mars;
mod text;

use std::fmt;
use std::sync::Arc;

use crate::time::{Duration, Timestamp};
pub use elapsed::ElapsedClock;
pub use mars::MarsClock;

/// A way to tell the time by numbered days, which may be sols or orbits and may differ in length.
///
/// It must never run backwards.
///
/// This clock counts orbits:
///
/// ```
/// use merlin_core::clock::{Clock, ClockTime, MissionClock};
/// use merlin_core::prelude::*;
///
/// struct Orbits {
///     first_node: Timestamp,
///     period: Duration,
/// }
///
/// impl Clock for Orbits {
///     fn label(&self) -> &str {
///         "Orbit"
///     }
///
///     fn time_at(&self, date: Timestamp) -> ClockTime {
///         let since = date.as_microsecond() - self.first_node.as_microsecond();
///         ClockTime::new(since.div_euclid(self.period.as_micros()), since.microseconds() % self.period)
///     }
///
///     fn date_of(&self, time: ClockTime) -> Option<Timestamp> {
///         let node = self.period.as_micros().checked_mul(time.day)?;
///         let since = node.checked_add(time.time_of_day.as_micros())?;
///         Timestamp::from_microsecond(self.first_node.as_microsecond().checked_add(since)?).ok()
///     }
/// }
///
/// let clock = MissionClock::new(Orbits { first_node: "2031-03-04T00:00:00Z".parse()?, period: 95.minutes() });
/// assert_eq!(clock.format("2031-03-04T03:30:00Z".parse()?), "Orbit 2 00:20:00");
/// assert!(clock.parse("Orbit 2 01:40").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Clock: Send + Sync + 'static {
    /// The word before the day's number, such as `Sol`. It must consist of letters.
    fn label(&self) -> &str;

    /// What the clock shows at a date.
    fn time_at(&self, date: Timestamp) -> ClockTime;

    /// The first date at which it shows this time or a later one, unless that is out of its range.
    fn date_of(&self, time: ClockTime) -> Option<Timestamp>;
}

/// What a [`Clock`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClockTime {
    /// The number of the day.
    pub day: i64,
    /// How much of it has passed, in the clock's own hours. Those of Mars are longer than ours.
    pub time_of_day: Duration,
}

const MICROS_PER_DAY: i128 = 86_400_000_000;

impl ClockTime {
    /// A time of day on a day.
    pub const fn new(day: i64, time_of_day: Duration) -> Self {
        Self { day, time_of_day }
    }

    /// The time this long after day zero began, where each day has 24 hours.
    fn from_micros(micros: i128) -> Self {
        let time_of_day = Duration::from_micros(micros.rem_euclid(MICROS_PER_DAY) as i64);
        Self::new(micros.div_euclid(MICROS_PER_DAY) as i64, time_of_day)
    }

    fn as_micros(self) -> i128 {
        i128::from(self.day) * MICROS_PER_DAY + i128::from(self.time_of_day.as_micros())
    }
}

/// The clock that a mission declares. Clones are cheap.
///
/// ```
/// use merlin_core::clock::{ElapsedClock, MissionClock};
///
/// let clock = MissionClock::new(ElapsedClock::new("2031-03-04T12:00:00Z".parse()?));
/// assert_eq!(clock.format("2031-03-06T13:30:00Z".parse()?), "MET 2 01:30:00");
/// assert_eq!(clock.parse("MET 1")?.to_string(), "2031-03-05T12:00:00Z");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct MissionClock(Arc<dyn Clock>);

impl MissionClock {
    /// Wraps a clock.
    ///
    /// # Panics
    /// If its label is not a word of letters.
    #[track_caller]
    pub fn new(clock: impl Clock) -> Self {
        let label = clock.label();
        let is_word = !label.is_empty() && label.chars().all(char::is_alphabetic);
        assert!(is_word, "a clock's label must be a word of letters, which {label:?} is not");
        Self(Arc::new(clock))
    }

    #[track_caller]
    pub(crate) fn required(declared: Option<Self>) -> Self {
        declared.expect("the mission has no clock; declare one with `#[mission_model(clock = ..)]`")
    }

    /// The word before the day's number.
    pub fn label(&self) -> &str {
        self.0.label()
    }

    /// What the clock shows at a date.
    pub fn time_at(&self, date: Timestamp) -> ClockTime {
        self.0.time_at(date)
    }

    /// The date at which it shows a time, unless that day has no such time or is out of range.
    pub fn date_of(&self, time: ClockTime) -> Option<Timestamp> {
        let date = self.0.date_of(time)?;
        (self.time_at(date).day == time.day).then_some(date)
    }

    /// Like [`date_of`](Self::date_of), but a time past the end of its day gives that end.
    pub(crate) fn date_within_day(&self, time: ClockTime) -> Option<Timestamp> {
        self.date_of(time).or_else(|| self.0.date_of(ClockTime::new(time.day + 1, Duration::ZERO)))
    }
}

impl fmt::Debug for MissionClock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("MissionClock").field(&self.label()).finish()
    }
}
