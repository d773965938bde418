use std::fmt;
use std::ops::{Add, Mul, RangeInclusive, Sub};
use std::rc::Rc;

use super::interval::Cut;
use super::pieces::{Piece, Pieces};
use super::violation::Evidence;
use super::{Interval, Reading, Windows};
use crate::time::Duration;
use crate::value::Value;

const SECOND: Duration = Duration::from_micros(1_000_000);

/// A value at the start of a segment, and its rate of change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) initial: f64,
    pub(super) rate: f64,
}

/// What a profile is called in a [`Reading`].
#[derive(Clone, Debug)]
pub(super) struct Label {
    pub(super) name: Rc<str>,
    pub(super) unit: Option<Rc<str>>,
}

impl Label {
    pub(super) fn new(name: &str, unit: Option<&str>) -> Self {
        Self { name: name.into(), unit: unit.map(Into::into) }
    }

    pub(super) fn reading(&self, value: Value, time: Duration) -> Reading {
        let unit = self.unit.as_deref().map(Into::into);
        Reading { quantity: self.name.to_string(), value, limit: None, unit, time }
    }
}

/// A number over time, in linear segments. Profiles add, subtract and scale, so two are compared
/// by their difference.
///
/// A comparison changes at the first microsecond at which a read gives the other answer. Where the
/// value meets the limit exactly, a strict comparison opens just after that instant.
///
/// ```
/// use merlin_core::constraints::RealProfile;
/// use merlin_core::time::{Duration, TimeUnits};
///
/// let level = RealProfile::new("level", Duration::ZERO..=1.minutes(), [(Duration::ZERO, 0.0, 1.0)]);
/// assert!(level.at_least(10.0).contains(10.seconds()));
/// assert!(!level.above(10.0).contains(10.seconds()));
/// ```
#[derive(Clone)]
pub struct RealProfile {
    pub(super) label: Label,
    pub(super) lines: Pieces<Line>,
    /// The time to which rates refer. Tallies count by the microsecond, which keeps them exact.
    pub(super) tick: Duration,
    pub(super) evidence: Evidence,
}

impl RealProfile {
    /// A profile from outside the model. Each segment is a start, a value and a rate per second.
    ///
    /// # Panics
    /// If the segments are out of order.
    #[track_caller]
    pub fn new(
        name: &str,
        scope: impl Into<Interval>,
        segments: impl IntoIterator<Item = (Duration, f64, f64)>,
    ) -> Self {
        let lines =
            segments.into_iter().map(|(start, initial, rate)| (start, Line { initial, rate }));
        Self::from_lines(Label::new(name, None), Pieces::new(scope.into(), lines))
    }

    pub(super) fn from_lines(label: Label, lines: Pieces<Line>) -> Self {
        Self { label, lines, tick: SECOND, evidence: Evidence::default() }
    }

    /// The value at this instant, if that is in the scope.
    pub fn at(&self, time: Duration) -> Option<f64> {
        self.lines.at(time).map(|piece| self.value(&piece, time))
    }

    /// Where the value is more than `limit`.
    #[track_caller]
    pub fn above(&self, limit: f64) -> Windows {
        self.beyond(limit, 1.0)
    }

    /// Where the value is less than `limit`.
    #[track_caller]
    pub fn below(&self, limit: f64) -> Windows {
        self.beyond(limit, -1.0)
    }

    /// Where the value is `limit` or more.
    #[track_caller]
    pub fn at_least(&self, limit: f64) -> Windows {
        !self.below(limit)
    }

    /// Where the value is `limit` or less.
    #[track_caller]
    pub fn at_most(&self, limit: f64) -> Windows {
        !self.above(limit)
    }

    /// Where the value lies in the range.
    #[track_caller]
    pub fn within(&self, range: RangeInclusive<f64>) -> Windows {
        self.at_least(*range.start()) & self.at_most(*range.end())
    }

    /// The change per second. Jumps do not count.
    #[must_use]
    pub fn rate(&self) -> Self {
        let unit = self.label.unit.as_ref().map(|unit| format!("{unit}/s"));
        let label = Label::new(&format!("rate of {}", self.label.name), unit.as_deref());
        self.derive(label, self.lines.map(|line| Line { initial: line.rate, rate: 0.0 }))
    }

    /// At each time, the value `delay` earlier, or the first value if there was none yet.
    ///
    /// # Panics
    /// If `delay` is negative.
    #[must_use]
    #[track_caller]
    pub fn delayed(&self, delay: Duration) -> Self {
        let name = format!("{} {delay} earlier", self.label.name).into();
        let lines = self.lines.delayed(delay, |first| Line { rate: 0.0, ..*first });
        self.derive(Label { name, ..self.label.clone() }, lines)
    }

    fn derive(&self, label: Label, lines: Pieces<Line>) -> Self {
        Self { label, lines, tick: self.tick, evidence: self.evidence.clone() }
    }

