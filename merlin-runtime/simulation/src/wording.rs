//! Values, counts and names as people read them, in messages, answers and the report.

use merlin_core::clock::MissionClock;
use merlin_core::constraints::Reading;
use merlin_core::protocol::weigh;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::did_you_mean;
pub use merlin_core::value::printable;
use merlin_core::value::{Schema, Shape, Value};

/// Enough digits for any number that a person typed, and too few to show rounding errors.
const DIGITS: usize = 12;

/// A longer cell overflows its column, so that it does not push all the other rows apart.
const WIDEST_COLUMN: usize = 50;

/// A number with at most this many significant digits.
pub fn number(value: f64, digits: usize) -> String {
    let rounded = if value.fract() == 0.0 {
        value + 0.0
    } else {
        format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
    };
    let plain = rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs());
    if plain { rounded.to_string() } else { format!("{rounded:e}") }
}

/// A date on the mission's clock, or else in UTC.
pub fn date(date: Timestamp, clock: Option<&MissionClock>) -> String {
    clock.map_or_else(|| date.to_string(), |clock| clock.format(date))
}

pub(crate) fn with_unit(text: String, unit: Option<&str>) -> String {
    match unit {
        Some(unit) => format!("{text} {unit}"),
        None => text,
    }
}

/// A value with its units, its durations as times and its text unquoted.
pub fn value(value: &Value, schema: Option<&Schema>) -> String {
    let shape = schema.map(|schema| &schema.shape);
    let text = match (value, shape) {
        (Value::Null, _) => return "none".into(),
        (&Value::Int(micros), Some(Shape::Duration)) => {
            format!("{:#}", Duration::from_micros(micros as i64))
        }
        (Value::Real(real), _) => number(*real, DIGITS),
        (Value::String(text), _) => text.clone(),
        (Value::List(items), _) => {
            let item = if let Some(Shape::Series(item)) = shape { Some(&**item) } else { None };
            let items: Vec<_> = items.iter().map(|each| self::value(each, item)).collect();
            format!("[{}]", items.join(", "))
        }
        (Value::Struct(fields), _) => {
            let field = |(name, field): &(String, Value)| {
                format!("{name}: {}", self::value(field, field_schema(schema, name)))
            };
            let fields: Vec<_> = fields.iter().map(field).collect();
            format!("{{{}}}", fields.join(", "))
        }
        (Value::Bool(_) | Value::Int(_), _) => value.to_string(),
    };
    with_unit(text, schema.and_then(|schema| schema.unit.as_deref()))
}

/// The names and values of a struct's fields, with those of an inner struct indented under its name.
/// Any other value is one field called "value".
pub(crate) fn fields(whole: Value, schema: Option<&Schema>) -> Vec<(String, String)> {
    let Value::Struct(parts) = whole else { return vec![("value".into(), value(&whole, schema))] };
    let mut rows = Vec::with_capacity(parts.len());
    for (name, part) in parts {
        let schema = field_schema(schema, &name);
        if matches!(&part, Value::Struct(inner) if !inner.is_empty()) {
            rows.push((name, String::new()));
            rows.extend(
                fields(part, schema).into_iter().map(|(name, text)| (format!("   {name}"), text)),
            );
        } else {
            rows.push((name, value(&part, schema)));
        }
    }
    rows
}

pub(crate) fn field_schema<'a>(whole: Option<&'a Schema>, name: &str) -> Option<&'a Schema> {
    let Shape::Struct(fields) = &whole?.shape else { return None };
    fields.iter().find(|(each, _)| each == name).map(|(_, schema)| schema)
}

/// "1 violation", or "12,000 violations".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// A count with its thousands set apart.
pub fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// "power/charge is 21.3 Wh (limit 30 Wh)".
pub fn reading(reading: &Reading) -> String {
    let Reading { quantity, value: seen, limit, unit, .. } = reading;
    let text = |shown: &Value, digits| {
        let text =
            if let Value::Real(real) = shown { number(*real, digits) } else { value(shown, None) };
        with_unit(text, unit.as_deref())
    };
    let Some(limit) = limit else { return format!("{quantity} is {}", text(seen, 6)) };
    // A near miss gets the digits that tell it from its limit.
    let digits =
        [6, DIGITS].into_iter().find(|&few| text(seen, few) != text(limit, few)).unwrap_or(17);
    format!("{quantity} is {} (limit {})", text(seen, digits), text(limit, digits))
}

/// "unknown resource `chrage`; did you mean `charge`?" A name that lacks the start of its path is close too.
pub fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let near = known.clone().find(|known| known.rsplit(['/', '.']).next() == Some(name));
    let hint = near.or_else(|| did_you_mean(name, known));
    let hint = hint.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("unknown {kind} `{}`{hint}", name.escape_debug())
}

/// The side of its column at which a cell stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For numbers.
    Right,
}

/// A line for each row, with the cells in columns.
pub fn columns<const N: usize>(
    rows: &[[String; N]],
    aligns: [Align; N],
) -> impl Iterator<Item = String> {
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    });
    rows.iter().map(move |row| {
        let mut line = String::new();
        for ((cell, width), align) in row.iter().zip(widths).zip(aligns) {
            line += &match align {
                Align::Left => format!("{cell:width$}  "),
                Align::Right => format!("{cell:>width$}  "),
            };
        }
        line.trim_end().into()
    })
}

/// What is not recorded may hold a number that JSON cannot, and then goes as text.
pub(crate) fn plain(value: &Value) -> Value {
    if weigh(value).is_ok() { value.clone() } else { Value::String(value.to_string()) }
}
