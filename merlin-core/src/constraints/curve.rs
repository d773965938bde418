//! The numbers behind real profiles and tallies.

use std::fmt;
use std::sync::Arc;

use super::course::{Course, Parts, Side};
use super::pieces::{Piece, Pieces};
use super::truths::Truths;
use super::violation::{Evidence, Label};
use super::{Extreme, Interval, Reading, Windows};
use crate::protocol::Linear;
use crate::resources::Polynomial;
use crate::time::Duration;
use crate::value::Value;

const SECOND: Duration = Duration::from_micros(1_000_000);

type Polynomials = Vec<(Duration, Polynomial)>;

#[derive(Clone)]
pub(super) struct Curve {
    pub(super) label: Label,
    /// The value and the rate at which each piece starts.
    pub(super) lines: Pieces<Linear>,
    /// What the pieces follow that are not simply those lines, by their starts.
    pub(super) polynomials: Option<Arc<Polynomials>>,
    /// The time to which rates refer. Tallies count by the microsecond, which keeps them exact.
    pub(super) tick: Duration,
    pub(super) evidence: Evidence,
}

impl Curve {
    pub(super) fn new(label: Label, lines: Pieces<Linear>) -> Self {
        Self { label, lines, polynomials: None, tick: SECOND, evidence: Evidence::default() }
    }

    pub(super) fn during(&self, scope: Interval) -> Self {
        let mut narrowed = self.clone();
        narrowed.lines.narrow(scope);
        narrowed
    }

    pub(super) fn at(&self, time: Duration) -> Option<f64> {
        let piece = self.lines.at(time)?;
        Some(self.follower(time).course(&piece).at(time)).filter(|value| !value.is_nan())
    }

    /// Where the value is strictly on one side of the limit.
    #[track_caller]
    pub(super) fn beyond(&self, limit: f64, side: Side) -> Windows {
        // Nothing is beyond NaN, so `at_most` would hold everywhere and hide the mistake.
        assert!(!limit.is_nan(), "`{}` is compared with NaN", self.label.name);
        let evidence = self.evidence_beyond(limit, side);
        Windows::of(self.truths_beyond(limit, side), self.lines.reach, evidence)
    }

    pub(super) fn truths_beyond(&self, limit: f64, side: Side) -> Truths {
        // An open end takes its truth from the instants around it.
        let window = self.lines.scope.shift(-Duration::MICROSECOND, Duration::MICROSECOND);
        let (mut parts, mut unknown) = (Parts::new(), Vec::new());
        self.courses(self.lines.scope).for_each(|course| {
            match course.is_wholly_beyond(limit, side) {
                _ if course.line.initial.is_nan() => unknown.push(course.extent),
                Some(true) => match parts.last_mut() {
                    Some(Interval { to, .. }) if *to == course.extent.from => {
                        *to = course.extent.to
                    }
                    _ => parts.push(course.extent),
                },
                Some(false) => {}
                None => course.add_parts_beyond(limit, side, window, &mut parts),
            }
        });
        let truths = Truths::within(self.lines.scope, parts);
        if unknown.is_empty() { truths } else { truths.unknown_in(unknown) }
    }

    pub(super) fn evidence_beyond(&self, limit: f64, side: Side) -> Evidence {
        let curve = self.clone();
        self.evidence.witnessed(move |window, truth| {
            let worst = curve.extreme(window, if truth { side } else { side.opposite() })?;
            (side.is_beyond(worst.value, limit) == truth).then(|| curve.reading(worst, limit))
        })
    }

    /// The earliest of the values in the window that lie furthest to one side.
    pub(super) fn extreme(&self, window: Interval, side: Side) -> Option<Extreme> {
        let window = window.intersection(self.lines.scope);
        let mut best: Option<Extreme> = None;
        for course in self.courses(window) {
            course.each_slope(window, |first, last| {
                for time in [first, last] {
                    let value = course.at(time);
                    if best.map_or(!value.is_nan(), |best| side.is_beyond(value, best.value)) {
                        best = Some(Extreme { value, time });
                    }
                }
            });
        }
        best
    }

    pub(super) fn integral(&self) -> Option<f64> {
        if self.lines.gaps(Interval::ALWAYS).any(|gap| gap.duration() > Duration::ZERO) {
            return None;
        }
        let scope = self.lines.scope;
        let lasts = |it: &Course<'_>| it.extent.intersection(scope).duration() > Duration::ZERO;
        let areas = self.courses(scope).filter(lasts).map(|course| course.area(scope));
        // An empty sum is the negative zero.
        Some(areas.sum::<f64>() + 0.0).filter(|sum| !sum.is_nan())
    }

    pub(super) fn rate(&self) -> Self {
        let unit = self.label.unit.as_ref().map(|unit| format!("{unit}/s"));
        let label = Label::new(&format!("rate of {}", self.label.name), unit.as_deref());
        let of_line = |line: Linear| Linear {
            initial: if line.initial.is_nan() { f64::NAN } else { line.rate },
            rate: 0.0,
        };
        self.map(label, of_line, Polynomial::derivative)
    }

    #[track_caller]
    pub(super) fn scaled(&self, factor: f64) -> Self {
        assert!(factor.is_finite(), "`{}` is multiplied by {factor}", self.label.name);
        let label = Label::new(&format!("{} * {factor}", self.label.name), None);
        let of_line =
            |line: Linear| Linear { initial: line.initial * factor, rate: line.rate * factor };
        self.map(label, of_line, |polynomial| polynomial.scaled(|term| term * factor))
    }

