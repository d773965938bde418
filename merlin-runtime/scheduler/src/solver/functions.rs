//! The turn of a goal that is a function in the mission's crate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use merlin_core::protocol::panic_message;
use merlin_core::time::Duration;
use merlin_simulation::plan::{Anchor, Directive};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use crate::brief::Leaf;
use crate::goal::{Demand, Goal};
use crate::obstacle::{Attempt, Obstacle, ObstacleKind};
use crate::standing::Standing;
use crate::stretch::Stretch;
use crate::unmet::Unmet;

/// It edits the plan for the leaf that it is given, and may say whether it is satisfied.
pub(crate) type Function = Box<dyn Fn(&mut Solver, usize) -> Result<Option<bool>, Obstacle>>;

impl Solver {
    /// Has a function do its work afresh. The plan changes only if that differs, and is no worse.
    pub(super) fn call(&mut self, leaf: usize, place: usize) {
        let (mark, standing, had) = (self.bench.mark(), self.standing.clone(), self.output(leaf));
        if self.withdraw(&self.bench.ids_of(leaf)).is_err() {
            // What later goals have placed cannot run without these, so they stay.
            self.bench.back_to(mark);
            self.standing = standing;
            return;
        }
        self.records[leaf].unmet.clear();
        let (functions, leaves) = (self.functions.clone(), self.brief.leaves.len());
        let outcome = catch_unwind(AssertUnwindSafe(|| functions[place](self, leaf)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let text = panic_message(&*panic);
            Err(ObstacleKind::Fault
                .because(format!("the goal panicked: {}", text.unwrap_or_default())))
        });
        self.brief.leaves.truncate(leaves);
        self.standing = standing.clone();
        self.begin_turn(leaf);

        let is_new = self.output(leaf) != had;
        let outcome = outcome.and_then(|verdict| {
            if is_new { self.accept(leaf, &standing) } else { Ok(()) }.map(|()| verdict)
        });
        if !is_new || outcome.is_err() {
            self.bench.back_to(mark);
            self.standing = standing;
        }
        let (run, record) = (self.brief.frame.run, &mut self.records[leaf]);
        record.verdict = Some(match outcome {
            Ok(verdict) => verdict.unwrap_or(record.unmet.is_empty()),
            Err(obstacle) => {
                let attempts = vec![Attempt::untried(run, obstacle)];
                record.unmet = vec![Unmet {
                    need: "its edits to be accepted".into(),
                    time: run.range(),
                    attempts,
                }];
                false
            }
        });
    }

    /// Judges a function without changing the plan. It is satisfied only if it would change nothing.
    pub(crate) fn judge_function(&mut self, leaf: usize) {
        let Demand::Function(place) = self.brief.leaves[leaf].goal.demand else { return };
        let (mark, standing) = (self.bench.mark(), self.standing.clone());
        self.begin_turn(leaf);
        self.call(leaf, place);
        if self.bench.mark() != mark {
            self.bench.back_to(mark);
            self.standing = standing;
            let (time, record) = (self.brief.frame.run.range(), &mut self.records[leaf]);
            record.verdict = Some(false);
            record.unmet = vec![Unmet {
                need: "other directives than it has".into(),
                time,
                attempts: Vec::new(),
            }];
        }
    }

    /// Reviews a function's edits so far, and has later ones compared with the plan that they give.
    pub(crate) fn settle(&mut self, leaf: usize) -> Result<(), Obstacle> {
        self.review(Stretch::ALWAYS, &[], leaf).map_err(|trouble| trouble.obstacle)?;
        self.commit()
    }

    /// Gives a stock goal one turn on behalf of a function, and says whether it is satisfied.
    pub(crate) fn pursue_for(&mut self, owner: usize, goal: Goal) -> Result<bool, Obstacle> {
        self.settle(owner)?;
        let (leaf, goal) = (self.brief.leaves.len(), Rc::new(goal));
        let entry = self.brief.leaves[owner].entry;
        self.brief.leaves.push(Leaf { goal: goal.clone(), entry, owner });
        let outcome = self.commit().map(|()| {
            if let Demand::List { effort: Some(effort), .. } = goal.demand {
                self.compete(leaf, effort);
            }
            let mut blocked: FxHashMap<_, _> =
                self.fill(leaf).map(|(need, why)| (need.key(), why)).collect();
            let unmet = self.standing.unmet(leaf).map(|need| {
                Unmet::new(
                    need,
                    &goal,
                    &self.brief.frame,
                    blocked.remove(&need.key()).unwrap_or_default(),
                )
            });
            self.records[owner].unmet.extend(unmet);
            self.standing.unmet(leaf).next().is_none()
        });
        self.brief.leaves.pop();
        outcome
    }

    /// Takes directives out. Those that are anchored to them keep their times.
    pub(crate) fn take_out(&mut self, ids: &[i64]) -> Result<(), Obstacle> {
        let gone = FxHashSet::from_iter(ids.iter().copied());
        let follows =
            |it: &&Directive| it.anchor.directive().is_some_and(|anchor| gone.contains(&anchor));
        let followers = Vec::from_iter(
            self.bench.session.plan().directives.iter().filter(follows).map(|it| it.id),
        );
        if !followers.is_empty() {
            let (results, plan_start) =
                (self.bench.session.results()?, self.brief.frame.plan_start);
            let start = |id| {
                results.span_of_directive(id).map_or(Duration::ZERO, |it| it.start() - plan_start)
            };
            for (id, offset) in Vec::from_iter(followers.into_iter().map(|id| (id, start(id)))) {
                self.bench.change(id, |it| (it.anchor, it.offset) = (Anchor::PlanStart, offset))?;
            }
        }
        Ok(ids.iter().try_for_each(|id| self.bench.remove(*id))?)
    }

    fn withdraw(&mut self, ids: &[i64]) -> Result<(), Obstacle> {
        if ids.is_empty() {
            return Ok(());
        }
        self.take_out(ids)?;
        self.commit()
    }

    /// Reviews a function's new output, without what other goals had placed for the old.
    fn accept(&mut self, leaf: usize, before: &Standing) -> Result<(), Obstacle> {
        let after = Standing::of(self.bench.session.results()?, &self.brief, &self.bench.placed);
        let servers = |standing: &Standing| {
            let follows_sources =
                |it: &usize| matches!(self.brief.leaves[*it].goal.demand, Demand::Each { .. });
            let needs = (0..self.records.len()).filter(follows_sources).flat_map(|it| {
                standing.needs[it]
                    .iter()
                    .flat_map(move |need| need.servers.iter().map(move |id| (*id, it)))
            });
            let own = needs
                .filter(|(id, it)| self.bench.placed.get(id).is_some_and(|own| own.leaf == *it));
            FxHashSet::from_iter(own.map(|(id, _)| id))
        };
        let mut orphans = Vec::from_iter(servers(before).difference(&servers(&after)).copied());
        orphans.sort_unstable();
        self.take_out(&orphans)?;
        self.settle(leaf)
    }

    /// A leaf's directives, without their ids.
    fn output(&self, leaf: usize) -> Vec<(Duration, String, String)> {
        let directives =
            self.bench.ids_of(leaf).into_iter().filter_map(|id| self.bench.session.directive(id));
        let mut output = Vec::from_iter(
            directives.map(|it| (it.offset, it.activity_type.clone(), it.arguments.to_string())),
        );
        output.sort_unstable();
        output
    }
}
