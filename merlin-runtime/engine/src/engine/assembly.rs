//! Collects the parts of a model as it is built.

use std::any::Any;
use std::ops::RangeInclusive;

use merlin_core::protocol::{
    Correctable, DataFiles, Derivation, Initializer, NodeId, Publication, Querier, Recorder,
    ResourceType, Slot, TaskFactory, TopicId,
};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::graph::{Body, Graph};
use super::recording::Track;
use crate::ids::{DaemonId, NodeIndex, ResourceId, Table, TopicIndex};

type AsValue = fn(&dyn Any) -> &dyn AnyValue;

#[derive(Default)]
pub(super) struct Topic {
    pub(super) cells: Vec<NodeIndex>,
    /// Its cell, if it has just one and is not published.
    pub(super) sole_cell: Option<NodeIndex>,
    /// The published topics that carry its events.
    pub(super) published: Vec<(u32, AsValue)>,
}

pub(super) struct Daemon {
    pub(super) name: String,
    pub(super) factory: TaskFactory,
    pub(super) started: bool,
    /// Whether it is no part of the model, and only replaces a value.
    pub(super) is_correction: bool,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub(super) graph: Graph,
    pub(super) topics: Table<TopicIndex, Topic>,
    pub(super) daemons: Table<DaemonId, Daemon>,
    pub(super) correctables: Vec<Correctable>,
    pub(super) resources: Vec<(ResourceType, NodeId)>,
    pub(super) published: Vec<Publication>,
    pub(super) tracks: Table<ResourceId, Track>,
    pub(super) from: Duration,
    pub(super) horizon: Duration,
    pub(super) files: DataFiles,
}

impl Assembly {
    /// A new value is first worked out where the run begins, since its data may reach back no
    /// further. A read is of time zero, or a resumed run would be built otherwise than the first.
    fn work_at(&mut self, time: Duration) {
        if self.graph.now != time {
            self.graph.now = time;
            self.graph.forget();
        }
    }
}

impl Querier for Assembly {
    fn now(&mut self) -> Duration {
        Duration::ZERO
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        self.work_at(Duration::ZERO);
        self.graph.value(self.graph.index_of(node))
    }
}

impl Initializer for Assembly {
    fn window(&self) -> RangeInclusive<Duration> {
        self.from..=self.horizon
    }

    fn files(&self) -> DataFiles {
        self.files.clone()
    }

    fn topic(&mut self) -> TopicId {
        TopicId::new(self.graph.run, self.topics.push(Topic::default()).index())
    }

    fn publish(&mut self, topic: TopicId, publication: Publication) {
        let topic = &mut self.topics[TopicIndex::new(topic.index(self.graph.run))];
        topic.sole_cell = None;
        topic.published.push((self.published.len() as u32, publication.value));
        self.published.push(publication);
    }

    fn allocate(&mut self, name: String, topic: TopicId, cell: Box<dyn Slot>) -> NodeId {
        let node = self.graph.add(Some(name), Body::Cell(cell));
        let topic = &mut self.topics[TopicIndex::new(topic.index(self.graph.run))];
        topic.sole_cell = (topic.cells.is_empty() && topic.published.is_empty()).then_some(node);
        topic.cells.push(node);
        NodeId::new(self.graph.run, node.index())
    }

    fn derive(&mut self, memory: Option<String>, resource: Box<dyn Derivation>) -> NodeId {
        self.work_at(self.from);
        let node = self.graph.add(memory, Body::Derived(Some(resource)));
        NodeId::new(self.graph.run, node.index())
    }

    fn resource(&mut self, resource: ResourceType, node: NodeId, recorder: Box<dyn Recorder>) {
        let index = self.graph.index_of(node);
        self.graph.always_settle(index);
        self.resources.push((resource, node));
        // The first resource stays at the head of the node's list, so a fault uses its name.
        let new = self.tracks.push(Track::new(recorder));
        let first = *self.graph.nodes[index].resource.get_or_insert(new);
        if first != new {
            self.tracks[new].next = self.tracks[first].next.replace(new);
        }
    }

    fn daemon(&mut self, name: String, factory: TaskFactory) {
        self.daemons.push(Daemon { name, factory, started: false, is_correction: false });
    }

    fn correctable(&mut self, resource: Correctable) {
        self.correctables.push(resource);
    }
}
