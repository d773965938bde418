//! How two runs differ.

use std::ops::RangeInclusive;

use merlin_core::protocol::ProfileKind;
use merlin_core::time::Duration;
use merlin_core::value::Value;
use rustc_hash::FxHashMap;

use super::{Profile, Results, Span};

/// How one run differs from another, over the time that both cover.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// The resources that differ, the earliest first.
    pub resources: Vec<ResourceChange>,
    /// The ids of the directives whose activities differ in when they run or what they compute, or
    /// that run in only one. They are in order.
    pub directives: Vec<i64>,
}

/// Where one resource differs between two runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResourceChange {
    /// Its name.
    pub name: String,
    /// The first instant at which its values differ.
    pub from: Duration,
}

impl Results {
    /// How these differ within `window` from `other`, which must count time from the same date.
    pub(crate) fn changes_from(&self, other: &Self, window: RangeInclusive<Duration>) -> Changes {
        let start = *window.start().max(self.window().start()).max(other.window().start());
        let end = *window.end().min(self.window().end()).min(other.window().end());
        let changed = |profile: Profile<'_>| {
            let name = &profile.resource().name;
            Some(ResourceChange {
                name: name.clone(),
                from: self.first_difference(other, profile, start, end)?,
            })
        };
        let mut resources: Vec<_> = self.profiles().filter_map(changed).collect();
        resources.sort_by_key(|change| change.from);

        let (own, others) =
            (activities_by_directive(self, start, end), activities_by_directive(other, start, end));
        let ids = own.keys().chain(others.keys()).copied();
        let mut directives: Vec<_> = ids.filter(|id| own.get(id) != others.get(id)).collect();
        directives.sort_unstable();
        directives.dedup();
        Changes { resources, directives }
    }

    fn first_difference(
        &self,
        other: &Self,
        profile: Profile<'_>,
        start: Duration,
        end: Duration,
    ) -> Option<Duration> {
        let name = &profile.resource().name;
        let Some(theirs) = other.profile(name) else { return Some(start) };
        if profile.resource().kind == ProfileKind::Real {
            let gap = (self.real(name).ok()? - other.real(name).ok()?).during(start..=end);
            return (gap.above(0.0) | gap.below(0.0)).iter().next().map(|window| window.start());
        }
        let first_change_in = |changing: Profile<'_>| {
            let times = changing.segments().map(|segment| segment.start.max(start));
            times.take_while(|time| *time <= end).find(|time| profile.at(*time) != theirs.at(*time))
        };
        first_change_in(profile).into_iter().chain(first_change_in(theirs)).min()
    }
}

/// An activity's type, start, end, arguments and attributes.
type Outline<'a> = (&'a str, Duration, Option<Duration>, Value, Option<Value>);

/// What runs from `start` to `end`, as it stands at `end`.
fn activities_by_directive(
    results: &Results,
    start: Duration,
    end: Duration,
) -> FxHashMap<i64, Vec<Outline<'_>>> {
    let mut by_directive = FxHashMap::<i64, Vec<Outline<'_>>>::default();
    let is_running =
        |span: &Span<'_>| span.start() <= end && span.end().is_none_or(|it| it >= start);
    for span in results.spans().filter(is_running) {
        let Some(id) = span.root_directive() else { continue };
        let ended = span.end().filter(|time| *time <= end);
        let attributes = ended.and(span.attributes()).map(Value::of);
        let outline =
            (span.activity_type(), span.start(), ended, Value::of(span.arguments()), attributes);
        by_directive.entry(id).or_default().push(outline);
    }
    by_directive
}