    fn value(&self, piece: &Piece<'_, Line>, time: Duration) -> f64 {
        piece.value.initial + piece.value.rate * ((time - piece.extent.start()) / self.tick)
    }

    /// Where the value is strictly on one side of the limit: above for 1, below for -1.
    #[track_caller]
    fn beyond(&self, limit: f64, side: f64) -> Windows {
        // Nothing is beyond NaN, so `at_most` would hold everywhere and hide the mistake.
        assert!(!limit.is_nan(), "`{}` is compared with NaN", self.label.name);
        let windows = self.lines.iter().filter_map(|piece| self.part_beyond(&piece, limit, side));
        let profile = self.clone();
        let evidence = self.evidence.witnessed(move |window, truth| {
            let (time, value) = profile.extreme(window, if truth { side } else { -side })?;
            ((value * side > limit * side) == truth).then(|| profile.reading(value, limit, time))
        });
        Windows::from_sorted(self.lines.scope, windows, evidence)
    }

    #[inline]
    fn part_beyond(&self, piece: &Piece<'_, Line>, limit: f64, side: f64) -> Option<Interval> {
        let is_beyond = |time| self.value(piece, time) * side > limit * side;
        let [first, last] = piece.extent.instants()?;
        let at_first = piece.value.initial * side > limit * side;
        if at_first == is_beyond(last) {
            return at_first.then_some(piece.extent);
        }
        let ticks = (limit - piece.value.initial) / piece.value.rate;
        let guess = Duration::from_micros((ticks * self.tick.as_micros() as f64) as i64);
        let change = first_change(first, last, first.saturating_add(guess), |time| {
            is_beyond(time) != at_first
        });
        let before = change - Duration::MICROSECOND;
        Some(if at_first {
            Interval { to: Cut::before(change), ..piece.extent }
        } else if self.value(piece, before) == limit {
            Interval { from: Cut::after(before), ..piece.extent }
        } else {
            Interval { from: Cut::before(change), ..piece.extent }
        })
    }

    /// The earliest of the highest (for 1) or lowest (for -1) values in the window.
    fn extreme(&self, window: Interval, side: f64) -> Option<(Duration, f64)> {
        let window = window.intersection(self.lines.scope);
        let ends = self.lines.reaching(window).flat_map(|piece| {
            let instants = piece.extent.intersection(window).instants().into_iter().flatten();
            instants.map(move |time| (time, self.value(&piece, time)))
        });
        ends.reduce(|best, next| if next.1 * side > best.1 * side { next } else { best })
    }

    fn reading(&self, value: f64, limit: f64, time: Duration) -> Reading {
        let typed = |number: f64| match self.tick {
            SECOND => Value::Real(number),
            _ => Value::String(Duration::from_micros(number as i64).to_string()),
        };
        Reading { limit: Some(typed(limit)), ..self.label.reading(typed(value), time) }
    }

    fn sum(self, other: &Self, symbol: char, sign: f64) -> Self {
        let lines = self.lines.zip(&other.lines, |start, left, right| Line {
            initial: self.value(left, start) + sign * other.value(right, start),
            rate: left.value.rate + sign * right.value.rate,
        });
        let name = format!("({} {symbol} {})", self.label.name, other.label.name).into();
        let unit = self.label.unit.filter(|unit| Some(unit) == other.label.unit.as_ref());
        let evidence = self.evidence.merge(&other.evidence);
        Self { label: Label { name, unit }, lines, tick: self.tick, evidence }
    }
}

/// The first time after `low` at which `changed` holds, given that it holds from then to `high`.
fn first_change(
    mut low: Duration,
    mut high: Duration,
    guess: Duration,
    changed: impl Fn(Duration) -> bool,
) -> Duration {
    // The guess is nearly always right to a microsecond. Bisection covers the rest.
    let nearby = [0, 1, -1].map(|step| guess.saturating_add(Duration::from_micros(step)));
    let mut guesses = nearby.into_iter();
    while high - low > Duration::MICROSECOND {
        let probe = guesses.find(|&time| low < time && time < high);
        let probe = probe.unwrap_or_else(|| low + (high - low) / 2);
        if changed(probe) { high = probe } else { low = probe }
    }
    high
}

impl Add for RealProfile {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.sum(&other, '+', 1.0)
    }
}

impl Sub for RealProfile {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.sum(&other, '-', -1.0)
    }
}

/// # Panics
/// If the factor is not finite.
impl Mul<f64> for RealProfile {
    type Output = Self;

    #[track_caller]
    fn mul(self, factor: f64) -> Self {
        assert!(factor.is_finite(), "`{}` is multiplied by {factor}", self.label.name);
        let scale = |line: &Line| Line { initial: line.initial * factor, rate: line.rate * factor };
        let label = Label::new(&format!("{} * {factor}", self.label.name), None);
        self.derive(label, self.lines.map(scale))
    }
}

impl fmt::Debug for RealProfile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("RealProfile").field(&self.label.name).field(&self.lines).finish()
    }
}
