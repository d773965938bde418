//! Data from outside the model: station passes, forecasts, tables of any kind.
//!
//! | The file holds | Declare | It gives |
//! |---|---|---|
//! | CSV rows, each at a date | [`Builder::csv_series`] | A [`Series`] |
//! | CSV rows, each with a start and an end | [`Builder::csv_events`] | [`Events`] |
//! | PlanDev's external events | [`Builder::external_events`] | [`Events`] |
//! | PlanDev's external dataset | [`Builder::external_dataset`] | A [`Dataset`] |
//! | Dated rows in a format of your own | [`Builder::load_series`] | A [`Series`] |
//! | Anything else | [`Builder::load`] | What your parser makes of it |
//!
//! Each file is an input like the plan: results, saved states and sweeps know what it held.
//!
//! # When a file changes
//!
//! `Results::data_files` lists each file with its checksum and length. That includes any `PathBuf`
//! in the configuration or in a directive's arguments. If the model does not load such a path, the
//! path counts from the working directory, and one that names no readable file is recorded as
//! absent.
//!
//! The next plan may resume with a new file of events. An action that `on_each` has already started
//! keeps the event that it was given, and no action is started for an event that began before the
//! save. The state keeps the past events that the rules need. An event that is under way at the
//! save goes on if the new file has an event with the same data under way, and otherwise ends
//! there.
//!
//! [`Builder::csv_series`]: crate::Builder::csv_series
//! [`Builder::csv_events`]: crate::Builder::csv_events
//! [`Builder::external_events`]: crate::Builder::external_events
//! [`Builder::external_dataset`]: crate::Builder::external_dataset
//! [`Builder::load_series`]: crate::Builder::load_series
//! [`Builder::load`]: crate::Builder::load

mod columns;
mod coverage;
mod csv;
mod dataset;
mod dates;
mod error;
mod events;
mod external;
mod file;
mod functions;
mod json;
mod seam;
mod series;
mod timetable;
mod titles;

pub use dataset::Dataset;
pub use error::DataError;
pub use events::Events;
pub use file::File;
pub use series::Series;
pub use timetable::Event;
