//! From the JSON of a goals file to goals, or to a list of all its mistakes.

mod activities;
mod demands;
mod reader;
mod windows;

use std::rc::Rc;

use merlin_core::data::Event;
use merlin_core::value::Value;
use merlin_simulation::plan::PlanError;
use merlin_simulation::{Description, Error};

use crate::brief::{Brief, Entry, Frame, Leaf, Node, NodeKind};
use crate::condition::{Condition, Limit};
use crate::goal::{Demand, Goal};
use crate::solver::Function;
use crate::when::When;
use reader::{Field, Reader};

const VERSION: u8 = 1;

/// The keys that any goal may have.
const COMMON: [&str; 4] = ["name", "description", "during", "all_or_nothing"];

/// The keys that say what kind a goal is.
const KINDS: [&str; 8] =
    ["every", "for_each", "count", "total", "requests", "all_of", "any_of", "function"];

/// What lists the outside events of a name.
pub(crate) type Events<'a> = &'a dyn Fn(&str) -> Result<Vec<Event<Value>>, Error>;

pub(crate) fn read(
    tree: &Value,
    frame: Frame,
    description: &Description,
    events: Events<'_>,
) -> Result<(Brief, Vec<Function>), PlanError> {
    let (leaves, functions, problems) = Default::default();
    let mut reader = Reader { frame: &frame, description, events, leaves, functions, problems };
    let parts = reader.file(&Field::root(tree));
    let Reader { leaves, functions, problems, .. } = reader;
    match parts.filter(|_| problems.is_empty()) {
        Some((conditions, entries)) => {
            Ok((Brief { frame: frame.into(), conditions, entries, leaves }, functions))
        }
        None => Err(PlanError::new(problems)),
    }
}

impl Reader<'_> {
    fn file(&mut self, file: &Field<'_>) -> Option<(Vec<Condition>, Vec<Entry>)> {
        // The version comes first, since another version may have other fields.
        let Some(version) = file.get("version") else {
            return self
                .refuse(file, format!("a goals file is an object with \"version\": {VERSION}"));
        };
        if version.value.as_f64() != Some(VERSION.into())
            && version.value.as_str() != Some(&VERSION.to_string())
        {
            return self.refuse(
                &version,
                format!(
                    "this program reads version {VERSION} of a goals file, not {}",
                    version.value
                ),
            );
        }
        self.object(file, &["$schema", "version", "description", "conditions", "goals"]);
        let conditions = file.get("conditions").map(|list| self.each(&list, Self::condition));
        let mut names = Vec::new();
        let entries = self.required(file, "goals").and_then(|list| {
            self.each(&list, |reader, goal| {
                let name =
                    reader.required(goal, "name").and_then(|name| reader.new_name(&name, &names));
                let description =
                    goal.get("description").and_then(|it| reader.text(&it)).map(Into::into);
                let node = reader.goal(goal, names.len(), None);
                names.push(name.unwrap_or_default());
                Some(Entry { name: name?.into(), description, node: node? })
            })
        });
        Some((conditions.unwrap_or(Some(Vec::new()))?, entries?))
    }

    fn new_name<'v>(&mut self, field: &Field<'v>, taken: &[&str]) -> Option<&'v str> {
        match self.text(field)? {
            name if name.trim().is_empty() => self.refuse(field, "it is empty"),
            name if taken.contains(&name) => {
                self.refuse(field, format!("another goal is named `{name}`"))
            }
            name => Some(name),
        }
    }

    fn condition(&mut self, field: &Field<'_>) -> Option<Condition> {
        self.object(field, &["name", "description", "activities", "only_when", "apart_from"])?;
        let types = self.required(field, "activities").and_then(|it| self.activity_types(&it));
        let (key, value) = self.one_of(field, &["only_when", "apart_from"])?;
        let limit = match key {
            "only_when" => Limit::OnlyWhen(self.limiting_windows(&value)?),
            _ => Limit::ApartFrom(self.activity_types(&value)?),
        };
        let types = types?;
        let name = match (field.get("name"), &limit) {
            (Some(name), _) => self.text(&name)?.into(),
            (None, Limit::ApartFrom(others)) => {
                format!("{} apart from {}", types.join(", "), others.join(", "))
            }
            (None, Limit::OnlyWhen(_)) => format!("{} only when {}", types.join(", "), value.value),
        };
        if let Limit::OnlyWhen(when) = &limit
            && let Some(own) = types.iter().find(|name| when.mentions(name))
        {
            return self.refuse(
                &value,
                format!("`{own}` would rule itself out; to keep those apart, use `apart_from`"),
            );
        }
        Some(Condition { name, types, limit })
    }

    /// `entry` is the place of the outermost goal, and `during` has the windows of those around it.
    fn goal(&mut self, field: &Field<'_>, entry: usize, during: Option<&When>) -> Option<Node> {
        let own = field.get("during").and_then(|it| self.limiting_windows(&it));
        let during = match (during.cloned(), own) {
            (Some(outer), Some(own)) => Some(When::All(vec![outer, own])),
            (outer, own) => outer.or(own),
        };
        let is_all_or_nothing =
            field.get("all_or_nothing").and_then(|it| self.decode(&it)).unwrap_or(false);
        // A count and a total make one kind together.
        let kinds = KINDS.into_iter().filter(|key| *key != "total" || field.get("count").is_none());
        let (key, value) = self.one_of(field, &Vec::from_iter(kinds))?;
        let own_keys: &[&str] = match key {
            "every" => &["every", "first", "place", "existing"],
            "for_each" => &["for_each", "starts", "ends", "anchor", "place", "existing"],
            "count" | "total" => &["count", "total", "place", "existing"],
            "requests" => &["requests", "effort"],
            "function" => &["function", "arguments"],
            _ => &[key],
        };
        self.object(field, &[&COMMON, own_keys].concat());

        let first = self.leaves.len();
        let kind = if let "all_of" | "any_of" = key {
            let parts =
                self.each(&value, |reader, part| reader.goal(part, entry, during.as_ref()))?;
            if parts.is_empty() {
                return self.refuse(&value, "it lists no goal");
            }
            if key == "all_of" { NodeKind::AllOf(parts) } else { NodeKind::AnyOf(parts) }
        } else {
            let goal = Goal { during, ..self.simple_goal(field, key, &value)? };
            if matches!(goal.demand, Demand::Function(_)) && goal.during.is_some() {
                return self.refuse(
                    field,
                    "`during` does not apply to a function; give it a parameter instead",
                );
            }
            self.leaves.push(Leaf { goal: Rc::new(goal), entry, owner: first });
            NodeKind::Leaf
        };
        Some(Node { kind, is_all_or_nothing, leaves: first..self.leaves.len() })
    }
}
