//! Results as two tidy tables: a row per segment, and a row per span.

use std::any::Any;
use std::io::{self, Write};

use merlin_core::protocol::{Linear, ProfileKind, ResourceType};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

use super::json::JsonBuffer;
use super::open_spans::{OpenSpan, OpenSpans};
use super::segments::{Closed, OpenSegments};
use crate::table::ColumnType::{self, Int, Real, Text, Timestamp};
use crate::table::{Datum, Table, TableFormat};
use merlin_engine::stream::{Batch, Ending, Header, Sink, date};

const PROFILE_COLUMNS: [(&str, ColumnType); 8] = [
    ("resource", Text),
    ("start_time", Timestamp),
    ("start_us", Int),
    ("duration_us", Int),
    ("value", Real),
    ("rate", Real),
    ("text", Text),
    ("unit", Text),
];

const SPAN_COLUMNS: [(&str, ColumnType); 10] = [
    ("id", Int),
    ("parent_id", Int),
    ("directive_id", Int),
    ("type", Text),
    ("start_time", Timestamp),
    ("end_time", Timestamp),
    ("start_us", Int),
    ("duration_us", Int),
    ("arguments", Text),
    ("attributes", Text),
];

/// Whole numbers beyond this are rounded by a float.
const EXACT_IN_A_FLOAT: u128 = 1 << f64::MANTISSA_DIGITS;

pub(super) struct ProfileTable<W: Write + Send> {
    header: Header,
    segments: OpenSegments,
    /// Whether each resource holds durations, once it has begun.
    holds_durations: Vec<Option<bool>>,
    table: Option<Table<W>>,
}

impl<W: Write + Send> ProfileTable<W> {
    pub(super) fn new(out: W, format: TableFormat, header: &Header) -> io::Result<Self> {
        let table = Some(Table::new(out, format, &PROFILE_COLUMNS)?);
        let holds_durations = vec![None; header.catalog.resources.len()];
        Ok(Self {
            header: header.clone(),
            segments: OpenSegments::new(header),
            holds_durations,
            table,
        })
    }
}

impl<W: Write + Send> Sink for ProfileTable<W> {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let (table, mut outcome) = (self.table.as_mut().expect("it is not finished"), Ok(()));
        for chunk in &batch.chunks {
            let is_duration = *self.holds_durations[chunk.resource]
                .get_or_insert_with(|| chunk.segments.holds_durations());
            self.segments.feed(chunk, |segment| {
                if outcome.is_ok() {
                    outcome =
                        push_segment(table, &self.header, chunk.resource, is_duration, segment);
                }
            });
        }
        outcome
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        let mut table = self.table.take().expect("it is finished once");
        for (index, _) in self.header.written_resources() {
            let mut outcome = Ok(());
            let is_duration = self.holds_durations[index] == Some(true);
            self.segments.close(index, ending.time, |last| {
                outcome = push_segment(&mut table, &self.header, index, is_duration, last);
            });
            outcome?;
        }
        table.finish().map(drop)
    }
}

/// What a segment holds, if that is a number. True is 1, false 0, and a duration is microseconds.
fn number(
    resource: &ResourceType,
    is_duration: bool,
    dynamics: &dyn AnyValue,
) -> Result<Linear, Value> {
    if resource.kind == ProfileKind::Real {
        let line: Linear = *(dynamics as &dyn Any).downcast_ref().expect("a file holds lines");
        let in_micros = Linear { initial: (line.initial * 1e6).round(), rate: line.rate * 1e6 };
        return Ok(if is_duration { in_micros } else { line });
    }
    let initial = match Value::of(dynamics) {
        Value::Bool(truth) => f64::from(truth),
        Value::Int(whole) if whole.unsigned_abs() <= EXACT_IN_A_FLOAT => whole as f64,
        Value::Real(real) => real,
        other => return Err(other),
    };
    Ok(Linear { initial, rate: 0.0 })
}

fn push_segment(
    table: &mut Table<impl Write + Send>,
    header: &Header,
    resource: usize,
    is_duration: bool,
    segment: Closed<'_>,
) -> io::Result<()> {
    let resource = &header.catalog.resources[resource];
    let (content, mut json) = (number(resource, is_duration, segment.dynamics), Vec::new());
    let unit = if is_duration { Some("µs") } else { resource.schema.unit.as_deref() };
    let (value, rate, text) = match &content {
        Ok(linear) => (Datum::Real(linear.initial), Datum::Real(linear.rate), Datum::Null),
        Err(Value::Null) => (Datum::Null, Datum::Null, Datum::Null),
        Err(Value::String(text)) => (Datum::Null, Datum::Null, Datum::Text(text)),
        Err(large @ Value::Int(whole)) => {
            (Datum::Real(*whole as f64), Datum::Real(0.0), as_text(json.value(large)))
        }
        Err(compound) => (Datum::Null, Datum::Null, as_text(json.value(compound))),
    };
    table.push(&[
        Datum::Text(&resource.name),
        Datum::Timestamp(date(header.epoch, segment.start)),
        micros(segment.start - header.from),
        micros(segment.extent),
        value,
        rate,
        text,
        unit.map_or(Datum::Null, Datum::Text),
    ])
}

pub(super) struct SpanTable<W: Write + Send> {
    header: Header,
    spans: OpenSpans,
    table: Option<Table<W>>,
}

impl<W: Write + Send> SpanTable<W> {
    pub(super) fn new(out: W, format: TableFormat, header: &Header) -> io::Result<Self> {
        let table = Some(Table::new(out, format, &SPAN_COLUMNS)?);
        Ok(Self { header: header.clone(), spans: OpenSpans::new(header), table })
    }
}

impl<W: Write + Send> Sink for SpanTable<W> {
    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let table = self.table.as_mut().expect("it is not finished");
        batch.records.iter().try_for_each(|record| match self.spans.follow(record) {
            Some((span, end)) => push_span(table, &self.header, span, Some(end)),
            None => Ok(()),
        })
    }

    fn finish(&mut self, _: Ending) -> io::Result<()> {
        let mut table = self.table.take().expect("it is finished once");
        self.spans
            .unfinished()
            .try_for_each(|span| push_span(&mut table, &self.header, span, None))?;
        table.finish().map(drop)
    }
}

fn push_span(
    table: &mut Table<impl Write + Send>,
    header: &Header,
    span: &OpenSpan,
    end: Option<Duration>,
) -> io::Result<()> {
    let dated = |time| Datum::Timestamp(date(header.epoch, time));
    table.push(&[
        Datum::Int(span.id),
        span.parent.map_or(Datum::Null, Datum::Int),
        span.directive.map_or(Datum::Null, Datum::Int),
        Datum::Text(&header.catalog.activities[span.directive_type].name),
        dated(span.start),
        end.map_or(Datum::Null, dated),
        micros(span.start - header.from),
        end.map_or(Datum::Null, |end| micros(end - span.start)),
        as_text(span.arguments()),
        end.map_or(Datum::Null, |_| as_text(span.attributes())),
    ])
}

fn micros(time: Duration) -> Datum<'static> {
    Datum::Int(time.as_micros())
}

fn as_text(json: &[u8]) -> Datum<'_> {
    Datum::Text(str::from_utf8(json).expect("JSON is text"))
}
