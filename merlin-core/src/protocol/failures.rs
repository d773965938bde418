//! Errors and panics as text.

use std::any::Any;
use std::error::Error;

/// An error's message, followed by those of its causes.
pub fn explained(error: &dyn Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}

/// What a panic said, unless it carries something other than text.
pub fn panic_message(payload: &dyn Any) -> Option<&str> {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied())
}
