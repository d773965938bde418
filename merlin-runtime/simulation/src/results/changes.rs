//! How two runs differ.

use std::ops::RangeInclusive;

use merlin_core::time::Duration;
use merlin_core::value::Value;
use rustc_hash::FxHashMap;

use super::{ResourceChange, Results, Span};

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

impl Results {
    /// How these differ within `window` from `other`, which must count time from the same date.
    pub(crate) fn changes_from(&self, other: &Self, window: RangeInclusive<Duration>) -> Changes {
        let start = *window.start().max(self.window().start()).max(other.window().start());
        let end = *window.end().min(self.window().end()).min(other.window().end());
        let resources = self.resource_changes(other, window.into());

        let (own, others) =
            (activities_by_directive(self, start, end), activities_by_directive(other, start, end));
        let ids = own.keys().chain(others.keys()).copied();
        let mut directives: Vec<_> = ids.filter(|id| own.get(id) != others.get(id)).collect();
        directives.sort_unstable();
        directives.dedup();
        Changes { resources, directives }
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
