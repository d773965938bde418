//! Aerie's simulation configuration file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use merlin_core::parameters::Parameter;
use merlin_core::protocol::InputType;
use merlin_core::time::{Duration, Timestamp, parse_timestamp};
use merlin_core::value::Value;

use super::dates::is_mission_time;
use super::earlier_names::update_arguments;
use super::json::{Json, Stop};
use super::{
    Dates, Folders, Plan, PlanError, Problem, SimulationWindow, anchors, arguments, read_text,
};

const START: &str = "simulation_start_time";
const END: &str = "simulation_end_time";
const ARGUMENTS: &str = "arguments";

/// Changes to a plan for one simulation: another window, and other configuration arguments.
///
/// The model starts the window in its initial state, and sees the true date.
///
/// A directive that starts before its plan is an error, unless the window's start is given. The
/// plan is then read as if it began with that directive, which lies outside the window.
///
/// A directive in the window may be anchored to the end of a directive before the window. It runs
/// at the time that the whole plan gives it, which is learnt by first simulating the plan from its
/// start. If that simulation halts too early to tell, the run is refused and the error names the
/// directive.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SimulationConfig {
    /// When to start, if not with the plan. Directives before it are left out.
    pub start: Option<Timestamp>,
    /// When to stop, if not with the plan.
    pub end: Option<Timestamp>,
    /// When to start, in mission time such as `Sol 12 06:00`. It takes the place of `start`.
    pub mission_start: Option<String>,
    /// When to stop, in mission time. It takes the place of `end`.
    pub mission_end: Option<String>,
    /// How long to run. It takes the place of either end.
    pub duration: Option<Duration>,
    /// Configuration arguments. A struct changes only the fields that it gives.
    pub configuration: Vec<(String, Value)>,
    folders: Folders,
    /// Whether a plan keeps the start that its file gives, even if directives come before it.
    pub(crate) keeps_plan_start: bool,
}

impl SimulationConfig {
    /// Reads a simulation configuration file, or standard input if the path is `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PlanError> {
        let path = path.as_ref();
        let config = Self::from_json(&read_text(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { folders: Folders::of_file(path), ..config })
    }

    /// Reads stateless Aerie's form, in which any field may be left out, or aerie-cli's bare object
    /// of arguments.
    pub fn from_json(json: &str) -> Result<Self, PlanError> {
        let fields = named_values(json, "a simulation configuration")
            .map_err(|message| PlanError::from(Problem::new(None, "", message)))?;
        if !fields.iter().any(|(name, _)| [START, END, ARGUMENTS].contains(&&**name)) {
            return Ok(Self { configuration: fields, ..Self::default() });
        }

        let (mut config, mut problems) = (Self::default(), Vec::new());
        for (name, value) in fields {
            let date =
                |text: &str| parse_timestamp(text).map(Some).map_err(|error| error.to_string());
            let outcome = match (&*name, value) {
                ("version", _) | (START | END | ARGUMENTS, Value::Null) => Ok(()),
                (START | END, Value::String(text)) if is_mission_time(&text) => {
                    let Self { mission_start, mission_end, .. } = &mut config;
                    *(if name == START { mission_start } else { mission_end }) = Some(text);
                    Ok(())
                }
                (START, Value::String(text)) => date(&text).map(|date| config.start = date),
                (END, Value::String(text)) => date(&text).map(|date| config.end = date),
                (ARGUMENTS, Value::Struct(arguments)) => {
                    config.configuration = arguments;
                    Ok(())
                }
                (START | END, _) => Err("expected a date in quotes".into()),
                (ARGUMENTS, _) => Err("expected an object of named values".into()),
                _ => Err(format!("unknown field; expected `{START}`, `{END}` or `{ARGUMENTS}`")),
            };
            problems.extend(outcome.err().map(|message| Problem::new(None, &*name, message)));
        }
        if problems.is_empty() { Ok(config) } else { Err(PlanError::new(problems)) }
    }

    /// The same, with dates in place of mission times.
    pub(crate) fn dated(&self, dates: &Dates<'_>) -> Result<Cow<'_, Self>, String> {
        let mut dated = Cow::Borrowed(self);
        if let Some(text) = &self.mission_start {
            dated.to_mut().start = Some(dates.parse(text)?);
        }
        if let Some(text) = &self.mission_end {
            dated.to_mut().end = Some(dates.parse(text)?);
        }
        Ok(dated)
    }

    /// The length of a window that starts then, if this says when to stop.
    pub(super) fn duration_from(&self, start: Timestamp) -> Option<Duration> {
        self.duration.or(self.end.map(|end| Duration::between(start, end)))
    }

    /// Gives the plan this window. It is copied only if that changes it.
    pub(crate) fn set_window(&self, plan: &mut Arc<Plan>) {
        let window = self.window_of(plan);
        if window != plan.simulation_window {
            Arc::make_mut(plan).simulation_window = window;
        }
    }

    /// Gives this window to a plan that has just been read. Whoever names its start means to leave
    /// out what comes before, so the plan grows to hold directives that would be too early.
    pub(super) fn frame(&self, plan: &mut Plan) {
        if let Some(lead) =
            self.start.filter(|_| !self.keeps_plan_start).and_then(|_| anchors::lead(plan))
        {
            plan.start_earlier(lead);
        }
        plan.simulation_window = self.window_of(plan);
    }

    /// What the plan's `simulation_window` becomes.
    fn window_of(&self, plan: &Plan) -> Option<SimulationWindow> {
        let own = plan.window();
        let start = self.start.unwrap_or(own.start);
        let until_own_end = Duration::between(start, own.start).saturating_add(own.duration);
        let duration = self.duration_from(start).unwrap_or(until_own_end);
        let is_whole_plan = (start, duration) == (plan.start, plan.duration);
        (!is_whole_plan).then_some(SimulationWindow { start, duration })
    }

    /// Has the paths among its arguments count from its own file.
    pub(crate) fn note_folder(&self, folders: &mut Folders) {
        self.configuration.iter().for_each(|(_, value)| folders.overlay(value, &self.folders));
    }

    /// Lays its arguments over a plan's configuration, whose parameters these are.
    pub(crate) fn merge_into(
        &self,
        configuration: &mut Value,
        parameters: &[Parameter],
        input: Option<&dyn InputType>,
    ) {
        let mut changes = Value::Struct(self.configuration.clone());
        if let Some(input) = input {
            update_arguments(input, &mut changes);
        }
        arguments::merge(configuration, &changes, parameters);
    }
}

/// The fields of the one JSON object that makes up a file, which is `what`.
pub(crate) fn named_values(json: &str, what: &str) -> Result<Vec<(String, Value)>, String> {
    let mut json = Json::new(json);
    let value = json.value().and_then(|value| json.end().map(|()| value));
    match (value, json.repeats.pop()) {
        (Err(Stop(message)), _) => Err(message.into()),
        (_, Some(repeat)) => Err(repeat),
        (Ok(Value::Struct(fields)), _) => Ok(fields),
        _ => Err(format!("{what} must be an object")),
    }
}
