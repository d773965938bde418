//! What all handles have in common: they serve as inputs, and can be recorded and described.

use super::lagging::delay_line;
use super::segments::{CourseRecorder, Tolerance};
use super::{
    Accumulator, Amount, Counter, Discrete, Integral, Polynomial, Pool, Quantity, Queue, Real,
    Register, Stopwatch, Summand,
};
use crate::builder::{self, Builder};
use crate::node::Node;
use crate::protocol::{NodeId, Querier, Steps, Track};
use crate::time::Duration;
use crate::value::{Schema, ValueMapper};

/// A plain value or a node, which is `Copy` if the value is.
#[derive(Clone, Copy, Debug)]
pub enum Input<T> {
    Constant(T),
    Node(Node<T>),
}

impl<T: ValueMapper> Input<T> {
    #[inline]
    pub(super) fn value(&self, query: &mut dyn Querier) -> T {
        match self {
            Self::Constant(value) => value.clone(),
            Self::Node(node) => node.query(query).clone(),
        }
    }
}

/// A plain value or a discrete resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a value nor a discrete resource",
    note = "a continuous resource becomes discrete through `Discrete::when` or `Builder::sampled`"
)]
pub trait IntoDiscrete: Sized {
    /// What it holds.
    type Value: ValueMapper;

    #[doc(hidden)]
    fn into_input(self) -> Input<Self::Value>;

    /// This as a discrete resource. A plain value becomes one only while the model is built.
    #[track_caller]
    fn into_discrete(self) -> Discrete<Self::Value> {
        match self.into_input() {
            Input::Constant(value) => Discrete::constant(value),
            Input::Node(node) => node.into(),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper> IntoDiscrete for T {
    type Value = T;

    fn into_input(self) -> Input<T> {
        Input::Constant(self)
    }
}

/// A number, or a discrete or continuous resource of numbers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a quantity nor a resource of one",
    note = "write a number as a float, such as `5.0`; convert a resource of integers with `map`"
)]
pub trait IntoReal {
    /// What it measures.
    type Quantity: Quantity;

    /// This as a continuous resource.
    #[track_caller]
    fn into_real(self) -> Real<Self::Quantity>;
}

#[diagnostic::do_not_recommend]
impl<D: IntoDiscrete<Value: Quantity>> IntoReal for D {
    type Quantity = D::Value;

    fn into_real(self) -> Real<D::Value> {
        match self.into_input() {
            Input::Constant(value) => Real::constant(value),
            Input::Node(node) => Real::stepping(node),
        }
    }
}

/// The handle of any resource, discrete or continuous.
pub trait Handle: Copy + 'static {
    /// What a read gives.
    type Value: ValueMapper;
    /// What it reads as: a [`Discrete`] or a [`Real`].
    type Plain: Handle<Value = Self::Value>;

    /// The node under which results hold its profile, if they do.
    fn id(self) -> Option<NodeId>;

    #[doc(hidden)]
    fn value(self, query: &mut dyn Querier) -> Self::Value;

    #[doc(hidden)]
    #[track_caller]
    fn recorded(self, name: &str) -> Self::Plain
    where
        Self::Value: PartialEq;

    #[doc(hidden)]
    #[track_caller]
    fn delayed(self, name: &str, by: Duration) -> Self::Plain
    where
        Self::Value: PartialEq + Sync;
}

impl Builder {
    /// Puts a derived resource in the results under `name`, and gives it back.
    #[track_caller]
    pub fn record<S: Handle<Value: PartialEq>>(
        &mut self,
        name: impl AsRef<str>,
        resource: S,
    ) -> S::Plain {
        resource.recorded(name.as_ref())
    }
}

