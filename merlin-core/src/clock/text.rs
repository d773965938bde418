//! Mission time as text.
//!
//! Where a clock runs slower than ours, two dates may share one of its microseconds. A seventh
//! decimal then tells them apart, so that a time which is copied from a result names the same date.

use jiff::SignedDuration;

use super::{ClockTime, MissionClock};
use crate::time::{Duration, ParseTimeError, Timestamp};

impl MissionClock {
    /// A date as this clock shows it, such as `Sol 12 14:30:00.25`.
    pub fn format(&self, date: Timestamp) -> String {
        let time = self.time_at(date);
        let (label, ClockTime { day, time_of_day }) = (self.label(), time);
        match self.tenths_past(time, date) {
            Some(tenths @ 1..=9) => format!("{label} {day} {time_of_day}{tenths}"),
            _ => format!("{label} {day} {time_of_day:#}"),
        }
    }

    /// Reads `Sol 12 14:30:00.25`, `sol 12 14:30`, `Sol 12`, `MET 003/04:05:06` or
    /// `Sol-00012M14:30:00`, with this clock's label.
    pub fn parse(&self, text: &str) -> Result<Timestamp, ParseTimeError> {
        let label = self.label();
        let refusal = |reason: String| ParseTimeError::new(text, "a mission time", reason);
        let (time, tenths) = read(text.trim(), label)
            .ok_or_else(|| refusal(format!("write it like `{label} 12 14:30:00`")))?;
        let date = self.date_of(time).and_then(|date| match tenths {
            0 => Some(date),
            _ => {
                let past = (self.microsecond_at(time)?.1 * tenths + 5) / 10;
                date.checked_add(SignedDuration::from_micros(past)).ok()
            }
        });
        date.ok_or_else(|| refusal(format!("the clock never shows that on {label} {}", time.day)))
    }

    fn tenths_past(&self, time: ClockTime, date: Timestamp) -> Option<i64> {
        let (start, length) = self.microsecond_at(time)?;
        ((date.as_microsecond() - start) * 10).checked_div(length)
    }

    /// When one of the clock's microseconds starts and how long it lasts, in ours.
    fn microsecond_at(&self, time: ClockTime) -> Option<(i64, i64)> {
        let next = ClockTime::new(time.day, time.time_of_day + Duration::MICROSECOND);
        let start = self.0.date_of(time)?.as_microsecond();
        Some((start, self.date_within_day(next)?.as_microsecond() - start))
    }
}

/// The time, and its seventh decimal.
fn read(text: &str, label: &str) -> Option<(ClockTime, i64)> {
    let (word, rest) = text.split_at(text.find(|letter: char| !letter.is_alphabetic())?);
    if !word.eq_ignore_ascii_case(label) {
        return None;
    }
    // In `Sol-00012M14:30:00` the hyphen is no minus. Anywhere else that it touches the label, it
    // could be either.
    let rest = match rest.strip_prefix('-') {
        Some(rest) => Some(rest).filter(|rest| rest.contains('M'))?,
        None => rest.trim_start(),
    };
    let (day, clock) = match rest.split_once([' ', 'T', 'M', '/']) {
        Some((day, clock)) => (day, clock.trim_start()),
        None => (rest, "0:00"),
    };
    let (clock, tenths) = match clock.split_once('.') {
        Some((_, decimals)) if decimals.len() == 7 => {
            let (clock, last) = clock.split_at_checked(clock.len() - 1)?;
            (clock, last.parse().ok()?)
        }
        _ => (clock, 0),
    };
    let is_clock = clock.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
    let time_of_day = clock.parse().ok().filter(|_| is_clock)?;
    Some((ClockTime::new(day.parse::<i32>().ok()?.into(), time_of_day), tenths))
}
