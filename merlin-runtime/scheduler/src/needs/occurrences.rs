//! The activities in some results that count as a goal's own would.

use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};
use smallvec::{SmallVec, smallvec};

use super::Scene;
use crate::goal::Timing;
use crate::pattern::Pattern;
use crate::stretch::Stretch;
use crate::template::{Template, examine};

/// An activity in the results, or a directive that started before them.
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
    pub(super) members: SmallVec<[Sighting<'a>; 1]>,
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
        let complete = |head: Sighting<'a>| {
            let mut members: SmallVec<[Sighting<'a>; 1]> = smallvec![head];
            for (pause, candidates) in &later {
                let previous = members[members.len() - 1];
                let from = candidates.partition_point(|it| it.start < previous.start);
                let mut others = candidates[from..].iter().filter(|it| {
                    !members
                        .iter()
                        .any(|member| (member.start, member.index) == (it.start, it.index))
                });
                let next = match previous.end {
                    // A saved state does not say when a directive ended.
                    _ if previous.index.is_none() => others.next()?,
                    end => {
                        let due = end? + *pause;
                        others.find(|it| it.start >= due).filter(|it| it.start == due)?
                    }
                };
                members.push(*next);
            }
            let (start, end) = (members[first].start, members[last].end);
            Some(Occurrence { start, end, members, is_stand_in: false })
        };
        self.sightings(&template.members[0].pattern).into_iter().filter_map(complete).collect()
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
            let resumed = all.iter().filter(|it| it.start < self.frame.run.from);
            let running = Vec::from_iter(resumed.map(|it| it.start));
            let ended = past.started.iter().filter(|(start, name, arguments)| {
                *name == pattern.activity_type
                    && pattern.admits(arguments)
                    && !running.contains(start)
            });
            all.extend(ended.map(|(start, name, arguments)| self.ended(*start, name, arguments)));
        }
        all.sort_by_key(|it| it.start);
        all
    }

    fn ended(self, start: Duration, activity_type: &str, arguments: &'a Value) -> Sighting<'a> {
        let declared = examine(self.frame.simulator.model_type(), activity_type, arguments);
        let end = start + declared.ok().flatten().unwrap_or_default();
        Sighting { start, end: Some(end), index: None, root: None, arguments }
    }
}
