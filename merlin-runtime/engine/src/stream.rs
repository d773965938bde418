//! Results as they leave the engine: typed, in batches, in the order made.

use std::sync::Arc;

use jiff::SignedDuration;
use merlin_core::clock::MissionClock;
use merlin_core::parameters::parameters_schema;
use merlin_core::protocol::{DataFile, ModelType, NodeId, Publication, ResourceType, Segments};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{AnyValue, Schema, Value};

/// What a model can produce. Records and chunks refer to it by index.
#[derive(Debug)]
pub struct Catalog {
    /// Its name.
    pub model: String,
    /// What its configuration looks like.
    pub configuration: Schema,
    /// Its activity types, in the order of their names.
    pub activities: Vec<ActivityInfo>,
    /// Its recorded resources, in the order declared.
    pub resources: Vec<ResourceType>,
    /// The node that each resource records.
    pub nodes: Vec<NodeId>,
    /// Its published topics.
    pub topics: Vec<Publication>,
    /// The clock that it declares, if any.
    pub clock: Option<MissionClock>,
}

/// An activity type, as results list it.
#[derive(Debug)]
pub struct ActivityInfo {
    /// The name used in plans.
    pub name: String,
    /// Help for planners.
    pub description: Option<String>,
    /// The group in which planners find it.
    pub subsystem: Option<String>,
    /// What its arguments look like.
    pub arguments: Schema,
    /// What its computed attributes look like.
    pub attributes: Schema,
}

impl Catalog {
    pub(crate) fn new(
        model: &dyn ModelType,
        resources: Vec<(ResourceType, NodeId)>,
        topics: Vec<Publication>,
        clock: Option<MissionClock>,
    ) -> Self {
        let activities = model.directive_types().iter().map(|kind| ActivityInfo {
            name: kind.name().into(),
            description: kind.description().map(Into::into),
            subsystem: kind.subsystem().map(Into::into),
            arguments: parameters_schema(kind.input().parameters()),
            attributes: kind.output().schema(),
        });
        let (resources, nodes) = resources.into_iter().unzip();
        Self {
            model: model.name().into(),
            configuration: parameters_schema(model.configuration().parameters()),
            activities: activities.collect(),
            resources,
            nodes,
            topics,
            clock,
        }
    }
}

/// What is known of a run before it starts.
#[derive(Clone, Debug)]
pub struct Header {
    /// What the model can produce.
    pub catalog: Arc<Catalog>,
    /// The date at which the engine's time is zero.
    pub epoch: Timestamp,
    /// The engine's time at which results begin: zero, unless the run resumes a saved one. Files
    /// count from here, so a span that was already running starts at a negative offset.
    pub from: Duration,
    /// The engine's time at which they end if all goes well.
    pub horizon: Duration,
    /// The ids of all directives, sorted.
    pub directive_ids: Arc<[i64]>,
    /// Whether the results list events.
    pub events: bool,
    /// Whether each resource is written to files, unless all are.
    pub chosen: Option<Arc<[bool]>>,
    /// What a resumed run has made of changes since the save.
    pub notes: Arc<[String]>,
    /// The values that it has replaced.
    pub corrections: Arc<[Corrected]>,
    /// The files that the run depends on.
    pub files: Arc<[DataFile]>,
}

/// A value of a saved state that a resumed run has replaced.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corrected {
    /// The resource's name.
    pub name: String,
    /// The value that the state had.
    pub was: Value,
    /// The value that the run went on with.
    pub value: Value,
    /// The type and the unit of both.
    pub schema: Schema,
}

impl Corrected {
    /// A correction from one value to another.
    pub fn new(name: String, [was, value]: [Value; 2], schema: Schema) -> Self {
        Self { name, was, value, schema }
    }
}

impl Header {
    /// One of the engine's times on the mission's clock, if it has one.
    pub fn mission_time(&self, time: Duration) -> Option<String> {
        Some(self.catalog.clock.as_ref()?.format(date(self.epoch, time)))
    }

    /// The resources that files hold, with their indices.
    pub fn written_resources(&self) -> impl Iterator<Item = (usize, &ResourceType)> {
        let is_chosen = |index: usize| self.chosen.as_ref().is_none_or(|chosen| chosen[index]);
        self.catalog.resources.iter().enumerate().filter(move |(index, _)| is_chosen(*index))
    }
}

/// The date at one of the engine's times.
pub fn date(epoch: Timestamp, time: Duration) -> Timestamp {
    epoch.checked_add(SignedDuration::from_micros(time.as_micros())).unwrap_or(Timestamp::MAX)
}

/// How a run ended.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// The engine's time up to which the results hold.
    pub time: Duration,
    /// Whether it stopped short, on a fault or on request.
    pub canceled: bool,
}

/// Some of a run's results. It holds whole instants. `V` is the form that the values in its records have.
pub struct Batch<V = Box<dyn AnyValue>> {
    /// The spans and events.
    pub records: Vec<Record<V>>,
    /// The segments. If there are any, they are all that any resource has made so far.
    pub chunks: Vec<Chunk>,
}

/// The next segments of one resource, at least one. Each lasts until the next starts.
pub struct Chunk {
    /// Its place in the catalog.
    pub resource: usize,
    /// The segments, in the order of time.
    pub segments: Box<dyn Segments>,
}

/// Numbers a run's spans from 0, in the order in which they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpanKey(pub u64);

/// Something that happened. `Started`, `Returned` and `Published` are events, and belong to the
/// last `Run` of the last `Round`. Those before a batch's first `Round` restore a saved run's spans.
pub enum Record<V = Box<dyn AnyValue>> {
    /// Begins the events of a round that has any.
    Round {
        /// Its instant.
        time: Duration,
    },
    /// Begins a sequence of events with no spawn among them. Runs are numbered from 1 in each
    /// round. This one comes after the run `after`, or after nothing if that is 0, and is
    /// concurrent with the others that do.
    Run {
        /// The run that it follows.
        after: u32,
    },
    /// An activity has started.
    Started(Started<V>),
    /// The body has returned, though descendants may keep the span open.
    Returned {
        /// The activity.
        span: SpanKey,
        /// What it returned.
        attributes: V,
    },
    /// An activity and all its descendants have ended.
    Ended {
        /// The activity.
        span: SpanKey,
        /// When.
        time: Duration,
        /// Whether it was stopped in mid-course. Whatever it has returned then no longer counts.
        is_interrupted: bool,
    },
    /// A task has sent an event on a published topic.
    Published {
        /// Its place in the catalog.
        topic: u32,
        /// The activity that sent it.
        span: Option<SpanKey>,
        /// What it carries.
        value: V,
    },
}

/// The start of an activity.
pub struct Started<V = Box<dyn AnyValue>> {
    /// Its number.
    pub span: SpanKey,
    /// It is still open.
    pub parent: Option<SpanKey>,
    /// Only on a directive's own span.
    pub directive: Option<i64>,
    /// The place of its type in the catalog.
    pub directive_type: u32,
    /// When.
    pub start: Duration,
    /// The activity itself.
    pub arguments: V,
}
