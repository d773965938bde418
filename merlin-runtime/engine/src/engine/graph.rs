//! A model's cells and derived resources, and who read which.
//!
//! A change is pushed forward only as a mark. Values are pulled when someone asks, so each derived
//! resource is worked out at most once per change, and not at all if its inputs come out the same.

mod evaluation;

use std::any::Any;
use std::mem;

use merlin_core::activity::Failure;
use merlin_core::protocol::{BRIEF_MEMORY, Derivation, NodeId, RunId, Slot};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::Halt;
use super::contention::Contention;
use super::timers::Timers;
use crate::ids::{NodeIndex, ResourceId, Table, TaskId};

pub(super) enum Body {
    Cell(Box<dyn Slot>),
    /// Empty while it is being evaluated.
    Derived(Option<Box<dyn Derivation>>),
}

/// Who must be asked again when a node changes.
#[derive(Clone, Copy)]
pub(super) enum Waiter {
    /// A task that waits on a condition. The ticket says which evaluation of it this is.
    Task { task: TaskId, ticket: u64 },
    /// All the tasks that wait for their keys on this cell.
    Keyed(NodeIndex),
}

/// Whether a node's value still holds. A cell's always does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Fresh,
    /// Something further upstream has changed, and what it read may have too.
    Doubtful,
    /// It must be worked out again.
    Stale,
}

pub(super) struct Node {
    pub(super) body: Body,
    /// Whether a resource or a condition may hold something that it read here since the last change.
    watched: bool,
    standing: Standing,
    /// Whether the end of an instant concerns it: it is a cell, is recorded or has memory.
    pub(super) settles: bool,
    pub(super) has_memory: bool,
    /// How many of this round's writers have been noted, for a conflict to name.
    pub(super) writers: u8,
    /// The first resource that records it. [`Track::next`](super::recording::Track) leads to others.
    pub(super) resource: Option<ResourceId>,
    /// Whether it is in `Graph::changed`.
    queued: bool,
    pub(super) waiters: Vec<Waiter>,
    dependents: Vec<NodeIndex>,
    /// All that it has ever read, in the order first read.
    pub(super) inputs: Vec<NodeIndex>,
    /// What its last evaluation read, in that order.
    last_reads: Vec<NodeIndex>,
}

pub(super) struct Graph {
    pub(super) run: RunId,
    pub(super) now: Duration,
    pub(super) nodes: Table<NodeIndex, Node>,
    /// The stable name of each cell and memory. A brief memory has none.
    pub(super) names: Table<NodeIndex, Option<String>>,
    pub(super) expiries: Timers<NodeIndex>,
    /// Waiters whose predictions no longer hold.
    pub(super) voided: Vec<Waiter>,
    /// Waiters that need not be asked again until a cell lists their key, by cell and key.
    pub(super) keyed: FxHashMap<(NodeIndex, u64), Vec<Waiter>>,
    /// The cells and keys that the condition being asked has read.
    pub(super) keyed_reads: Vec<(NodeIndex, u64)>,
    /// Those of the keyed waiters that wait for pools.
    pub(super) contention: Contention,
    /// What the evaluations under way have read, innermost last.
    pub(super) reads: Vec<NodeIndex>,
    /// Nodes to settle when the instant is over.
    changed: Vec<NodeIndex>,
    /// Each pair of a derived node and an input of it.
    edges: FxHashSet<(NodeIndex, NodeIndex)>,
    wave: Vec<NodeIndex>,
    expired: Vec<NodeIndex>,
    depth: u32,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            run: RunId::unique(),
            now: Duration::ZERO,
            nodes: Table::default(),
            names: Table::default(),
            expiries: Timers::default(),
            voided: Vec::new(),
            keyed: FxHashMap::default(),
            keyed_reads: Vec::new(),
            contention: Contention::default(),
            reads: Vec::new(),
            changed: Vec::new(),
            edges: FxHashSet::default(),
            wave: Vec::new(),
            expired: Vec::new(),
            depth: 0,
        }
    }
}

