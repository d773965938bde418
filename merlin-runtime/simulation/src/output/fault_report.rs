//! A fault in the form that Aerie reports a failed simulation.

use std::collections::BTreeMap;

use merlin_core::value::Value;

use super::dates::day_of_year;
use crate::Fault;

/// One line of JSON with the fields of Aerie's `SIMULATION_EXCEPTION`, and also
/// `data.resource` and `data.source` where they are known.
pub fn fault_json(fault: &Fault) -> String {
    // serde_json's own objects would take their order, which is that of the alphabet here, from
    // its features. `Value` also escapes what could steer the terminal that shows this line.
    let text = |text: &str| Value::String(text.into());
    let mut data = BTreeMap::from([
        ("elapsedTime", text(&fault.time.to_string())),
        ("utcTimeDoy", text(&day_of_year(fault.date))),
    ]);
    if let Some(culprit) = fault.culprits.iter().find(|culprit| culprit.directive.is_some()) {
        data.insert("executingDirectiveId", Value::of(&culprit.directive));
        data.insert("executingActivityType", Value::of(&culprit.activities.first().cloned()));
        data.insert("activityStackTrace", text(&culprit.activities.join("\n|-")));
    }
    if let Some(resource) = &fault.resource {
        data.insert("resource", text(resource));
    }
    let culprits = fault.culprits.iter().flat_map(|culprit| &culprit.source);
    if let Some(source) = fault.source.iter().chain(culprits).next() {
        let place = object([
            ("column", Value::of(&source.column)),
            ("file", text(&source.file)),
            ("line", Value::of(&source.line)),
        ]);
        data.insert("source", place);
    }
    let report = object([
        ("data", object(data)),
        ("message", text(&fault.message)),
        ("trace", text(&fault.to_string())),
        ("type", text("SIMULATION_EXCEPTION")),
    ]);
    report.to_string()
}

fn object(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
