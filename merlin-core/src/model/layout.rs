//! The tree of a mission's subsystems.

use std::any::{Any, TypeId, type_name};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::MissionModel;

type Projection = Box<dyn Send + Sync + Fn(&dyn Any) -> &dyn Any>;

/// A field of a mission that is a model of its own.
#[expect(missing_debug_implementations, reason = "only generated code holds one")]
pub struct Subsystem {
    field: &'static str,
    prefix: &'static str,
    model: TypeId,
    model_name: &'static str,
    project: Projection,
    subsystems: fn() -> Vec<Subsystem>,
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

/// The mission itself, or one subsystem at any depth.
pub(super) struct Part {
    /// The fields that lead here, joined by `/`.
    pub(super) path: String,
    pub(super) prefix: String,
    pub(super) model: TypeId,
    pub(super) model_name: &'static str,
    pub(super) owner: Option<usize>,
    /// This part and all within it.
    pub(super) within: Range<usize>,
    project: Projection,
}

pub(super) struct Layout {
    /// Each owner comes just before what it holds.
    pub(super) parts: Vec<Part>,
    /// Finds a directive type by its part and its Rust type.
    pub(super) directive_types: FxHashMap<(usize, TypeId), usize>,
}

impl Layout {
    pub(super) fn of<M: MissionModel>() -> Self {
        let mut layout = Self { parts: Vec::new(), directive_types: FxHashMap::default() };
        layout.add(Subsystem::new::<M, M>("", "", |mission| mission), None);
        layout
    }

    fn add(&mut self, subsystem: Subsystem, owner: Option<usize>) {
        let Subsystem { field, prefix, model, model_name, project, subsystems } = subsystem;
        let (path, prefix) = match owner.map(|owner| &self.parts[owner]) {
            Some(owner) => {
                (crate::builder::joined(&owner.path, field), owner.prefix.clone() + prefix)
            }
            None => Default::default(),
        };
        let index = self.parts.len();
        self.parts.push(Part {
            path,
            prefix,
            model,
            model_name,
            owner,
            within: index..index,
            project,
        });
        for subsystem in subsystems() {
            self.add(subsystem, Some(index));
        }
        self.parts[index].within.end = self.parts.len();
    }

    /// How many parts are of this type.
    pub(super) fn count(&self, model: TypeId) -> usize {
        self.parts.iter().filter(|part| part.model == model).count()
    }

    pub(super) fn find<'a>(&self, mission: &'a dyn Any, part: usize) -> &'a dyn Any {
        let part = &self.parts[part];
        part.owner.map_or(mission, |owner| (part.project)(self.find(mission, owner)))
    }
}
