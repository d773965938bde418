//! Records on their way to the thread that writes them.
//!
//! The engine's own are large and hold a box for each value. Lending those to another core, and
//! freeing them afterwards, can take longer than the whole simulation. So they are packed while they
//! are in the cache, and only two flat lists cross over.

use std::io;
use std::ops::Deref;

use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use merlin_engine::stream::{Batch, Chunk, Record, SpanKey, Started};

use super::Sink;
use super::json::JsonBuffer;
use crate::record_kinds::{ENDED, PUBLISHED, RETURNED, ROUND, RUN, STARTED};

/// A parcel of this size is worth waking another thread for.
const FULL_BYTES: usize = 128 << 10;

/// Whole rounds of records.
pub(crate) struct Parcel {
    has_values: bool,
    count: usize,
    /// For each record, its kind and then its fields. A value is the length of its JSON.
    numbers: Vec<u64>,
    json: Vec<u8>,
    pub(crate) chunks: Vec<Chunk>,
}

impl Parcel {
    /// Without values, each is empty when it is delivered.
    pub(crate) fn new(has_values: bool) -> Self {
        let (numbers, json, chunks) = Default::default();
        Self { has_values, count: 0, numbers, json, chunks }
    }

    /// An empty one of the same kind.
    pub(crate) fn another(&self) -> Self {
        Self::new(self.has_values)
    }

    pub(crate) fn is_full(&self) -> bool {
        size_of_val(&*self.numbers) + self.json.len() >= FULL_BYTES || !self.chunks.is_empty()
    }

    #[inline]
    pub(crate) fn pack(&mut self, record: &Record<impl Deref<Target = dyn AnyValue>>) {
        self.count += 1;
        match record {
            Record::Round { time } => self.put([ROUND, micros(*time)]),
            Record::Run { after } => self.put([RUN, u64::from(*after)]),
            Record::Started(started) => {
                let Started { span, parent, directive, directive_type, start, .. } = *started;
                self.put([STARTED, span.0, optional(parent), directive_type.into(), micros(start)]);
                match directive {
                    Some(id) => self.put([1, id.cast_unsigned()]),
                    None => self.put([0]),
                }
                self.put_value(&*started.arguments);
            }
            Record::Returned { span, attributes } => {
                self.put([RETURNED, span.0]);
                self.put_value(&**attributes);
            }
            Record::Ended { span, time, is_interrupted } => {
                self.put([ENDED, span.0, micros(*time), u64::from(*is_interrupted)]);
            }
            Record::Published { topic, span, value } => {
                self.put([PUBLISHED, u64::from(*topic), optional(*span)]);
                self.put_value(&**value);
            }
        }
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, numbers: [u64; N]) {
        self.numbers.extend(numbers);
    }

    fn put_value(&mut self, value: &dyn AnyValue) {
        let before = self.json.len();
        if self.has_values {
            self.json.value(value);
        }
        self.put([(self.json.len() - before) as u64]);
    }

    /// Gives all to a sink, and keeps only the chunks and the room.
    pub(crate) fn deliver(&mut self, sink: &mut dyn Sink) -> io::Result<()> {
        let mut contents = Contents { numbers: &self.numbers, json: &self.json };
        let records = (0..self.count).map(|_| contents.record()).collect();
        let batch = Batch { records, chunks: std::mem::take(&mut self.chunks) };
        sink.write(&batch)?;
        self.chunks = batch.chunks;
        self.count = 0;
        self.numbers.clear();
        self.json.clear();
        Ok(())
    }
}

fn micros(time: Duration) -> u64 {
    time.as_micros().cast_unsigned()
}

fn optional(span: Option<SpanKey>) -> u64 {
    span.map_or(0, |span| span.0 + 1)
}

struct Contents<'a> {
    numbers: &'a [u64],
    json: &'a [u8],
}

impl<'a> Contents<'a> {
    /// The fields of each record are read in the order in which they stand here.
    #[inline]
    fn record(&mut self) -> Record<&'a [u8]> {
        match self.number() {
            ROUND => Record::Round { time: self.time() },
            RUN => Record::Run { after: self.number() as u32 },
            STARTED => Record::Started(Started {
                span: self.span(),
                parent: self.optional_span(),
                directive_type: self.number() as u32,
                start: self.time(),
                directive: (self.number() == 1).then(|| self.number().cast_signed()),
                arguments: self.value(),
            }),
            RETURNED => Record::Returned { span: self.span(), attributes: self.value() },
            ENDED => Record::Ended {
                span: self.span(),
                time: self.time(),
                is_interrupted: self.number() == 1,
            },
            _ => Record::Published {
                topic: self.number() as u32,
                span: self.optional_span(),
                value: self.value(),
            },
        }
    }

    fn number(&mut self) -> u64 {
        *self.numbers.split_off_first().expect("a number was packed")
    }

    fn time(&mut self) -> Duration {
        Duration::from_micros(self.number().cast_signed())
    }

    fn span(&mut self) -> SpanKey {
        SpanKey(self.number())
    }

    fn optional_span(&mut self) -> Option<SpanKey> {
        self.number().checked_sub(1).map(SpanKey)
    }

    fn value(&mut self) -> &'a [u8] {
        let length = self.number() as usize;
        self.json.split_off(..length).expect("a value was packed")
    }
}
