//! Segments as files hold them: curves as lines, and each with its length, which is known only
//! once the next one starts.

use std::sync::Arc;

use merlin_core::protocol::Chords;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use merlin_engine::stream::{Chunk, Header};

/// A segment whose end is known.
pub(super) struct Closed<'a> {
    pub(super) start: Duration,
    pub(super) extent: Duration,
    pub(super) dynamics: &'a dyn AnyValue,
}

/// The last segment of each resource.
pub(super) struct OpenSegments {
    open: Vec<Option<(Duration, Box<dyn AnyValue>)>>,
    /// For each real resource that has begun.
    chords: Vec<Option<Box<dyn Chords>>>,
    chosen: Option<Arc<[bool]>>,
}

impl OpenSegments {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            open: header.catalog.resources.iter().map(|_| None).collect(),
            chords: header.catalog.resources.iter().map(|_| None).collect(),
            chosen: header.chosen.clone(),
        }
    }

    /// Calls `each` on every segment that this chunk closes, unless its resource is not written.
    #[inline]
    pub(super) fn feed(&mut self, chunk: &Chunk, mut each: impl FnMut(Closed<'_>)) {
        if self.chosen.as_ref().is_some_and(|chosen| !chosen[chunk.resource]) {
            return;
        }
        let chords = &mut self.chords[chunk.resource];
        if chords.is_none() {
            *chords = chunk.segments.chords();
        }
        let mut segments = &*chunk.segments;
        let mut lines = Vec::new();
        if let Some(chords) = chords {
            chords.feed(segments, &mut lines);
            if let Some(end) = segments.end() {
                chords.close(end, &mut lines);
            }
            segments = &lines;
        }
        if segments.len() == 0 {
            return;
        }
        let mut open = segments.segment(0);
        self.close(chunk.resource, open.0, &mut each);
        for index in 1..segments.len() {
            let next = segments.segment(index);
            each(Closed { start: open.0, extent: next.0 - open.0, dynamics: open.1 });
            open = next;
        }
        self.open[chunk.resource] = Some((open.0, open.1.clone_any()));
    }

    /// Calls `each` on a resource's last segment, if it has any.
    pub(super) fn close(&mut self, resource: usize, end: Duration, each: impl FnOnce(Closed<'_>)) {
        if let Some((start, dynamics)) = self.open[resource].take() {
            each(Closed { start, extent: end - start, dynamics: &*dynamics });
        }
    }
}
