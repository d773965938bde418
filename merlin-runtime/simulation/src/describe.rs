//! What a model offers to plans: its configuration, activity types, resources and constraints.

mod text;

use std::sync::Arc;

use merlin_core::data::Event;
use merlin_core::model::MissionModel;
use merlin_core::parameters::Parameter;
use merlin_core::protocol::{Decoder, ModelType, ResourceType};
use merlin_core::time::Timestamp;
use merlin_core::value::{DecodeError, Value};
use rustc_hash::FxHashMap;

use crate::declaration::{self, Defaults, model_object};
use crate::plan::Plan;
use crate::wording::{Align, columns, unknown};
use crate::{Error, RunOptions, Simulator};
use text::Listing;

/// A model's configuration, activity types, resources and constraints. It displays as a listing for people.
pub struct Description {
    model: Arc<dyn ModelType>,
    resources: Vec<ResourceType>,
    /// When the window starts, in mission time and in UTC, if the model has a clock.
    start: Option<(String, Timestamp)>,
    /// By its name, the place of each resource and what reads its values.
    by_name: FxHashMap<String, (usize, Decoder)>,
}

impl Simulator {
    /// Describes the model as the plan and the options configure it. The directives play no part.
    pub fn describe(&self, plan: &Plan, options: &RunOptions) -> Result<Description, Error> {
        let engine = self.launch_empty(plan, options)?.driver.engine;
        let resources = engine.catalog().resources.clone();
        let names = resources.iter().map(|resource| resource.name.clone());
        let by_name = names.zip(engine.decoders().into_iter().enumerate()).collect();
        let date = engine.settings().start;
        let start = engine.catalog().clock.as_ref().map(|clock| (clock.format(date), date));
        Ok(Description { model: self.model_type.clone(), resources, start, by_name })
    }

    /// All the outside events that the model reads under this name, in the order of their starts.
    pub fn outside_events(
        &self,
        plan: &Plan,
        options: &RunOptions,
        name: &str,
    ) -> Result<Vec<Event<Value>>, Error> {
        let engine = self.launch_empty(plan, options)?.driver.engine;
        let sets = Vec::from_iter(Event::sets(engine.model()));
        match sets.iter().find(|(known, _)| *known == name) {
            Some((_, list)) => Ok(list()),
            None => Err(Error::Options(unknown("set of events", name, sets.iter().map(|it| it.0)))),
        }
    }
}

/// Lists the configuration, the activity types and the constraints, which are known without building the model.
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

    /// The recorded resource with this name.
    pub fn resource(&self, name: &str) -> Option<&ResourceType> {
        Some(&self.resources[self.by_name.get(name)?.0])
    }

    /// A value as results hold it, once it has been read as the type of a discrete resource. So the
    /// order of its fields and the spelling of its numbers no longer matter.
    pub fn effective_value(&self, resource: &str, given: &Value) -> Result<Value, DecodeError> {
        let Some((_, decode)) = self.by_name.get(resource) else {
            let names = self.resources.iter().map(|each| each.name.as_str());
            return Err(DecodeError::new(unknown("resource", resource, names)));
        };
        Ok(Value::of(&*decode(given)?))
    }

    /// Lines that list parameters for people, as this does for each activity type.
    pub fn parameter_lines(parameters: Vec<Parameter>) -> Vec<String> {
        columns(&text::parameter_rows(parameters), [Align::Left; 4]).collect()
    }

    /// Parameters as [`to_value`](Self::to_value) lists them.
    pub fn parameter_values(parameters: Vec<Parameter>) -> Value {
        declaration::parameters(parameters, Defaults::Listed)
    }

    /// The names of the constraints, in the order in which they are checked.
    pub fn constraints(&self) -> impl Iterator<Item = &str> {
        self.model.constraints().iter().map(|constraint| &*constraint.name)
    }

    /// The `model` object of a PlanDev plan file, with a `default` on each parameter that has one.
    ///
    /// The layout is that of version 3, and it is what `describe --json` writes.
    pub fn to_value(&self) -> Value {
        model_object(&*self.model, &self.resources, &[], Defaults::Listed)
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
