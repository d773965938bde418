//! `sweep`: a plan and a spec in; a row for each run, probabilities and bands out.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use clap::Args;

use super::paths::{check_apart, check_report_name};
use super::plan_format::{PlanFormat, relocated};
use super::progress::Bar;
use super::report::Report;
use super::{Command, CommandResult, PlanArgs, Usage, interrupt, say};
use crate::sweep::{Outcomes, Shard, Sweep, SweepError};
use crate::table::{ColumnType, Table, TableFormat};
use crate::wording::grouped;
use crate::{Error, OutputFile, Progress, RunOptions, Simulator, plan};

/// Simulate a plan many times, over grids and distributions of its inputs
#[derive(Args)]
#[command(allow_missing_positional = true)]
pub(super) struct SweepArgs {
    #[command(flatten)]
    input: PlanArgs,
    /// The file that says what to vary and what to measure
    spec: PathBuf,
    /// Where to write a row for each run, as .csv or .parquet; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the chance of each violation, as .csv or .parquet
    #[arg(long, value_name = "FILE")]
    probabilities: Option<PathBuf>,
    /// Also write a page of percentile bands, or with --run that run's report
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Where to keep finished runs, and to go on from [default: OUTPUT.journal, deleted at the end]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Make only part I of N of the runs, into the --journal
    #[arg(long, value_name = "I/N", requires = "journal")]
    #[arg(conflicts_with_all = ["output", "probabilities", "report"])]
    shard: Option<Shard>,
    /// Take the runs from the journals of all the shards
    #[arg(long, value_name = "JOURNAL", num_args = 1.., conflicts_with_all = ["journal", "shard"])]
    merge: Vec<PathBuf>,
    /// Repeat this one run, and list its violations
    #[arg(long, value_name = "INDEX")]
    #[arg(conflicts_with_all = ["output", "probabilities", "journal", "shard", "merge"])]
    run: Option<usize>,
    /// With --run, write that run's plan as .json or .csv, for the other commands to take
    #[arg(long, value_name = "FILE", requires = "run")]
    write_plan: Option<PathBuf>,
    /// How many runs go on at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Report progress even where standard error is not a terminal
    #[arg(short, long)]
    verbose: bool,
}

/// The files that a whole sweep writes, started early so that a bad path costs no time.
struct Files {
    runs: Option<(OutputFile, TableFormat)>,
    probabilities: Option<(OutputFile, TableFormat)>,
    report: Option<OutputFile>,
}

