//! Compares values field by field.

use std::collections::{BTreeMap, BTreeSet};

use merlin_core::value::{Schema, Value};
use rustc_hash::FxHashMap;

use crate::Results;
use crate::plan::Waiver;
use crate::wording::{self, field_schema};

/// One field that differs, of a directive or of a plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldChange {
    /// Its path, such as `arguments.battery.capacity`.
    pub field: String,
    /// Its value in the first plan, with any default filled in. It is null if there is none.
    pub before: Value,
    /// The same for the second plan.
    pub after: Value,
    /// Its type and unit, if the model declares them.
    pub schema: Option<Schema>,
}

/// Adds a change for each innermost field in which two values differ.
pub(super) fn compare(
    changes: &mut Vec<FieldChange>,
    field: &str,
    [before, after]: [&Value; 2],
    schema: Option<&Schema>,
) {
    match (before, after) {
        _ if before == after => {}
        (Value::Struct(old), Value::Struct(new)) => {
            let [old_names, new_names] = [old, new].map(|fields| by_name(fields));
            let gone = old.iter().filter(|(name, _)| !new_names.contains_key(name.as_str()));
            for (name, _) in new.iter().chain(gone) {
                let values = [&old_names, &new_names]
                    .map(|fields| fields.get(name.as_str()).copied().unwrap_or(&Value::Null));
                compare(changes, &format!("{field}.{name}"), values, field_schema(schema, name));
            }
        }
        _ => changes.push(FieldChange {
            field: field.into(),
            before: before.clone(),
            after: after.clone(),
            schema: schema.cloned(),
        }),
    }
}

fn by_name(fields: &[(String, Value)]) -> FxHashMap<&str, &Value> {
    fields.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

/// The changes to the window, the configuration, the data files and the waivers.
pub(super) fn settings(before: &Results, after: &Results) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    let mut add = |field, schema, value_of: &dyn Fn(&Results) -> Value| {
        compare(&mut changes, field, [&value_of(before), &value_of(after)], schema);
    };
    add("start", None, &|run| Value::String(run.date(run.header.from).to_string()));
    add("end", None, &|run| Value::String(run.date(run.header.horizon).to_string()));
    let schema = Some(&after.header.catalog.configuration);
    add("configuration", schema, &|run| Value::of(&**run.blueprint.configuration()));

    // Two plans in different folders may mean different files by one name.
    add("data", None, &|run| {
        let contents = run.data_files().iter().map(|file| {
            let fingerprint = file.fingerprint.map_or("absent".into(), |it| it.to_string());
            (file.name.display().to_string(), Value::String(fingerprint))
        });
        Value::Struct(BTreeMap::from_iter(contents).into_iter().collect())
    });

    let in_words = |Waiver { rule, start, end, reason }: &Waiver| {
        format!("{rule} from {start} to {end}: {}", wording::printable(reason))
    };
    let [old, new] =
        [before, after].map(|run| BTreeSet::from_iter(run.plan().waivers.iter().map(in_words)));
    for waiver in old.symmetric_difference(&new) {
        let text = Value::String(waiver.clone());
        let values =
            if old.contains(waiver) { [&text, &Value::Null] } else { [&Value::Null, &text] };
        compare(&mut changes, "waiver", values, None);
    }
    changes
}
