//! Goals take turns by priority, until none can add anything.

use super::Solver;
use crate::brief::{Node, NodeKind};
use crate::goal::Demand;
use crate::needs::Need;
use crate::obstacle::Attempt;

/// Goals that keep making needs for each other are stopped after this many rounds.
const MOST_ROUNDS: usize = 100;

impl Solver {
    pub(crate) fn take_turns(&mut self) {
        let entries = self.brief.entries.clone();
        // For each goal, the plan on which another turn would do nothing.
        let mut settled = vec![None; entries.len()];
        for _ in 0..MOST_ROUNDS {
            let before = self.bench.mark();
            for (entry, settled) in entries.iter().zip(&mut settled) {
                let mark = self.bench.mark();
                if *settled != Some(mark) {
                    self.pursue(&entry.node);
                    // A function starts from the plan without its own directives.
                    let is_function =
                        entry.node.leaves.clone().all(|it| self.brief.is_function(it));
                    *settled = Some(if is_function { self.bench.mark() } else { mark });
                }
            }
            if self.bench.mark() == before || self.is_canceled() {
                return;
            }
        }
        (0..self.records.len()).for_each(|leaf| self.judge_function(leaf));
        self.notes.push(format!(
            "The goals were still making needs for each other after {MOST_ROUNDS} rounds, and were stopped."
        ));
    }

    fn is_satisfied(&self, node: &Node) -> bool {
        node.is_satisfied(&|leaf| self.is_met(leaf))
    }

    fn pursue(&mut self, node: &Node) {
        let (mark, standing) = (self.bench.mark(), self.standing.clone());
        self.pursue_parts(node);
        if !node.is_all_or_nothing {
            return;
        }
        // It must also meet the needs that its own placements make.
        let mut before = mark;
        for _ in 0..MOST_ROUNDS {
            if self.is_satisfied(node) || self.bench.mark() == before {
                break;
            }
            before = self.bench.mark();
            let first_attempts =
                Vec::from_iter(node.leaves.clone().map(|it| self.records[it].attempts.clone()));
            self.pursue_parts(node);
            for (leaf, attempts) in node.leaves.clone().zip(first_attempts) {
                self.records[leaf].attempts.extend(attempts);
            }
        }
        if !self.is_satisfied(node) {
            self.bench.back_to(mark);
            self.standing = standing;
            for record in &mut self.records[node.leaves.clone()] {
                (record.was_taken_back, record.has_competed) = (true, false);
                record.verdict = record.verdict.and(Some(false));
            }
        }
    }

    fn pursue_parts(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Leaf => self.take_turn(node.leaves.start),
            NodeKind::AllOf(parts) => {
                for part in parts {
                    self.pursue(part);
                    if node.is_all_or_nothing && !self.is_satisfied(part) {
                        break;
                    }
                }
            }
            NodeKind::AnyOf(parts) => {
                let has_placed = |part: &Node| {
                    self.bench.placed.values().any(|it| part.leaves.contains(&it.leaf))
                };
                let taken =
                    parts.iter().position(|part| self.is_satisfied(part) && has_placed(part));
                for part in &parts[taken.unwrap_or(0)..] {
                    self.pursue(part);
                    if self.is_satisfied(part) {
                        break;
                    }
                }
            }
        }
    }

    /// Makes this the leaf whose turn it is.
    pub(super) fn begin_turn(&mut self, leaf: usize) {
        let mut binding = Vec::new();
        for entry in &self.brief.entries {
            entry.node.binding(&|leaf| self.is_met(leaf), &mut binding);
        }
        binding.retain(|earlier| *earlier < leaf);
        (self.current, self.protected) = (leaf, binding);
        self.margins = self.usual_margins();
    }

    fn take_turn(&mut self, leaf: usize) {
        if self.is_canceled() {
            return;
        }
        self.begin_turn(leaf);
        self.records[leaf].was_taken_back = false;
        match self.brief.leaves[leaf].goal.demand {
            Demand::Function(place) => return self.call(leaf, place),
            Demand::List { effort: Some(effort), .. } if !self.records[leaf].has_competed => {
                self.records[leaf].has_competed = true;
                self.compete(leaf, effort);
            }
            _ => {}
        }
        let mark = Some(self.bench.mark());
        if self.records[leaf].idle_at != mark {
            self.records[leaf].attempts =
                self.fill(leaf).map(|(need, why)| (need.key(), why)).collect();
            self.records[leaf].idle_at = mark.filter(|mark| *mark == self.bench.mark());
        }
    }

    /// Meets what it can of a leaf's needs, and gives the rest with what blocked them.
    pub(super) fn fill(
        &mut self,
        leaf: usize,
    ) -> impl Iterator<Item = (Need, Vec<Attempt>)> + use<> {
        self.meet(leaf, self.standing.unmet(leaf).cloned().collect()).into_iter()
    }

    /// The same for only some needs, in this order.
    pub(super) fn meet(&mut self, leaf: usize, needs: Vec<Need>) -> Vec<(Need, Vec<Attempt>)> {
        let mark = self.bench.mark();
        let outcome = self.sweep(leaf, needs.clone(), true).map_err(|trouble| trouble.obstacle);
        let outcome = outcome.and_then(|failures| match self.bench.mark() == mark {
            true => Ok(failures),
            false => self.commit().map(|()| failures),
        });
        outcome.unwrap_or_else(|obstacle| {
            self.bench.back_to(mark);
            let blocked = |need: Need| {
                let attempt = Attempt::untried(need.time, obstacle.clone());
                (need, vec![attempt])
            };
            needs.into_iter().map(blocked).collect()
        })
    }
}
