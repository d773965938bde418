//! Which part of a built model a task acts for.

pub(crate) mod layout;

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;

use crate::clock::MissionClock;
use crate::protocol::Model;
use crate::time::Timestamp;
use layout::Layout;

pub(crate) struct Instance {
    pub(crate) mission: Box<dyn Any>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) start: Timestamp,
    pub(crate) clock: Option<MissionClock>,
    /// What lists each set of outside events, by its name.
    pub(crate) event_lists: Vec<(String, Box<dyn Any>)>,
}

#[derive(Clone)]
pub(crate) struct Scope {
    instance: Rc<Instance>,
    part: usize,
}

impl Scope {
    pub(crate) fn new(model: &Model, part: usize) -> Self {
        Self {
            instance: model
                .clone()
                .downcast()
                .expect("the driver hands back the model it was given"),
            part,
        }
    }

    /// The innermost subsystem whose fields spell the start of `path`, or else the mission.
    pub(crate) fn named(model: &Model, path: &str) -> Self {
        let mission = Self::new(model, 0);
        let leads_to = |part: &str| {
            path.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let part = mission.instance.layout.parts.iter().rposition(|part| leads_to(&part.path));
        Self { part: part.unwrap_or(0), ..mission }
    }

    pub(crate) fn part(&self) -> usize {
        self.part
    }

    pub(crate) fn start(&self) -> Timestamp {
        self.instance.start
    }

    #[track_caller]
    pub(crate) fn clock(&self) -> MissionClock {
        MissionClock::required(self.instance.clock.clone())
    }

    /// The directive types that an activity has within this part, or else the closest owner that has any.
    pub(crate) fn nearest_directive_types(&self, activity: TypeId) -> Vec<usize> {
        let Layout { parts, directive_types } = &*self.instance.layout;
        let owners = std::iter::successors(Some(self.part), |&part| parts[part].owner);
        let mut offered = owners.map(|owner| -> Vec<_> {
            let within = parts[owner].within.clone();
            within.filter_map(|part| directive_types.get(&(part, activity)).copied()).collect()
        });
        offered.find(|offered| !offered.is_empty()).unwrap_or_default()
    }

    pub(crate) fn model(&self, part: usize) -> &dyn Any {
        self.instance.layout.find(&*self.instance.mission, part)
    }

    /// The part of a given type: this one, or else the only one in the closest owner that has any.
    #[track_caller]
    pub(crate) fn nearest(self, model: TypeId, name: &str) -> Self {
        let parts = &self.instance.layout.parts;
        let mut around = Some(self.part);
        while let Some(owner) = around {
            let mut found = parts[owner].within.clone().filter(|&part| parts[part].model == model);
            match (found.next(), found.next()) {
                (None, _) => around = parts[owner].owner,
                (Some(part), None) => return Self { part, ..self },
                (Some(one), Some(other)) => panic!(
                    "both `{}` and `{}` are a `{name}`; say which with `activity.on(&subsystem)`, \
                     or let the task take their owner",
                    parts[one].path, parts[other].path
                ),
            }
        }
        undeclared(name)
    }

    /// The part that is this very value.
    #[track_caller]
    pub(crate) fn part_at(&self, subsystem: &dyn Any, name: &str) -> usize {
        let parts = &self.instance.layout.parts;
        let is_it = |&part: &usize| {
            parts[part].model == subsystem.type_id()
                && std::ptr::addr_eq(self.model(part), subsystem)
        };
        match (0..parts.len()).find(is_it) {
            Some(part) => part,
            None => undeclared(name),
        }
    }

    #[track_caller]
    pub(crate) fn directive_type(&self, part: usize, activity: TypeId) -> usize {
        let found = self.instance.layout.directive_types.get(&(part, activity));
        *found
            .expect("the activity is not registered; write its effect model with `#[effect_model]`")
    }

    /// This part, which is an `M`.
    pub(crate) fn typed<M: 'static>(&self) -> &M {
        self.model(self.part).downcast_ref().expect("a task is given a part of its own type")
    }
}

#[cold]
#[track_caller]
fn undeclared(name: &str) -> ! {
    panic!(
        "this `{name}` is not part of the mission; declare it, as in `#[mission_model(subsystems(field: {name}))]`"
    )
}
