//! An explanation, for programs.
//!
//! Structs fix the order of the fields, which in a map would depend on serde_json's features.

use std::io::{self, Write};

use merlin_core::value::Value;
use serde::Serialize;

use super::Explanation;
use crate::wording::plain;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    factors: Vec<Factor<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_time: Option<&'a str>,
    time: String,
    version: u32,
}

#[derive(Serialize)]
struct Factor<'a> {
    earlier_effects: Vec<EarlierEffects<'a>>,
    effects: Vec<Effect<'a>>,
    has_memory: bool,
    inputs: Vec<&'a str>,
    name: &'a str,
    past_effects: Vec<Effect<'a>>,
    rate: Option<f64>,
    saved: Option<Value>,
    unit: Option<&'a str>,
    value: Value,
}

#[derive(Serialize)]
struct Effect<'a> {
    activities: &'a [String],
    change: Value,
    daemon: Option<&'a str>,
    directive: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_time: Option<&'a str>,
    source: Option<String>,
    time: String,
}

#[derive(Serialize)]
struct EarlierEffects<'a> {
    activity: Option<&'a str>,
    count: usize,
    daemon: Option<&'a str>,
    source: String,
    total: Option<Value>,
    until: String,
}

impl Explanation {
    /// Writes every factor and effect as JSON.
    ///
    /// The JSON folds nothing. It has `version` (1), `time` and `factors`. Each factor has `name`,
    /// `value`, `rate`, `unit`, `has_memory`, `inputs`, `saved`, `effects`, `past_effects` and
    /// `earlier_effects`. The last are the sums of old effects, each with `count`, `total`,
    /// `until`, `activity`, `daemon` and `source`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let factors = self.factors.iter().map(|factor| Factor {
            earlier_effects: factor.earlier_effects.iter().map(EarlierEffects::new).collect(),
            effects: factor.effects.iter().map(Effect::new).collect(),
            has_memory: factor.has_memory,
            inputs: factor.inputs.iter().map(|&input| &*self.factors[input].name).collect(),
            name: &factor.name,
            past_effects: factor.past_effects.iter().map(Effect::new).collect(),
            rate: factor.rate,
            saved: factor.saved.as_ref().map(plain),
            unit: factor.schema.as_ref().and_then(|schema| schema.unit.as_deref()),
            value: plain(&factor.value),
        });
        let document = Document {
            factors: factors.collect(),
            mission_time: self.mission_time.as_deref(),
            time: self.date.to_string(),
            version: VERSION,
        };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }
}

impl<'a> Effect<'a> {
    fn new(super::Effect { date, mission_time, change, by, .. }: &'a super::Effect) -> Self {
        Self {
            activities: &by.activities,
            change: plain(change),
            daemon: by.daemon.as_deref(),
            directive: by.directive,
            mission_time: mission_time.as_deref(),
            source: by.source.as_ref().map(ToString::to_string),
            time: date.to_string(),
        }
    }
}

impl<'a> EarlierEffects<'a> {
    fn new(
        super::EarlierEffects { count, total, until, daemon, activity, source, .. }: &'a super::EarlierEffects,
    ) -> Self {
        Self {
            activity: activity.as_deref(),
            count: *count,
            daemon: daemon.as_deref(),
            source: source.to_string(),
            total: total.as_ref().map(plain),
            until: until.to_string(),
        }
    }
}
