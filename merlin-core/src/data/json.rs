//! Parts of a JSON file that know their lines.

use std::cell::Cell;
use std::fmt::Display;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::DataError;

/// The text of a file. Lines are counted on from the last one asked for, so asking in order is linear.
pub(super) struct Json<'a> {
    text: &'a str,
    /// An offset, and its line.
    known: Cell<(usize, usize)>,
}

impl<'a> Json<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, known: Cell::new((0, 1)) }
    }

    pub(super) fn whole<T: Deserialize<'a>>(&self) -> Result<T, DataError> {
        serde_json::from_str(self.text).map_err(|error| located(1, &error))
    }

    pub(super) fn part<T: Deserialize<'a>>(&self, part: &'a RawValue) -> Result<T, DataError> {
        serde_json::from_str(part.get()).map_err(|error| located(self.line(part), &error))
    }

    pub(super) fn error(&self, part: &RawValue, message: impl Display) -> DataError {
        DataError::at_line(self.line(part), message)
    }

    /// The line on which a part of this text starts.
    pub(super) fn line(&self, part: &RawValue) -> usize {
        let offset = part.get().as_ptr().addr() - self.text.as_ptr().addr();
        let (from, line) =
            Some(self.known.get()).filter(|known| known.0 <= offset).unwrap_or((0, 1));
        let line = line + self.text[from..offset].bytes().filter(|&byte| byte == b'\n').count();
        self.known.set((offset, line));
        line
    }
}

/// serde_json counts lines from the start of the part that it was given, and puts them in its message.
fn located(first_line: usize, error: &serde_json::Error) -> DataError {
    let (message, place) =
        (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    let line = first_line + error.line().saturating_sub(1);
    let kind = if error.is_data() { "" } else { "it is not JSON: " };
    DataError::at_line(line, format!("{kind}{}", message.strip_suffix(&place).unwrap_or(&message)))
}
