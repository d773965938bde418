//! The dates in a sheet, which may be on the mission's clock.

use std::sync::Arc;

use super::{DataError, File};
use crate::builder;
use crate::clock::MissionClock;
use crate::sheet::parse_date;
use crate::time::Timestamp;

/// How to read the dates of one file.
pub(super) enum Dates {
    Calendar,
    /// The mission has a clock, but the file may not need it.
    CalendarIfEnough,
    Mission(MissionClock),
}

impl Dates {
    /// Reads a file. A clock may differ from run to run, so a file that needs it is read for each.
    pub(super) fn read<T: Send + Sync + 'static>(
        file: &File,
        read: impl Fn(&File, &Self) -> Result<T, DataError> + Copy + 'static,
    ) -> Result<Arc<T>, DataError> {
        let Some(clock) = builder::with(|building| building.parts.clock.clone()) else {
            return file.parsed("", move |file| read(file, &Self::Calendar));
        };
        file.parsed("", move |file| read(file, &Self::CalendarIfEnough)).or_else(|_| {
            let parsed = read(file, &Self::Mission(clock));
            parsed.map(Arc::new).map_err(|error| error.in_file(file.label()))
        })
    }

    /// Whether to stop at the first problem, since the file will then be read again.
    pub(super) fn is_trial(&self) -> bool {
        matches!(self, Self::CalendarIfEnough)
    }

    pub(super) fn parse(&self, cell: &str) -> Result<Timestamp, String> {
        match self {
            Self::Mission(clock) if cell.starts_with(char::is_alphabetic) => {
                clock.parse(cell).map_err(|error| error.to_string())
            }
            _ => parse_date(cell).map_err(|error| error.to_string()),
        }
    }
}
