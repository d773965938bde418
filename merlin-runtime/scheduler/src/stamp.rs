//! The note in a directive's metadata that says which goal has placed it.
//!
//! `goal` has the goal's name, `part` the place of a simple goal within a composite, and `placed` a
//! checksum by which a later run can tell that the planner has changed the directive. One that is
//! anchored to another also has `placed_link`, with its own id and that of the other.

use crc32fast::Hasher;
use merlin_core::value::{Value, ValueMapper};
use merlin_simulation::plan::{Anchor, Directive, Plan};

use crate::bench::{Placed, Placement};
use crate::brief::Brief;

const FIELDS: [&str; 4] = ["goal", "part", "placed", "placed_link"];

pub(crate) fn apply(directive: &mut Directive, leaf: usize, brief: &Brief) {
    let entry = &brief.entries[brief.leaves[leaf].entry];
    let mut fields = other_fields(directive);
    fields.push(("goal".into(), Value::String(entry.name.clone())));
    if entry.node.leaves.len() > 1 {
        fields.push(("part".into(), Value::Int((leaf - entry.node.leaves.start) as i128)));
    }
    fields.push(("placed".into(), Value::Int(checksum(directive).into())));
    if let Some(anchor) = directive.anchor.directive() {
        fields.push(("placed_link".into(), Value::of(&[directive.id, anchor])));
    }
    directive.metadata = Value::Struct(fields);
}

pub(crate) fn remove(directive: &mut Directive) -> &Directive {
    directive.metadata = Value::Struct(other_fields(directive));
    directive
}

fn other_fields(directive: &mut Directive) -> Vec<(String, Value)> {
    let Value::Struct(mut fields) = std::mem::take(&mut directive.metadata) else {
        return Vec::new();
    };
    fields.retain(|(name, _)| !FIELDS.contains(&name.as_str()));
    fields
}

/// A planner's own note that happens to be called `goal` is no stamp.
pub(crate) fn goal_of(directive: &Directive) -> Option<&str> {
    directive.metadata.get("placed").and(directive.metadata.get("goal"))?.as_str()
}

/// The directives that carry the name of one of these goals.
pub(crate) fn stamped(plan: &Plan, brief: &Brief) -> Placed {
    let placement = |directive: &Directive| {
        let name = goal_of(directive)?;
        let leaves = &brief.entries.iter().find(|entry| entry.name == name)?.node.leaves;
        let part = directive.metadata.get("part").and_then(Value::as_f64).unwrap_or(0.0) as usize;
        Some((directive.id, Placement::free(leaves.start + part.min(leaves.len() - 1))))
    };
    plan.directives.iter().filter_map(placement).collect()
}

pub(crate) fn noted_checksum(directive: &Directive) -> Option<u32> {
    directive.metadata.get("placed").and_then(|noted| u32::decode(noted).ok())
}

pub(crate) fn is_as_placed(directive: &Directive) -> bool {
    noted_checksum(directive) == Some(checksum(directive)) && !has_another_anchor(directive)
}

/// Once its own id has changed, the plan has been renumbered and the noted anchor says nothing.
fn has_another_anchor(directive: &Directive) -> bool {
    let link = directive.metadata.get("placed_link").and_then(|link| <[i64; 2]>::decode(link).ok());
    link.is_some_and(|[id, anchor]| {
        id == directive.id && directive.anchor.directive() != Some(anchor)
    })
}

/// It is the same after a spreadsheet or PlanDev has respelt the numbers and renumbered the ids.
pub(crate) fn checksum(directive: &Directive) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(directive.activity_type.as_bytes());
    hasher.update(&directive.offset.as_micros().to_le_bytes());
    hasher.update(match directive.anchor {
        Anchor::PlanStart => b"s",
        Anchor::PlanEnd => b"e",
        Anchor::StartOf(_) => b"S",
        Anchor::EndOf(_) => b"E",
    });
    feed(&directive.arguments, &mut hasher);
    hasher.finalize()
}

fn feed(value: &Value, hasher: &mut Hasher) {
    match (value, value.as_f64()) {
        (_, Some(number)) => hasher.update(&number.to_le_bytes()),
        (Value::List(items), _) => items.iter().for_each(|item| feed(item, hasher)),
        (Value::Struct(fields), _) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|(name, _)| name);
            for (name, field) in fields {
                hasher.update(name.as_bytes());
                feed(field, hasher);
            }
        }
        (other, _) => hasher.update(other.to_string().as_bytes()),
    }
}
