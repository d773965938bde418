use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use merlin_core::actions::{call_task, delay};
use merlin_core::activity::Outcome;
use merlin_core::model::MissionModel;
use merlin_core::model::mission_task;
use merlin_core::time::{Duration, TimeUnits, Timestamp};
use merlin_core::value::AnyValue;

use crate::plan::Plan;
use crate::simulation::Launched;
use crate::{Error, Results, Simulation};

/// Without a time limit, a test that daemons outlive by this many instants is taken to be stuck.
const MOST_INSTANTS: u32 = 1_000_000;

/// Runs a test as a task in a fresh simulation of `M`, which is a mission or one subsystem.
///
/// The test starts at time zero, after the daemons, as a directive would. It can do all that an
/// activity can, and assert as it goes. The simulation ends with the instant in which the test and
/// all that it started have ended.
#[must_use = "a test does nothing until it is run"]
pub struct Harness<M> {
    plan: Plan,
    /// It may have fields that are no parameters, which a plan cannot hold.
    configuration: Option<Box<dyn AnyValue>>,
    seed: u64,
    limit: Option<Duration>,
    model: PhantomData<fn() -> M>,
}

impl<M: MissionModel> Harness<M> {
    /// The model in its default configuration, starting on the first of January 2030.
    pub fn new() -> Self {
        Self {
            plan: Plan::default(),
            configuration: None,
            seed: 0,
            limit: None,
            model: PhantomData,
        }
    }

    /// Builds the model from this configuration.
    pub fn configuration(mut self, configuration: M::Configuration) -> Self {
        self.plan.configure(&configuration);
        self.configuration = Some(Box::new(configuration));
        self
    }

    /// Starts on this date.
    pub fn start(mut self, date: Timestamp) -> Self {
        self.plan.start = date;
        self
    }

    /// Picks the random numbers that the model draws. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Fails a test that has not ended after this much simulated time. Without it, a test fails
    /// after a million instants or a thousand years.
    pub fn within(mut self, limit: Duration) -> Self {
        self.limit = Some(limit);
        self
    }

    /// Runs the test, and gives what was recorded meanwhile.
    ///
    /// # Panics
    /// If an assertion fails, the run halts on any other fault, or the test does not end.
    #[track_caller]
    pub fn run<R: Outcome>(self, test: impl AsyncFnOnce(&M) -> R + 'static) -> Results {
        match self.try_run(test) {
            Ok(results) => results,
            Err(error) => panic!("{error}"),
        }
    }

    /// Like [`run`](Self::run), for a test of a fault, which this returns.
    ///
    /// # Panics
    /// If the test does not end.
    #[track_caller]
    pub fn try_run<R: Outcome>(
        mut self,
        test: impl AsyncFnOnce(&M) -> R + 'static,
    ) -> Result<Results, Error> {
        self.plan.duration = self.limit.unwrap_or(365_250.days());
        let mut simulation = Simulation::new::<M>(&self.plan)?.seed(self.seed);
        if let Some(configuration) = self.configuration {
            simulation.accepted.configuration = configuration;
        }
        let Launched { mut driver, mut results, .. } = simulation.launch(false)?;
        let engine = &mut driver.engine;

        let ended = Rc::new(Cell::new(false));
        let signal = ended.clone();
        let task = Cell::new(Some(mission_task(engine.model(), async move |_: &M| {
            delay(Duration::ZERO).await;
            call_task(test).await;
            signal.set(true);
        })));
        engine.add_daemon("test", Box::new(move |_| task.take().expect("a test is started once")));

        let mut instants = 0..MOST_INSTANTS;
        while !ended.get() {
            let now = engine.now();
            let Some(instant) = engine.upcoming() else {
                panic!("the test waits for ever: nothing more happens after {now}");
            };
            assert!(
                instant <= self.plan.duration,
                "the test has not ended within {}",
                self.plan.duration
            );
            assert!(
                self.limit.is_some() || instants.next().is_some(),
                "the test has not ended after {MOST_INSTANTS} instants ({now}); \
                 if it needs longer, say how long with `within`"
            );
            while engine.advance(instant)? {}
        }

        let time = engine.now();
        let (recorded, conclusion) = driver.finish(time, None);
        conclusion.unless_stopped()?;
        results.absorb(recorded);
        results.conclusion = conclusion;
        Ok(results)
    }
}

impl<M: MissionModel> Default for Harness<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: MissionModel> std::fmt::Debug for Harness<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Harness").field("model", &M::NAME).finish_non_exhaustive()
    }
}
