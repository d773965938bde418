use std::any::Any;

use super::{Schema, Value};

/// A type that can stand in plans, results and saved states.
///
/// Decoding what was encoded must give an equal value.
pub trait ValueMapper: Clone + Send + 'static {
    /// What the type's values look like.
    fn schema() -> Schema;

    /// Writes exactly one value.
    fn encode(&self, out: &mut dyn Encoder);

    /// Reads a value.
    fn decode(value: &Value) -> Result<Self, DecodeError>;
}

/// Receives a value piece by piece, so that writing results builds no tree.
pub trait Encoder {
    /// An absent value.
    fn null(&mut self);
    /// A truth value.
    fn bool(&mut self, value: bool);
    /// A whole number.
    fn int(&mut self, value: i128);
    /// A floating-point number.
    fn real(&mut self, value: f64);
    /// Text.
    fn string(&mut self, value: &str);
    /// Opens a list, whose items follow.
    fn begin_list(&mut self);
    /// Closes the innermost list.
    fn end_list(&mut self);
    /// Opens a struct, whose fields follow.
    fn begin_struct(&mut self);
    /// Names the value that follows.
    fn field(&mut self, name: &str);
    /// Closes the innermost struct.
    fn end_struct(&mut self);
}

/// Any [`ValueMapper`] with its type erased. It downcasts through [`Any`].
pub trait AnyValue: Any + Send {
    /// Writes the value as [`ValueMapper::encode`] does.
    fn encode_any(&self, out: &mut dyn Encoder);

    /// A copy of the value.
    fn clone_any(&self) -> Box<dyn AnyValue>;
}

impl<T: ValueMapper> AnyValue for T {
    fn encode_any(&self, out: &mut dyn Encoder) {
        self.encode(out);
    }

    fn clone_any(&self) -> Box<dyn AnyValue> {
        Box::new(self.clone())
    }
}

/// Why a [`Value`] could not be read as some type.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct DecodeError {
    message: String,
}

impl DecodeError {
    /// An error with this explanation.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}
