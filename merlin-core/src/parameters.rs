//! Named, defaulted and validated inputs: the arguments of activities and of configurations.

use crate::value::{Schema, Value, ValueMapper};

/// A struct of `#[parameter]` fields.
///
/// Its [`ValueMapper::decode`] fills in defaults and reports every problem at once.
pub trait Parameters: ValueMapper {
    /// The parameters, in the order declared.
    fn parameters() -> Vec<Parameter>;

    /// The validations that these arguments fail, in the order declared.
    fn validate(&self) -> Vec<Notice>;
}

/// One input of an activity or a configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The name used in plans.
    pub name: String,
    /// Its type, unit and description.
    pub schema: Schema,
    /// What it is when left out. A required parameter has none.
    pub default: Option<Value>,
}

/// A failed validation. It is advice, and does not stop a simulation.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// The parameters concerned.
    pub subjects: Vec<String>,
    /// What is wrong.
    pub message: String,
}
