//! Comparisons that tasks can wait for.

use std::ops;
use std::rc::Rc;

use super::band::Passage;
use super::crossing::Relation;
use super::signal::Input;
use super::{
    Accumulator, Amount, Discrete, Integral, IntoDiscrete, IntoReal, Polynomial, Quantity, Real,
    Register, Stopwatch,
};
use crate::actions::{Reached, Watched, call_nothing, now, wait_until};
use crate::node::{Node, ask};
use crate::protocol::{And, Condition, NodeId, Not, Or, Querier, Window, holds};
use crate::time::Duration;
use crate::value::ValueMapper;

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
///
/// From 0 at 3 per second, `at_least(1.0)` wakes a task at 333,334 µs. At 1 per second,
/// `at_least(10.0)` wakes it at 10 s, and `above(10.0)` a microsecond later. Parallel lines never
/// wake a task.
#[derive(Clone, Copy, Debug)]
#[must_use = "a condition does nothing until a task waits for it"]
pub struct Threshold<Q: Quantity = f64> {
    left: Real<Q>,
    relation: Relation,
    right: Real<Q>,
    /// If `right` is one edge of a band, this is the other. A value that has just moved through
    /// the whole band then still counts as on this side of `right`.
    opposite: Option<Real<Q>>,
}

impl<Q: Quantity> Condition for Threshold<Q> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        // Before a later passage, the window holds an instant at which the plain relation does.
        if wanted && let Some(entry) = self.opposite {
            let passage =
                Passage { value: self.left, entry, exit: self.right, inside: self.relation };
            if passage.ends_at(window.from, query) {
                return Some(window.from);
            }
        }
        let (left, right) = (self.left.query(query), self.right.query(query));
        self.relation.being(wanted).first((&left, &right), window.from, window.until)
    }

    #[inline]
    fn recalls(&self, list: &mut dyn FnMut(NodeId)) {
        // Both edges recall the same nodes, so one of them lists them.
        if let (Some(opposite), Relation::AtLeast) = (self.opposite, self.relation) {
            [self.left, self.right, opposite].into_iter().filter_map(Real::node_id).for_each(list);
        }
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

    /// `opposite` is the other edge, if this is one edge of a band and the other moves.
    #[doc(hidden)]
    fn reached_by(
        self,
        left: Discrete<T>,
        relation: Relation,
        opposite: Option<Discrete<Polynomial>>,
    ) -> Self::Condition;

    /// The course of a level that can move between changes.
    #[doc(hidden)]
    fn moving_course(&self) -> Option<Discrete<Polynomial>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper + PartialOrd, D: IntoDiscrete<Value = T>> Level<T> for D {
    type Condition = Comparison<T>;

    fn reached_by(
        self,
        left: Discrete<T>,
        relation: Relation,
        _: Option<Discrete<Polynomial>>,
    ) -> Comparison<T> {
        Comparison { left: left.node(), relation, right: self.into_input() }
    }
}

macro_rules! level {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        impl<$($generics)*> Level<$value> for $handle {
            type Condition = Threshold<$value>;

            fn reached_by(
                self,
                left: Discrete<$value>,
                relation: Relation,
                opposite: Option<Discrete<Polynomial>>,
            ) -> Self::Condition {
                let opposite = opposite.map(Real::following);
                Threshold { left: left.into_real(), relation, right: self.into_real(), opposite }
            }

            fn moving_course(&self) -> Option<Discrete<Polynomial>> {
                self.into_real().as_course()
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
                let right = level.into_real();
                Threshold { left: self, relation: Relation::$relation, right, opposite: None }
            }
        )*}

        impl<T: ValueMapper> Discrete<T> {$(
            #[doc = concat!("The condition that this is ", $words, " a value or another resource.")]
            pub fn $method<L: Level<T>>(self, level: L) -> L::Condition {
                level.reached_by(self, Relation::$relation, None)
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
    ///
    /// A value that moves right through the band between two microseconds counts as in it at the
    /// second of them, unless the wait began only then. A jump over the band does not count. The
    /// negation holds whenever a read is outside the band.
    pub fn between(
        self,
        low: impl IntoReal<Quantity = Q>,
        high: impl IntoReal<Quantity = Q>,
    ) -> And<Threshold<Q>, Threshold<Q>> {
        let (low, high) = (low.into_real(), high.into_real());
        let floor = Threshold { opposite: Some(high), ..self.at_least(low) };
        let ceiling = Threshold { opposite: Some(low), ..self.at_most(high) };
        floor.and(ceiling)
    }
}

impl<T: ValueMapper + PartialEq> Discrete<T> {
    /// The condition that this is within two levels, both included.
    ///
    /// Continuous levels that move right past the value count as [`Real::between`] says.
    pub fn between<L: Level<T>, H: Level<T>>(
        self,
        low: L,
        high: H,
    ) -> And<L::Condition, H::Condition> {
        // A value that holds still can pass through a band only if both edges move.
        let (low_course, high_course) = low.moving_course().zip(high.moving_course()).unzip();
        let floor = low.reached_by(self, Relation::AtLeast, high_course);
        floor.and(high.reached_by(self, Relation::AtMost, low_course))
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
    [A: Condition] super::AnyOf<A>;
}

/// Waits until `condition` holds, but no longer than `timeout`, and says whether it holds.
///
/// The answer agrees with a read on the next line. When the time is up, it takes one more round, so
/// that it sees what other tasks do in the first round of that instant.
///
/// # Panics
/// If `timeout` is negative.
#[track_caller]
pub fn wait_at_most(timeout: Duration, condition: impl Condition) -> impl Future<Output = bool> {
    assert!(timeout >= Duration::ZERO, "cannot wait for a negative time ({timeout})");
    async move {
        let deadline = now().saturating_add(timeout);
        let condition = Rc::new(Watched::new(condition));
        wait_until(condition.clone().or(Reached(deadline))).await;
        if now() < deadline {
            return true;
        }
        // A delay would take the same round, but saved histories and random streams count a call here.
        call_nothing().await;
        ask(None, |query| holds(&condition, query))
    }
}
