//! `describe`: what the model offers to plans.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use clap::builder::Resettable;
use merlin_core::protocol::ModelType;
use merlin_core::value::Value;

use super::answer::AnswerArgs;
use super::input::PlanArgs;
use super::{Outcome, say};
use crate::describe::Listing;
use crate::{Description, Error};

#[derive(Args)]
#[command(mut_arg("plan", |plan| {
    plan.required_unless_present(Resettable::Reset)
        .help("A plan whose configuration to use, since resources may depend on it")
}))]
pub(super) struct Describe {
    #[command(flatten)]
    input: PlanArgs,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Describe {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let model = Arc::<dyn ModelType>::from(model);
        let mut file = self.input.create_output(&self.answer.output)?;
        // The directives play no part, and their author may have come here to mend them.
        let (plan, mut problems) = self.input.draft(Some(&*model))?;
        problems.retain(|problem| problem.directive.is_none());
        if !problems.is_empty() {
            return Err(self.input.refusal(problems));
        }
        match Description::of(model.clone(), &plan) {
            Ok(description) if self.answer.is_json() => {
                serde_json::to_writer_pretty(&mut file, &description.to_value())
                    .map_err(std::io::Error::from)?;
                writeln!(file)?;
            }
            Ok(description) => write!(file, "{description}")?,
            // A reader needs the listing to learn what the configuration requires.
            Err(Error::Plan(error))
                if !self.answer.is_json() && plan.configuration == Value::of(&()) =>
            {
                write!(file, "{}", Listing { model: &*model, built: None })?;
                say(format_args!(
                    "note: give a plan or `--set` to list the resources too: {error}"
                ));
            }
            Err(error) => return Err(error.into()),
        }
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}
