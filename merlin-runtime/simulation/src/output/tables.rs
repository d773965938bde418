//! Results as two tidy tables: a row per segment, and a row per span.

use std::any::Any;
use std::io::{self, Write};

use merlin_core::protocol::{Linear, ProfileKind, ResourceType};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};
use rustc_hash::FxHashMap;

use super::json::JsonBuffer;
use super::open_spans::{OpenSpan, OpenSpans};
use super::segments::{Closed, OpenSegments};
use super::sink::{Batch, Sink};
use crate::plan::{Directive, Plan};
use crate::table::ColumnType::{self, Int, Real, Text, Timestamp};
use crate::table::{Datum, Table, TableFormat};
use merlin_engine::stream::{Ending, Header, date};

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

const SPAN_COLUMNS: [(&str, ColumnType); 14] = [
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
    ("root_directive_id", Int),
    ("directive_name", Text),
    ("directive_tags", Text),
    ("interrupted", Int),
];

/// Starts a table that ends with these columns of mission time, if the mission has a clock.
fn begin<W: Write + Send>(
    out: W,
    format: TableFormat,
    header: &Header,
    columns: &[(&str, ColumnType)],
    mission_times: &[&str],
) -> io::Result<Option<Table<W>>> {
    let mut columns = columns.to_vec();
    if header.catalog.clock.is_some() {
        columns.extend(mission_times.iter().map(|name| (*name, Text)));
    }
    for_run(out, format, header, &columns).map(Some)
}

/// A table that says which data files its run has read.
pub(super) fn for_run<W: Write + Send>(
    out: W,
    format: TableFormat,
    header: &Header,
    columns: &[(impl AsRef<str>, ColumnType)],
) -> io::Result<Table<W>> {
    let files = crate::data_files::to_value(&header.files);
    Ok(Table::new(out, format, columns)?.annotated("data_files", files))
}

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
        let table = begin(out, format, header, &PROFILE_COLUMNS, &["mission_start"])?;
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
    fn reads_values(&self) -> bool {
        false
    }

    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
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
    let mission_start = header.mission_time(segment.start);
    let row = [
        Datum::Text(&resource.name),
        Datum::Timestamp(date(header.epoch, segment.start)),
        micros(segment.start - header.from),
        micros(segment.extent),
        value,
        rate,
        text,
        unit.map_or(Datum::Null, Datum::Text),
        mission_start.as_deref().map_or(Datum::Null, Datum::Text),
    ];
    table.push(if mission_start.is_some() { &row } else { &row[..PROFILE_COLUMNS.len()] })
}

pub(super) struct SpanTable<'p, W: Write + Send> {
    spans: OpenSpans,
    rows: SpanRows<'p, W>,
}

struct SpanRows<'p, W: Write + Send> {
    header: Header,
    directives: FxHashMap<i64, &'p Directive>,
    table: Option<Table<W>>,
}

impl<'p, W: Write + Send> SpanTable<'p, W> {
    pub(super) fn new(
        out: W,
        format: TableFormat,
        header: &Header,
        plan: &'p Plan,
    ) -> io::Result<Self> {
        let rows = SpanRows {
            header: header.clone(),
            directives: plan.directives.iter().map(|each| (each.id, each)).collect(),
            table: begin(out, format, header, &SPAN_COLUMNS, &["mission_start", "mission_end"])?,
        };
        Ok(Self { spans: OpenSpans::new(header), rows })
    }
}

impl<W: Write + Send> Sink for SpanTable<'_, W> {
    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        batch.records.iter().try_for_each(|record| match self.spans.follow(record) {
            Some((span, end)) => self.rows.push(span, Some(end)),
            None => Ok(()),
        })
    }

    fn finish(&mut self, _: Ending) -> io::Result<()> {
        self.spans.unfinished().try_for_each(|span| self.rows.push(span, None))?;
        self.rows.table.take().expect("it is finished once").finish().map(drop)
    }
}

impl<W: Write + Send> SpanRows<'_, W> {
    fn push(&mut self, span: &OpenSpan, end: Option<Duration>) -> io::Result<()> {
        let (header, table) = (&self.header, self.table.as_mut().expect("it is not finished"));
        let dated = |time| Datum::Timestamp(date(header.epoch, time));
        let root = span.root_directive.and_then(|id| self.directives.get(&id));
        let tags = root.map(|root| Vec::from_iter(root.tags.iter().map(|tag| &tag.name)));
        let tags = tags.map(|names| serde_json::to_string(&names)).transpose()?;
        let mission_start = header.mission_time(span.start);
        let mission_end = end.and_then(|end| header.mission_time(end));
        let row = [
            Datum::Int(span.id),
            span.parent.map_or(Datum::Null, Datum::Int),
            span.directive.map_or(Datum::Null, Datum::Int),
            Datum::Text(&header.catalog.activities[span.directive_type].name),
            dated(span.start),
            end.map_or(Datum::Null, dated),
            micros(span.start - header.from),
            end.map_or(Datum::Null, |end| micros(end - span.start)),
            as_text(span.arguments()),
            end.filter(|_| !span.is_interrupted)
                .map_or(Datum::Null, |_| as_text(span.attributes())),
            span.root_directive.map_or(Datum::Null, Datum::Int),
            root.map_or(Datum::Null, |root| Datum::Text(&root.name)),
            tags.as_deref().map_or(Datum::Null, Datum::Text),
            Datum::Int(span.is_interrupted.into()),
            mission_start.as_deref().map_or(Datum::Null, Datum::Text),
            mission_end.as_deref().map_or(Datum::Null, Datum::Text),
        ];
        table.push(if mission_start.is_some() { &row } else { &row[..SPAN_COLUMNS.len()] })
    }
}

fn micros(time: Duration) -> Datum<'static> {
    Datum::Int(time.as_micros())
}

fn as_text(json: &[u8]) -> Datum<'_> {
    Datum::Text(str::from_utf8(json).expect("JSON is text"))
}
