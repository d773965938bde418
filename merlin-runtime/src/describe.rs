//! What a model offers to plans: its configuration, activity types, resources and constraints.

mod text;

use std::sync::Arc;

use merlin_core::__private::model_type;
use merlin_core::model::MissionModel;
use merlin_core::parameters::Parameter;
use merlin_core::protocol::{DirectiveType, ModelType, ResourceType, weigh};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;

use crate::check::Finding;
use crate::plan::Plan;
use crate::{Error, Simulation};
pub(crate) use text::Listing;

/// A model's configuration, activity types, resources and constraints. It displays as a listing for people.
pub struct Description {
    model: Arc<dyn ModelType>,
    resources: Vec<ResourceType>,
    constraints: Vec<Finding>,
}

impl Description {
    /// Describes `M` in its default configuration.
    pub fn new<M: MissionModel>() -> Result<Self, Error> {
        Self::for_plan::<M>(&blank_plan())
    }

    /// Describes `M` as the plan configures it, which may change what resources it has.
    pub fn for_plan<M: MissionModel>(plan: &Plan) -> Result<Self, Error> {
        Self::of(model_type::<M>()?, plan)
    }

    pub(crate) fn of(model: Arc<dyn ModelType>, plan: &Plan) -> Result<Self, Error> {
        let mut empty = Plan::new(plan.window().start, Duration::ZERO);
        empty.configuration = plan.configuration.clone();
        let run = Simulation::of(model.clone(), &empty)?.start()?;
        let constraints = run.results().check().findings().to_vec();
        Ok(Self { model, resources: run.header.catalog.resources.clone(), constraints })
    }

    /// The `model` object of a PlanDev plan file, with a `default` on each parameter that has one.
    pub fn to_value(&self) -> Value {
        model_object(&*self.model, &self.resources, Defaults::Listed)
    }
}

impl std::fmt::Display for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Listing { model: &*self.model, built: Some(self) }.fmt(f)
    }
}

impl std::fmt::Debug for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Description").field("model", &self.model.name()).finish_non_exhaustive()
    }
}

/// Stands in where no plan is given. Its date is fixed, so that the outcome never varies.
pub(crate) fn blank_plan() -> Plan {
    const START_OF_2030: Timestamp = Timestamp::constant(1_893_456_000, 0);
    Plan::new(START_OF_2030, Duration::ZERO)
}

/// PlanDev's importer refuses a parameter that has a `default`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Defaults {
    Listed,
    Omitted,
}

/// The `model` object of a version 3 plan file.
pub(crate) fn model_object(
    model: &dyn ModelType,
    resources: &[ResourceType],
    defaults: Defaults,
) -> Value {
    let activities = model.directive_types().iter().map(|kind| activity_type(&**kind, defaults));
    let resources = resources.iter().map(|resource| {
        object([("name", Some(text(&resource.name))), ("schema", Some(resource.schema.to_value()))])
    });
    object([
        ("metadata", Some(object([("mission", Some(text(model.name())))]))),
        ("parameters", Some(parameters(model.configuration().parameters(), defaults))),
        ("activity_types", Some(Value::List(activities.collect()))),
        ("resource_types", Some(Value::List(resources.collect()))),
    ])
}

fn activity_type(kind: &dyn DirectiveType, defaults: Defaults) -> Value {
    let all = kind.input().parameters();
    let required = all.iter().filter(|parameter| parameter.default.is_none());
    let required = required.map(|parameter| text(&parameter.name)).collect();
    object([
        ("name", Some(text(kind.name()))),
        ("description", kind.description().map(text)),
        ("subsystem", kind.subsystem().map(text)),
        ("parameters", Some(parameters(all, defaults))),
        ("required_parameters", Some(Value::List(required))),
        ("computed_attributes_schema", Some(kind.output().schema().to_value())),
    ])
}

fn parameters(all: Vec<Parameter>, defaults: Defaults) -> Value {
    // JSON has no infinity, which may be the default of a bound.
    let is_listed = |default: &Value| defaults == Defaults::Listed && weigh(default).is_ok();
    let each = all.into_iter().map(|parameter| {
        object([
            ("name", Some(Value::String(parameter.name))),
            ("schema", Some(parameter.schema.to_value())),
            ("default", parameter.default.filter(is_listed)),
        ])
    });
    Value::List(each.collect())
}

/// A struct of the fields that have a value.
fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::Struct(
        fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect(),
    )
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}