impl Graph {
    /// # Panics
    /// If the handle belongs to another simulation.
    #[inline(always)]
    pub(super) fn index_of(&self, node: NodeId) -> NodeIndex {
        NodeIndex::new(node.index(self.run))
    }

    pub(super) fn add(&mut self, name: Option<String>, body: Body) -> NodeIndex {
        let derived = matches!(body, Body::Derived(_));
        let node = self.nodes.push(Node {
            body,
            watched: false,
            standing: if derived { Standing::Stale } else { Standing::Fresh },
            settles: false,
            has_memory: derived && name.is_some(),
            writers: 0,
            resource: None,
            queued: false,
            waiters: Vec::new(),
            dependents: Vec::new(),
            inputs: Vec::new(),
            last_reads: Vec::new(),
        });
        if name.is_some() {
            self.always_settle(node);
        }
        self.names.push(name.filter(|name| name != BRIEF_MEMORY));
        // This finds its inputs, which evaluating without recursion relies on.
        if derived {
            self.refresh(node);
        }
        node
    }

    /// Has the node settled at the end of this instant, and of each in which it changes.
    pub(super) fn always_settle(&mut self, node: NodeIndex) {
        let entry = &mut self.nodes[node];
        entry.settles = true;
        if !mem::replace(&mut entry.queued, true) {
            self.changed.push(node);
        }
    }

    #[inline]
    pub(super) fn slot(&mut self, cell: NodeIndex) -> &mut dyn Slot {
        match &mut self.nodes[cell].body {
            Body::Cell(slot) => &mut **slot,
            Body::Derived(_) => unreachable!("only cells follow topics"),
        }
    }

    /// The value as the running branch sees it.
    #[inline(always)]
    pub(super) fn value(&mut self, node: NodeIndex) -> &dyn AnyValue {
        if self.nodes[node].standing != Standing::Fresh {
            self.refresh(node);
        }
        match &mut self.nodes[node].body {
            Body::Cell(slot) => {
                slot.read(self.now).unwrap_or_else(|failure| Halt::effect(node, &failure).raise())
            }
            Body::Derived(derivation) => {
                derivation.as_ref().expect("a resource cannot read itself").value()
            }
        }
    }

    /// Gives a cell an event from the branch at `depth`, and says whether it is that branch's first.
    #[inline(always)]
    pub(super) fn emit(
        &mut self,
        cell: NodeIndex,
        event: &dyn Any,
        depth: u32,
    ) -> Result<bool, Failure> {
        let now = self.now;
        self.touch(cell);
        self.slot(cell).emit(event, depth, now)
    }

    /// See [`Slot::close`]. What was worked out within the branch no longer holds.
    #[inline(always)]
    pub(super) fn close(&mut self, cell: NodeIndex, depth: u32) -> bool {
        if self.nodes[cell].watched {
            self.spread(cell);
        }
        self.slot(cell).close(depth)
    }

    /// Marks all that was worked out from a cell whose value has changed.
    #[inline]
    pub(super) fn touch(&mut self, node: NodeIndex) {
        let entry = &mut self.nodes[node];
        if entry.settles && !mem::replace(&mut entry.queued, true) {
            self.changed.push(node);
        }
        if entry.watched {
            self.spread(node);
        }
    }

    #[inline(never)]
    fn spread(&mut self, from: NodeIndex) {
        let (mut next, mut mark) = (Some(from), Standing::Stale);
        while let Some(node) = next {
            let entry = &mut self.nodes[node];
            entry.watched = false;
            if !entry.waiters.is_empty() {
                self.voided.append(&mut entry.waiters);
            }
            for index in 0..entry.dependents.len() {
                let dependent = self.nodes[node].dependents[index];
                let entry = &mut self.nodes[dependent];
                let earlier = entry.standing;
                entry.standing = earlier.max(mark);
                if earlier != Standing::Fresh {
                    continue;
                }
                if entry.settles && !mem::replace(&mut entry.queued, true) {
                    self.changed.push(dependent);
                }
                if entry.watched {
                    self.wave.push(dependent);
                }
            }
            (next, mark) = (self.wave.pop(), Standing::Doubtful);
        }
    }

