//! Plans, times and options, as the protocol spells them.

use std::path::PathBuf;

use merlin_core::time::{Duration, Timestamp, parse_timestamp};
use merlin_core::value::{Value, ValueMapper};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::message::{Failure, Outcome};
use crate::plan::{Anchor, Directive, Plan, SimulationWindow, Tag, Waiver};
use crate::{Error, RunOptions, SavedState, Simulator};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Date(pub(super) Timestamp);

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        parse_timestamp(&String::deserialize(input)?).map(Self).map_err(de::Error::custom)
    }
}

/// A duration: microseconds, or in a request also text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Length(pub(super) Duration);

impl Serialize for Length {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_i64(self.0.as_micros())
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Duration::decode(&Value::deserialize(input)?).map(Self).map_err(de::Error::custom)
    }
}

/// Microseconds from the plan's start, or text that only the plan's clock may be able to read.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Time(Value);

impl Time {
    pub(super) fn in_plan(&self, plan: &Plan, simulator: &Simulator) -> Result<Duration, String> {
        let as_offset = match Duration::decode(&self.0) {
            Ok(offset) => return Ok(offset),
            Err(error) => error,
        };
        let Value::String(text) = &self.0 else { return Err(as_offset.to_string()) };
        let clock = simulator.clock(plan).ok().flatten().filter(|_| is_mission_time(text));
        let date = match clock {
            Some(clock) => clock.parse(text).map_err(|error| error.to_string()),
            None => parse_timestamp(text).map_err(|as_date| format!("{as_date}; and {as_offset}")),
        };
        Ok(Duration::between(plan.start, date?))
    }
}

fn is_mission_time(text: &str) -> bool {
    text.trim_start().starts_with(char::is_alphabetic)
}

/// Named values, such as arguments.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Named(pub(super) Value);

impl Default for Named {
    fn default() -> Self {
        Self(Value::Struct(Vec::new()))
    }
}

impl<'de> Deserialize<'de> for Named {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            fields @ Value::Struct(_) => Ok(Self(fields)),
            _ => Err(de::Error::custom("expected an object of named values")),
        }
    }
}

