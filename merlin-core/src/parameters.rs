//! Named, defaulted and validated inputs: the arguments of activities and of configurations.

pub use crate::value::notice::Notice;
use crate::value::{DecodeError, Schema, Shape, Value, ValueMapper, origin};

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
    /// The names that plans used for it before, and may still use.
    pub earlier_names: &'static [&'static str],
    /// Its type, unit and description.
    pub schema: Schema,
    /// What it is when left out. A required parameter has none.
    pub default: Option<Value>,
    /// Its valid range in words, such as `from 0 to 100`.
    pub range: Option<String>,
}

/// The schema of a struct that has these parameters.
pub fn parameters_schema(parameters: Vec<Parameter>) -> Schema {
    let fields = parameters.into_iter().map(|parameter| (parameter.name, parameter.schema));
    Shape::Struct(fields.collect()).into()
}
