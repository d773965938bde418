//! Getting a typed value back from what a driver has kept.

use std::any::{Any, type_name};

use super::{AnyValue, DecodeError, Value, ValueMapper};

/// A value that a driver kept: typed if it stayed in memory, a [`Value`] if it came from a file.
pub(crate) fn restored<T: ValueMapper>(kept: &dyn AnyValue) -> Result<T, DecodeError> {
    let kept: &dyn Any = kept;
    match (kept.downcast_ref::<T>(), kept.downcast_ref::<Value>()) {
        (Some(typed), _) => Ok(typed.clone()),
        (_, Some(value)) => T::decode(value),
        _ => Err(DecodeError::new(format!("expected a `{}`", type_name::<T>()))),
    }
}

/// An answer that a driver gave to the running task, afresh or in a replay.
pub(crate) fn answered<T: ValueMapper>(answer: Box<dyn AnyValue>) -> T {
    if !(&*answer as &dyn Any).is::<T>() {
        return replayed(&*answer);
    }
    *(answer as Box<dyn Any>).downcast().expect("its type was just checked")
}

#[cold]
pub(crate) fn replayed<T: ValueMapper>(kept: &dyn AnyValue) -> T {
    restored(kept).unwrap_or_else(|error| panic!("a saved value no longer fits its type: {error}"))
}
