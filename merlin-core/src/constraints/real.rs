use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use super::curve::Curve;
use super::past;
use super::pieces::Pieces;
use super::violation::Label;
use super::{Interval, Windows};
use crate::protocol::Linear;
use crate::resources::Quantity;
use crate::time::Duration;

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
#[derive(Clone, Debug)]
pub struct RealProfile<Q = f64> {
    curve: Curve,
    measures: PhantomData<fn() -> Q>,
}

impl RealProfile {
    /// A profile from outside the model. Each segment is a start, a value and a rate per second.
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
}

impl<Q: Quantity> RealProfile<Q> {
    pub(super) fn of(curve: Curve) -> Self {
        Self { curve, measures: PhantomData }
    }

    /// The value at this instant, if that is in the scope.
    pub fn at(&self, time: Duration) -> Option<Q> {
        past::needed_from(time, "at");
        self.curve.at(time).map(Q::from_number)
    }

    /// The same profile in a narrower scope.
    #[must_use]
    pub fn during(&self, scope: impl Into<Interval>) -> Self {
        let scope = scope.into();
        past::needed_from(scope.start(), "during");
        Self::of(self.curve.during(scope))
    }

    /// Where the value is more than `limit`.
    #[track_caller]
    pub fn above(&self, limit: Q) -> Windows {
        self.curve.above(limit.to_number())
    }

    /// Where the value is less than `limit`.
    #[track_caller]
    pub fn below(&self, limit: Q) -> Windows {
        self.curve.below(limit.to_number())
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

    /// At each time, the value `delay` earlier, or the first value if there was none yet.
    ///
    /// # Panics
    /// If `delay` is negative, or if arithmetic after `during` has dropped the time that it needs.
    #[must_use]
    #[track_caller]
    pub fn delayed(&self, delay: Duration) -> Self {
        past::needed_by("delayed");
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
