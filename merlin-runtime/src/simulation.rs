//! Running a plan against a model.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::thread;

use merlin_core::model::MissionModel;
use merlin_core::protocol::{MerlinPlugin, ModelType};
use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

use crate::Error;
use crate::engine::{Engine, Schedule, Settings};
use crate::fault::Fault;
use crate::instantiate::{add_notices, instantiate};
use crate::plan::{Plan, Problem, count_outside};
use crate::results::Results;
use crate::stream::{Batch, Ending, Header, Sink};

/// How many batches may wait for a slow sink before the engine does.
const BATCHES_IN_FLIGHT: usize = 8;

/// A plan that a model has accepted, ready to run.
#[must_use = "a simulation does nothing until it is run"]
pub struct Simulation {
    model_type: Arc<dyn ModelType>,
    configuration: Box<dyn AnyValue>,
    given_configuration: Value,
    schedule: Schedule,
    settings: Settings,
}

impl Simulation {
    /// Checks the plan's times and instantiates its arguments, reporting every problem at once.
    pub fn new<M: MissionModel>(plan: &Plan) -> Result<Self, Error> {
        Self::of(M::model_types()?.remove(0).into(), plan)
    }

    pub(crate) fn of(model_type: Arc<dyn ModelType>, plan: &Plan) -> Result<Self, Error> {
        let (configuration, entries) = instantiate(&*model_type, plan)?;
        let window = plan.window();
        Ok(Self {
            model_type,
            configuration,
            given_configuration: plan.configuration.clone(),
            schedule: Schedule::new(entries),
            settings: Settings {
                start: window.start,
                horizon: window.duration,
                seed: 0,
                events: true,
            },
        })
    }

    /// The validations that the plan's arguments fail. They are advice, and do not stop the run.
    pub fn notices(&self) -> Vec<Problem> {
        let (model, mut notices) = (&*self.model_type, Vec::new());
        add_notices(model.configuration(), &*self.configuration, None, &mut notices);
        for entry in &self.schedule.entries {
            let input = model.directive_types()[entry.directive_type as usize].input();
            add_notices(input, &*entry.arguments, Some(entry.id), &mut notices);
        }
        notices
    }

    /// Picks the random numbers that the model draws. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Says whether the results list events, as they do by default.
    pub fn events(mut self, events: bool) -> Self {
        self.settings.events = events;
        self
    }

    /// Runs to the end of the plan, and keeps the results in memory.
    pub fn run(self) -> Result<Results, Error> {
        let results = self.run_partial()?;
        match results.fault() {
            Some(fault) => Err(Box::new(fault.clone()).into()),
            None => Ok(results),
        }
    }

    /// Like [`run`](Self::run), but after a fault it gives the results so far, with
    /// [`Results::fault`] set.
    pub fn run_partial(self) -> Result<Results, Error> {
        Ok(self.start()?.keep())
    }

    /// How many directives lie before the simulated window, and how many after it.
    pub(crate) fn outside(&self) -> (usize, usize) {
        count_outside(self.schedule.entries.iter().map(|entry| entry.start), self.settings.horizon)
    }

    /// Builds the model.
    pub(crate) fn start(self) -> Result<Run, Error> {
        let mut directive_ids: Vec<_> =
            self.schedule.entries.iter().map(|entry| entry.id).collect();
        directive_ids.sort_unstable();
        let engine =
            Engine::new(self.model_type, &*self.configuration, self.schedule, self.settings)?;
        let header = Header {
            catalog: engine.catalog().clone(),
            epoch: self.settings.start,
            from: Duration::ZERO,
            horizon: self.settings.horizon,
            configuration: Arc::new(self.given_configuration),
            directive_ids: directive_ids.into(),
            events: self.settings.events,
            chosen: None,
        };
        Ok(Run { engine, header })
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

/// A simulation whose model has been built.
pub(crate) struct Run {
    pub(crate) engine: Engine,
    pub(crate) header: Header,
}

/// How far a run got, and why no further.
pub(crate) struct Outcome {
    pub(crate) ending: Ending,
    pub(crate) fault: Option<Box<Fault>>,
}

impl Run {
    /// Empty results for this run to fill.
    pub(crate) fn results(&self) -> Results {
        Results::new(self.header.clone(), self.engine.model().clone())
    }

    /// Runs to the horizon or a fault, and keeps the results in memory.
    pub(crate) fn keep(&mut self) -> Results {
        let mut results = self.results();
        let (last, outcome) = self.drive(|_| ControlFlow::Continue(()));
        results.absorb(last);
        results.end(outcome.ending, outcome.fault);
        results
    }

    /// Runs to the horizon, a fault or a break from `pause`, which is called every few thousand
    /// steps. Gives whatever `pause` has not taken from the engine.
    pub(crate) fn drive(
        &mut self,
        mut pause: impl FnMut(&mut Engine) -> ControlFlow<()>,
    ) -> (Batch, Outcome) {
        let horizon = self.header.horizon;
        let (canceled, fault) = loop {
            match self.engine.advance(horizon) {
                Ok(true) if pause(&mut self.engine).is_continue() => {}
                Ok(more) => break (more, None),
                Err(fault) => break (true, Some(fault)),
            }
        };
        let time = if canceled { self.engine.now().max(self.header.from) } else { horizon };
        let (last, closed) = self.engine.finish(time);
        let fault = fault.or(closed.err());
        (last, Outcome { ending: Ending { time, canceled: canceled || fault.is_some() }, fault })
    }

    /// Runs while `sink` writes on a second thread, so that memory stays flat.
    ///
    /// `progress` is told the engine's time now and then, and may cancel the run. If `keep` is
    /// given, it gets the results too. The sink is finished even after a fault.
    pub(crate) fn stream(
        &mut self,
        sink: &mut dyn Sink,
        mut keep: Option<&mut Results>,
        mut progress: impl FnMut(Duration) -> ControlFlow<()>,
    ) -> io::Result<Outcome> {
        let (to_sink, batches) = mpsc::sync_channel::<Batch>(BATCHES_IN_FLIGHT);
        // Batches come back, because freeing what another thread allocated is slow.
        let (to_engine, written) = mpsc::channel();
        let mut recycle = |batch| {
            if let Some(results) = &mut keep {
                results.absorb(batch);
            }
        };
        let outcome = thread::scope(|scope| {
            let sink = &mut *sink;
            let writer = scope.spawn(move || {
                batches
                    .into_iter()
                    .try_for_each(|batch| sink.write(&batch).map(|()| _ = to_engine.send(batch)))
            });
            let (last, outcome) = self.drive(|engine| {
                written.try_iter().for_each(&mut recycle);
                match engine.take_batch().map(|batch| to_sink.send(batch)) {
                    Some(Err(_)) => ControlFlow::Break(()),
                    _ => progress(engine.now()),
                }
            });
            // If this fails, the writer has stopped with an error of its own.
            _ = to_sink.send(last);
            drop(to_sink);
            written.iter().for_each(&mut recycle);
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| outcome)
        })?;
        sink.finish(outcome.ending)?;
        if let Some(results) = keep {
            results.end(outcome.ending, outcome.fault.clone());
        }
        Ok(outcome)
    }
}
