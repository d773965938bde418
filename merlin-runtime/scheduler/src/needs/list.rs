//! The needs of a goal that lists its activities one by one.

use merlin_core::time::Duration;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::occurrences::Occurrence;
use super::{Need, Scene, Want, starting_in};
use crate::goal::{Goal, Item, Timing};
use crate::pattern::Pattern;
use crate::stretch::{Stretch, overlapping};
use crate::template::{Member, Template};

/// If the items `compete`, an activity meets only one of them.
pub(super) fn needs(scene: Scene<'_>, goal: &Goal, items: &[Item], compete: bool) -> Vec<Need> {
    let windows =
        Vec::from_iter(scene.windows(goal.during.as_ref()).into_iter().map(Stretch::from));
    // Items differ in their arguments, so the activities are first found by their types alone.
    let mut by_types = FxHashMap::default();
    for template in &goal.templates {
        by_types.entry(types(template)).or_insert_with(|| scene.occurrences(&bare(template), None));
    }
    let options = items.iter().zip(&goal.templates).map(|(item, template)| {
        let all = &by_types[&types(template)];
        let fitting = item.chances.iter().flat_map(|timing| {
            let starts = timing.starts.and(timing.within).not_after(timing.ends.to);
            starting_in(all, starts).iter().filter(|it| fits(it, template, *timing))
        });
        let is_during = |it: &&Occurrence<'_>| {
            let ran = Stretch::new(it.start, it.end.unwrap_or(Stretch::ALWAYS.to));
            goal.during.is_none()
                || overlapping(&windows, ran).iter().any(|window| window.encloses(ran))
        };
        Vec::from_iter(fitting.filter(is_during))
    });
    let options = Vec::from_iter(options);
    let servers = match compete {
        true => assign(items, &options),
        false => options.iter().map(|options| options.first().copied()).collect(),
    };

    let need = |(place, (item, server)): (usize, (&Item, Option<&Occurrence<'_>>))| {
        let chances = item.chances.iter().flat_map(|timing| {
            let around = overlapping(&windows, timing.focus()).iter();
            around.map(|window| Timing { within: timing.within.and(*window), ..*timing })
        });
        let chances = SmallVec::from_iter(chances);
        let time = item.chances.iter().map(|timing| timing.focus()).reduce(Stretch::hull)?;
        let want = server.is_none().then(|| Want::One { chances, cause: None }.into());
        let servers = server.into_iter().flat_map(Occurrence::ids).collect();
        // What was due before a save was the business of that plan.
        let is_past = scene.frame.past.is_some() && time.to < scene.frame.run.from;
        (!is_past).then_some(Need { time, item: place, servers, want })
    };
    let mut needs = Vec::from_iter(items.iter().zip(servers).enumerate().filter_map(need));
    needs.sort_by_key(Need::key);
    needs
}

/// The type and the pause of each member, and which is timed.
type Outline<'a> = (SmallVec<[(&'a str, Duration); 1]>, Option<usize>);

fn types(template: &Template) -> Outline<'_> {
    let members = template.members.iter();
    let members = members.map(|it| (it.pattern.activity_type.as_str(), it.pause));
    (members.collect(), template.timed)
}

fn bare(template: &Template) -> Template {
    let members = template.members.iter().map(|member| Member {
        pattern: Pattern { arguments: Vec::new(), ..member.pattern.clone() },
        ..member.clone()
    });
    Template { members: members.collect(), timed: template.timed }
}

fn fits(occurrence: &Occurrence<'_>, template: &Template, timing: Timing) -> bool {
    let is_within = |end: Option<Duration>| {
        timing.within == Stretch::ALWAYS || end.is_some_and(|end| end <= timing.within.to)
    };
    let mut members = template.members.iter().zip(&occurrence.members);
    occurrence.has_times(timing)
        && members.all(|(member, it)| {
            it.start >= timing.within.from
                && is_within(it.end)
                && member.pattern.admits(it.arguments)
        })
}

/// Gives each activity to at most one item, for the highest total value.
///
/// Items choose by value. Each may take an activity from an earlier one that can turn to another.
fn assign<'a, 'b>(
    items: &[Item],
    options: &[Vec<&'a Occurrence<'b>>],
) -> Vec<Option<&'a Occurrence<'b>>> {
    let mut order = Vec::from_iter(0..items.len());
    order.sort_by(|one, other| items[*other].value.total_cmp(&items[*one].value));
    let identity = |it: &Occurrence<'_>| (it.members[0].start, it.members[0].index);
    let mut servers: Vec<Option<&Occurrence<'_>>> = vec![None; items.len()];
    let mut holders = FxHashMap::<_, usize>::default();
    // For each activity that a search has reached, the item that would take it. A search that
    // fails leaves its entries, since no later one can get further through them.
    let mut takers = FxHashMap::default();
    for item in order {
        let (mut queue, mut next, mut free) = (vec![item], 0, None);
        while let Some(&taker) = queue.get(next).filter(|_| free.is_none()) {
            next += 1;
            for &option in &options[taker] {
                if takers.contains_key(&identity(option)) {
                    continue;
                }
                takers.insert(identity(option), taker);
                match holders.get(&identity(option)) {
                    Some(&holder) => queue.push(holder),
                    None => free = free.or(Some(option)),
                }
            }
        }
        let has_found = free.is_some();
        while let Some(taken) = free {
            let taker = takers[&identity(taken)];
            holders.insert(identity(taken), taker);
            free = servers[taker].replace(taken);
        }
        if has_found {
            takers.clear();
        }
    }
    servers
}
