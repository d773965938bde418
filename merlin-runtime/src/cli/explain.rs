//! `explain`: why a resource has its value.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use merlin_core::time::Duration;

use super::answer::AnswerArgs;
use super::moment::Moment;
use super::notes::warn;
use super::{Command, CommandResult, PlanArgs, Usage};
use crate::explain::ExplainError;
use crate::{SavedState, Simulator};

/// Show what gives a resource its value at some time
#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    input: PlanArgs,
    /// The resource's name, such as power/charge
    #[arg(long, value_name = "NAME")]
    resource: String,
    /// A date or mission time, or this long after the start, such as 36h
    #[arg(long, value_name = "TIME")]
    at: Moment,
    /// How many effects the text lists for each cell: the largest additions, or else the latest
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    effects: usize,
    /// Show the inputs that are zero or idle too, which the text otherwise folds into a line
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Command for Explain {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let mut file = self.input.create_output(&self.answer.output)?;
        let (plan, options) = self.input.load(simulator)?;
        // A resumed run keeps the clock of the first.
        let (start, epoch) = (plan.window().start, options.resume.as_ref().map(SavedState::epoch));
        let lead = Duration::between(epoch.unwrap_or(start), start);
        let time = self.at.offset(simulator, &plan)?.saturating_add(lead);
        let simulation =
            simulator.simulation(plan, &options).map_err(|error| self.input.blame(error))?;
        warn(simulation.warnings());
        let explanation = match simulation.explain(&self.resource, time) {
            Err(ExplainError::Simulation(error)) => return Err(self.input.blame(error)),
            answer => answer.map_err(|misuse| Usage(misuse.to_string()))?,
        };
        let effects = self.effects.min(u16::MAX.into());
        if self.answer.is_json() {
            explanation.write_json(&mut file)?;
        } else if self.all {
            write!(file, "{explanation:#.effects$}")?;
        } else {
            write!(file, "{explanation:.effects$}")?;
        }
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
