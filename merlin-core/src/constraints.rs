//! Queries on a simulation's results, and the flight rules that are written with them.
//!
//! A rule turns profiles and activities into [`Windows`], the times at which it holds. All other
//! times are [`Violation`]s. The algebra is exact: each end of an [`Interval`] is open or closed,
//! and a comparison agrees at every microsecond with what the model would have read there.
//! Where data is lacking, windows are unknown, and a rule is not checked.
//!
//! # Edge cases
//!
//! - From 0 at 3 per second, `at_least(1.0)` begins at 333,334 µs. At 1 per second,
//!   `at_least(10.0)` includes the instant 10 s, and `above(10.0)` opens just after it.
//! - A curved resource is checked on the curve itself, whatever its tolerance. Where a curve grazes
//!   a limit so closely that rounding makes its reads flicker across it, the comparison changes at
//!   one of those flickers.
//! - A profile has its new value at the instant of a change. It does not hold a value that was set
//!   and replaced within one instant.
//! - An activity runs from its start up to but not including its end. An activity that takes no
//!   time has its one instant, and an unfinished one lasts to the end of the run.
//! - Nothing is true outside the simulated window. A window that is cut by the start, by the end or
//!   by `during` has only its visible length.
//! - A resource that is recorded under several names goes by the first.
//! - Tallies are exact, so a total that just reaches its limit passes.
//!
//! # Unknown time
//!
//! False and unknown is false, and true or unknown is true. Anything else that depends on unknown
//! time is unknown too, whether through arithmetic, `shift`, `longer_than` or a tally. A rule's
//! violations at other times are still listed. A rule is also not checked if it takes a plain
//! answer from unknown time, with `at`, `contains`, `iter`, `total`, `min`, `max` or `integral`.
//!
//! To ask nothing of some time on purpose, use `during`. It excuses only the value on which it is
//! called:
//!
//! | Rule | Outside `x` |
//! |---|---|
//! | `(a & b).during(x)` | Nothing is asked |
//! | `a & b.during(x)` | `a` must still hold |
//! | `a \| b.during(x)`, `a.implies(b.during(x))`, `a.during(x).implies(b)` | Nothing is asked, since the excused side could settle the answer |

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
