//! Simulating again after an edit, from just before the first thing that it changes.
//!
//! The session keeps one *main line*: results and checkpoints that agree with the plan up to some
//! time. An edit moves that time back, and asking for results runs the main line on from there.
//! Asking for only a window runs a *detour*, which leaves the main line as it is. That is what lets
//! a [`Trial`] be taken back for nothing.

mod checking;
mod checkpoints;
mod directory;
mod edits;
mod files;
mod running;
mod trial;

use std::fmt;
use std::sync::Arc;

use merlin_core::model::MissionModel;
use merlin_core::time::Duration;

use crate::driver::Driver;
use crate::plan::Plan;
use crate::simulation::Launched;
use crate::{Error, Results, RunOptions, Simulator};
use checkpoints::Checkpoints;
use directory::Directory;
use trial::Journal;
pub use trial::Trial;

const DEFAULT_BUDGET: usize = 256 << 20;

/// A plan that is being edited, with results that keep up.
///
/// The results always equal those of a fresh [`Simulation`](crate::Simulation) of the plan as it
/// stands, with its data files as they stand. An edit that would make the plan invalid is refused, and changes nothing.
pub struct Resimulation {
    simulator: Simulator,
    options: RunOptions,
    line: MainLine,
    /// The results of the last detour.
    excerpt: Option<Results>,
    /// What the open trials have done, if any is open.
    journal: Option<Journal>,
}

/// All that is made afresh when an edit leaves nothing to keep.
struct MainLine {
    driver: Driver,
    /// They hold the plan.
    results: Results,
    checkpoints: Checkpoints,
    directory: Directory,
    /// The first instant that must be run again, leaving aside the edits of open trials. It is
    /// [`Duration::MAX`] if there is none.
    outdated: Duration,
    /// Whether an edit may have changed which files the directives name.
    has_other_paths: bool,
}

impl Simulator {
    /// Accepts a plan for editing, and builds the model. Nothing runs until results are asked for.
    pub fn resimulation(&self, plan: Plan, options: &RunOptions) -> Result<Resimulation, Error> {
        Ok(Resimulation {
            line: MainLine::new(self, plan.into(), options, DEFAULT_BUDGET)?,
            simulator: self.clone(),
            options: options.clone(),
            excerpt: None,
            journal: None,
        })
    }
}

impl MainLine {
    fn new(
        simulator: &Simulator,
        plan: Arc<Plan>,
        options: &RunOptions,
        budget: usize,
    ) -> Result<Self, Error> {
        let Launched { mut driver, mut results, .. } =
            simulator.simulation(plan, options)?.launch_with_histories(false)?;
        if options.resume.is_none() {
            driver.engine.keep_histories(None);
        }
        // These are the spans that a saved state has brought along.
        results.absorb_records(driver.engine.drain_records());
        Ok(Self {
            checkpoints: Checkpoints::new(budget, &mut driver.engine, &results),
            directory: Directory::new(results.plan(), &driver, options),
            outdated: driver.header.from,
            has_other_paths: false,
            driver,
            results,
        })
    }
}

impl Resimulation {
    /// Accepts a plan for `M`, as [`Simulator::resimulation`] does with the default options.
    pub fn new<M: MissionModel>(plan: Plan) -> Result<Self, Error> {
        Simulator::new::<M>()?.resimulation(plan, &RunOptions::default())
    }

    /// Sets [`RunOptions::seed`].
    ///
    /// # Panics
    /// If the plan can no longer be started, because its window begins after directives that fail
    /// with this seed. Giving the seed in the options makes that an error.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        let plan = self.line.results.plan.shared();
        self.start_afresh(plan).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    /// Limits the memory that checkpoints take, which is 256 MiB by default. With less, they lie
    /// further apart and an edit runs more of the plan again.
    #[must_use]
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.line.checkpoints.budget = bytes;
        self
    }

    /// The plan with all edits made.
    pub fn plan(&self) -> &Plan {
        self.line.results.plan()
    }

    /// Ends the session, and gives that plan.
    pub fn into_plan(self) -> Plan {
        let plan = self.line.results.plan.shared();
        drop(self);
        Arc::unwrap_or_clone(plan)
    }

    /// How many steps the model has taken since it was last built. Unlike the clock, this measure of
    /// effort is the same on every machine.
    pub fn work(&self) -> u64 {
        self.line.driver.engine.work()
    }

    /// The first instant that the next call of [`results`](Self::results) must run again, if any.
    /// All before it stays as it was.
    pub fn outdated_from(&self) -> Option<Duration> {
        if self.line.driver.files.have_changed() {
            return Some(self.line.driver.header.from);
        }
        Some(self.outdated()).filter(|time| *time != Duration::MAX)
    }

    fn outdated(&self) -> Duration {
        self.line.outdated.min(self.trial_diverges())
    }

    /// Notes that the results from `time` on may have changed.
    fn outdate(&mut self, time: Duration) {
        let mark = self.journal.as_mut().map_or(&mut self.line.outdated, |it| &mut it.diverges);
        *mark = time.min(*mark);
    }

    /// Builds the model again for this plan, and keeps nothing. If that fails, nothing changes.
    fn start_afresh(&mut self, plan: Arc<Plan>) -> Result<(), Error> {
        let budget = self.line.checkpoints.budget;
        self.line = MainLine::new(&self.simulator, plan, &self.options, budget)?;
        self.excerpt = None;
        self.absorb_trials();
        Ok(())
    }
}

impl fmt::Debug for Resimulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Resimulation")
            .field("plan", &self.plan().name)
            .field("outdated_from", &self.outdated_from())
            .finish_non_exhaustive()
    }
}
