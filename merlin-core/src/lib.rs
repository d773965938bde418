//! Everything that you need to write a spacecraft mission model with Merlin.
//!
//! A *model* declares *resources*, which are values that change over time. *Activities* change the
//! resources and let time pass. *Flight rules*, also called constraints, say what must hold in every
//! plan. This model has one of each:
//!
//! ```
//! use merlin_core::prelude::*;
//!
//! struct Lander {
//!     load: Counter<f64>,
//! }
//!
//! #[mission_model]
//! impl Lander {
//!     fn new(model: &mut Builder) -> Self {
//!         Self { load: model.counter("load", 0.0) }
//!     }
//! }
//!
//! /// Warms the instruments.
//! #[activity_type]
//! struct Heat {
//!     #[parameter(default = 40.0, unit = "W")]
//!     power: f64,
//! }
//!
//! #[effect_model]
//! impl Heat {
//!     async fn run(&self, lander: &Lander) {
//!         lander.load.using(self.power, delay(1.hours())).await;
//!     }
//! }
//!
//! /// The load stays within what the bus can supply.
//! #[constraint]
//! fn bus_limit(lander: &Lander, run: &Run) -> Windows {
//!     run.real(lander.load).at_most(100.0)
//! }
//!
//! assert_eq!(Heat::default().power, 40.0);
//! ```
//!
//! To simulate plans for the model, call `merlin_runtime::main::<Lander>()` from your `main`. The
//! manual, in the repository's folder `docs`, begins with a tutorial.
//!
//! | To | Start from |
//! |---|---|
//! | Declare state, and derive values from it | [`resources`] |
//! | Wait, and start other activities | [`actions`] |
//! | Write flight rules, and query results | [`constraints`] |
//! | Use your own types as parameters or states | [`value`] |
//! | Read passes or forecasts from files | [`data`] |
//! | Count time in sols, or since launch | [`clock`] |
//! | Write a cell or a condition of your own | [`protocol`] |

// Generated code names this crate by its absolute path, here as elsewhere.
extern crate self as merlin_core;

pub mod actions;
pub mod activity;
mod builder;
mod building;
pub mod clock;
pub mod constraints;
mod context;
pub mod data;
mod macros;
mod mission;
pub mod model;
pub mod node;
pub mod parameters;
pub mod protocol;
pub mod random;
pub mod resources;
mod scope;
pub mod sheet;
pub mod time;
pub mod value;

pub use builder::Builder;
pub use macros::*;

/// What nearly every model needs: `use merlin_core::prelude::*;`.
pub mod prelude {
    pub use crate::Builder;
    pub use crate::actions::{
        ActivityActions, call, call_task, clock, date, defer, defer_task, delay, delay_until, join,
        now, race, repeat, spawn, spawn_task, timeout, until, wait_until,
    };
    pub use crate::constraints::{Run, Verdict, Violation, Windows};
    pub use crate::data::Events;
    pub use crate::macros::*;
    pub use crate::protocol::Condition;
    pub use crate::random;
    pub use crate::resources::{
        Accumulator, Bin, Counter, Discrete, Family, Inputs, Integral, IntoDiscrete, IntoReal, Log,
        Outlet, Pool, Queue, Real, Register, Stopwatch, variants, wait_at_most,
    };
    pub use crate::time::{Duration, TimeUnits, Timestamp};
}

#[doc(hidden)]
pub mod __private;
