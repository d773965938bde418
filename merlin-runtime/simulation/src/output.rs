//! Writes streams of results as files.

mod aerie;
mod causal;
mod dates;
mod fault_report;
mod json;
mod open_spans;
mod parcel;
mod plandev;
mod results_file;
mod segments;
mod sink;
mod spool;
mod steps;
mod summary;
mod tables;

pub use fault_report::fault_json;
pub(crate) use parcel::Parcel;
pub use results_file::{Format, ResultsFile};
pub(crate) use sink::Sink;
pub(crate) use summary::Summary;
