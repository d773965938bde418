//! `simulate`: a plan in, results out.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{Args, ValueEnum};
use merlin_core::protocol::ModelType;
use wildmatch::WildMatch;

use super::input::PlanArgs;
use super::notes::warn_of_changes;
use super::paths::{check_apart, check_results_name};
use super::progress::Progress;
use super::report::ReportArgs;
use super::resume::ResumeArgs;
use super::{Outcome, Usage, interrupt, say};
use crate::output::Summary;
use crate::simulation::{self, Run};
use crate::stream::{Header, Sink, date};
use crate::{Format, Results, ResultsFile, Simulation};

#[derive(Args)]
pub(super) struct Simulate {
    #[command(flatten)]
    input: PlanArgs,
    /// Where to write the results; - is standard output. Without it, a terminal gets a summary
    #[arg(short, long, value_name = "FILE", visible_short_alias = 'f', visible_alias = "file")]
    output: Option<PathBuf>,
    /// The kind of results, if the file's extension does not say
    #[arg(long)]
    format: Option<FormatFlag>,
    /// Write only the resources that match, such as 'power/*' (repeatable)
    #[arg(long = "resource", value_name = "GLOB")]
    resources: Vec<String>,
    /// Leave events out of Aerie's results
    #[arg(long)]
    no_events: bool,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the final conditions, from which another run can go on
    #[arg(long, value_name = "STATE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    resume: ResumeArgs,
    /// Keep running, and refresh the report whenever the plan file is saved
    #[arg(long, requires = "report", conflicts_with_all = ["output", "format", "resources", "save", "resume"])]
    watch: bool,
    /// Report progress and a summary even where standard error is not a terminal
    #[arg(short, long)]
    verbose: bool,
    /// The least time between reports of progress
    #[arg(short = 'i', long, alias = "update_interval", value_name = "MS", default_value_t = 500)]
    update_interval: u64,
}

/// [`Format`] for clap, which stays out of the library's interface.
#[derive(Clone, Copy, ValueEnum)]
enum FormatFlag {
    /// Stateless Aerie's results JSON
    Aerie,
    /// A version 3 plan, with the model and the results, for PlanDev to import
    Plandev,
    /// PlanDev's external dataset, which holds only profiles
    Dataset,
    /// A table of profiles, and one of spans in NAME.spans.csv
    Csv,
    /// The same two tables, typed and compressed
    Parquet,
}

impl From<FormatFlag> for Format {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::Aerie => Self::Aerie,
            FormatFlag::Plandev => Self::Plandev,
            FormatFlag::Dataset => Self::Dataset,
            FormatFlag::Csv => Self::Csv,
            FormatFlag::Parquet => Self::Parquet,
        }
    }
}

impl Simulate {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        if self.watch {
            return super::watch::watch(&self.input, &self.report, model.into());
        }
        let to_pipe = || (!io::stdout().is_terminal()).then_some(Path::new("-"));
        let path = self.output.as_deref().or_else(to_pipe);
        let format =
            self.format.map(Format::from).or(path.map(Format::of)).unwrap_or(Format::Aerie);
        self.check_paths(path, format)?;
        let report = self.report.create()?;

        let plan = self.input.load(Some(&*model))?;
        if format == Format::Plandev {
            warn_of_awkward_names(&*model);
        }
        let simulation = self.resume.apply(self.input.simulation(model, &plan)?);
        let simulation = self.save.iter().fold(simulation, Simulation::save);
        let events = !self.no_events && format == Format::Aerie;
        let mut run = simulation.events(events).start()?;
        self.choose_resources(&mut run.header)?;
        warn_of_changes(&run.header.notes);
        let file = path.map(|path| ResultsFile::create(path, format, &plan)).transpose()?;

