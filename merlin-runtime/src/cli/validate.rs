//! `validate`: every problem of a plan, one to a line.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;

use super::answer::{AnswerArgs, write_json};
use super::notes::note_skipped;
use super::{Command, CommandResult, PlanArgs, say};
use crate::plan::Problem;
use crate::wording::counted;
use crate::{Error, Simulator};

const JSON_VERSION: u32 = 1;

/// List every problem of a plan, without simulating it
#[derive(Args)]
pub(super) struct Validate {
    #[command(flatten)]
    input: PlanArgs,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Command for Validate {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let mut file = self.input.create_output(&self.answer.output)?;
        let options = self.input.options()?;
        let problems = match simulator.read_plan(self.input.path(), &options) {
            Ok(plan) => {
                let clock = simulator.clock(&plan).ok().flatten();
                let validation = simulator.validate(plan, &options)?;
                note_skipped(&validation.skipped, clock.as_ref());
                validation.problems
            }
            Err(Error::Plan(error)) if error.draft().is_some() => {
                [error.problems, error.warnings].concat()
            }
            Err(error) => return Err(error.into()),
        };
        if self.answer.is_json() {
            write_json(&Document { version: JSON_VERSION, problems: &problems }, &mut file)?;
        } else {
            problems.iter().try_for_each(|problem| writeln!(file, "{problem}"))?;
        }
        file.commit()?;
        if problems.is_empty() {
            say("the plan is valid");
            return Ok(ExitCode::SUCCESS);
        }
        say(counted(problems.len(), "problem", "problems"));
        Ok(ExitCode::FAILURE)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    problems: &'a [Problem],
}
