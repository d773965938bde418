//! What `#[activity_type]` and `#[effect_model]` implement.

use std::error::Error;

use crate::parameters::Parameters;
use crate::time::Duration;
use crate::value::ValueMapper;

/// Why a task, an effect or the building of a model failed.
pub type Failure = Box<dyn Error>;

/// A kind of activity that plans can ask for. Implemented by `#[activity_type]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an activity type",
    label = "put `#[activity_type]` on this struct"
)]
pub trait ActivityType: Parameters {
    /// The name used in plans.
    const NAME: &'static str;
    /// Help for planners.
    const DESCRIPTION: Option<&'static str>;
    /// The group in which planners find it.
    const SUBSYSTEM: Option<&'static str>;

    /// How long the activity says it lasts with these arguments.
    fn declared_duration(&self) -> DeclaredDuration;
}

/// A claim about how long an activity lasts. A run in which it proves false is a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredDuration {
    /// Only simulating tells.
    #[default]
    Unknown,
    /// Just this long.
    Exactly(Duration),
    /// No longer than this.
    AtMost(Duration),
}

/// What an activity does to a model. Implemented by `#[effect_model]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an activity with an effect model",
    label = "this needs both `#[activity_type]` and `#[effect_model]`",
    note = "write `#[activity_type] struct {Self} {{ .. }}`",
    note = "and `#[effect_model] impl {Self} {{ async fn run(&self, mission: &Mission) {{ .. }} }}`"
)]
pub trait EffectModel: ActivityType {
    /// The mission or subsystem that it acts on.
    type Model: 'static;
    /// Its computed attributes.
    type Output: ValueMapper;

    /// Runs the activity's body.
    fn perform(&self, model: &Self::Model) -> impl Future<Output = Result<Self::Output, Failure>>;
}

/// What a body may return: a mappable value, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded as the outcome of a task",
    label = "return a type that has a value mapper, or a `Result` of one",
    note = "put `#[auto_value_mapper]` on a type of your own",
    note = "the error of a `Result` is a `String` or implements `Error`"
)]
pub trait Outcome {
    /// The value when all went well.
    type Output: ValueMapper;

    /// The value, or why there is none.
    fn into_result(self) -> Result<Self::Output, Failure>;
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper> Outcome for T {
    type Output = T;

    fn into_result(self) -> Result<T, Failure> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ValueMapper, E: Into<Failure>> Outcome for Result<T, E> {
    type Output = T;

    fn into_result(self) -> Result<T, Failure> {
        self.map_err(Into::into)
    }
}
