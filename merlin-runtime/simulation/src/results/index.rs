//! Tables for finding things in results, each made when it is first needed.

use std::sync::OnceLock;

use merlin_core::protocol::Linear;
use merlin_core::time::Duration;
use rustc_hash::FxHashMap;

use super::{Results, Span};

pub(super) type Lines = Vec<(Duration, Linear)>;

#[derive(Default)]
pub(super) struct Index {
    /// The resources in the order of their names.
    resources: OnceLock<Vec<usize>>,
    /// For each real resource, the lines that a file would hold.
    lines: OnceLock<Vec<OnceLock<Lines>>>,
    /// The spans of each directive type.
    by_type: OnceLock<Vec<Vec<usize>>>,
    /// The span of each directive.
    by_directive: OnceLock<FxHashMap<i64, usize>>,
    /// The spans that have parents, in the order of those.
    by_parent: OnceLock<Vec<usize>>,
    /// The outermost ancestor of each span.
    roots: OnceLock<Vec<usize>>,
}

impl Index {
    /// Forgets all that depends on how far the results reach.
    pub(super) fn reset(&mut self) {
        *self = Self { resources: std::mem::take(&mut self.resources), ..Self::default() };
    }
}

impl Results {
    pub(super) fn resource_named(&self, name: &str) -> Option<usize> {
        let resources = &self.header.catalog.resources;
        let sorted = self.index.resources.get_or_init(|| {
            let mut sorted = Vec::from_iter(0..resources.len());
            sorted.sort_unstable_by_key(|&index| &resources[index].name);
            sorted
        });
        let place = sorted.binary_search_by(|&index| resources[index].name.as_str().cmp(name));
        Some(sorted[place.ok()?])
    }

    pub(super) fn lines(&self, resource: usize, make: impl FnOnce() -> Lines) -> &Lines {
        let all = self.index.lines.get_or_init(|| vec![OnceLock::new(); self.profiles.len()]);
        all[resource].get_or_init(make)
    }

    pub(super) fn indices_of_type(&self, directive_type: usize) -> &[usize] {
        let by_type = self.index.by_type.get_or_init(|| {
            let mut by_type = vec![Vec::new(); self.header.catalog.activities.len()];
            for span in self.spans() {
                by_type[span.directive_type()].push(span.index());
            }
            by_type
        });
        &by_type[directive_type]
    }

    /// The spans of the activity type with this name, in the order in which they started.
    pub fn spans_of_type(&self, name: &str) -> impl ExactSizeIterator<Item = Span<'_>> + use<'_> {
        let indices = match self.blueprint.model_type.directive_type(name) {
            Some((directive_type, _)) => self.indices_of_type(directive_type),
            None => &[],
        };
        indices.iter().map(|&index| Span { results: self, index })
    }

    /// The span of the directive with this id, if it started.
    ///
    /// Where a resumed run has inherited a span with the same id, this gives the later one.
    pub fn span_of_directive(&self, id: i64) -> Option<Span<'_>> {
        let by_directive = self.index.by_directive.get_or_init(|| {
            self.spans().filter_map(|span| Some((span.directive()?, span.index()))).collect()
        });
        self.span(*by_directive.get(&id)?)
    }
}

impl Span<'_> {
    /// The activities that it started, in the order in which they did.
    pub fn children(self) -> impl ExactSizeIterator<Item = Self> {
        let parent_of = move |&index: &usize| Self { index, ..self }.parent().map(Span::index);
        let sorted = self.results.index.by_parent.get_or_init(|| {
            let children = self.results.spans().filter(|span| span.parent().is_some());
            let mut sorted: Vec<_> = children.map(Span::index).collect();
            sorted.sort_by_key(parent_of);
            sorted
        });
        let first = sorted.partition_point(|child| parent_of(child) < Some(self.index));
        let end = sorted.partition_point(|child| parent_of(child) <= Some(self.index));
        sorted[first..end].iter().map(move |&index| Self { index, ..self })
    }

    /// The id of the directive from which it descends, or its own. There is none under a daemon.
    pub fn root_directive(self) -> Option<i64> {
        let roots = self.results.index.roots.get_or_init(|| {
            let mut roots = Vec::with_capacity(self.results.spans.len());
            // A parent starts before its children do.
            for span in self.results.spans() {
                roots.push(span.parent().map_or(span.index, |parent| roots[parent.index]));
            }
            roots
        });
        Self { index: roots.get(self.index).copied().unwrap_or(self.index), ..self }
            .outermost_directive()
    }
}
