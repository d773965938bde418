//! A fault in the form that Aerie reports a failed simulation.

use serde_json::json;

use super::dates::day_of_year;
use crate::Fault;

/// One line of JSON with the fields of Aerie's `SIMULATION_EXCEPTION`, and also
/// `data.resource` and `data.source` where they are known.
pub fn fault_json(fault: &Fault) -> String {
    let mut data =
        json!({"elapsedTime": fault.time.to_string(), "utcTimeDoy": day_of_year(fault.date)});
    if let Some(culprit) = fault.culprits.iter().find(|culprit| culprit.directive.is_some()) {
        data["executingDirectiveId"] = json!(culprit.directive);
        data["executingActivityType"] = json!(culprit.activities.first());
        data["activityStackTrace"] = json!(culprit.activities.join("\n|-"));
    }
    if let Some(resource) = &fault.resource {
        data["resource"] = json!(resource);
    }
    let culprits = fault.culprits.iter().flat_map(|culprit| &culprit.source);
    if let Some(source) = fault.source.iter().chain(culprits).next() {
        data["source"] = json!({"file": source.file, "line": source.line, "column": source.column});
    }
    let trace = fault.to_string();
    json!({"type": "SIMULATION_EXCEPTION", "message": fault.message, "trace": trace, "data": data})
        .to_string()
}
