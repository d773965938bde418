//! A model's cells and derived resources, and who read which.
//!
//! A change is pushed forward only as a mark. Values are pulled when someone asks, so each derived
//! resource is worked out at most once per change.

mod evaluation;

use std::any::Any;
use std::mem;

use merlin_core::activity::Failure;
use merlin_core::protocol::{BRIEF_MEMORY, Derivation, RunId, Slot};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::Halt;
use super::contention::Contention;
use super::timers::Timers;

pub(super) enum Body {
    Cell(Box<dyn Slot>),
    /// Empty while it is being evaluated.
    Derived(Option<Box<dyn Derivation>>),
}

/// A task that waits on a condition, and which evaluation of that condition this is.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub(super) task: u32,
    pub(super) ticket: u64,
}

impl Waiter {
    /// The ticket of the entry that stands on a cell for all its keyed waiters. It holds the cell
    /// in place of a task.
    pub(super) const KEYED: u64 = u64::MAX;
}

pub(super) struct Node {
    pub(super) body: Body,
    /// Whether a resource or a condition may hold something that it read here since the last change.
    watched: bool,
    /// Whether a derived value must be worked out again.
    stale: bool,
    /// Whether the end of an instant concerns it: it is a cell, is recorded or has memory.
    pub(super) settles: bool,
    pub(super) has_memory: bool,
    /// How many of this round's writers have been noted, for a conflict to name.
    pub(super) writers: u8,
    /// A resource that records it. That one knows the next.
    pub(super) resource: Option<u32>,
    /// Whether it is in `Graph::changed`.
    queued: bool,
    pub(super) waiters: Vec<Waiter>,
    dependents: Vec<u32>,
    /// All that it has ever read, in the order first read.
    pub(super) inputs: Vec<u32>,
}

