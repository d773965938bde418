//! Dates in plans and flags, which may be given in mission time.

use std::cell::OnceCell;

use merlin_core::clock::MissionClock;
use merlin_core::sheet::parse_date;
use merlin_core::time::{Timestamp, parse_timestamp};
use merlin_core::value::Value;
use serde::Deserialize;

use super::{Problem, empty_struct};

const UNKNOWN_CLOCK: &str = "the mission's clock is not known";

/// The model's clock, if it has one, or why the configuration does not tell.
pub(crate) type FoundClock = Result<Option<MissionClock>, String>;

/// Reads dates. The clock depends on the configuration, so it is sought only once a date needs it.
pub(crate) struct Dates<'a> {
    find_clock: &'a dyn Fn() -> FoundClock,
    clock: OnceCell<FoundClock>,
}

impl<'a> Dates<'a> {
    pub(crate) fn new(find_clock: &'a dyn Fn() -> FoundClock) -> Self {
        Self { find_clock, clock: OnceCell::new() }
    }

    /// For a reader that knows no model.
    pub(crate) fn without_clock() -> Self {
        Self::new(&|| Ok(None))
    }

    /// Like [`parse`](Self::parse), with the spellings of dates that spreadsheets add.
    pub(super) fn parse_cell(&self, cell: &str) -> Result<Timestamp, String> {
        if is_mission_time(cell) {
            return self.parse(cell);
        }
        parse_date(cell).map_err(|error| error.to_string())
    }

    pub(crate) fn parse(&self, text: &str) -> Result<Timestamp, String> {
        if !is_mission_time(text) {
            return parse_timestamp(text).map_err(|error| error.to_string());
        }
        match self.clock.get_or_init(self.find_clock) {
            Ok(Some(clock)) => clock.parse(text).map_err(|error| error.to_string()),
            Ok(None) => parse_timestamp(text)
                .map_err(|error| format!("{error}; mission time needs a model with a clock")),
            Err(reason) => Err(format!("{UNKNOWN_CLOCK}: {reason}")),
        }
    }
}

/// Without the clock every mission time fails, and it is enough to say so once.
pub(crate) fn drop_repeats(problems: &mut Vec<Problem>) {
    let mut is_first = true;
    problems.retain(|it| !it.message.starts_with(UNKNOWN_CLOCK) || std::mem::take(&mut is_first));
}

/// Whether it is a word with a number after it. No date starts with a letter.
pub(super) fn is_mission_time(text: &str) -> bool {
    text.trim_start().starts_with(char::is_alphabetic) && text.contains(char::is_numeric)
}

/// A JSON plan's configuration, which may stand after the dates that depend on it.
pub(super) fn configuration_in(json: &str) -> Result<Value, String> {
    #[derive(Deserialize)]
    struct Head {
        simulation_arguments: Option<Value>,
    }

    match serde_json::from_str(json.trim_start_matches('\u{feff}')) {
        Ok(Head { simulation_arguments: Some(given @ Value::Struct(_)) }) => Ok(given),
        Ok(_) => Ok(empty_struct()),
        Err(error) => Err(format!("the file is not valid JSON: {error}")),
    }
}
