//! What a run of the scheduler gives: a plan, its results, and how each goal has fared in them.

mod json;
mod text;

use merlin_simulation::Results;
use merlin_simulation::plan::Plan;
use rustc_hash::FxHashMap;

use crate::bench::Placed;
use crate::brief::{Brief, Entry, Node, NodeKind};
use crate::condition::Breach;
use crate::goal::{Demand, Item};
use crate::needs::{Need, Scene};
use crate::obstacle::{Attempt, ObstacleKind, Trouble};
use crate::solver::Record;
use crate::stamp;
use crate::standing::{Standing, breaches};
use crate::unmet::Unmet;

/// A plan, and how far it meets the goals. It displays as the text that `schedule` prints.
#[derive(Debug)]
pub struct Schedule {
    results: Results,
    goals: Vec<GoalReport>,
    pub(crate) added: Vec<i64>,
    changed: Vec<i64>,
    removed: Vec<i64>,
    pub(crate) notes: Vec<String>,
    pub(crate) is_canceled: bool,
}

/// How one goal has fared in a fresh simulation of the plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalReport {
    /// The goal's name.
    pub name: String,
    /// What the goals file says of it.
    pub description: Option<String>,
    /// Whether it has all that it needs, and its directives keep their conditions.
    pub is_satisfied: bool,
    /// How many of its needs are met.
    pub met: usize,
    /// The needs that are not.
    pub unmet: Vec<Unmet>,
    /// The total value of the requests that are met, if it has requests.
    pub value: Option<f64>,
    /// The ids of the directives that it has placed, in order.
    pub placed: Vec<i64>,
    /// How each of its requests has fared, in the order of the file.
    pub requests: Vec<RequestReport>,
}

/// Whether one of a goal's requests is met, and by what.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RequestReport {
    /// The request's name, if it has one.
    pub name: Option<String>,
    /// What it is worth.
    pub value: f64,
    /// Whether the plan meets it.
    pub is_met: bool,
    /// The ids of the directives that meet it. An activity that the model has started has none.
    pub directives: Vec<i64>,
}

/// A fresh simulation of a plan, held to the rules, the conditions and the goals.
pub(crate) struct Verdict {
    pub(crate) results: Results,
    pub(crate) stamped: Placed,
    pub(crate) standing: Standing,
    pub(crate) breaches: Vec<Breach>,
}

impl Verdict {
    pub(crate) fn of(results: Results, brief: &Brief) -> Self {
        let stamped = stamp::stamped(results.plan(), brief);
        let standing = Standing::of(&results, brief, &stamped);
        let breaches =
            breaches(Scene { results: &results, frame: &brief.frame, placed: &stamped }, brief);
        Self { results, stamped, standing, breaches }
    }

    /// The first place where it is worse by a rule than another.
    pub(crate) fn worsening_from(&self, before: &Standing) -> Option<Trouble> {
        before.worsening(&self.standing.findings, &self.results)
    }

    /// Whether it keeps the rules and meets the needs as well as another, and no directive breaks a
    /// condition but those that are `excused`.
    pub(crate) fn is_as_good_as(&self, other: &Standing, excused: &Placed) -> bool {
        let lacks_no_more = |leaf| self.standing.unmet(leaf).count() <= other.unmet(leaf).count();
        self.breaches.iter().all(|(id, _)| excused.contains_key(id))
            && (0..self.standing.needs.len()).all(lacks_no_more)
            && self.worsening_from(other).is_none()
    }
}

impl Schedule {
    pub(crate) fn new(
        verdict: Verdict,
        brief: &Brief,
        mut records: Vec<Record>,
        is_canceled: bool,
    ) -> Self {
        let reports = brief
            .entries
            .iter()
            .map(|entry| report(entry, &verdict, brief, &mut records, is_canceled));
        let (goals, (added, changed, removed, notes)) = (reports.collect(), Default::default());
        Self { results: verdict.results, goals, added, changed, removed, notes, is_canceled }
    }

    /// Notes how its plan differs from the one that was given.
    pub(crate) fn compare_with(&mut self, given: &Plan) {
        let mut before = FxHashMap::from_iter(given.directives.iter().map(|it| (it.id, it)));
        self.added.clear();
        for directive in &self.results.plan().directives {
            match before.remove(&directive.id) {
                None => self.added.push(directive.id),
                Some(was)
                    if (was.anchor, stamp::checksum(was))
                        != (directive.anchor, stamp::checksum(directive)) =>
                {
                    self.changed.push(directive.id);
                }
                Some(_) => {}
            }
        }
        self.removed = before.into_keys().collect();
        self.removed.sort_unstable();
    }

