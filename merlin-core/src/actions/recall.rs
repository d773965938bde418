//! Remembers values for a microsecond, so that a condition can tell a movement from a jump.

use std::cell::RefCell;

use crate::protocol::{Condition, NodeId, Querier, Window};
use crate::time::Duration;
use crate::value::{AnyValue, DecodeError, Encoder, Schema, Value, ValueMapper};

/// The nodes that a condition [recalls](Condition::recalls).
#[inline]
pub(crate) fn recalled_by(condition: &impl Condition) -> Vec<NodeId> {
    let mut nodes = Vec::new();
    condition.recalls(&mut |node| nodes.push(node));
    nodes
}

/// What some nodes held when they were last looked at, and before that instant.
#[derive(Clone, Default)]
pub(crate) struct Recollection {
    looked_at: Duration,
    latest: Vec<Held>,
    /// This is empty during the instant of the first look.
    earlier: Vec<Held>,
}

struct Held {
    node: NodeId,
    value: Box<dyn AnyValue>,
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self { node: self.node, value: self.value.clone_any() }
    }
}

impl Recollection {
    /// Looks at the nodes. The owner must do so again whenever one of them changes.
    pub(crate) fn look(&mut self, nodes: &[NodeId], query: &mut dyn Querier) {
        let now = query.now();
        if now > self.looked_at {
            std::mem::swap(&mut self.earlier, &mut self.latest);
        }
        self.looked_at = now;
        self.latest.clear();
        for &node in nodes {
            self.latest.push(Held { node, value: query.get(node).clone_any() });
        }
    }

    /// Adds this recollection to what `query` knows.
    pub(crate) fn lend<'a>(&'a self, query: &'a mut dyn Querier) -> impl Querier {
        let earlier = if query.now() > self.looked_at { &self.latest } else { &self.earlier };
        Recalling { query, earlier }
    }
}

/// No file holds a recollection, so it is written as nothing. See
/// [`BRIEF_MEMORY`](crate::protocol::BRIEF_MEMORY).
impl ValueMapper for Recollection {
    fn schema() -> Schema {
        <()>::schema()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        ().encode(out);
    }

    fn decode(_: &Value) -> Result<Self, DecodeError> {
        Ok(Self::default())
    }
}

struct Recalling<'a> {
    query: &'a mut dyn Querier,
    earlier: &'a [Held],
}

impl Querier for Recalling<'_> {
    fn now(&mut self) -> Duration {
        self.query.now()
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        self.query.get(node)
    }

    fn earlier(&mut self, node: NodeId) -> Option<&dyn AnyValue> {
        let held = self.earlier.iter().find(|held| held.node == node)?;
        Some(&*held.value)
    }
}

/// A condition during one wait, which remembers nothing from before the wait began.
pub(crate) struct Watched<C> {
    condition: C,
    nodes: Vec<NodeId>,
    recollection: RefCell<Recollection>,
}

impl<C: Condition> Watched<C> {
    pub(crate) fn new(condition: C) -> Self {
        Self { nodes: recalled_by(&condition), condition, recollection: RefCell::default() }
    }
}

impl<C: Condition> Condition for Watched<C> {
    fn next(&self, query: &mut dyn Querier, wanted: bool, window: Window) -> Option<Duration> {
        if self.nodes.is_empty() {
            return self.condition.next(query, wanted, window);
        }
        let mut recollection = self.recollection.borrow_mut();
        recollection.look(&self.nodes, query);
        self.condition.next(&mut recollection.lend(query), wanted, window)
    }
}
