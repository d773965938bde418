//! Comparisons that tasks can wait for.

use std::ops;
use std::rc::Rc;

use super::crossing::Relation;
use super::signal::Input;
use super::{
    Accumulator, Amount, Discrete, Integral, IntoDiscrete, IntoReal, Quantity, Real, Register,
    Stopwatch,
};
use crate::actions::{Call, now, wait_until};
use crate::context;
use crate::node::Node;
use crate::protocol::{And, Child, Condition, Not, Or, Querier, Window};
use crate::time::Duration;
use crate::value::ValueMapper;

/// The next instant.
#[inline]
pub(super) fn after(time: Duration) -> Duration {
    time.saturating_add(Duration::MICROSECOND)
}

fn holds(condition: &impl Condition, query: &mut dyn Querier) -> bool {
    let now = query.now();
    condition.next(query, true, Window { from: now, until: now }) == Some(now)
}

/// Whether a condition holds now, and when that next changes.
pub(super) fn truth(
    condition: &impl Condition,
    query: &mut dyn Querier,
) -> (bool, Option<Duration>) {
    let later = Window { from: after(query.now()), until: Duration::MAX };
    let holds = holds(condition, query);
    (holds, condition.next(query, !holds, later))
}

/// A condition that time alone does not change.
pub(super) struct Test<F>(pub(super) F);

impl<F: Fn(&mut dyn Querier) -> bool + 'static> Condition for Test<F> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        (self.0(query) == wanted).then_some(window.from)
    }
}

impl Condition for Discrete<bool> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        (*self.node().query(query) == wanted).then_some(window.from)
    }
}

impl Condition for Register<bool> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        (**self).next(query, wanted, window)
    }
}

/// The condition that one continuous value stands above or below another.
///
/// It holds from the first microsecond at which reading both sides would agree.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Threshold<Q: Quantity = f64> {
    left: Real<Q>,
    relation: Relation,
    right: Real<Q>,
}

impl<Q: Quantity> Condition for Threshold<Q> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let (left, right) = (self.left.query(query), self.right.query(query));
        self.relation.being(wanted).first((&left, &right), window.from, window.until)
    }
}

/// The condition that one discrete value stands above or below another.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Comparison<T> {
    left: Node<T>,
    relation: Relation,
    right: Input<T>,
}

impl<T: ValueMapper + PartialOrd> Condition for Comparison<T> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let right = self.right.value(query);
        (self.relation.holds(self.left.query(query), &right) == wanted).then_some(window.from)
    }
}

/// The condition that two discrete values are equal.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Equality<T> {
    left: Node<T>,
    right: Input<T>,
}

impl<T: ValueMapper + PartialEq> Condition for Equality<T> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let right = self.right.value(query);
        ((*self.left.query(query) == right) == wanted).then_some(window.from)
    }
}

/// What a discrete resource of `T` can be compared with: a value, or another resource.
#[diagnostic::on_unimplemented(message = "a resource of `{T}` cannot be compared with `{Self}`")]
pub trait Level<T> {
    /// The condition that comparing gives.
    type Condition: Condition;

    #[doc(hidden)]
    fn reached_by(self, left: Discrete<T>, relation: Relation) -> Self::Condition;
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper + PartialOrd, D: IntoDiscrete<Value = T>> Level<T> for D {
    type Condition = Comparison<T>;

    fn reached_by(self, left: Discrete<T>, relation: Relation) -> Comparison<T> {
        Comparison { left: left.node(), relation, right: self.into_input() }
    }
}

macro_rules! level {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        impl<$($generics)*> Level<$value> for $handle {
            type Condition = Threshold<$value>;

            fn reached_by(self, left: Discrete<$value>, relation: Relation) -> Self::Condition {
                Threshold { left: left.into_real(), relation, right: self.into_real() }
            }
        }
    };
}

for_handles!(real, level);

