//! Adds activities to a plan to meet goals, and simulates each placement to check it.
//!
//! The new plan runs without a fault, and is no worse than the given plan by any of the mission's
//! constraints. Depend on `merlin-runtime`, which re-exports this crate as `scheduler`.
//!
//! [`Goals`] holds a goals file. The goal below asks for an image each hour, but the camera has room
//! for only 20. The [`Schedule`] names the constraint that blocked the rest:
//!
//! ```
//! use merlin_core::prelude::*;
//! use merlin_runtime::plan::Plan;
//! use merlin_runtime::scheduler::Goals;
//! use merlin_runtime::{RunOptions, Simulator};
//!
//! struct Camera {
//!     images: Counter<f64>,
//! }
//!
//! #[mission_model]
//! impl Camera {
//!     fn new(model: &mut Builder) -> Self {
//!         Self { images: model.counter("images", 0.0) }
//!     }
//! }
//!
//! #[activity_type]
//! struct Snap;
//!
//! #[effect_model]
//! impl Snap {
//!     fn run(&self, camera: &Camera) {
//!         camera.images.add(1.0);
//!     }
//! }
//!
//! #[constraint]
//! fn memory(camera: &Camera, run: &Run) -> Windows {
//!     run.real(camera.images).at_most(20.0)
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let goals = Goals::from_json(r#"{
//!     "version": 1,
//!     "goals": [{ "name": "hourly", "place": { "type": "Snap" }, "every": "1h" }]
//! }"#)?;
//! let plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 1.days());
//! let schedule = goals.schedule(&Simulator::new::<Camera>()?, plan, &RunOptions::default())?;
//!
//! assert_eq!(schedule.plan().directives.len(), 20);
//! assert_eq!(schedule.goals()[0].unmet[0].attempts[0].obstacle.name, "memory");
//! # Ok(())
//! # }
//! ```
//!
//! When a goals file cannot say what you want, write a [`goal`](macro@goal) function in Rust.

mod bench;
mod brief;
mod condition;
mod draft;
mod file;
mod goal;
mod goals;
mod needs;
mod obstacle;
mod pattern;
mod registration;
mod renumbering;
mod schedule;
mod solver;
mod stamp;
mod standing;
mod stretch;
mod template;
mod unmet;
mod when;

pub use draft::{Draft, Mark};
pub use goal::Goal;
pub use goals::Goals;
/// Makes a function into a goal, which a goals file calls by its name.
///
/// It takes the plan as a [`Draft`], and may take its parameters as a `#[configuration]` struct. It
/// returns a [`GoalOutcome`], and its doc comment is shown by `describe`. What it placed before is
/// taken out before each call, and its edits count only if the plan is then no worse.
///
/// ```
/// use merlin_core::prelude::*;
/// use merlin_runtime::scheduler::{Draft, Obstacle, goal};
/// # struct Mission;
/// # #[mission_model]
/// # impl Mission { fn new(_: &mut Builder) -> Self { Self } }
/// # #[activity_type(no_effects_on = Mission)]
/// # struct Report;
///
/// /// Sends a report an hour before the plan ends.
/// #[goal]
/// fn last_report(plan: &mut Draft<Mission>) -> Result<(), Obstacle> {
///     plan.add(*plan.window().end() - 1.hours(), &Report)?;
///     Ok(())
/// }
/// # fn main() {}
/// ```
pub use merlin_macros::goal;
pub use obstacle::{Attempt, Obstacle, ObstacleKind};
pub use registration::{GoalFunction, GoalOutcome};
pub use schedule::{GoalReport, RequestReport, Schedule};
pub use unmet::Unmet;

#[doc(hidden)]
pub mod __private {
    pub use inventory;
}
