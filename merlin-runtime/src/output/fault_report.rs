//! A fault in the form that Aerie reports a failed simulation.

use serde_json::json;

use super::dates::day_of_year;
use crate::Fault;

impl Fault {
    /// One line of JSON with the fields of Aerie's `SIMULATION_EXCEPTION`, and also
    /// `data.resource` and `data.source` where they are known.
    pub fn to_json(&self) -> String {
        let mut data =
            json!({"elapsedTime": self.time.to_string(), "utcTimeDoy": day_of_year(self.date)});
        if let Some(culprit) = self.culprits.iter().find(|culprit| culprit.directive.is_some()) {
            data["executingDirectiveId"] = json!(culprit.directive);
            data["executingActivityType"] = json!(culprit.activities.first());
            data["activityStackTrace"] = json!(culprit.activities.join("\n|-"));
        }
        if let Some(resource) = &self.resource {
            data["resource"] = json!(resource);
        }
        let culprits = self.culprits.iter().flat_map(|culprit| &culprit.source);
        if let Some(source) = self.source.iter().chain(culprits).next() {
            data["source"] =
                json!({"file": source.file, "line": source.line, "column": source.column});
        }
        let trace = self.to_string();
        json!({"type": "SIMULATION_EXCEPTION", "message": self.message, "trace": trace, "data": data}).to_string()
    }
}
