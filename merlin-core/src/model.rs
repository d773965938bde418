//! Missions and their subsystems: what `#[mission_model]` implements.

use std::any::{TypeId, type_name};

use crate::activity::Failure;
use crate::builder::Builder;
use crate::clock::MissionClock;
use crate::parameters::Parameters;
use crate::protocol::{BoxTask, Model};
use crate::scope::Scope;
use crate::scope::layout::Subsystem;

/// A mission, or a subsystem that missions can include. Implemented by `#[mission_model]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mission model or a subsystem",
    note = "put `#[mission_model]` on the `impl` block that holds its `new`"
)]
pub trait MissionModel: Sized + 'static {
    /// What plans can set about it, or `()`.
    type Configuration: Parameters;
    /// The name that picks it among several models in one program.
    const NAME: &'static str;

    /// Declares its resources and daemons.
    fn build(model: &mut Builder, configuration: &Self::Configuration) -> Result<Self, Failure>;

    /// Its clock, if it declares one. That of a subsystem plays no part.
    fn clock(_: &Self::Configuration) -> Option<MissionClock> {
        None
    }

    /// The fields whose activities it offers too.
    #[doc(hidden)]
    fn subsystems() -> Vec<Subsystem>;
}

impl Subsystem {
    /// The subsystem `S` in `field` of `M`. The names of its activities start with `prefix`.
    pub fn new<M: 'static, S: MissionModel>(
        field: &'static str,
        prefix: &'static str,
        get: fn(&M) -> &S,
    ) -> Self {
        Self {
            field,
            prefix,
            model: TypeId::of::<S>(),
            model_name: type_name::<S>(),
            project: Box::new(move |owner| {
                get(owner.downcast_ref().expect("a subsystem is found in its owner"))
            }),
            subsystems: S::subsystems,
        }
    }
}

/// A task that runs `body` on the mission, for a driver that starts a task of its own, as a test
/// harness does.
pub fn mission_task<M: 'static>(model: &Model, body: impl AsyncFnOnce(&M) + 'static) -> BoxTask {
    Scope::named(model, "").task(body)
}
