//! Which activities a goal is about.

use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Value};

/// A number that has passed through an `f32` parameter is still the same number.
const ROUNDING: f64 = 1e-7;

/// The activities of one type that have some arguments, whatever their others are.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) activity_type: String,
    pub(crate) arguments: Vec<(String, Value)>,
}

impl Pattern {
    /// Whether an activity of the right type has the arguments.
    pub(crate) fn admits(&self, arguments: &dyn AnyValue) -> bool {
        self.arguments.is_empty() || has_fields(&self.arguments, &Value::of(arguments))
    }
}

/// Whether a value is the one that was asked for. A struct may have more fields than were named.
pub(crate) fn agrees(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Struct(fields), Value::Struct(_)) => has_fields(fields, found),
        (Value::List(wanted), Value::List(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(a, b)| agrees(a, b))
        }
        (Value::Real(real), other) | (other, Value::Real(real)) => other
            .as_f64()
            .is_some_and(|other| other == *real || (other - real).abs() <= ROUNDING * real.abs()),
        (Value::String(text), Value::Int(micros)) => {
            text.parse().is_ok_and(|time: Duration| i128::from(time.as_micros()) == *micros)
        }
        _ => wanted == found,
    }
}

fn has_fields(wanted: &[(String, Value)], found: &Value) -> bool {
    wanted.iter().all(|(name, value)| found.get(name).is_some_and(|found| agrees(value, found)))
}
