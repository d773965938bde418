use std::marker::PhantomData;

use merlin_core::activity::ActivityType;
use merlin_core::model::MissionModel;
use merlin_core::time::{Duration, Timestamp};

use crate::plan::{Added, Plan};
use crate::{Error, Results, Simulation};

/// Writes a [`Plan`] for `M` from its own activity and configuration types.
///
/// A plan holds only parameters, so other fields start from their defaults as usual.
pub struct PlanBuilder<M> {
    plan: Plan,
    model: PhantomData<fn() -> M>,
}

impl<M: MissionModel> PlanBuilder<M> {
    /// A plan with no directives and the default configuration.
    pub fn new(start: Timestamp, duration: Duration) -> Self {
        Self { plan: Plan::new(start, duration), model: PhantomData }
    }

    /// Sets the configuration.
    pub fn configuration(&mut self, configuration: M::Configuration) {
        self.plan.configure(&configuration);
    }

    /// Adds a directive at an offset from the start of the plan. Ids count from 1.
    pub fn add<A: ActivityType>(&mut self, offset: Duration, activity: A) -> Added<'_> {
        self.plan.add(offset, activity)
    }

    /// The plan so far, to write to a file or to give to a [`Simulation`].
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Simulates the plan so far.
    pub fn simulate(&self) -> Result<Results, Error> {
        Simulation::new::<M>(&self.plan)?.run()
    }
}

impl<M> std::fmt::Debug for PlanBuilder<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PlanBuilder").field(&self.plan).finish()
    }
}
