//! A time as `--until` and `--at` take it.

use std::str::FromStr;

use merlin_core::time::{Duration, Timestamp, parse_timestamp};

#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    Date(Timestamp),
    /// From the start of the simulated window.
    Offset(Duration),
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (parse_timestamp(text), text.parse()) {
            (Ok(date), _) => Ok(Self::Date(date)),
            (_, Ok(offset)) => Ok(Self::Offset(offset)),
            (Err(as_date), Err(as_offset)) => Err(format!("{as_date}; and {as_offset}")),
        }
    }
}