macro_rules! comparisons {
    ($($method:ident $relation:ident $words:literal;)*) => {
        impl<Q: Quantity> Real<Q> {$(
            #[doc = concat!("The condition that this is ", $words, " a number or another resource.")]
            pub fn $method(self, level: impl IntoReal<Quantity = Q>) -> Threshold<Q> {
                Threshold { left: self, relation: Relation::$relation, right: level.into_real() }
            }
        )*}

        impl<T: ValueMapper> Discrete<T> {$(
            #[doc = concat!("The condition that this is ", $words, " a value or another resource.")]
            pub fn $method<L: Level<T>>(self, level: L) -> L::Condition {
                level.reached_by(self, Relation::$relation)
            }
        )*}
    };
}

comparisons! {
    at_least AtLeast "no less than";
    at_most AtMost "no more than";
    above Above "more than";
    below Below "less than";
}

impl<Q: Quantity> Real<Q> {
    /// The condition that this is within two levels, both included.
    pub fn between(
        self,
        low: impl IntoReal<Quantity = Q>,
        high: impl IntoReal<Quantity = Q>,
    ) -> And<Threshold<Q>, Threshold<Q>> {
        self.at_least(low).and(self.at_most(high))
    }
}

impl<T: ValueMapper + PartialEq> Discrete<T> {
    /// The condition that this is within two levels, both included.
    pub fn between<L: Level<T>, H: Level<T>>(
        self,
        low: L,
        high: H,
    ) -> And<L::Condition, H::Condition> {
        self.at_least(low).and(self.at_most(high))
    }

    /// The condition that this equals a value or another resource.
    pub fn is(self, value: impl IntoDiscrete<Value = T>) -> Equality<T> {
        Equality { left: self.node(), right: value.into_input() }
    }
}

/// `&`, `|` and `!` give conditions, not resources, so they work in tasks too.
macro_rules! logic {
    ($([$($generics:tt)*] $condition:ty;)*) => {$(
        impl<C: Condition, $($generics)*> ops::BitAnd<C> for $condition {
            type Output = And<Self, C>;

            fn bitand(self, other: C) -> Self::Output {
                self.and(other)
            }
        }

        impl<C: Condition, $($generics)*> ops::BitOr<C> for $condition {
            type Output = Or<Self, C>;

            fn bitor(self, other: C) -> Self::Output {
                self.or(other)
            }
        }

        impl<$($generics)*> ops::Not for $condition {
            type Output = Not<Self>;

            fn not(self) -> Self::Output {
                Condition::not(self)
            }
        }
    )*};
}

logic! {
    [] Discrete<bool>;
    [] Register<bool>;
    [Q: Quantity] Threshold<Q>;
    [T: ValueMapper + PartialOrd] Comparison<T>;
    [T: ValueMapper + PartialEq] Equality<T>;
    [A: Condition, B: Condition] And<A, B>;
    [A: Condition, B: Condition] Or<A, B>;
    [A: Condition] Not<A>;
}

/// Holds from an instant on.
struct Deadline(Duration);

impl Condition for Deadline {
    fn next(&self, _: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        let first = if wanted { self.0.max(window.from) } else { window.from };
        (first <= window.until && (first >= self.0) == wanted).then_some(first)
    }
}

/// Waits until `condition` holds, but no longer than `timeout`, and says whether it holds.
///
/// # Panics
/// If `timeout` is negative.
#[track_caller]
pub fn wait_at_most(timeout: Duration, condition: impl Condition) -> impl Future<Output = bool> {
    assert!(timeout >= Duration::ZERO, "cannot wait for a negative time ({timeout})");
    async move {
        let (deadline, condition) = (now().saturating_add(timeout), Rc::new(condition));
        wait_until(condition.clone().or(Deadline(deadline))).await;
        if now() < deadline {
            return true;
        }
        // A child settles a tie, because a replay can repeat a child's answer but not a condition's.
        let scope = context::with(|running| running.scope.clone());
        let ask = async move {
            context::ended(context::with(|running| holds(&condition, running.scheduler)))
        };
        Call::new(Child::Task(context::task(scope, ask))).await
    }
}
