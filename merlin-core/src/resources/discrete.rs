//! Values that change in steps.

use super::quantity::{Total, out_of_range};
use super::truth::Truth;
use super::{IntoDiscrete, Summand};
use crate::builder;
use crate::node::Node;
use crate::protocol::{Condition, EffectTrait, Expiring, Querier, Resource};
use crate::time::Duration;
use crate::value::ValueMapper;

/// A value that holds still between changes: a mode, a count, a load.
///
/// Reading it and comparing it work anywhere. The methods and operators that give another resource
/// work only while the model is built.
pub struct Discrete<T> {
    node: Node<T>,
}

handle!(Discrete<T: ValueMapper>, node);

impl<T> From<Node<T>> for Discrete<T> {
    fn from(node: Node<T>) -> Self {
        Self { node }
    }
}

struct Formula<F>(F);

impl<T, F> Resource for Formula<F>
where
    T: ValueMapper,
    F: Fn(&mut dyn Querier) -> (T, Option<Duration>) + 'static,
{
    type Dynamics = T;

    fn dynamics(&self, query: &mut dyn Querier, _: Option<&T>) -> Expiring<T> {
        let (value, expiry) = self.0(query);
        Expiring { value, expiry }
    }
}

/// The earlier of two expiries.
pub(super) fn sooner(one: Option<Duration>, other: Option<Duration>) -> Option<Duration> {
    one.into_iter().chain(other).min()
}

impl<T: ValueMapper> Discrete<T> {
    /// A value that changes only when what it reads does.
    #[track_caller]
    pub(super) fn derived(formula: impl Fn(&mut dyn Querier) -> T + 'static) -> Self {
        builder::derive(None, formula, |value| value).into()
    }

    /// A value that also says when it changes by itself.
    #[track_caller]
    pub(crate) fn expiring(
        formula: impl Fn(&mut dyn Querier) -> (T, Option<Duration>) + 'static,
    ) -> Self {
        builder::derive(None, Formula(formula), |value| value).into()
    }

    /// A value that never changes.
    #[track_caller]
    pub fn constant(value: T) -> Self {
        Self::derived(move |_| value.clone())
    }

    /// The present value.
    #[inline]
    #[track_caller]
    pub fn get(self) -> T {
        self.node.read(T::clone)
    }

    /// The node that holds the value, for a resource or a condition of your own, or to look at a
    /// large value without copying it.
    #[inline]
    pub fn node(self) -> Node<T> {
        self.node
    }

    /// A function of this value. For several inputs, see [`Inputs`].
    #[track_caller]
    pub fn map<U: ValueMapper>(self, function: impl Fn(T) -> U + 'static) -> Discrete<U> {
        Discrete::derived(move |query| function(self.node.query(query).clone()))
    }

    /// `then` while the condition holds, and `otherwise` while it does not.
    #[track_caller]
    pub fn choose(
        condition: impl Condition,
        then: impl IntoDiscrete<Value = T>,
        otherwise: impl IntoDiscrete<Value = T>,
    ) -> Self {
        let (then, otherwise) = (then.into_input(), otherwise.into_input());
        let truth = Truth::of(condition);
        Self::expiring(move |query| {
            let (holds, flip) = truth.query(query);
            (if holds { &then } else { &otherwise }.value(query), flip)
        })
    }

    /// The values of a collection of resources, as a list.
    #[track_caller]
    pub fn list(resources: impl IntoIterator<Item: IntoDiscrete<Value = T>>) -> Discrete<Vec<T>> {
        let inputs: Vec<_> = resources.into_iter().map(IntoDiscrete::into_input).collect();
        Discrete::derived(move |query| inputs.iter().map(|input| input.value(query)).collect())
    }
}

impl<T: Summand> Discrete<T> {
    /// The exact sum of a collection of resources.
    #[track_caller]
    pub fn sum(resources: impl IntoIterator<Item: IntoDiscrete<Value = T>>) -> Self {
        let inputs: Vec<_> = resources.into_iter().map(IntoDiscrete::into_input).collect();
        Self::derived(move |query| total(inputs.iter().map(|input| input.value(query).term())))
    }
}

/// An infinity or a NaN passes through, since it may lie in a branch that is not chosen.
pub(super) fn total<T: Summand>(terms: impl IntoIterator<Item = T::Sum>) -> T {
    let mut sum = T::Sum::empty();
    terms.into_iter().for_each(|term| sum.include(&term));
    T::rounded(&sum).unwrap_or_else(|| panic!("{}", out_of_range::<T>()))
}

/// A NaN must reach the results, where it is a fault, whichever side it is on.
fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}

impl<T: ValueMapper + PartialOrd> Discrete<T> {
    /// The lesser of this and `other`.
    #[must_use]
    #[track_caller]
    pub fn min(self, other: impl IntoDiscrete<Value = T>) -> Self {
        (self, other).map(|(own, other)| if other < own || is_nan(&other) { other } else { own })
    }

    /// The greater of this and `other`.
    #[must_use]
    #[track_caller]
    pub fn max(self, other: impl IntoDiscrete<Value = T>) -> Self {
        (self, other).map(|(own, other)| if other > own || is_nan(&other) { other } else { own })
    }

    /// This value, held between two bounds. Bounds that cross are a fault.
    #[must_use]
    #[track_caller]
    pub fn clamp(
        self,
        low: impl IntoDiscrete<Value = T>,
        high: impl IntoDiscrete<Value = T>,
    ) -> Self {
        (self, low, high).map(|(own, low, high)| {
            assert!(low <= high, "the lower bound of a `clamp` is above the upper");
            match own {
                _ if own < low => low,
                _ if own > high => high,
                _ => own,
            }
        })
    }
}

impl Discrete<bool> {
    /// True while the condition holds. It flips by itself, at the right microsecond.
    #[track_caller]
    pub fn when(condition: impl Condition) -> Self {
        let truth = Truth::of(condition);
        Self::expiring(move |query| truth.query(query))
    }
}

/// A tuple of discrete resources, from which another can be derived: `(a, b).map(|(a, b)| ..)`.
pub trait Inputs {
    /// The tuple of their values.
    type Values;

    /// A function of all their values.
    #[track_caller]
    fn map<U: ValueMapper>(self, function: impl Fn(Self::Values) -> U + 'static) -> Discrete<U>;
}

macro_rules! tuples {
    ($last:ident $place:ident) => {};
    ($first:ident $skipped:ident $($type:ident $input:ident)+) => {
        tuples!(@one $first $skipped $($type $input)+);
        tuples!($($type $input)+);
    };
    (@one $($type:ident $input:ident)+) => {
        impl<$($type: IntoDiscrete),+> Inputs for ($($type,)+) {
            type Values = ($($type::Value,)+);

            fn map<U: ValueMapper>(self, function: impl Fn(Self::Values) -> U + 'static) -> Discrete<U> {
                let ($($input,)+) = self;
                $(let $input = $input.into_input();)+
                Discrete::derived(move |query| function(($($input.value(query),)+)))
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h);
