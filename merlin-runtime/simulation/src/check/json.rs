//! A check, for programs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use merlin_core::constraints::{Interval, Reading, Violation};
use merlin_core::time::Timestamp;
use merlin_core::value::Value;
use serde::{Serialize, Serializer};

use super::text::NO_CONSTRAINTS;
use super::{Check, count_by_crate};
use crate::corrections;
use crate::plan::Problem;
use crate::results::Span;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    passed: bool,
    complete: bool,
    fault: Option<String>,
    conflict_count: usize,
    conflicts: Vec<Conflict<'a>>,
    error: Option<&'a str>,
    crates: BTreeMap<&'a str, usize>,
    constraints: Vec<Constraint<'a>>,
    left_out: Vec<&'a str>,
    notes: &'a [String],
    corrections: Value,
    waivers: Vec<Waiver<'a>>,
    validations: &'a [Problem],
    skipped: Vec<Skipped>,
    unfinished: Vec<Activity<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    data_files: Vec<crate::data_files::Listed>,
}

#[derive(Serialize)]
struct Conflict<'a> {
    time: Date,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_time: Option<&'a str>,
    resource: Option<&'a str>,
    message: &'a str,
    writers: Vec<Writer<'a>>,
}

#[derive(Serialize)]
struct Writer<'a> {
    directive: Option<i64>,
    daemon: Option<&'a str>,
    activities: &'a [String],
    source: Option<String>,
}

impl<'a> Conflict<'a> {
    fn new(fault: &'a crate::Fault) -> Self {
        let writers = fault.culprits.iter().map(|culprit| Writer {
            directive: culprit.directive,
            daemon: culprit.daemon.as_deref(),
            activities: &culprit.activities,
            source: culprit.source.as_ref().map(ToString::to_string),
        });
        Self {
            time: Date(fault.date),
            mission_time: fault.mission_time.as_deref(),
            resource: fault.resource.as_deref(),
            message: &fault.message,
            writers: writers.collect(),
        }
    }
}

#[derive(Serialize)]
struct Waiver<'a> {
    rule: &'a str,
    start: Date,
    end: Date,
    reason: &'a str,
    covers: usize,
}

#[derive(Serialize)]
struct Waived<'a> {
    #[serde(flatten)]
    violation: Window<'a>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Skipped {
    directive: i64,
    reason: &'static str,
    message: String,
}

#[derive(Serialize)]
struct Constraint<'a> {
    name: &'a str,
    description: Option<&'a str>,
    source: String,
    #[serde(rename = "crate")]
    crate_name: &'a str,
    error: Option<&'a str>,
    unchecked: Vec<Stretch>,
    warning: bool,
    violations: Vec<Window<'a>>,
    waived: Vec<Waived<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Stretch {
    start: Date,
    end: Date,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_end: Option<String>,
    includes_start: bool,
    includes_end: bool,
    duration_us: i64,
}

