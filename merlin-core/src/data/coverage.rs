//! From the run's time to the dates of data, within the time that the data covers.

use std::ops::RangeInclusive;

use super::DataError;
use crate::builder;
use crate::time::{Duration, Timestamp};

/// A date as microseconds since 1970.
pub(super) type Micros = i64;

pub(super) fn timestamp(date: Micros) -> Timestamp {
    Timestamp::from_microsecond(date).unwrap_or(Timestamp::MAX)
}

/// The dates of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calendar {
    epoch: Micros,
    beginning: Duration,
    /// A model that is built only to be described has a window of no length.
    is_idle: bool,
}

impl Calendar {
    #[track_caller]
    pub(super) fn of_this_run() -> Self {
        builder::with(|building| {
            let window = building.initializer.window();
            Self {
                epoch: building.start.as_microsecond(),
                beginning: *window.start(),
                is_idle: window.start() == window.end(),
            }
        })
    }

    /// A resumed run works values out for earlier times as it starts, which its data need not cover.
    pub(super) fn date(self, now: Duration) -> Micros {
        self.exact_date(now.max(self.beginning))
    }

    pub(super) fn exact_date(self, time: Duration) -> Micros {
        self.epoch.saturating_add(time.as_micros())
    }

    pub(super) fn time(self, date: Micros) -> Duration {
        Duration::from_micros(date.saturating_sub(self.epoch))
    }
}

/// The time that some data covers, both ends included.
#[derive(Clone, Debug)]
pub(super) struct Coverage {
    pub(super) calendar: Calendar,
    pub(super) dates: RangeInclusive<Micros>,
    /// What messages call the data.
    source: String,
    /// How to make it cover more, if that is not plain.
    advice: &'static str,
}

impl Coverage {
    /// Fails unless it covers the beginning of the run.
    #[track_caller]
    pub(super) fn new(
        source: String,
        dates: RangeInclusive<Micros>,
        advice: &'static str,
    ) -> Result<Self, DataError> {
        let coverage = Self { calendar: Calendar::of_this_run(), dates, source, advice };
        coverage.checked_date(Duration::ZERO)?;
        Ok(coverage)
    }

    fn checked_date(&self, now: Duration) -> Result<Micros, DataError> {
        match self.calendar.date(now) {
            date if self.dates.contains(&date) => Ok(date),
            _ if self.calendar.is_idle => Ok(*self.dates.start()),
            date => Err(self.lack(&format!("at {}", timestamp(date)))),
        }
    }

    /// The date at which to look the data up. It halts the run if that is not covered.
    pub(super) fn date(&self, now: Duration) -> Micros {
        self.checked_date(now).unwrap_or_else(|error| error.halt())
    }

    /// When a value must be looked up again: at its next change, or else as the data runs out.
    pub(super) fn expiry(&self, change: Option<Micros>) -> Option<Duration> {
        let beyond = self.dates.end() + 1;
        Some(self.calendar.time(change.map_or(beyond, |change| change.min(beyond))))
    }

    #[cold]
    pub(super) fn lack(&self, when: &str) -> DataError {
        let (first, last) = (timestamp(*self.dates.start()), timestamp(*self.dates.end()));
        let advice = self.advice;
        self.error(format!("it covers {first} to {last}, and is needed {when}{advice}"))
    }

    pub(super) fn error(&self, message: String) -> DataError {
        DataError::new(message).in_file(&self.source)
    }
}
