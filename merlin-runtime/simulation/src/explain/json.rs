//! An explanation, for programs.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Effect, Explanation};

const VERSION: u32 = 1;

impl Explanation {
    /// Writes every factor and effect as JSON.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let factors = self.factors.iter().map(|factor| {
            let inputs = factor.inputs.iter().map(|&input| &self.factors[input].name);
            json!({
                "name": factor.name,
                "value": plain(&factor.value),
                "rate": factor.rate,
                "unit": factor.schema.as_ref().and_then(|schema| schema.unit.as_ref()),
                "has_memory": factor.has_memory,
                "inputs": inputs.collect::<Vec<_>>(),
                "effects": effects(&factor.effects),
                "past_effects": effects(&factor.past_effects),
            })
        });
        let factors: Vec<_> = factors.collect();
        let document =
            json!({ "version": VERSION, "time": self.date.to_string(), "factors": factors });
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }
}

fn effects(effects: &[Effect]) -> Value {
    let effect = |Effect { date, change, by }: &Effect| {
        json!({
            "time": date.to_string(),
            "change": plain(change),
            "directive": by.directive,
            "daemon": by.daemon,
            "activities": by.activities,
            "source": by.source.as_ref().map(ToString::to_string),
        })
    };
    effects.iter().map(effect).collect()
}

/// What is not recorded may hold a number that JSON cannot, and then goes as text.
fn plain(value: &merlin_core::value::Value) -> Value {
    serde_json::to_value(value).unwrap_or_else(|_| value.to_string().into())
}
