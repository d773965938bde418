//! The activities in some results that count as a goal's own would.

use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Scene;
use crate::goal::Timing;
use crate::pattern::Pattern;
use crate::stretch::Stretch;
use crate::template::Template;

/// An activity in the results, or one that ended before them.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub(super) start: Duration,
    pub(super) end: Option<Duration>,
    /// The index of its span.
    pub(super) index: Option<usize>,
    /// The directive from which it descends.
    pub(super) root: Option<i64>,
    pub(super) arguments: &'a dyn AnyValue,
}

/// One activity, or all the members of a group.
#[derive(Clone)]
pub(super) struct Occurrence<'a> {
    /// These are the times of the part to which the goal's times apply.
    pub(super) start: Duration,
    pub(super) end: Option<Duration>,
    pub(super) members: Members<'a>,
    /// Whether it counts by the goal's pattern for existing activities, and not by its template.
    pub(super) is_stand_in: bool,
}

impl Occurrence<'_> {
    pub(super) fn ids(&self) -> impl Iterator<Item = i64> {
        self.members.iter().filter_map(|member| member.root)
    }

    /// One that has not ended has the times only if they say nothing of its end.
    pub(super) fn has_times(&self, timing: Timing) -> bool {
        let ends_in_time = self.end.is_some_and(|end| timing.ends.contains(end));
        timing.starts.contains(self.start) && (timing.ends == Stretch::ALWAYS || ends_in_time)
    }
}

impl<'a> Scene<'a> {
    /// In the order of their starts.
    pub(super) fn occurrences(
        self,
        template: &Template,
        existing: Option<&Pattern>,
    ) -> Vec<Occurrence<'a>> {
        let mut all = self.groups(template);
        if let Some(existing) = existing {
            // The template then counts only for what goals have placed, now or before a save.
            all.retain(|it| {
                it.members[0].index.is_none() || it.ids().any(|id| self.placed.contains_key(&id))
            });
            // An activity that the template already counts must not count twice.
            let members = all.iter().flat_map(|it| &it.members);
            let mut counted = Vec::from_iter(members.map(|it| (it.start, it.index)));
            counted.sort_unstable();
            let others = self.sightings(existing).into_iter();
            let others = others.filter(|it| counted.binary_search(&(it.start, it.index)).is_err());
            all.extend(others.map(|it| Occurrence {
                start: it.start,
                end: it.end,
                members: smallvec![it],
                is_stand_in: true,
            }));
        }
        all.sort_by_key(|it| it.start);
        all
    }

    fn groups(self, template: &Template) -> Vec<Occurrence<'a>> {
        let later_members = template.members[1..].iter();
        let later = Vec::from_iter(later_members.map(|it| (it.pause, self.sightings(&it.pattern))));
        let (first, last) = template.timed_members();
        // An activity belongs to only one group.
        let mut used = FxHashSet::default();
        let group = |head: Sighting<'a>| {
            let mut members: Members<'a> = smallvec![head];
            if !later.is_empty() {
                let is_free = head.index.is_none_or(|index| !used.contains(&index));
                (is_free && complete(&mut members, &later, &used)).then_some(())?;
                used.extend(members.iter().filter_map(|member| member.index));
            }
            let (start, end) = (members[first].start, members[last].end);
            Some(Occurrence { start, end, members, is_stand_in: false })
        };
        self.sightings(&template.members[0].pattern).into_iter().filter_map(group).collect()
    }

    /// In the order of their starts.
    pub(super) fn sightings(self, pattern: &Pattern) -> Vec<Sighting<'a>> {
        let spans = self.results.spans_of_type(&pattern.activity_type);
        let spans = spans.filter(|span| pattern.admits(span.arguments()));
        let mut all = Vec::from_iter(spans.map(|span| Sighting {
            start: span.start(),
            end: span.end(),
            index: Some(span.index()),
            root: span.root_directive(),
            arguments: span.arguments(),
        }));
        let is_at_the_start = *self.results.window().start() <= self.frame.run.from;
        if let Some(past) = self.frame.past.as_ref().filter(|_| is_at_the_start) {
            all.extend(past.matching(pattern).into_iter().map(|(time, arguments)| Sighting {
                start: time.from,
                end: Some(time.to),
                index: None,
                root: None,
                arguments,
            }));
        }
        all.sort_by_key(|it| it.start);
        all
    }
}

type Members<'a> = SmallVec<[Sighting<'a>; 1]>;

/// Adds to a group the members that follow its last. `later` has the pause before each of those,
/// and the activities that could be it. Says whether it found them all.
fn complete<'a>(
    members: &mut Members<'a>,
    later: &[(Duration, Vec<Sighting<'a>>)],
    used: &FxHashSet<usize>,
) -> bool {
    let Some(((pause, candidates), rest)) = later.split_first() else { return true };
    let Some(due) = members.last().and_then(|last| last.end).map(|end| end + *pause) else {
        return false;
    };
    let from = candidates.partition_point(|it| it.start < due);
    for next in candidates[from..].iter().take_while(|it| it.start == due) {
        let is_free = |index| {
            !used.contains(&index) && members.iter().all(|member| member.index != Some(index))
        };
        if next.index.is_none_or(is_free) {
            members.push(*next);
            if complete(members, rest, used) {
                return true;
            }
            members.pop();
        }
    }
    false
}
