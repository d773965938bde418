//! All that a mission model is written against.

// Generated code names this crate by its absolute path, here as elsewhere.
extern crate self as merlin_core;

pub mod actions;
pub mod activity;
mod builder;
mod building;
pub mod constraints;
mod context;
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
        ActivityActions, call, call_task, date, defer, defer_task, delay, delay_until, now, repeat,
        spawn, spawn_task, wait_until,
    };
    pub use crate::constraints::{Run, Verdict, Violation, Windows};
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
