//! `validate`: every problem of a plan, one to a line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::input::PlanArgs;
use super::{Outcome, say};
use crate::plan::{Problem, count_outside};
use crate::wording::counted;

/// How many failed validations a command that simulates prints.
const MOST_WARNINGS: usize = 20;

#[derive(Args)]
pub(super) struct Validate {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to list the problems; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Validate {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let mut file = self.input.create_output(&self.output)?;
        let (plan, unreadable) = self.input.draft(Some(&*model))?;
        if unreadable.is_empty()
            && let Ok(starts) = plan.starts()
        {
            let outside = count_outside(starts.into_iter(), plan.window().duration);
            note_directives_outside(outside, plan.directives.len());
        }
        let problems = crate::validate::problems(model.into(), &plan, unreadable);
        problems.iter().try_for_each(|problem| writeln!(file, "{problem}"))?;
        file.commit()?;
        say(match problems.len() {
            0 => "the plan is valid".to_owned(),
            count => counted(count, "problem", "problems"),
        });
        Ok(ExitCode::from(u8::from(!problems.is_empty())))
    }
}

/// Prints failed validations, for a command that goes on regardless.
pub(super) fn warn(notices: &[Problem]) {
    let (shown, rest) = notices.split_at(notices.len().min(MOST_WARNINGS));
    shown.iter().for_each(|notice| say(format_args!("warning: {notice}")));
    if !rest.is_empty() {
        let more = counted(rest.len(), "more validation fails", "more validations fail");
        say(format_args!("warning: {more}; `validate` lists them all"));
    }
}

/// Says how many of `all` directives lie before the window and after it, if any do.
pub(super) fn note_directives_outside((before, after): (usize, usize), all: usize) {
    if before + after > 0 {
        say(format_args!(
            "note: {} of {all} directives lie outside the simulated window and do not run: \
             {before} before it, {after} after it",
            before + after,
        ));
    }
}
