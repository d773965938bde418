//! Runs a mission model's tasks, instant by instant. The engine knows no file format.
//!
//! Depend on `merlin-runtime` instead. This crate serves that one, and its interface may change with
//! any release.
//!
//! An [`Engine`] builds a model, and starts the activities in a [`Schedule`]. It hands over its
//! results as a [`stream`]. A [`Snapshot`] holds the whole state between two instants, and the engine
//! can go back to one. This example runs a model whose background task sets a flag after an hour:
//!
//! ```
//! use merlin_core::prelude::*;
//! use merlin_core::protocol::{DataFiles, MerlinPlugin};
//! use merlin_engine::{Engine, Schedule, Settings};
//!
//! struct Probe;
//!
//! #[mission_model]
//! impl Probe {
//!     fn new(model: &mut Builder) -> Self {
//!         let awake = model.register("awake", false);
//!         model.daemon("alarm", async move |_: &Self| {
//!             delay(1.hours()).await;
//!             awake.set(true);
//!         });
//!         Self
//!     }
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (start, end) = ("2031-03-04T00:00:00Z".parse()?, 1.days());
//! let settings = Settings { start, from: Duration::ZERO, horizon: end, seed: 0, events: false };
//! let model = Probe::model_types()?.remove(0).into();
//! let mut engine = Engine::new(model, &(), Schedule::default(), settings, &DataFiles::default())?;
//!
//! while engine.advance(end)? {}
//! let (batch, outcome) = engine.finish(end);
//! outcome?;
//! let (changed_at, _) = batch.chunks[0].segments.segment(1);
//! assert_eq!(changed_at, 1.hours());
//! # Ok(())
//! # }
//! ```

#![expect(missing_debug_implementations, reason = "most types hold a model's opaque values")]

mod engine;
mod fault;
mod ids;
pub mod panics;
mod schedule;
pub mod stream;

pub use engine::*;
pub use fault::{Culprit, Fault, FaultKind, SourceLocation};
pub use ids::{DaemonId, EntryId, GroupId, NodeIndex, TaskId};
pub use schedule::{Entry, Schedule, Start};
