//! The part of the file that says what each resource holds, so that it can be shown without the
//! model's data files.
//!
//! Version 1 lacks it.

use merlin_core::protocol::ProfileKind;
use merlin_core::time::Duration;
use merlin_core::value::{Shape, Value};
use merlin_engine::{Engine, Fault};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::format::{Kept, State};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shown {
    pub(crate) name: String,
    pub(crate) value: Kept,
    pub(crate) unit: Option<String>,
    /// Whether the value counts microseconds.
    pub(crate) is_duration: bool,
    pub(crate) is_correctable: bool,
}

/// The recorded resources and then the others that can be corrected, as they enter `time`.
pub(crate) fn shown(engine: &mut Engine, time: Duration) -> Result<Vec<Shown>, Box<Fault>> {
    let catalog = engine.catalog().clone();
    let mut all = Vec::new();
    for (resource, node) in catalog.resources.iter().zip(&catalog.nodes) {
        let is_discrete = resource.kind == ProfileKind::Discrete;
        all.push(Shown {
            name: resource.name.clone(),
            value: Kept::of(&engine.recorded_value(*node, time)?),
            unit: resource.schema.unit.clone(),
            is_duration: is_discrete && resource.schema.shape == Shape::Duration,
            is_correctable: false,
        });
    }
    let recorded: FxHashMap<_, _> = catalog.resources.iter().map(|it| &it.name).zip(0..).collect();
    for place in 0..engine.correctables().len() {
        let value = Kept::of(&engine.correctable_value(place, time)?);
        let resource = &engine.correctables()[place];
        let (name, schema) = (resource.name.clone(), (resource.schema)());
        let is_duration = schema.shape == Shape::Duration;
        let own = Shown { name, value, unit: schema.unit, is_duration, is_correctable: true };
        match recorded.get(&own.name).map(|&index: &usize| &mut all[index]) {
            Some(listed) => {
                *listed = Shown { unit: listed.unit.take().filter(|_| !is_duration), ..own }
            }
            None => all.push(own),
        }
    }
    Ok(all)
}

impl State {
    pub(crate) fn configuration(&self) -> Value {
        self.configuration.value()
    }

    /// The type and the start of each activity that has not ended.
    pub(crate) fn running(&self) -> impl Iterator<Item = (&str, Duration)> {
        let activities = self.groups.iter().filter_map(|group| group.activity.as_ref());
        activities.map(|it| (it.activity_type.as_str(), Duration::from_micros(it.start)))
    }
}
