//! Works out derived values, and learns from their reads what depends on what.

use merlin_core::protocol::{Derivation, NodeId, Querier};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::{Body, Graph, Standing};
use crate::ids::NodeIndex;

/// Beyond this depth of derivations, inputs are brought up to date without recursion. That
/// also works out those that are no longer read, so it is far deeper than real models go.
const RECURSION_LIMIT: u32 = 256;

/// A derivation that has left its node, so that it can read the graph. It goes back even after a
/// fault, so that the engine can be restored.
struct Outing<'a> {
    graph: &'a mut Graph,
    node: NodeIndex,
    derivation: Option<Box<dyn Derivation>>,
}

impl Outing<'_> {
    #[inline(always)]
    fn evaluate(mut self) -> (Duration, bool) {
        self.derivation.as_mut().expect("a resource cannot read itself").evaluate(self.graph)
    }
}

impl Drop for Outing<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        std::mem::swap(self.graph.home(self.node), &mut self.derivation);
    }
}

impl Graph {
    /// Brings a node that is not fresh up to date.
    #[inline(never)]
    pub(super) fn refresh(&mut self, node: NodeIndex) {
        if self.depth >= RECURSION_LIMIT {
            return self.refresh_without_recursion(node);
        }
        if self.nodes[node].standing == Standing::Doubtful {
            self.resolve_doubt(node);
        }
        if self.nodes[node].standing == Standing::Stale {
            self.evaluate(node);
        }
    }

    /// Refreshes what the node last read, until one of those changes and so makes it stale. Up to
    /// there an evaluation would read the same, so an input that a choice guards stays guarded.
    #[inline(always)]
    fn resolve_doubt(&mut self, node: NodeIndex) {
        let mut place = 0;
        while let Some(&input) = self.nodes[node].last_reads.get(place) {
            let entry = &mut self.nodes[input];
            entry.watched = true;
            if entry.standing != Standing::Fresh {
                self.depth += 1;
                self.refresh(input);
                self.depth -= 1;
                if self.nodes[node].standing == Standing::Stale {
                    return;
                }
            }
            place += 1;
        }
        self.nodes[node].standing = Standing::Fresh;
    }

    #[cold]
    fn refresh_without_recursion(&mut self, node: NodeIndex) {
        let mut path = vec![(node, 0)];
        while let Some((node, next)) = path.last_mut() {
            match self.nodes[*node].inputs.get(*next) {
                Some(&input) => {
                    *next += 1;
                    if self.nodes[input].standing != Standing::Fresh {
                        path.push((input, 0));
                    }
                }
                None => {
                    self.evaluate(*node);
                    path.pop();
                }
            }
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, node: NodeIndex) {
        let (derivation, first_read) = (self.home(node).take(), self.reads.len());
        self.depth += 1;
        let (expiry, has_changed) = Outing { graph: self, node, derivation }.evaluate();
        self.depth -= 1;

        let entry = &mut self.nodes[node];
        entry.standing = Standing::Fresh;
        if !entry.last_reads.iter().eq(&self.reads[first_read..]) {
            self.learn_inputs(node, first_read);
        }
        self.reads.truncate(first_read);
        if has_changed {
            self.end_doubts_about(node);
        }
        self.expiries.set(node, expiry);
    }

    #[inline(always)]
    fn home(&mut self, node: NodeIndex) -> &mut Option<Box<dyn Derivation>> {
        match &mut self.nodes[node].body {
            Body::Derived(home) => home,
            Body::Cell(_) => unreachable!("cells are always fresh"),
        }
    }

    /// A dependent that is fresh no longer reads the node, so its change means nothing there.
    #[inline(always)]
    fn end_doubts_about(&mut self, node: NodeIndex) {
        for index in 0..self.nodes[node].dependents.len() {
            let dependent = self.nodes[node].dependents[index];
            let standing = &mut self.nodes[dependent].standing;
            if *standing == Standing::Doubtful {
                *standing = Standing::Stale;
            }
        }
    }

    #[inline(never)]
    fn learn_inputs(&mut self, node: NodeIndex, first_read: usize) {
        let (reads, entry) = (&self.reads[first_read..], &mut self.nodes[node]);
        reads.clone_into(&mut entry.last_reads);
        if entry.inputs.starts_with(reads) {
            return;
        }
        for &input in reads {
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
