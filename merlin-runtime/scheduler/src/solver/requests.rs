//! Chooses among more requests than fit.
//!
//! The model is known only through simulation. Each request is first tried alone, to learn when it
//! can run and what it uses up of the quantities that the rules limit. A [search](beam) over that
//! [ledger] proposes a selection, which is then placed and reviewed like any other. What the
//! simulation shows corrects the ledger for the next proposal.

mod beam;
mod ledger;
mod survey;

use std::rc::Rc;

use merlin_core::random::generator::mix_name;
use merlin_core::time::Duration;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use crate::goal::{Demand, Timing};
use crate::needs::{Need, Want};
use crate::stretch::Stretch;

/// How many proposals are made while the ledger is still being corrected.
const PROPOSALS: usize = 3;

/// A greedy pass takes the requests in this many classes, from the most valuable for their length.
const CLASSES: usize = 6;

/// The item and the start of each request that is placed, in order of time.
type Selection = Vec<(usize, Duration)>;

impl Solver {
    /// Leaves the most valuable selection that it can find in the plan.
    pub(super) fn compete(&mut self, leaf: usize, effort: f64) {
        let needs = Vec::from_iter(self.standing.unmet(leaf).cloned());
        let mut survey = self.survey(leaf, &needs);
        let seed = mix_name(self.options.seed.unwrap_or(0), self.brief.name_of(leaf));
        let (mark, standing, mut best) =
            (self.bench.mark(), self.standing.clone(), None::<(f64, Selection)>);
        // Each candidate is taken back, and gets the same allowance as the first.
        let spent = self.record().spent;
        let mut weigh = |solver: &mut Self, wins_ties: bool| {
            let (value, selection) = (solver.value(leaf), solver.selection(leaf));
            if best.as_ref().is_none_or(|(most, _)| value > *most || (wins_ties && value == *most))
            {
                best = Some((value, selection));
            }
            solver.bench.back_to(mark);
            (solver.standing, solver.record().spent) = (standing.clone(), spent);
            best.clone().unwrap_or_default().1
        };

        let mut selection = Selection::new();
        for round in 0..PROPOSALS {
            let proposal = beam::search(
                &survey.ledger,
                &survey.candidates,
                effort,
                seed + round as u64,
                &self.options,
            );
            let is_whole = self.realize(leaf, &needs, &proposal);
            let is_exact =
                !self.correct(leaf, &mut survey.ledger) && is_whole && survey.explains_all;
            if !is_exact {
                self.fill(leaf).for_each(drop);
                self.correct(leaf, &mut survey.ledger);
            }
            selection = weigh(self, false);
            if is_exact || self.is_canceled() {
                break;
            }
            if round == 0 {
                self.be_greedy(leaf, &needs, &survey.candidates);
                self.correct(leaf, &mut survey.ledger);
                selection = weigh(self, false);
            }
        }
        // A planner would rather keep the earlier choice than change it for no gain.
        let earlier = self.earlier.remove(&leaf).unwrap_or_default();
        let known = FxHashSet::from_iter(earlier.iter());
        if !earlier.is_empty() && !selection.iter().all(|it| known.contains(it)) {
            self.realize(leaf, &needs, &earlier);
            selection = weigh(self, true);
        }
        // What has been found is placed even if the search was cut short.
        let cancel = std::mem::take(&mut self.options.cancel);
        self.realize(leaf, &needs, &selection);
        self.options.cancel = cancel;
    }

    /// Places a selection, each at its start or as soon after as it passes. Says whether all did.
    fn realize(&mut self, leaf: usize, needs: &[Need], selection: &Selection) -> bool {
        let by_item = FxHashMap::from_iter(needs.iter().map(|need| (need.item, need)));
        let narrowed = selection.iter().filter_map(|(item, start)| {
            let need = *by_item.get(item)?;
            let Want::One { chances, .. } = need.want.as_deref()? else { return None };
            let later = |it: &Timing| Timing { within: it.within.not_before(*start), ..*it };
            let want = Want::One { chances: chances.iter().map(later).collect(), cause: None };
            Some(Need { want: Some(Rc::new(want)), ..need.clone() })
        });
        self.meet(leaf, narrowed.collect()).is_empty()
    }

    /// This needs no ledger, and so serves where the rules are of a kind that it cannot follow.
    fn be_greedy(&mut self, leaf: usize, needs: &[Need], candidates: &[beam::Candidate]) {
        let mut ranked = Vec::from_iter(candidates);
        let worth = |it: &beam::Candidate| it.value / it.length.as_secs_f64().max(1.0).sqrt();
        ranked.sort_by(|one, other| worth(other).total_cmp(&worth(one)));
        for class in ranked.chunks(ranked.len().div_ceil(CLASSES).max(1)) {
            let items = FxHashSet::from_iter(class.iter().map(|it| it.item));
            self.meet(
                leaf,
                needs.iter().filter(|need| items.contains(&need.item)).cloned().collect(),
            );
        }
    }

    fn value(&self, leaf: usize) -> f64 {
        let Demand::List { items, .. } = &self.brief.leaves[leaf].goal.demand else { return 0.0 };
        let met = self.standing.needs[leaf].iter().filter(|need| need.want.is_none());
        met.map(|need| items[need.item].value).sum()
    }

    fn selection(&self, leaf: usize) -> Selection {
        let owner = self.brief.leaves[leaf].owner;
        let mut selection = Vec::from_iter(self.standing.needs[leaf].iter().filter_map(|need| {
            let id = need
                .servers
                .first()
                .filter(|id| self.bench.placed.get(id).is_some_and(|it| it.leaf == owner))?;
            Some((
                need.item,
                self.brief.frame.plan_start + self.bench.session.directive(*id)?.offset,
            ))
        }));
        selection.sort_by_key(|(item, start)| (*start, *item));
        selection
    }

    /// Has the ledger learn from the plan as it is, and says whether it did.
    fn correct(&mut self, leaf: usize, ledger: &mut ledger::Ledger) -> bool {
        let owner = self.brief.leaves[leaf].owner;
        self.look(Stretch::ALWAYS, |scene, _| ledger.learn(scene, owner)).unwrap_or(false)
    }
}
