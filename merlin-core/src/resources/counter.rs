//! State that tasks add to.

use std::iter;
use std::marker::PhantomData;
use std::panic::Location;

use super::correction::Held;
use super::quantity::{Total, in_range};
use super::{Discrete, Handle, Summand};
use crate::activity::Failure;
use crate::builder::Builder;
use crate::context;
use crate::node::Topic;
use crate::protocol::{CellType, EffectTrait};
use crate::time::Duration;

/// Each remainder is 2^53 times smaller than the last, so this many span all of `f64`.
const MOST_REMAINDERS: usize = 41;

/// A sum to which tasks add: a load, a count, a data rate. It reads as a [`Discrete`].
///
/// Concurrent additions all count. The sum is exact and rounded only when read, so their order
/// never matters, and taking away what was added leaves exactly what was there before.
///
/// It holds integers, floats or durations. A sum that leaves its type's range is a fault, in
/// release builds too.
pub struct Counter<T: Summand> {
    value: Discrete<T>,
    pub(super) topic: Topic<Term<T>>,
}

handle!(Counter<T: Summand>, value: Discrete<T>);

#[derive(Clone, Copy)]
pub(super) enum Term<T> {
    Plus(T),
    Minus(T),
}

impl Builder {
    /// Adds a [`Counter`], recorded under `name`.
    #[track_caller]
    pub fn counter<T: Summand>(&mut self, name: impl AsRef<str>, initial: T) -> Counter<T> {
        let (topic, name) = (self.topic(), name.as_ref());
        let project = |term: &Term<T>| match *term {
            Term::Plus(amount) => amount.term(),
            Term::Minus(amount) => amount.term().negated(),
        };
        let state = (initial, initial.term());
        let node =
            self.follow_viewed(topic, project, name, CounterCell(PhantomData), state, |state| {
                &state.0
            });
        let counter = Counter { value: Discrete::from(node).recorded(name), topic };
        self.correctable(name, Held::plainly(node.id()), async move |value| counter.correct(value));
        counter
    }
}

impl<T: Summand> Counter<T> {
    fn correct(self, value: T) {
        // A read is rounded, so taking it away leaves a remainder, which the next read shows.
        let zero = T::rounded(&EffectTrait::empty());
        let remainders = iter::repeat_with(|| self.get()).take_while(|rest| Some(*rest) != zero);
        remainders.take(MOST_REMAINDERS).for_each(|rest| self.subtract(rest));
        self.add(value);
    }

    /// Raises it by `amount`.
    #[inline]
    #[track_caller]
    pub fn add(self, amount: T) {
        self.topic.emit(Term::Plus(amount));
    }

    /// Lowers it by `amount`.
    #[inline]
    #[track_caller]
    pub fn subtract(self, amount: T) {
        self.topic.emit(Term::Minus(amount));
    }

    /// Raises it by `amount` for as long as `work` takes: `load.using(40.0, delay(hold)).await`.
    #[track_caller]
    pub fn using<F: Future>(self, amount: T, work: F) -> impl Future<Output = F::Output> {
        around(self.topic, Term::Plus(amount), work, Term::Minus(amount))
    }
}

/// Emits one event before `work` and another once it has ended or been interrupted.
#[track_caller]
pub(super) fn around<E: 'static, F: Future>(
    topic: Topic<E>,
    before: E,
    work: F,
    after: E,
) -> impl Future<Output = F::Output> {
    let source = Location::caller();
    async move {
        let _hold = Hold::begin(topic, &before, after, source);
        work.await
    }
}

/// Emits an event when it is dropped, on behalf of a line of the model.
pub(super) struct Hold<E: 'static> {
    topic: Topic<E>,
    pub(super) after: E,
    source: &'static Location<'static>,
}

impl<E> Hold<E> {
    #[inline]
    pub(super) fn begin(
        topic: Topic<E>,
        before: &E,
        after: E,
        source: &'static Location<'static>,
    ) -> Self {
        context::emit(topic.id(), before, source);
        Self { topic, after, source }
    }
}

impl<E> Drop for Hold<E> {
    #[inline]
    fn drop(&mut self) {
        context::emit(self.topic.id(), &self.after, self.source);
    }
}

pub(super) struct CounterCell<T>(pub(super) PhantomData<fn() -> T>);

impl<T: Summand> CellType for CounterCell<T> {
    /// The sum as it reads, and exactly.
    type State = (T, T::Sum);
    type Effect = T::Sum;

    #[inline]
    fn apply(
        &self,
        (value, sum): &mut Self::State,
        effect: T::Sum,
        _: Duration,
    ) -> Result<(), Failure> {
        sum.include(&effect);
        *value = in_range(sum)?;
        Ok(())
    }
}
