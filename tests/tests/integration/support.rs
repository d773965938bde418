//! Models and plans that the tests of several topics share.

#[path = "../../src/bin/outpost/mission.rs"]
pub(crate) mod outpost;
pub(crate) mod probe_plans;
pub(crate) mod rover;
pub(crate) mod rulebook;
pub(crate) mod scripts;
pub(crate) mod station;
