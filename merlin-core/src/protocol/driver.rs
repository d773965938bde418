use std::any::Any;
use std::ops::RangeInclusive;
use std::panic::Location;

use super::{
    Child, Correctable, DataFiles, Derivation, NodeId, Recorder, ResourceType, Slot, Strand,
    TaskFactory, TopicId,
};
use crate::time::Duration;
use crate::value::{AnyValue, Schema};

/// Read-only access to a simulation.
pub trait Querier {
    /// The time since the simulation started.
    fn now(&mut self) -> Duration;

    /// The present value of a cell or derived resource. See [`Node::query`](crate::node::Node::query).
    fn get(&mut self, node: NodeId) -> &dyn AnyValue;

    /// Like [`get`](Self::get), for a condition that cannot hold until the cell lists `key` among
    /// its [keys](super::CellType::keys). A driver need not ask the condition again before then.
    fn get_for_key(&mut self, node: NodeId, key: u64) -> &dyn AnyValue {
        let _ = key;
        self.get(node)
    }

    /// What a node held a microsecond ago, for a condition that [recalls](super::Condition::recalls)
    /// it. There is none in the first instant of a wait. A driver need not implement this.
    fn earlier(&mut self, node: NodeId) -> Option<&dyn AnyValue> {
        let _ = node;
        None
    }
}

/// What a running task may do. Its reads include its own effects and no concurrent task's.
///
/// A driver that rebuilds a task by replay may answer with a [`Value`](crate::value::Value)
/// wherever it would give a typed value.
pub trait Scheduler: Querier {
    /// Sends an event to each cell that follows `topic`. `source` is the model's line that asked.
    fn emit(&mut self, topic: TopicId, event: &dyn Any, source: &'static Location<'static>);

    /// Starts a child in this round. It sees what this task can see now, and then they part.
    fn spawn(&mut self, child: Child);

    /// What the child returned, asked once in the step after [`Calling`](super::TaskStatus::Calling).
    fn returned(&mut self) -> Box<dyn AnyValue>;

    /// Like [`spawn`](Self::spawn), for a child that ends if the strand is interrupted.
    ///
    /// If the strand calls it, the task is woken in the round after the child and all its
    /// descendants have ended, whatever condition it awaits. That condition is asked once more first.
    fn spawn_in(&mut self, strand: Strand, child: Child, is_call: bool);

    /// Whether the child that the strand called has ended in an earlier round. If so, its result is
    /// the next that is [`returned`](Self::returned).
    fn has_returned(&mut self, strand: Strand) -> bool;

    /// Ends a strand, and says whether a child was ever started within it.
    ///
    /// Its children then belong to its parent. If it is interrupted, they and all their descendants
    /// are [interrupted](super::Task::interrupted) in the next round instead, and the activities that
    /// this task lies within may end earlier than they declare.
    fn end_strand(&mut self, strand: Strand, is_interrupted: bool) -> bool;

    /// Gives what `question` works out from the values that this task sees.
    ///
    /// A driver that keeps a log keeps only the answer, as a read of `subject` if there is one. It
    /// repeats that answer in a replay, and does not ask again.
    fn ask(
        &mut self,
        subject: Option<NodeId>,
        question: &dyn Fn(&mut dyn Querier) -> Box<dyn AnyValue>,
    ) -> Box<dyn AnyValue>;

    /// Who is running.
    fn identity(&mut self) -> TaskIdentity;

    /// The next number in this task's own random stream.
    fn random(&mut self) -> u64;

    /// Says that a loop begins a pass with `state`, and that its earlier passes no longer matter.
    ///
    /// `mark` is the driver's to keep between the passes of one loop, and starts as `None`. A
    /// replaying driver answers with the state to go on from; a driver that keeps no log ignores it.
    fn pass(&mut self, mark: &mut Option<usize>, state: &dyn AnyValue)
    -> Option<Box<dyn AnyValue>>;
}

/// Tells tasks apart, in an order that does not depend on how the plan lists its directives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskIdentity {
    /// The directive from which the task descends, if any.
    pub directive: Option<i64>,
    /// A hash of its root and of the spawns that led from there.
    pub path: u64,
}

/// The name of every memory that reaches back only a microsecond.
///
/// A saved state leaves such a memory out. Settling it just before the time of the save restores it.
pub const BRIEF_MEMORY: &str = "#brief";

/// Receives the parts of a model while it is built. Nothing can be added later.
pub trait Initializer: Querier {
    /// The time that the run will cover. Only that of a resumed run begins after zero.
    fn window(&self) -> RangeInclusive<Duration> {
        Duration::ZERO..=Duration::MAX
    }

    /// Where the model finds its files.
    fn files(&self) -> DataFiles {
        DataFiles::default()
    }

    /// A new topic.
    fn topic(&mut self) -> TopicId;

    /// Puts a topic's events in the results.
    fn publish(&mut self, topic: TopicId, publication: Publication);

    /// Takes a cell, whose name is unique among cells and memories, and subscribes it to `topic`.
    fn allocate(&mut self, name: String, topic: TopicId, cell: Box<dyn Slot>) -> NodeId;

    /// Takes a derived resource, which reads only nodes made before it. With a `memory` name, unique
    /// among cells and memories unless it is [`BRIEF_MEMORY`], it is [settled](Derivation::settle).
    fn derive(&mut self, memory: Option<String>, resource: Box<dyn Derivation>) -> NodeId;

    /// Puts a node's profile in the results, under a name that is unique among resources.
    fn resource(&mut self, resource: ResourceType, node: NodeId, recorder: Box<dyn Recorder>);

    /// Takes a background task, uniquely named, which starts before any directive.
    fn daemon(&mut self, name: String, factory: TaskFactory);

    /// Takes the way to correct a resource. A driver that resumes nothing can ignore it.
    fn correctable(&mut self, resource: Correctable) {
        let _ = resource;
    }
}

/// How the events of a topic appear in results.
#[derive(Clone, Debug)]
pub struct Publication {
    /// The topic's name.
    pub name: String,
    /// What its events look like.
    pub schema: Schema,
    /// Gives an event of this topic as a mappable value.
    pub value: fn(&dyn Any) -> &dyn AnyValue,
}
