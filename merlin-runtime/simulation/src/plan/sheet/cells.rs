//! Values in cells, both ways.
//!
//! A spreadsheet rewrites whatever it takes for a number, a date or a formula. A cell that holds a
//! JSON string, quotation marks and all, is none of those, so such text is written that way.

use std::borrow::Cow;
use std::fmt::Write;

use merlin_core::sheet::Sheet;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Schema, Shape, Value, ValueMapper};

use crate::plan::Tag;
use crate::plan::fields::tag;

/// Excel shows a number in this many characters, and saves only what it shows.
const LONGEST_NUMBER: usize = 11;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub(super) const FORMULA_ERROR: &str = "the spreadsheet's formula has failed";

/// Whether it is like `#N/A`, `#REF!` or `#NAME?`, in any language.
pub(super) fn is_formula_error(cell: &str) -> bool {
    cell.strip_prefix('#').is_some_and(|code| {
        let is_code = !code.contains(|letter: char| letter.is_lowercase() || letter == ' ');
        is_code && (code.ends_with(['!', '?']) || ["N/A", "NV", "N/D"].contains(&code))
    })
}

/// The text in a cell.
pub(super) fn read_text(cell: &str) -> Cow<'_, str> {
    unquoted(cell).map_or(Cow::Borrowed(cell), Cow::Owned)
}

fn unquoted(cell: &str) -> Option<String> {
    cell.starts_with('"').then(|| serde_json::from_str(cell).ok())?
}

pub(super) fn write_text(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { quoted(text).into() }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Whether spreadsheets and [`read_value`] leave it as it is.
fn is_plain(text: &str) -> bool {
    let is_word = ["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text));
    let starts_with = |month: &&str| text.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(month));
    let may_be_date = MONTHS.iter().any(starts_with) && text.contains(char::is_numeric);
    let is_tidy = !text.ends_with(char::is_whitespace) && !text.contains(char::is_control);
    if text.starts_with(char::is_alphabetic) {
        is_tidy && !is_word && !may_be_date
    } else {
        text.starts_with(char::is_numeric)
            && text.ends_with('Z')
            && text.parse::<Timestamp>().is_ok()
    }
}

/// What a cell that is not empty means. Where the type is not known, its looks decide.
pub(super) fn read_value(
    sheet: &Sheet<'_>,
    cell: &str,
    schema: Option<&Schema>,
) -> Result<Value, String> {
    let typed =
        |text: &str, schema: &Schema| sheet.value(text, schema).map_err(|it| it.to_string());
    let Some(schema) = schema.filter(|it| !matches!(it.shape, Shape::Struct(_) | Shape::Series(_)))
    else {
        return match cell {
            _ if cell.starts_with(['[', '{']) => read_json(cell),
            _ if is_numeral(cell) => typed(cell, &f64::schema()),
            _ if cell.eq_ignore_ascii_case("true") => Ok(Value::Bool(true)),
            _ if cell.eq_ignore_ascii_case("false") => Ok(Value::Bool(false)),
            "null" => Ok(Value::Null),
            _ => Ok(Value::String(read_text(cell).into())),
        };
    };
    match (&schema.shape, unquoted(cell)) {
        _ if cell == "null" => Ok(Value::Null),
        (Shape::Duration, _) => read_duration(sheet, cell).map(|duration| Value::of(&duration)),
        (Shape::Real | Shape::Int, Some(text)) if is_numeral(&text) => read_json(&text),
        (_, Some(text)) => Ok(Value::String(text)),
        (_, None) => typed(cell, schema),
    }
}

fn is_numeral(text: &str) -> bool {
    text.ends_with(|last: char| last.is_ascii_digit())
        && text.replace(',', ".").parse::<f64>().is_ok()
}

pub(super) fn read_json(cell: &str) -> Result<Value, String> {
    serde_json::from_str(cell).map_err(|error| format!("the cell is not JSON: {error}"))
}

/// The cell that [`read_value`] reads as this value.
pub(super) fn write_value(value: &Value, schema: Option<&Schema>) -> serde_json::Result<String> {
    Ok(match (value, schema.map(|schema| &schema.shape)) {
        (Value::String(text), Some(Shape::Duration)) if let Ok(duration) = text.parse() => {
            write_duration(duration)
        }
        (Value::String(text), _) => write_text(text).into(),
        // Excel would translate `true` into its user's language.
        (Value::Bool(truth), Some(Shape::Boolean)) => if *truth { "yes" } else { "no" }.into(),
        (_, Some(Shape::Duration)) if let Ok(duration) = Duration::decode(value) => {
            write_duration(duration)
        }
        (Value::Int(_) | Value::Real(_), Some(Shape::Int | Shape::Real)) => {
            guarded_number(serde_json::to_string(value)?)
        }
        _ => serde_json::to_string(value)?,
    })
}

pub(super) fn guarded_number(digits: String) -> String {
    if digits.len() > LONGEST_NUMBER || digits.contains('e') {
        quoted(&digits)
    } else if digits.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) {
        // Where the decimal mark is a comma, a spreadsheet would read `135.623` as 135623.
        digits + "0"
    } else {
        digits
    }
}

pub(super) fn read_duration(sheet: &Sheet<'_>, cell: &str) -> Result<Duration, String> {
    let text = read_text(cell);
    if let Ok(duration) = text.parse() {
        return Ok(duration);
    }
    let value = sheet.value(&text, &Duration::schema());
    value.and_then(|value| Duration::decode(&value)).map_err(|error| error.to_string())
}

/// With units, since a spreadsheet would take `01:30:00` for a time of day.
pub(in crate::plan) fn write_duration(duration: Duration) -> String {
    const UNITS: [(u64, &str); 6] = [
        (86_400_000_000, "d"),
        (3_600_000_000, "h"),
        (60_000_000, "m"),
        (1_000_000, "s"),
        (1_000, "ms"),
        (1, "us"),
    ];
    let sign = if duration < Duration::ZERO { "-" } else { "" };
    let (mut rest, mut text) = (duration.as_micros().unsigned_abs(), String::new());
    for (length, unit) in UNITS {
        if rest >= length {
            _ = write!(text, " {sign}{}{unit}", rest / length);
            rest %= length;
        }
    }
    match text.trim_start() {
        "" => "0s".into(),
        text if text.starts_with('-') => quoted(text),
        text => text.into(),
    }
}

/// Names with commas between them, or a list as a JSON plan has it.
pub(super) fn read_tags(cell: &str) -> Result<Vec<Tag>, String> {
    if !cell.starts_with('[') {
        let names = cell.split(',').map(str::trim).filter(|name| !name.is_empty());
        return Ok(names.map(|name| Tag { name: name.into(), color: None }).collect());
    }
    let Value::List(items) = read_json(cell)? else { unreachable!("it starts with a bracket") };
    items.iter().map(|item| tag(item).ok_or_else(|| format!("{item} is not a tag"))).collect()
}

pub(super) fn write_tags(tags: &[Tag]) -> String {
    if tags.iter().all(|it| it.color.is_none() && is_plain(&it.name) && !it.name.contains(',')) {
        return tags.iter().map(|tag| &*tag.name).collect::<Vec<_>>().join(", ");
    }
    let item = |Tag { name, color }: &Tag| match color {
        Some(color) => format!(r#"{{"name":{},"color":{}}}"#, quoted(name), quoted(color)),
        None => quoted(name),
    };
    format!("[{}]", tags.iter().map(item).collect::<Vec<_>>().join(","))
}
