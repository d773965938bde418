//! Errors and panics as text.

use std::any::Any;
use std::error::Error;
use std::fmt;

/// The error by which [a cell](super::CellType::apply) refuses concurrent effects that disagree.
///
/// A run may be asked to keep going after it. So the cell must drop the effects that disagree, and be
/// left in a state that does not depend on their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteConflict(pub String);

impl fmt::Display for WriteConflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Error for WriteConflict {}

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
