//! What generated code calls. None of it is public API.

mod field;
mod literal;
mod range;
mod validation;

use std::any::TypeId;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

pub use inventory;
pub use merlin_macros::Mapped;

use self::field::Encode;
pub use self::field::{ByValue, Field};
pub use self::literal::{FromText, Literal, literal};
pub use self::range::{AnyRange, Ranged};
pub use self::validation::{Complaint, Subjects, Truth, validate};
pub use crate::activity::{ActivityType, DeclaredDuration};
use crate::activity::{EffectModel, Failure, Outcome};
use crate::clock::{Clock, MissionClock};
pub use crate::constraints::registration::Registration as ConstraintEntry;
pub use crate::mission::directive::Registration as ActivityEntry;
use crate::parameters::Notice;
pub use crate::parameters::{Parameter, Parameters, parameters_schema};
use crate::protocol::panic_message;
pub use crate::scope::layout::Subsystem;
pub use crate::time::Duration;
pub use crate::value::earlier_names::written_name;
pub use crate::value::fields::{Fields, tagged, variant, was_read};
pub use crate::value::foreign::Maps;
pub use crate::value::nested::collect_notices_in;
use crate::value::{DecodeError, Shape};
pub use crate::value::{Encoder, Schema, Value, ValueMapper};

pub type Decoded<T> = Result<T, DecodeError>;
pub type Notices = Vec<Notice>;
pub type Label = Option<&'static str>;

/// Stands in for inherent functions that other macros may have given the type.
pub trait Fallbacks {
    fn __one_validations_block(&self, _: &mut Notices) {}

    fn __has_effect_model()
    where
        Self: EffectModel,
    {
    }
}

impl<T> Fallbacks for T {}

/// What `#[effect_model]` implements. It names the return type once, so that an unmappable one
/// draws one error.
pub trait HasEffectModel {
    type Model: 'static;
    type Returned: Outcome;

    fn body<'a>(&'a self, model: &'a Self::Model) -> impl Future<Output = Self::Returned>;
}

#[diagnostic::do_not_recommend]
impl<A: ActivityType + HasEffectModel> EffectModel for A {
    type Model = <A as HasEffectModel>::Model;
    type Output = <A::Returned as Outcome>::Output;

    async fn perform(&self, model: &Self::Model) -> Result<Self::Output, Failure> {
        self.body(model).await.into_result()
    }
}

/// What the `new` of model `M` may return.
#[diagnostic::on_unimplemented(
    message = "`new` must return `Self` or `Result<Self, E>`",
    label = "write `-> Self`, or a `Result` whose error is a `String` or implements `Error`"
)]
pub trait Built<M> {
    fn into_model(self) -> Result<M, Failure>;
}

#[diagnostic::do_not_recommend]
impl<M> Built<M> for M {
    fn into_model(self) -> Result<M, Failure> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<M, E: Into<Failure>> Built<M> for Result<M, E> {
    fn into_model(self) -> Result<M, Failure> {
        self.map_err(Into::into)
    }
}

/// The first value of a field that is not a parameter.
#[diagnostic::on_unimplemented(
    message = "this field is not a parameter, and `{Self}` has no default to start from",
    label = "mark the field `#[parameter]`, or implement `Default` for its type"
)]
pub trait Internal {
    fn initial() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Internal for T {
    fn initial() -> Self {
        Self::default()
    }
}

pub fn labelled(schema: Schema, unit: Label, description: Label) -> Schema {
    Schema {
        unit: unit.map(str::to_owned).or(schema.unit),
        description: description.map(str::to_owned).or(schema.description),
        shape: schema.shape,
    }
}

pub fn variant_schema(keys: &[&str]) -> Schema {
    Shape::Variant(keys.iter().map(|&key| key.to_owned()).collect()).into()
}

/// The schema of a type. Aerie's schemas cannot refer to themselves, so within its own schema the
/// type is declared as [`Value`] is.
pub fn unless_recursive(id: TypeId, schema: fn() -> Schema) -> Schema {
    thread_local!(static OPEN: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) });

    /// Closes the type even if a default panics.
    struct Open;
    impl Drop for Open {
        fn drop(&mut self) {
            OPEN.with_borrow_mut(Vec::pop);
        }
    }

    if OPEN.with_borrow(|open| open.contains(&id)) {
        return Value::schema();
    }
    OPEN.with_borrow_mut(|open| open.push(id));
    let _open = Open;
    schema()
}

/// What is known of a parameter at compile time. Building the [`Parameter`] from it is compiled
/// once for each type, and not for each field.
#[derive(Debug)]
pub struct Declared<T> {
    pub name: &'static str,
    pub unit: Label,
    pub description: Label,
    pub schema: fn() -> Schema,
    pub encode: Encode<T>,
    pub default: Option<fn() -> T>,
    pub range: Option<fn() -> AnyRange<T>>,
}

impl<T> Declared<T> {
    #[inline(never)]
    pub fn add_to(&self, parameters: &mut Vec<Parameter>) {
        let written = |default: fn() -> T| {
            default_of(self.name, &|| Field(&default(), self.encode).written(false))
        };
        parameters.push(Parameter {
            name: self.name.to_owned(),
            earlier_names: &[],
            schema: labelled((self.schema)(), self.unit, self.description),
            default: self.default.map(written),
            range: self.range.map(|range| range().in_words()),
        });
    }
}

/// Gives earlier names to the parameter that was added last. Few have any, so [`Declared`] is spared.
pub fn renamed(parameters: &mut [Parameter], earlier_names: &'static [&'static str]) {
    parameters.last_mut().expect("one was just added").earlier_names = earlier_names;
}

/// Puts the parameter's name to a panic in its default. The place stays that of the first panic.
fn default_of(parameter: &str, default: &dyn Fn() -> Value) -> Value {
    panic::catch_unwind(AssertUnwindSafe(default)).unwrap_or_else(|payload| {
        let message = panic_message(&*payload).unwrap_or("it gave no reason");
        panic::resume_unwind(Box::new(format!("the default of `{parameter}` panicked: {message}")))
    })
}

/// The body of an activity without effects.
pub async fn idle(declared: DeclaredDuration) {
    if let DeclaredDuration::Exactly(duration) = declared
        && duration != Duration::ZERO
    {
        crate::actions::delay(duration).await;
    }
}

/// The bound tells a closure the type of its parameter.
pub fn clock<C, K: Clock>(configuration: &C, make: impl FnOnce(&C) -> K) -> Option<MissionClock> {
    Some(MissionClock::new(make(configuration)))
}
