//! Running one plan many times, over grids and distributions of its inputs.
//!
//! A [`Sweep`] joins a plan to a spec, which says what to vary and what to measure. Everything
//! about a run follows from the sweep's seed and the run's index, so [`Outcomes`] are the same
//! however the runs were spread over threads, [shards](Shard) and interruptions.

mod bands;
mod distribution;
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
use std::sync::Arc;
use std::{fmt, io};

use merlin_core::__private::{mix, model_type};
use merlin_core::model::MissionModel;
use merlin_core::protocol::ModelType;

use crate::plan::{Plan, PlanError, Problem};
use crate::{Error, Results, Simulation};
use bands::Sampling;
use inputs::Inputs;
use metrics::Metric;
use spec::Spec;

pub use bands::Bands;
pub use outcomes::Outcomes;
pub use probabilities::Probability;
pub(crate) use running::Watch;
pub use shard::Shard;

/// How many runs may be tried to learn the model's resources, if the plan as given is refused.
const PROBES: usize = 16;

/// A plan and a spec that a model has accepted.
pub struct Sweep {
    model_type: Arc<dyn ModelType>,
    plan: Plan,
    /// The spec without its layout, by which a journal knows it.
    spec: String,
    inputs: Inputs,
    metrics: Vec<Metric>,
    sampling: Sampling,
    /// The names of the model's constraints, in the order in which it checks them.
    constraints: Vec<String>,
    /// How many directives of the plan as given lie outside its window.
    outside: usize,
    seed: u64,
    threads: usize,
}

/// Why a sweep gave no outcomes. A run that fails is an outcome, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// The spec was refused. The paths of these problems lead into it.
    #[error(transparent)]
    Spec(PlanError),
    /// The plan was refused, or the model could not be built.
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
        Self::of(model_type::<M>().map_err(Error::from)?, plan, spec)
    }

    pub(crate) fn of(
        model_type: Arc<dyn ModelType>,
        plan: &Plan,
        json: &str,
    ) -> Result<Self, SweepError> {
        let refusal = |problems: Vec<Problem>| SweepError::Spec(PlanError::new(problems));
        let (spec, text) = Spec::read(json).map_err(|problem| refusal(vec![problem]))?;
        let mut problems = Vec::new();
        let inputs = Inputs::new(&*model_type, plan, &spec, &mut problems);
        let (blank, outside) = match blank_results(&model_type, plan, &inputs) {
            Ok(found) => found,
            Err(error) if problems.is_empty() => return Err(error.into()),
            Err(_) => return Err(refusal(problems)),
        };
        let metrics = Metric::all(&spec.metrics, &blank.header, &mut problems);
        let sampling = Sampling::new(&spec, &blank.header, &mut problems);
        let check = blank.check();
        let constraints = check.findings().iter().map(|finding| finding.name.clone()).collect();
        let sweep = Self {
            model_type,
            plan: plan.clone(),
            spec: text,
            inputs,
            metrics,
            sampling,
            constraints,
            outside,
            seed: 0,
            threads: 0,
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

    /// The plan of one run, and the [seed](Simulation::seed) to simulate it with. There is none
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

    pub(crate) fn has_bands(&self) -> bool {
        self.sampling.width() > 0
    }
}

/// Results that name the model's resources and constraints, with nothing simulated, and how many
/// directives lie outside the window.
///
/// The plan as given may lack an argument that the sweep supplies, and any one run may fail.
fn blank_results(
    model_type: &Arc<dyn ModelType>,
    plan: &Plan,
    inputs: &Inputs,
) -> Result<(Results, usize), Error> {
    let build = |plan: &Plan| -> Result<_, Error> {
        let simulation = Simulation::of(model_type.clone(), plan)?;
        let (before, after) = simulation.outside();
        Ok((simulation.start()?.results(), before + after))
    };
    let variant = |run: usize| {
        let mut plan = plan.clone();
        inputs.apply(run, run as u64, &mut plan);
        build(&plan)
    };
    build(plan).or_else(|_| {
        variant(0).or_else(|first| {
            (1..inputs.runs().min(PROBES)).find_map(|run| variant(run).ok()).ok_or(first)
        })
    })
}

impl fmt::Debug for Sweep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Sweep")
            .field("model", &self.model_type.name())
            .field("runs", &self.runs())
            .finish_non_exhaustive()
    }
}
