//! A volume that follows a rate, within bounds.

mod legs;

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::correction::Held;
use super::counter::CounterCell;
use super::exact_sum::ExactSum;
use super::{Amount, Handle, IntoReal, Real};
use crate::actions::delay;
use crate::builder::{self, Builder};
use crate::node::Topic;
use crate::time::Duration;
use legs::{HIGH, Integrator, LOW};

/// The integral of a rate, such as a battery's charge or a recorder's volume. It reads as a [`Real`].
///
/// A clamped one stops at a bound, follows the bound if that moves, and leaves it the moment the
/// flow turns inward. At all times it equals its initial value, plus all that flowed in or was
/// added, less [`spilled`](Self::spilled), plus [`shortfall`](Self::shortfall).
pub struct Integral<Q: Amount = f64> {
    volume: Real<Q>,
    /// At the lower bound, and at the upper.
    excess: [Real<Q::Rate>; 2],
    losses: [Real<Q>; 2],
    pub(super) topic: Topic<f64>,
}

handle!(Integral<Q: Amount>, volume: Real<Q>);

impl Builder {
    /// Adds an unbounded [`Integral`] of `rate`, which is per second, recorded under `name`.
    #[track_caller]
    pub fn integral<Q: Amount>(
        &mut self,
        name: impl AsRef<str>,
        initial: Q,
        rate: impl IntoReal<Quantity = Q::Rate>,
    ) -> Integral<Q> {
        self.integrate(name.as_ref(), initial, rate.into_real(), [None; 2])
    }

    /// Adds an [`Integral`] of `rate` that stays within `bounds`, recorded under `name`.
    ///
    /// The bounds are two numbers, of which one may be infinite, or two resources, as in
    /// `Real::constant(0.0)..=capacity`. Bounds that cross are a fault.
    ///
    /// To suspend a moving upper bound for a while, set it to `f64::MAX`. Bounds may cross by
    /// rounding, which is 1e-12 of the largest volume or limit so far.
    ///
    /// A bound is reached on a whole microsecond, so the recorded line before it may point up to a
    /// microsecond's flow past the bound. No read ever sees that.
    ///
    /// # Panics
    /// If `initial` is outside the bounds.
    #[track_caller]
    pub fn clamped_integral<Q: Amount>(
        &mut self,
        name: impl AsRef<str>,
        initial: Q,
        rate: impl IntoReal<Quantity = Q::Rate>,
        bounds: RangeInclusive<impl IntoReal<Quantity = Q>>,
    ) -> Integral<Q> {
        let (name, bounds) =
            (name.as_ref(), <[_; 2]>::from(bounds.into_inner()).map(IntoReal::into_real));
        let (start, [low, high]) =
            (initial.to_number(), bounds.map(|bound| bound.get().to_number()));
        assert!(
            (low..=high).contains(&start),
            "`{}` starts at {start}, outside its bounds {low}..={high}",
            self.full_name(name)
        );
        let bounds =
            bounds.map(|bound| bound.as_constant().is_none_or(f64::is_finite).then_some(bound));
        self.integrate(name, initial, rate.into_real(), bounds)
    }

    #[track_caller]
    fn integrate<Q: Amount>(
        &mut self,
        name: &str,
        initial: Q,
        rate: Real<Q::Rate>,
        bounds: [Option<Real<Q>>; 2],
    ) -> Integral<Q> {
        let (topic, cell) = (self.topic(), CounterCell::<f64>(PhantomData));
        let project = |amount: &f64| ExactSum::from(*amount);
        let nothing = (0.0, ExactSum::default());
        let added =
            self.follow_viewed(topic, project, &format!("{name}#added"), cell, nothing, |state| {
                &state.1
            });
        let integrator = Integrator {
            name: self.full_name(name),
            initial: initial.to_number(),
            rate,
            bounds,
            added,
        };
        let leg = builder::derive(Some(name), integrator, |leg| &**leg);
        let integral = Integral {
            volume: Real::derived(move |query| leg.query(query).course.clone()).recorded(name),
            excess: [LOW, HIGH]
                .map(|side| Real::derived(move |query| leg.query(query).excess(side))),
            losses: [LOW, HIGH].map(|side| Real::derived(move |query| leg.query(query).loss(side))),
            topic,
        };
        let held = Held::as_course::<Q>(integral.id().expect("it is recorded"));
        let held = held.starting_at(initial.to_number());
        self.correctable(name, held, async move |value| integral.correct(value, bounds).await);
        integral
    }
}

impl<Q: Amount> Integral<Q> {
    async fn correct(self, value: Q, bounds: [Option<Real<Q>>; 2]) -> Result<(), String> {
        self.subtract(self.get());
        self.add(value);
        // Other corrections of this round may move the bounds.
        delay(Duration::ZERO).await;
        let level = |side: usize, absent| bounds[side].map_or(absent, |it| it.get().to_number());
        let (low, high) = (level(LOW, f64::NEG_INFINITY), level(HIGH, f64::INFINITY));
        match value.to_number() {
            value if (low..=high).contains(&value) => Ok(()),
            value => Err(format!("{value} is outside its bounds {low}..={high}")),
        }
    }

    /// Raises the volume at once. The additions of one instant are summed before the bounds apply.
    #[track_caller]
    pub fn add(self, amount: Q) {
        self.topic.emit(amount.to_number());
    }

    /// Lowers the volume at once.
    #[track_caller]
    pub fn subtract(self, amount: Q) {
        self.topic.emit(-amount.to_number());
    }

    /// The rate that is turned away at the upper bound. It is never negative.
    pub fn overflow(self) -> Real<Q::Rate> {
        self.excess[HIGH]
    }

    /// The rate of draining that goes unmet at the lower bound. It is never negative.
    pub fn underflow(self) -> Real<Q::Rate> {
        self.excess[LOW]
    }

    /// All that the upper bound has turned away, by overflow or by cutting off a jump.
    pub fn spilled(self) -> Real<Q> {
        self.losses[HIGH]
    }

    /// All the draining that has gone unmet at the lower bound.
    pub fn shortfall(self) -> Real<Q> {
        self.losses[LOW]
    }
}
