//! Works out derived values, and learns from their reads what depends on what.

use std::panic::{self, AssertUnwindSafe};

use merlin_core::protocol::{NodeId, Querier};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::{Body, Graph};
use crate::ids::NodeIndex;

/// Beyond this depth of derivations, inputs are brought up to date without recursion. That
/// also works out those that are no longer read, so it is far deeper than real models go.
const RECURSION_LIMIT: u32 = 256;

impl Graph {
    #[inline(never)]
    pub(super) fn refresh(&mut self, node: NodeIndex) {
        if self.depth < RECURSION_LIMIT {
            return self.evaluate(node);
        }
        let mut path = vec![(node, 0)];
        while let Some((node, next)) = path.last_mut() {
            match self.nodes[*node].inputs.get(*next) {
                Some(&input) => {
                    *next += 1;
                    path.extend(self.nodes[input].stale.then_some((input, 0)));
                }
                None => {
                    self.evaluate(*node);
                    path.pop();
                }
            }
        }
    }

    fn evaluate(&mut self, node: NodeIndex) {
        let Body::Derived(home) = &mut self.nodes[node].body else {
            unreachable!("cells are never stale")
        };
        let mut derivation = home.take().expect("a resource cannot read itself");
        let first_read = self.reads.len();
        self.depth += 1;
        // The derivation goes back home even after a fault, so that the engine can be restored.
        let expiry = panic::catch_unwind(AssertUnwindSafe(|| derivation.evaluate(self)));
        self.depth -= 1;

        let entry = &mut self.nodes[node];
        entry.body = Body::Derived(Some(derivation));
        let expiry = expiry.unwrap_or_else(|payload| panic::resume_unwind(payload));
        entry.stale = false;
        if !entry.inputs.starts_with(&self.reads[first_read..]) {
            self.learn_inputs(node, first_read);
        }
        self.reads.truncate(first_read);
        self.expiries.set(node, expiry.unwrap_or(Duration::MAX));
    }

    fn learn_inputs(&mut self, node: NodeIndex, first_read: usize) {
        for &input in &self.reads[first_read..] {
            if self.edges.insert((node, input)) {
                self.nodes[node].inputs.push(input);
                self.nodes[input].dependents.push(node);
            }
        }
    }
}

/// Resources and conditions read through this, which notes what they depend on.
impl Querier for Graph {
    #[inline]
    fn now(&mut self) -> Duration {
        self.now
    }

    fn get(&mut self, node: NodeId) -> &dyn AnyValue {
        let node = self.index_of(node);
        self.reads.push(node);
        self.nodes[node].watched = true;
        self.value(node)
    }

    fn get_for_key(&mut self, node: NodeId, key: u64) -> &dyn AnyValue {
        let cell = self.index_of(node);
        if self.depth > 0 || matches!(self.nodes[cell].body, Body::Derived(_)) {
            return self.get(node);
        }
        self.keyed_reads.push((cell, key));
        self.value(cell)
    }
}
