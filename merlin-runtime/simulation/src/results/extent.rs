//! Cutting results back to an earlier point of their run.

use merlin_core::value::AnyValue;
use merlin_engine::SpanValues;

use super::chronicle::Mark;
use super::{Conclusion, Results};
use merlin_engine::stream::SpanKey;

/// How much results held at some point.
pub(crate) struct Extent {
    segments: Vec<usize>,
    spans: usize,
    events: usize,
    chronicle: Mark,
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
        Extent {
            segments: segments.collect(),
            spans: self.spans.len(),
            events: self.events.len(),
            chronicle: self.chronicle.mark(),
        }
    }

    /// What a span holds, for other results to begin with it open.
    pub(crate) fn span_values(&self, span: SpanKey) -> SpanValues {
        let index = span.0 as usize;
        let arguments = self.span(index).expect("the main line has started it").arguments();
        // The body may have returned already. If it has not, it will say again what it returns.
        let attributes = self.spans[index].attributes.as_deref().map(AnyValue::clone_any);
        SpanValues { arguments: arguments.clone_any(), attributes }
    }

    /// `open` gives the spans that had not ended by then.
    pub(crate) fn cut_back(&mut self, extent: &Extent, open: impl Iterator<Item = SpanKey>) {
        for (profile, len) in self.profiles.iter_mut().zip(&extent.segments) {
            profile.iter_mut().for_each(|segments| segments.truncate(*len));
        }
        self.conclusion = Conclusion::stopped_at(self.header.from);
        self.index.reset();
        self.spans.truncate(extent.spans);
        self.events.truncate(extent.events);
        self.chronicle.cut_back(extent.chronicle);
        open.for_each(|span| self.spans[span.0 as usize].set_end(None, false));
    }
}
