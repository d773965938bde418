//! Background tasks that answer to time and to change.
//!
//! Each is a daemon whose passes carry no history, so it adds next to nothing to a saved state.

use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::counter::CounterCell;
use super::effects::Effect;
use super::lagging::{next_multiple, positive};
use super::{Accumulator, Amount, Counter, Discrete, Integral, IntoDiscrete, Register, Summand};
use crate::actions::{delay, now, repeat, wait_until};
use crate::activity::{Failure, Outcome};
use crate::auto_value_mapper;
use crate::builder::Builder;
use crate::node::Topic;
use crate::protocol::Condition;
use crate::time::Duration;
use crate::value::ValueMapper;

/// How often a fed-back value may change within one instant.
const MOST_PASSES: u32 = 1000;

impl Builder {
    /// Runs `action` at each multiple of `period` after the start. A turn that comes while the
    /// last one is still running is skipped.
    ///
    /// # Panics
    /// If `period` is not above zero.
    #[track_caller]
    pub fn every<R: Outcome>(
        &mut self,
        name: impl AsRef<str>,
        period: Duration,
        action: impl AsyncFn() -> R + 'static,
    ) {
        let period = positive(name.as_ref(), period);
        self.reaction(name, period, async move |due: Duration| {
            let now = now();
            // An action that ends just as a turn comes has not missed it.
            let due =
                if now <= due { due } else { next_multiple(now - Duration::MICROSECOND, period) };
            delay(due - now).await;
            action().await.into_result()?;
            Ok(due.saturating_add(period))
        });
    }

    /// Runs `action` whenever `condition` holds and the action is not already running.
    ///
    /// So the action must make the condition false, or let time pass. To act once each time that a
    /// condition turns, give [`Discrete::when`] to [`on_change`](Self::on_change).
    #[track_caller]
    pub fn whenever<R: Outcome>(
        &mut self,
        name: impl AsRef<str>,
        condition: impl Condition,
        action: impl AsyncFn() -> R + 'static,
    ) {
        let condition = Rc::new(condition);
        self.reaction(name, (), async move |()| {
            wait_until(condition.clone()).await;
            action().await.into_result()?;
            Ok(())
        });
    }

    /// Runs `action` with the new value each time `source` differs from the value that it last saw.
    ///
    /// For a continuous resource, watch its [`course`](super::Real::course).
    #[track_caller]
    pub fn on_change<T: ValueMapper + PartialEq, R: Outcome>(
        &mut self,
        name: impl AsRef<str>,
        source: impl IntoDiscrete<Value = T>,
        action: impl AsyncFn(T) -> R + 'static,
    ) {
        let source = source.into_discrete();
        self.reaction(name, source.get(), async move |seen: T| {
            wait_until(source.is(seen).not()).await;
            let value = source.get();
            action(value.clone()).await.into_result()?;
            Ok(value)
        });
    }

    /// Runs `action` after each round in which `source` had an effect, even one that changed nothing.
    ///
    /// The effects that come while the action runs make it run once more.
    #[track_caller]
    pub fn on_effect<R: Outcome>(
        &mut self,
        name: impl AsRef<str>,
        source: impl Mutable,
        action: impl AsyncFn() -> R + 'static,
    ) {
        let effects = source.count_effects(self, &format!("{}#effects", name.as_ref()));
        self.on_change(name, effects, async move |_| action().await);
    }

    /// Lists each effect on `source` among the events of the results, on the topic `name`.
    ///
    /// | Resource | Event |
    /// |---|---|
    /// | `Register` | `kind` is `set`, with the value in `set`, or `toggle` |
    /// | `Counter` | `kind` is `add` or `subtract`, with the amount in the field of that name |
    /// | `Accumulator` | `volume` and `rate` hold what was added to each |
    /// | `Integral` | The amount that was added |
    #[track_caller]
    pub fn publish_effects(&mut self, name: impl AsRef<str>, source: impl Mutable) {
        source.publish_effects(self, name.as_ref());
    }

