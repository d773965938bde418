//! A volume that follows a rate, within bounds.

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::conditions::after;
use super::counter::CounterCell;
use super::crossing::Relation;
use super::discrete::sooner;
use super::exact_sum::ExactSum;
use super::quantity::Total;
use super::{Amount, Handle, IntoReal, Polynomial, Real};
use crate::auto_value_mapper;
use crate::builder::{self, Builder};
use crate::node::{Node, Topic};
use crate::protocol::{Expiring, Querier, Resource};
use crate::time::Duration;

/// No model needs more, while an integral that is fed back into itself gains one with each pass.
const HIGHEST_DEGREE: usize = 32;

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

const LOW: usize = 0;
const HIGH: usize = 1;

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
        Integral {
            volume: Real::derived(move |query| leg.query(query).course.clone()).recorded(name),
            excess: [LOW, HIGH]
                .map(|side| Real::derived(move |query| leg.query(query).excess(side))),
            losses: [LOW, HIGH].map(|side| Real::derived(move |query| leg.query(query).loss(side))),
            topic,
        }
    }
}

impl<Q: Amount> Integral<Q> {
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

#[auto_value_mapper]
struct Inputs {
    rate: Polynomial,
    bounds: [Option<Polynomial>; 2],
    added: ExactSum,
}

/// A stretch of time in which the inputs hold their courses and no bound is reached or left.
#[auto_value_mapper]
struct Leg {
    inputs: Inputs,
    start: Duration,
    end: Option<Duration>,
    course: Polynomial,
    /// The bound at which the volume rests, and the rate at which it is pressed against it.
    pressed: Option<(usize, Polynomial)>,
    /// What each bound had turned away by the start.
    losses: [f64; 2],
}

impl Leg {
    fn excess(&self, side: usize) -> Polynomial {
        match &self.pressed {
            Some((at, excess)) if *at == side => excess.clone(),
            _ => Polynomial::constant(0.0),
        }
    }

    fn loss(&self, side: usize) -> Polynomial {
        self.excess(side).integral(self.start, self.losses[side])
    }
}

struct Integrator<Q: Amount> {
    name: String,
    initial: f64,
    rate: Real<Q::Rate>,
    bounds: [Option<Real<Q>>; 2],
    added: Node<ExactSum>,
}

impl<Q: Amount> Resource for Integrator<Q> {
    /// Shared, because most evaluations only find that the leg goes on.
    type Dynamics = Arc<Leg>;

    fn dynamics(&self, query: &mut dyn Querier, last: Option<&Arc<Leg>>) -> Expiring<Arc<Leg>> {
        let (now, rate) = (query.now(), self.rate.query(query));
        let mut bound = |side: usize| Some(self.bounds[side]?.query(query));
        let bounds = [bound(LOW), bound(HIGH)];
        let added = self.added.query(query);
        let goes_on = |Leg { inputs, end, .. }: &Leg| {
            end.is_none_or(|end| now < end)
                && (&inputs.rate, &inputs.added, &inputs.bounds) == (&rate, added, &bounds)
        };
        let leg = match last {
            Some(last) if goes_on(last) => last.clone(),
            _ => {
                let inputs = Inputs { rate, bounds, added: added.clone() };
                Arc::new(next_leg(&self.name, self.initial, last.map(Arc::as_ref), inputs, now))
            }
        };
        Expiring { expiry: leg.end, value: leg }
    }
}

fn next_leg(name: &str, initial: f64, last: Option<&Leg>, inputs: Inputs, now: Duration) -> Leg {
    let (mut value, mut losses, mut added) = (initial, [0.0; 2], inputs.added.clone());
    if let Some(last) = last {
        (value, losses) = (last.course.at(now), last.losses);
        if let Some((side, _)) = last.pressed {
            losses[side] = last.loss(side).at(now);
        }
        added.include(&last.inputs.added.clone().negated());
    }
    value += added.value();

    let Inputs { rate, bounds, .. } = &inputs;
    let level = |side: usize, absent| bounds[side].as_ref().map_or(absent, |bound| bound.at(now));
    let levels @ [low, high] = [level(LOW, f64::NEG_INFINITY), level(HIGH, f64::INFINITY)];
    assert!(low <= high, "the bounds of `{name}` have crossed: {low} is not below {high}");
    assert!(rate.at(now).is_finite(), "the rate of `{name}` is {}", rate.at(now));
    assert!(
        rate.degree() < HIGHEST_DEGREE,
        "the rate of `{name}` is of degree {HIGHEST_DEGREE} or more; if it depends on the integral itself, \
         break the loop with `sampled` or `delayed`"
    );
    losses[LOW] += (low - value).max(0.0);
    losses[HIGH] += (value - high).max(0.0);
    value = value.clamp(low, high);

    let mut course = rate.integral(now, value);
    let (mut end, mut pressed) = (None, None);
    for (side, reaches) in [(HIGH, Relation::AtLeast), (LOW, Relation::AtMost)] {
        let Some(bound) = &bounds[side] else { continue };
        // One polynomial decides both whether the volume rests and when it arrives, so the two never
        // disagree by a rounding and chatter.
        let closing = rate - &bound.derivative();
        if value == levels[side] && reaches.holds(&closing.at(now), &0.0) {
            end = reaches.being(false).first(
                (&closing, &Polynomial::constant(0.0)),
                now,
                Duration::MAX,
            );
            pressed = Some((side, if side == HIGH { closing } else { -&closing }));
            course = bound.clone();
            break;
        }
        let gap = closing.integral(now, value - levels[side]);
        end = sooner(end, reaches.arrival((&course, bound), &gap, after(now), Duration::MAX));
    }
    if let [Some(low), Some(high)] = bounds {
        end = sooner(end, Relation::Above.first((low, high), now, Duration::MAX));
    }
    Leg { inputs, start: now, end, course, pressed, losses }
}
