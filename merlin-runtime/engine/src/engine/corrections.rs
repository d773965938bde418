//! Reading and replacing the values of a run that stands between two instants.

use std::any::Any;

use merlin_core::protocol::{Correctable, NodeId, TaskFactory};
use merlin_core::resources::Polynomial;
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

use super::Engine;
use super::assembly::Daemon;
use crate::fault::Fault;

impl Engine {
    /// The resources whose values can be replaced, in the order declared.
    pub fn correctables(&self) -> &[Correctable] {
        &self.correctables
    }

    /// The value with which a correctable resource enters `time`, the next instant to be run.
    pub fn correctable_value(&mut self, place: usize, time: Duration) -> Result<Value, Box<Fault>> {
        let Correctable { node, value, .. } = self.correctables[place];
        self.read(node, |held| value(held, time))
    }

    /// The same for the node of any recorded resource.
    pub fn recorded_value(&mut self, node: NodeId, time: Duration) -> Result<Value, Box<Fault>> {
        self.read(node, |held| match (held as &dyn Any).downcast_ref::<Polynomial>() {
            Some(course) => Value::Real(course.at(time)),
            None => Value::of(held),
        })
    }

    fn read(
        &mut self,
        node: NodeId,
        convert: impl FnOnce(&dyn AnyValue) -> Value,
    ) -> Result<Value, Box<Fault>> {
        self.guarded(|Self { graph, .. }| convert(graph.value(graph.index_of(node))))
    }

    /// Adds a task to the round that opens the run, before any daemon starts. It must end within that
    /// instant. Snapshots that were taken before this know nothing of it.
    pub fn add_correction(&mut self, name: String, factory: TaskFactory) {
        self.daemons.push(Daemon { name, factory, started: false, is_correction: true });
    }
}
