//! Running a plan against a model.

mod run;

use std::path::PathBuf;
use std::sync::Arc;

use merlin_core::__private::model_type;
use merlin_core::model::MissionModel;
use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use crate::engine::{Engine, Schedule, Settings};
use crate::instantiate::{add_notices, instantiate};
use crate::plan::{Plan, PlanError, Problem, between, count_outside};
use crate::results::Results;
use crate::state::{self, Origin, Reconciled, State, StateError};
use crate::stream::Header;
use crate::{Error, OutputFile};
pub(crate) use run::{Outcome, Run};

/// A plan that a model has accepted, ready to run.
#[must_use = "a simulation does nothing until it is run"]
pub struct Simulation {
    model_type: Arc<dyn ModelType>,
    configuration: Box<dyn AnyValue>,
    schedule: Schedule,
    settings: Settings,
    /// Where the plan itself ends, counted from the start of the window.
    plan_end: Duration,
    seed: Option<u64>,
    resume: Option<PathBuf>,
    save: Option<PathBuf>,
}

impl Simulation {
    /// Checks the plan's times and instantiates its arguments, reporting every problem at once.
    pub fn new<M: MissionModel>(plan: &Plan) -> Result<Self, Error> {
        Self::of(model_type::<M>()?, plan)
    }

    pub(crate) fn of(model_type: Arc<dyn ModelType>, plan: &Plan) -> Result<Self, Error> {
        let (configuration, entries) = instantiate(&*model_type, plan)?;
        let window = plan.window();
        Ok(Self {
            model_type,
            configuration,
            schedule: Schedule::new(entries),
            settings: Settings {
                start: window.start,
                horizon: window.duration,
                seed: 0,
                events: true,
            },
            plan_end: between(window.start, plan.start).saturating_add(plan.duration),
            seed: None,
            resume: None,
            save: None,
        })
    }

    /// The validations that the plan's arguments fail. They are advice, and do not stop the run.
    pub(crate) fn notices(&self) -> Vec<Problem> {
        let (model, mut notices) = (&*self.model_type, Vec::new());
        add_notices(model.configuration(), &*self.configuration, None, &mut notices);
        for entry in &self.schedule.entries {
            let input = model.directive_types()[entry.directive_type as usize].input();
            add_notices(input, &*entry.arguments, Some(entry.id), &mut notices);
        }
        notices
    }

    /// Picks the random numbers that the model draws. The default is 0, or the seed of a saved state.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Says whether the results list events, as they do by default.
    pub fn events(mut self, events: bool) -> Self {
        self.settings.events = events;
        self
    }

    /// Stops this long after the start, instead of at the end of the plan's window.
    pub fn until(mut self, offset: Duration) -> Self {
        self.settings.horizon = offset;
        self
    }

    /// Writes the final conditions to this file, if the run completes.
    pub fn save(mut self, path: impl Into<PathBuf>) -> Self {
        self.save = Some(path.into());
        self
    }

    /// Goes on from the conditions that [`save`](Self::save) wrote, with the same plan or the next.
    pub fn resume(mut self, path: impl Into<PathBuf>) -> Self {
        self.resume = Some(path.into());
        self
    }

    /// Runs to the end of the window, and keeps the results in memory.
    pub fn run(self) -> Result<Results, Error> {
        let results = self.run_partial()?;
        results.unless_halted().map(|()| results)
    }

    /// Like [`run`](Self::run), but after a fault it gives the results so far, with
    /// [`Results::fault`] set.
    pub fn run_partial(self) -> Result<Results, Error> {
        let mut run = self.start()?;
        let results = run.keep();
        run.commit_save()?;
        Ok(results)
    }

    pub(crate) fn is_resumed(&self) -> bool {
        self.resume.is_some()
    }

    /// How many directives lie before the simulated window, and how many after it.
    pub(crate) fn outside(&self) -> (usize, usize) {
        count_outside(self.schedule.entries.iter().map(|entry| entry.start), self.settings.horizon)
    }

    /// Builds the model, and puts it in the saved state if there is one.
    pub(crate) fn start(self) -> Result<Run, Error> {
        let Self { model_type, configuration, mut schedule, mut settings, .. } = self;
        if settings.horizon < Duration::ZERO {
            let message =
                format!("the simulation cannot stop at {}, before it starts", settings.horizon);
            return Err(PlanError::new(vec![Problem::new(None, "", message)]).into());
        }
        let mut directive_ids: Vec<_> = schedule.entries.iter().map(|entry| entry.id).collect();
        directive_ids.sort_unstable();
        let refusal =
            |problems| StateError { path: self.resume.clone().unwrap_or_default(), problems };
        let saved = self
            .resume
            .as_deref()
            .map(State::read)
            .transpose()
            .map_err(|problem| refusal(vec![problem]))?;

        // A chain of runs keeps the clock of the first.
        let plan_start =
            saved.as_ref().map_or(Duration::ZERO, |saved| between(saved.epoch(), settings.start));
        let mut reconciled = Reconciled::default();
        if let Some(saved) = &saved {
            (settings.start, settings.seed) = (saved.epoch(), saved.seed);
            settings.horizon = settings.horizon.saturating_add(plan_start);
            let window = (plan_start, settings.horizon);
            reconciled = state::reconcile(
                saved,
                &*model_type,
                &*configuration,
                window,
                &mut schedule.entries,
            )
            .map_err(refusal)?;
        }
        settings.seed = self.seed.unwrap_or(settings.seed);

        let mut engine = Engine::new(model_type, &*configuration, schedule, settings)?;
        let mut initial = Vec::new();
        if saved.is_some() || self.save.is_some() {
            engine.keep_histories(true);
            initial = state::initial_checksums(&mut engine);
        }
        let mut notes = reconciled.notes;
        if let Some(saved) = &saved {
            // A new configuration may be why a task no longer does what it did.
            let resumed = state::resume(saved, &mut engine, &reconciled.places, &initial);
            notes.extend(resumed.map_err(|problems| refusal([problems, notes.clone()].concat()))?);
        }
        if self.save.is_none() {
            engine.drop_histories();
        }
        let header = Header {
            catalog: engine.catalog().clone(),
            epoch: settings.start,
            from: saved.as_ref().map_or(Duration::ZERO, State::time),
            horizon: settings.horizon,
            directive_ids: directive_ids.into(),
            events: settings.events,
            chosen: None,
            notes: notes.into(),
        };
        let origin = Origin {
            configuration: configuration.into(),
            generation: reconciled.generation,
            initial,
            plan: (plan_start, self.plan_end.saturating_add(plan_start)),
        };
        let save = self.save.map(OutputFile::create).transpose()?.map(|file| (file, None));
        Ok(Run { engine, header, origin, save })
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Simulation")
            .field("model", &self.model_type.name())
            .finish_non_exhaustive()
    }
}
