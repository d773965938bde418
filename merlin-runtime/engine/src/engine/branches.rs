//! Keeps the tasks of a round from seeing each other.
//!
//! A task that does `a; spawn X; b; spawn Y; c` has the effect `a; (X | b; (Y | c))`. Each spawn
//! opens a branch for the rest of the parent. The children then run last first, so that closing
//! branches uncovers just what each child should see: `a; b` for `Y`, and then `a` for `X`.

use merlin_core::activity::Failure;

use super::graph::Graph;
use crate::ids::NodeIndex;

struct Branch {
    /// Where its cells start in `Branches::touched`.
    first_touched: usize,
    /// Whether a child that has closed had any effect.
    has_children: bool,
}

pub(super) struct Branches {
    /// The open branches. The first is the state itself.
    open: Vec<Branch>,
    /// The cells that each open branch, or a closed child of it, has touched.
    touched: Vec<NodeIndex>,
}

impl Default for Branches {
    fn default() -> Self {
        Self { open: vec![Branch { first_touched: 0, has_children: false }], touched: Vec::new() }
    }
}

impl Branches {
    #[inline]
    pub(super) fn depth(&self) -> u32 {
        self.open.len() as u32 - 1
    }

    #[inline]
    pub(super) fn open(&mut self) {
        self.open.push(Branch { first_touched: self.touched.len(), has_children: false });
    }

    /// Notes the deepest branch's first effect on a cell.
    #[inline]
    pub(super) fn touch(&mut self, cell: NodeIndex) {
        self.touched.push(cell);
    }

    /// Prepares for a child that was spawned at `depth`.
    pub(super) fn resume_at(&mut self, depth: u32, graph: &mut Graph) {
        self.close_to(depth, graph);
        // With nothing to be concurrent with, `a; (X | nothing)` is `a; X`, and needs no branch.
        if self.open[depth as usize].has_children {
            self.open();
        }
    }

    #[inline]
    pub(super) fn close_to(&mut self, depth: u32, graph: &mut Graph) {
        while self.depth() > depth {
            self.close(graph);
        }
    }

    pub(super) fn close(&mut self, graph: &mut Graph) {
        let depth = self.depth();
        let first = self.open.pop().expect("a branch is open").first_touched;
        self.open[depth as usize - 1].has_children |= first < self.touched.len();
        let mut kept = first;
        for index in first..self.touched.len() {
            let cell = self.touched[index];
            if graph.close(cell, depth) {
                self.touched[kept] = cell;
                kept += 1;
            }
        }
        self.touched.truncate(kept);
    }

    /// Whether the round has had effects that were not made in place.
    #[inline]
    pub(super) fn has_effects(&self) -> bool {
        !self.touched.is_empty()
    }

    /// Applies the round's merged effects, and gives the cells that refuse theirs.
    #[inline]
    pub(super) fn commit(&mut self, graph: &mut Graph) -> Vec<(NodeIndex, Failure)> {
        let mut refusals = Vec::new();
        self.open[0].has_children = false;
        let now = graph.now;
        for cell in self.touched.drain(..) {
            if let Err(failure) = graph.slot(cell).commit(now) {
                refusals.push((cell, failure));
            }
            graph.nodes[cell].writers = 0;
            graph.touch(cell);
        }
        refusals
    }
}
