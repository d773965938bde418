//! Building a model as a part of another.

use std::any::{TypeId, type_name};

use super::directive::Registration;
use super::layout_of;
use crate::builder::Builder;
use crate::building::{BuiltSubsystem, with};
use crate::constraints;
use crate::model::MissionModel;
use crate::protocol::explained;

impl Builder {
    /// Builds a subsystem in the [scope](Self::scope) `name`, which should be that of its field.
    ///
    /// One that has activities or constraints must be listed in `#[mission_model(subsystems(..))]`, or else the
    /// model is refused.
    ///
    /// # Panics
    /// If the subsystem's `new` fails, which drivers report as an error in building the model.
    #[track_caller]
    pub fn subsystem<S: MissionModel>(
        &mut self,
        name: impl AsRef<str>,
        configuration: &S::Configuration,
    ) -> S {
        let built = BuiltSubsystem {
            name: name.as_ref().into(),
            model: TypeId::of::<S>(),
            model_name: type_name::<S>(),
            must_be_declared: must_be_declared::<S>,
        };
        with(|building| building.parts.subsystems.push(built));
        match self.scope(&name, |model| S::build(model, configuration)) {
            Ok(subsystem) => subsystem,
            Err(failure) => panic!("subsystem `{}`: {}", name.as_ref(), explained(&*failure)),
        }
    }
}

/// Whether `M`, or any subsystem that it declares, has an activity or a constraint.
fn must_be_declared<M: MissionModel>() -> bool {
    let layout = layout_of::<M>();
    let activities = inventory::iter::<Registration>().map(|activity| activity.model);
    let constraints = inventory::iter::<constraints::Registration>().map(|rule| rule.model);
    activities.chain(constraints).any(|model| layout.count(model) > 0)
}
