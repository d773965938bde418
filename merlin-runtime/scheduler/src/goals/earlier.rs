//! What a run makes of the directives that earlier runs have placed.

use merlin_core::time::Duration;
use merlin_simulation::plan::{Directive, Plan};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bench::Placed;
use crate::brief::Brief;
use crate::goal::Demand;
use crate::schedule::Verdict;
use crate::stamp;

/// Those of the stamped directives that a run may place afresh. `given` is the verdict on the plan,
/// if it runs.
///
/// One stays if the planner has switched it off, or has changed it and it still does its job. So do
/// those outside the simulated window, and whatever a directive that stays is anchored to.
pub(super) fn replaceable(
    plan: &Plan,
    stamped: &Placed,
    given: Option<&Verdict>,
    brief: &Brief,
) -> Placed {
    let by_id = FxHashMap::from_iter(plan.directives.iter().map(|it| (it.id, it)));
    let needs = given.iter().flat_map(|it| it.standing.needs.iter().flatten());
    let servers = FxHashSet::from_iter(needs.flat_map(|need| need.servers.iter().copied()));
    let strays = FxHashSet::from_iter(given.iter().flat_map(|it| &it.breaches).map(|(id, _)| *id));
    let frame = &brief.frame;
    let is_whole =
        frame.run.from <= frame.plan_start && frame.run.to >= frame.plan_start + plan.duration;

    let stays = |directive: &Directive, leaf: usize| {
        let has_anchor = directive.anchor.directive().is_none_or(|id| by_id.contains_key(&id));
        let Some(given) = given else { return has_anchor && !stamp::is_as_placed(directive) };
        let span = given.results.span_of_directive(directive.id);
        let is_in_window = is_whole || span.is_some_and(|span| frame.run.contains(span.start()));
        let does_its_job = !strays.contains(&directive.id)
            && (servers.contains(&directive.id) || brief.is_function(leaf));
        !directive.enabled || !is_in_window || (does_its_job && !stamp::is_as_placed(directive))
    };
    let mut replaceable = stamped.clone();
    replaceable.retain(|id, placement| !stays(by_id[id], placement.leaf));
    let mut staying =
        Vec::from_iter(plan.directives.iter().filter(|it| !replaceable.contains_key(&it.id)));
    // A group that the planner has moved goes on following its first member.
    let mut followers = FxHashMap::<i64, Vec<&Directive>>::default();
    for directive in plan.directives.iter().filter(|it| replaceable.contains_key(&it.id)) {
        let leaf_of = |id| stamped.get(&id).map(|it| it.leaf);
        if let Some(anchor) =
            directive.anchor.directive().filter(|id| leaf_of(*id) == leaf_of(directive.id))
        {
            followers.entry(anchor).or_default().push(directive);
        }
    }
    while let Some(directive) = staying.pop() {
        let anchor = directive.anchor.directive().and_then(|id| by_id.get(&id).copied());
        let linked =
            anchor.into_iter().chain(followers.remove(&directive.id).into_iter().flatten());
        staying.extend(linked.filter(|it| replaceable.remove(&it.id).is_some()));
    }
    replaceable
}

/// For each leaf of requests, the item and the start of those that it has placed, in order of time.
pub(super) fn selections(
    given: &Verdict,
    brief: &Brief,
) -> FxHashMap<usize, Vec<(usize, Duration)>> {
    let is_contest = |leaf: &usize| matches!(brief.leaves[*leaf].goal.demand, Demand::List { .. });
    let selection = |leaf: usize| {
        let mut selection = Vec::from_iter(given.standing.needs[leaf].iter().filter_map(|need| {
            let id = need
                .servers
                .first()
                .filter(|id| given.stamped.get(id).is_some_and(|it| it.leaf == leaf))?;
            Some((need.item, given.results.span_of_directive(*id)?.start()))
        }));
        selection.sort_by_key(|(item, start)| (*start, *item));
        (leaf, selection)
    };
    (0..brief.leaves.len()).filter(is_contest).map(selection).collect()
}
