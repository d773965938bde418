//! Models and plans that the tests of several topics share.

#[path = "../../src/bin/outpost/mission.rs"]
pub(crate) mod outpost;
pub(crate) mod probe_plans;
pub(crate) mod rover;
pub(crate) mod rulebook;
pub(crate) mod scripts;
pub(crate) mod station;

use merlin_runtime::{Outputs, SavedState, Simulation};

/// Runs to the end, and keeps the state in memory.
pub(crate) fn final_state(simulation: Simulation) -> SavedState {
    let mut outputs = Outputs::default();
    outputs.state = true;
    simulation.stream(outputs).unwrap().state.unwrap()
}
