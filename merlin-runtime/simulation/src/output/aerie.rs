//! Stateless Aerie's results file.
//!
//! Events are most of it, so they come first and go straight to the file. Spans and profiles wait
//! in a spool, and what is known only at the end comes after the events.

use std::io::{self, Write};
use std::path::PathBuf;

use merlin_core::protocol::{ProfileKind, weigh};
use merlin_core::time::Duration;
use merlin_core::value::{Schema, Value};

use super::causal::CausalPaths;
use super::dates::{Calendar, day_of_year};
use super::json::JsonBuffer;
use super::open_spans::{OpenSpan, OpenSpans};
use super::segments::{Closed, OpenSegments};
use super::sink::{Batch, Record, Sink};
use super::spool::Spool;
use crate::plan::finite_part;
use merlin_engine::stream::{Ending, Header, date};

/// How many bytes gather before they are written: few enough to stay in the processor's cache.
const WRITE_BYTES: usize = 128 << 10;

pub(crate) struct AerieSink<'a, W> {
    out: W,
    /// As the plan gave it, until the file has been begun.
    configuration: Option<&'a Value>,
    header: Header,
    events: Events,
    spans: OpenSpans,
    span_writer: SpanWriter,
    segments: OpenSegments,
    /// A section per resource, and then one for finished spans.
    spool: Spool,
}

impl<'a, W: Write + Send> AerieSink<'a, W> {
    /// What does not fit in memory waits in `scratch`, a folder.
    pub(crate) fn new(out: W, header: &Header, configuration: &'a Value, scratch: PathBuf) -> Self {
        let resources = header.catalog.resources.len();
        Self {
            out,
            configuration: Some(configuration),
            header: header.clone(),
            events: Events::new(header),
            spans: OpenSpans::new(header),
            span_writer: SpanWriter::new(header),
            segments: OpenSegments::new(header),
            spool: Spool::new(resources + 1, scratch),
        }
    }

