//! Lays new output over that of an earlier run, so that a diff shows only what has changed.

use std::collections::VecDeque;

use merlin_simulation::plan::{Anchor, Directive, Plan};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bench::Placed;
use crate::brief::Brief;
use crate::stamp;

/// The `given` plan, with the directives of `solved` that are `placed` in place of the `stripped`.
///
/// One that is the same as before keeps its id, its labels and its place in the file. So does one
/// that stands in for another of its goal and type.
pub(crate) fn overlay(
    given: &Plan,
    stripped: &Placed,
    solved: &Plan,
    placed: &Placed,
    brief: &Brief,
) -> Plan {
    let old = Vec::from_iter(given.directives.iter().filter(|it| stripped.contains_key(&it.id)));
    let new = Vec::from_iter(solved.directives.iter().filter(|it| placed.contains_key(&it.id)));
    let mut ids = identical(&old, stripped, &new, placed);

    let taken = FxHashSet::from_iter(ids.values().copied());
    let mut spare = FxHashMap::<_, VecDeque<i64>>::default();
    for directive in old.iter().filter(|it| !taken.contains(&it.id)) {
        spare
            .entry((stripped[&directive.id].leaf, &directive.activity_type))
            .or_default()
            .push_back(directive.id);
    }
    let mut fresh = brief.frame.next_id(given)..;
    for directive in &new {
        ids.entry(directive.id).or_insert_with(|| {
            let spare = spare.get_mut(&(placed[&directive.id].leaf, &directive.activity_type));
            spare
                .and_then(VecDeque::pop_front)
                .or_else(|| fresh.next())
                .expect("ids do not run out")
        });
    }

    let mut successors = FxHashMap::from_iter(new.iter().map(|it| (ids[&it.id], *it)));
    let succeed = |mut directive: Directive, new: &Directive| {
        (directive.id, directive.offset, directive.enabled) = (ids[&new.id], new.offset, true);
        directive.anchor = renumbered(new.anchor, &ids);
        directive.arguments = new.arguments.clone();
        stamp::apply(&mut directive, placed[&new.id].leaf, brief);
        directive
    };
    let mut plan = given.clone();
    let kept = std::mem::take(&mut plan.directives).into_iter().filter_map(|it| {
        match stripped.contains_key(&it.id) {
            true => successors.remove(&it.id).map(|new| succeed(it, new)),
            false => Some(it),
        }
    });
    plan.directives = kept.collect();
    let added = new.iter().filter(|it| successors.contains_key(&ids[&it.id]));
    plan.directives.extend(added.map(|it| succeed((*it).clone(), it)));
    plan
}

/// For each new directive that is the same as an old one, the id of that.
fn identical(
    old: &[&Directive],
    stripped: &Placed,
    new: &[&Directive],
    placed: &Placed,
) -> FxHashMap<i64, i64> {
    let mut twins = FxHashMap::<_, VecDeque<i64>>::default();
    for it in old {
        let likeness =
            (stripped[&it.id].leaf, it.offset, it.anchor.directive(), stamp::checksum(it));
        twins.entry(likeness).or_default().push_back(it.id);
    }
    let (mut ids, mut waiting) = (FxHashMap::default(), new.to_vec());
    // One that is anchored to another of them can be compared only once that has its id.
    loop {
        let known = ids.len();
        waiting.retain(|it| {
            if it
                .anchor
                .directive()
                .is_some_and(|id| placed.contains_key(&id) && !ids.contains_key(&id))
            {
                return true;
            }
            let likeness = (
                placed[&it.id].leaf,
                it.offset,
                renumbered(it.anchor, &ids).directive(),
                stamp::checksum(it),
            );
            ids.extend(
                twins.get_mut(&likeness).and_then(VecDeque::pop_front).map(|id| (it.id, id)),
            );
            false
        });
        if ids.len() == known {
            return ids;
        }
    }
}

fn renumbered(anchor: Anchor, ids: &FxHashMap<i64, i64>) -> Anchor {
    let id = |id| ids.get(&id).copied().unwrap_or(id);
    match anchor {
        Anchor::StartOf(anchor) => Anchor::StartOf(id(anchor)),
        Anchor::EndOf(anchor) => Anchor::EndOf(id(anchor)),
        of_the_plan => of_the_plan,
    }
}
