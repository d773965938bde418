//! The flags that say which plan a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use merlin_core::protocol::ModelType;
use merlin_core::time::{Timestamp, parse_timestamp};

use super::Outcome;
use super::moment::Moment;
use super::notes::{note_directives_outside, warn};
use super::overrides::Override;
use super::paths::check_apart;
use crate::describe::blank_plan;
use crate::plan::{self, Plan, PlanError, Problem, SimulationConfig};
use crate::validate::inspect;
use crate::{Error, OutputFile, Simulation};

#[derive(Args)]
pub(super) struct PlanArgs {
    /// The plan file, or - for standard input
    #[arg(required_unless_present = "plan_flag")]
    plan: Option<PathBuf>,
    /// The plan file, as stateless Aerie takes it
    #[arg(short = 'p', long = "plan", value_name = "PLAN", conflicts_with = "plan")]
    plan_flag: Option<PathBuf>,
    /// A simulation configuration file: another window, other configuration arguments
    #[arg(short, long, alias = "sim_config", value_name = "FILE")]
    sim_config: Option<PathBuf>,
    /// Set one configuration argument, such as battery.capacity=40 (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE")]
    overrides: Vec<Override>,
    /// Start at this date, leaving out earlier directives
    #[arg(long, value_name = "DATE", value_parser = parse_timestamp)]
    start: Option<Timestamp>,
    /// Stop at this date, or this long after the start, such as 36h
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// Pick the random numbers that the model draws [default: 0]
    #[arg(long)]
    pub(super) seed: Option<u64>,
}

impl PlanArgs {
    /// It is empty only for `describe`, which can do without a plan.
    pub(super) fn path(&self) -> &Path {
        self.plan.as_deref().or(self.plan_flag.as_deref()).unwrap_or(Path::new(""))
    }

    /// The plan, and the configuration file if there is one.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.path()].into_iter().chain(self.sim_config.as_deref())
    }

    /// Reads the plan and applies the configuration file and the flags.
    pub(super) fn load(&self, model: Option<&dyn ModelType>) -> Outcome<Plan> {
        match (self.draft(model)?, model) {
            ((plan, problems), _) if problems.is_empty() => Ok(plan),
            ((plan, problems), Some(model)) => {
                Err(self.refusal(inspect(model, &plan, problems).refusals))
            }
            ((_, problems), None) => Err(self.refusal(problems)),
        }
    }

    /// As much of the plan as could be read, and what is wrong with the rest.
    pub(super) fn draft(&self, model: Option<&dyn ModelType>) -> Outcome<(Plan, Vec<Problem>)> {
        let mut config = match &self.sim_config {
            Some(path) => SimulationConfig::read(path)?,
            None => SimulationConfig::default(),
        };
        config.start = self.start.or(config.start);
        match self.until {
            Some(Moment::Date(end)) => config.end = Some(end),
            Some(Moment::Offset(length)) => config.duration = Some(length),
            None => {}
        }

        let (mut plan, problems) = if self.path() == "" {
            let mut plan = blank_plan();
            config.apply(&mut plan);
            (plan, Vec::new())
        } else {
            let json = plan::load(self.path())?;
            plan::draft(&json, &config)
        };
        for change in &self.overrides {
            change.apply(&mut plan.configuration, model)?;
        }
        Ok((plan, problems))
    }

    /// Has the model accept the plan, or says what is wrong with it.
    pub(super) fn simulation(
        &self,
        model: impl Into<Arc<dyn ModelType>>,
        plan: &Plan,
    ) -> Outcome<Simulation> {
        let simulation = match Simulation::of(model.into(), plan) {
            Err(Error::Plan(error)) => return Err(self.refusal(error.problems)),
            simulation => simulation?,
        };
        warn(&simulation.notices());
        note_directives_outside(simulation.outside(), plan.directives.len());
        Ok(self.seed.into_iter().fold(simulation, Simulation::seed))
    }

    /// The error for a plan that has these problems.
    pub(super) fn refusal(&self, problems: Vec<Problem>) -> Box<dyn std::error::Error> {
        let error = PlanError::new(problems);
        let in_configuration = |problem: &Problem| problem.path.starts_with("simulation_");
        match &self.sim_config {
            Some(other) if error.problems.iter().any(in_configuration) => {
                format!("{} with {}: {error}", self.path().display(), other.display()).into()
            }
            _ => error.in_file(self.path()).into(),
        }
    }

    /// Starts an output file, unless it would replace an input.
    pub(super) fn create_output(&self, output: &Path) -> Outcome<OutputFile> {
        check_apart(self.paths(), [output])?;
        Ok(OutputFile::create(output)?)
    }
}
