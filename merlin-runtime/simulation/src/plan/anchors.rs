//! Follows anchors to the time at which each directive starts.

use merlin_core::time::{Duration, Timestamp};

use merlin_engine::{EntryId, Start};

use super::{Anchor, Directive, Plan, Problem, SimulationWindow};

#[derive(Clone, Copy)]
enum State {
    Unvisited,
    /// On the chain that is being followed, at this depth.
    Following(usize),
    Known(Start),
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

    let mut resolver = Resolver::new(plan);
    for same in resolver.ids.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let message = format!("{} directives have this id", same.len());
        problems.push(Problem::new(Some(same[0].0), "id", message));
    }

    unreadable.iter().for_each(|&index| resolver.states[index] = State::Failed);
    resolver.problems = problems;
    let starts = (0..plan.directives.len()).filter_map(|index| resolver.start(index)).collect();
    if resolver.problems.is_empty() { Ok(starts) } else { Err(resolver.problems) }
}

/// How long before the plan's start its first directive starts, if any is that early.
pub(super) fn lead(plan: &Plan) -> Option<Duration> {
    if plan.directives.iter().all(|directive| directive.offset >= Duration::ZERO) {
        return None;
    }
    let mut resolver = Resolver::new(plan);
    let times = (0..plan.directives.len()).filter_map(|index| match resolver.net(index)? {
        Start::At(time) => Some(time),
        _ => None,
    });
    let within_calendar = Duration::between(plan.start, Timestamp::MIN)..Duration::ZERO;
    times.min().filter(|first| within_calendar.contains(first)).map(|first| -first)
}

/// When a directive starts, counted from the start of the plan. `anchor` is the place and the start
/// of the directive that it is anchored to.
#[inline]
pub(crate) fn follow(
    plan: &Plan,
    directive: &Directive,
    anchor: Option<(EntryId, Start)>,
) -> Result<Start, &'static str> {
    let after = |base: Duration| {
        base.checked_add(directive.offset).ok_or("its net offset overflows 292,000 years")
    };
    Ok(match (directive.anchor, anchor) {
        (Anchor::PlanStart, _) => Start::At(directive.offset),
        (Anchor::PlanEnd, _) => Start::At(after(plan.duration)?),
        (Anchor::StartOf(_), Some((_, Start::At(time)))) => Start::At(after(time)?),
        (Anchor::StartOf(_), Some((_, Start::AfterEnd { anchor, offset }))) => {
            Start::AfterEnd { anchor, offset: after(offset)? }
        }
        (Anchor::EndOf(_), Some((anchor, _))) => {
            Start::AfterEnd { anchor, offset: directive.offset }
        }
        _ => return Err("its anchor is missing"),
    })
}

/// Refuses a start before the plan's, or before the end that it counts from.
#[inline]
pub(crate) fn check_net(start: Start, id_of: impl Fn(EntryId) -> i64) -> Result<Start, String> {
    match start {
        Start::At(offset) if offset < Duration::ZERO => {
            Err(format!("it starts before the plan does: its net offset is {offset}"))
        }
        Start::AfterEnd { anchor, offset } if offset < Duration::ZERO => Err(format!(
            "its net offset from the end of directive {} is negative: {offset}",
            id_of(anchor)
        )),
        _ => Ok(start),
    }
}

fn check_window(window: SimulationWindow, path: &str) -> Option<Problem> {
    let message = if window.duration < Duration::ZERO {
        format!("the end is before the start: a negative length of {}", window.duration)
    } else if window.duration > Duration::between(window.start, Timestamp::MAX) {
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

impl<'a> Resolver<'a> {
    fn new(plan: &'a Plan) -> Self {
        let mut ids: Vec<_> = plan.directives.iter().map(|each| each.id).zip(0..).collect();
        ids.sort_unstable();
        let states = vec![State::Unvisited; ids.len()];
        Self { plan, ids, states, chain: Vec::new(), problems: Vec::new() }
    }

    /// The start that the anchors give, which may be too early.
    #[inline]
    fn net(&mut self, index: usize) -> Option<Start> {
        self.climb(index);
        while let Some((index, anchor)) = self.chain.pop() {
            self.states[index] = self.descend(index, anchor);
        }
        let State::Known(start) = self.states[index] else { return None };
        Some(start)
    }

    fn start(&mut self, index: usize) -> Option<Start> {
        let checked = check_net(self.net(index)?, |anchor| self.plan.directives[anchor.index()].id);
        checked.map_err(|message| self.fail(index, "start_offset", message)).ok()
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
        let anchor = match anchor.map(|anchor| (anchor, self.states[anchor])) {
            Some((anchor, State::Known(start))) => Some((EntryId::new(anchor), start)),
            Some(_) => return State::Failed,
            None => None,
        };
        match follow(self.plan, &self.plan.directives[index], anchor) {
            Ok(start) => State::Known(start),
            Err(message) => self.fail(index, "start_offset", message.into()),
        }
    }

    fn fail(&mut self, index: usize, path: &str, message: String) -> State {
        self.problems.push(Problem::new(Some(self.plan.directives[index].id), path, message));
        State::Failed
    }
}
