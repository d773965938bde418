//! All that a mission model is written against.

pub mod activity;
pub mod model;
pub mod parameters;
pub mod time;
pub mod value;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