    /// Left to the writer's thread, since a configuration may be large.
    fn begin(&mut self, configuration: &Value) {
        let (header, text) = (&self.header, &mut self.events.text);
        let start = day(header, header.from);
        text.raw(r#"{"version":1.0,"simulationStartTime":"#).text(&start);
        if !header.corrections.is_empty() {
            text.raw(r#","corrections":"#).value(&crate::corrections::listed(&header.corrections));
        }
        if let Some(files) = crate::data_files::to_value(&header.files) {
            text.raw(r#","dataFiles":"#).value(&files);
        }
        text.raw(r#","simulationConfiguration":{"startTime":"#).text(&start);
        text.raw(r#","endTime":"#).text(&day(header, header.horizon));
        // A plan that a program has built can hold an infinity, which JSON cannot.
        let finite = weigh(configuration).is_err().then(|| finite_part(configuration)).flatten();
        text.raw(r#","arguments":"#)
            .value(finite.as_ref().unwrap_or(configuration))
            .raw(r#"},"events":{"event":["#);
    }

    fn spans_section(&self) -> usize {
        self.header.catalog.resources.len()
    }

    fn flush_text(&mut self) -> io::Result<()> {
        self.out.write_all(&self.events.text)?;
        self.events.text.clear();
        Ok(())
    }

    fn write_profiles(&mut self, kind: ProfileKind, end: Duration) -> io::Result<()> {
        let header = self.header.clone();
        let of_kind = header.written_resources().filter(|(_, resource)| resource.kind == kind);
        for (count, (index, resource)) in of_kind.enumerate() {
            let text =
                self.events.text.raw(if count == 0 { r#"{"name":"# } else { r#",{"name":"# });
            text.text(&resource.name)
                .raw(r#","schema":"#)
                .schema(&resource.schema)
                .raw(r#","segments":["#);
            self.flush_text()?;
            self.spool.drain(index, &mut self.out)?;
            // The segments before it each end in a comma.
            self.segments.close(index, end, |last| write_segment(&mut self.events.text, last));
            self.events.text.raw("]}");
        }
        Ok(())
    }
}

impl<W: Write + Send> Sink for AerieSink<'_, W> {
    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        if let Some(configuration) = self.configuration.take() {
            self.begin(configuration);
        }
        for (index, record) in batch.records.iter().enumerate() {
            let events = &mut self.events;
            match record {
                Record::Round { time } => events.begin_round(*time, &batch.records[index + 1..]),
                Record::Run { after } => events.begin_run(*after),
                Record::Started(started) => {
                    let span = self.spans.start(started);
                    events.write(2 * span.directive_type, Some(span.id), |text| {
                        text.raw(span.arguments())
                    });
                }
                Record::Returned { span, attributes } => {
                    let span = self.spans.returned(*span, attributes);
                    events.write(2 * span.directive_type + 1, Some(span.id), |text| {
                        text.raw(span.attributes())
                    });
                }
                Record::Published { topic, span, value } => {
                    let topic = 2 * self.header.catalog.activities.len() + *topic as usize;
                    events.write(topic, span.map(|span| self.spans.get(span).id), |text| {
                        text.raw(value)
                    });
                }
                Record::Ended { span, time, is_interrupted } => {
                    let section = self.spans_section();
                    let span = self.spans.end(*span, *is_interrupted);
                    self.spool.append(section, |text, first| {
                        self.span_writer.write(text, first, span, Some(*time))
                    })?;
                }
            }
            if self.events.text.len() >= WRITE_BYTES {
                self.flush_text()?;
            }
        }
        for chunk in &batch.chunks {
            self.spool.append(chunk.resource, |text, _| {
                self.segments.feed(chunk, |segment| {
                    write_segment(text, segment);
                    text.push(b',');
                });
            })?;
        }
        Ok(())
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        let header = &self.header;
        (self.events.text.raw(r#"]},"simulationEndTime":"#).text(&day(header, ending.time)))
            .raw(r#","canceled":"#)
            .value(&ending.canceled)
            .raw(r#","profiles":{"realProfiles":["#);
        self.write_profiles(ProfileKind::Real, ending.time)?;
        self.events.text.raw(r#"],"discreteProfiles":["#);
        self.write_profiles(ProfileKind::Discrete, ending.time)?;

        self.events.text.raw(r#"]},"spans":{"simulatedActivities":["#);
        self.flush_text()?;
        self.spool.drain(self.spans_section(), &mut self.out)?;
        self.out.write_all(br#"],"unfinishedActivities":["#)?;
        for (count, span) in self.spans.unfinished().enumerate() {
            self.span_writer.write(&mut self.events.text, count == 0, span, None);
            self.out.write_all(&self.events.text)?;
            self.events.text.clear();
        }
        self.out.write_all(b"]}}\n")
    }
}

fn day(header: &Header, time: Duration) -> String {
    day_of_year(date(header.epoch, time))
}

#[inline]
fn write_segment(text: &mut Vec<u8>, segment: Closed<'_>) {
    text.raw(r#"{"extent":"#)
        .duration(segment.extent)
        .raw(r#","dynamics":"#)
        .value(segment.dynamics)
        .push(b'}');
}

struct SpanWriter {
    from: Duration,
    calendar: Calendar,
    /// For each activity type, the text between a span's children and its start.
    types: Vec<Vec<u8>>,
}

impl SpanWriter {
    fn new(header: &Header) -> Self {
        let types = header.catalog.activities.iter().map(|activity| {
            Vec::new().raw(r#"],"type":"#).text(&activity.name).raw(r#","startOffset":"#).clone()
        });
        Self { from: header.from, calendar: Calendar::new(header.epoch), types: types.collect() }
    }

    fn write(&mut self, text: &mut Vec<u8>, first: bool, span: &OpenSpan, end: Option<Duration>) {
        if !first {
            text.push(b',');
        }
        text.raw(r#"{"id":"#).int(span.id).raw(r#","directiveId":"#).int_or_null(span.directive);
        text.raw(r#","parentId":"#).int_or_null(span.parent).raw(r#","childIds":["#);
        for (count, child) in span.children.iter().enumerate() {
            if count > 0 {
                text.push(b',');
            }
            text.int(*child);
        }
        text.raw(&self.types[span.directive_type]).duration(span.start - self.from);
        if let Some(end) = end {
            text.raw(r#","duration":"#)
                .duration(end - span.start)
                .raw(r#","attributes":"#)
                .raw(span.attributes());
        }
        if span.is_interrupted {
            text.raw(r#","interrupted":true"#);
        }
        text.raw(r#","arguments":"#).raw(span.arguments());
        self.calendar.write(span.start, text.raw(r#","startTime":"#));
        if let Some(end) = end {
            self.calendar.write(end, text.raw(r#","endTime":"#));
        }
        text.push(b'}');
    }
}

struct Events {
    wanted: bool,
    from: Duration,
    /// What has not yet been written to the file.
    text: Vec<u8>,
    any: bool,
    paths: CausalPaths,
    /// The time of the round, and its number among those of that instant.
    round: Option<(Duration, u64)>,
    /// The text between an event's path and its value.
    round_text: Vec<u8>,
    /// The text between an event's value and its span: for each activity type's input and
    /// output, and then for each published topic.
    topics: Vec<Vec<u8>>,
}

impl Events {
    fn new(header: &Header) -> Self {
        let topic = |name: &str, schema: &Schema| {
            let mut text = Vec::new();
            text.raw(r#","topic":{"name":"#)
                .text(name)
                .raw(r#","valueSchema":"#)
                .schema(schema)
                .raw(r#"},"spanId":"#);
            text
        };
        let activities = header.catalog.activities.iter().flat_map(|activity| {
            let input =
                topic(&format!("ActivityType.Input.{}", activity.name), &activity.arguments);
            [input, topic(&format!("ActivityType.Output.{}", activity.name), &activity.attributes)]
        });
        let published = header.catalog.topics.iter().map(|each| topic(&each.name, &each.schema));
        Self {
            wanted: header.events,
            from: header.from,
            text: Vec::new(),
            any: false,
            paths: CausalPaths::default(),
            round: None,
            round_text: Vec::new(),
            topics: activities.chain(published).collect(),
        }
    }

    fn begin_round(&mut self, time: Duration, records: &[Record<'_>]) {
        if self.wanted {
            let index =
                self.round.filter(|(last, _)| *last == time).map_or(0, |(_, index)| index + 1);
            self.round = Some((time, index));
            self.round_text.clear();
            let text = self.round_text.raw(r#"","realTime":"#).duration(time - self.from);
            text.raw(r#","transactionIndex":"#).int(index).raw(r#","value":"#);
            self.paths.begin_round(records);
        }
    }

    fn begin_run(&mut self, after: u32) {
        if self.wanted {
            self.paths.begin_run(after);
        }
    }

    #[inline]
    fn write(
        &mut self,
        topic: usize,
        span: Option<i64>,
        value: impl FnOnce(&mut Vec<u8>) -> &mut Vec<u8>,
    ) {
        if self.round.is_some() {
            if std::mem::replace(&mut self.any, true) {
                self.text.push(b',');
            }
            self.paths.write_next(self.text.raw(r#"{"causalTime":""#));
            value(self.text.raw(&self.round_text))
                .raw(&self.topics[topic])
                .int_or_null(span)
                .push(b'}');
        }
    }
}
