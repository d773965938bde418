//! `check`: a plan in, its violations out.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::answer::AnswerArgs;
use super::input::PlanArgs;
use super::notes::warn_of_changes;
use super::paths::check_apart;
use super::report::ReportArgs;
use super::resume::ResumeArgs;
use super::{Outcome, say};
use crate::OutputFile;

#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: PlanArgs,
    #[command(flatten)]
    answer: AnswerArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    resume: ResumeArgs,
}

impl Check {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let outputs = [&self.answer.output].into_iter().chain(&self.report.report);
        check_apart(self.input.paths().chain(self.resume.resume.as_deref()), outputs)?;
        let mut file = OutputFile::create(&self.answer.output)?;
        let report = self.report.create()?;
        let plan = self.input.load(Some(&*model))?;
        let results =
            self.resume.apply(self.input.simulation(model, &plan)?).events(false).run_partial()?;
        warn_of_changes(results.notes());
        let check = results.check();
        if self.answer.is_json() {
            check.write_json(&mut file)?;
        } else {
            write!(file, "{check}")?;
        }
        file.commit()?;
        if self.answer.output != *"-" {
            say(check.summary());
        }
        if let Some(report) = report {
            report.write(&plan, &check)?;
        }
        Ok(if check.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
