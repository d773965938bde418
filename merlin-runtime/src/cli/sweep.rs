//! `sweep`: a plan and a spec in; a row for each run, probabilities and bands out.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use merlin_core::protocol::ModelType;

use super::input::PlanArgs;
use super::paths::{check_apart, check_report_name};
use super::progress::Progress;
use super::{Outcome, Usage, interrupt, say};
use crate::sweep::{Outcomes, Shard, Sweep, SweepError, Watch};
use crate::table::{ColumnType, Table, TableFormat};
use crate::wording::grouped;
use crate::{Error, OutputFile, Simulation, plan};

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
    /// With --run, write that run's plan, for the other commands to take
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

impl SweepArgs {
    pub(super) fn run(self, model: Box<dyn ModelType>) -> Outcome {
        let model: Arc<dyn ModelType> = model.into();
        self.check_paths()?;
        let sweep = self.load(model.clone())?;
        if let Some(run) = self.run {
            return self.repeat(model, &sweep, run);
        }
        let journal = self.journal_path();
        if let Some(shard) = self.shard {
            let runs = shard.runs(sweep.runs()).len();
            let work = |watch: Watch<'_>| {
                Ok(sweep.run_shard_watched(shard, &journal, watch)?.then_some(()))
            };
            let Some(()) = self.watched(runs, work)? else {
                return Ok(interrupt::INTERRUPTED.into());
            };
            say(format_args!("Shard {shard} is in {}", journal.display()));
            return Ok(ExitCode::SUCCESS);
        }
        let files = self.create_files(&sweep)?;
        let outcomes = match &self.merge[..] {
            [] => self.watched(sweep.runs(), |watch| sweep.run_watched(&journal, watch))?,
            shards => Some(sweep.merge(shards)?),
        };
        let Some(outcomes) = outcomes else { return Ok(interrupt::INTERRUPTED.into()) };
        files.write(&outcomes)?;
        say(&outcomes);
        if self.journal.is_none() && self.merge.is_empty() {
            fs::remove_file(&journal)?;
        }
        Ok(if outcomes.fault_count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn load(&self, model: Arc<dyn ModelType>) -> Outcome<Sweep> {
        let plan = self.input.load(Some(&*model))?;
        let spec = plan::load(&self.spec).map_err(SweepError::Spec);
        match spec.and_then(|spec| Sweep::of(model, &plan, &spec)) {
            Err(SweepError::Spec(error)) => Err(error.in_file(&self.spec).into()),
            Err(SweepError::Simulation(Error::Plan(error))) => {
                Err(self.input.refusal(error.problems))
            }
            sweep => Ok(sweep?
                .seed(self.input.seed.unwrap_or(0))
                .threads(self.threads.map_or(0, Into::into))),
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

    fn create_files(&self, sweep: &Sweep) -> Outcome<Files> {
        if self.report.is_some() && !sweep.has_bands() {
            return Err(Usage("--report needs the spec to list resources in `bands`".into()).into());
        }
        let table = |path: &Path| -> Outcome<_> {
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

    /// Does the work of `runs` runs with progress shown and Ctrl-C caught.
    fn watched<T>(
        &self,
        runs: usize,
        work: impl FnOnce(Watch<'_>) -> Result<Option<T>, SweepError>,
    ) -> Outcome<Option<T>> {
        let journal = self.journal_path();
        let held = |done| {
            format!("{} holds {} of {} runs", journal.display(), grouped(done), grouped(runs))
        };
        // A log gets a line where a terminal redraws one.
        let interval = Duration::from_millis(if io::stderr().is_terminal() { 200 } else { 5000 });
        let mut bar = Progress::new(self.verbose, interval);
        let (mut at_start, mut latest) = (None, 0);
        let progress = &mut |done| {
            latest = done;
            let Some(earlier) = at_start else {
                at_start = Some(done);
                if done > 0 {
                    say(held(done) + "; going on from there");
                }
                return;
            };
            let share = (done - earlier) as f64 / (runs - earlier) as f64;
            bar.show(share, format_args!("{done} of {runs} runs"));
        };
        let finished = work(Watch { stop: interrupt::catch()?, progress })?;
        drop(bar);
        if finished.is_none() {
            say(format_args!("Interrupted. {}; the same command goes on from there", held(latest)));
        }
        Ok(finished)
    }

    fn repeat(&self, model: Arc<dyn ModelType>, sweep: &Sweep, run: usize) -> Outcome {
        let missing = || Usage(format!("the runs are numbered from 0 to {}", sweep.runs() - 1));
        let (plan, seed) = sweep.variant(run).ok_or_else(missing)?;
        let report = self.report.as_ref().map(OutputFile::create).transpose()?;
        if let Some(path) = &self.write_plan {
            let mut file = OutputFile::create(path)?;
            plan.write_json(&mut file)?;
            file.commit()?;
        }
        let window = plan
            .simulation_window
            .map(|window| format!(" --start {} --until {:#}", window.start, window.duration));
        say(format_args!(
            "Run {run} is simulated with --seed {seed}{}",
            window.unwrap_or_default()
        ));
        let results = Simulation::of(model, &plan)?.seed(seed).run_partial()?;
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
        if let Some(mut file) = report {
            check.write_report(&plan, &mut file)?;
            file.commit()?;
        }
        Ok(if check.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Files {
    fn write(self, outcomes: &Outcomes<'_>) -> io::Result<()> {
        if let Some((mut file, format)) = self.runs {
            outcomes.write_runs(&mut file, format)?;
            file.commit()?;
        }
        if let Some((mut file, format)) = self.probabilities {
            outcomes.write_probabilities(&mut file, format)?;
            file.commit()?;
        }
        if let Some(mut file) = self.report {
            outcomes.write_report(&mut file)?;
            file.commit()?;
        }
        Ok(())
    }
}
