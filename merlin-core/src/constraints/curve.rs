//! Linear segments: the numbers behind real profiles and tallies.

use std::fmt;

use super::interval::Cut;
use super::pieces::{Piece, Pieces};
use super::violation::{Evidence, Label};
use super::{Interval, Reading, Windows};
use crate::protocol::Linear;
use crate::time::{Duration, first_true};
use crate::value::Value;

const SECOND: Duration = Duration::from_micros(1_000_000);

#[derive(Clone)]
pub(super) struct Curve {
    pub(super) label: Label,
    pub(super) lines: Pieces<Linear>,
    /// The time to which rates refer. Tallies count by the microsecond, which keeps them exact.
    pub(super) tick: Duration,
    pub(super) evidence: Evidence,
}

impl Curve {
    pub(super) fn new(label: Label, lines: Pieces<Linear>) -> Self {
        Self { label, lines, tick: SECOND, evidence: Evidence::default() }
    }

    pub(super) fn during(&self, scope: Interval) -> Self {
        self.derive(self.label.clone(), self.lines.during(scope))
    }

    pub(super) fn at(&self, time: Duration) -> Option<f64> {
        self.lines.at(time).map(|piece| self.value(&piece, time))
    }

    #[track_caller]
    pub(super) fn above(&self, limit: f64) -> Windows {
        self.beyond(limit, 1.0)
    }

    #[track_caller]
    pub(super) fn below(&self, limit: f64) -> Windows {
        self.beyond(limit, -1.0)
    }

    pub(super) fn rate(&self) -> Self {
        let unit = self.label.unit.as_ref().map(|unit| format!("{unit}/s"));
        let label = Label::new(&format!("rate of {}", self.label.name), unit.as_deref());
        self.derive(label, self.lines.map(|line| Linear { initial: line.rate, rate: 0.0 }))
    }

    #[track_caller]
    pub(super) fn delayed(&self, delay: Duration) -> Self {
        let name = format!("{} {delay:#} earlier", self.label.name).into();
        let lines = self.lines.delayed(delay, |first| Linear { rate: 0.0, ..*first });
        self.derive(Label { name, ..self.label.clone() }, lines)
    }

    #[track_caller]
    pub(super) fn scaled(&self, factor: f64) -> Self {
        assert!(factor.is_finite(), "`{}` is multiplied by {factor}", self.label.name);
        let scale =
            |line: &Linear| Linear { initial: line.initial * factor, rate: line.rate * factor };
        let label = Label::new(&format!("{} * {factor}", self.label.name), None);
        self.derive(label, self.lines.map(scale))
    }

    fn derive(&self, label: Label, lines: Pieces<Linear>) -> Self {
        Self { label, lines, tick: self.tick, evidence: self.evidence.clone() }
    }

    fn value(&self, piece: &Piece<'_, Linear>, time: Duration) -> f64 {
        piece.value.initial + piece.value.rate * ((time - piece.extent.start()) / self.tick)
    }

    /// Where the value is strictly on one side of the limit: above for 1, below for -1.
    #[track_caller]
    fn beyond(&self, limit: f64, side: f64) -> Windows {
        // Nothing is beyond NaN, so `at_most` would hold everywhere and hide the mistake.
        assert!(!limit.is_nan(), "`{}` is compared with NaN", self.label.name);
        let windows = self.lines.iter().filter_map(|piece| self.part_beyond(&piece, limit, side));
        let curve = self.clone();
        let evidence = self.evidence.witnessed(move |window, truth| {
            let (time, value) = curve.extreme(window, if truth { side } else { -side })?;
            ((value * side > limit * side) == truth).then(|| curve.reading(value, limit, time))
        });
        Windows::from_sorted(self.lines.scope, windows, evidence)
    }

    #[inline]
    fn part_beyond(&self, piece: &Piece<'_, Linear>, limit: f64, side: f64) -> Option<Interval> {
        let is_beyond = |time| self.value(piece, time) * side > limit * side;
        let [first, last] = piece.extent.instants()?;
        let at_first = piece.value.initial * side > limit * side;
        if at_first == is_beyond(last) {
            return at_first.then_some(piece.extent);
        }
        let ticks = (limit - piece.value.initial) / piece.value.rate;
        let (first, last) = (first.as_micros(), last.as_micros());
        let guess = first.saturating_add((ticks * self.tick.as_micros() as f64) as i64);
        let has_changed = |micros| is_beyond(Duration::from_micros(micros)) != at_first;
        let change = Duration::from_micros(first_true((first, last), guess, has_changed));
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
            _ => Value::String(format!("{:#}", Duration::from_micros(number as i64))),
        };
        Reading { limit: Some(typed(limit)), ..self.label.reading(typed(value), time) }
    }

    /// Adds the other for a sign of 1, and subtracts it for -1.
    pub(super) fn sum(self, other: &Self, sign: f64) -> Self {
        let symbol = if sign < 0.0 { '-' } else { '+' };
        let lines = self.lines.zip(&other.lines, |start, left, right| Linear {
            initial: self.value(left, start) + sign * other.value(right, start),
            rate: left.value.rate + sign * right.value.rate,
        });
        let name = format!("({} {symbol} {})", self.label.name, other.label.name).into();
        let unit = self.label.unit.filter(|unit| Some(unit) == other.label.unit.as_ref());
        let evidence = self.evidence.merge(&other.evidence);
        Self { label: Label { name, unit }, lines, tick: self.tick, evidence }
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple(&self.label.name).field(&self.lines).finish()
    }
}
