//! Flight rules: what must hold of a simulation's results.
//!
//! A rule turns profiles and activities into [`Windows`], the times at which it holds. All other
//! times are [`Violation`]s. The algebra is exact: each end of an [`Interval`] is open or closed,
//! and a comparison agrees at every microsecond with what the model would have read there.

mod activities;
pub(crate) mod checker;
mod curve;
mod discrete;
mod interval;
mod occupancy;
mod past;
mod pieces;
mod real;
mod run;
mod tally;
mod violation;
mod windows;

pub use activities::{Activities, Activity};
pub(crate) use checker::Registration;
pub use discrete::DiscreteProfile;
pub use interval::Interval;
pub use real::RealProfile;
pub use run::Run;
pub use tally::Tally;
pub use violation::{Reading, Verdict, Violation};
pub use windows::Windows;
