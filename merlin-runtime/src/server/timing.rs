//! When directives start, and how the times of a plan become those of its run.

use std::collections::HashMap;

use merlin_core::time::{Duration, TimeUnits};

use super::message::Outcome;
use crate::plan::{Anchor, Plan};
use crate::{Resimulation, Results, RunOptions, SavedState};

/// What to add to a time of the plan to get that of its run. A resumed run keeps the clock of the first.
pub(super) fn lead(plan: &Plan, options: &RunOptions) -> Duration {
    Duration::between(
        options.resume.as_ref().map_or(plan.window().start, SavedState::epoch),
        plan.start,
    )
}

/// The start of each directive of a sound plan, unless it counts from the end of another.
pub(super) fn fixed_starts(plan: &Plan) -> HashMap<i64, Option<Duration>> {
    let by_id: HashMap<_, _> = plan.directives.iter().map(|it| (it.id, it)).collect();
    let mut starts = HashMap::with_capacity(by_id.len());
    for directive in &plan.directives {
        let mut chain = vec![directive];
        while let Some(&last) = chain.last() {
            let base = match last.anchor {
                Anchor::PlanStart => Some(Duration::ZERO),
                Anchor::PlanEnd => Some(plan.duration),
                Anchor::EndOf(_) => None,
                Anchor::StartOf(id) if let Some(start) = starts.get(&id) => *start,
                Anchor::StartOf(id) => {
                    chain.push(by_id[&id]);
                    continue;
                }
            };
            starts.insert(last.id, base.map(|base: Duration| base.saturating_add(last.offset)));
            chain.pop();
        }
    }
    starts
}

/// How long a directive lasts, if it ends. Knowing where it starts spares running the whole plan.
pub(super) fn length_of(
    line: &mut Resimulation,
    id: i64,
    start: Duration,
) -> Outcome<Option<Duration>> {
    let length_in = |results: &Results| {
        let span =
            results.spans().find(|span| span.directive() == Some(id) && span.parent().is_none())?;
        Some(span.end()? - span.start())
    };
    match length_in(line.results_during(start..=start.saturating_add(7.days()))?) {
        Some(length) => Ok(Some(length)),
        None => Ok(length_in(line.partial_results()?)),
    }
}
