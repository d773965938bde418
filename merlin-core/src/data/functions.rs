//! Tables and functions that are keyed by date.

use std::panic::Location;

use super::coverage::{Calendar, timestamp};
use super::series::{Series, rising};
use crate::resources::{Discrete, Quantity, Real};
use crate::time::{Duration, Timestamp};
use crate::value::ValueMapper;

impl<T: ValueMapper> Discrete<T> {
    /// A table of dates, each with the value from then on.
    ///
    /// It covers the time from its first row to its last. Needing it at any other time is a fault.
    ///
    /// # Panics
    /// If the table is empty, its dates do not rise, or it does not cover the start of the run.
    #[track_caller]
    pub fn by_date(steps: impl IntoIterator<Item = (Timestamp, T)>) -> Self {
        table(steps).look_up(|_, (_, value), _| value.clone())
    }

    /// A function of the date, which gives the value and the date until which it holds.
    #[track_caller]
    pub fn of_date(function: impl Fn(Timestamp) -> (T, Timestamp) + 'static) -> Self {
        let calendar = Calendar::of_this_run();
        Self::expiring(move |query| {
            let date = timestamp(calendar.date(query.now()));
            let (value, until) = function(date);
            assert!(
                until > date,
                "a function of the date said at {date} that its value holds until {until}, which is not later"
            );
            (value, Some(calendar.time(until.as_microsecond())))
        })
    }
}

impl<Q: Quantity> Real<Q> {
    /// Lines through a table of dates and values.
    ///
    /// It covers the time from its first row to its last. Needing it at any other time is a fault.
    ///
    /// # Panics
    /// If the table is empty, its dates do not rise, or it does not cover the start of the run.
    #[track_caller]
    pub fn by_date(points: impl IntoIterator<Item = (Timestamp, Q)>) -> Self {
        table(points).interpolated(Q::clone)
    }

    /// Like [`of_time`](Self::of_time), for a function of the date.
    ///
    /// The windows are counted from 1970, so the lines are the same wherever a run starts. The
    /// function is sampled all through each window that the run touches.
    #[track_caller]
    pub fn of_date(
        tolerance: Q,
        window: Duration,
        function: impl Fn(Timestamp) -> Q + 'static,
    ) -> Self {
        let calendar = Calendar::of_this_run();
        let origin = calendar.time(0);
        let beginning = calendar.time(calendar.date(Duration::ZERO));
        Self::fitted(tolerance, window, origin, beginning, move |time| {
            function(timestamp((time - origin).as_micros()))
        })
    }
}

#[track_caller]
fn table<T: 'static>(rows: impl IntoIterator<Item = (Timestamp, T)>) -> Series<T> {
    let source = format!("the table at {}", Location::caller());
    let rows = rising(rows).map_err(|error| error.in_file(&source));
    match rows.and_then(|rows| Series::new(source, rows.into())) {
        Ok(series) => series,
        Err(error) => panic!("{error}"),
    }
}
