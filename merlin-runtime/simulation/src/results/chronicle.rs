//! The order in which spans and events came about, so that results in memory can be written to a file
//! just as a run would have written them.

use std::io;

use merlin_core::time::Duration;
use merlin_engine::stream::{Chunk, Ending, Record, SpanKey, Started};

use super::Results;
use crate::output::{Parcel, Sink};
use crate::packing::Packer;
use crate::record_kinds::{ENDED, PUBLISHED, RETURNED, ROUND, RUN, STARTED};

/// The kind of a record takes the low bits of its number.
const KIND_BITS: u32 = 3;

/// A number for each record. All else about it is in the results.
#[derive(Default)]
pub(super) struct Chronicle {
    numbers: Packer,
    last_round: Duration,
}

/// How far a chronicle had got.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    length: usize,
    last_round: Duration,
}

impl Chronicle {
    /// `spans` is how many have started before this record.
    #[inline]
    pub(super) fn note(&mut self, record: &Record, spans: usize) {
        let (kind, detail) = match record {
            Record::Round { time } => {
                (ROUND, (*time - std::mem::replace(&mut self.last_round, *time)).as_micros() as u64)
            }
            Record::Run { after } => (RUN, u64::from(*after)),
            Record::Started(_) => (STARTED, 0),
            Record::Returned { span, .. } => (RETURNED, spans as u64 - span.0),
            Record::Ended { span, .. } => (ENDED, spans as u64 - span.0),
            Record::Published { .. } => (PUBLISHED, 0),
        };
        self.numbers.number(detail << KIND_BITS | kind);
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { length: self.numbers.0.len(), last_round: self.last_round }
    }

    pub(super) fn cut_back(&mut self, mark: Mark) {
        self.numbers.0.truncate(mark.length);
        self.last_round = mark.last_round;
    }
}

impl Results {
    /// Gives a sink all that the run gave, as copies.
    pub(crate) fn replay(&self, sink: &mut dyn Sink) -> io::Result<()> {
        let (mut numbers, mut events) = (self.chronicle.numbers.read(), self.events.iter());
        let (mut time, mut started) = (Duration::ZERO, 0);
        let mut parcel = Parcel::new(sink.reads_values());
        while !numbers.is_empty() {
            let number = numbers.number();
            let (kind, detail) = (number & ((1 << KIND_BITS) - 1), number >> KIND_BITS);
            if kind == ROUND && parcel.is_full() {
                parcel.deliver(sink)?;
            }
            let span = || self.span((started - detail) as usize).expect("it has started");
            parcel.pack(&match kind {
                ROUND => {
                    time += Duration::from_micros(detail as i64);
                    Record::Round { time }
                }
                RUN => Record::Run { after: detail as u32 },
                STARTED => {
                    let span = span();
                    started += 1;
                    Record::Started(Started {
                        span: SpanKey(span.index() as u64),
                        parent: span.parent().map(|parent| SpanKey(parent.index() as u64)),
                        directive: span.directive(),
                        directive_type: span.directive_type() as u32,
                        start: span.start(),
                        arguments: span.arguments(),
                    })
                }
                RETURNED => {
                    let attributes = self.spans[span().index()].attributes.as_deref();
                    let attributes = attributes.expect("it has returned");
                    Record::Returned { span: SpanKey(started - detail), attributes }
                }
                ENDED => Record::Ended {
                    span: SpanKey(started - detail),
                    time: span().end().expect("it has ended"),
                    is_interrupted: span().is_interrupted(),
                },
                _ => {
                    let event = events.next().expect("it was kept");
                    Record::Published { topic: event.topic, span: event.span, value: &*event.value }
                }
            });
        }
        let chunks = self.profiles().filter_map(|profile| {
            Some(Chunk { resource: profile.index, segments: profile.stored()?.copied() })
        });
        parcel.chunks = chunks.collect();
        parcel.deliver(sink)?;
        sink.finish(Ending { time: self.conclusion.end, canceled: !self.conclusion.is_complete })
    }
}
