//! PlanDev's external dataset, and the `results` of its version 3 plan file. The two hold profiles
//! in the same form.

use std::io::{self, Write};
use std::path::PathBuf;

use merlin_core::protocol::{ModelType, ProfileKind};
use merlin_core::time::Duration;
use merlin_core::value::{Value, printable};

use super::dates::day_of_year;
use super::json::JsonBuffer;
use super::open_spans::{OpenSpan, OpenSpans};
use super::segments::{Closed, OpenSegments};
use super::sink::{Batch, Sink};
use super::spool::Spool;
use crate::plan::{Directive, Plan, finite_part, plan_date};
use crate::validation;
use merlin_engine::stream::{Ending, Header, date};

pub(super) struct DatasetSink<W> {
    out: W,
    header: Header,
    segments: OpenSegments,
    /// A section per resource.
    spool: Spool,
}

impl<W: Write + Send> DatasetSink<W> {
    pub(super) fn new(out: W, header: &Header, scratch: PathBuf) -> Self {
        let spool = Spool::new(header.catalog.resources.len(), scratch);
        Self { out, header: header.clone(), segments: OpenSegments::new(header), spool }
    }

    /// Writes `text`, and then an object of profiles by name.
    fn write_profiles(&mut self, text: &mut Vec<u8>, end: Duration) -> io::Result<()> {
        text.push(b'{');
        for (count, (index, resource)) in self.header.written_resources().enumerate() {
            let kind = if resource.kind == ProfileKind::Real { "real" } else { "discrete" };
            text.raw(if count == 0 { "\n" } else { ",\n" }).text(&resource.name);
            text.raw(r#":{"type":"#).text(kind).raw(r#","schema":"#).schema(&resource.schema);
            self.out.write_all(text.raw(r#","segments":["#))?;
            text.clear();
            self.spool.drain(index, &mut self.out)?;
            // The segments before it each end in a comma.
            self.segments.close(index, end, |last| _ = write_segment(text, last));
            if holds_nul(text) || resource.name.contains('\0') {
                return Err(nul_in("resource", &resource.name));
            }
            text.raw("]}");
        }
        self.out.write_all(text.raw("}"))
    }
}

impl<W: Write + Send> Sink for DatasetSink<W> {
    fn reads_values(&self) -> bool {
        false
    }

    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        for chunk in &batch.chunks {
            let mut is_refused = false;
            self.spool.append(chunk.resource, |text, _| {
                let start = text.len();
                self.segments.feed(chunk, |segment| write_segment(text, segment).push(b','));
                is_refused = holds_nul(&text[start..]);
            })?;
            if is_refused {
                return Err(nul_in(
                    "resource",
                    &self.header.catalog.resources[chunk.resource].name,
                ));
            }
        }
        Ok(())
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        let (start, mut text) = (date(self.header.epoch, self.header.from), Vec::new());
        text.raw(r#"{"datasetStart":"#).text(&day_of_year(start)).raw(r#","profileSet":"#);
        self.write_profiles(&mut text, ending.time)?;
        self.out.write_all(b"}\n")
    }
}

/// Whether compact JSON spells U+0000, which PlanDev's database cannot store.
fn holds_nul(json: &[u8]) -> bool {
    // Most text has no escape at all, and this search is the quickest.
    if !json.contains(&b'\\') {
        return false;
    }
    let mut rest = json;
    while let Some(escape) = rest.iter().position(|&byte| byte == b'\\') {
        if rest[escape..].starts_with(br"\u0000") {
            return true;
        }
        rest = &rest[escape + 2..];
    }
    false
}

#[cold]
fn nul_in(kind: &str, name: &str) -> io::Error {
    let name = printable(name);
    refusal(format!("PlanDev cannot store the character U+0000, which {kind} `{name}` holds"))
}

fn refusal(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.to_string())
}

fn write_segment<'t>(text: &'t mut Vec<u8>, segment: Closed<'_>) -> &'t mut Vec<u8> {
    text.raw(r#"{"duration":"#).int(segment.extent.as_micros());
    text.raw(r#","dynamics":"#).value(segment.dynamics).raw("}")
}

/// Starts a version 3 file. Arguments are written as the model took them, since a plan may spell
/// them in ways that PlanDev does not know, such as `"45m"`.
pub(super) fn write_plan(
    plan: &Plan,
    model: &dyn ModelType,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut plan = plan.for_plandev_results().map_err(refusal)?;
    let has_earlier_type = |Directive { activity_type, .. }: &Directive| {
        model.directive_type(activity_type).is_some_and(|(_, kind)| kind.name() != activity_type)
    };
    if plan.directives.iter().any(has_earlier_type) {
        plan.to_mut().update_names(model);
    }
    let configuration =
        model.configuration().instantiate(&plan.configuration).map_err(io::Error::other)?;
    let effective = |directive: &_| {
        finite_part(&Value::of(
            &*validation::directive(model, directive, &mut Vec::new())?.arguments,
        ))
    };
    plan.write_fields(
        "3",
        &finite_part(&Value::of(&*configuration)).unwrap_or_default(),
        &effective,
        out,
    )
}

/// Completes the file that [`write_plan`] started. Spans go straight to it.
pub(super) struct PlandevSink<W> {
    profiles: DatasetSink<W>,
    spans: OpenSpans,
    /// What has not yet been written to the file.
    text: Vec<u8>,
    any_span: bool,
}

impl<W: Write + Send> PlandevSink<W> {
    pub(super) fn new(out: W, header: &Header, model: &Value, scratch: PathBuf) -> Self {
        let mut text = Vec::new();
        text.raw(",\n\"model\":").value(model).raw(",\n\"results\":{\"spans\":[");
        let profiles = DatasetSink::new(out, header, scratch);
        Self { profiles, spans: OpenSpans::new(header), text, any_span: false }
    }
}

impl<W: Write + Send> Sink for PlandevSink<W> {
    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        for record in &batch.records {
            if let Some((span, end)) = self.spans.follow(record) {
                write_span(
                    &mut self.text,
                    &mut self.any_span,
                    &self.profiles.header,
                    span,
                    Some(end),
                )?;
            }
        }
        self.profiles.out.write_all(&self.text)?;
        self.text.clear();
        self.profiles.write(batch)
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        let (text, header) = (&mut self.text, &self.profiles.header);
        for span in self.spans.unfinished() {
            write_span(text, &mut self.any_span, header, span, None)?;
        }
        text.raw("],\n\"start_time\":").text(&plan_date(date(header.epoch, header.from)));
        text.raw(r#","duration":"#).int((ending.time - header.from).as_micros());
        self.profiles.write_profiles(text.raw(r#","profiles":"#), ending.time)?;
        self.profiles.out.write_all(b"}}\n")
    }
}

/// The importer refuses `null`, so whatever is absent is left out.
fn write_span(
    text: &mut Vec<u8>,
    any: &mut bool,
    header: &Header,
    span: &OpenSpan,
    end: Option<Duration>,
) -> io::Result<()> {
    let activity_type = &header.catalog.activities[span.directive_type].name;
    if holds_nul(span.arguments()) || holds_nul(span.attributes()) {
        return Err(nul_in("an activity of type", activity_type));
    }
    // The plan's own ids have been checked, but a resumed run may bring those of an earlier plan.
    if i32::try_from(span.id).is_err() {
        return Err(refusal(format!("directive {}: PlanDev takes only 32-bit ids", span.id)));
    }
    text.raw(if std::mem::replace(any, true) { ",\n" } else { "\n" })
        .raw(r#"{"span_id":"#)
        .int(span.id);
    // A resumed run may finish an activity that an earlier plan started.
    if let Some(id) = span.directive.filter(|id| header.directive_ids.binary_search(id).is_ok()) {
        text.raw(r#","directive_id":"#).int(id);
    } else if let Some(id) = span.parent {
        text.raw(r#","parent_id":"#).int(id);
    }
    text.raw(r#","type":"#).text(activity_type);
    text.raw(r#","start_offset":"#).int((span.start - header.from).as_micros());
    text.raw(r#","arguments":"#).raw(span.arguments());
    if let Some(end) = end {
        text.raw(r#","duration":"#).int((end - span.start).as_micros());
        // The format has no other place to say so.
        let attributes =
            if span.is_interrupted { br#"{"interrupted":true}"# } else { span.attributes() };
        text.raw(r#","computed_attributes":"#).raw(attributes);
    }
    text.push(b'}');
    Ok(())
}
