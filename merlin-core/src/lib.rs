//! All that a mission model is written against.

pub mod actions;
pub mod activity;
mod builder;
pub mod constraints;
mod context;
pub mod model;
pub mod node;
pub mod parameters;
pub mod protocol;
pub mod time;
pub mod value;

pub use builder::Builder;

/// What nearly every model needs: `use merlin_core::prelude::*;`.
pub mod prelude {
    pub use crate::Builder;
    pub use crate::actions::{
        ActivityActions, call, call_task, date, defer, defer_task, delay, delay_until, now, repeat,
        spawn, spawn_task, wait_until,
    };
    pub use crate::protocol::Condition;
    pub use crate::time::{Duration, TimeUnits, Timestamp};
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