#[derive(Serialize)]
struct Window<'a> {
    #[serde(flatten)]
    stretch: Stretch,
    message: Option<&'a str>,
    worst: Option<Worst<'a>>,
    activities: Vec<Activity<'a>>,
    running: Vec<Activity<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Worst<'a> {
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
    ///
    /// | Object | Fields |
    /// |---|---|
    /// | The answer | `version` (1), `passed`, `complete`, `fault`, `conflicts`, `conflict_count`, `error` (if there are no rules), `crates` (a count for each), `constraints`, `left_out` (names), `notes` (on a resume), `corrections`, `waivers`, `validations` (as `validate` gives them), `skipped`, `unfinished` (activities) |
    /// | Constraint | `name`, `description`, `source`, `crate`, `warning`, `error`, `unchecked` (intervals), `violations`, `waived` (violations, each with a `reason`) |
    /// | Interval | `start`, `end`, `includes_start`, `includes_end`, `duration_us` |
    /// | Violation | Those of an interval, `message`, `worst`, `activities`, `running` |
    /// | `worst` | `quantity`, `value`, `limit`, `unit`, `time` |
    /// | Activity | `type`, `directive` (the one it descends from), `start`, `end` |
    /// | Waiver | `rule`, `start`, `end`, `reason`, `covers` (a count) |
    /// | Conflict | `time`, `resource`, `message`, `writers` (each with `directive`, `daemon`, `activities` and `source`) |
    /// | Skipped | `directive`, `reason`, `message` |
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let constraints = self.findings.iter().map(|finding| Constraint {
            name: &finding.name,
            description: finding.description,
            source: finding.source.to_string(),
            crate_name: finding.crate_name,
            error: finding.error.as_deref(),
            unchecked: finding.unchecked.iter().map(|interval| self.stretch(*interval)).collect(),
            violations: finding.violations.iter().map(|violation| self.window(violation)).collect(),
            warning: finding.is_warning,
            waived: (finding.waived.iter())
                .map(|(violation, by)| Waived {
                    violation: self.window(violation),
                    reason: &by.reason,
                })
                .collect(),
        });
        let waivers = self.waivers().into_iter().map(|(waiver, covers)| Waiver {
            rule: &waiver.rule,
            start: Date(waiver.start),
            end: Date(waiver.end),
            reason: &waiver.reason,
            covers,
        });
        let skipped = self.results.skipped().iter().map(|each| Skipped {
            directive: each.directive,
            reason: each.reason.code(),
            message: each.reason.to_string(),
        });
        let document = Document {
            version: VERSION,
            passed: self.passed(),
            complete: self.results.is_complete(),
            fault: self.results.fault().map(ToString::to_string),
            conflict_count: self.results.conflict_count(),
            conflicts: self.results.conflicts().iter().map(Conflict::new).collect(),
            error: self.findings.is_empty().then_some(NO_CONSTRAINTS),
            crates: count_by_crate(self.constraints()),
            constraints: constraints.collect(),
            notes: self.results.notes(),
            corrections: corrections::listed(self.results.corrections()),
            left_out: self.left_out().collect(),
            waivers: waivers.collect(),
            validations: self.results.warnings(),
            skipped: skipped.collect(),
            unfinished: self.results.unfinished().map(|span| self.activity(span)).collect(),
            data_files: crate::data_files::listed(self.results.data_files()),
        };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }

    pub(crate) fn worst<'a>(&self, reading: &'a Reading) -> Worst<'a> {
        Worst {
            quantity: &reading.quantity,
            value: &reading.value,
            limit: reading.limit.as_ref(),
            unit: reading.unit.as_deref(),
            time: Date(self.results.date(reading.time)),
        }
    }

    pub(crate) fn stretch(&self, interval: Interval) -> Stretch {
        Stretch {
            start: Date(self.results.date(interval.start())),
            end: Date(self.results.date(interval.end())),
            mission_start: self.results.header.mission_time(interval.start()),
            mission_end: self.results.header.mission_time(interval.end()),
            includes_start: interval.includes_start(),
            includes_end: interval.includes_end(),
            duration_us: interval.duration().as_micros(),
        }
    }

    fn activity<'a>(&self, span: Span<'a>) -> Activity<'a> {
        let date = |time| Date(self.results.date(time));
        Activity {
            r#type: span.activity_type(),
            directive: span.root_directive(),
            start: date(span.start()),
            end: span.end().map(date),
        }
    }

    fn window<'a>(&'a self, violation: &'a Violation) -> Window<'a> {
        let activity = |span| self.activity(span);
        Window {
            stretch: self.stretch(violation.window),
            message: violation.message.as_deref(),
            worst: violation.worst.as_ref().map(|worst| self.worst(worst)),
            activities: self.spans(&violation.activities).map(activity).collect(),
            running: self.spans(&violation.running).map(activity).collect(),
        }
    }
}
