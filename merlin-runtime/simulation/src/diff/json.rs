//! A diff, for programs.

use std::io::{self, Write};

use merlin_core::constraints::{Interval, Reading};
use merlin_core::time::Duration;
use merlin_core::value::Value;
use serde::Serialize;

use super::{Diff, DirectiveChange, FieldChange, Placed, RuleChange, ViolationChange, WorstChange};
use crate::check::{Check, Stretch, Worst};
use crate::plan::Problem;
use crate::results::{Difference, ResourceChange};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    worse: bool,
    before: Run,
    after: Run,
    settings: Vec<Field<'a>>,
    directives: Vec<Directive<'a>>,
    resources: Vec<Resource<'a>>,
    constraints: Vec<Rule<'a>>,
    validations: &'a [&'a Problem],
}

#[derive(Serialize)]
struct Run {
    start: String,
    end: String,
    complete: bool,
    fault: Option<String>,
    passed: bool,
}

#[derive(Serialize)]
struct Field<'a> {
    field: &'a str,
    before: &'a Value,
    after: &'a Value,
}

#[derive(Serialize)]
struct Directive<'a> {
    change: &'static str,
    r#type: &'a str,
    before: Option<Place<'a>>,
    after: Option<Place<'a>>,
    moved_us: Option<i64>,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    id: i64,
    name: &'a str,
    start: Option<String>,
    end: Option<String>,
}

#[derive(Serialize)]
struct Resource<'a> {
    name: &'a str,
    only_in: Option<&'static str>,
    first: Values<'a>,
    largest: Option<Values<'a>>,
}

#[derive(Serialize)]
struct Values<'a> {
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_time: Option<String>,
    before: &'a Option<Value>,
    after: &'a Option<Value>,
}

#[derive(Serialize)]
struct Rule<'a> {
    name: &'a str,
    warning: bool,
    worse: bool,
    gained: Vec<Violation<'a>>,
    lost: Vec<Violation<'a>>,
    worsened: Vec<BeforeAndAfter<Worst<'a>>>,
    eased: Vec<BeforeAndAfter<Worst<'a>>>,
    unchecked: &'a Option<String>,
    waived: BeforeAndAfter<usize>,
}

#[derive(Serialize)]
struct Violation<'a> {
    times: Vec<Stretch>,
    whole: Stretch,
    message: &'a Option<String>,
    worst: Option<Worst<'a>>,
    waived_in_other: bool,
}

#[derive(Serialize)]
struct BeforeAndAfter<T> {
    before: T,
    after: T,
}

impl Diff<'_> {
    /// Writes every difference as JSON.
    ///
    /// | Field | Holds |
    /// |---|---|
    /// | `version` | 1 |
    /// | `worse` | Whether the second plan is worse |
    /// | `before`, `after` | Each run's `start`, `end`, `complete`, `fault`, and whether it `passed` its check |
    /// | `settings` | Each `field`, with its value `before` and `after` |
    /// | `directives` | `change` (`added`, `removed`, `moved`, `changed` or `renumbered`), `type`, `moved_us`, `fields`, and the `id`, `name`, `start` and `end` `before` and `after` |
    /// | `resources` | `name`, `only_in`, and the `time` and the values `before` and `after` of the `first` and the `largest` difference |
    /// | `constraints` | `name`, `warning`, `worse`, `gained`, `lost`, `worsened`, `eased`, `unchecked` and the numbers `waived` |
    /// | `validations` | The validations that only the second plan fails |
    ///
    /// A violation that is gained or lost has the `times` that are new or gone, the `whole`
    /// violation, its `message`, its `worst` value and `waived_in_other`. Intervals and worst
    /// values have the form that `check` gives them.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let document = Document {
            version: VERSION,
            worse: self.is_worse(),
            before: run(self.before),
            after: run(self.after),
            settings: self.settings.iter().map(field).collect(),
            directives: self.directives.iter().map(|it| self.directive_json(it)).collect(),
            resources: self.resources.iter().map(|it| self.resource_json(it)).collect(),
            constraints: self.rules.iter().map(|it| self.rule_json(it)).collect(),
            validations: &self.failed_validations,
        };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }

    fn date(&self, time: Duration) -> String {
        self.after.results.date(time).to_string()
    }

    fn directive_json<'a>(&self, change: &'a DirectiveChange<'_>) -> Directive<'a> {
        let place = |Placed { directive, start, end }: Placed<'a>| Place {
            id: directive.id,
            name: &directive.name,
            start: start.map(|time| self.date(time)),
            end: end.map(|time| self.date(time)),
        };
        Directive {
            change: change.verb(),
            r#type: &change.latest().directive.activity_type,
            before: change.before.map(place),
            after: change.after.map(place),
            moved_us: change.moved_by().map(Duration::as_micros),
            fields: change.fields.iter().map(field).collect(),
        }
    }

    fn resource_json<'a>(&self, change: &'a ResourceChange) -> Resource<'a> {
        let values = |Difference { time, before, after }: &'a Difference| Values {
            time: self.date(*time),
            mission_time: self.after.results.header.mission_time(*time),
            before,
            after,
        };
        let only_in = match (&change.first.before, &change.first.after) {
            (None, _) => Some("after"),
            (_, None) => Some("before"),
            _ => None,
        };
        let (first, largest) = (values(&change.first), change.largest.as_ref().map(values));
        Resource { name: &change.name, only_in, first, largest }
    }

    fn rule_json<'a>(&self, rule: &'a RuleChange) -> Rule<'a> {
        let stretch = |window: &Interval| self.after.stretch(*window);
        let reading = |reading: &'a Reading| self.after.worst(reading);
        let violation =
            |ViolationChange { violation, times, is_waived }: &'a ViolationChange| Violation {
                times: times.iter().map(stretch).collect(),
                whole: stretch(&violation.window),
                message: &violation.message,
                worst: violation.worst.as_ref().map(reading),
                waived_in_other: *is_waived,
            };
        let worst = |it: &'a WorstChange| BeforeAndAfter {
            before: reading(&it.before),
            after: reading(&it.after),
        };
        Rule {
            name: &rule.name,
            warning: rule.is_warning,
            worse: rule.is_worse(),
            gained: rule.gained.iter().map(violation).collect(),
            lost: rule.lost.iter().map(violation).collect(),
            worsened: rule.worsened.iter().map(worst).collect(),
            eased: rule.eased.iter().map(worst).collect(),
            unchecked: &rule.unchecked,
            waived: BeforeAndAfter { before: rule.waived[0], after: rule.waived[1] },
        }
    }
}

fn run(check: &Check<'_>) -> Run {
    let results = check.results;
    Run {
        start: results.date(*results.window().start()).to_string(),
        end: results.date(*results.window().end()).to_string(),
        complete: results.is_complete(),
        fault: results.fault().map(ToString::to_string),
        passed: check.passed(),
    }
}

fn field(change: &FieldChange) -> Field<'_> {
    Field { field: &change.field, before: &change.before, after: &change.after }
}
