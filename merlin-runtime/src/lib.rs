//! Simulates plans against mission models written with [`merlin_core`].
//!
//! A mission's program is one call of [`main`], which gives it every command. This page is for
//! programs and tests that want the same from Rust. The commands use nothing that is not here.
//!
//! A [`Simulator`] is the handle on a mission. It takes a [`Plan`](plan::Plan) and [`RunOptions`]:
//!
//! ```
//! use merlin_core::prelude::*;
//! use merlin_runtime::plan::{Directive, Plan};
//! use merlin_runtime::{RunOptions, Simulator};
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
//! let (simulator, options) = (Simulator::new::<Camera>()?, RunOptions::default());
//! let mut plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 1.days());
//! plan.add(2.hours(), Snap);
//! assert_eq!(simulator.validate(plan.clone(), &options)?.problems, []);
//!
//! let results = simulator.simulation(plan.clone(), &options)?.run()?;
//! assert_eq!(results.value("images", 3.hours()), Ok(1));
//!
//! // A re-simulation takes edits, and can try them.
//! let mut session = simulator.resimulation(plan, &options)?;
//! let mut trial = session.trial();
//! trial.add(Directive::of(2, &Snap, 5.hours()))?;
//! assert_eq!(trial.results_during(5.hours()..=6.hours())?.value("images", 6.hours()), Ok(2));
//! drop(trial);
//! assert_eq!(session.plan().directives.len(), 1);
//! # Ok(())
//! # }
//! ```
//!
//! | To | Start from |
//! |---|---|
//! | Read, build or edit a plan | [`plan`], [`Simulator::read_plan`] |
//! | List what a model offers | [`Simulator::describe`] |
//! | Find a plan's problems | [`Simulator::validate`] |
//! | Simulate, into memory or into files | [`Simulator::simulation`], [`Simulation::stream`] |
//! | Ask the results, and hold them to the rules | [`Results`], [`Results::check`] |
//! | Compare two plans and their runs | [`diff`] |
//! | Follow edits, and try some | [`Simulator::resimulation`] |
//! | Have goals place activities | [`scheduler`] |
//! | Run a plan many times | [`sweep`] |
//! | Add a command to a mission's program | [`cli`] |
//! | Test a model | [`testing`] |

pub mod cli;
mod server;
pub mod sweep;

pub use cli::main;
#[doc(inline)]
pub use merlin_scheduler as scheduler;
use merlin_simulation::wording;
#[doc(inline)]
pub use merlin_simulation::{
    Corrections, Culprit, DataFile, Description, Error, Fault, FaultKind, FileHook, Format,
    OutputFile, Outputs, PendingDirective, PendingStart, PlanDocument, Progress, Resimulation,
    Results, ResultsFile, RunOptions, SavedState, SavedValue, Simulation, Simulator,
    SourceLocation, StartedDirective, StateContents, StateError, Streamed, Trial, Validation,
    check, diff, explain, fault_json, plan, report, results, table, testing, validate,
};
