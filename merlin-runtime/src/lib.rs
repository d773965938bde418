//! Simulates plans against mission models written with [`merlin_core`].

pub mod check;
mod cli;
mod describe;
mod engine;
mod error;
pub mod explain;
mod fault;
mod instantiate;
mod output;
mod output_file;
mod panics;
pub mod plan;
mod report;
mod resimulation;
pub mod results;
mod simulation;
mod state;
mod stream;
pub mod sweep;
pub mod table;
pub mod testing;
mod validate;
mod wording;

pub use cli::main;
pub use describe::Description;
pub use error::Error;
pub use fault::{Culprit, Fault, FaultKind, SourceLocation};
pub use output::{Format, ResultsFile};
pub use output_file::OutputFile;
pub use resimulation::Resimulation;
pub use results::Results;
pub use simulation::Simulation;
pub use state::StateError;
pub use validate::validate;