    #[track_caller]
    pub(super) fn delayed(&self, delay: Duration) -> Self {
        let name = format!("{} {delay:#} earlier", self.label.name).into();
        let lines = self.lines.delayed(delay, |first| Linear { rate: 0.0, ..*first });
        let scope = self.lines.scope;
        let earlier =
            self.polynomials_from(scope.start().saturating_add(-delay) - Duration::MICROSECOND);
        let polynomials = earlier
            .iter()
            .map(|(start, polynomial)| (start.saturating_add(delay), polynomial))
            .take_while(|(start, _)| *start <= scope.end())
            .map(|(start, polynomial)| (start, polynomial.delayed(delay)));
        self.derive(Label { name, ..self.label.clone() }, lines, polynomials.collect())
    }

    /// Adds the other for a sign of 1, and subtracts it for -1.
    pub(super) fn sum(&self, other: &Self, sign: f64) -> Self {
        let start = self.lines.scope.intersection(other.lines.scope).start();
        let (mut lefts, mut rights) = (self.follower(start), other.follower(start));
        let mut polynomials = Vec::new();
        let lines = self.lines.zip(&other.lines, |start, left, right| {
            let (left, right) = (lefts.course(left), rights.course(right));
            if left.polynomial.is_none() && right.polynomial.is_none() {
                let initial = left.at(start) + sign * right.at(start);
                return Linear { initial, rate: left.line.rate + sign * right.line.rate };
            }
            let sum = &left.to_polynomial() + &right.to_polynomial().scaled(|term| sign * term);
            keep(start, sum, &mut polynomials)
        });
        let symbol = if sign < 0.0 { '-' } else { '+' };
        let name = format!("({} {symbol} {})", self.label.name, other.label.name).into();
        let unit = self.label.unit.clone().filter(|unit| Some(unit) == other.label.unit.as_ref());
        let evidence = self.evidence.merge(&other.evidence);
        Self { evidence, ..self.derive(Label { name, unit }, lines, polynomials) }
    }

    fn map(
        &self,
        label: Label,
        of_line: impl Fn(Linear) -> Linear,
        of_polynomial: impl Fn(&Polynomial) -> Polynomial,
    ) -> Self {
        let mut follower = self.follower(self.lines.scope.start());
        let mut polynomials = Vec::new();
        let lines = self.lines.map(|piece| match follower.course(piece).polynomial {
            Some(own) => keep(piece.extent.start(), of_polynomial(own), &mut polynomials),
            None => of_line(*piece.value),
        });
        self.derive(label, lines, polynomials)
    }

    fn derive(&self, label: Label, lines: Pieces<Linear>, polynomials: Polynomials) -> Self {
        let polynomials = (!polynomials.is_empty()).then(|| Arc::new(polynomials));
        Self { label, lines, polynomials, tick: self.tick, evidence: self.evidence.clone() }
    }

    /// The pieces that share some time with `window`.
    fn courses(&self, window: Interval) -> impl Iterator<Item = Course<'_>> {
        let mut follower = self.follower(window.start());
        self.lines.reaching(window).map(move |piece| follower.course(&piece))
    }

    /// For pieces that do not end by `from`.
    fn follower(&self, from: Duration) -> Follower<'_> {
        Follower { ahead: self.polynomials_from(from), tick: self.tick }
    }

    /// The last polynomial that starts by `time`, and all later ones.
    fn polynomials_from(&self, time: Duration) -> &[(Duration, Polynomial)] {
        let Some(all) = &self.polynomials else { return &[] };
        &all[all.partition_point(|(start, _)| *start <= time).saturating_sub(1)..]
    }

    fn reading(&self, worst: Extreme, limit: f64) -> Reading {
        let typed = |number: f64| match self.tick {
            SECOND => Value::Real(number),
            _ => Value::String(format!("{:#}", Duration::from_micros(number as i64))),
        };
        Reading { limit: Some(typed(limit)), ..self.label.reading(typed(worst.value), worst.time) }
    }
}

/// Finds the course of each piece. They must come in order.
struct Follower<'a> {
    ahead: &'a [(Duration, Polynomial)],
    tick: Duration,
}

impl<'a> Follower<'a> {
    #[inline(always)]
    fn course(&mut self, piece: &Piece<'_, Linear>) -> Course<'a> {
        let start = piece.extent.start();
        let mut polynomial = None;
        while let [(from, next), later @ ..] = self.ahead {
            if *from >= start {
                polynomial = (*from == start).then_some(next);
                break;
            }
            self.ahead = later;
        }
        Course { extent: piece.extent, line: *piece.value, tick: self.tick, polynomial }
    }
}

/// The line of a piece that follows `polynomial`, which is kept too unless it is constant.
fn keep(start: Duration, polynomial: Polynomial, kept: &mut Polynomials) -> Linear {
    let line = Linear { initial: polynomial.at(start), rate: polynomial.rate_at(start) };
    if polynomial.degree() > 0 {
        kept.push((start, polynomial));
    }
    line
}

impl fmt::Debug for Curve {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple(&self.label.name).field(&self.lines).field(&self.polynomials).finish()
    }
}
