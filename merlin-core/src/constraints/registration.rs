//! How a program finds its constraints.

use std::any::{Any, TypeId};
use std::panic::Location;

use super::{Run, Violation};
use crate::model::MissionModel;
use crate::protocol::ConstraintType;
use crate::scope::layout::joined;

type Check = fn(&dyn Any, &Run<'_>) -> Vec<Violation>;

/// The entry by which a program finds a constraint. `#[constraint]` submits it.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    pub(crate) model: TypeId,
    name: &'static str,
    description: Option<&'static str>,
    module: &'static str,
    source: &'static Location<'static>,
    is_warning: bool,
    pub(super) check: Check,
}

inventory::collect!(Registration);

impl Registration {
    /// The entry for a constraint on `M`. Its function is always handed an `M`.
    #[track_caller]
    pub const fn new<M: MissionModel>(
        name: &'static str,
        description: Option<&'static str>,
        module: &'static str,
        is_warning: bool,
        check: Check,
    ) -> Self {
        let source = Location::caller();
        Self { model: TypeId::of::<M>(), name, description, module, source, is_warning, check }
    }

    /// The constraint on the part of a mission that has this index and path.
    pub(crate) fn applied_to(&'static self, part: usize, path: &str) -> ConstraintType {
        ConstraintType {
            name: joined(path, self.name),
            description: self.description,
            is_warning: self.is_warning,
            source: self.source,
            crate_name: self.module.split_once("::").map_or(self.module, |(root, _)| root),
            part,
            rule: self,
        }
    }
}
