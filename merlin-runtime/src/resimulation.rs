//! Simulating again after an edit, from just before the first thing that it changes.

mod checkpoints;
mod edits;

use std::fmt;
use std::sync::Arc;

use merlin_core::__private::model_type;
use merlin_core::model::MissionModel;
use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use rustc_hash::FxHashMap;

use crate::plan::Plan;
use crate::simulation::Run;
use crate::{Error, Results, Simulation};
use checkpoints::Checkpoints;

const DEFAULT_BUDGET: usize = 256 << 20;

/// A plan that is being edited, with results that keep up.
///
/// The results always equal those of a fresh [`Simulation`] of the plan as it stands. An edit that
/// would make the plan invalid is refused, and changes nothing.
pub struct Resimulation {
    model_type: Arc<dyn ModelType>,
    plan: Plan,
    seed: u64,
    /// By directive id.
    places: FxHashMap<i64, Place>,
    /// How many directives are anchored to another.
    anchored: usize,
    run: Run,
    results: Results,
    checkpoints: Checkpoints,
    /// The first instant whose results may be out of date.
    outdated: Option<Duration>,
}

#[derive(Clone, Copy)]
struct Place {
    in_plan: usize,
    /// An entry keeps its place for good, since checkpoints refer to it.
    in_schedule: usize,
}

impl Resimulation {
    /// Checks the plan and builds the model. Nothing runs until [`results`](Self::results).
    pub fn new<M: MissionModel>(plan: Plan) -> Result<Self, Error> {
        Self::of(model_type::<M>()?, plan, 0, DEFAULT_BUDGET)
    }

    pub(crate) fn with_seed(
        model_type: Arc<dyn ModelType>,
        plan: Plan,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::of(model_type, plan, seed, DEFAULT_BUDGET)
    }

    fn of(
        model_type: Arc<dyn ModelType>,
        plan: Plan,
        seed: u64,
        budget: usize,
    ) -> Result<Self, Error> {
        let mut run = Simulation::of(model_type.clone(), &plan)?.seed(seed).start()?;
        run.engine.keep_histories(false);
        let results = run.results();
        let places = plan
            .directives
            .iter()
            .enumerate()
            .map(|(index, each)| (each.id, Place { in_plan: index, in_schedule: index }));
        Ok(Self {
            model_type,
            seed,
            places: places.collect(),
            anchored: plan
                .directives
                .iter()
                .filter(|each| each.anchor.directive().is_some())
                .count(),
            checkpoints: Checkpoints::new(budget, &mut run.engine, &results),
            plan,
            run,
            results,
            outdated: Some(Duration::ZERO),
        })
    }

    /// Picks the random numbers that the model draws. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self.run.engine.set_seed(seed);
        self.outdated = Some(Duration::ZERO);
        self
    }

    /// Limits the memory that checkpoints take, which is 256 MiB by default. With less, they lie
    /// further apart and an edit runs more of the plan again.
    #[must_use]
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.checkpoints.budget = bytes;
        self
    }

    /// The plan with all edits made.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Runs whatever the edits have outdated, and gives the results of the whole plan.
    pub fn results(&mut self) -> Result<&Results, Error> {
        let results = self.partial_results()?;
        results.unless_halted().map(|()| results)
    }

    /// Like [`results`](Self::results), but after a fault it gives the results so far, with
    /// [`Results::fault`] set.
    pub fn partial_results(&mut self) -> Result<&Results, Error> {
        let Some(outdated) = self.outdated else { return Ok(&self.results) };
        // A fault leaves the engine in the middle of something.
        if self.results.fault().is_some() {
            self.run.rebuild()?;
            self.run.engine.keep_histories(false);
            self.results.adopt(&self.run);
        }
        if !self.checkpoints.go_back(outdated, &mut self.run.engine, &mut self.results) {
            // Only a model that keeps state outside its cells fails to replay. Starting afresh is right for it too.
            *self = Self::of(
                self.model_type.clone(),
                self.plan.clone(),
                self.seed,
                self.checkpoints.budget,
            )?;
        }
        let (last, outcome) = self.run.drive(|engine| {
            self.checkpoints.take_if_due(engine, &mut self.results);
            std::ops::ControlFlow::Continue(())
        });
        self.results.absorb(last);
        self.results.end(outcome.ending, outcome.fault);
        self.outdated = None;
        Ok(&self.results)
    }
}

impl fmt::Debug for Resimulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Resimulation")
            .field("plan", &self.plan.name)
            .field("outdated", &self.outdated)
            .finish_non_exhaustive()
    }
}
