//! A mission as drivers see it.

pub(crate) mod directive;
mod subsystem;

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;

use directive::{Input, Offered, Registration, typed};

use crate::activity::Failure;
use crate::builder::Builder;
use crate::building;
use crate::clock::MissionClock;
use crate::constraints;
use crate::model::MissionModel;
use crate::protocol::{
    ConstraintType, DirectiveType, Initializer, InputType, MerlinPlugin, Model, ModelError,
    ModelType,
};
use crate::scope::Instance;
use crate::scope::layout::{Layout, Subsystem};
use crate::time::Timestamp;
use crate::value::AnyValue;

type Build = fn(&mut Builder, &dyn AnyValue) -> Result<Box<dyn Any>, Failure>;

struct Mission {
    name: &'static str,
    configuration: Input,
    directive_types: Vec<Box<dyn DirectiveType>>,
    constraints: Vec<ConstraintType>,
    layout: Arc<Layout>,
    build: Build,
    clock: fn(&dyn AnyValue) -> Option<MissionClock>,
}

impl Mission {
    fn of<M: MissionModel>() -> Result<Box<dyn ModelType>, ModelError> {
        let mut layout = layout_of::<M>();
        Ok(Box::new(Self {
            name: M::NAME,
            configuration: Input::of::<M::Configuration>(),
            directive_types: offer_activities(&mut layout)?,
            constraints: list_constraints(&layout),
            layout: Arc::new(layout),
            build: |model, configuration| Ok(Box::new(M::build(model, typed(configuration))?)),
            clock: |configuration| M::clock(typed(configuration)),
        }))
    }
}

fn layout_of<M: MissionModel>() -> Layout {
    Layout::new(Subsystem::new::<M, M>("", "", |mission| mission))
}

fn offer_activities(layout: &mut Layout) -> Result<Vec<Box<dyn DirectiveType>>, ModelError> {
    let mut offered = Vec::new();
    for (index, part) in layout.parts.iter().enumerate() {
        let registered =
            inventory::iter::<Registration>().filter(|activity| activity.model == part.model);
        offered.extend(
            registered.map(|activity| Offered::new(activity, index, &part.prefix, &part.path)),
        );
    }
    // The linker decides the order of the inventory.
    offered.sort_by_key(|offer| (offer.name.clone(), offer.part, (offer.registration.rust_name)()));

    let mut names = Vec::new();
    for offer in &offered {
        names.push((&offer.name, offer));
        names.extend(offer.earlier_names.iter().map(|name| (name, offer)));
    }
    names.sort_by_key(|(name, _)| *name);
    if let Some(&[(name, first), (_, second)]) =
        names.array_windows().find(|[one, next]| one.0 == next.0)
    {
        let describe = |offer: &Offered| {
            let part = &layout.parts[offer.part];
            let owner = if part.path.is_empty() { part.model_name } else { &part.path };
            let when = if offer.name == *name { "" } else { ", as an earlier name" };
            format!("`{}` of `{owner}`{when}", (offer.registration.rust_name)())
        };
        return Err(ModelError::DuplicateActivity {
            name: name.clone(),
            first: describe(first),
            second: describe(second),
        });
    }
    layout.directive_types = offered
        .iter()
        .enumerate()
        .map(|(index, offer)| ((offer.part, offer.registration.activity), index))
        .collect();
    Ok(offered.into_iter().map(|offer| Box::new(offer) as _).collect())
}

fn list_constraints(layout: &Layout) -> Vec<ConstraintType> {
    let mut listed = Vec::new();
    for (index, part) in layout.parts.iter().enumerate() {
        let registered =
            inventory::iter::<constraints::Registration>().filter(|rule| rule.model == part.model);
        listed.extend(registered.map(|rule| rule.applied_to(index, &part.path)));
    }
    // The linker decides the order of the inventory.
    listed.sort_by(|one, other| (&one.name, one.source).cmp(&(&other.name, other.source)));
    listed
}

impl ModelType for Mission {
    fn name(&self) -> &str {
        self.name
    }

    fn configuration(&self) -> &dyn InputType {
        &self.configuration
    }

    fn directive_types(&self) -> &[Box<dyn DirectiveType>] {
        &self.directive_types
    }

    fn constraints(&self) -> &[ConstraintType] {
        &self.constraints
    }

    fn clock(&self, configuration: &dyn AnyValue) -> Option<MissionClock> {
        (self.clock)(configuration)
    }

    fn instantiate(
        &self,
        start: Timestamp,
        configuration: &dyn AnyValue,
        initializer: &mut dyn Initializer,
    ) -> Result<Model, ModelError> {
        let declared = |model| self.layout.count(model);
        let clock = self.clock(configuration);
        let (mission, event_lists) =
            building::build(initializer, start, clock.clone(), declared, || {
                (self.build)(&mut Builder::new(), configuration)
            })?;
        Ok(Rc::new(Instance { mission, layout: self.layout.clone(), start, clock, event_lists }))
    }

    fn includes(&self, model: TypeId) -> bool {
        self.layout.count(model) > 0
    }
}

#[diagnostic::do_not_recommend]
impl<M: MissionModel> MerlinPlugin for M {
    fn model_types() -> Result<Vec<Box<dyn ModelType>>, ModelError> {
        Ok(vec![Mission::of::<M>()?])
    }
}

macro_rules! several {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        #[diagnostic::do_not_recommend]
        impl<$first: MissionModel, $($rest: MissionModel),+> MerlinPlugin for ($first, $($rest),+) {
            fn model_types() -> Result<Vec<Box<dyn ModelType>>, ModelError> {
                Ok(vec![Mission::of::<$first>()?, $(Mission::of::<$rest>()?),+])
            }
        }
        several!($($rest)+);
    };
}

several!(A B C D E F G H);
