//! Named, defaulted and validated inputs: the arguments of activities and of configurations.

use std::fmt::{self, Display};

use crate::value::{DecodeError, Schema, Value, ValueMapper, origin, printable};

/// A struct of `#[parameter]` fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of parameters",
    label = "put `#[configuration]` or `#[activity_type]` on this type"
)]
pub trait Parameters: ValueMapper {
    /// The parameters, in the order declared.
    fn parameters() -> Vec<Parameter>;

    /// Reads a plan's arguments. It fills in defaults and reports every problem at once.
    ///
    /// Unlike [`ValueMapper::decode`], which also has to read a [snapshot](Value::snapshot), it
    /// refuses a field that is not a parameter, however deep that lies.
    fn from_arguments(arguments: &Value) -> Result<Self, DecodeError> {
        origin::from_plan(|| Self::decode(arguments))
    }

    /// The validations that these arguments fail, in the order declared.
    fn validate(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        self.collect_notices(&mut notices);
        notices
    }
}

/// The configuration of a model that has none.
#[diagnostic::do_not_recommend]
impl Parameters for () {
    fn parameters() -> Vec<Parameter> {
        Vec::new()
    }
}

/// One input of an activity or a configuration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The name used in plans.
    pub name: String,
    /// Its type, unit and description.
    pub schema: Schema,
    /// What it is when left out. A required parameter has none.
    pub default: Option<Value>,
    /// Its valid range in words, such as `from 0 to 100`.
    pub range: Option<String>,
}

/// A failed validation. It is advice, and does not stop a simulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// The parameters concerned.
    pub subjects: Vec<String>,
    /// What is wrong.
    pub message: String,
}

impl Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.subjects.is_empty() {
            write!(f, "`{}`: ", printable(&self.subjects.join("`, `")))?;
        }
        f.write_str(&printable(&self.message))
    }
}
