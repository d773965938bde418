//! What a goal needs of some results, and which of that they give it.

mod arguments;
mod each;
mod list;
mod occurrences;

use std::rc::Rc;

use merlin_core::constraints::Interval;
use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::Results;
use smallvec::SmallVec;

use crate::bench::Placed;
use crate::brief::{Frame, Leaf};
use crate::goal::{Demand, Goal, Timing};
use crate::stretch::{Stretch, TICK, last_instant};
use crate::when::When;
pub(crate) use each::Cause;
use occurrences::Occurrence;

/// One thing that a goal asks for: an activity for a source or an item, an amount in a window, or
/// a short enough gap.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    /// That of the source, item, window or gap.
    pub(crate) time: Stretch,
    /// The place of the item in its list, or of the event among those of one time.
    pub(crate) item: usize,
    /// The directives that help to meet it.
    pub(crate) servers: SmallVec<[i64; 2]>,
    /// What is missing, unless it is met.
    pub(crate) want: Option<Rc<Want>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Want {
    /// One placement, with any of these timings.
    One {
        chances: SmallVec<[Timing; 1]>,
        cause: Option<Cause>,
    },
    /// Enough placements between two starts, or from one to the end of the window.
    Chain {
        previous: Duration,
        next: Option<Duration>,
        within: Stretch,
    },
    Amount {
        count: usize,
        total: Duration,
        timing: Timing,
    },
}

impl Need {
    pub(crate) fn key(&self) -> (Stretch, usize) {
        (self.time, self.item)
    }

    /// Whether it lacks no more than another that was unmet at about the same time.
    pub(crate) fn is_no_worse_than(&self, before: &Self) -> bool {
        match (self.want.as_deref(), before.want.as_deref()) {
            (Some(Want::Chain { .. }), Some(_)) => before.time.encloses(self.time),
            (
                Some(Want::Amount { count, total, .. }),
                Some(Want::Amount { count: was, total: had, .. }),
            ) => self.time.overlaps(before.time) && count <= was && total <= had,
            (_, was) => {
                was.is_some() && self.time.overlaps(before.time) && self.item == before.item
            }
        }
    }
}

/// Results in which to look for needs.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) results: &'a Results,
    pub(crate) frame: &'a Frame,
    pub(crate) placed: &'a Placed,
}

impl<'a> Scene<'a> {
    pub(crate) fn is_whole(self) -> bool {
        Stretch::from(self.results.window()).encloses(self.frame.run)
    }

    /// The time in which the results are complete, for a reader that looks this far around it.
    pub(crate) fn trusted(self, margin: Duration) -> Stretch {
        let (view, run) = (Stretch::from(self.results.window()), self.frame.run);
        Stretch::new(
            if view.from <= run.from { Stretch::ALWAYS.from } else { view.from + margin },
            if view.to >= run.to { Stretch::ALWAYS.to } else { view.to - margin },
        )
    }

    /// A leaf's needs, in order of time. Part of a run shows only those that lie wholly within it.
    pub(crate) fn needs(self, leaf: &Leaf) -> Vec<Need> {
        let goal = &*leaf.goal;
        match &goal.demand {
            Demand::Each { .. } => each::needs(self, leaf),
            _ if !self.is_whole() => Vec::new(),
            Demand::Every { gaps, first } => self.gaps(goal, *gaps, *first),
            Demand::Amount { count, total } => self.amounts(goal, *count, *total),
            Demand::List { items, effort } => list::needs(self, goal, items, effort.is_some()),
            Demand::Function(_) => Vec::new(),
        }
    }

    /// The windows in which a goal applies. One that opens as the run ends is the next plan's.
    fn windows(self, when: Option<&When>) -> Vec<Interval> {
        let run = self.frame.run;
        let Some(when) = when else { return vec![run.range().into()] };
        let cut =
            when.intervals(self.results).into_iter().map(|it| it.intersection(run.range().into()));
        cut.filter(|window| !window.is_empty() && window.start() < run.to).collect()
    }

    /// Whether a window has gone on since before the save that the run resumes.
    fn continues(self, window: Stretch, when: Option<&When>) -> bool {
        let Frame { past: Some(past), run, .. } = self.frame else { return false };
        window.from == run.from && when.is_none_or(|when| when.held_before(&past.saved, run.from))
    }

