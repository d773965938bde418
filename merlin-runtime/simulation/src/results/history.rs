//! Results as constraints and queries read them.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use merlin_core::constraints::Checker;
use merlin_core::protocol::{EventLog, History, NodeId, ResourceType, Segments, SpanRecord};
use merlin_core::time::Duration;
use rustc_hash::FxHashMap;

use super::{Profile, Results, Span};

/// What time a checker speaks of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// Only that of the results.
    Own,
    /// That of the whole chain of runs, of which the results may be any part.
    Whole,
}

impl Results {
    /// Lends out a checker of these results, or says why there can be none.
    pub(crate) fn with_checker<T>(
        &self,
        view: View,
        body: impl FnOnce(&Checker<'_>, &Recorded<'_>) -> T,
    ) -> Result<T, String> {
        if self.profiles().any(|profile| profile.stored().is_none()) {
            return Err("the run stopped before its resources were recorded".into());
        }
        let built = self.blueprint.built().map_err(|error| error.to_string())?;
        // Of the resources that record one node, the first is inserted last, and so names it.
        let nodes = built.catalog.nodes.iter().enumerate().rev();
        let resources = nodes.map(|(index, node)| (*node, (index, OnceCell::new()))).collect();
        let history = Recorded { results: self, view, resources };
        Ok(body(&Checker::new(&built.model, &history), &history))
    }
}

/// A profile with its past put before it, if it has any.
type Joined = OnceCell<Option<Box<dyn Segments>>>;

/// Results, with the resource that each of a model's nodes is recorded as.
pub(crate) struct Recorded<'a> {
    results: &'a Results,
    view: View,
    resources: FxHashMap<NodeId, (usize, Joined)>,
}

impl Recorded<'_> {
    /// The spans from before a save come first.
    pub(super) fn all_spans(&self) -> impl Iterator<Item = Span<'_>> {
        self.past_spans().chain(self.results.spans())
    }

    /// The first name under which a node is recorded.
    pub(super) fn name(&self, node: NodeId) -> Option<&str> {
        Some(&self.results.header.catalog.resources[self.resources.get(&node)?.0].name)
    }

    fn past_spans(&self) -> impl Iterator<Item = Span<'_>> {
        (self.view == View::Whole).then(|| self.results.past_spans()).into_iter().flatten()
    }
}

impl History for Recorded<'_> {
    fn world(&self) -> RangeInclusive<Duration> {
        let results = self.results;
        match self.view {
            View::Own => results.window(),
            View::Whole if results.is_complete() => Duration::ZERO..=results.chain.horizon,
            View::Whole => Duration::ZERO..=self.end(),
        }
    }

    fn end(&self) -> Duration {
        *self.results.window().end()
    }

    fn profile(&self, node: NodeId) -> Option<(&ResourceType, &dyn Segments)> {
        let (index, joined) = self.resources.get(&node)?;
        let profile = Profile { results: self.results, index: *index };
        let joined = joined.get_or_init(|| match self.view {
            View::Own => None,
            View::Whole => self.results.with_past(profile),
        });
        Some((profile.resource(), joined.as_deref().or(profile.stored())?))
    }

    fn resumed_at(&self) -> Option<Duration> {
        self.results.chain.resumed.as_ref().map(|saved| saved.state.time())
    }

    fn saved_events(&self, node: NodeId) -> Option<EventLog> {
        self.results.saved_events(self.name(node)?)
    }

    fn spans_known_from(&self, directive_type: usize) -> Duration {
        match self.view {
            View::Own => self.results.header.from,
            View::Whole => self.results.spans_known_from(directive_type),
        }
    }

    fn spans(
        &self,
        directive_type: Option<usize>,
    ) -> Box<dyn Iterator<Item = SpanRecord<'_>> + '_> {
        let Some(wanted) = directive_type else { return Box::new(self.all_spans().map(record)) };
        let results = self.results;
        let past = self.past_spans().filter(move |span| span.directive_type() == wanted);
        let own = results.indices_of_type(wanted).iter().map(move |&index| Span { results, index });
        Box::new(past.chain(own).map(record))
    }
}

fn record(span: Span<'_>) -> SpanRecord<'_> {
    SpanRecord {
        index: span.index(),
        activity_type: span.activity_type(),
        is_root: span.is_root(),
        start: span.start(),
        end: span.end(),
        arguments: span.arguments(),
    }
}
