//! The command line that every mission's program shares.
//!
//! [`main`] is all that most programs need. To add a command, implement [`Command`]:
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use merlin_runtime::Simulator;
//! use merlin_runtime::cli::{Command, CommandResult, PlanArgs, Program, clap};
//! # use merlin_core::prelude::*;
//! # struct Mission;
//! # #[mission_model]
//! # impl Mission { fn new(_: &mut Builder) -> Self { Self } }
//!
//! /// Count the activities that a plan starts
//! #[derive(clap::Args)]
//! struct Count {
//!     #[command(flatten)]
//!     input: PlanArgs,
//! }
//!
//! impl Command for Count {
//!     fn run(self, simulator: &Simulator) -> CommandResult {
//!         let (plan, options) = self.input.load(simulator)?;
//!         let results = simulator.simulation(plan, &options)?.run()?;
//!         println!("{}", results.spans().len());
//!         Ok(ExitCode::SUCCESS)
//!     }
//! }
//!
//! fn main() -> ExitCode {
//!     Program::new::<Mission>().command::<Count>("count").run()
//! }
//! ```

mod answer;
mod check;
mod command;
mod convert;
mod describe;
mod diff;
#[cfg(feature = "editor")]
mod edit;
mod explain;
mod input;
mod interrupt;
mod moment;
mod notes;
mod paths;
mod plan_format;
mod program;
mod progress;
mod report;
mod schedule;
mod serve;
mod simulate;
mod state;
mod sweep;
mod validate;
mod watch;

pub use clap;
pub use command::{Command, CommandResult};
use command::{Usage, say};
pub use input::PlanArgs;
pub use program::{Program, main};
