//! Gathers segments, spans and events into batches.

use std::any::Any;
use std::sync::Arc;
use std::{iter, mem};

use merlin_core::protocol::{NotFinite, Recorder, weigh};
use merlin_core::resources::Polynomial;
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, non_finite_path};

use super::blame::Halt;
use crate::ids::{ResourceId, Table};
use crate::stream::{Batch, Catalog, Chunk, Record, SpanKey};

/// The weight, in words, of the segments that are worth handing to another thread.
const BATCH_WEIGHT: usize = 8192;

/// A batch holds about this many words per resource too, or a wide model's chunks would be tiny.
const WEIGHT_PER_RESOURCE: usize = 8;

/// For how many records room is kept after a crowded instant.
const KEPT_ROOM: usize = 8192;

/// Enough to show the pattern of a livelock, whose every turn would fill gigabytes.
const ABRIDGED_RECORDS: usize = 1000;

pub(super) struct Track {
    pub(super) recorder: Box<dyn Recorder>,
    /// Another resource that records the same node.
    pub(super) next: Option<ResourceId>,
    /// Whether it is in `Recording::filling`.
    filling: bool,
}

impl Track {
    pub(super) fn new(recorder: Box<dyn Recorder>) -> Self {
        Self { recorder, next: None, filling: false }
    }
}

pub(super) struct Recording {
    pub(super) catalog: Arc<Catalog>,
    pub(super) tracks: Table<ResourceId, Track>,
    /// The resource being sampled, for a fault to name.
    pub(super) sampling: Option<ResourceId>,
    pub(super) spans: u64,

    filling: Vec<ResourceId>,
    segment_weight: usize,
    records: Vec<Record>,

    /// How many runs of events this round has had. See [`Record::Run`].
    runs: u32,
    /// The run that the running branch's events follow, or 0.
    after: u32,
    /// Whether the running branch's last event is in the last run, with no spawn since.
    in_run: bool,
}

impl Recording {
    pub(super) fn new(catalog: Catalog, tracks: Table<ResourceId, Track>) -> Self {
        Self {
            catalog: Arc::new(catalog),
            tracks,
            sampling: None,
            spans: 0,
            filling: Vec::new(),
            segment_weight: 0,
            records: Vec::new(),
            runs: 0,
            after: 0,
            in_run: false,
        }
    }

    /// Gives the next resource that records the same node.
    #[inline]
    pub(super) fn sample(
        &mut self,
        resource: ResourceId,
        now: Duration,
        value: &dyn AnyValue,
    ) -> Option<ResourceId> {
        let track = &mut self.tracks[resource];
        let (weight, next) = (track.recorder.sample(now, value), track.next);
        self.count(resource, weight.unwrap_or_else(|unfit| halt_at(value, "its value", unfit)));
        next
    }

    pub(super) fn close(&mut self, end: Duration) {
        for resource in self.tracks.ids() {
            self.sampling = Some(resource);
            let weight = self.tracks[resource].recorder.close(end);
            self.count(resource, weight.unwrap_or_else(|unfit| Halt::not_finite(unfit).raise()));
        }
        self.sampling = None;
    }

    #[inline(always)]
    fn count(&mut self, resource: ResourceId, weight: usize) {
        self.segment_weight += weight;
        if weight > 0 && !mem::replace(&mut self.tracks[resource].filling, true) {
            self.filling.push(resource);
        }
    }

    /// Halts unless a value that is about to go into a record is fit for results.
    pub(super) fn weigh(&self, value: &dyn AnyValue, place: &str) {
        weigh(value).unwrap_or_else(|unfit| halt_at(value, place, unfit));
    }

    pub(super) fn next_span(&mut self) -> SpanKey {
        self.spans += 1;
        SpanKey(self.spans - 1)
    }

    #[inline]
    pub(super) fn begin_branch(&mut self, after: u32) {
        (self.after, self.in_run) = (after, false);
    }

    /// Notes a spawn, and gives the run that both the child and the rest of its parent follow.
    pub(super) fn fork(&mut self) -> u32 {
        if mem::take(&mut self.in_run) {
            self.after = self.runs;
        }
        self.after
    }

    #[inline]
    pub(super) fn end_round(&mut self) {
        self.runs = 0;
    }

    /// Adds a record that has a place in the round's graph of events.
    #[inline(always)]
    pub(super) fn event(&mut self, now: Duration, record: Record) {
        if !mem::replace(&mut self.in_run, true) {
            self.begin_run(now);
        }
        self.note(|| record);
    }

    fn begin_run(&mut self, now: Duration) {
        if self.runs == 0 {
            self.note(|| Record::Round { time: now });
        }
        self.runs += 1;
        let after = self.after;
        self.note(|| Record::Run { after });
    }

    /// Making room first lets the record be built where it stays.
    #[inline(always)]
    pub(super) fn note(&mut self, record: impl FnOnce() -> Record) {
        self.records.extend(iter::once_with(record));
    }

    /// Keeps only the beginning of what the instant `now` has recorded.
    pub(super) fn abridge(&mut self, now: Duration) {
        let begins = |record: &Record| matches!(record, Record::Round { time } if *time == now);
        if let Some(first) = self.records.iter().position(begins) {
            self.records.truncate(first + ABRIDGED_RECORDS);
        }
    }

    /// Their room is used again. Asking for so large a block would have the allocator tidy up all
    /// the small ones that it keeps at hand.
    pub(super) fn drain_records(&mut self) -> impl Iterator<Item = Record> {
        self.records.shrink_to(KEPT_ROOM);
        self.records.drain(..)
    }

    pub(super) fn take_chunks_if_enough(&mut self) -> Vec<Chunk> {
        let enough = BATCH_WEIGHT + WEIGHT_PER_RESOURCE * self.filling.len();
        if self.segment_weight >= enough { self.take_chunks() } else { Vec::new() }
    }

    fn take_chunks(&mut self) -> Vec<Chunk> {
        self.segment_weight = 0;
        let chunks = self.filling.drain(..).map(|resource| {
            let track = &mut self.tracks[resource];
            track.filling = false;
            Chunk { resource: resource.index(), segments: track.recorder.take() }
        });
        chunks.collect()
    }

    pub(super) fn take_all(&mut self) -> Batch {
        Batch { records: mem::take(&mut self.records), chunks: self.take_chunks() }
    }
}

/// Halts on a value that no file can hold, and names the field at fault.
#[cold]
fn halt_at(value: &dyn AnyValue, place: &str, unfit: NotFinite) -> ! {
    // The fields of a course are ours, and mean nothing to the model's author.
    let is_course = (value as &dyn Any).is::<Polynomial>();
    let message = match non_finite_path(value).filter(|_| !is_course) {
        Some(path) => format!("in `{path}` of {place}, {unfit}"),
        None => format!("in {place}, {unfit}"),
    };
    Halt::not_finite(message).raise()
}
