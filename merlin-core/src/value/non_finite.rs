//! Finding the numbers that JSON cannot hold.

use super::error::prepend;
use super::{AnyValue, DecodeError, DecodeProblem, DecodeProblemKind, Value};

/// Where the first NaN or infinity stands in what results show of `value`. The path is empty if the
/// value is itself that number.
///
/// It copies the value, so it is for wording a failure that a quicker test has found.
///
/// ```
/// use merlin_core::value::non_finite_path;
///
/// assert_eq!(non_finite_path(&(1.0, vec![2.0, f64::NAN])).as_deref(), Some("1[1]"));
/// assert_eq!(non_finite_path(&1.0), None);
/// ```
#[cold]
pub fn non_finite_path(value: &dyn AnyValue) -> Option<String> {
    let first = find_all(&Value::of(value)).into_iter().next()?;
    Some(first.path)
}

/// Names each NaN and infinity among an activity's arguments, which results have to list.
#[cold]
pub(crate) fn refuse_non_finite(arguments: &dyn AnyValue) -> Result<(), DecodeError> {
    let problem = |NonFinite { path, number }| {
        let reason = format!(
            "results cannot hold {number}; give a finite number in the plan, or make the \
             parameter an `Option` in the model"
        );
        DecodeProblem { path, kind: DecodeProblemKind::IllTyped(reason) }
    };
    DecodeError::unless_any(find_all(&Value::of(arguments)).into_iter().map(problem).collect(), ())
}

struct NonFinite {
    path: String,
    number: f64,
}

fn find_all(value: &Value) -> Vec<NonFinite> {
    let mut all = Vec::new();
    let mut look_in = |step: &str, part: &Value| {
        for mut found in find_all(part) {
            prepend(step, &mut found.path);
            all.push(found);
        }
    };
    match value {
        &Value::Real(number) if !number.is_finite() => {
            return vec![NonFinite { path: String::new(), number }];
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                look_in(&format!("[{index}]"), item);
            }
        }
        Value::Struct(fields) => {
            for (name, field) in fields {
                look_in(name, field);
            }
        }
        _ => {}
    }
    all
}
