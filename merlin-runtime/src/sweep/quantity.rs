//! How the values of a spec, a plan and a table stand for one another.

use merlin_core::time::Duration;
use merlin_core::value::{Schema, Shape, Value};

use crate::table::ColumnType;
use crate::wording;

/// The sort of value that an input or a metric has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Real,
    Int,
    /// Held as whole microseconds.
    Duration,
    Bool,
    Other,
}

impl Kind {
    pub(super) fn of(schema: Option<&Schema>) -> Self {
        match schema.map(|schema| &schema.shape) {
            Some(Shape::Real) => Self::Real,
            Some(Shape::Int) => Self::Int,
            Some(Shape::Duration) => Self::Duration,
            Some(Shape::Boolean) => Self::Bool,
            _ => Self::Other,
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Real | Self::Int | Self::Duration)
    }

    /// A value of the spec, as a plan holds it.
    pub(super) fn read(self, written: &Value) -> Result<Value, String> {
        let expected = match (self, written) {
            (Self::Real, Value::Int(whole)) => return Ok(Value::Real(*whole as f64)),
            (Self::Duration, Value::String(text)) => {
                let duration = text.parse::<Duration>().map_err(|error| error.to_string())?;
                return Ok(micros(duration));
            }
            (Self::Real, Value::Real(_))
            | (Self::Int, Value::Int(_))
            | (Self::Duration, Value::Int(0))
            | (Self::Bool, Value::Bool(_))
            | (Self::Other, _) => return Ok(written.clone()),
            (Self::Real, _) => "a number",
            (Self::Int, _) => "a whole number",
            // A plan would take 300 for microseconds, which is seldom what a person means.
            (Self::Duration, _) => "a duration with its unit, such as \"90s\"",
            (Self::Bool, _) => "true or false",
        };
        Err(format!("expected {expected}, found {written}"))
    }

    /// A number of the spec, such as a mean, which need not be whole.
    pub(super) fn number(self, written: &Value) -> Result<f64, String> {
        let kind = match self {
            Self::Duration => self,
            Self::Real | Self::Int => Self::Real,
            _ => {
                return Err(
                    "its target is not a number; list its `values`, or draw a `choice`".into()
                );
            }
        };
        Ok(kind.read(written)?.as_f64().expect("these kinds are read as numbers"))
    }

    /// How many of this kind's units make one of a profile's, where durations count in seconds.
    pub(super) fn scale(self) -> f64 {
        if self == Self::Duration { 1e6 } else { 1.0 }
    }

    /// A profile's value in this kind's units.
    pub(super) fn of_profile(self, number: f64) -> f64 {
        if self == Self::Duration { (number * self.scale()).round() } else { number }
    }

    /// The nearest value of this kind.
    pub(super) fn nearest(self, number: f64) -> Value {
        match self {
            Self::Int | Self::Duration => Value::Int((number.round() as i64).into()),
            _ => Value::Real(number),
        }
    }

    pub(super) fn column(self, name: &str) -> (String, ColumnType) {
        match self {
            Self::Real => (name.into(), ColumnType::Real),
            Self::Int => (name.into(), ColumnType::Int),
            Self::Duration => (format!("{name}_us"), ColumnType::Int),
            Self::Bool => (name.into(), ColumnType::Bool),
            Self::Other => (name.into(), ColumnType::Text),
        }
    }

    /// Prepares a value for [`datum`]: whatever has no column type of its own becomes JSON text.
    pub(super) fn cell(self, value: Value) -> Value {
        match (self, value) {
            (Self::Other, value @ (Value::Null | Value::String(_))) => value,
            (Self::Other, value) => Value::String(value.to_string()),
            (Self::Real, value) => {
                value.as_f64().filter(|real| real.is_finite()).map_or(Value::Null, Value::Real)
            }
            (Self::Int | Self::Duration, value @ Value::Int(_))
            | (Self::Bool, value @ Value::Bool(_)) => value,
            _ => Value::Null,
        }
    }

    pub(super) fn in_words(self, value: &Value) -> String {
        let schema = (self == Self::Duration).then(|| Shape::Duration.into());
        wording::printable(&wording::value(value, schema.as_ref()))
    }
}

pub(super) fn micros(duration: Duration) -> Value {
    Value::Int(duration.as_micros().into())
}
