//! A check, for programs.

use std::io::{self, Write};

use merlin_core::constraints::Violation;
use merlin_core::time::Timestamp;
use merlin_core::value::Value;
use serde::{Serialize, Serializer};

use super::Check;
use crate::results::Span;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    passed: bool,
    complete: bool,
    fault: Option<String>,
    constraints: Vec<Constraint<'a>>,
}

#[derive(Serialize)]
struct Constraint<'a> {
    name: &'a str,
    description: Option<&'a str>,
    source: String,
    error: Option<&'a str>,
    violations: Vec<Window<'a>>,
}

#[derive(Serialize)]
struct Window<'a> {
    start: Date,
    end: Date,
    includes_start: bool,
    includes_end: bool,
    duration_us: i64,
    worst: Option<Worst<'a>>,
    activities: Vec<Activity<'a>>,
    running: Vec<Activity<'a>>,
}

#[derive(Serialize)]
struct Worst<'a> {
    quantity: &'a str,
    value: &'a Value,
    limit: Option<&'a Value>,
    unit: Option<&'a str>,
    time: Date,
}

#[derive(Serialize)]
struct Activity<'a> {
    r#type: &'a str,
    directive: Option<i64>,
    start: Date,
    end: Option<Date>,
}

struct Date(Timestamp);

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl Check<'_> {
    /// Writes every constraint and violation as JSON.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let constraints = self.findings.iter().map(|finding| Constraint {
            name: &finding.name,
            description: finding.description,
            source: finding.source.to_string(),
            error: finding.error.as_deref(),
            violations: finding.violations.iter().map(|violation| self.window(violation)).collect(),
        });
        let document = Document {
            version: VERSION,
            passed: self.passed(),
            complete: self.results.is_complete(),
            fault: self.results.fault().map(ToString::to_string),
            constraints: constraints.collect(),
        };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }

    fn window<'a>(&'a self, violation: &'a Violation) -> Window<'a> {
        let date = |time| Date(self.results.date(time));
        let activity = |span: Span<'a>| Activity {
            r#type: span.activity_type(),
            directive: self.directives[span.index()],
            start: date(span.start()),
            end: span.end().map(date),
        };
        Window {
            start: date(violation.window.start()),
            end: date(violation.window.end()),
            includes_start: violation.window.includes_start(),
            includes_end: violation.window.includes_end(),
            duration_us: violation.window.duration().as_micros(),
            worst: violation.worst.as_ref().map(|worst| Worst {
                quantity: &worst.quantity,
                value: &worst.value,
                limit: worst.limit.as_ref(),
                unit: worst.unit.as_deref(),
                time: date(worst.time),
            }),
            activities: self.spans(&violation.activities).map(activity).collect(),
            running: self.spans(&violation.running).map(activity).collect(),
        }
    }
}
