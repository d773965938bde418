use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use super::context;
use super::course::Side;
use super::curve::Curve;
use super::pieces::Pieces;
use super::violation::Label;
use super::{Interval, Windows};
use crate::protocol::{Linear, ResourceType, Segments};
use crate::resources::{Polynomial, Quantity};
use crate::time::Duration;
use crate::value::{AnyValue, Value};

/// A number over time, on the very curves that tasks read. Profiles add, subtract and scale, so two
/// are compared by their difference.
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
#[derive(Clone, Debug)]
pub struct RealProfile<Q = f64> {
    curve: Curve,
    measures: PhantomData<fn() -> Q>,
}

/// The highest or the lowest value of a profile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extreme<Q = f64> {
    /// The value.
    pub value: Q,
    /// The first instant at which the profile has it.
    pub time: Duration,
}

impl RealProfile {
    /// A profile from outside the model. Each segment is a start, a value and a rate per second.
    /// Outside the scope, the value is unknown.
    ///
    /// # Panics
    /// If the segments are out of order, begin after the scope does, or are not finite.
    #[track_caller]
    pub fn new(
        name: &str,
        scope: impl Into<Interval>,
        segments: impl IntoIterator<Item = (Duration, f64, f64)>,
    ) -> Self {
        let lines = segments.into_iter().map(|(start, initial, rate)| {
            assert!(initial.is_finite() && rate.is_finite(), "`{name}` is not finite at {start}");
            (start, Linear { initial, rate })
        });
        Self::of(Curve::new(Label::new(name, None), Pieces::new(scope.into(), lines)))
    }

    /// A driver's way to the profile of a resource that it recorded over `window`.
    ///
    /// True is 1, a duration counts in seconds, and a value that is no number is unknown.
    ///
    /// # Panics
    /// If the segments begin after the window does.
    #[track_caller]
    pub fn recorded(resource: &ResourceType, segments: &dyn Segments, window: Interval) -> Self {
        Self::of_type(resource, segments, window)
    }
}

/// A discrete value as a curve holds it.
fn number(value: &dyn AnyValue) -> f64 {
    match Value::of(value) {
        Value::Bool(truth) => f64::from(truth),
        other => other.as_f64().unwrap_or(f64::NAN),
    }
}

impl<Q: Quantity> RealProfile<Q> {
    pub(super) fn of(curve: Curve) -> Self {
        Self { curve, measures: PhantomData }
    }

    #[track_caller]
    pub(super) fn of_type(
        resource: &ResourceType,
        segments: &dyn Segments,
        window: Interval,
    ) -> Self {
        let mut label = Label::new(&resource.name, resource.schema.unit.as_deref());
        if let Some(courses) = Polynomial::recorded_in(segments) {
            let lines = Pieces::shared(window, Arc::clone(&courses.lines));
            let polynomials = Some(Arc::clone(&courses.polynomials));
            return Self::of(Curve { polynomials, ..Curve::new(label, lines) });
        }
        let mut divisor = 1.0;
        if segments.holds_durations() {
            (divisor, label.unit) = (1e6, Some("s".into()));
        }
        let level = |initial| Linear { initial, rate: 0.0 };
        let lines = match (segments as &dyn Any).downcast_ref::<Vec<(Duration, Q)>>() {
            Some(steps) => steps.iter().map(|step| (step.0, level(step.1.to_number()))).collect(),
            None => (0..segments.len())
                .map(|index| segments.segment(index))
                .map(|(start, value)| (start, level(number(value) / divisor)))
                .collect(),
        };
        Self::of(Curve::new(label, Pieces::shared(window, Arc::new(lines))))
    }

    /// The value at this instant, if that is known and in the scope.
    pub fn at(&self, time: Duration) -> Option<Q> {
        self.curve.lines.reach.is_read(Interval::instant(time));
        self.curve.at(time).map(Q::from_number)
    }

    /// The lowest value that is known, if any is.
    pub fn min(&self) -> Option<Extreme<Q>> {
        self.extreme(Side::Below)
    }

    /// The highest value that is known, if any is.
    pub fn max(&self) -> Option<Extreme<Q>> {
        self.extreme(Side::Above)
    }

    fn extreme(&self, side: Side) -> Option<Extreme<Q>> {
        self.reads_all();
        let Extreme { value, time } = self.curve.extreme(Interval::ALWAYS, side)?;
        Some(Extreme { value: Q::from_number(value), time })
    }

    /// The integral over seconds, as a plain number, unless some value is unknown.
    pub fn integral(&self) -> Option<f64> {
        self.reads_all();
        self.curve.integral()
    }

    fn reads_all(&self) {
        self.curve.lines.reach.is_read(Interval::ALWAYS);
        context::lacks(self.curve.lines.gaps(Interval::ALWAYS));
    }

    /// The same profile, of which nothing is asked outside `scope`.
    #[must_use]
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        Self::of(self.curve.during(scope.into()))
    }

    /// Where the value is more than `limit`.
    #[track_caller]
    pub fn above(&self, limit: Q) -> Windows {
        self.curve.beyond(limit.to_number(), Side::Above)
    }

    /// Where the value is less than `limit`.
    #[track_caller]
    pub fn below(&self, limit: Q) -> Windows {
        self.curve.beyond(limit.to_number(), Side::Below)
    }

    /// Where the value is `limit` or more.
    #[track_caller]
    pub fn at_least(&self, limit: Q) -> Windows {
        !self.below(limit)
    }

    /// Where the value is `limit` or less.
    #[track_caller]
    pub fn at_most(&self, limit: Q) -> Windows {
        !self.above(limit)
    }

    /// Where the value is from `low` to `high`, both included.
    #[track_caller]
    pub fn between(&self, low: Q, high: Q) -> Windows {
        self.at_least(low) & self.at_most(high)
    }

    /// The change per second, as a plain number. Jumps do not count.
    pub fn rate(&self) -> RealProfile {
        RealProfile::of(self.curve.rate())
    }

    /// At each time, the value `delay` earlier, or the first value if the run had not yet begun.
    ///
    /// # Panics
    /// If `delay` is negative, or if arithmetic after `during` has dropped the time that it needs.
    #[must_use]
    #[track_caller]
    pub fn delayed(&self, delay: Duration) -> Self {
        Self::of(self.curve.delayed(delay))
    }
}

impl<Q: Quantity> Add for RealProfile<Q> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::of(self.curve.sum(&other.curve, 1.0))
    }
}

impl<Q: Quantity> Sub for RealProfile<Q> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::of(self.curve.sum(&other.curve, -1.0))
    }
}

/// # Panics
/// If the factor is not finite.
impl<Q: Quantity> Mul<f64> for RealProfile<Q> {
    type Output = Self;

    #[track_caller]
    fn mul(self, factor: f64) -> Self {
        Self::of(self.curve.scaled(factor))
    }
}