    /// The plan, with what the goals have placed.
    pub fn plan(&self) -> &Plan {
        self.results.plan()
    }

    /// A fresh simulation of that plan.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Each goal, in the order of the file.
    pub fn goals(&self) -> &[GoalReport] {
        &self.goals
    }

    /// Whether every goal is satisfied.
    pub fn is_satisfied(&self) -> bool {
        self.goals.iter().all(|goal| goal.is_satisfied)
    }

    /// Whether the run was canceled, so that more might have been placed.
    pub fn is_canceled(&self) -> bool {
        self.is_canceled
    }
}

fn report(
    entry: &Entry,
    verdict: &Verdict,
    brief: &Brief,
    records: &mut [Record],
    is_canceled: bool,
) -> GoalReport {
    let Verdict { standing, stamped, .. } = verdict;
    let is_own = |id: &i64| stamped.get(id).is_some_and(|it| entry.node.leaves.contains(&it.leaf));
    let is_met = |leaf: usize| records[leaf].is_met(leaf, brief, standing);
    let mut report = GoalReport {
        name: entry.name.clone(),
        description: entry.description.clone(),
        is_satisfied: entry.node.is_satisfied(&is_met),
        met: 0,
        unmet: Vec::new(),
        value: None,
        placed: stamped.keys().copied().filter(is_own).collect(),
        requests: Vec::new(),
    };
    report.placed.sort_unstable();
    let mut leaves = Vec::new();
    relevant_leaves(&entry.node, &is_met, &mut leaves);
    for leaf in leaves {
        let (goal, record) = (&brief.leaves[leaf].goal, &mut records[leaf]);
        let met = standing.needs[leaf].iter().filter(|need| need.want.is_none());
        if let Demand::List { items, .. } = &goal.demand {
            *report.value.get_or_insert(0.0) +=
                met.clone().map(|need| items[need.item].value).sum::<f64>();
            report.requests.extend(requests(items, &standing.needs[leaf]));
        }
        report.met += met.count() + usize::from(record.verdict == Some(true));
        if record.verdict == Some(false) && record.unmet.is_empty() {
            let (need, time) = ("what its function asks for".into(), brief.frame.run.range());
            record.unmet.push(Unmet { need, time, attempts: Vec::new() });
        }
        if record.verdict != Some(true) {
            report.unmet.append(&mut record.unmet);
        }
        for need in standing.unmet(leaf) {
            let untried = match (record.was_taken_back, is_canceled) {
                (true, _) => Some(ObstacleKind::Goal.named(&entry.name, "it wants all or nothing")),
                (_, true) => Some(ObstacleKind::Effort.because("scheduling was canceled")),
                _ => None,
            };
            let untried =
                || Vec::from_iter(untried.map(|obstacle| Attempt::untried(need.time, obstacle)));
            let attempts = record.attempts.remove(&need.key()).unwrap_or_else(untried);
            report.unmet.push(Unmet::new(need, goal, &brief.frame, attempts));
        }
    }
    for (id, trouble) in verdict.breaches.iter().filter(|(id, _)| is_own(id)) {
        let (need, time) = (format!("directive {id} to keep its conditions"), trouble.time);
        report.is_satisfied = false;
        report.unmet.push(Unmet {
            need,
            time: time.range(),
            attempts: vec![Attempt::untried(time, trouble.obstacle.clone())],
        });
    }
    report
}

fn requests(items: &[Item], needs: &[Need]) -> impl Iterator<Item = RequestReport> {
    let mut needs = Vec::from_iter(needs);
    needs.sort_by_key(|need| need.item);
    needs.into_iter().map(|need| RequestReport {
        name: items[need.item].name.clone(),
        value: items[need.item].value,
        is_met: need.want.is_none(),
        directives: need.servers.to_vec(),
    })
}

/// Adds the leaves below a node, leaving out the alternatives to one that is satisfied.
fn relevant_leaves(node: &Node, is_met: &dyn Fn(usize) -> bool, leaves: &mut Vec<usize>) {
    let parts = match &node.kind {
        NodeKind::Leaf => return leaves.push(node.leaves.start),
        NodeKind::AllOf(parts) => &parts[..],
        NodeKind::AnyOf(parts) => {
            parts.iter().find(|it| it.is_satisfied(is_met)).map_or(&parts[..], std::slice::from_ref)
        }
    };
    parts.iter().for_each(|part| relevant_leaves(part, is_met, leaves));
}
