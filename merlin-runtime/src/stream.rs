//! Results as they leave the engine: typed, in batches, in the order made.

use std::io;
use std::sync::Arc;

use jiff::SignedDuration;
use merlin_core::__private::parameters_schema;
use merlin_core::protocol::{ModelType, NodeId, Publication, ResourceType, Segments};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{AnyValue, Schema};

/// What a model can produce. Records and chunks refer to it by index.
#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) model: String,
    pub(crate) configuration: Schema,
    pub(crate) activities: Vec<ActivityInfo>,
    pub(crate) resources: Vec<ResourceType>,
    /// The node that each resource records.
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) topics: Vec<Publication>,
}

#[derive(Debug)]
pub(crate) struct ActivityInfo {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) subsystem: Option<String>,
    pub(crate) arguments: Schema,
    pub(crate) attributes: Schema,
}

impl Catalog {
    pub(crate) fn new(
        model: &dyn ModelType,
        resources: Vec<(ResourceType, NodeId)>,
        topics: Vec<Publication>,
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
        }
    }
}

/// What is known of a run before it starts.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) catalog: Arc<Catalog>,
    /// The date at which the engine's time is zero.
    pub(crate) epoch: Timestamp,
    /// The engine's time at which results begin: zero, unless the run resumes a saved one. Files
    /// count from here, so a span that was already running starts at a negative offset.
    pub(crate) from: Duration,
    /// The engine's time at which they end if all goes well.
    pub(crate) horizon: Duration,
    /// The ids of all directives, sorted.
    pub(crate) directive_ids: Arc<[i64]>,
    /// Whether the results list events.
    pub(crate) events: bool,
    /// Whether each resource is written to files, unless all are.
    pub(crate) chosen: Option<Arc<[bool]>>,
    /// What a resumed run has made of changes since the save.
    pub(crate) notes: Arc<[String]>,
}

impl Header {
    /// The resources that files hold, with their indices.
    pub(crate) fn written_resources(&self) -> impl Iterator<Item = (usize, &ResourceType)> {
        let is_chosen = |index: usize| self.chosen.as_ref().is_none_or(|chosen| chosen[index]);
        self.catalog.resources.iter().enumerate().filter(move |(index, _)| is_chosen(*index))
    }
}

/// The date at one of the engine's times.
pub(crate) fn date(epoch: Timestamp, time: Duration) -> Timestamp {
    epoch.checked_add(SignedDuration::from_micros(time.as_micros())).unwrap_or(Timestamp::MAX)
}

/// How a run ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ending {
    /// The engine's time up to which the results hold.
    pub(crate) time: Duration,
    /// Whether it stopped short, on a fault or on request.
    pub(crate) canceled: bool,
}

/// Takes a run's results, on a thread of its own.
pub(crate) trait Sink: Send {
    /// It is called at least once.
    fn write(&mut self, batch: &Batch) -> io::Result<()>;

    /// Spans that have not ended by now are unfinished.
    fn finish(&mut self, ending: Ending) -> io::Result<()>;
}

/// Several sinks take the same results.
impl Sink for Vec<&mut dyn Sink> {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        self.iter_mut().try_for_each(|sink| sink.write(batch))
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        self.iter_mut().try_for_each(|sink| sink.finish(ending))
    }
}

/// Some of a run's results. It holds whole instants.
pub(crate) struct Batch {
    pub(crate) records: Vec<Record>,
    pub(crate) chunks: Vec<Chunk>,
}

/// The next segments of one resource, at least one. Each lasts until the next starts.
pub(crate) struct Chunk {
    pub(crate) resource: usize,
    pub(crate) segments: Box<dyn Segments>,
}

/// Numbers a run's spans from 0, in the order in which they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpanKey(pub(crate) u64);

/// Something that happened. `Started`, `Returned` and `Published` are events, and belong to the
/// last `Run` of the last `Round`. Those before a batch's first `Round` restore a saved run's spans.
pub(crate) enum Record {
    /// Begins the events of a round that has any.
    Round {
        time: Duration,
    },
    /// Begins a sequence of events with no spawn among them. Runs are numbered from 1 in each
    /// round. This one comes after the run `after`, or after nothing if that is 0, and is
    /// concurrent with the others that do.
    Run {
        after: u32,
    },
    Started(Started),
    /// The body has returned, though descendants may keep the span open.
    Returned {
        span: SpanKey,
        attributes: Box<dyn AnyValue>,
    },
    Ended {
        span: SpanKey,
        time: Duration,
    },
    Published {
        topic: u32,
        span: Option<SpanKey>,
        value: Box<dyn AnyValue>,
    },
}

pub(crate) struct Started {
    pub(crate) span: SpanKey,
    /// It is still open.
    pub(crate) parent: Option<SpanKey>,
    /// Only on a directive's own span.
    pub(crate) directive: Option<i64>,
    pub(crate) directive_type: u32,
    pub(crate) start: Duration,
    pub(crate) arguments: Box<dyn AnyValue>,
}
