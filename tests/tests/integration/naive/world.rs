//! The parts of a model, and a branch's copy of its state.

use std::any::Any;
use std::cell::RefCell;

use merlin_core::protocol::{
    Derivation, Initializer, NodeId, Publication, Querier, Recorder, ResourceType, RunId, Slot,
    TaskFactory, TopicId,
};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

pub(super) enum Part {
    /// The slot is kept only for its algebra.
    Cell {
        topic: usize,
        slot: Box<dyn Slot>,
    },
    Derived {
        has_memory: bool,
        derivation: RefCell<Box<dyn Derivation>>,
    },
}

/// A cell's state, and the time of its last effect. A derived node has none.
pub(super) type State = Option<(Duration, Box<dyn AnyValue>)>;

pub(super) fn copy(states: &[State]) -> Vec<State> {
    states
        .iter()
        .map(|state| state.as_ref().map(|(since, state)| (*since, state.clone_any())))
        .collect()
}

pub(super) struct World {
    pub(super) run: RunId,
    pub(super) parts: Vec<Part>,
    pub(super) states: Vec<State>,
    pub(super) topics: Vec<Vec<Publication>>,
    pub(super) resources: Vec<(NodeId, Box<dyn Recorder>)>,
    pub(super) daemons: Vec<TaskFactory>,
    last_read: Option<Box<dyn AnyValue>>,
}

impl World {
    pub(super) fn new() -> Self {
        let run = RunId::unique();
        Self {
            run,
            parts: vec![],
            states: vec![],
            topics: vec![],
            resources: vec![],
            daemons: vec![],
            last_read: None,
        }
    }

    pub(super) fn reader<'a>(&'a self, states: &'a [State], now: Duration) -> Reader<'a> {
        Reader { world: self, states, now, expiry: Duration::MAX, last_read: None }
    }

    pub(super) fn slot(&self, cell: usize) -> &dyn Slot {
        let Part::Cell { slot, .. } = &self.parts[cell] else { panic!("not a cell") };
        &**slot
    }

    fn stepped(&self, cell: usize, state: &State, now: Duration) -> Box<dyn AnyValue> {
        let (since, state) = state.as_ref().unwrap();
        let stepped =
            (now > *since).then(|| self.slot(cell).algebra().step(&**state, now - *since));
        stepped.flatten().unwrap_or_else(|| state.clone_any())
    }

    pub(super) fn apply(
        &self,
        cell: usize,
        state: &mut State,
        effect: Box<dyn Any>,
        now: Duration,
    ) {
        let mut stepped = self.stepped(cell, state, now);
        self.slot(cell).algebra().apply(&mut *stepped, effect, now).unwrap();
        *state = Some((now, stepped));
    }

    fn add(&mut self, part: Part, state: State) -> NodeId {
        self.parts.push(part);
        self.states.push(state);
        NodeId::new(self.run, self.parts.len() - 1)
    }
}

/// Works out each value from the cells up, and notes when the first thing that it read expires.
pub(super) struct Reader<'a> {
    world: &'a World,
    states: &'a [State],
    now: Duration,
    pub(super) expiry: Duration,
    last_read: Option<Box<dyn AnyValue>>,
}

impl Querier for Reader<'_> {
    fn now(&mut self) -> Duration {
        self.now
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let index = node.index(self.world.run);
        let (value, expiry) = match &self.world.parts[index] {
            Part::Cell { slot, .. } => {
                let state = self.world.stepped(index, &self.states[index], self.now);
                (
                    slot.algebra().view(&*state).clone_any(),
                    slot.algebra().expiry(&*state).map(|left| self.now + left),
                )
            }
            Part::Derived { derivation, .. } => {
                let (expiry, _) = derivation.borrow_mut().evaluate(self);
                (derivation.borrow().value().clone_any(), Some(expiry))
            }
        };
        self.expiry = self.expiry.min(expiry.unwrap_or(Duration::MAX));
        &**self.last_read.insert(value)
    }
}

impl Querier for World {
    fn now(&mut self) -> Duration {
        Duration::ZERO
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let value = self.reader(&self.states, Duration::ZERO).get(node).clone_any();
        &**self.last_read.insert(value)
    }
}

impl Initializer for World {
    fn topic(&mut self) -> TopicId {
        self.topics.push(Vec::new());
        TopicId::new(self.run, self.topics.len() - 1)
    }

    fn publish(&mut self, topic: TopicId, publication: Publication) {
        self.topics[topic.index(self.run)].push(publication);
    }

    fn allocate(&mut self, _: String, topic: TopicId, slot: Box<dyn Slot>) -> NodeId {
        let state = Some((Duration::ZERO, slot.state().1.clone_any()));
        self.add(Part::Cell { topic: topic.index(self.run), slot }, state)
    }

    fn derive(&mut self, memory: Option<String>, derivation: Box<dyn Derivation>) -> NodeId {
        self.add(
            Part::Derived { has_memory: memory.is_some(), derivation: derivation.into() },
            None,
        )
    }

    fn resource(&mut self, _: ResourceType, node: NodeId, recorder: Box<dyn Recorder>) {
        self.resources.push((node, recorder));
    }

    fn daemon(&mut self, _: String, factory: TaskFactory) {
        self.daemons.push(factory);
    }
}
