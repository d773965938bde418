use std::any::Any;
use std::ops::RangeInclusive;
use std::panic::Location;

use super::{NodeId, ResourceType, Segments};
use crate::time::Duration;
use crate::value::{AnyValue, Value};

/// A constraint of one mission, or of one of its subsystems.
#[derive(Clone, Debug)]
pub struct ConstraintType {
    /// Its name, after the path of its subsystem.
    pub name: String,
    /// Its doc comment.
    pub description: Option<&'static str>,
    /// Whether a plan that breaks it still passes.
    pub is_warning: bool,
    /// Where it is written.
    pub source: &'static Location<'static>,
    /// The crate in which it is written, as code names that.
    pub crate_name: &'static str,
    /// The part of the mission that it takes.
    pub(crate) part: usize,
    /// Its code, which is opaque to a driver.
    pub(crate) rule: &'static (dyn Any + Send + Sync),
}

/// The results of a run, as constraints and queries read them.
pub trait History {
    /// All the time that a rule speaks of. The results may lack some of it at either end.
    fn world(&self) -> RangeInclusive<Duration>;

    /// The last instant that they cover.
    fn end(&self) -> Duration;

    /// The profile of a node, under the first name by which it was recorded. It is known from the
    /// start of its first segment.
    fn profile(&self, node: NodeId) -> Option<(&ResourceType, &dyn Segments)>;

    /// The time of the save from which the run went on, if it resumed one.
    fn resumed_at(&self) -> Option<Duration>;

    /// What that state has kept of the outside events that a node counts.
    fn saved_events(&self, node: NodeId) -> Option<EventLog>;

    /// The time from which they hold every span of a directive type that is running.
    fn spans_known_from(&self, directive_type: usize) -> Duration;

    /// The spans of one of the [directive types](super::ModelType::directive_types), or else of all.
    fn spans(&self, directive_type: Option<usize>)
    -> Box<dyn Iterator<Item = SpanRecord<'_>> + '_>;
}

/// Outside events as a saved run knew them.
#[derive(Clone, Debug)]
pub struct EventLog {
    /// From this time to the save, it has every event that was under way.
    pub from: Duration,
    /// Each one's start, end and data, in the order of the starts. Those after the save are the
    /// ones that the rules looked ahead to.
    pub events: Vec<(Duration, Duration, Value)>,
}

/// One span of a [`History`].
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "arguments are opaque")]
pub struct SpanRecord<'a> {
    /// Its index in the results.
    pub index: usize,
    /// The name of its type.
    pub activity_type: &'a str,
    /// Whether no other activity started it.
    pub is_root: bool,
    /// When it started.
    pub start: Duration,
    /// When it ended, if it did.
    pub end: Option<Duration>,
    /// The activity itself.
    pub arguments: &'a dyn AnyValue,
}
