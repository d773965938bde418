//! `simulate`: a plan in, results out.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use merlin_core::protocol::ModelType;

use super::notes::{note_skipped, warn, warn_of_changes};
use super::paths::{check_apart, check_results_name};
use super::progress::Bar;
use super::report::{Report, ReportArgs};
use super::{Command, CommandResult, PlanArgs, Usage, interrupt, say};
use crate::results::Conclusion;
use crate::{Format, OutputFile, Outputs, ResultsFile, Simulator, fault_json};

/// Simulate a plan and write its results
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
    /// Write only the resources whose names match, such as 'power/*' (repeatable)
    #[arg(long = "resource", value_name = "GLOB")]
    resources: Vec<String>,
    /// Write a table with a row at each step of time, such as 1m, and a column for each resource
    #[arg(long, value_name = "DURATION")]
    step: Option<merlin_core::time::Duration>,
    /// Leave events out of Aerie's results
    #[arg(long)]
    no_events: bool,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the final state, from which another run can --resume
    #[arg(long, value_name = "STATE")]
    save: Option<PathBuf>,
    /// Keep running, and refresh the report whenever the plan or a data file is saved
    #[arg(long, requires = "report", conflicts_with_all = ["output", "format", "step", "save"])]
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

impl Command for Simulate {
    fn run(self, simulator: &Simulator) -> CommandResult {
        if self.watch {
            return super::watch::watch(
                &self.input,
                &self.report.report,
                &self.resources,
                simulator,
            );
        }
        let to_pipe =
            || (self.step.is_some() || !io::stdout().is_terminal()).then_some(Path::new("-"));
        let path = self.output.as_deref().or_else(to_pipe);
        let format = match (self.format, path) {
            (Some(flag), _) => flag.into(),
            (None, Some(path)) if path != "-" => Format::of(path),
            _ if self.step.is_some() => Format::Csv,
            _ => Format::Aerie,
        };
        self.check_paths(path, format)?;
        let report = Report::create(&self.report.report)?;
        let state_file = self.save.as_ref().map(OutputFile::create).transpose()?;

        let (plan, mut options) = self.input.load(simulator)?;
        let plan = Arc::new(plan);
        options.events = !self.no_events && format == Format::Aerie;
        options.resources.clone_from(&self.resources);
        options.cancel = interrupt::catch()?;
        let bar =
            Bar::follow(&mut options, self.verbose, Duration::from_millis(self.update_interval));
        let simulation = simulator
            .simulation(plan.clone(), &options)
            .map_err(|error| self.input.blame(error))?;
        warn(simulation.warnings());
        match format {
            Format::Plandev => warn_of_awkward_names(simulator.model_type()),
            Format::Dataset => say(
                "note: send a dataset to PlanDev with GraphQL's addExternalDataset, since its upload \
                 form can hang; the API reference of `Simulation::write` has a script",
            ),
            _ => {}
        }

        let talkative = self.verbose || path.is_none() || io::stderr().is_terminal();
        let mut outputs = Outputs::default();
        outputs.file = path.map(|path| ResultsFile::create(path, format, &plan)).transpose()?;
        if let Some(step) = self.step {
            outputs.file = outputs.file.map(|file| file.with_step(step)).transpose()?;
        }
        (outputs.results, outputs.summary, outputs.state) =
            (report.is_some(), talkative, state_file.is_some());
        let mut streamed = simulation.stream(outputs).map_err(|error| self.input.blame(error))?;
        drop(bar);
        warn_of_changes(&streamed.notes);
        // Finding the clock decodes the configuration, which may be large.
        if !streamed.conclusion.skipped.is_empty() {
            note_skipped(&streamed.conclusion.skipped, simulator.clock(&plan)?.as_ref());
        }
        streamed.summary.iter().for_each(say);

        let mut files = std::mem::take(&mut streamed.files);
        let mut messages = Vec::from_iter(whereabouts(&files, &streamed.conclusion, talkative));
        match (report, &streamed.results) {
            (Some(report), Some(results)) => {
                messages.push(report.write(results, &results.check(), &mut files)?)
            }
            _ if path.is_none() => messages.push("To keep the results, add --output FILE".into()),
            _ => {}
        }
        // The state may replace the one that was resumed, so it goes last: until then the run can be
        // made again.
        if let (Some(state), Some(mut file)) = (&streamed.state, state_file) {
            state.write(&mut file)?;
            files.push(file);
        }
        OutputFile::commit_all(files)?;
        messages.iter().for_each(say);

        let status = conclude(&streamed.conclusion);
        // The process is about to end, which frees a large plan and model far faster than dropping them.
        std::mem::forget((plan, streamed));
        Ok(status)
    }
}

impl Simulate {
    fn check_paths(&self, results: Option<&Path>, format: Format) -> Result<(), Usage> {
        results.map(check_results_name).transpose()?;
        let outputs = || {
            let results =
                results.into_iter().flat_map(|it| ResultsFile::possible_paths(it, format));
            results.chain(self.report.report.clone())
        };
        // Only a later state may replace the one that is resumed.
        check_apart(self.input.resume.as_deref(), outputs())?;
        check_apart(self.input.paths_but_state(), outputs().chain(self.save.clone()))
    }
}

/// Says where the results are, if that needs saying.
fn whereabouts(files: &[OutputFile], conclusion: &Conclusion, talkative: bool) -> Option<String> {
    let paths: Vec<_> =
        files.iter().filter_map(OutputFile::path).map(Path::to_string_lossy).collect();
    match conclusion.is_complete {
        _ if paths.is_empty() => None,
        true => talkative.then(|| format!("The results are in {}", paths.join(" and "))),
        false => Some(format!("The results so far are in {}", paths.join(" and "))),
    }
}

/// Says why a run stopped short, if it did.
fn conclude(conclusion: &Conclusion) -> ExitCode {
    if let Some(fault) = &conclusion.fault {
        say(format_args!("error: {fault}"));
        if !io::stderr().is_terminal() {
            // JSON has escapes of its own, which `say` would spoil.
            _ = writeln!(io::stderr(), "{}", fault_json(fault));
        }
        ExitCode::FAILURE
    } else if conclusion.is_complete {
        ExitCode::SUCCESS
    } else {
        say(format_args!("Interrupted at {}", conclusion.end));
        interrupt::INTERRUPTED.into()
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
