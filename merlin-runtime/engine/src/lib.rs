//! Runs a mission model's tasks, instant by instant. It knows no file format.
//!
//! This crate serves `merlin-runtime`, which is the one to depend on. Its interface may change with
//! any release.
//!
//! An [`Engine`] builds a model and starts the activities of a [`Schedule`]. What it records leaves
//! as a [`stream`] of batches. A [`Snapshot`] is the whole state between two instants, to which the
//! engine can go back.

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
