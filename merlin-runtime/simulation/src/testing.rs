//! Testing a model from Rust: [`Harness`] runs a test as a task within a simulation, and
//! [`PlanBuilder`] writes a whole plan in the model's own types.

mod harness;
mod plan_builder;

pub use harness::Harness;
pub use plan_builder::PlanBuilder;