impl Command for SweepArgs {
    fn run(self, simulator: &Simulator) -> CommandResult {
        self.check_paths()?;
        let (plan, mut options) = self.input.load(simulator)?;
        if let Some(run) = self.run {
            let sweep = self.accept(simulator, plan, &options)?;
            return self.repeat(simulator, &sweep, run, options);
        }
        let journal = self.journal_path();
        options.cancel = interrupt::catch()?;
        // A log gets a line where a terminal redraws one.
        let interval = Duration::from_millis(if io::stderr().is_terminal() { 200 } else { 5000 });
        let bar = Bar::follow(&mut options, self.verbose, interval);
        let journal_holds = count_runs(&mut options, journal.clone());
        let sweep = self.accept(simulator, plan, &options)?;

        let made = match (self.shard, &self.merge[..]) {
            (Some(shard), _) => sweep.run_shard(shard, &journal).map(|()| None),
            (None, shards) => {
                let files = self.create_files(&sweep)?;
                let outcomes =
                    if shards.is_empty() { sweep.run(&journal) } else { sweep.merge(shards) };
                outcomes.map(|outcomes| Some((files, outcomes)))
            }
        };
        drop(bar);
        match made {
            Ok(Some((files, outcomes))) => {
                // Only the runs have shown all the files that they read.
                self.check_paths()?;
                files.write(&outcomes)?;
                say(&outcomes);
                if self.journal.is_none() && self.merge.is_empty() {
                    fs::remove_file(&journal)?;
                }
                Ok(if outcomes.fault_count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
            }
            Ok(None) => {
                let shard = self.shard.expect("only a shard has no outcomes");
                say(format_args!("Shard {shard} is in {}", journal.display()));
                Ok(ExitCode::SUCCESS)
            }
            Err(SweepError::Simulation(Error::Canceled)) => {
                say(format_args!(
                    "Interrupted. {}; the same command goes on from there",
                    journal_holds()
                ));
                Ok(interrupt::INTERRUPTED.into())
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Adds to the progress of a sweep a remark on the runs that its journal holds at the start. The
/// function that it gives says how many it holds by then.
fn count_runs(options: &mut RunOptions, journal: PathBuf) -> impl Fn() -> String + use<> {
    let counts = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let latest = counts.clone();
    let holds = move || {
        let [done, total] = latest.each_ref().map(|count| grouped(count.load(Ordering::Relaxed)));
        format!("{} holds {done} of {total} runs", journal.display())
    };
    let (bar, remark) = (options.progress.take(), holds.clone());
    options.progress = Some(Arc::new(move |progress| {
        if let Progress::Runs { done, total } = progress {
            counts[0].store(done, Ordering::Relaxed);
            let is_first = counts[1].swap(total, Ordering::Relaxed) == 0;
            if is_first && done > 0 {
                say(remark() + "; going on from there");
            }
        }
        if let Some(bar) = &bar {
            bar(progress);
        }
    }));
    holds
}

impl SweepArgs {
    fn accept(
        &self,
        simulator: &Simulator,
        plan: plan::Plan,
        options: &RunOptions,
    ) -> CommandResult<Sweep> {
        let spec = plan::read_text(&self.spec)?;
        match Sweep::with_options(simulator, plan, &spec, options) {
            Ok(sweep) => Ok(sweep.threads(self.threads.map_or(0, Into::into))),
            Err(SweepError::Spec(error)) => Err(error.in_file(&self.spec).into()),
            Err(SweepError::Simulation(error)) => Err(self.input.blame(error)),
            Err(error) => Err(error.into()),
        }
    }

    /// With no `--output`, the rows go to standard output, unless something else does.
    fn runs_path(&self) -> Option<&Path> {
        let standard = Path::new("-");
        let is_taken =
            [&self.probabilities, &self.report].map(Option::as_deref).contains(&Some(standard));
        self.output.as_deref().or((!is_taken).then_some(standard))
    }

    /// Rows that go to no ordinary file have their journal named after the spec.
    fn journal_path(&self) -> PathBuf {
        let is_file = |path: &&Path| {
            *path != "-" && !path.starts_with("/dev") && (path.is_file() || !path.exists())
        };
        let named_after = self.output.as_deref().filter(is_file);
        let spec = self.spec.file_stem().filter(|stem| *stem != "-");
        let named_after = named_after.or(spec.map(Path::new)).unwrap_or(Path::new("sweep"));
        self.journal.clone().unwrap_or_else(|| named_after.with_added_extension("journal"))
    }

    fn check_paths(&self) -> Result<(), Usage> {
        self.report.as_deref().map(check_report_name).transpose()?;
        let journal = (self.merge.is_empty() && self.run.is_none()).then(|| self.journal_path());
        let outputs = [&self.output, &self.probabilities, &self.report, &self.write_plan, &journal];
        let inputs = self.merge.iter().chain([&self.spec]).map(PathBuf::as_path);
        check_apart(self.input.paths().chain(inputs), outputs.into_iter().flatten())
    }

    fn create_files(&self, sweep: &Sweep) -> CommandResult<Files> {
        if self.report.is_some() && !sweep.has_bands() {
            return Err(Usage("--report needs the spec to list resources in `bands`".into()).into());
        }
        let table = |path: &Path| -> CommandResult<_> {
            let unnamed = path.extension().is_none().then_some(TableFormat::Csv);
            let format = TableFormat::of(path)
                .or(unnamed)
                .ok_or_else(|| Usage(format!("{} must end in .csv or .parquet", path.display())))?;
            // This fails if the program was built without the format.
            Table::new(io::sink(), format, &[("run", ColumnType::Int)])?;
            Ok((OutputFile::create(path)?, format))
        };
        Ok(Files {
            runs: self.runs_path().map(table).transpose()?,
            probabilities: self.probabilities.as_deref().map(table).transpose()?,
            report: self.report.as_ref().map(OutputFile::create).transpose()?,
        })
    }

    fn repeat(
        &self,
        simulator: &Simulator,
        sweep: &Sweep,
        run: usize,
        given: RunOptions,
    ) -> CommandResult {
        let missing = || Usage(format!("the runs are numbered from 0 to {}", sweep.runs() - 1));
        let (plan, seed) = sweep.variant(run).ok_or_else(missing)?;
        let report = Report::create(&self.report)?;
        // The run's plan already has the window and the configuration, which its inputs have changed.
        let mut options = given;
        (options.simulation, options.settings) = Default::default();
        options.seed = Some(seed);
        // The plan is wanted most when the run is refused, so it does not wait for the report.
        if let Some(path) = &self.write_plan {
            let format = PlanFormat::of(path)?;
            let mut file = OutputFile::create(path)?;
            let plan = relocated(plan.clone(), path, simulator, &options);
            format.write(&plan, simulator, &mut file)?;
            file.commit()?;
        }
        let window = plan
            .simulation_window
            .map(|window| format!(" --start {} --until {:#}", window.start, window.duration));
        say(format_args!(
            "Run {run} is simulated with --seed {seed}{}",
            window.unwrap_or_default()
        ));
        let results = simulator.simulation(plan, &options)?.run_partial()?;
        let check = results.check();
        // Standard output may be taken by one of the files.
        if [&self.report, &self.write_plan]
            .iter()
            .any(|path| path.as_deref() == Some(Path::new("-")))
        {
            say(check.to_string().trim_end());
        } else {
            write!(io::stdout(), "{check}")?;
        }
        if let Some(report) = report {
            let mut files = Vec::new();
            let written = report.write(&results, &check, &mut files)?;
            OutputFile::commit_all(files)?;
            say(written);
        }
        Ok(if check.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Files {
    fn write(self, outcomes: &Outcomes<'_>) -> io::Result<()> {
        let mut files = Vec::new();
        if let Some((mut file, format)) = self.runs {
            outcomes.write_runs(&mut file, format)?;
            files.push(file);
        }
        if let Some((mut file, format)) = self.probabilities {
            outcomes.write_probabilities(&mut file, format)?;
            files.push(file);
        }
        if let Some(mut file) = self.report {
            outcomes.write_report(&mut file)?;
            files.push(file);
        }
        // The journal may be deleted next, and then these are the only record of the runs.
        files.iter_mut().try_for_each(OutputFile::sync)?;
        OutputFile::commit_all(files)
    }
}
