//! Follows anchors to the time at which each directive starts.

use merlin_core::time::{Duration, Timestamp};

use super::{Anchor, Plan, Problem, SimulationWindow, between};

/// When a directive starts, with every start anchor on the way added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// From the start of the simulated window. If this is negative, the directive is dropped.
    At(Duration),
    /// After the directive at this index has ended. The offset is never negative.
    AfterEnd { anchor: usize, offset: Duration },
}

#[derive(Clone, Copy)]
enum State {
    Unvisited,
    /// On the chain that is being followed, at this depth.
    Following(usize),
    /// The net offset from the end of a directive, or else from the start of the plan.
    Known(Option<usize>, Duration),
    /// Its own problem, or its anchor's, has been reported.
    Failed,
}

/// The times of the directives at the `unreadable` indices are unknown, and already reported.
pub(super) fn resolve(plan: &Plan, unreadable: &[usize]) -> Result<Vec<Start>, Vec<Problem>> {
    let mut problems = Vec::new();
    problems.extend(check_window(
        SimulationWindow { start: plan.start, duration: plan.duration },
        "duration",
    ));
    problems.extend(
        plan.simulation_window.and_then(|window| check_window(window, "simulation_end_time")),
    );

    let mut ids: Vec<_> = plan.directives.iter().map(|directive| directive.id).zip(0..).collect();
    ids.sort_unstable();
    for same in ids.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let message = format!("{} directives have this id", same.len());
        problems.push(Problem::new(Some(same[0].0), "id", message));
    }

    let mut states = vec![State::Unvisited; ids.len()];
    unreadable.iter().for_each(|&index| states[index] = State::Failed);
    let mut resolver = Resolver { plan, ids, states, chain: Vec::new(), problems };
    let starts = (0..plan.directives.len()).filter_map(|index| resolver.start(index)).collect();
    if resolver.problems.is_empty() { Ok(starts) } else { Err(resolver.problems) }
}

/// How many directives lie before a window of this length, and how many after it. One that is
/// anchored to the end of such a directive counts with it.
pub(crate) fn count_outside(
    starts: impl Iterator<Item = Start>,
    length: Duration,
) -> (usize, usize) {
    let (mut before, mut after, mut links) = (Vec::new(), Vec::new(), Vec::new());
    for (index, start) in starts.enumerate() {
        match start {
            Start::At(time) if time < Duration::ZERO => before.push(index),
            Start::At(time) if time > length => after.push(index),
            Start::At(_) => {}
            Start::AfterEnd { anchor, .. } => links.push((anchor, index)),
        }
    }
    links.sort_unstable();
    let with_dependants = |mut pending: Vec<usize>| {
        let mut count = 0;
        while let Some(anchor) = pending.pop() {
            let from = &links[links.partition_point(|link| link.0 < anchor)..];
            pending.extend(from.iter().take_while(|link| link.0 == anchor).map(|link| link.1));
            count += 1;
        }
        count
    };
    (with_dependants(before), with_dependants(after))
}

fn check_window(window: SimulationWindow, path: &str) -> Option<Problem> {
    let message = if window.duration < Duration::ZERO {
        format!("the end is before the start: a negative length of {}", window.duration)
    } else if window.duration > between(window.start, Timestamp::MAX) {
        "the end overflows: it is beyond the year 9999".into()
    } else {
        return None;
    };
    Some(Problem::new(None, path, message))
}

struct Resolver<'a> {
    plan: &'a Plan,
    /// Each id with its directive's index, sorted.
    ids: Vec<(i64, usize)>,
    states: Vec<State>,
    /// Directives that wait for their anchors' times, each with the index of its anchor.
    chain: Vec<(usize, Option<usize>)>,
    problems: Vec<Problem>,
}

impl Resolver<'_> {
    fn start(&mut self, index: usize) -> Option<Start> {
        self.climb(index);
        while let Some((index, anchor)) = self.chain.pop() {
            self.states[index] = self.descend(index, anchor);
        }
        let State::Known(anchor, offset) = self.states[index] else { return None };
        let message = match anchor {
            None if offset < Duration::ZERO => {
                format!("it starts before the plan does: its net offset is {offset}")
            }
            Some(anchor) if offset < Duration::ZERO => format!(
                "its net offset from the end of directive {} is negative: {offset}",
                self.plan.directives[anchor].id
            ),
            Some(anchor) => return Some(Start::AfterEnd { anchor, offset }),
            None => {
                let shift = between(self.plan.window().start, self.plan.start);
                return Some(Start::At(offset.saturating_add(shift)));
            }
        };
        self.fail(index, "start_offset", message);
        None
    }

    /// Stacks the directive and its anchors, up to the plan or one that has been visited.
    fn climb(&mut self, mut index: usize) {
        while let State::Unvisited = self.states[index] {
            self.states[index] = State::Following(self.chain.len());
            let Some(id) = self.plan.directives[index].anchor.directive() else {
                return self.chain.push((index, None));
            };
            let Ok(found) = self.ids.binary_search_by_key(&id, |&(id, _)| id) else {
                let message = format!("its anchor is missing: no directive has the id {id}");
                self.states[index] = self.fail(index, "anchor_id", message);
                return;
            };
            self.chain.push((index, Some(self.ids[found].1)));
            index = self.ids[found].1;
        }
        if let State::Following(depth) = self.states[index] {
            let name = |index: usize| self.plan.directives[index].id.to_string();
            let mut names: Vec<_> =
                self.chain[depth..].iter().take(10).map(|link| name(link.0)).collect();
            if self.chain.len() - depth > names.len() {
                names.push("...".into());
            }
            let message =
                format!("its anchors form a cycle: {} -> {}", names.join(" -> "), names[0]);
            self.states[index] = self.fail(index, "anchor_id", message);
        }
    }

    fn descend(&mut self, index: usize, anchor: Option<usize>) -> State {
        let directive = &self.plan.directives[index];
        let (origin, base) = match (directive.anchor, anchor.map(|anchor| self.states[anchor])) {
            (Anchor::PlanStart, _) => (None, Duration::ZERO),
            (Anchor::PlanEnd, _) => (None, self.plan.duration),
            (Anchor::StartOf(_), Some(State::Known(origin, base))) => (origin, base),
            (Anchor::EndOf(_), Some(State::Known(..))) => (anchor, Duration::ZERO),
            _ => return State::Failed,
        };
        match base.checked_add(directive.offset) {
            Some(offset) => State::Known(origin, offset),
            None => {
                self.fail(index, "start_offset", "its net offset overflows 292,000 years".into())
            }
        }
    }

    fn fail(&mut self, index: usize, path: &str, message: String) -> State {
        self.problems.push(Problem::new(Some(self.plan.directives[index].id), path, message));
        State::Failed
    }
}
