//! Values that change continuously.

use std::marker::PhantomData;

use super::crossing::Relation;
use super::truth::{Truth, after};
use super::{Amount, Discrete, IntoDiscrete, IntoReal, Polynomial, Quantity};
use crate::actions::now;
use crate::builder;
use crate::node::Node;
use crate::protocol::{Condition, NodeId, Querier};
use crate::time::Duration;

/// A value that follows a [`Polynomial`] between changes: a charge, a volume, a distance.
///
/// Reading it and comparing it work anywhere. The methods and operators that give another resource
/// work only while the model is built.
pub struct Real<Q = f64> {
    source: Source<Q>,
}

handle!(Real<Q: Quantity>, source);

/// Numbers and discrete resources serve as they are, so comparing with them adds nothing to the model.
enum Source<Q> {
    Constant(f64),
    Steps(Node<Q>),
    Course(Node<Polynomial>, PhantomData<fn() -> Q>),
}

impl<Q> Clone for Source<Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q> Copy for Source<Q> {}

impl<Q> std::fmt::Debug for Source<Q> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Constant(number) => number.fmt(formatter),
            Self::Steps(node) => node.fmt(formatter),
            Self::Course(node, _) => node.fmt(formatter),
        }
    }
}

impl<Q: Quantity> Real<Q> {
    #[track_caller]
    pub(super) fn derived(formula: impl Fn(&mut dyn Querier) -> Polynomial + 'static) -> Self {
        Self::following(Discrete::derived(formula))
    }

    #[track_caller]
    pub(super) fn expiring(
        formula: impl Fn(&mut dyn Querier) -> (Polynomial, Option<Duration>) + 'static,
    ) -> Self {
        Self::following(Discrete::expiring(formula))
    }

    pub(super) fn stepping(node: Node<Q>) -> Self {
        Self { source: Source::Steps(node) }
    }

    pub(super) fn as_constant(self) -> Option<f64> {
        if let Source::Constant(number) = self.source { Some(number) } else { None }
    }

    pub(super) fn as_course(self) -> Option<Discrete<Polynomial>> {
        if let Source::Course(node, _) = self.source { Some(node.into()) } else { None }
    }

    pub(super) fn node_id(self) -> Option<NodeId> {
        match self.source {
            Source::Constant(_) => None,
            Source::Steps(node) => Some(node.id()),
            Source::Course(node, _) => Some(node.id()),
        }
    }

    /// A value that never changes.
    pub fn constant(value: Q) -> Self {
        Self { source: Source::Constant(value.to_number()) }
    }

    /// What follows a polynomial, or whichever one a discrete resource holds.
    #[track_caller]
    pub fn following(course: impl IntoDiscrete<Value = Polynomial>) -> Self {
        Self { source: Source::Course(course.into_discrete().node(), PhantomData) }
    }

    /// The polynomial that this value follows. It changes whenever the value leaves its course.
    #[track_caller]
    pub fn course(self) -> Discrete<Polynomial> {
        match self.source {
            Source::Course(node, _) => node.into(),
            _ => Discrete::derived(move |query| self.query(query)),
        }
    }

    /// The present value.
    #[inline]
    #[track_caller]
    pub fn get(self) -> Q {
        match self.source {
            Source::Constant(number) => Q::from_number(number),
            Source::Steps(node) => node.read(Q::clone),
            Source::Course(node, _) => {
                let now = present();
                Q::from_number(node.read(|course| course.at(now)))
            }
        }
    }

    /// The present course, for a [`Resource`](crate::protocol::Resource) or a [`Condition`] of your own.
    #[inline]
    pub fn query(self, query: &mut dyn Querier) -> Polynomial {
        match self.source {
            Source::Constant(number) => Polynomial::constant(number),
            Source::Steps(node) => Polynomial::constant(node.query(query).to_number()),
            Source::Course(node, _) => node.query(query).clone(),
        }
    }

    /// The sum of a collection of resources.
    #[track_caller]
    pub fn sum(resources: impl IntoIterator<Item: IntoReal<Quantity = Q>>) -> Self {
        let terms: Vec<_> = resources.into_iter().map(IntoReal::into_real).collect();
        Self::derived(move |query| {
            let mut sum = Polynomial::constant(0.0);
            for term in &terms {
                match term.source {
                    Source::Course(node, _) => sum.include(node.query(query)),
                    _ => sum.include(&term.query(query)),
                }
            }
            sum
        })
    }

    /// `then` while the condition holds, and `otherwise` while it does not.
    #[track_caller]
    pub fn choose(
        condition: impl Condition,
        then: impl IntoReal<Quantity = Q>,
        otherwise: impl IntoReal<Quantity = Q>,
    ) -> Self {
        let (then, otherwise) = (then.into_real(), otherwise.into_real());
        let truth = Truth::of(condition);
        Self::expiring(move |query| {
            let (holds, flip) = truth.query(query);
            (if holds { then } else { otherwise }.query(query), flip)
        })
    }

    /// The lesser of this and `other`.
    #[must_use]
    #[track_caller]
    pub fn min(self, other: impl IntoReal<Quantity = Q>) -> Self {
        self.extreme(other.into_real(), true)
    }

    /// The greater of this and `other`.
    #[must_use]
    #[track_caller]
    pub fn max(self, other: impl IntoReal<Quantity = Q>) -> Self {
        self.extreme(other.into_real(), false)
    }

    #[track_caller]
    fn extreme(self, other: Self, least: bool) -> Self {
        Self::expiring(move |query| {
            let (own, other, now) = (self.query(query), other.query(query), query.now());
            let (gap, values) = (&own - &other, (own.at(now), other.at(now)));
            if values.0.is_nan() || values.1.is_nan() {
                return (Polynomial::constant(f64::NAN), None);
            }
            // Where they meet, what counts is which way they are going.
            let is_less =
                values.0 < values.1 || values.0 == values.1 && gap.rate_at(after(now)) < 0.0;
            let meets = if is_less { Relation::AtLeast } else { Relation::AtMost };
            let expiry = meets.arrival((&own, &other), &gap, after(now), Duration::MAX);
            (if is_less == least { own } else { other }, expiry)
        })
    }

    /// The size of this value, whatever its sign.
    #[must_use]
    #[track_caller]
    pub fn abs(self) -> Self {
        self.max(-self)
    }

    /// This value, held between two bounds. Bounds that cross are a fault.
    ///
    /// To bound a store, use [`clamped_integral`](crate::Builder::clamped_integral), which does not wind up.
    #[must_use]
    #[track_caller]
    pub fn clamp(
        self,
        low: impl IntoReal<Quantity = Q>,
        high: impl IntoReal<Quantity = Q>,
    ) -> Self {
        let (low, high) = (low.into_real(), high.into_real());
        let are_crossed = Truth::of(low.above(high));
        let checked_high = Self::expiring(move |query| {
            let (crossed, flip) = are_crossed.query(query);
            assert!(!crossed, "the lower bound of a `clamp` is above the upper");
            (high.query(query), flip)
        });
        self.max(low).min(checked_high)
    }
}

impl<Q: Amount> Real<Q> {
    /// The change per second. A jump adds nothing to it.
    #[track_caller]
    pub fn derivative(self) -> Real<Q::Rate> {
        Real::derived(move |query| self.query(query).derivative())
    }
}

/// The time in a task, or while the model is built.
#[inline]
#[track_caller]
fn present() -> Duration {
    if builder::is_building() {
        builder::with(|building| building.initializer.now())
    } else {
        now()
    }
}
