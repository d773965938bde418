//! Resources that are functions of time, and tables.

use std::cell::RefCell;

use super::crossing::Relation;
use super::discrete::sooner;
use super::fitting::{Fit, Knot, chord};
use super::{Discrete, Polynomial, Quantity, Real};
use crate::time::Duration;
use crate::value::ValueMapper;

impl<T: ValueMapper> Discrete<T> {
    /// A function of the time since the start, which gives the value and the time until which it holds.
    #[track_caller]
    pub fn of_time(function: impl Fn(Duration) -> (T, Duration) + 'static) -> Self {
        Self::expiring(move |query| {
            let now = query.now();
            let (value, until) = function(now);
            assert!(
                until > now,
                "a function of time said at {now} that its value holds until {until}, which is not later"
            );
            (value, Some(until))
        })
    }

    /// A table of times since the start, each with the value from then on. `before` comes first.
    ///
    /// # Panics
    /// If the times do not rise.
    #[track_caller]
    pub fn table(before: T, steps: impl IntoIterator<Item = (Duration, T)>) -> Self {
        let steps = rising(steps);
        Self::expiring(move |query| {
            let (last, next) = neighbours(&steps, query.now());
            (last.map_or(&before, |(_, value)| value).clone(), next.map(|(time, _)| *time))
        })
    }
}

impl Real<Duration> {
    /// The time since the simulation started.
    #[track_caller]
    pub fn clock() -> Self {
        Self::following(Polynomial::line(Duration::ZERO, 0.0, 1.0))
    }
}

impl<Q: Quantity> Real<Q> {
    /// Lines through a table of times since the start and values, level before and after them.
    ///
    /// # Panics
    /// If the table is empty or its times do not rise.
    #[track_caller]
    pub fn table(points: impl IntoIterator<Item = (Duration, Q)>) -> Self {
        let points = knots(points.into_iter().map(|(time, value)| (time, value.to_number())));
        Self::expiring(move |query| piece(&points, query.now()))
    }

    /// Any function of the time since the start, as lines that stay within `tolerance` of it.
    ///
    /// The function is sampled at 512 even steps in each window of the length given, and more finely
    /// where it bends. No feature that is wider than 1/256 of a window is missed, whatever its period.
    /// The lines are the same whenever they are read.
    ///
    /// For example, a window of a day finds every feature of six minutes or more. A needlessly short
    /// window only costs time.
    ///
    /// # Panics
    /// If `tolerance` or `window` is not above zero.
    #[track_caller]
    pub fn of_time(
        tolerance: Q,
        window: Duration,
        function: impl Fn(Duration) -> Q + 'static,
    ) -> Self {
        Self::fitted(tolerance, window, Duration::ZERO, Duration::ZERO, function)
    }

    /// The windows count from `origin`, and none is fitted that ends before `beginning`.
    #[track_caller]
    pub(crate) fn fitted(
        tolerance: Q,
        window: Duration,
        origin: Duration,
        beginning: Duration,
        function: impl Fn(Duration) -> Q + 'static,
    ) -> Self {
        let tolerance = tolerance.to_number();
        assert!(
            tolerance > 0.0 && window > Duration::ZERO,
            "the tolerance and the window must be above zero"
        );
        // Only a cache: its content follows from the time alone.
        let fitted = RefCell::new(Vec::<Knot>::new());
        Self::expiring(move |query| {
            let (now, mut knots) = (query.now().max(beginning), fitted.borrow_mut());
            if !matches!(neighbours(&knots, now), (Some(_), Some(_))) {
                let fit = Fit { function: &|time| function(time).to_number(), tolerance };
                let into_window = (now - origin).as_micros().rem_euclid(window.as_micros());
                let start = now - Duration::from_micros(into_window);
                *knots = fit.knots(start, start.saturating_add(window));
            }
            piece(&knots, now)
        })
    }

    /// A function of this value, given as lines through a table, and level beyond its ends.
    ///
    /// # Panics
    /// If the table is empty or its first column does not rise.
    #[track_caller]
    pub fn interpolate<P: Quantity>(self, points: impl IntoIterator<Item = (Q, P)>) -> Real<P> {
        let points = knots(points.into_iter().map(|(x, y)| (x.to_number(), y.to_number())));
        Real::expiring(move |query| {
            let course = self.query(query);
            if course.at(query.now()).is_nan() {
                return (course, None);
            }
            let (last, next, expiry) = band(&points, &course, query.now());
            let piece = match (last, next) {
                (Some(&(x, y)), Some(&(next_x, next_y))) => {
                    let beyond = &course - &Polynomial::constant(x);
                    &beyond.scaled(|c| c / (next_x - x) * (next_y - y)) + &Polynomial::constant(y)
                }
                _ => level(last.or(next)),
            };
            (piece, expiry)
        })
    }

    /// A function of this value, given as levels, each with the result from there up. `below` comes first.
    ///
    /// # Panics
    /// If the levels do not rise.
    #[track_caller]
    pub fn classify<T: ValueMapper>(
        self,
        below: T,
        levels: impl IntoIterator<Item = (Q, T)>,
    ) -> Discrete<T> {
        let levels = rising(levels.into_iter().map(|(level, class)| (level.to_number(), class)));
        Discrete::expiring(move |query| {
            let (last, _, expiry) = band(&levels, &self.query(query), query.now());
            (last.map_or(&below, |(_, class)| class).clone(), expiry)
        })
    }
}

#[track_caller]
fn rising<X: PartialOrd, Y>(rows: impl IntoIterator<Item = (X, Y)>) -> Vec<(X, Y)> {
    let rows: Vec<_> = rows.into_iter().collect();
    let in_order = rows.array_windows().take_while(|[one, next]| one.0 < next.0).count() + 1;
    assert!(
        in_order >= rows.len(),
        "the first column of a table must rise, but row {} does not",
        in_order + 1
    );
    rows
}

#[track_caller]
fn knots<X: PartialOrd>(rows: impl IntoIterator<Item = (X, f64)>) -> Vec<(X, f64)> {
    let rows = rising(rows);
    assert!(!rows.is_empty(), "a table to interpolate needs at least one row");
    rows
}

type Row<'a, X, Y> = Option<&'a (X, Y)>;

/// The last row at or before `x`, and the one after it.
fn neighbours<X: PartialOrd, Y>(rows: &[(X, Y)], x: X) -> (Row<'_, X, Y>, Row<'_, X, Y>) {
    let (before, after) = rows.split_at(rows.partition_point(|row| row.0 <= x));
    (before.last(), after.first())
}

/// The rows between which a moving value is, and when it leaves them.
fn band<'a, Y>(
    rows: &'a [(f64, Y)],
    course: &Polynomial,
    now: Duration,
) -> (Row<'a, f64, Y>, Row<'a, f64, Y>, Option<Duration>) {
    assert!(!course.at(now).is_nan(), "cannot classify NaN");
    let (last, next) = neighbours(rows, course.at(now));
    let passes = |relation: Relation, row: Row<'_, f64, Y>| {
        relation.first((course, &Polynomial::constant(row?.0)), now, Duration::MAX)
    };
    (last, next, sooner(passes(Relation::Below, last), passes(Relation::AtLeast, next)))
}

fn level<X>(end: Row<'_, X, f64>) -> Polynomial {
    Polynomial::constant(end.expect("the table has a row").1)
}

fn piece(knots: &[Knot], now: Duration) -> (Polynomial, Option<Duration>) {
    match neighbours(knots, now) {
        (Some(&last), Some(&next)) => (chord(last, next), Some(next.0)),
        (last, next) => (level(last.or(next)), next.map(|(time, _)| *time)),
    }
}
