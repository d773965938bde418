//! Simulated time.
//!
//! A [`Duration`] is a whole number of microseconds. It is both a length of time and, counted from
//! the start of the plan, an instant. A [`Timestamp`] is a date in UTC without leap seconds.

mod duration;
mod text;
mod timestamp;

pub use duration::{Duration, TimeUnits};
pub use jiff::Timestamp;
pub use text::ParseTimeError;
pub use timestamp::parse_timestamp;