        let talkative = self.verbose || path.is_none() || io::stderr().is_terminal();
        let mut summary = talkative.then(|| Summary::new(&run.header));
        let mut kept = report.is_some().then(|| run.results());
        let (outcome, written) = self.drive(&mut run, file, summary.as_mut(), kept.as_mut())?;
        summary.inspect(|summary| say(summary));
        let written: Vec<_> = written.iter().map(|path| path.display().to_string()).collect();
        match (written.is_empty(), outcome.ending.canceled) {
            (false, true) => {
                say(format_args!("The results so far are in {}", written.join(" and ")))
            }
            (false, false) if talkative => {
                say(format_args!("The results are in {}", written.join(" and ")))
            }
            _ if path.is_none() && report.is_none() => {
                say("To keep the results, add --output FILE")
            }
            _ => {}
        }
        if let (Some(report), Some(results)) = (report, &kept) {
            report.write(&plan, &results.check())?;
        }
        run.commit_save()?;
        // The process is about to end, which frees a large plan and model far faster than dropping them.
        std::mem::forget((plan, run, kept));
        Ok(conclude(&outcome))
    }

    fn check_paths(&self, results: Option<&Path>, format: Format) -> Result<(), Usage> {
        results.map(check_results_name).transpose()?;
        let outputs = || {
            let results =
                results.into_iter().flat_map(|it| ResultsFile::possible_paths(it, format));
            results.chain(self.report.report.clone())
        };
        // Only a later state may replace the one that is resumed.
        check_apart(self.resume.resume.as_deref(), outputs())?;
        check_apart(self.input.paths(), outputs().chain(self.save.clone()))
    }

    fn choose_resources(&self, header: &mut Header) -> Result<(), Usage> {
        if self.resources.is_empty() {
            return Ok(());
        }
        let resources = &header.catalog.resources;
        let mut chosen = vec![false; resources.len()];
        for glob in &self.resources {
            let pattern = WildMatch::new(glob);
            let matching =
                resources.iter().zip(&mut chosen).filter(|(each, _)| pattern.matches(&each.name));
            if matching.map(|(_, chosen)| *chosen = true).count() == 0 {
                return Err(Usage(format!("no resource matches `{glob}`; `describe` lists them")));
            }
        }
        header.chosen = Some(chosen.into());
        Ok(())
    }

    /// Runs with progress shown and Ctrl-C caught, and gives the files written.
    fn drive(
        &self,
        run: &mut Run,
        file: Option<ResultsFile<'_>>,
        summary: Option<&mut Summary>,
        keep: Option<&mut Results>,
    ) -> io::Result<(simulation::Outcome, Vec<PathBuf>)> {
        let interrupted = interrupt::catch()?;
        run.engine.pause_when(interrupted.clone());
        let Header { epoch, from, horizon, .. } = run.header;
        let mut bar =
            Progress::new(self.verbose, std::time::Duration::from_millis(self.update_interval));
        let progress = |now| {
            bar.show((now - from) / (horizon - from), format_args!("{:.0}", date(epoch, now)));
            if interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let summary = summary.map(|summary| summary as &mut dyn Sink);
        match file {
            Some(file) => file.record(run, summary, keep, progress),
            None => Ok((run.stream(&mut Vec::from_iter(summary), keep, progress)?, Vec::new())),
        }
    }
}

/// Says why a run stopped short, if it did.
fn conclude(outcome: &simulation::Outcome) -> ExitCode {
    if let Some(fault) = &outcome.fault {
        say(format_args!("error: {fault}"));
        if !io::stderr().is_terminal() {
            say(fault.to_json());
        }
        ExitCode::FAILURE
    } else if outcome.ending.canceled {
        say(format_args!("Interrupted at {}", outcome.ending.time));
        interrupt::INTERRUPTED.into()
    } else {
        ExitCode::SUCCESS
    }
}

/// PlanDev makes TypeScript identifiers of these names.
fn warn_of_awkward_names(model: &dyn ModelType) {
    let fits = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '$';
    for activity in model.directive_types() {
        let parameters = activity.input().parameters().into_iter().map(|parameter| parameter.name);
        for name in parameters.chain([activity.name().into()]) {
            if name.starts_with(|letter: char| letter.is_ascii_digit()) || !name.chars().all(fits) {
                say(format_args!(
                    "warning: PlanDev's constraints cannot use `{name}`, which is not an identifier"
                ));
            }
        }
    }
}
