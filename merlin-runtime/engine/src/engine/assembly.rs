//! Collects the parts of a model as it is built.

use std::any::Any;

use merlin_core::protocol::{
    Derivation, Initializer, NodeId, Publication, Querier, Recorder, ResourceType, Slot,
    TaskFactory, TopicId,
};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::graph::{Body, Graph};

type AsValue = fn(&dyn Any) -> &dyn AnyValue;

#[derive(Default)]
pub(super) struct Topic {
    pub(super) cells: Vec<u32>,
    /// Its cell, if it has just one and is not published.
    pub(super) sole_cell: Option<u32>,
    /// The published topics that carry its events.
    pub(super) published: Vec<(u32, AsValue)>,
}

pub(super) struct Daemon {
    pub(super) name: String,
    pub(super) factory: TaskFactory,
    pub(super) started: bool,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub(super) graph: Graph,
    pub(super) topics: Vec<Topic>,
    pub(super) daemons: Vec<Daemon>,
    pub(super) resources: Vec<(ResourceType, NodeId)>,
    pub(super) published: Vec<Publication>,
    pub(super) recording: Vec<(Box<dyn Recorder>, Option<u32>)>,
}

impl Querier for Assembly {
    fn now(&mut self) -> Duration {
        Duration::ZERO
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        self.graph.value(node.index(self.graph.run) as u32)
    }
}

impl Initializer for Assembly {
    fn topic(&mut self) -> TopicId {
        self.topics.push(Topic::default());
        TopicId::new(self.graph.run, self.topics.len() - 1)
    }

    fn publish(&mut self, topic: TopicId, publication: Publication) {
        let topic = &mut self.topics[topic.index(self.graph.run)];
        topic.sole_cell = None;
        topic.published.push((self.published.len() as u32, publication.value));
        self.published.push(publication);
    }

    fn allocate(&mut self, name: String, topic: TopicId, cell: Box<dyn Slot>) -> NodeId {
        let node = self.graph.add(Some(name), Body::Cell(cell));
        let topic = &mut self.topics[topic.index(self.graph.run)];
        topic.sole_cell = (topic.cells.is_empty() && topic.published.is_empty()).then_some(node);
        topic.cells.push(node);
        NodeId::new(self.graph.run, node as usize)
    }

    fn derive(&mut self, memory: Option<String>, resource: Box<dyn Derivation>) -> NodeId {
        let node = self.graph.add(memory, Body::Derived(Some(resource)));
        NodeId::new(self.graph.run, node as usize)
    }

    fn resource(&mut self, resource: ResourceType, node: NodeId, recorder: Box<dyn Recorder>) {
        let index = node.index(self.graph.run) as u32;
        self.graph.always_settle(index);
        self.resources.push((resource, node));
        // The first resource stays at the head of the node's list, so a fault uses its name.
        let new = self.recording.len() as u32;
        let first = *self.graph.nodes[index as usize].resource.get_or_insert(new);
        let next = if first == new { None } else { self.recording[first as usize].1.replace(new) };
        self.recording.push((recorder, next));
    }

    fn daemon(&mut self, name: String, factory: TaskFactory) {
        self.daemons.push(Daemon { name, factory, started: false });
    }
}
