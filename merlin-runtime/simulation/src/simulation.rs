//! Running a plan against a model.

mod streaming;
mod validate;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use merlin_core::model::MissionModel;
use merlin_core::time::Duration;

use crate::driver::{Accepted, Driver};
use crate::plan::{KeptPlan, Plan, PlanError, Problem, SimulationWindow};
use crate::{Error, OutputFile, Results, RunOptions, SavedState, Simulator, validation};
pub use streaming::{Outputs, Streamed};
pub use validate::{Validation, validate};

/// A plan that a model has accepted, ready to run.
#[must_use = "a simulation does nothing until it is run"]
pub struct Simulation {
    pub(crate) accepted: Accepted,
    plan: KeptPlan,
    warnings: Vec<Problem>,
    pub(crate) options: RunOptions,
    resume: Option<PathBuf>,
    save: Option<PathBuf>,
}

/// A simulation whose model has been built.
pub(crate) struct Launched {
    pub(crate) driver: Driver,
    /// They are still empty.
    pub(crate) results: Results,
    /// Where the final state goes.
    state_file: Option<OutputFile>,
}

impl Simulator {
    /// Accepts a plan, or reports all its problems at once. Nothing runs yet.
    ///
    /// The results keep the plan. Pass an [`Arc`] to keep it too, without a copy.
    pub fn simulation(
        &self,
        plan: impl Into<Arc<Plan>>,
        options: &RunOptions,
    ) -> Result<Simulation, Error> {
        let mut plan = plan.into();
        self.adjust(&mut plan, options)?;
        self.accept(&plan, plan.clone().into(), options)
    }

    fn accept(
        &self,
        plan: &Plan,
        kept: KeptPlan,
        options: &RunOptions,
    ) -> Result<Simulation, Error> {
        let examined = validation::examine(self.model_type(), plan, Vec::new());
        match examined.configuration {
            Some(configuration) if !examined.problems.iter().any(Problem::is_error) => {
                Ok(Simulation {
                    accepted: Accepted {
                        model_type: self.model_type.clone(),
                        configuration,
                        entries: examined.entries,
                        switched_off: examined.switched_off,
                    },
                    plan: kept,
                    warnings: by_directive(examined.problems),
                    options: options.clone(),
                    resume: None,
                    save: None,
                })
            }
            _ => Err(PlanError::new(examined.problems).into()),
        }
    }

    /// Builds the model as the plan and the options configure it, with no directives and no past.
    pub(crate) fn launch_empty(
        &self,
        plan: &Plan,
        options: &RunOptions,
    ) -> Result<Launched, Error> {
        self.simulation(
            plan.frame(),
            &RunOptions { resume: None, corrections: Default::default(), ..options.clone() },
        )?
        .launch_to_inspect()
    }
}

/// The order of the plan's file has no bearing on results.
fn by_directive(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by_key(|problem| problem.directive);
    problems
}

impl Simulation {
    /// Accepts a plan for `M`, as [`Simulator::simulation`] does with the default options.
    pub fn new<M: MissionModel>(plan: &Plan) -> Result<Self, Error> {
        Simulator::new::<M>()?.accept(plan, KeptPlan::copy_of(plan), &RunOptions::default())
    }

    /// The validations that the plan's arguments fail. They do not stop the run.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Sets [`RunOptions::seed`].
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        self
    }

    /// Sets [`RunOptions::events`].
    pub fn events(mut self, events: bool) -> Self {
        self.options.events = events;
        self
    }

    /// Stops this long after the start of the window, instead of at its end.
    pub fn until(mut self, offset: Duration) -> Self {
        let window = SimulationWindow { duration: offset, ..self.plan.frame().window() };
        self.plan.frame_mut().simulation_window = Some(window);
        self
    }

    /// Writes the final state to this file, if the run completes.
    pub fn save(mut self, path: impl Into<PathBuf>) -> Self {
        self.save = Some(path.into());
        self
    }

    /// Sets [`RunOptions::resume`] to the state in this file.
    pub fn resume(mut self, path: impl Into<PathBuf>) -> Self {
        self.resume = Some(path.into());
        self
    }

    /// Runs to the end of the window, and keeps the results in memory.
    pub fn run(self) -> Result<Results, Error> {
        let results = self.run_partial()?;
        results.conclusion.unless_stopped()?;
        Ok(results)
    }

    /// Like [`run`](Self::run), but after a fault or a cancellation it gives the results so far.
    pub fn run_partial(self) -> Result<Results, Error> {
        let Launched { mut driver, mut results, state_file } = self.launch(false)?;
        driver.fill(&mut results);
        if let (Some(state), Some(mut file)) = (driver.take_state(&results), state_file) {
            state.write(&mut file)?;
            file.commit()?;
        }
        Ok(results)
    }

    /// The [window](Results::window) that complete results would cover. The model is built and any
    /// saved state is put into it, so this fails wherever a run would fail to start.
    pub fn window(self) -> Result<RangeInclusive<Duration>, Error> {
        let header = self.launch(false)?.driver.header;
        Ok(header.from..=header.horizon)
    }

    /// The [files](Results::data_files) that the run would depend on. The model is built, as for
    /// [`window`](Self::window), but a plan that needs a state may come without one.
    pub fn data_files(self) -> Result<Vec<crate::DataFile>, Error> {
        Ok(self.launch_to_inspect()?.driver.header.files.to_vec())
    }

    /// Builds the model only to look at it, which a plan that needs a state allows without one.
    fn launch_to_inspect(mut self) -> Result<Launched, Error> {
        if self.plan.frame().needs_state {
            self.plan.frame_mut().needs_state = false;
        }
        self.launch(false)
    }

    /// Builds the model. If `saves`, the run gives its final state even without a file for it.
    pub(crate) fn launch(self, saves: bool) -> Result<Launched, Error> {
        let saves = saves || self.save.is_some();
        let keeps_going = self.options.keep_going;
        let mut launched = self.launch_with_histories(saves)?;
        if keeps_going {
            launched.driver.engine.keep_going();
        }
        if !saves {
            launched.driver.engine.drop_histories();
        }
        Ok(launched)
    }

    /// Like [`launch`](Self::launch), but a resumed run goes on keeping its tasks' histories.
    pub(crate) fn launch_with_histories(mut self, saves: bool) -> Result<Launched, Error> {
        let length = self.plan.frame().window().duration;
        if length < Duration::ZERO {
            let message = format!("the simulation cannot stop at {length}, before it starts");
            return Err(PlanError::from(Problem::new(None, "", message)).into());
        }
        if let Some(path) = self.resume {
            self.options.resume = Some(SavedState::read(path)?);
        }
        if self.options.resume.is_none() && !self.options.corrections.is_empty() {
            return Err(Error::Options("there are corrections, but no state to resume".into()));
        }
        if self.options.resume.is_none() && self.plan.frame().needs_state {
            return Err(Error::NeedsState);
        }
        let driver = Driver::launch(self.accepted, self.plan.frame(), &self.options, saves)?;
        Ok(Launched {
            results: driver.results(self.plan, self.warnings.into()),
            driver,
            state_file: self.save.map(OutputFile::create).transpose()?,
        })
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Simulation")
            .field("model", &self.accepted.model_type.name())
            .finish_non_exhaustive()
    }
}
