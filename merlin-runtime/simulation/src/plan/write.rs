//! Writes a plan with exactly the fields that PlanDev's importer takes.

mod limits;

use std::io::{self, Write};

use merlin_core::time::Timestamp;
use merlin_core::value::Value;
use serde::{Serialize, Serializer};

use super::{Anchor, Directive, Plan, Tag, Waiver};

impl Plan {
    /// Writes a version 2 plan file, with one directive on each line.
    ///
    /// The format has no place for [`simulation_window`](Self::simulation_window). PlanDev imports
    /// the file if the plan passes [`check_for_plandev`](Self::check_for_plandev).
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        self.write_fields("2", &self.configuration, &|_| None, &mut out)?;
        out.write_all(b"}\n")
    }

    /// Writes all but the closing brace, so that version 3 can add to it. Where `respelt` gives a
    /// directive's arguments, they take the place of its own.
    pub(crate) fn write_fields(
        &self,
        version: &str,
        configuration: &Value,
        respelt: &dyn Fn(&Directive) -> Option<Value>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let header = Header {
            version,
            name: &self.name,
            start_time: plan_date(self.start),
            duration: format!("{:#}", self.duration),
            needs_state: self.needs_state,
            simulation_arguments: configuration,
            tags: &self.tags,
            waivers: self.waivers.iter().map(WrittenWaiver::new).collect(),
        };
        let mut line = serde_json::to_vec(&header)?;
        line.pop();
        line.extend(b",\n\"activities\":[");
        for (index, directive) in self.directives.iter().enumerate() {
            line.extend(if index == 0 { "\n" } else { ",\n" }.as_bytes());
            let respelt = respelt(directive);
            let arguments = respelt.as_ref().unwrap_or(&directive.arguments);
            serde_json::to_writer(&mut line, &Activity::new(directive, arguments))?;
            out.write_all(&line)?;
            line.clear();
        }
        line.extend(b"\n]");
        out.write_all(&line)
    }
}

/// PlanDev's import form understands `+00:00` and not `Z`.
pub(crate) fn plan_date(date: Timestamp) -> String {
    date.display_with_offset(jiff::tz::Offset::UTC).to_string()
}

#[derive(Serialize)]
struct Header<'a> {
    version: &'a str,
    name: &'a str,
    start_time: String,
    duration: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    needs_state: bool,
    simulation_arguments: &'a Value,
    #[serde(serialize_with = "wrapped")]
    tags: &'a [Tag],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waivers: Vec<WrittenWaiver<'a>>,
}

#[derive(Serialize)]
struct WrittenWaiver<'a> {
    rule: &'a str,
    start_time: String,
    end_time: String,
    reason: &'a str,
}

impl<'a> WrittenWaiver<'a> {
    fn new(Waiver { rule, start, end, reason }: &'a Waiver) -> Self {
        Self { rule, start_time: plan_date(*start), end_time: plan_date(*end), reason }
    }
}

#[derive(Serialize)]
struct Activity<'a> {
    id: i64,
    r#type: &'a str,
    name: &'a str,
    start_offset: String,
    anchor_id: Option<i64>,
    anchored_to_start: bool,
    #[serde(skip_serializing_if = "Clone::clone")]
    enabled: bool,
    arguments: &'a Value,
    metadata: &'a Value,
    #[serde(serialize_with = "wrapped")]
    tags: &'a [Tag],
}

impl<'a> Activity<'a> {
    fn new(directive: &'a Directive, arguments: &'a Value) -> Self {
        Self {
            id: directive.id,
            r#type: &directive.activity_type,
            name: &directive.name,
            start_offset: format!("{:#}", directive.offset),
            anchor_id: directive.anchor.directive(),
            anchored_to_start: matches!(directive.anchor, Anchor::PlanStart | Anchor::StartOf(_)),
            enabled: directive.enabled,
            arguments,
            metadata: &directive.metadata,
            tags: &directive.tags,
        }
    }
}

fn wrapped<S: Serializer>(tags: &[Tag], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Wrapper<'a> {
        tag: Fields<'a>,
    }

    #[derive(Serialize)]
    struct Fields<'a> {
        color: Option<&'a str>,
        name: &'a str,
    }

    let fields = tags.iter().map(|tag| Fields { color: tag.color.as_deref(), name: &tag.name });
    out.collect_seq(fields.map(|tag| Wrapper { tag }))
}
