//! Models and plans that the tests of several topics share.

pub(crate) mod probe_plans;
pub(crate) mod rover;
pub(crate) mod rulebook;
pub(crate) mod station;
