use std::panic::Location;
use std::pin::Pin;

use super::{Condition, Model, NodeId, Scheduler, Strand};
use crate::activity::Failure;
use crate::time::Duration;
use crate::value::AnyValue;

/// A thread of behaviour in a model.
pub trait Task {
    /// Runs until the task ends or has to wait. A driver treats a panic as it does an error.
    fn step(self: Pin<&mut Self>, scheduler: &mut dyn Scheduler) -> TaskStatus;

    /// A task that takes this one's place. In one step, it gives back all that this holds and ends.
    fn interrupted(self: Pin<Box<Self>>) -> BoxTask;

    /// Lists what the task holds of pools and what it waits for, by which a driver finds deadlocks.
    ///
    /// It leaves out a claim that anything but the task's own progress could end.
    fn claims(&self, list: &mut dyn FnMut(&Claim)) {
        let _ = list;
    }
}

/// Units of a pool that a task holds or waits for.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// The pool's cell. A task waits on it [by key](super::Querier::get_for_key).
    pub pool: NodeId,
    /// That key.
    pub key: u64,
    /// The strand of the task that asked.
    pub strand: Strand,
    /// How many units the pool has.
    pub capacity: u32,
    /// How many of them the task asked for.
    pub units: u32,
    /// Whether the task holds them.
    pub is_granted: bool,
    /// The model's line that asked.
    pub source: &'static Location<'static>,
}

/// A task as a driver holds it.
pub type BoxTask = Pin<Box<dyn Task>>;

/// Makes a root task. A driver may call it again to rebuild the task by replay.
pub type TaskFactory = Box<dyn Fn(&Model) -> BoxTask>;

/// Why a task stopped running.
#[expect(missing_debug_implementations, reason = "tasks and conditions are opaque")]
pub enum TaskStatus {
    /// Its body returned this.
    Completed(Box<dyn AnyValue>),
    /// Its body returned an error.
    Failed(Failure),
    /// It goes on after this long, which is not negative. Zero means in the next round.
    Delayed(Duration),
    /// It starts this child, and goes on in the round after the child and all its descendants end.
    Calling(Child),
    /// It goes on in the first round before which this holds.
    Awaiting(Box<dyn Condition>),
}

/// What a task starts.
#[expect(missing_debug_implementations, reason = "tasks are opaque")]
pub enum Child {
    /// An anonymous task, in its parent's span.
    Task(BoxTask),
    /// An activity, in a fresh span.
    Activity {
        /// Its place in [`ModelType::directive_types`](super::ModelType::directive_types).
        directive_type: usize,
        /// The activity itself.
        arguments: Box<dyn AnyValue>,
    },
}
