//! The flags that say which plan a command works on, and how it is run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::moment::Moment;
use super::paths::{check_apart, note_data_file};
use super::{CommandResult, Usage};
use crate::plan::{PathStep, Plan, Problem, Setting, SimulationConfig};
use crate::{Error, OutputFile, RunOptions, SavedState, Simulator};

/// The plan and the flags that every command takes with it, such as `--until`, `--set` and `--resume`.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct PlanArgs {
    /// The plan file, or - for standard input
    #[arg(required_unless_present = "plan_flag")]
    plan: Option<PathBuf>,
    /// Another way to give the plan file
    #[arg(short = 'p', long = "plan", value_name = "PLAN", conflicts_with = "plan")]
    plan_flag: Option<PathBuf>,
    /// A simulation configuration file: another window, other configuration arguments
    #[arg(short, long, alias = "sim_config", value_name = "FILE")]
    sim_config: Option<PathBuf>,
    /// Set one configuration argument, such as battery.capacity=40 (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    /// Start at this date or mission time, leaving out earlier directives
    #[arg(long, value_name = "DATE", value_parser = Moment::absolute)]
    start: Option<Moment>,
    /// Stop at this date or mission time, or this long after the start, such as 36h
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// Pick the random numbers that the model draws [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Go on from a saved state, with the same plan or the next one
    #[arg(long, value_name = "STATE")]
    pub(super) resume: Option<PathBuf>,
    /// Replace a value of the saved state, or those in a JSON or CSV file (repeatable)
    #[arg(long, value_name = "NAME=VALUE|FILE", requires = "resume")]
    correct: Vec<String>,
    /// Start the daemons that match afresh at the resume, or say `none` (repeatable)
    #[arg(long, value_name = "DAEMON", requires = "resume")]
    restart: Vec<String>,
}

impl PlanArgs {
    /// Reads the files, and gives the plan with the options that the flags ask for.
    pub fn load(&self, simulator: &Simulator) -> CommandResult<(Plan, RunOptions)> {
        let options = self.options()?;
        let plan = simulator.read_plan(self.path(), &options).map_err(|error| self.blame(error))?;
        Ok((plan, options))
    }

    /// Starts an output file, unless it would replace one of these inputs.
    pub fn create_output(&self, output: &Path) -> CommandResult<OutputFile> {
        check_apart(self.paths(), [output])?;
        Ok(OutputFile::create(output)?)
    }

    /// The same flags, for another plan.
    pub(super) fn with_plan(&self, path: PathBuf) -> Self {
        Self { plan: Some(path), ..self.clone() }
    }

    /// It is empty only for `describe`, which can do without a plan.
    pub(super) fn path(&self) -> &Path {
        self.plan.as_deref().or(self.plan_flag.as_deref()).unwrap_or(Path::new(""))
    }

    /// The plan, any configuration file, and the files of corrections.
    pub(super) fn paths_but_state(&self) -> impl Iterator<Item = &Path> {
        let corrections = self.correct.iter().filter(|text| !text.contains('=')).map(Path::new);
        [self.path()].into_iter().chain(self.sim_config.as_deref()).chain(corrections)
    }

    /// Those, and any saved state.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths_but_state().chain(self.resume.as_deref())
    }

    pub(super) fn options(&self) -> CommandResult<RunOptions> {
        let mut options = RunOptions::default();
        if let Some(path) = &self.sim_config {
            options.simulation = SimulationConfig::read(path)?;
        }
        let window = &mut options.simulation;
        match self.start.clone() {
            Some(Moment::Date(start)) => (window.start, window.mission_start) = (Some(start), None),
            Some(Moment::MissionTime(start)) => window.mission_start = Some(start),
            Some(Moment::Offset(_)) | None => {}
        }
        match self.until.clone() {
            Some(Moment::Date(end)) => (window.end, window.mission_end) = (Some(end), None),
            Some(Moment::MissionTime(end)) => window.mission_end = Some(end),
            Some(Moment::Offset(length)) => window.duration = Some(length),
            None => {}
        }
        options.settings.clone_from(&self.settings);
        options.seed = self.seed;
        let daemons = self.restart.iter().filter(|name| *name != "none").cloned();
        options.restart = (!self.restart.is_empty()).then(|| daemons.collect());
        options.on_file = Some(Arc::new(|path, _| note_data_file(path)));
        options.resume = self.resume.as_ref().map(SavedState::read).transpose()?;
        for text in &self.correct {
            match text.parse() {
                Ok(setting) => options.corrections.push(setting),
                Err(_) => options.corrections.read(text)?,
            }
        }
        Ok(options)
    }

    /// Has the refusal of a plan name the files that it came from.
    pub(super) fn blame(&self, error: Error) -> Box<dyn std::error::Error> {
        let mut error = match error {
            Error::Plan(error) => error,
            Error::NeedsState => {
                let message = format!(
                    "{}: the plan continues from a saved state; give `--resume STATE`, or remove \
                     `needs_state` from the plan to start from the model's initial values",
                    self.path().display()
                );
                return Usage(message).into();
            }
            other => return other.into(),
        };
        let is_configured = |problem: &Problem| {
            let first = problem.fields.first().and_then(|field| field.0.first());
            matches!(first, Some(PathStep::Field(name)) if name.starts_with("simulation_"))
        };
        match &self.sim_config {
            Some(other) if error.problems.iter().any(is_configured) => {
                error.path = None;
                format!("{} with {}: {error}", self.path().display(), other.display()).into()
            }
            _ => error.in_file(self.path()).into(),
        }
    }
}
