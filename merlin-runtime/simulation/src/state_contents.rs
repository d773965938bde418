//! What a saved state holds, for people and programs to read.

use std::fmt;
use std::io::{self, Write};

use merlin_core::clock::MissionClock;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Shape, Value};
use merlin_engine::{panics, stream};
use serde::Serialize;

use crate::driver::{Accepted, Driver};
use crate::plan::Plan;
use crate::state::{PendingDirective, PendingStart, Shown, shown};
use crate::wording::{self, Align, plain, printable};
use crate::{Error, RunOptions, SavedState, Simulator};

const JSON_VERSION: u32 = 1;

/// The values in a saved state, and what is running in it. It displays as a listing for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateContents {
    /// The name of the model.
    pub model: String,
    /// The date of the save. Nothing of this instant has happened yet.
    pub date: Timestamp,
    /// The recorded resources, and then the others that can be corrected.
    pub values: Vec<SavedValue>,
    /// The type and the start of each activity that has not ended.
    pub running: Vec<(String, Timestamp)>,
    /// The directives that have not started, and that the next plan inherits.
    pub pending: Vec<PendingDirective>,
    clock: Option<MissionClock>,
}

/// A resource in a saved state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedValue {
    /// Its name.
    pub name: String,
    /// Its value. A duration is in microseconds.
    pub value: Value,
    /// Its unit of measure.
    pub unit: Option<String>,
    /// Whether a [correction](crate::Corrections) can replace it.
    pub is_correctable: bool,
    is_duration: bool,
}

impl SavedValue {
    fn new(Shown { name, value, unit, is_duration, is_correctable }: Shown) -> Self {
        Self { name, value: value.value(), unit, is_correctable, is_duration }
    }

    fn in_words(&self) -> String {
        let schema = self.is_duration.then(|| Schema::from(Shape::Duration));
        let value = wording::value(&self.value, schema.as_ref());
        printable(&wording::with_unit(value, self.unit.as_deref()))
    }
}

impl Simulator {
    /// Lists what a state of this model holds.
    pub fn state_contents(&self, saved: &SavedState) -> Result<StateContents, Error> {
        let (state, model) = (&saved.state, self.model_type());
        let refusal = |problem| saved.refusal(vec![problem]);
        state.check_model(model).map_err(refusal)?;
        let configuration =
            (model.configuration().restore(&state.configuration())).map_err(|error| {
                refusal(format!("its configuration no longer fits the model: {error}"))
            })?;
        let clock = panics::catch(|| model.clock(&*configuration)).unwrap_or_default();
        let values = match state.values.clone() {
            Some(values) => values,
            None => {
                let model_type = self.model_type.clone();
                let accepted = Accepted {
                    model_type,
                    configuration,
                    entries: Vec::new(),
                    switched_off: Vec::new(),
                };
                let options = RunOptions { resume: Some(saved.clone()), ..RunOptions::default() };
                let moment = Plan::new(saved.date(), Duration::ZERO);
                shown(
                    &mut Driver::launch(accepted, &moment, &options, false)?.engine,
                    state.time(),
                )?
            }
        };
        let dated = |(name, start): (&str, _)| (name.into(), stream::date(state.epoch(), start));
        Ok(StateContents {
            model: model.name().into(),
            date: saved.date(),
            values: values.into_iter().map(SavedValue::new).collect(),
            running: state.running().map(dated).collect(),
            pending: state.pending().collect(),
            clock,
        })
    }
}

impl fmt::Display for StateContents {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = |date| wording::date(date, self.clock.as_ref());
        writeln!(out, "{}, saved at {}", self.model, when(self.date))?;
        let section = |is_correctable| {
            let values = self.values.iter().filter(move |it| it.is_correctable == is_correctable);
            values.map(|it| [printable(&it.name), it.in_words()]).collect::<Vec<_>>()
        };
        let running = self
            .running
            .iter()
            .map(|(name, start)| [printable(name), format!("started {}", when(*start))]);
        let pending = self.pending.iter().map(|it| {
            let start = format!("starts {} (directive {})", it.start.worded(when), it.id);
            [printable(&it.activity_type), printable(&start)]
        });
        let sections = [
            ("Values that can be corrected", section(true)),
            ("Other values", section(false)),
            ("Running", running.collect()),
            ("Pending, for the next plan to inherit", pending.collect()),
        ];
        for (heading, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
            writeln!(out, "\n{heading}")?;
            wording::columns(rows, [Align::Left; 2])
                .try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    model: &'a str,
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_time: Option<String>,
    values: Vec<Entry<'a>>,
    running: Vec<Running<'a>>,
    pending: Vec<Pending<'a>>,
}

#[derive(Serialize)]
struct Pending<'a> {
    id: i64,
    r#type: &'a str,
    arguments: Value,
    start: Option<String>,
    after: Option<After<'a>>,
}

#[derive(Serialize)]
struct After<'a> {
    r#type: &'a str,
    offset: String,
}

impl<'a> From<&'a PendingDirective> for Pending<'a> {
    fn from(pending: &'a PendingDirective) -> Self {
        let (start, after) = match &pending.start {
            PendingStart::At(date) => (Some(date.to_string()), None),
            PendingStart::After(offset, anchor) => {
                (None, Some(After { r#type: anchor, offset: offset.to_string() }))
            }
        };
        let arguments = plain(&pending.arguments);
        Self { id: pending.id, r#type: &pending.activity_type, arguments, start, after }
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    value: Value,
    unit: Option<&'a str>,
    correctable: bool,
}

#[derive(Serialize)]
struct Running<'a> {
    r#type: &'a str,
    start: String,
}

impl StateContents {
    /// Writes them as JSON.
    ///
    /// The object has `version` (1), `model`, `time`, `running`, `pending` and `values`. Each value
    /// has `name`, `value`, `unit` and `correctable`. Each pending directive has `id`, `type`,
    /// `arguments`, and either a `start` or an `after` with the `type` of its anchor and the
    /// `offset`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let values = self.values.iter().map(|it| Entry {
            name: &it.name,
            value: plain(&it.value),
            unit: it.unit.as_deref(),
            correctable: it.is_correctable,
        });
        let running = self.running.iter();
        let document = Document {
            version: JSON_VERSION,
            model: &self.model,
            time: self.date.to_string(),
            mission_time: self.clock.as_ref().map(|clock| clock.format(self.date)),
            values: values.collect(),
            pending: self.pending.iter().map(Into::into).collect(),
            running: running
                .map(|(name, start)| Running { r#type: name, start: start.to_string() })
                .collect(),
        };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)
    }
}
