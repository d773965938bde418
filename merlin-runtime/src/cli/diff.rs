//! `diff`: two plans in, their differences out.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use clap::builder::Resettable;

use super::answer::AnswerArgs;
use super::notes::warn_of_changes;
use super::paths::check_apart;
use super::report::{Report, ReportArgs};
use super::{Command, CommandResult, PlanArgs, say};
use crate::{OutputFile, Results, Simulation, Simulator};

/// Simulate two plans and compare their directives, resources and violations
#[derive(Args)]
#[command(
    mut_arg("plan", |plan| plan.required_unless_present(Resettable::Reset).required(true).index(1)),
    mut_arg("plan_flag", |flag| flag.hide(true))
)]
pub(super) struct Diff {
    #[command(flatten)]
    first: PlanArgs,
    /// The plan to compare with it. The flags apply to both
    #[arg(index = 2)]
    second: PathBuf,
    /// Compare only the resources whose names match, such as 'power/*' (repeatable)
    #[arg(long = "resource", value_name = "GLOB")]
    resources: Vec<String>,
    /// Compare only the constraints whose names match, such as 'power/*' (repeatable)
    #[arg(long = "rule", value_name = "GLOB")]
    rules: Vec<String>,
    #[command(flatten)]
    answer: AnswerArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Command for Diff {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let second = self.first.with_plan(self.second);
        let outputs = [&self.answer.output].into_iter().chain(&self.report.report);
        check_apart(self.first.paths().chain(second.paths()), outputs)?;
        let mut file = OutputFile::create(&self.answer.output)?;
        let report = Report::create(&self.report.report)?;

        // Both plans are accepted before either runs, so that a bad second plan costs no time.
        let accept = |input: &PlanArgs| -> CommandResult<_> {
            let (plan, mut options) = input.load(simulator)?;
            options.events = false;
            options.resources.clone_from(&self.resources);
            simulator.simulation(plan, &options).map_err(|error| input.blame(error))
        };
        let run = |simulation: Simulation, input: &PlanArgs| -> CommandResult<Results> {
            let results = simulation.run_partial().map_err(|error| input.blame(error))?;
            let path = input.path().display();
            warn_of_changes(&Vec::from_iter(
                results.notes().iter().map(|note| format!("{path}: {note}")),
            ));
            Ok(results)
        };
        let (before, after) = (accept(&self.first)?, accept(&second)?);
        let before = run(before, &self.first)?;
        let before = before.check_rules(&self.rules)?;
        let after = run(after, &second)?;
        let after = after.check_rules(&self.rules)?;

        let diff = crate::diff::Diff::new(&before, &after);
        if self.answer.is_json() {
            diff.write_json(&mut file)?;
        } else {
            write!(file, "{diff}")?;
        }
        let mut files = vec![file];
        let written = report.map(|it| it.write_diff(&diff, &mut files)).transpose()?;
        OutputFile::commit_all(files)?;
        if self.answer.output != *"-" {
            say(diff.summary());
        }
        written.into_iter().for_each(say);
        Ok(if diff.is_worse() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
