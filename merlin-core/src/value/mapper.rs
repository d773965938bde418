use std::any::Any;
use std::path::Path;

use super::notice::Notice;
use super::{DecodeError, Schema, Value};

/// A type that can stand in plans, results and saved states.
///
/// `#[auto_value_mapper]` implements it. Decoding what was encoded must give an equal value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand in a plan or in results",
    label = "this type has no value mapper",
    note = "put `#[auto_value_mapper]` on a type of your own; give a field of a foreign type `with = YourMapper`",
    note = "text is `String`, and a length of time is `merlin_core::time::Duration`"
)]
pub trait ValueMapper: Clone + Send + 'static {
    /// Whether a value may be written as `null` or as `{present, value}`. An [`Option`] of such a
    /// type spells out its own presence, so that the two are never confused.
    #[doc(hidden)]
    const RESEMBLES_OPTION: bool = false;

    /// What the type's values look like.
    fn schema() -> Schema;

    /// Writes exactly one value.
    fn encode(&self, out: &mut dyn Encoder);

    /// Reads a value, or a [snapshot](Value::snapshot) of one.
    fn decode(value: &Value) -> Result<Self, DecodeError>;

    /// Reads a value. A struct of parameters takes what is left out from `defaults`, if any.
    #[doc(hidden)]
    fn decode_over(
        value: &Value,
        _defaults: &dyn Fn() -> Option<Self>,
    ) -> Result<Self, DecodeError> {
        Self::decode(value)
    }

    /// Adds the failed validations of all parameter structs within the value.
    #[doc(hidden)]
    fn collect_notices(&self, _notices: &mut Vec<Notice>) {}

    /// Whether nothing could tell the two apart. It may say no where finding out would be slow.
    #[doc(hidden)]
    #[inline]
    fn is_same(&self, _other: &Self) -> bool {
        false
    }

    /// Generated code clones through this trait, so that an unmappable field draws one error.
    #[doc(hidden)]
    #[inline]
    fn clone_mapped(value: &Self) -> Self {
        value.clone()
    }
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
    /// The path of a file, which is written as text.
    fn path(&mut self, value: &Path) {
        self.string(&value.to_string_lossy());
    }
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

    /// Whether to write the fields of activities and configurations that are not parameters.
    /// Plans and results leave them out, while a saved state needs them.
    fn is_snapshot(&self) -> bool {
        false
    }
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