pub(super) struct Graph {
    pub(super) run: RunId,
    pub(super) now: Duration,
    pub(super) nodes: Vec<Node>,
    /// The stable name of each cell and memory, by node. A brief memory has none.
    pub(super) names: Vec<Option<String>>,
    pub(super) expiries: Timers,
    /// Waiters whose predictions no longer hold.
    pub(super) voided: Vec<Waiter>,
    /// Waiters that need not be asked again until a cell lists their key, by cell and key.
    pub(super) keyed: FxHashMap<(u32, u64), Vec<Waiter>>,
    /// The cells and keys that the condition being asked has read.
    pub(super) keyed_reads: Vec<(u32, u64)>,
    /// Those of the keyed waiters that wait for pools.
    pub(super) contention: Contention,
    /// What the evaluations under way have read, innermost last.
    pub(super) reads: Vec<u32>,
    /// Nodes to settle when the instant is over.
    changed: Vec<u32>,
    /// Each pair of a derived node and an input of it.
    edges: FxHashSet<(u32, u32)>,
    wave: Vec<u32>,
    expired: Vec<u32>,
    depth: u32,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            run: RunId::unique(),
            now: Duration::ZERO,
            nodes: Vec::new(),
            names: Vec::new(),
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
    pub(super) fn add(&mut self, name: Option<String>, body: Body) -> u32 {
        let (node, derived) = (self.nodes.len() as u32, matches!(body, Body::Derived(_)));
        self.nodes.push(Node {
            body,
            watched: false,
            stale: derived,
            settles: false,
            has_memory: derived && name.is_some(),
            writers: 0,
            resource: None,
            queued: false,
            waiters: Vec::new(),
            dependents: Vec::new(),
            inputs: Vec::new(),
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
    pub(super) fn always_settle(&mut self, node: u32) {
        let entry = &mut self.nodes[node as usize];
        entry.settles = true;
        if !mem::replace(&mut entry.queued, true) {
            self.changed.push(node);
        }
    }

    #[inline]
    pub(super) fn slot(&mut self, cell: u32) -> &mut dyn Slot {
        match &mut self.nodes[cell as usize].body {
            Body::Cell(slot) => &mut **slot,
            Body::Derived(_) => unreachable!("only cells follow topics"),
        }
    }

    /// The value as the running branch sees it.
    #[inline(always)]
    pub(super) fn value(&mut self, node: u32) -> &dyn AnyValue {
        if self.nodes[node as usize].stale {
            self.refresh(node);
        }
        match &mut self.nodes[node as usize].body {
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
    pub(super) fn emit(&mut self, cell: u32, event: &dyn Any, depth: u32) -> Result<bool, Failure> {
        let now = self.now;
        self.touch(cell);
        self.slot(cell).emit(event, depth, now)
    }

    /// See [`Slot::close`]. What was worked out within the branch no longer holds.
    #[inline(always)]
    pub(super) fn close(&mut self, cell: u32, depth: u32) -> bool {
        if self.nodes[cell as usize].watched {
            self.spread(cell);
        }
        self.slot(cell).close(depth)
    }

    /// Marks all that was worked out from a cell whose value has changed.
    #[inline]
    pub(super) fn touch(&mut self, node: u32) {
        let entry = &mut self.nodes[node as usize];
        if entry.settles && !mem::replace(&mut entry.queued, true) {
            self.changed.push(node);
        }
        if entry.watched {
            self.spread(node);
        }
    }

    #[inline(never)]
    fn spread(&mut self, from: u32) {
        self.wave.push(from);
        while let Some(node) = self.wave.pop() {
            let entry = &mut self.nodes[node as usize];
            entry.watched = false;
            self.voided.append(&mut entry.waiters);
            for index in 0..entry.dependents.len() {
                let dependent = self.nodes[node as usize].dependents[index];
                let entry = &mut self.nodes[dependent as usize];
                if mem::replace(&mut entry.stale, true) {
                    continue;
                }
                if entry.settles && !mem::replace(&mut entry.queued, true) {
                    self.changed.push(dependent);
                }
                if entry.watched {
                    self.wave.push(dependent);
                }
            }
        }
    }

    /// Has the cell's keyed waiters looked at after its next change.
    pub(super) fn watch_keys(&mut self, cell: u32) {
        let Node { watched, waiters, .. } = &mut self.nodes[cell as usize];
        *watched = true;
        if waiters.iter().all(|waiter| waiter.ticket != Waiter::KEYED) {
            waiters.push(Waiter { task: cell, ticket: Waiter::KEYED });
        }
    }

    /// Marks a node as changed though no effect has reached it.
    pub(super) fn invalidate(&mut self, node: u32) {
        let entry = &mut self.nodes[node as usize];
        entry.stale = matches!(entry.body, Body::Derived(_));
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
        for node in &mut self.nodes {
            (node.watched, node.queued, node.writers) = (false, false, 0);
            node.waiters.clear();
            if let Body::Derived(Some(derivation)) = &mut node.body {
                node.stale = true;
                derivation.restore(None).expect("anything can be forgotten");
            }
        }
    }

    /// Learns again what depends on what and when each expires, once states are restored.
    pub(super) fn prime(&mut self) {
        for node in 0..self.nodes.len() as u32 {
            let entry = &self.nodes[node as usize];
            let is_brief_memory = entry.has_memory && self.names[node as usize].is_none();
            if matches!(entry.body, Body::Cell(_)) || is_brief_memory {
                self.settle(node);
            } else if entry.settles {
                self.value(node);
            }
        }
    }

    /// Has everything sampled and settled at the end of this instant, the first of a run.
    pub(super) fn open(&mut self) {
        for node in 0..self.nodes.len() as u32 {
            let entry = &self.nodes[node as usize];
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
    pub(super) fn next_changed(&mut self) -> Option<u32> {
        self.changed.pop().inspect(|node| self.nodes[*node as usize].queued = false)
    }

    /// Commits a memory, or learns when a cell's new state expires, and gives the value.
    #[inline(always)]
    pub(super) fn settle(&mut self, node: u32) -> &dyn AnyValue {
        if self.nodes[node as usize].stale {
            self.refresh(node);
        }
        let entry = &mut self.nodes[node as usize];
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
