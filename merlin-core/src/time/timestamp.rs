//! Dates as text.

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Timestamp, Unit};

use super::ParseTimeError;

const MALFORMED: &str = "write it like `2031-03-04T05:06:07Z` or `2031-063T05:06:07`";
const NO_SUCH_DAY: &str = "that year has no such day";

/// Reads a calendar date (`2031-03-04T05:06:07+02:00`) or a day of the year (`2031-063T05:06:07`).
///
/// Without a zone it is UTC, and without a time midnight. It rounds to the nearest microsecond.
/// A leap second is refused.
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

/// As [`parse_timestamp`], but a date as jiff writes it keeps the nanoseconds that a model stored.
pub(crate) fn parse_exact_timestamp(text: &str) -> Result<Timestamp, ParseTimeError> {
    match text.parse() {
        Ok(exact) if !is_leap_second(date_and_time(text).1) => Ok(exact),
        _ => parse_timestamp(text),
    }
}

/// The time starts with its separator, and is empty if there is none.
fn date_and_time(text: &str) -> (&str, &str) {
    text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()))
}

/// jiff reads second 60 as second 59, with or without colons, so only the text tells them apart.
fn is_leap_second(time: &str) -> bool {
    let clock = time.bytes().skip(1).filter(|&byte| byte != b':').take_while(u8::is_ascii_digit);
    clock.skip(4).eq(*b"60")
}

/// Whether the text is the pattern, with a digit for each `0`.
fn has_form(text: &str, pattern: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(pattern.bytes())
}

fn parse(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    let (date, time) = date_and_time(text);
    let calendar = if has_form(date, "0000-000") {
        let date = Date::strptime("%Y-%j", date).map_err(|_| NO_SUCH_DAY)?;
        &format!("{date}{time}")
    } else {
        text
    };
    let pieces = Pieces::parse(calendar).map_err(|_| {
        let is_absent = has_form(date, "0000-00-00") && date.parse::<Date>().is_err();
        if is_absent { NO_SUCH_DAY } else { MALFORMED }
    })?;
    if is_leap_second(time) {
        return Err("simulated time has no leap seconds");
    }
    let offset = match (pieces.to_numeric_offset(), pieces.time_zone_annotation()) {
        (None, Some(_)) => return Err("give the zone as an offset, such as `-08:00`"),
        (offset, _) => offset.unwrap_or(Offset::UTC),
    };
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    // Rounding is slow, and a table may have millions of dates that need none.
    let is_whole = civil.nanosecond() == 0;
    let rounded = if is_whole { Ok(civil) } else { civil.round(Unit::Microsecond) };
    let rounded = rounded.and_then(|civil| offset.to_timestamp(civil));
    rounded.map_err(|_| "it is beyond the year 9999")
}
