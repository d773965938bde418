//! Local mean solar time on Mars, by equations C-2 and C-3 of NASA GISS's Mars24
//! (<https://www.giss.nasa.gov/tools/mars24/help/algorithm.html>).

use super::leap_seconds::{date_of_terrestrial, terrestrial};
use super::{Clock, ClockTime, MICROS_PER_DAY};
use crate::time::Timestamp;

/// Julian date 2451549.5, the start of 6 January 2000 in Terrestrial Time.
const EPOCH: i128 = 947_116_800_000_000;

/// At the epoch, the prime meridian was this much of a sol short of midnight.
const SHORT_OF_MIDNIGHT: f64 = 0.000_962_6;

/// A sol lasts 1.0274912517 days. Whole numbers keep the clock exact to the microsecond.
const DAYS: i128 = 10_274_912_517;
const SOLS: i128 = 10_000_000_000;

/// Sols since a landing and local mean solar time, as in `Sol 12 14:30:00`.
///
/// A sol has 24 Martian hours, and begins at local mean midnight.
///
/// It follows [Mars24](https://www.giss.nasa.gov/tools/mars24/help/algorithm.html), and reproduces
/// its worked examples.
#[derive(Clone, Copy, Debug)]
pub struct MarsClock {
    /// What it shows at the epoch, in Martian microseconds since sol 0 began.
    at_epoch: i128,
}

impl MarsClock {
    /// The clock of a site, whose longitude is in degrees east. The landing falls on sol 0.
    ///
    /// # Panics
    /// If the longitude is not from -360 to 360.
    #[track_caller]
    pub fn new(landing: Timestamp, east_longitude: f64) -> Self {
        assert!(east_longitude.abs() <= 360.0, "{east_longitude} is not a longitude in degrees");
        let sols = east_longitude / 360.0 - SHORT_OF_MIDNIGHT;
        let unnumbered = Self { at_epoch: (sols * MICROS_PER_DAY as f64).round() as i128 };
        unnumbered.counting_from(-unnumbered.time_at(landing).day)
    }

    /// Adds this to the number of every sol. Spirit and Opportunity counted from 1.
    #[must_use]
    pub fn counting_from(self, sol: i64) -> Self {
        Self { at_epoch: self.at_epoch + i128::from(sol) * MICROS_PER_DAY }
    }
}

impl Clock for MarsClock {
    fn label(&self) -> &str {
        "Sol"
    }

    fn time_at(&self, date: Timestamp) -> ClockTime {
        let since_epoch = ((terrestrial(date) - EPOCH) * SOLS).div_euclid(DAYS);
        ClockTime::from_micros(self.at_epoch + since_epoch)
    }

    fn date_of(&self, time: ClockTime) -> Option<Timestamp> {
        let scaled = (time.as_micros() - self.at_epoch).checked_mul(DAYS)?;
        let rounded_up = scaled.checked_add(SOLS - 1)?.div_euclid(SOLS);
        date_of_terrestrial(EPOCH + rounded_up)
    }
}
