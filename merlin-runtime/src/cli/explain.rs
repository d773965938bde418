//! `explain`: why a resource has its value.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::answer::AnswerArgs;
use super::input::PlanArgs;
use super::moment::Moment;
use super::{Outcome, Usage};
use crate::explain::ExplainError;
use crate::plan::between;

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    input: PlanArgs,
    /// The resource's name, such as power/charge
    #[arg(long, value_name = "NAME")]
    resource: String,
    /// A date, or a time after the start of the simulation such as 36h
    #[arg(long, value_name = "TIME")]
    at: Moment,
    /// How many effects the text lists for each cell, the latest ones
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    effects: usize,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Explain {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let mut file = self.input.create_output(&self.answer.output)?;
        let plan = self.input.load(Some(&*model))?;
        let time = match self.at {
            Moment::Date(date) => between(plan.window().start, date),
            Moment::Offset(offset) => offset,
        };
        let explanation = match self.input.simulation(model, &plan)?.explain(&self.resource, time) {
            Err(ExplainError::Simulation(error)) => return Err(error.into()),
            answer => answer.map_err(|misuse| Usage(misuse.to_string()))?,
        };
        if self.answer.is_json() {
            explanation.write_json(&mut file)?;
        } else {
            write!(file, "{explanation:.*}", self.effects.min(u16::MAX.into()))?;
        }
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
