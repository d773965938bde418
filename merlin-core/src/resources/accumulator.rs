//! A volume whose rate tasks change.

use std::panic::Location;

use super::correction::Held;
use super::counter::{Hold, around};
use super::exact_sum::ExactSum;
use super::quantity::{described_as, in_range};
use super::{Amount, Discrete, Handle, Polynomial, Quantity, Real};
use crate::actions::delay;
use crate::activity::Failure;
use crate::auto_value_mapper;
use crate::builder::Builder;
use crate::node::Topic;
use crate::protocol::{CellType, EffectKind, EffectTrait};
use crate::time::Duration;
use crate::value::Encoder;

/// An unbounded volume that tasks fill and drain, at once or at a rate. It reads as a [`Real`].
///
/// Concurrent effects all count, and volumes and rates are summed exactly. For a volume with
/// bounds, or one whose rate is another resource, use an [`Integral`](super::Integral).
///
/// The volume that a rate brings over time is rounded, except that an [`add_over`](Self::add_over)
/// on its own brings exactly its amount. A sum that leaves its type's range is a fault.
pub struct Accumulator<Q: Amount = f64> {
    volume: Real<Q>,
    rate: Discrete<Q::Rate>,
    pub(super) topic: Topic<Inflow>,
}

handle!(Accumulator<Q: Amount>, volume: Real<Q>);

#[derive(Clone, Copy)]
pub(super) enum Inflow {
    Volume(f64),
    Rate(f64),
    /// A change of rate, and the volume that rounding has kept the flow from bringing.
    Stop(f64, f64),
}

impl Builder {
    /// Adds an [`Accumulator`] at rest, recorded under `name`.
    #[track_caller]
    pub fn accumulator<Q: Amount>(&mut self, name: impl AsRef<str>, initial: Q) -> Accumulator<Q> {
        let (topic, name, initial) = (self.topic(), name.as_ref(), initial.to_number());
        let project = |inflow: &Inflow| match *inflow {
            Inflow::Volume(volume) => {
                Additions { volume: volume.into(), rate: ExactSum::default() }
            }
            Inflow::Rate(rate) => Additions { volume: ExactSum::default(), rate: rate.into() },
            Inflow::Stop(rate, rest) => Additions { volume: rest.into(), rate: rate.into() },
        };
        let tank = Tank {
            course: Polynomial::constant(initial),
            volume: initial.into(),
            rate: ExactSum::default(),
        };
        let course = self.follow_viewed(topic, project, name, TankCell, tank, |tank| &tank.course);
        let rate = Discrete::derived(move |query| {
            Q::Rate::from_number(course.query(query).rate_at(Duration::ZERO))
        });
        let volume = Real::following(Discrete::from(course)).recorded(name);
        let accumulator = Accumulator { volume, rate, topic };
        self.correctable(name, Held::as_course::<Q>(course.id()), async move |value| {
            accumulator.subtract(accumulator.get());
            accumulator.add(value);
        });
        accumulator
    }
}

impl<Q: Amount> Accumulator<Q> {
    /// The change per second.
    pub fn rate(self) -> Discrete<Q::Rate> {
        self.rate
    }

    /// Raises the volume at once.
    #[inline]
    #[track_caller]
    pub fn add(self, amount: Q) {
        self.topic.emit(Inflow::Volume(amount.to_number()));
    }

    /// Lowers the volume at once.
    #[inline]
    #[track_caller]
    pub fn subtract(self, amount: Q) {
        self.topic.emit(Inflow::Volume(-amount.to_number()));
    }

    /// Raises the change per second, or lowers it if `rate` is negative.
    #[inline]
    #[track_caller]
    pub fn add_rate(self, rate: Q::Rate) {
        self.topic.emit(Inflow::Rate(rate.to_number()));
    }

    /// Raises the change per second for as long as `work` takes.
    #[track_caller]
    pub fn flowing<F: Future>(self, rate: Q::Rate, work: F) -> impl Future<Output = F::Output> {
        around(self.topic, Inflow::Rate(rate.to_number()), work, Inflow::Rate(-rate.to_number()))
    }

    /// Raises the volume evenly over `duration`, and waits until that is done. If it is interrupted,
    /// what has flowed stays.
    #[track_caller]
    pub fn add_over(self, amount: Q, duration: Duration) -> impl Future<Output = ()> {
        self.spread(amount.to_number(), duration)
    }

    /// Lowers the volume evenly over `duration`, and waits until that is done.
    #[track_caller]
    pub fn subtract_over(self, amount: Q, duration: Duration) -> impl Future<Output = ()> {
        self.spread(-amount.to_number(), duration)
    }

    #[track_caller]
    fn spread(self, amount: f64, duration: Duration) -> impl Future<Output = ()> {
        let rate = amount / duration.as_secs_f64();
        let rest = amount - rate * duration.as_secs_f64();
        let (start, interruption, stop) = match duration {
            Duration::ZERO => (Inflow::Volume(amount), Inflow::Rate(0.0), Inflow::Rate(0.0)),
            _ => (Inflow::Rate(rate), Inflow::Rate(-rate), Inflow::Stop(-rate, rest)),
        };
        let (source, flowing) = (Location::caller(), delay(duration));
        async move {
            let mut hold = Hold::begin(self.topic, &start, interruption, source);
            flowing.await;
            hold.after = stop;
        }
    }
}

#[auto_value_mapper]
struct Tank {
    course: Polynomial,
    /// The volume at the course's epoch.
    volume: ExactSum,
    rate: ExactSum,
}

#[derive(Clone, Default)]
struct Additions {
    volume: ExactSum,
    rate: ExactSum,
}

impl EffectTrait for Additions {
    fn empty() -> Self {
        Self::default()
    }

    fn sequentially(self, later: Self) -> Self {
        self.concurrently(later)
    }

    fn concurrently(mut self, mut other: Self) -> Self {
        self.absorb(&mut other);
        self
    }

    #[inline]
    fn absorb(&mut self, other: &mut Self) {
        self.volume.merge(&other.volume);
        self.rate.merge(&other.rate);
    }

    fn describe(&self, out: &mut dyn Encoder) {
        match (self.volume.value(), self.rate.value()) {
            (volume, 0.0) => described_as("add", &volume, out),
            (_, rate) => described_as("add_rate", &rate, out),
        }
    }

    fn kind(&self) -> EffectKind {
        match (self.volume.value(), self.rate.value()) {
            (volume, 0.0) => EffectKind::AddReal(volume),
            _ => EffectKind::Other,
        }
    }
}

struct TankCell;

impl CellType for TankCell {
    type State = Tank;
    type Effect = Additions;

    fn apply(&self, tank: &mut Tank, additions: Additions, now: Duration) -> Result<(), Failure> {
        if let [_, rate] = *tank.course.coefficients() {
            tank.volume.add(rate * (now - tank.course.epoch()).as_secs_f64());
        }
        tank.volume.merge(&additions.volume);
        tank.rate.merge(&additions.rate);
        tank.course = Polynomial::line(now, in_range(&tank.volume)?, in_range(&tank.rate)?);
        Ok(())
    }
}
