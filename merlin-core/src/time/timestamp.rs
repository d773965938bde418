//! Dates as text.

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Timestamp, Unit};

use super::ParseTimeError;

const MALFORMED: &str = "write it like `2031-03-04T05:06:07Z` or `2031-063T05:06:07`";

/// Reads a calendar date (`2031-03-04T05:06:07+02:00`) or a day of the year (`2031-063T05:06:07`).
///
/// Without a zone it is UTC, and without a time midnight. It rounds to the nearest microsecond.
///
/// ```
/// use merlin_core::time::parse_timestamp;
///
/// assert_eq!(parse_timestamp("2031-063T05:00:00")?, parse_timestamp("2031-03-04T07:00:00+02:00")?);
/// # Ok::<(), merlin_core::time::ParseTimeError>(())
/// ```
pub fn parse_timestamp(text: &str) -> Result<Timestamp, ParseTimeError> {
    parse(text.trim()).map_err(|reason| ParseTimeError::new(text, "a date", reason))
}

fn parse(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    let (date, time) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let calendar = date.split_once('-').filter(|(year, day)| year.len() == 4 && day.len() == 3);
    let calendar = match calendar {
        Some(_) => &format!(
            "{}{time}",
            Date::strptime("%Y-%j", date).map_err(|_| "that year has no such day")?
        ),
        None => text,
    };
    let pieces = Pieces::parse(calendar).map_err(|_| MALFORMED)?;
    // jiff would read a leap second as the second before it.
    if time.get(6..9) == Some(":60") {
        return Err("simulated time has no leap seconds");
    }
    let offset = match (pieces.to_numeric_offset(), pieces.time_zone_annotation()) {
        (None, Some(_)) => return Err("give the zone as an offset, such as `-08:00`"),
        (offset, _) => offset.unwrap_or(Offset::UTC),
    };
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let rounded = civil.round(Unit::Microsecond).and_then(|civil| offset.to_timestamp(civil));
    rounded.map_err(|_| "it is beyond the year 9999")
}