    /// Closes a feedback loop: keeps `target` equal to `source`, which may be derived from it.
    ///
    /// The target follows a round later, within the same instant. A loop that does not settle is a fault.
    ///
    /// That fault comes after 1,000 changes without rest, either within one instant or by crossing
    /// a threshold back within a microsecond. To send a continuous value round a loop, forward its
    /// [`course`](super::Real::course), and read it back with
    /// [`Real::following`](super::Real::following).
    #[track_caller]
    pub fn forward<T: ValueMapper + PartialEq>(
        &mut self,
        name: impl AsRef<str>,
        source: impl IntoDiscrete<Value = T>,
        target: Register<T>,
    ) {
        let (source, label) = (source.into_discrete(), name.as_ref().to_owned());
        self.reaction(name, Unrest::default(), async move |unrest| {
            wait_until(source.is(target).not()).await;
            let unrest = unrest.after_change(now());
            if unrest.in_instant.max(unrest.rebounds) > MOST_PASSES {
                return Err(format!(
                    "the feedback loop `{label}` does not settle: it changed {MOST_PASSES} times without rest; \
                     give it hysteresis, or break it with `delayed`"
                )
                .into());
            }
            target.set(source.get());
            Ok(unrest)
        });
    }

    #[track_caller]
    pub(crate) fn reaction<S: ValueMapper>(
        &mut self,
        name: impl AsRef<str>,
        initial: S,
        pass: impl AsyncFn(S) -> Result<S, Failure> + 'static,
    ) {
        self.background(name, async move || {
            let failure = Cell::new(None);
            let pass =
                async |state| pass(state).await.map_err(|error| failure.set(Some(error))).ok();
            repeat(initial.clone(), pass).await;
            failure.take().map_or(Ok(()), Err)
        });
    }
}

/// How a feedback loop has been changing.
#[auto_value_mapper]
#[derive(Default)]
struct Unrest {
    last: Duration,
    in_instant: u32,
    /// Whether the instant `last` came a microsecond after a change.
    rebounded: bool,
    /// How many instants have, with never two in a row that did not. A loop that rides a threshold
    /// spends a microsecond on one side of it, and maybe longer on the other.
    rebounds: u32,
}

impl Unrest {
    fn after_change(self, now: Duration) -> Self {
        if now == self.last {
            return Self { in_instant: self.in_instant + 1, ..self };
        }
        let rebounded = now - self.last == Duration::MICROSECOND;
        let rebounds =
            if rebounded || self.rebounded { self.rebounds + u32::from(rebounded) } else { 0 };
        Self { last: now, in_instant: 1, rebounded, rebounds }
    }
}

/// A resource on which tasks have effects.
#[diagnostic::on_unimplemented(
    message = "tasks have no effects on a `{Self}`",
    note = "to react to a derived resource, use `on_change`"
)]
pub trait Mutable {
    #[doc(hidden)]
    #[track_caller]
    fn count_effects(self, model: &mut Builder, name: &str) -> Discrete<u64>;

    #[doc(hidden)]
    #[track_caller]
    fn publish_effects(self, model: &mut Builder, name: &str);
}

#[track_caller]
fn publish<E: Effect>(model: &mut Builder, name: &str, topic: Topic<E>) {
    model.publish_with_schema(name, topic, E::listed_schema());
}

#[track_caller]
fn count<E: 'static>(model: &mut Builder, name: &str, topic: Topic<E>) -> Discrete<u64> {
    let cell = CounterCell::<u64>(PhantomData);
    model
        .follow_viewed(topic, |_| 1_u64.term(), name, cell, (0, 0_u64.term()), |state| &state.0)
        .into()
}

macro_rules! mutable {
    ($($handle:ident<$bound:ident>),*) => {$(
        impl<T: $bound> Mutable for $handle<T> {
            fn count_effects(self, model: &mut Builder, name: &str) -> Discrete<u64> {
                count(model, name, self.topic)
            }

            fn publish_effects(self, model: &mut Builder, name: &str) {
                publish(model, name, self.topic);
            }
        }
    )*};
}

mutable!(Register<ValueMapper>, Counter<Summand>, Accumulator<Amount>, Integral<Amount>);
