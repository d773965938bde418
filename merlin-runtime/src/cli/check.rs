//! `check`: a plan in, its violations out.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;

use super::answer::AnswerArgs;
use super::notes::warn_of_changes;
use super::paths::check_apart;
use super::report::{Report, ReportArgs};
use super::{Command, CommandResult, PlanArgs, say};
use crate::{OutputFile, Simulator};

/// Simulate a plan and list its violations of the mission's constraints
#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: PlanArgs,
    /// Check only the constraints whose names match, such as 'power/*' (repeatable)
    #[arg(long = "rule", value_name = "GLOB")]
    rules: Vec<String>,
    /// Go on after a write conflict, so as to list them all. The check still fails
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    answer: AnswerArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Command for Check {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let outputs = [&self.answer.output].into_iter().chain(&self.report.report);
        check_apart(self.input.paths(), outputs)?;
        let mut file = OutputFile::create(&self.answer.output)?;
        let report = Report::create(&self.report.report)?;
        let (plan, mut options) = self.input.load(simulator)?;
        options.events = false;
        options.keep_going = self.keep_going;
        let results = simulator.simulation(plan, &options).and_then(|it| it.run_partial());
        let results = results.map_err(|error| self.input.blame(error))?;
        // The text lists them, so they need no repeating where it is in sight.
        if self.answer.is_json() || self.answer.output != *"-" {
            warn_of_changes(results.notes());
        }

        let check = results.check_rules(&self.rules)?;
        if self.answer.is_json() {
            check.write_json(&mut file)?;
        } else {
            write!(file, "{check}")?;
        }
        let mut files = vec![file];
        let written = report.map(|it| it.write(&results, &check, &mut files)).transpose()?;
        OutputFile::commit_all(files)?;
        if self.answer.output != *"-" {
            say(check.summary());
        }
        written.into_iter().for_each(say);
        Ok(if check.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
