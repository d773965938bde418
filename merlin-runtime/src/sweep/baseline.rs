//! What is known of all of a sweep's runs before any is made.

use std::ops::RangeInclusive;

use merlin_core::time::Duration;

use super::inputs::Inputs;
use crate::plan::Plan;
use crate::{DataFile, Description, Error, RunOptions, Simulator};

/// How many runs may be tried to learn the model's resources, if the plan as given is refused.
const PROBES: usize = 16;

/// What the names and the times in a spec are checked against.
pub(super) struct Baseline {
    pub(super) simulator: Simulator,
    pub(super) description: Description,
    /// The time that the results of a run cover, as they count it.
    pub(super) window: RangeInclusive<Duration>,
    pub(super) files: Vec<DataFile>,
}

impl Baseline {
    /// The plan as given may lack an argument that the sweep supplies, and any one run may fail. So
    /// this fails only if the first few runs do too, with the error of the first.
    pub(super) fn new(
        simulator: &Simulator,
        plan: &Plan,
        inputs: &Inputs,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let of_run = |run: usize| {
            let mut plan = plan.clone();
            inputs.apply(run, run as u64, &mut plan);
            Self::of(simulator, plan, options)
        };
        Self::of(simulator, plan.clone(), options).or_else(|_| of_run(0)).or_else(|first| {
            (1..inputs.runs().min(PROBES)).find_map(|run| of_run(run).ok()).ok_or(first)
        })
    }

    fn of(simulator: &Simulator, plan: Plan, options: &RunOptions) -> Result<Self, Error> {
        let description = simulator.describe(&plan, options);
        let window = simulator.simulation(plan.clone(), options)?.window()?;
        let files = simulator.simulation(plan, options)?.data_files()?;
        Ok(Self { simulator: simulator.clone(), description: description?, window, files })
    }
}
