//! The model under construction.

use std::any::{Any, TypeId};
use std::collections::hash_map::Entry;
use std::mem;
use std::panic::Location;

use rustc_hash::FxHashMap;
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use crate::activity::Failure;
use crate::clock::MissionClock;
use crate::protocol::{Initializer, ModelError, NodeId, Recorder, ResourceType, explained};
use crate::scope::layout::joined;
use crate::time::Timestamp;

type Source = &'static Location<'static>;

/// The lists are opaque, since outside data is built on this module.
pub(crate) type EventLists = Vec<(String, Box<dyn Any>)>;

#[derive(Default)]
pub(crate) struct Parts {
    /// The present scope.
    pub(crate) path: String,
    pub(crate) clock: Option<MissionClock>,
    /// Held back until the end, since units and descriptions are added after the fact.
    pub(crate) recordings: Vec<Recording>,
    /// Each owner comes before what it holds.
    pub(crate) subsystems: Vec<BuiltSubsystem>,
    /// What lists each set of outside events, by the name of the resource that counts them.
    pub(crate) event_lists: EventLists,
    names: FxHashMap<(&'static str, String), Source>,
    clash: Option<ModelError>,
}

/// A subsystem that was built, whether or not the mission declares it.
pub(crate) struct BuiltSubsystem {
    pub(crate) name: String,
    pub(crate) model: TypeId,
    pub(crate) model_name: &'static str,
    pub(crate) must_be_declared: fn() -> bool,
}

impl BuiltSubsystem {
    fn undeclared(&self) -> ModelError {
        let name = &self.name;
        let path = self.model_name.split('<').next().unwrap_or_default();
        let model = path.rsplit("::").next().unwrap_or_default();
        ModelError::Failed(format!(
            "subsystem `{name}` is not declared, so its activities and constraints would be lost; keep it in \
             a field, and list that on its owner: `#[mission_model(subsystems({name}: {model}))]`"
        ))
    }
}

/// A profile that the results are to hold.
pub(crate) struct Recording {
    pub(crate) resource: ResourceType,
    pub(crate) node: NodeId,
    pub(crate) recorder: Box<dyn Recorder>,
    pub(crate) is_wanted: bool,
}

pub(crate) struct Building<'a> {
    pub(crate) initializer: &'a mut dyn Initializer,
    pub(crate) parts: &'a mut Parts,
    pub(crate) start: Timestamp,
}

impl<'a> ReborrowMut<'a> for Building<'_> {
    type Result = Building<'a>;

    fn reborrow_mut(&'a mut self) -> Building<'a> {
        Building { initializer: self.initializer, parts: self.parts, start: self.start }
    }
}

scoped_thread_local!(static mut BUILDING: for<'a> Building<'a>);

impl Building<'_> {
    /// Opens a scope, and gives the one to go back to.
    pub(crate) fn enter(&mut self, name: &str) -> String {
        let inner = joined(&self.parts.path, name);
        mem::replace(&mut self.parts.path, inner)
    }

    /// The full form of a name, which nothing else of this kind may have.
    pub(crate) fn claim(&mut self, kind: &'static str, name: &str, source: Source) -> String {
        let name = joined(&self.parts.path, name);
        match self.parts.names.entry((kind, name.clone())) {
            Entry::Vacant(vacant) => _ = vacant.insert(source),
            // A stock resource claims its name twice, and its author thinks of it as a resource.
            Entry::Occupied(first) => {
                let is_first = match &self.parts.clash {
                    Some(ModelError::DuplicateName { name: earlier, .. }) => *earlier == name,
                    _ => true,
                };
                if is_first {
                    let (name, first) = (name.clone(), *first.get());
                    self.parts.clash =
                        Some(ModelError::DuplicateName { kind, name, first, second: source });
                }
            }
        }
        name
    }
}

pub(crate) fn is_building() -> bool {
    BUILDING.is_set()
}

#[track_caller]
pub(crate) fn with<R>(declare: impl FnOnce(&mut Building<'_>) -> R) -> R {
    assert!(
        is_building(),
        "resources can be declared and derived only while the model is built, \
         so do that in `new` and keep its handle; \
         in a task, read them with `get()` and work on the values; \
         in a constraint, work on `run.real(x)` or `run.discrete(x)`"
    );
    BUILDING.with(|mut building| declare(&mut building))
}

pub(crate) fn build<T>(
    initializer: &mut dyn Initializer,
    start: Timestamp,
    clock: Option<MissionClock>,
    declared: impl Fn(TypeId) -> usize,
    declare: impl FnOnce() -> Result<T, Failure>,
) -> Result<(T, EventLists), ModelError> {
    let mut parts = Parts { clock, ..Parts::default() };
    let building = Building { initializer: &mut *initializer, parts: &mut parts, start };
    let model = BUILDING.set(building, declare);
    let model = model.map_err(|failure| ModelError::Failed(explained(&*failure)))?;
    if let Some(clash) = parts.clash {
        return Err(clash);
    }
    let mut built_so_far = FxHashMap::<TypeId, usize>::default();
    let is_lost = |built: &&BuiltSubsystem| {
        let count = built_so_far.entry(built.model).or_default();
        *count += 1;
        *count == declared(built.model) + 1 && (built.must_be_declared)()
    };
    if let Some(lost) = parts.subsystems.iter().find(is_lost) {
        return Err(lost.undeclared());
    }
    for recording in parts.recordings.into_iter().filter(|recording| recording.is_wanted) {
        initializer.resource(recording.resource, recording.node, recording.recorder);
    }
    Ok((model, parts.event_lists))
}
