//! Dates as Aerie's results spell them.

use std::io::Write;

use jiff::tz::Offset;
use merlin_core::time::{Duration, TimeUnits, Timestamp};

use merlin_engine::stream::date;

/// `2031-063T05:06:07.25`
pub(super) fn day_of_year(date: Timestamp) -> String {
    Offset::UTC.to_datetime(date).strftime("%Y-%jT%H:%M:%S%.f").to_string()
}

/// Writes the dates of spans. Neighbours mostly share a day, so the calendar is seldom asked.
pub(super) struct Calendar {
    epoch: Timestamp,
    day: std::ops::Range<Duration>,
    day_text: Vec<u8>,
}

impl Calendar {
    pub(super) fn new(epoch: Timestamp) -> Self {
        Self { epoch, day: Duration::ZERO..Duration::ZERO, day_text: Vec::new() }
    }

    /// Appends `"2031-03-04T05:06:07.250Z"`, with a fraction of 0, 3 or 6 digits.
    pub(super) fn write(&mut self, time: Duration, out: &mut Vec<u8>) {
        if !self.day.contains(&time) {
            let date = date(self.epoch, time);
            let midnight = time - date.as_microsecond().microseconds() % 1.days();
            self.day = midnight..midnight + 1.days();
            self.day_text.clear();
            _ = write!(self.day_text, "\"{}T", Offset::UTC.to_datetime(date).date());
        }
        out.extend_from_slice(&self.day_text);
        (time - self.day.start).write_clock(out);
        let zeros = if out.ends_with(b".000000") {
            7
        } else if out.ends_with(b"000") {
            3
        } else {
            0
        };
        out.truncate(out.len() - zeros);
        out.extend_from_slice(b"Z\"");
    }
}
