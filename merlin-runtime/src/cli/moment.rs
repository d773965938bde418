//! A time as `--start`, `--until` and `--at` take it.

use std::str::FromStr;

use merlin_core::time::{Duration, Timestamp, parse_timestamp};

use super::{CommandResult, Usage};
use crate::Simulator;
use crate::plan::Plan;

#[derive(Clone, Debug)]
pub(super) enum Moment {
    Date(Timestamp),
    /// From the start of the simulated window.
    Offset(Duration),
    /// It can be read only once the plan has given the configuration.
    MissionTime(String),
}

impl Moment {
    /// Reads a date or a mission time, but no offset.
    pub(super) fn absolute(text: &str) -> Result<Self, String> {
        match parse_timestamp(text) {
            Ok(date) => Ok(Self::Date(date)),
            Err(_) if text.starts_with(char::is_alphabetic) && text.contains(char::is_numeric) => {
                Ok(Self::MissionTime(text.into()))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// How long after the start of the plan's window it is.
    pub(super) fn offset(&self, simulator: &Simulator, plan: &Plan) -> CommandResult<Duration> {
        let date = match self {
            Self::Offset(offset) => return Ok(*offset),
            Self::Date(date) => *date,
            Self::MissionTime(text) => {
                let no_clock = || Usage(format!("{text:?} is no date, and the model has no clock"));
                let clock = simulator.clock(plan)?.ok_or_else(no_clock)?;
                clock.parse(text).map_err(|error| Usage(error.to_string()))?
            }
        };
        Ok(Duration::between(plan.window().start, date))
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self::Offset).or_else(|as_offset| {
            Self::absolute(text).map_err(|as_date| format!("{as_date}; and {as_offset}"))
        })
    }
}
