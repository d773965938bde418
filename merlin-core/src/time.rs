//! Simulated time.
//!
//! A [`Duration`] is a whole number of microseconds. It is both a length of time and, counted from
//! the start of the plan, an instant. A [`Timestamp`] is a date in UTC without leap seconds.

mod duration;

pub use duration::{Duration, TimeUnits};
pub use jiff::Timestamp;
