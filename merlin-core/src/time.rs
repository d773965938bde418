//! Simulated time.
//!
//! A [`Duration`] is a whole number of microseconds. It is both a length of time and, counted from
//! the start of the simulation, an instant. A [`Timestamp`], which is jiff 0.2's, is
//! a date in UTC without leap seconds. Adding a duration to a date gives a date, and
//! [`Duration::between`] gives the time from one date to another.

mod duration;
mod search;
mod text;
mod timestamp;

pub use duration::{Duration, TimeUnits};
pub use jiff::Timestamp;
pub(crate) use search::first_true;
pub use text::ParseTimeError;
pub(crate) use timestamp::parse_exact_timestamp;
pub use timestamp::parse_timestamp;
