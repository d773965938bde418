//! The macros of `merlin-actors`.

mod flows;
mod script;
mod signal;

pub(crate) use script::expand as script;
pub(crate) use signal::expand as signal;
