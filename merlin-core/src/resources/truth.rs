//! A condition as an input of a derived resource.

use crate::actions::{Recollection, recalled_by};
use crate::builder;
use crate::node::Node;
use crate::protocol::{
    BRIEF_MEMORY, Condition, Derived, Expiring, NodeId, Querier, Resource, Window, holds,
};
use crate::time::Duration;

/// The next instant.
#[inline]
pub(super) fn after(time: Duration) -> Duration {
    time.saturating_add(Duration::MICROSECOND)
}

/// Follows a condition for the whole run.
pub(super) struct Truth<C> {
    condition: C,
    /// Only a condition that recalls anything has one.
    recollection: Option<Node<Recollection>>,
}

impl<C: Condition> Truth<C> {
    #[track_caller]
    pub(super) fn of(condition: C) -> Self {
        let nodes = recalled_by(&condition);
        let recollection = if nodes.is_empty() { None } else { Some(recollect(nodes)) };
        Self { condition, recollection }
    }

    /// Whether the condition holds now, and when that next changes.
    pub(super) fn query(&self, query: &mut dyn Querier) -> (bool, Option<Duration>) {
        let holds = match self.recollection {
            Some(node) => holds(&self.condition, &mut node.query(query).clone().lend(query)),
            None => holds(&self.condition, query),
        };
        let later = Window { from: after(query.now()), until: Duration::MAX };
        (holds, self.condition.next(query, !holds, later))
    }
}

/// Adds a memory, which sees every change of the nodes even while nobody reads the condition.
#[track_caller]
fn recollect(nodes: Vec<NodeId>) -> Node<Recollection> {
    let memory = Derived::boxed(Recollector { nodes }, |recollection| recollection);
    Node::new(builder::with(|building| {
        building.initializer.derive(Some(BRIEF_MEMORY.into()), memory)
    }))
}

struct Recollector {
    nodes: Vec<NodeId>,
}

impl Resource for Recollector {
    type Dynamics = Recollection;

    fn dynamics(
        &self,
        query: &mut dyn Querier,
        settled: Option<&Recollection>,
    ) -> Expiring<Recollection> {
        let mut recollection = settled.cloned().unwrap_or_default();
        recollection.look(&self.nodes, query);
        Expiring { value: recollection, expiry: None }
    }
}
