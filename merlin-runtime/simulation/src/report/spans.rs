//! Activities as columns, and a line of details for each.

use std::iter::successors;

use merlin_core::value::Value;
use rustc_hash::FxHashMap;

use super::Page;
use super::manifest::{ActivityType, Spans};
use crate::check::Check;
use crate::plan::Plan;
use crate::results::Span;
use crate::{Results, wording};

impl Page {
    pub(super) fn spans(&mut self, plan: &Plan, check: &Check<'_>) {
        let results = check.results;
        let types = results.header.catalog.activities.iter().map(|activity| ActivityType {
            name: activity.name.clone(),
            subsystem: activity.subsystem.clone(),
            description: activity.description.clone(),
        });
        self.manifest.types = types.collect();

        let mut violating = vec![0.0; results.spans().len()];
        for violation in check.findings().iter().flat_map(|finding| &finding.violations) {
            // Those that ended before a resumed save are not on the page.
            let shown = violation.activities.iter().filter(|span| **span < results.spans().len());
            shown.for_each(|&span| violating[span] = 1.0);
        }
        let named = plan.directives.iter().filter(|each| each.name != each.activity_type);
        let names: FxHashMap<_, _> = named.map(|each| (each.id, &each.name)).collect();
        let details = |span: Span<'_>| {
            let given = wording::fields(Value::of(span.arguments()), Some(&span.info().arguments));
            let computed = span.attributes().map(Value::of).filter(|value| *value != Value::Null);
            let computed =
                computed.map(|value| wording::fields(value, Some(&span.info().attributes)));
            let ending = vec![("ending".into(), "interrupted".into())];
            let computed = if span.is_interrupted() { Some(ending) } else { computed };
            let name = span.directive().and_then(|id| names.get(&id));
            // An id goes as text, since a double would round a large one.
            (span.directive().map(|id| id.to_string()), name, given, computed.unwrap_or_default())
        };

        let (blocks, end) = (&mut self.blocks, *results.window().end());
        let parent = |span: Span<'_>| span.parent().map_or(-1, |parent| parent.index() as i64);
        self.manifest.spans = Spans {
            start: blocks.times(results.spans().map(Span::start)),
            end: blocks.times(results.spans().map(|span| span.end().unwrap_or(end))),
            r#type: blocks.numbers(results.spans().map(|span| span.directive_type() as f64)),
            parent: blocks.integers(results.spans().map(parent)),
            unfinished: blocks.numbers(results.spans().map(|span| span.end().is_none().into())),
            violating: blocks.numbers(violating),
            details: blocks.lines(results.spans().map(details)),
        };
        self.manifest.culprits = culprits(results);
    }
}

/// The activities that the fault, or else the first conflict, names.
fn culprits(results: &Results) -> Vec<usize> {
    let Some(fault) = results.fault().or(results.conflicts().first()) else { return Vec::new() };
    let is_named = |span: &Span<'_>| {
        fault.culprits.iter().any(|culprit| {
            let lineage = successors(Some(*span), |span| span.parent()).map(Span::activity_type);
            lineage.eq(culprit.activities.iter().rev())
                && culprit.directive == span.root_directive()
        })
    };
    let was_running = |span: &Span<'_>| {
        span.start() <= fault.time && span.end().is_none_or(|end| end >= fault.time)
    };
    results.spans().filter(was_running).filter(is_named).map(Span::index).collect()
}
