//! The mission's clock as a table, since the page cannot run the model's code.

use merlin_core::clock::{ClockTime, MissionClock};
use merlin_core::time::{Duration, Timestamp};
use merlin_engine::stream::date;

use super::Page;
use super::manifest::{Clock, ClockPiece};

/// How far the table may stray from the clock, in microseconds. The page shows milliseconds.
const TOLERANCE: f64 = 100.0;

/// A clock that needs more pieces than this is left out of the page.
const MOST_PIECES: usize = 200_000;

impl Page {
    /// Has the page show times on a mission's clock.
    pub fn clock(&mut self, clock: &MissionClock) {
        self.clock_from(clock, Duration::ZERO);
    }

    /// The same, for a page that holds times as early as `first`, counted from its start.
    pub(super) fn clock_from(&mut self, clock: &MissionClock, first: Duration) {
        let table = Table { clock, origin: self.start };
        let last = Duration::from_micros(self.manifest.duration);
        self.manifest.clock =
            table.pieces(first, last).map(|pieces| Clock { label: clock.label().into(), pieces });
    }
}

struct Table<'a> {
    clock: &'a MissionClock,
    origin: Timestamp,
}

impl Table<'_> {
    fn pieces(&self, mut from: Duration, last: Duration) -> Option<Vec<ClockPiece>> {
        let mut pieces = Vec::new();
        while from <= last {
            let ClockTime { day, time_of_day } = self.time_at(from);
            let midnight = self.clock.date_of(ClockTime::new(day + 1, Duration::ZERO));
            let day_end =
                midnight.map(|it| Duration::between(self.origin, it) - Duration::MICROSECOND);
            let mut to = day_end.unwrap_or(last).max(from);
            while !self.is_even(from, to) {
                to = from + (to - from) / 2;
            }
            pieces.push((from.as_micros(), day, time_of_day.as_micros(), self.rate(from, to)));
            if pieces.len() > MOST_PIECES {
                return None;
            }
            from = to + Duration::MICROSECOND;
        }
        Some(pieces)
    }

    fn time_at(&self, time: Duration) -> ClockTime {
        self.clock.time_at(date(self.origin, time))
    }

    fn rate(&self, from: Duration, to: Duration) -> f64 {
        let passed = self.time_at(to).time_of_day - self.time_at(from).time_of_day;
        if passed > Duration::ZERO { passed / (to - from) } else { 1.0 }
    }

    /// Whether the clock keeps one pace and one day between these times.
    fn is_even(&self, from: Duration, to: Duration) -> bool {
        let (first, rate) = (self.time_at(from), self.rate(from, to));
        (1..=4).map(|quarter| (to - from) * quarter / 4).all(|passed| {
            let shown = self.time_at(from + passed);
            let gained = (shown.time_of_day - first.time_of_day).as_micros() as f64;
            shown.day == first.day && (gained - passed.as_micros() as f64 * rate).abs() <= TOLERANCE
        })
    }
}
