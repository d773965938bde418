//! Mission elapsed time.

use super::leap_seconds::{date_of_terrestrial, terrestrial};
use super::{Clock, ClockTime};
use crate::time::Timestamp;

/// Mission elapsed time: days of 24 hours since an epoch, as in `MET 3 04:05:06`.
///
/// It counts the leap seconds that have passed since then.
#[derive(Clone, Copy, Debug)]
pub struct ElapsedClock {
    epoch: i128,
}

impl ElapsedClock {
    /// The clock that shows `MET 0 00:00:00` at this date.
    pub fn new(epoch: Timestamp) -> Self {
        Self { epoch: terrestrial(epoch) }
    }
}

impl Clock for ElapsedClock {
    fn label(&self) -> &str {
        "MET"
    }

    fn time_at(&self, date: Timestamp) -> ClockTime {
        ClockTime::from_micros(terrestrial(date) - self.epoch)
    }

    fn date_of(&self, time: ClockTime) -> Option<Timestamp> {
        date_of_terrestrial(self.epoch + time.as_micros())
    }
}
