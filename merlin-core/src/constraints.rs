//! Queries on a simulation's results, and the flight rules that are written with them.
//!
//! A rule turns profiles and activities into [`Windows`], the times at which it holds. All other
//! times are [`Violation`]s. The algebra is exact: each end of an [`Interval`] is open or closed,
//! and a comparison agrees at every microsecond with what the model would have read there.
//! Where data is lacking, windows are unknown, and a rule is not checked.

mod activities;
mod bounds;
mod checker;
mod context;
mod course;
mod curve;
mod daily;
mod discrete;
mod interval;
mod needs;
mod occupancy;
mod outside;
mod pieces;
mod reach;
mod real;
pub(crate) mod registration;
mod run;
mod tally;
mod truths;
mod violation;
mod windows;

pub use activities::{Activities, Activity};
pub use checker::{Checker, Focus, Judgement};
pub use discrete::DiscreteProfile;
pub use interval::Interval;
pub use needs::{Margins, Needs};
pub use real::{Extreme, RealProfile};
pub(crate) use registration::Registration;
pub use run::Run;
pub use tally::Tally;
pub use violation::{Reading, Verdict, Violation, WithMessage};
pub use windows::Windows;
