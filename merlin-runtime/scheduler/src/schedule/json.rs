//! A schedule's report, for programs.

use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::{GoalReport, RequestReport, Schedule};
use crate::obstacle::Attempt;
use crate::unmet::Unmet;

const VERSION: u32 = 1;

impl Schedule {
    /// What `schedule --json` prints: how each goal has fared, and which directives have changed.
    pub fn to_value(&self) -> Value {
        object([
            ("version", Value::of(&VERSION)),
            ("satisfied", Value::Bool(self.is_satisfied())),
            ("canceled", Value::Bool(self.is_canceled)),
            ("added", Value::of(&self.added)),
            ("changed", Value::of(&self.changed)),
            ("removed", Value::of(&self.removed)),
            ("notes", Value::of(&self.notes)),
            ("goals", Value::List(self.goals.iter().map(|goal| self.goal_value(goal)).collect())),
        ])
    }

    fn goal_value(&self, goal: &GoalReport) -> Value {
        object([
            ("name", Value::of(&goal.name)),
            ("description", goal.description.clone().map_or(Value::Null, Value::String)),
            ("satisfied", Value::Bool(goal.is_satisfied)),
            ("needs", Value::of(&(goal.met + goal.unmet.len()))),
            ("met", Value::of(&goal.met)),
            ("value", goal.value.map_or(Value::Null, Value::Real)),
            ("placed", Value::of(&goal.placed)),
            ("requests", Value::List(goal.requests.iter().map(request_value).collect())),
            (
                "unmet",
                Value::List(goal.unmet.iter().map(|unmet| self.unmet_value(unmet)).collect()),
            ),
        ])
    }

    fn unmet_value(&self, unmet: &Unmet) -> Value {
        let date = |time: &Duration| Value::String(self.results.date(*time).to_string());
        let attempt = |Attempt { starts, count, obstacle }: &Attempt| {
            object([
                ("from", date(starts.start())),
                ("to", date(starts.end())),
                ("count", Value::of(count)),
                ("kind", Value::String(obstacle.kind.word().into())),
                ("name", Value::of(&obstacle.name)),
                ("message", Value::of(&obstacle.message)),
            ])
        };
        object([
            ("need", Value::of(&unmet.need)),
            ("start", date(unmet.time.start())),
            ("end", date(unmet.time.end())),
            ("tried", Value::List(unmet.attempts.iter().map(attempt).collect())),
        ])
    }
}

fn request_value(request: &RequestReport) -> Value {
    object([
        ("name", request.name.clone().map_or(Value::Null, Value::String)),
        ("value", Value::Real(request.value)),
        ("met", Value::Bool(request.is_met)),
        ("directives", Value::of(&request.directives)),
    ])
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Struct(fields.map(|(name, value)| (name.into(), value)).into())
}
