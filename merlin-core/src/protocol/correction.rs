use super::{NodeId, TaskFactory};
use crate::time::Duration;
use crate::value::{AnyValue, DecodeError, Schema, Value};

/// A stock resource whose value a driver can replace when it resumes a saved state.
#[expect(missing_debug_implementations, reason = "it holds closures")]
pub struct Correctable {
    /// Its name, whether or not it is recorded.
    pub name: String,
    /// What its values look like.
    pub schema: fn() -> Schema,
    /// The node that holds it.
    pub node: NodeId,
    /// Its value at a time, given what that node holds.
    pub value: fn(&dyn AnyValue, Duration) -> Value,
    /// What it starts from, if its named state is a memory, which holds nothing until the run begins.
    pub initial: Option<f64>,
    /// Reads a value as its type, and gives that with a task that puts it in place.
    ///
    /// The tasks of all corrections must make up the first round of an instant.
    pub correction: Box<Correction>,
}

type Correction = dyn Fn(&Value) -> Result<(Value, TaskFactory), DecodeError>;
