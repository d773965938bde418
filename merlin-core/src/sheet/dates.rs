//! Dates as spreadsheets write them.

use crate::time::{Timestamp, parse_timestamp};
use crate::value::DecodeError;

/// Reads a date as [`parse_timestamp`] does, and also `2031/3/4 5:06` and `04.03.2031 05:06:07`.
///
/// `03/04/2031` is refused, since countries differ on which number is the month.
pub fn parse_date(cell: &str) -> Result<Timestamp, DecodeError> {
    parse_timestamp(cell).or_else(|error| {
        let (date, time) = cell.split_once(' ').unwrap_or((cell, "00:00"));
        let parts: Vec<&str> = date.split(['-', '/', '.']).collect();
        let is_numeric = parts.iter().all(|part| part.parse::<u16>().is_ok());
        let (year, month, day) = match parts[..] {
            [year, month, day] if is_numeric && year.len() == 4 => (year, month, day),
            [day, month, year] if is_numeric && year.len() == 4 && date.contains('.') => {
                (year, month, day)
            }
            [_, _, _] if is_numeric => {
                return Err(DecodeError::new(format!(
                    "{date:?} does not say which number is the month; write dates like \
                     `2031-03-04 05:06:07`"
                )));
            }
            _ => return Err(DecodeError::new(error.to_string())),
        };
        let padding = if time.find(':') == Some(1) { "0" } else { "" };
        parse_timestamp(&format!("{year}-{month:0>2}-{day:0>2}T{padding}{time}"))
            .map_err(|_| DecodeError::new(error.to_string()))
    })
}
