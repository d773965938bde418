//! Running one plan many times, over grids and distributions of its inputs.
//!
//! A [`Sweep`] joins a plan to a spec, which says what to vary and what to measure. Everything
//! about a run follows from the sweep's seed and the run's index, so [`Outcomes`] are the same
//! however the runs were spread over threads, [shards](Shard) and interruptions.
//!
//! A run's inputs also depend on each input's name. Runs go through the grid, last axis fastest,
//! once for each sample. No run has a time limit, and whatever ends the process, such as a stack
//! overflow, stops the sweep.
//!
//! # Metrics
//!
//! A resource that may hold no number has no mean or integral. The value of `time_equal` is read as
//! the resource's type. `count` includes activities that others have started. In `duration`, an
//! unfinished activity counts to the end of the simulation. `first_start` and `last_end` are empty
//! if no activity started, and `last_end` is also empty if one is unfinished.
//!
//! # Memory and disk
//!
//! Memory holds one run's results for each thread, and a few words for each run. The samples of the
//! bands go to disk, beside the journal: 8 bytes for each run, resource and time, and as much again
//! while the page is made. If the command writes its rows to standard output, it names the journal
//! after the spec, in the current folder.

mod bands;
mod baseline;
mod distribution;
mod files;
mod inputs;
mod journal;
mod metrics;
mod outcomes;
mod probabilities;
mod quantity;
mod record;
mod running;
mod shard;
mod source;
mod spec;
mod target;

use std::path::PathBuf;
use std::{fmt, io};

use merlin_core::model::MissionModel;
use merlin_core::random::generator::mix;

use crate::plan::{Plan, PlanError, Problem};
use crate::{Error, RunOptions, Simulator};
use bands::Sampling;
use baseline::Baseline;
use inputs::Inputs;
use metrics::Metric;
use spec::Spec;

pub use bands::Bands;
pub use outcomes::Outcomes;
pub use probabilities::Probability;
pub use shard::Shard;

/// A plan and a spec that a model has accepted.
pub struct Sweep {
    simulator: Simulator,
    /// It has the window and the configuration of the options.
    plan: Plan,
    /// They hold the saved state, the progress and the cancellation.
    options: RunOptions,
    /// The spec without its layout, by which a journal knows it.
    spec: String,
    inputs: Inputs,
    metrics: Vec<Metric>,
    sampling: Sampling,
    /// The names of the model's constraints, in the order in which it checks them.
    constraints: Vec<String>,
    seed: u64,
    threads: usize,
    ledger: files::Ledger,
}

/// Why a sweep gave no outcomes. A run that fails is an outcome, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// The spec was refused. The paths of these problems lead into it.
    #[error(transparent)]
    Spec(PlanError),
    /// The plan was refused, the model could not be built, or the sweep was canceled.
    #[error(transparent)]
    Simulation(#[from] Error),
    /// A journal or a shard cannot be used for this sweep.
    #[error("{}: {reason}", path.display())]
    Journal {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The shards do not add up to the whole sweep.
    #[error("{0}")]
    Shards(String),
    /// The threads could not be started, or the program could not read its own file.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Sweep {
    /// Reads the text of a spec, and checks it against the plan and the model without running them.
    pub fn new<M: MissionModel>(plan: &Plan, spec: &str) -> Result<Self, SweepError> {
        Self::with_options(&Simulator::new::<M>()?, plan.clone(), spec, &RunOptions::default())
    }

    /// Like [`new`](Self::new), for any model and any options.
    ///
    /// Their window and configuration apply before the spec's inputs, and their seed picks the inputs
    /// that are drawn and the seeds of the runs.
    pub fn with_options(
        simulator: &Simulator,
        plan: Plan,
        spec: &str,
        options: &RunOptions,
    ) -> Result<Self, SweepError> {
        let refusal = |problems: Vec<Problem>| SweepError::Spec(PlanError::new(problems));
        let (spec, text) = Spec::read(spec).map_err(|problem| refusal(vec![problem]))?;
        let mut plan = simulator.configured(plan, options)?;
        simulator.update_names(&mut plan);
        let mut options = options.clone();
        (options.simulation, options.settings, options.events) =
            (Default::default(), Vec::new(), false);
        // What follows a conflict must not count towards the statistics.
        options.keep_going = false;

        let mut problems = Vec::new();
        let inputs = Inputs::new(simulator, &plan, &spec, &mut problems);
        let baseline = match Baseline::new(simulator, &plan, &inputs, &options) {
            Ok(baseline) => baseline,
            Err(error) if problems.is_empty() => return Err(error.into()),
            Err(_) => return Err(refusal(problems)),
        };
        let sweep = Self {
            simulator: simulator.clone(),
            plan,
            spec: text,
            inputs,
            metrics: Metric::all(&spec.metrics, &baseline, &mut problems),
            sampling: Sampling::new(&spec, &baseline, &mut problems),
            constraints: baseline.description.constraints().map(Into::into).collect(),
            seed: options.seed.unwrap_or(0),
            options,
            threads: 0,
            ledger: files::Ledger::new(&baseline.files),
        };
        problems.extend(sweep.clashing_column());
        if problems.is_empty() { Ok(sweep) } else { Err(refusal(problems)) }
    }

    /// Picks the inputs that are drawn and the seeds of the runs. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// How many runs go on at once. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// How many runs there are. They are numbered from 0.
    pub fn runs(&self) -> usize {
        self.inputs.runs()
    }

    /// The plan of one run, and the [seed](RunOptions::seed) to simulate it with. There is none
    /// past the last run.
    pub fn variant(&self, run: usize) -> Option<(Plan, u64)> {
        (run < self.runs()).then(|| {
            let (mut plan, seed) = (self.plan.clone(), self.seed_of(run));
            self.inputs.apply(run, seed, &mut plan);
            (plan, seed)
        })
    }

    /// It has few enough digits to pass through a spreadsheet.
    fn seed_of(&self, run: usize) -> u64 {
        mix(mix(self.seed, 1), run as u64) >> 16
    }

    /// Whether the spec lists any resources in `bands`.
    pub fn has_bands(&self) -> bool {
        self.sampling.width() > 0
    }
}

impl fmt::Debug for Sweep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Sweep")
            .field("model", &self.simulator.model_type().name())
            .field("runs", &self.runs())
            .finish_non_exhaustive()
    }
}