macro_rules! discrete_signal {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        impl<$($generics)*> IntoDiscrete for $handle {
            type Value = $value;

            fn into_input(self) -> Input<$value> {
                Input::Node(self.node())
            }
        }

        impl<$($generics)*> IntoDiscrete for &$handle {
            type Value = $value;

            fn into_input(self) -> Input<$value> {
                Input::Node(self.node())
            }
        }

        impl<$($generics)*> Handle for $handle {
            type Value = $value;
            type Plain = Discrete<$value>;

            fn id(self) -> Option<NodeId> {
                Some(self.node().id())
            }

            fn value(self, query: &mut dyn Querier) -> $value {
                self.node().query(query).clone()
            }

            fn recorded(self, name: &str) -> Self::Plain where $value: PartialEq {
                builder::record(name, self.node(), Steps::default());
                self.into_discrete()
            }

            fn delayed(self, name: &str, by: Duration) -> Self::Plain where $value: PartialEq + Sync {
                delay_line(name, self.into_discrete(), by, self.get())
            }
        }

        described!([$($generics)*] $handle);
    };
}

macro_rules! real_signal {
    ([$($generics:tt)*] $handle:ty, $value:ty) => {
        impl<$($generics)*> IntoReal for $handle {
            type Quantity = $value;

            fn into_real(self) -> Real<$value> {
                (&self).into_real()
            }
        }

        impl<$($generics)*> IntoReal for &$handle {
            type Quantity = $value;

            fn into_real(self) -> Real<$value> {
                let real: &Real<$value> = self;
                *real
            }
        }

        impl<$($generics)*> Handle for $handle {
            type Value = $value;
            type Plain = Real<$value>;

            fn id(self) -> Option<NodeId> {
                self.node_id()
            }

            fn value(self, query: &mut dyn Querier) -> $value {
                Quantity::from_number(self.query(query).at(query.now()))
            }

            fn recorded(self, name: &str) -> Self::Plain {
                record_real(name, self.into_real())
            }

            fn delayed(self, name: &str, by: Duration) -> Self::Plain {
                let before = Polynomial::constant(self.get().to_number());
                Real::following(delay_line(name, self.course().map(move |course| course.delayed(by)), by, before))
            }
        }

        impl<$($generics)*> $handle {
            /// Sets how far the lines in a file or a plot may stray from a curved course.
            ///
            /// The default is a ten-thousandth of the value's size along each line. Tasks,
            /// constraints and queries always read the curve itself.
            #[track_caller]
            pub fn tolerance(self, tolerance: $value) -> Self {
                let recorder = CourseRecorder::of::<$value>(Tolerance::absolute(tolerance.to_number()));
                amend(self.id(), |recording| recording.recorder = Track::boxed(recorder));
                self
            }
        }

        described!([$($generics)*] $handle);
    };
}

macro_rules! described {
    ([$($generics:tt)*] $handle:ty) => {
        impl<$($generics)*> $handle {
            /// Labels the recorded resource with a unit, such as `W`.
            #[track_caller]
            pub fn unit(self, unit: impl Into<String>) -> Self {
                annotate(self.id(), |schema| schema.unit = Some(unit.into()));
                self
            }

            /// Gives the recorded resource a description for planners.
            #[track_caller]
            pub fn description(self, description: impl Into<String>) -> Self {
                annotate(self.id(), |schema| schema.description = Some(description.into()));
                self
            }

            /// Leaves the resource out of the results.
            #[track_caller]
            pub fn unrecorded(self) -> Self {
                amend(self.id(), |recording| recording.is_wanted = false);
                self
            }
        }
    };
}

for_handles!(discrete, discrete_signal);
for_handles!(real, real_signal);
discrete_signal!([] Pool, u32);
discrete_signal!([T: ValueMapper] Queue<T>, usize);

#[track_caller]
fn record_real<Q: Quantity>(name: &str, real: Real<Q>) -> Real<Q> {
    let course = real.course();
    builder::record(name, course.node(), CourseRecorder::of::<Q>(Tolerance::Relative));
    annotate(course.id(), |schema| schema.unit = Q::unit());
    Real::following(course)
}

#[track_caller]
fn annotate(node: Option<NodeId>, change: impl FnOnce(&mut Schema)) {
    amend(node, |recording| change(&mut recording.resource.schema));
}

#[track_caller]
fn amend(node: Option<NodeId>, change: impl FnOnce(&mut builder::Recording)) {
    let Some(node) = node else { not_recorded() };
    if !builder::amend(node, change) {
        not_recorded();
    }
}

#[track_caller]
fn not_recorded() -> ! {
    panic!(
        "this resource is not recorded; name it first, as in `model.record(\"name\", resource).unit(\"W\")`"
    )
}
