//! Cutting results back to an earlier point of their run.

use super::Results;
use crate::simulation::Run;
use crate::stream::SpanKey;

/// How much results held at some point.
pub(crate) struct Extent {
    segments: Vec<usize>,
    spans: usize,
    events: usize,
}

impl Extent {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.segments)
    }
}

impl Results {
    pub(crate) fn extent(&self) -> Extent {
        let segments = self
            .profiles
            .iter()
            .map(|profile| profile.as_ref().map_or(0, |segments| segments.len()));
        Extent { segments: segments.collect(), spans: self.spans.len(), events: self.events.len() }
    }

    /// `open` gives the spans that had not ended by then.
    pub(crate) fn cut_back(&mut self, extent: &Extent, open: impl Iterator<Item = SpanKey>) {
        for (profile, len) in self.profiles.iter_mut().zip(&extent.segments) {
            profile.iter_mut().for_each(|segments| segments.truncate(*len));
        }
        self.spans.truncate(extent.spans);
        self.events.truncate(extent.events);
        open.for_each(|span| self.spans[span.0 as usize].set_end(None));
    }

    /// Takes the handles of a model that was built again.
    pub(crate) fn adopt(&mut self, run: &Run) {
        (self.header, self.model) = (run.header.clone(), run.engine.model().clone());
    }
}
