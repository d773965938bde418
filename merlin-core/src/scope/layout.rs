//! The tree of a mission's subsystems.

use std::any::{Any, TypeId};
use std::ops::Range;

use rustc_hash::FxHashMap;

type Projection = Box<dyn Send + Sync + Fn(&dyn Any) -> &dyn Any>;

/// A field of a mission that is a model of its own.
#[expect(missing_debug_implementations, reason = "only generated code holds one")]
pub struct Subsystem {
    pub(crate) field: &'static str,
    pub(crate) prefix: &'static str,
    pub(crate) model: TypeId,
    pub(crate) model_name: &'static str,
    pub(crate) project: Projection,
    pub(crate) subsystems: fn() -> Vec<Subsystem>,
}

/// The mission itself, or one subsystem at any depth.
pub(crate) struct Part {
    /// The fields that lead here, joined by `/`.
    pub(crate) path: String,
    pub(crate) prefix: String,
    pub(crate) model: TypeId,
    pub(crate) model_name: &'static str,
    pub(crate) owner: Option<usize>,
    /// This part and all within it.
    pub(crate) within: Range<usize>,
    project: Projection,
}

pub(crate) struct Layout {
    /// Each owner comes just before what it holds.
    pub(crate) parts: Vec<Part>,
    /// Finds a directive type by its part and its Rust type.
    pub(crate) directive_types: FxHashMap<(usize, TypeId), usize>,
}

impl Layout {
    pub(crate) fn new(mission: Subsystem) -> Self {
        let mut layout = Self { parts: Vec::new(), directive_types: FxHashMap::default() };
        layout.add(mission, None);
        layout
    }

    fn add(&mut self, subsystem: Subsystem, owner: Option<usize>) {
        let Subsystem { field, prefix, model, model_name, project, subsystems } = subsystem;
        let (path, prefix) = match owner.map(|owner| &self.parts[owner]) {
            Some(owner) => (joined(&owner.path, field), owner.prefix.clone() + prefix),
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
    pub(crate) fn count(&self, model: TypeId) -> usize {
        self.parts.iter().filter(|part| part.model == model).count()
    }

    pub(crate) fn find<'a>(&self, mission: &'a dyn Any, part: usize) -> &'a dyn Any {
        let part = &self.parts[part];
        part.owner.map_or(mission, |owner| (part.project)(self.find(mission, owner)))
    }
}

/// A name within a path.
pub(crate) fn joined(path: &str, name: &str) -> String {
    match (path, name) {
        ("", only) | (only, "") => only.into(),
        _ => format!("{path}/{}", name.trim_start_matches('/')),
    }
}
