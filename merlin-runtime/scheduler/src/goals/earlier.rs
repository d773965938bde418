//! What a run makes of the directives that earlier runs have placed.

use std::collections::BTreeMap;

use merlin_core::time::Duration;
use merlin_simulation::plan::{Directive, Plan};
use merlin_simulation::wording::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bench::Placed;
use crate::brief::Brief;
use crate::goal::Demand;
use crate::schedule::Verdict;
use crate::stamp;

/// Takes the stamp off each directive that the planner has changed and that still does its job, and
/// off the rest of its group, and off the planner's copies. Gives their ids. `given` is the verdict on the plan.
pub(super) fn adopt(plan: &mut Plan, given: &Verdict, brief: &Brief) -> Vec<i64> {
    let strays = FxHashSet::from_iter(given.breaches.iter().map(|(id, _)| *id));
    let changed = plan
        .directives
        .iter()
        .filter(|it| given.stamped.contains_key(&it.id) && !stamp::is_as_placed(it));
    let changed = FxHashSet::from_iter(changed.map(|it| it.id));
    let mut adopted = FxHashSet::default();
    for (leaf, needs) in given.standing.needs.iter().enumerate() {
        let members = brief.leaves[leaf].goal.templates.first().map_or(1, |it| it.members.len());
        let is_own = |id: &i64| given.stamped.get(id).is_some_and(|it| it.leaf == leaf);
        // Only an amount has more than one placement for a need.
        let is_amount = matches!(brief.leaves[leaf].goal.demand, Demand::Amount { .. });
        let needs = needs.iter().filter(|need| is_amount || need.want.is_none());
        let placements =
            needs.flat_map(|it| it.servers.chunks(if is_amount { members } else { usize::MAX }));
        for ids in placements {
            if ids.iter().any(|id| changed.contains(id))
                && !ids.iter().any(|id| strays.contains(id))
            {
                adopted.extend(ids.iter().copied().filter(is_own));
            }
        }
    }
    // A copy has the stamp of its original, and one of another type is no attempt to meet the goal.
    let originals = plan.directives.iter().filter(|it| stamp::is_as_placed(it));
    let originals = FxHashSet::from_iter(originals.filter_map(stamp::noted_checksum));
    for directive in plan.directives.iter().filter(|it| changed.contains(&it.id)) {
        let leaf = given.stamped[&directive.id].leaf;
        let mut members = brief.leaves[leaf].goal.templates.iter().flat_map(|it| &it.members);
        let is_foreign = !brief.is_function(leaf)
            && members.all(|it| it.pattern.activity_type != directive.activity_type);
        let is_copy = directive.anchor.directive().is_none()
            && stamp::noted_checksum(directive).is_some_and(|it| originals.contains(&it));
        adopted.extend((is_foreign || is_copy).then_some(directive.id));
    }
    let directives = plan.directives.iter_mut().filter(|it| adopted.contains(&it.id));
    directives.map(|directive| stamp::remove(directive).id).collect()
}

/// Those of the stamped directives that a run may place afresh. `given` is the verdict on the plan,
/// if it runs.
///
/// One stays if it is switched off, lies outside the simulated window, or is `wanted`. So does
/// whatever a directive that stays is anchored to.
pub(super) fn replaceable(
    plan: &Plan,
    given: Option<&Verdict>,
    brief: &Brief,
    wanted: &dyn Fn(usize) -> bool,
) -> Placed {
    let by_id = FxHashMap::from_iter(plan.directives.iter().map(|it| (it.id, it)));
    let frame = &brief.frame;
    let is_whole =
        frame.run.from <= frame.plan_start && frame.run.to >= frame.plan_start + plan.duration;
    let is_in_window = |directive: &Directive| {
        let start = match given {
            Some(given) => given.results.span_of_directive(directive.id).map(|span| span.start()),
            None => {
                directive.anchor.directive().is_none().then(|| frame.plan_start + directive.offset)
            }
        };
        is_whole || start.is_some_and(|start| frame.run.contains(start))
    };
    let mut replaceable = stamp::stamped(plan, brief);
    replaceable.retain(|id, it| {
        by_id[id].enabled && is_in_window(by_id[id]) && !wanted(brief.leaves[it.leaf].entry)
    });
    let mut staying =
        Vec::from_iter(plan.directives.iter().filter(|it| !replaceable.contains_key(&it.id)));
    while let Some(directive) = staying.pop() {
        let anchor = directive.anchor.directive().filter(|id| replaceable.remove(id).is_some());
        staying.extend(anchor.map(|id| by_id[&id]));
    }
    replaceable
}

/// What a planner should know of directives that look like a goal's, and are left alone.
pub(super) fn notes(plan: &Plan, brief: &Brief) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for directive in &plan.directives {
        let Some(goal) = stamp::goal_of(directive) else { continue };
        let is_known = brief.entries.iter().any(|entry| entry.name == goal);
        if !is_known || !directive.enabled {
            *counts.entry((goal, is_known)).or_default() += 1;
        }
    }
    let note = |((goal, is_known), count): ((&str, bool), usize)| {
        let directives = counted(count, "directive", "directives");
        match is_known {
            true => format!("What is switched off does not count for `{goal}`: {directives}."),
            false => format!(
                "This file has no goal `{goal}`, so what that has placed is left alone: {directives}."
            ),
        }
    };
    counts.into_iter().map(note).collect()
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