    /// One that a goal has placed counts only while its arguments are right.
    fn valid_occurrences(self, goal: &Goal) -> Vec<Occurrence<'a>> {
        let template = &goal.templates[0];
        let mut all = self.occurrences(template, goal.existing.as_ref());
        all.retain(|it| {
            let is_placed = it.ids().any(|id| self.placed.contains_key(&id));
            !is_placed || it.is_stand_in || arguments::has_arguments(self, it, template, None)
        });
        all
    }

    fn gaps(self, goal: &Goal, gaps: Stretch, first: Option<Duration>) -> Vec<Need> {
        let all = self.valid_occurrences(goal);
        let mut needs = Vec::new();
        for window in self.windows(goal.during.as_ref()) {
            let within = Stretch::from(window);
            let inside = starting_in(&all, within.not_after(last_instant(window)));
            let earlier = all[..all.partition_point(|it| it.start < within.from)].last();
            let mut previous = match (earlier, first) {
                (Some(last), _) if self.continues(within, goal.during.as_ref()) => {
                    in_step(last.start, gaps, within.from)
                }
                (_, Some(first)) => within.from + first - gaps.to,
                // The rhythm of those that are there is as good as any.
                _ => match inside.first().filter(|it| it.start < within.from + gaps.to) {
                    Some(first) => first.start - gaps.to,
                    None => within.from - gaps.to,
                },
            };
            for next in inside.iter().map(Some).chain([None]) {
                let end = next.map_or(within.to, |it| it.start);
                let want = Want::Chain { previous, next: next.map(|it| it.start), within };
                let is_needed = |it: &&Occurrence<'_>| it.start - previous >= gaps.from;
                let need = Need {
                    time: Stretch::new(previous.clamp(within.from, end), end),
                    item: 0,
                    servers: next.filter(is_needed).into_iter().flat_map(Occurrence::ids).collect(),
                    want: (end - previous > gaps.to).then(|| want.into()),
                };
                needs.extend((next.is_some() || need.want.is_some()).then_some(need));
                previous = end;
            }
        }
        needs
    }

    fn amounts(self, goal: &Goal, count: usize, total: Duration) -> Vec<Need> {
        let all = self.valid_occurrences(goal);
        let need = |window: Interval| {
            let within = Stretch::from(window);
            let starts = within.not_after(last_instant(window));
            // A plan that is resumed half way has done some of its share.
            let counted =
                match self.continues(within, goal.during.as_ref()) && goal.during.is_none() {
                    true => Stretch::new(self.frame.plan_start.min(starts.from), starts.to),
                    false => starts,
                };
            let inside = starting_in(&all, counted);
            let lengths = inside.iter().map(|it| it.end.unwrap_or(self.frame.run.to) - it.start);
            let total =
                lengths.fold(total, |lacking, length| (lacking - length).max(Duration::ZERO));
            let count = count.saturating_sub(inside.len());
            // Pieces that stretch to fill the room follow each other, and do not pile up.
            let taken = inside.iter().filter(|it| {
                goal.templates[0].stretches() && it.ids().any(|id| self.placed.contains_key(&id))
            });
            let starts = taken.filter_map(|it| it.end).fold(starts, Stretch::not_before);
            let timing = Timing { starts, ..Timing::within(within) };
            let is_met = count == 0 && total == Duration::ZERO;
            Need {
                time: within,
                item: 0,
                servers: inside.iter().flat_map(Occurrence::ids).collect(),
                want: (!is_met).then(|| Want::Amount { count, total, timing }.into()),
            }
        };
        self.windows(goal.during.as_ref()).into_iter().map(need).collect()
    }

    /// A resource's value once all that happens at a time has.
    fn value(self, resource: &str, time: Duration) -> Option<Value> {
        self.results.profile(resource)?.at(time)
    }
}

/// The start that a recurrence counts from at `resume`, if its last one was at `last`. What was
/// missed before then cannot be made up for, and an exact period keeps its phase.
fn in_step(last: Duration, gaps: Stretch, resume: Duration) -> Duration {
    match resume - last > gaps.to {
        false => last,
        true if gaps.from == gaps.to => resume - TICK - (resume - TICK - last) % gaps.to,
        true => resume - gaps.to,
    }
}

fn starting_in<'a, 'b>(all: &'a [Occurrence<'b>], starts: Stretch) -> &'a [Occurrence<'b>] {
    let later = &all[all.partition_point(|it| it.start < starts.from)..];
    &later[..later.partition_point(|it| it.start <= starts.to)]
}
