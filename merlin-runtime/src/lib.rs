//! Simulates, checks and schedules plans for a mission model that is written with [`merlin_core`].
//!
//! # A mission's program
//!
//! Most missions need only [`main`]. It turns a model into a program with commands such as
//! `simulate`, `check`, `schedule` and `edit`. This model is a camera with room for two images:
//!
//! ```no_run
//! use merlin_core::prelude::*;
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
//! #[constraint]
//! fn memory(camera: &Camera, run: &Run) -> Windows {
//!     run.discrete(camera.images).matches(|images| *images <= 2)
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     merlin_runtime::main::<Camera>()
//! }
//! ```
//!
//! # Simulating and checking a plan
//!
//! Your own code can do whatever those commands do. A [`Simulator`] stands for one model. Give it a
//! [`Plan`](plan::Plan) and [`RunOptions`], and the run gives [`Results`]. Here the third image
//! violates the constraint:
//!
//! ```
//! use merlin_runtime::{RunOptions, Simulator, plan::Plan};
//! # use merlin_core::prelude::*;
//! # struct Camera {
//! #     images: Counter<u32>,
//! # }
//! # #[mission_model]
//! # impl Camera {
//! #     fn new(model: &mut Builder) -> Self {
//! #         Self { images: model.counter("images", 0) }
//! #     }
//! # }
//! # #[activity_type]
//! # struct Snap;
//! # #[effect_model]
//! # impl Snap {
//! #     fn run(&self, camera: &Camera) {
//! #         camera.images.add(1);
//! #     }
//! # }
//! # #[constraint]
//! # fn memory(camera: &Camera, run: &Run) -> Windows {
//! #     run.discrete(camera.images).matches(|images| *images <= 2)
//! # }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (simulator, options) = (Simulator::new::<Camera>()?, RunOptions::default());
//! let mut plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 1.days());
//! for hour in [2, 4, 6] {
//!     plan.add(hour.hours(), Snap);
//! }
//!
//! let results = simulator.simulation(plan, &options)?.run()?;
//! assert_eq!(results.value("images", 5.hours()), Ok(2));
//! assert!(!results.check().passed());
//! # Ok(())
//! # }
//! ```
//!
//! # Editing a plan
//!
//! A [`Resimulation`] keeps its results up to date as you edit its plan. It runs again only from
//! shortly before the first change.
//!
//! ```
//! # use merlin_core::prelude::*;
//! # use merlin_runtime::{RunOptions, Simulator, plan::Plan};
//! # struct Camera {
//! #     images: Counter<u32>,
//! # }
//! # #[mission_model]
//! # impl Camera {
//! #     fn new(model: &mut Builder) -> Self {
//! #         Self { images: model.counter("images", 0) }
//! #     }
//! # }
//! # #[activity_type]
//! # struct Snap;
//! # #[effect_model]
//! # impl Snap {
//! #     fn run(&self, camera: &Camera) {
//! #         camera.images.add(1);
//! #     }
//! # }
//! # #[constraint]
//! # fn memory(camera: &Camera, run: &Run) -> Windows {
//! #     run.discrete(camera.images).matches(|images| *images <= 2)
//! # }
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (simulator, options) = (Simulator::new::<Camera>()?, RunOptions::default());
//! # let mut plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 1.days());
//! let snap = plan.add(2.hours(), Snap).id();
//! let mut session = simulator.resimulation(plan, &options)?;
//! assert_eq!(session.results()?.value("images", 3.hours()), Ok(1));
//!
//! session.change(snap, |snap| snap.offset = 20.hours())?;
//! assert_eq!(session.results()?.value("images", 3.hours()), Ok(0));
//! # Ok(())
//! # }
//! ```
//!
//! # Scheduling
//!
//! The [`scheduler`] adds the activities that goals ask for, as far as the constraints allow. This
//! goal asks for five images, and gets two:
//!
//! ```
//! use merlin_runtime::scheduler::Goals;
//! # use merlin_core::prelude::*;
//! # use merlin_runtime::{RunOptions, Simulator, plan::Plan};
//! # struct Camera {
//! #     images: Counter<u32>,
//! # }
//! # #[mission_model]
//! # impl Camera {
//! #     fn new(model: &mut Builder) -> Self {
//! #         Self { images: model.counter("images", 0) }
//! #     }
//! # }
//! # #[activity_type]
//! # struct Snap;
//! # #[effect_model]
//! # impl Snap {
//! #     fn run(&self, camera: &Camera) {
//! #         camera.images.add(1);
//! #     }
//! # }
//! # #[constraint]
//! # fn memory(camera: &Camera, run: &Run) -> Windows {
//! #     run.discrete(camera.images).matches(|images| *images <= 2)
//! # }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (simulator, options) = (Simulator::new::<Camera>()?, RunOptions::default());
//! # let plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 1.days());
//! let goals = Goals::from_json(r#"{
//!     "version": 1,
//!     "goals": [{ "name": "images", "place": "Snap", "count": 5 }]
//! }"#)?;
//! let schedule = goals.schedule(&simulator, plan, &options)?;
//! assert_eq!(schedule.plan().directives.len(), 2);
//! # Ok(())
//! # }
//! ```
//!
//! # Where to look
//!
//! | To | Start from |
//! |---|---|
//! | Read, build or edit a plan | [`plan`], [`Simulator::read_plan`] |
//! | List what a model offers | [`Simulator::describe`] |
//! | Find a plan's problems | [`Simulator::validate`] |
//! | Simulate, into memory or into files | [`Simulator::simulation`], [`Simulation::stream`] |
//! | Query the results, and check the constraints | [`Results`], [`Results::check`] |
//! | Compare two plans and their runs | [`diff`] |
//! | Simulate again after each edit | [`Simulator::resimulation`] |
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
    SourceLocation, StartedActivity, StateContents, StateError, Streamed, Trial, Validation, check,
    diff, explain, fault_json, plan, report, results, table, testing, validate,
};
