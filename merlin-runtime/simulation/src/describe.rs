//! What a model offers to plans: its configuration, activity types, resources and constraints.

mod text;

use std::sync::Arc;

use merlin_core::model::MissionModel;
use merlin_core::protocol::{ModelType, ResourceType};
use merlin_core::value::Value;

use crate::check::Finding;
use crate::declaration::{Defaults, model_object};
use crate::plan::Plan;
use crate::{Error, RunOptions, Simulator};
use text::Listing;

/// A model's configuration, activity types, resources and constraints. It displays as a listing for people.
pub struct Description {
    model: Arc<dyn ModelType>,
    resources: Vec<ResourceType>,
    constraints: Vec<Finding>,
}

impl Simulator {
    /// Describes the model as the plan and the options configure it. The directives play no part.
    pub fn describe(&self, plan: &Plan, options: &RunOptions) -> Result<Description, Error> {
        let results = self.launch_empty(plan, options)?.results;
        Ok(Description {
            model: self.model_type.clone(),
            resources: results.header.catalog.resources.clone(),
            constraints: results.check().findings().to_vec(),
        })
    }
}

/// Lists the configuration and the activity types, which are known without building the model.
impl std::fmt::Display for Simulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Listing { model: self.model_type(), built: None }.fmt(f)
    }
}

impl Description {
    /// Describes `M` in its default configuration.
    pub fn new<M: MissionModel>() -> Result<Self, Error> {
        Self::for_plan::<M>(&Plan::default())
    }

    /// Describes `M` as the plan configures it, which may change what resources it has.
    pub fn for_plan<M: MissionModel>(plan: &Plan) -> Result<Self, Error> {
        Simulator::new::<M>()?.describe(plan, &RunOptions::default())
    }

    /// The recorded resources, in the order declared.
    pub fn resources(&self) -> &[ResourceType] {
        &self.resources
    }

    /// The names of the constraints, in the order in which they are checked.
    pub fn constraints(&self) -> impl Iterator<Item = &str> {
        self.constraints.iter().map(|constraint| &*constraint.name)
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