pub(super) fn fields(value: &Value) -> &[(String, Value)] {
    if let Value::Struct(fields) = value { fields } else { &[] }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanForm {
    name: String,
    start: Date,
    duration: Length,
    #[serde(default)]
    configuration: Named,
    #[serde(default)]
    tags: Vec<TagForm>,
    #[serde(default)]
    waivers: Vec<WaiverForm>,
    #[serde(default)]
    needs_state: bool,
    window: Option<WindowForm>,
    #[serde(default)]
    folder: String,
    #[serde(default)]
    directives: Vec<DirectiveForm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WindowForm {
    start: Date,
    duration: Length,
}

impl PlanForm {
    /// The plan with only some of its directives.
    pub(super) fn partial(plan: &Plan, is_wanted: impl Fn(&Directive) -> bool) -> Self {
        let window = |SimulationWindow { start, duration }| WindowForm {
            start: Date(start),
            duration: Length(duration),
        };
        Self {
            name: plan.name.clone(),
            start: Date(plan.start),
            duration: Length(plan.duration),
            configuration: Named(plan.configuration.clone()),
            tags: plan.tags.iter().map(Into::into).collect(),
            waivers: plan.waivers.iter().map(Into::into).collect(),
            needs_state: plan.needs_state,
            window: plan.simulation_window.map(window),
            folder: plan.folder().to_string_lossy().into(),
            directives: plan.directives.iter().filter(|it| is_wanted(it)).map(Into::into).collect(),
        }
    }
}

impl From<&Plan> for PlanForm {
    fn from(plan: &Plan) -> Self {
        Self::partial(plan, |_| true)
    }
}

impl From<PlanForm> for Plan {
    fn from(form: PlanForm) -> Self {
        let mut plan = Self::new(form.start.0, form.duration.0);
        plan.name = form.name;
        plan.configuration = form.configuration.0;
        plan.tags = all_into(form.tags);
        plan.waivers = all_into(form.waivers);
        plan.needs_state = form.needs_state;
        plan.directives = all_into(form.directives);
        plan.simulation_window =
            form.window.map(|it| SimulationWindow { start: it.start.0, duration: it.duration.0 });
        plan.set_folder(form.folder);
        plan
    }
}

pub(super) fn all_into<T>(forms: Vec<impl Into<T>>) -> Vec<T> {
    forms.into_iter().map(Into::into).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DirectiveForm {
    pub(super) id: i64,
    pub(super) r#type: String,
    name: Option<String>,
    pub(super) offset: Length,
    #[serde(default)]
    pub(super) anchor: AnchorForm,
    enabled: Option<bool>,
    #[serde(default)]
    arguments: Named,
    #[serde(default)]
    tags: Vec<TagForm>,
    #[serde(default)]
    metadata: Named,
}

impl From<&Directive> for DirectiveForm {
    fn from(directive: &Directive) -> Self {
        Self {
            id: directive.id,
            r#type: directive.activity_type.clone(),
            name: Some(directive.name.clone()),
            offset: Length(directive.offset),
            anchor: directive.anchor.into(),
            enabled: Some(directive.enabled),
            arguments: Named(directive.arguments.clone()),
            tags: directive.tags.iter().map(Into::into).collect(),
            metadata: Named(directive.metadata.clone()),
        }
    }
}

impl From<DirectiveForm> for Directive {
    fn from(form: DirectiveForm) -> Self {
        let mut directive = Self::new(form.id, form.r#type, form.offset.0);
        if let Some(name) = form.name {
            directive.name = name;
        }
        directive.anchor = form.anchor.into();
        directive.enabled = form.enabled.unwrap_or(true);
        directive.arguments = form.arguments.0;
        directive.tags = all_into(form.tags);
        directive.metadata = form.metadata.0;
        directive
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnchorForm {
    pub(super) id: Option<i64>,
    edge: Edge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Edge {
    #[default]
    Start,
    End,
}

impl From<Anchor> for AnchorForm {
    fn from(anchor: Anchor) -> Self {
        let is_start = matches!(anchor, Anchor::PlanStart | Anchor::StartOf(_));
        Self { id: anchor.directive(), edge: if is_start { Edge::Start } else { Edge::End } }
    }
}

impl From<AnchorForm> for Anchor {
    fn from(AnchorForm { id, edge }: AnchorForm) -> Self {
        match edge {
            Edge::Start => id.map_or(Self::PlanStart, Self::StartOf),
            Edge::End => id.map_or(Self::PlanEnd, Self::EndOf),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TagForm {
    name: String,
    color: Option<String>,
}

impl From<&Tag> for TagForm {
    fn from(tag: &Tag) -> Self {
        Self { name: tag.name.clone(), color: tag.color.clone() }
    }
}

impl From<TagForm> for Tag {
    fn from(TagForm { name, color }: TagForm) -> Self {
        Self { name, color }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WaiverForm {
    rule: String,
    start: Date,
    end: Date,
    reason: String,
}

impl From<&Waiver> for WaiverForm {
    fn from(Waiver { rule, start, end, reason, .. }: &Waiver) -> Self {
        Self { rule: rule.clone(), start: Date(*start), end: Date(*end), reason: reason.clone() }
    }
}

impl From<WaiverForm> for Waiver {
    fn from(form: WaiverForm) -> Self {
        Self::new(form.rule, form.start.0..=form.end.0, form.reason)
    }
}

/// The flags that choose a plan on the command line.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OptionsForm {
    configuration: Named,
    start: Option<String>,
    until: Option<Value>,
    seed: Option<u64>,
    resume: Option<PathBuf>,
    corrections: Named,
    correction_files: Vec<PathBuf>,
    restart: Option<Vec<String>>,
    keep_going: bool,
}

impl OptionsForm {
    /// Reads the files that it names.
    pub(super) fn load(self) -> Outcome<RunOptions> {
        let mut options = RunOptions::default();
        let window = &mut options.simulation;
        window.configuration = fields(&self.configuration.0).to_vec();
        if let Some(start) = self.start {
            (window.start, window.mission_start) = date_or_mission_time(start)?;
        }
        match self.until.map(|until| (Duration::decode(&until), until)) {
            None => {}
            Some((Ok(length), _)) => window.duration = Some(length),
            Some((_, Value::String(end))) => {
                (window.end, window.mission_end) = date_or_mission_time(end)?
            }
            Some((Err(error), _)) => return Err(Failure::request(format_args!("until: {error}"))),
        }
        options.resume = self.resume.map(SavedState::read).transpose().map_err(Error::from)?;
        for path in self.correction_files {
            options.corrections.read(path)?;
        }
        for (name, value) in fields(&self.corrections.0) {
            options.corrections.set(name, value.clone());
        }
        (options.seed, options.restart) = (self.seed, self.restart);
        (options.keep_going, options.events) = (self.keep_going, false);
        Ok(options)
    }
}

fn date_or_mission_time(text: String) -> Outcome<(Option<Timestamp>, Option<String>)> {
    if is_mission_time(&text) {
        return Ok((None, Some(text)));
    }
    Ok((Some(parse_timestamp(&text).map_err(Failure::request)?), None))
}
