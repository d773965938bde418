//! `schedule`: a plan and goals in, a fuller plan out.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::answer::write_json;
use super::interrupt::{self, INTERRUPTED};
use super::notes::warn_of_changes;
use super::paths::{check_apart, has_extension};
use super::plan_format::{PlanFormat, relocated};
use super::progress::Bar;
use super::report::{Report, ReportArgs};
use super::{Command, CommandResult, PlanArgs, Usage, say};
use crate::scheduler::Goals;
use crate::{Error, OutputFile, PlanDocument, RunOptions, Simulator};

/// Place activities to meet goals, without making the plan worse by any constraint
#[derive(Args)]
#[command(
    group(ArgGroup::new("job").args(["output", "judge", "schema"]).required(true)),
    mut_arg("plan", |plan| plan.required_unless_present("schema")),
)]
pub(super) struct Schedule {
    #[command(flatten)]
    input: PlanArgs,
    /// The goals file, which says what to place
    #[arg(short, long, value_name = "FILE", required_unless_present = "schema")]
    goals: Option<PathBuf>,
    /// Where to write the new plan, as .json or .csv; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only say how far the plan meets the goals as it is
    #[arg(long)]
    judge: bool,
    /// Print the JSON Schema of goals files
    #[arg(long, exclusive = true)]
    schema: bool,
    /// Answer in JSON, with every unmet need of each goal
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportArgs,
    /// Report progress even where standard error is not a terminal
    #[arg(short, long)]
    verbose: bool,
}

impl Command for Schedule {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let Some(goals_path) = &self.goals else {
            io::stdout().write_all(Goals::SCHEMA.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        };
        let is_piped = self.output.as_deref() == Some(Path::new("-"));
        if is_piped && self.json {
            return Err(
                Usage("the plan and the JSON cannot both go to standard output".into()).into()
            );
        }
        let inputs = self.input.paths().chain([goals_path.as_path()]);
        check_apart(inputs, self.output.iter().chain(&self.report.report))?;
        let format = self.output.as_deref().map(PlanFormat::of).transpose()?;
        let output = self.output.as_ref().map(OutputFile::create).transpose()?;
        let report = Report::create(&self.report.report)?;
        let goals = Goals::read(goals_path)?;
        let (plan, mut options) = self.input.load(simulator)?;
        // Keeping the file's layout and unknown fields lets a diff show only what was placed.
        let document = self
            .input
            .path()
            .is_file()
            .then(|| PlanDocument::read(self.input.path()))
            .transpose()?;
        (options.events, options.cancel) = (false, interrupt::catch()?);

        let bar = Bar::follow(&mut options, self.verbose, Duration::from_millis(500));
        let work = if self.judge { Goals::judge } else { Goals::schedule };
        let schedule = work(&goals, simulator, plan, &options).map_err(|error| match error {
            Error::Plan(error) if error.path.is_some() => error.into(),
            other => self.input.blame(other),
        })?;
        drop(bar);
        warn_of_changes(schedule.results().notes());

        let mut files = Vec::new();
        if let Some(((mut file, format), path)) = output.zip(format).zip(self.output.as_ref()) {
            let plan = relocated(schedule.plan().clone(), path, simulator, &options);
            let is_sheet = format == PlanFormat::Csv;
            match document.filter(|_| is_sheet == has_extension(self.input.path(), "csv")) {
                // It is read without `--set`, so that it gets the configuration that was checked.
                Some(document) => {
                    let mut plain = RunOptions::default();
                    plain.simulation = options.simulation;
                    plain.simulation.configuration.clear();
                    file.write_all(document.with_plan(&plan, simulator, &plain)?.bytes())?;
                }
                None => format.write(&plan, simulator, &mut file)?,
            }
            files.push(file);
        }
        let check = schedule.results().check();
        let written = report.map(|report| {
            let mut page = check.page();
            page.goals(schedule.to_value());
            report.write_page(page, &check, &mut files)
        });
        let written = written.transpose()?;
        OutputFile::commit_all(files)?;
        if self.json {
            write_json(&schedule.to_value(), io::stdout().lock())?;
        } else if is_piped {
            say(schedule.to_string().trim_end());
        } else {
            write!(io::stdout(), "{schedule}")?;
        }
        if check.findings().iter().any(|finding| finding.fails())
            || !schedule.results().warnings().is_empty()
        {
            say(format_args!(
                "note: the plan does not pass `check`, and did not before: {}",
                check.summary()
            ));
        }
        written.into_iter().for_each(say);
        Ok(match (schedule.is_canceled(), schedule.is_satisfied()) {
            (true, _) => INTERRUPTED.into(),
            (_, true) => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        })
    }
}
