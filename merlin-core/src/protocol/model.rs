use std::any::{Any, TypeId};
use std::panic::Location;
use std::rc::Rc;

use super::{BoxTask, ConstraintType, Initializer};
use crate::activity::DeclaredDuration;
use crate::clock::MissionClock;
use crate::parameters::{Notice, Parameter};
use crate::time::Timestamp;
use crate::value::{AnyValue, DecodeError, Schema, Value, earlier_names};

/// A built model. It is immutable and opaque: a driver only hands it back to make tasks.
pub type Model = Rc<dyn Any>;

/// The entry point: a `#[mission_model]` type, or a tuple of several.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mission model",
    note = "put `#[mission_model]` on the `impl` block that holds its `new`"
)]
pub trait MerlinPlugin {
    /// The models, each with the activities that were linked into the program for it.
    fn model_types() -> Result<Vec<Box<dyn ModelType>>, ModelError>;
}

/// A mission model before it is built.
pub trait ModelType: Send + Sync {
    /// The name that picks it among several.
    fn name(&self) -> &str;

    /// Its configuration.
    fn configuration(&self) -> &dyn InputType;

    /// Its activity types, in the order of their names.
    fn directive_types(&self) -> &[Box<dyn DirectiveType>];

    /// The activity type that has this name or had it earlier, and its place among them.
    fn directive_type(&self, name: &str) -> Option<(usize, &dyn DirectiveType)> {
        let types = self.directive_types();
        let index = types.binary_search_by(|kind| kind.name().cmp(name)).ok();
        let was_named = |index: &usize| types[*index].earlier_names().iter().any(|it| it == name);
        let index = index.or_else(|| (0..types.len()).find(was_named))?;
        Some((index, &*types[index]))
    }

    /// The constraints of the mission and of each of its subsystems, in the order of their names.
    fn constraints(&self) -> &[ConstraintType];

    /// Whether the mission, or one of its subsystems, is of this type.
    fn includes(&self, model: TypeId) -> bool {
        let _ = model;
        false
    }

    /// The clock that it declares, if any, for an instantiated configuration.
    fn clock(&self, configuration: &dyn AnyValue) -> Option<MissionClock> {
        let _ = configuration;
        None
    }

    /// Builds the model for a simulation that starts at `start`, from a value that
    /// [`configuration`](Self::configuration) instantiated.
    fn instantiate(
        &self,
        start: Timestamp,
        configuration: &dyn AnyValue,
        initializer: &mut dyn Initializer,
    ) -> Result<Model, ModelError>;
}

/// The arguments of an activity or of a configuration.
pub trait InputType {
    /// The parameters, in the order declared.
    fn parameters(&self) -> Vec<Parameter>;

    /// Makes the typed value, with defaults filled in. Encoding it gives the effective arguments.
    fn instantiate(&self, arguments: &Value) -> Result<Box<dyn AnyValue>, DecodeError>;

    /// Reads back what [`Value::snapshot`] made of an instantiated value, as a saved state needs to.
    fn restore(&self, snapshot: &Value) -> Result<Box<dyn AnyValue>, DecodeError>;

    /// Puts the present names of fields and variants in place of earlier ones, at any depth, and says
    /// whether there were any. The arguments need not be complete or valid.
    fn update_names(&self, arguments: &mut Value) -> bool {
        earlier_names::update(arguments, |arguments| drop(self.restore(arguments)))
    }

    /// The validations that an instantiated value fails.
    fn validate(&self, arguments: &dyn AnyValue) -> Vec<Notice>;
}

/// The computed attributes of an activity.
pub trait OutputType {
    /// What they look like.
    fn schema(&self) -> Schema;

    /// Reads them back, as a saved state needs to.
    fn instantiate(&self, attributes: &Value) -> Result<Box<dyn AnyValue>, DecodeError>;
}

/// An activity type of one model.
pub trait DirectiveType: Send + Sync {
    /// The name used in plans.
    fn name(&self) -> &str;

    /// The names that plans used for it before, and may still use.
    fn earlier_names(&self) -> &[String] {
        &[]
    }

    /// Help for planners.
    fn description(&self) -> Option<&str>;

    /// The group in which planners find it.
    fn subsystem(&self) -> Option<&str>;

    /// Its arguments.
    fn input(&self) -> &dyn InputType;

    /// Its computed attributes.
    fn output(&self) -> &dyn OutputType;

    /// How long it says it lasts with these arguments.
    fn declared_duration(&self, arguments: &dyn AnyValue) -> DeclaredDuration;

    /// A task that runs it.
    fn task(&self, model: &Model, arguments: &dyn AnyValue) -> BoxTask;
}

/// Why a model cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// Two activity types have one name.
    #[error(
        "two activity types are named `{name}`: {first} and {second}; rename one, or give a subsystem a \
         prefix as in `subsystems(left: Heater as \"Left\")`"
    )]
    DuplicateActivity {
        /// The name.
        name: String,
        /// One Rust type, with its subsystem.
        first: String,
        /// The other.
        second: String,
    },
    /// Two resources, cells, topics or daemons have one name.
    #[error("two {kind} are named `{name}`: one at {first} and one at {second}")]
    DuplicateName {
        /// What they are, in the plural.
        kind: &'static str,
        /// The name.
        name: String,
        /// Where one was declared.
        first: &'static Location<'static>,
        /// Where the other was.
        second: &'static Location<'static>,
    },
    /// The model's `new` returned an error or panicked.
    #[error("the model could not be built: {0}")]
    Failed(String),
}
