//! Reads plans, simulates them against a mission model, and checks and writes the results.
//!
//! Depend on `merlin-runtime`, which re-exports these items and adds the command line, sweeps and
//! the scheduler.
//!
//! This example reads a [`Plan`](plan::Plan), runs it as a [`Simulation`], and takes a value from the
//! [`Results`]:
//!
//! ```
//! use merlin_core::prelude::*;
//! use merlin_runtime::{Simulation, plan::Plan};
//!
//! struct Camera {
//!     images: Counter<u32>,
//! }
//!
//! #[mission_model]
//! impl Camera {
//!     fn new(model: &mut Builder) -> Self {
//!         Self { images: model.counter("images", 0) }
//!     }
//! }
//!
//! #[activity_type]
//! struct Snap;
//!
//! #[effect_model]
//! impl Snap {
//!     fn run(&self, camera: &Camera) {
//!         camera.images.add(1);
//!     }
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let plan = Plan::from_json(r#"{
//!     "start_time": "2031-03-04",
//!     "duration": "1d",
//!     "activities": [{ "type": "Snap", "start_offset": "2h" }]
//! }"#)?;
//! let results = Simulation::new::<Camera>(&plan)?.run()?;
//! assert_eq!(results.value("images", 3.hours()), Ok(1));
//! # Ok(())
//! # }
//! ```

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
mod record_kinds;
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
pub use state::{PendingDirective, PendingStart, SavedState, StartedActivity, StateError};
pub use state_contents::{SavedValue, StateContents};
