//! Lets `explain` watch effects as they are made, and look into the model afterwards.

use std::any::Any;
use std::iter::successors;
use std::panic::Location;

use merlin_core::protocol::{Decoder, EffectKind, NodeId};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

use super::Engine;
use super::graph::Body;
use super::groups::{Group, Root};
use crate::fault::Fault;
use crate::ids::{DaemonId, NodeIndex, TopicIndex};
use crate::stream::SpanKey;

/// Of a longer chain of activities only the innermost are named, or recursion would cost its square.
const LONGEST_CHAIN: usize = 16;

/// Is told each cell that an event reaches.
pub type Observer = Box<dyn FnMut(NodeIndex, Emitted)>;

/// One effect on one cell.
pub struct Emitted {
    /// When it was made.
    pub time: Duration,
    /// As the effect describes itself.
    pub change: Value,
    /// How it bears on earlier effects.
    pub kind: EffectKind,
    /// The line of the model that made it.
    pub source: &'static Location<'static>,
    /// The directive from which its task descends.
    pub directive: Option<i64>,
    /// The daemon from which its task descends.
    pub daemon: Option<DaemonId>,
    /// The activity that made it.
    pub span: Option<SpanKey>,
    /// The places in the catalog of that activity's type and those around it, innermost first.
    pub activities: Vec<u32>,
}

/// A cell or a derived resource as it stands.
pub struct Inspected {
    /// The name of a cell or a memory.
    pub name: Option<String>,
    /// Whether it depends on its own past.
    pub has_memory: bool,
    /// What it holds.
    pub value: Box<dyn AnyValue>,
    /// What it reads now.
    pub inputs: Vec<NodeIndex>,
    /// All that it has ever read.
    pub past_inputs: Vec<NodeIndex>,
}

impl Engine {
    #[cold]
    pub(super) fn observe(
        &mut self,
        topic: TopicIndex,
        event: &dyn Any,
        source: &'static Location<'static>,
    ) {
        let group = self.task().group;
        let Group { root, span, .. } = self.groups[group];
        let (directive, daemon) = match root {
            Root::Directive(entry) => (self.schedule[entry].id_in_plan(), None),
            Root::Daemon(daemon) => (None, Some(daemon)),
        };
        let lineage = successors(Some(group), |&group| self.groups[group].parent);
        let within = lineage.filter_map(|group| self.groups[group].activity);
        let chain: Vec<_> = within.take(LONGEST_CHAIN).map(|it| it.directive_type).collect();
        let (Some(observer), time) = (&mut self.observer, self.graph.now) else { return };
        for &cell in &self.topics[topic].cells {
            let algebra = self.graph.slot(cell).algebra();
            let change = Value::build(|out| algebra.describe(event, out));
            let kind = algebra.kind(event);
            let activities = chain.clone();
            observer(
                cell,
                Emitted { time, change, kind, source, directive, daemon, span, activities },
            );
        }
    }

    /// The name of the daemon at this place in the model.
    pub fn daemon_name(&self, daemon: DaemonId) -> &str {
        &self.daemons[daemon].name
    }

    /// The index by which the engine knows a node.
    pub fn node_index(&self, node: NodeId) -> NodeIndex {
        self.graph.index_of(node)
    }

    /// The names of all cells.
    pub fn cell_names(&self) -> impl Iterator<Item = &str> {
        let nodes = self.graph.nodes.values().zip(self.graph.names.values());
        let cells = nodes.filter(|(node, _)| matches!(node.body, Body::Cell(_)));
        cells.filter_map(|(_, name)| name.as_deref())
    }

    /// For each resource, what reads a value as the type of its segments.
    pub fn decoders(&self) -> Vec<Decoder> {
        self.recording.tracks.values().map(|track| track.recorder.decoder()).collect()
    }

    /// Looks at a node at `time`, up to which the run must have advanced.
    pub fn inspect(&mut self, node: NodeIndex, time: Duration) -> Result<Inspected, Box<Fault>> {
        self.guarded(|Self { graph, .. }| {
            graph.now = time;
            let value = graph.value(node).clone_any();
            let taken = match &mut graph.nodes[node].body {
                Body::Cell(_) => None,
                Body::Derived(home) => home.take(),
            };
            let first_read = graph.reads.len();
            if let Some(mut derivation) = taken {
                derivation.evaluate(graph);
                graph.nodes[node].body = Body::Derived(Some(derivation));
            }
            let entry = &graph.nodes[node];
            Inspected {
                name: graph.names[node].clone(),
                has_memory: entry.has_memory,
                value,
                past_inputs: entry.inputs.clone(),
                inputs: graph.reads.split_off(first_read),
            }
        })
    }
}
