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
    /// The names that plans used for it before, and may still use.
    const EARLIER_NAMES: &'static [&'static str] = &[];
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
    note = "and `#[effect_model] impl {Self} {{ async fn run(&self, mission: &Mission) {{ .. }} }}`",
    note = "if it has no effects, write `#[activity_type(no_effects_on = Mission)]` instead"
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

/// What the body of a daemon may return, which is any [`Outcome`].
#[diagnostic::on_unimplemented(
    message = "a daemon cannot end with `{Self}`",
    label = "to go on for ever, write `repeat((), async |()| {{ ..; Some(()) }}).await` in place of `loop`",
    note = "a saved simulation would have to keep every pass of a `loop`, while `repeat` forgets them",
    note = "`model.every`, `whenever` and `on_change` repeat by themselves",
    note = "a daemon that does end returns `()` or a `Result` of it"
)]
pub trait DaemonOutcome: Outcome {}

#[diagnostic::do_not_recommend]
impl<R: Outcome> DaemonOutcome for R {}