    /// Has the cell's keyed waiters looked at after its next change.
    pub(super) fn watch_keys(&mut self, cell: NodeIndex) {
        let Node { watched, waiters, .. } = &mut self.nodes[cell];
        *watched = true;
        if !waiters.iter().any(|waiter| matches!(waiter, Waiter::Keyed(_))) {
            waiters.push(Waiter::Keyed(cell));
        }
    }

    /// Marks a node as changed though no effect has reached it.
    pub(super) fn invalidate(&mut self, node: NodeIndex) {
        let entry = &mut self.nodes[node];
        if matches!(entry.body, Body::Derived(_)) {
            entry.standing = Standing::Stale;
        }
        self.touch(node);
    }

    /// Drops all that was worked out or remembered, before states are restored.
    pub(super) fn forget(&mut self) {
        self.expiries = Timers::default();
        self.changed.clear();
        self.voided.clear();
        self.keyed.clear();
        self.contention = Contention::default();
        // A fault may have cut an evaluation short.
        self.reads.clear();
        self.keyed_reads.clear();
        self.depth = 0;
        for node in self.nodes.values_mut() {
            (node.watched, node.queued, node.writers) = (false, false, 0);
            node.waiters.clear();
            if let Body::Derived(Some(derivation)) = &mut node.body {
                node.standing = Standing::Stale;
                derivation.restore(None).expect("anything can be forgotten");
            }
        }
    }

    /// Learns again what depends on what and when each expires, once states are restored.
    pub(super) fn prime(&mut self) {
        for node in self.nodes.ids() {
            let entry = &self.nodes[node];
            let is_brief_memory = entry.has_memory && self.names[node].is_none();
            if matches!(entry.body, Body::Cell(_)) || is_brief_memory {
                self.settle(node);
            } else if entry.settles {
                self.value(node);
            }
        }
    }

    /// Has everything sampled and settled at the end of this instant, the first of a run.
    pub(super) fn open(&mut self) {
        for node in self.nodes.ids() {
            let entry = &self.nodes[node];
            if entry.has_memory {
                // What a new resource integrates must count from here, not from when it was primed.
                self.invalidate(node);
            } else if self.contention.pools.contains_key(&node) {
                // This has the waits of a saved state searched for a deadlock.
                self.touch(node);
            } else if entry.settles {
                self.always_settle(node);
            }
        }
    }

    /// Marks what expires now, and says whether any waiter cares.
    #[inline]
    pub(super) fn expire(&mut self) -> bool {
        let mut expired = mem::take(&mut self.expired);
        self.expiries.pop_all(self.now, &mut expired);
        expired.drain(..).for_each(|node| self.invalidate(node));
        self.expired = expired;
        !self.voided.is_empty()
    }

    #[inline]
    pub(super) fn next_changed(&mut self) -> Option<NodeIndex> {
        let node = self.changed.pop()?;
        self.nodes[node].queued = false;
        Some(node)
    }

    /// Commits a memory, or learns when a cell's new state expires, and gives the value.
    #[inline(always)]
    pub(super) fn settle(&mut self, node: NodeIndex) -> &dyn AnyValue {
        if self.nodes[node].standing != Standing::Fresh {
            self.refresh(node);
        }
        let entry = &mut self.nodes[node];
        match &mut entry.body {
            Body::Cell(slot) => {
                let (value, expiry) = slot.settled(self.now);
                self.expiries.set(node, expiry);
                value
            }
            Body::Derived(derivation) => {
                let derivation = derivation.as_mut().expect("nothing is being evaluated");
                if entry.has_memory {
                    derivation.settle();
                }
                derivation.value()
            }
        }
    }
}
