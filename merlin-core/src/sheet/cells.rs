//! What the text of a cell means.

use super::{Rows, same_name};
use crate::value::{DecodeError, Shape, Value};

/// The decimal marks of those numbers in a sheet that can be read in only one way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DecimalMarks {
    point: bool,
    comma: bool,
}

impl DecimalMarks {
    pub(super) fn used_in(mut rows: Rows<'_>) -> Self {
        let mut marks = Self::default();
        while let Some(row) = rows.next_row() {
            for cell in row.iter().flat_map(|row| row.cells()) {
                if !may_be_thousands(cell) && cell.replace(',', ".").parse::<f64>().is_ok() {
                    marks.point |= cell.contains('.');
                    marks.comma |= cell.contains(',');
                }
            }
        }
        marks
    }

    /// If no number shows a mark, both are possible.
    pub(super) fn or_in_doubt(self) -> Self {
        if self.point || self.comma { self } else { Self { point: true, comma: true } }
    }
}

pub(super) fn value(
    cell: &str,
    shape: &Shape,
    separator: u8,
    marks: &dyn Fn() -> DecimalMarks,
) -> Result<Value, DecodeError> {
    let text = || Value::String(cell.to_owned());
    match shape {
        _ if cell.is_empty() => Ok(Value::Null),
        Shape::Real | Shape::Int => {
            if may_be_thousands(cell) && !has_decimal_mark(cell, separator, marks) {
                return Err(DecodeError::new(format!(
                    "the mark in {cell:?} could set off decimals or thousands; write `{}` or `{cell}0`",
                    cell.replace([',', '.'], "")
                )));
            }
            number(cell).ok_or_else(|| {
                DecodeError::expected("a number, with no unit or separator of thousands", &text())
            })
        }
        Shape::Boolean => {
            let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
            let is_true = among(["true", "yes", "1"]);
            Ok(if is_true || among(["false", "no", "0"]) { Value::Bool(is_true) } else { text() })
        }
        // A bare number stays text and is refused, since nobody who types one means microseconds.
        Shape::Duration if cell == "0" => Ok(Value::Int(0)),
        Shape::Duration if separator == b';' && !cell.contains(", ") => {
            Ok(Value::String(cell.replace(',', ".")))
        }
        Shape::Variant(names) if !names.iter().any(|name| name == cell) => {
            let mut alike = names.iter().filter(|name| same_name(name, cell));
            Ok(match (alike.next(), alike.next()) {
                (Some(name), None) => Value::String(name.clone()),
                _ => text(),
            })
        }
        Shape::Series(_) | Shape::Struct(_) if cell.starts_with(['[', '{']) => {
            serde_json::from_str(cell)
                .map_err(|error| DecodeError::new(format!("the cell is not JSON: {error}")))
        }
        _ => Ok(text()),
    }
}

fn number(cell: &str) -> Option<Value> {
    if let Ok(whole) = cell.parse() {
        return Some(Value::Int(whole));
    }
    let real = cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse());
    real.ok().filter(|real: &f64| real.is_finite()).map(Value::Real)
}

/// Whether the text is like `1,234` or `12.345`, which each half of the world reads in its own way.
fn may_be_thousands(cell: &str) -> bool {
    match cell.trim_start_matches(['-', '−', '+']).as_bytes() {
        [b'1'..=b'9', more @ .., b',' | b'.', a, b, c] => {
            more.len() <= 2 && more.iter().chain([a, b, c]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Whether the mark in such a number is the sheet's decimal mark. Spreadsheets separate with
/// semicolons where that is a comma.
fn has_decimal_mark(cell: &str, separator: u8, marks: &dyn Fn() -> DecimalMarks) -> bool {
    let is_comma = cell.contains(',');
    if !is_comma && separator == b',' {
        return true;
    }
    let DecimalMarks { point, comma } = marks();
    if point == comma { !point && is_comma == (separator == b';') } else { is_comma == comma }
}
