//! Activities and configurations with their types erased.

use std::any::{Any, TypeId, type_name};

use crate::activity::{DeclaredDuration, EffectModel};
use crate::context;
use crate::parameters::{Notice, Parameter, Parameters};
use crate::protocol::{BoxTask, DirectiveType, InputType, Model, OutputType, weigh};
use crate::scope::Scope;
use crate::time::Duration;
use crate::value::non_finite::refuse_non_finite;
use crate::value::{AnyValue, DecodeError, Schema, Value, ValueMapper};

/// The entry by which a program finds an activity type. `#[effect_model]` submits it.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    pub(super) activity: TypeId,
    pub(super) model: TypeId,
    pub(super) rust_name: fn() -> &'static str,
    name: &'static str,
    earlier_names: &'static [&'static str],
    description: Option<&'static str>,
    subsystem: Option<&'static str>,
    input: Input,
    output: (fn() -> Schema, Decode),
    declared_duration: fn(&dyn AnyValue) -> DeclaredDuration,
    task: fn(Scope, &dyn AnyValue) -> BoxTask,
}

inventory::collect!(Registration);

impl Registration {
    /// The entry for `A`.
    pub const fn of<A: EffectModel>() -> Self {
        Self {
            activity: TypeId::of::<A>(),
            model: TypeId::of::<A::Model>(),
            rust_name: type_name::<A>,
            name: A::NAME,
            earlier_names: A::EARLIER_NAMES,
            description: A::DESCRIPTION,
            subsystem: A::SUBSYSTEM,
            input: Input { validate: validate::<A>, is_recorded: true, ..Input::of::<A>() },
            output: (A::Output::schema, decode::<A::Output>),
            declared_duration: |arguments| typed::<A>(arguments).declared_duration(),
            task: |scope, arguments| {
                let activity = typed::<A>(arguments).clone();
                // Not `Scope::task`: each layer of `async` is compiled once for every activity.
                context::task(scope.clone(), async move {
                    context::ended(activity.perform(scope.typed()).await)
                })
            },
        }
    }
}

/// An activity that declares a negative duration is bound to fault, so it fails a validation too.
fn validate<A: EffectModel>(arguments: &dyn AnyValue) -> Vec<Notice> {
    let activity = typed::<A>(arguments);
    let notices = activity.validate();
    // Arguments that fail the model's own validations may give no duration at all.
    if notices.is_empty() { negative_duration(activity.declared_duration()) } else { notices }
}

fn negative_duration(declared: DeclaredDuration) -> Vec<Notice> {
    match declared {
        DeclaredDuration::Exactly(length) | DeclaredDuration::AtMost(length)
            if length < Duration::ZERO =>
        {
            let message = format!("they give the activity a negative duration, {length}");
            vec![Notice { subjects: Vec::new(), message }]
        }
        _ => Vec::new(),
    }
}

type Decode = fn(&Value) -> Result<Box<dyn AnyValue>, DecodeError>;

fn decode<T: ValueMapper>(value: &Value) -> Result<Box<dyn AnyValue>, DecodeError> {
    Ok(Box::new(T::decode(value)?))
}

pub(super) fn typed<T: 'static>(arguments: &dyn AnyValue) -> &T {
    (arguments as &dyn Any)
        .downcast_ref()
        .expect("the driver passes arguments to the type that made them")
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    parameters: fn() -> Vec<Parameter>,
    instantiate: Decode,
    restore: Decode,
    validate: fn(&dyn AnyValue) -> Vec<Notice>,
    /// Results list an activity's arguments with their defaults, and a configuration's without.
    is_recorded: bool,
}

impl Input {
    pub(super) const fn of<P: Parameters>() -> Self {
        Self {
            parameters: P::parameters,
            instantiate: |arguments| Ok(Box::new(P::from_arguments(arguments)?)),
            restore: decode::<P>,
            validate: |arguments| typed::<P>(arguments).validate(),
            is_recorded: false,
        }
    }
}

impl InputType for Input {
    fn parameters(&self) -> Vec<Parameter> {
        (self.parameters)()
    }

    fn instantiate(&self, arguments: &Value) -> Result<Box<dyn AnyValue>, DecodeError> {
        let typed = (self.instantiate)(arguments)?;
        if self.is_recorded && weigh(&*typed).is_err() {
            refuse_non_finite(&*typed)?;
        }
        Ok(typed)
    }

    fn restore(&self, snapshot: &Value) -> Result<Box<dyn AnyValue>, DecodeError> {
        (self.restore)(snapshot)
    }

    fn validate(&self, arguments: &dyn AnyValue) -> Vec<Notice> {
        (self.validate)(arguments)
    }
}

/// An activity type as one part of a mission offers it.
pub(super) struct Offered {
    pub(super) name: String,
    pub(super) earlier_names: Vec<String>,
    pub(super) part: usize,
    pub(super) registration: &'static Registration,
    path: String,
}

impl Offered {
    pub(super) fn new(
        registration: &'static Registration,
        part: usize,
        prefix: &str,
        path: &str,
    ) -> Self {
        Self {
            name: format!("{prefix}{}", registration.name),
            earlier_names: registration
                .earlier_names
                .iter()
                .map(|it| format!("{prefix}{it}"))
                .collect(),
            part,
            registration,
            path: path.into(),
        }
    }
}

impl OutputType for Offered {
    fn schema(&self) -> Schema {
        (self.registration.output.0)()
    }

    fn instantiate(&self, attributes: &Value) -> Result<Box<dyn AnyValue>, DecodeError> {
        (self.registration.output.1)(attributes)
    }
}

impl DirectiveType for Offered {
    fn name(&self) -> &str {
        &self.name
    }

    fn earlier_names(&self) -> &[String] {
        &self.earlier_names
    }

    fn description(&self) -> Option<&str> {
        self.registration.description
    }

    fn subsystem(&self) -> Option<&str> {
        self.registration.subsystem.or((!self.path.is_empty()).then_some(&self.path))
    }

    fn input(&self) -> &dyn InputType {
        &self.registration.input
    }

    fn output(&self) -> &dyn OutputType {
        self
    }

    fn declared_duration(&self, arguments: &dyn AnyValue) -> DeclaredDuration {
        (self.registration.declared_duration)(arguments)
    }

    fn task(&self, model: &Model, arguments: &dyn AnyValue) -> BoxTask {
        (self.registration.task)(Scope::new(model, self.part), arguments)
    }
}
