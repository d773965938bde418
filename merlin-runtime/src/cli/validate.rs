//! `validate`: every problem of a plan, one to a line.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;
use serde_json::json;

use super::answer::AnswerArgs;
use super::input::PlanArgs;
use super::notes::note_directives_outside;
use super::{Outcome, say};
use crate::plan::{Problem, count_outside};
use crate::wording::counted;

#[derive(Args)]
pub(super) struct Validate {
    #[command(flatten)]
    input: PlanArgs,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Validate {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let mut file = self.input.create_output(&self.answer.output)?;
        let (plan, unreadable) = self.input.draft(Some(&*model))?;
        if unreadable.is_empty()
            && let Ok(starts) = plan.starts()
        {
            let outside = count_outside(starts.into_iter(), plan.window().duration);
            note_directives_outside(outside, plan.directives.len());
        }
        let problems = crate::validate::problems(model.into(), &plan, unreadable);
        if self.answer.is_json() {
            let listed = problems.iter().map(|Problem { directive, path, message }| {
                json!({"directive": directive, "path": path, "message": message})
            });
            writeln!(file, "{:#}", json!({"version": 1, "problems": Vec::from_iter(listed)}))?;
        } else {
            problems.iter().try_for_each(|problem| writeln!(file, "{problem}"))?;
        }
        file.commit()?;
        say(match problems.len() {
            0 => "the plan is valid".to_owned(),
            count => counted(count, "problem", "problems"),
        });
        Ok(ExitCode::from(u8::from(!problems.is_empty())))
    }
}
