//! Gives segments their lengths, which are known only once the next one starts.

use std::sync::Arc;

use merlin_core::protocol::Linear;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use merlin_engine::stream::{Chunk, Header};

/// A segment whose end is known.
pub(super) struct Closed<'a> {
    pub(super) start: Duration,
    pub(super) extent: Duration,
    pub(super) dynamics: &'a dyn AnyValue,
}

/// A line's values at the first and the last instant of its segment, between which all others lie.
///
/// A segment's end belongs to the next one, if there is any, and by then the line may have passed a
/// bound at which the resource stops.
pub fn end_values(line: Linear, extent: Duration, is_last: bool) -> [f64; 2] {
    let last = if is_last { extent } else { extent - Duration::MICROSECOND };
    [line.initial, line.after(last.max(Duration::ZERO))]
}

/// The last segment of each resource.
pub(super) struct OpenSegments {
    open: Vec<Option<(Duration, Box<dyn AnyValue>)>>,
    chosen: Option<Arc<[bool]>>,
}

impl OpenSegments {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            open: header.catalog.resources.iter().map(|_| None).collect(),
            chosen: header.chosen.clone(),
        }
    }

    /// Calls `each` on every segment that this chunk closes, unless its resource is not written.
    #[inline]
    pub(super) fn feed(&mut self, chunk: &Chunk, mut each: impl FnMut(Closed<'_>)) {
        if self.chosen.as_ref().is_some_and(|chosen| !chosen[chunk.resource]) {
            return;
        }
        let mut open = chunk.segments.segment(0);
        self.close(chunk.resource, open.0, &mut each);
        for index in 1..chunk.segments.len() {
            let next = chunk.segments.segment(index);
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
