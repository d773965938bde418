//! Giving a stock resource the value that telemetry reports.

use std::any::Any;

use super::{Polynomial, Quantity};
use crate::activity::Outcome;
use crate::builder::{self, Builder};
use crate::context;
use crate::protocol::{Correctable, NodeId, TaskFactory, weigh};
use crate::scope::Scope;
use crate::time::Duration;
use crate::value::{AnyValue, DecodeError, Value, ValueMapper};

/// How a resource's node is read.
pub(super) struct Held {
    node: NodeId,
    value: fn(&dyn AnyValue, Duration) -> Value,
    initial: Option<f64>,
}

impl Held {
    /// The node holds the value itself.
    pub(super) fn plainly(node: NodeId) -> Self {
        Self { node, value: |held, _| Value::of(held), initial: None }
    }

    /// The node holds the course of a `Q`.
    pub(super) fn as_course<Q: Quantity>(node: NodeId) -> Self {
        let value = |held: &dyn AnyValue, time| {
            let course: &Polynomial = (held as &dyn Any).downcast_ref().expect("it is a course");
            Value::of(&Q::from_number(course.at(time)))
        };
        Self { node, value, initial: None }
    }

    /// See [`Correctable::initial`].
    pub(super) fn starting_at(self, initial: f64) -> Self {
        Self { initial: Some(initial), ..self }
    }
}

impl Builder {
    /// Lets a driver give a resource another value, by a task that runs `correct`.
    pub(super) fn correctable<T: ValueMapper, R: Outcome>(
        &mut self,
        name: &str,
        Held { node, value, initial }: Held,
        correct: impl AsyncFn(T) -> R + Copy + 'static,
    ) {
        let correction = Box::new(move |given: &Value| {
            let wanted = T::decode(given)?;
            weigh(&wanted).map_err(|_| DecodeError::new("it is not finite"))?;
            let effective = Value::of(&wanted);
            let task: TaskFactory = Box::new(move |model| {
                let wanted = wanted.clone();
                let body = async move { context::ended(correct(wanted).await) };
                context::task(Scope::new(model, 0), body)
            });
            Ok((effective, task))
        });
        let name = self.full_name(name);
        let resource = Correctable { name, schema: T::schema, node, value, initial, correction };
        builder::with(|building| building.initializer.correctable(resource));
    }
}
