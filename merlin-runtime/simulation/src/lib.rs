//! Plans, runs, results and the files that hold them.
//!
//! `merlin-runtime` re-exports all of this crate, and is the one to depend on. Its sweeps and its
//! command line stand on these items alone, so a program of your own can do whatever they do.

pub mod check;
mod corrections;
mod data_files;
mod declaration;
mod describe;
pub mod diff;
mod document;
mod driver;
mod error;
pub mod explain;
mod options;
mod output;
mod output_file;
mod packing;
mod patterns;
pub mod plan;
mod relocation;
pub mod report;
mod resimulation;
pub mod results;
mod simulation;
mod simulator;
mod state;
mod state_contents;
pub mod table;
pub mod testing;
mod validation;
pub mod wording;

pub use corrections::Corrections;
pub use describe::Description;
pub use document::PlanDocument;
pub use error::Error;
pub use merlin_core::protocol::DataFile;
pub use merlin_engine::{Culprit, Fault, FaultKind, SourceLocation};
pub use options::{FileHook, Progress, RunOptions};
pub use output::{Format, ResultsFile, fault_json};
pub use output_file::OutputFile;
pub use resimulation::{Resimulation, Trial};
pub use results::Results;
pub use simulation::{Outputs, Simulation, Streamed, Validation, validate};
pub use simulator::Simulator;
pub use state::{PendingDirective, PendingStart, SavedState, StartedDirective, StateError};
pub use state_contents::{SavedValue, StateContents};
