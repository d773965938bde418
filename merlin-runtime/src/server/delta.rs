//! The difference between two plans. It serves for undoing, for keeping unsaved edits, and for
//! laying them over a file that has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::{fmt, mem};

use merlin_core::value::Value;
use serde::{Deserialize, Serialize};

use super::forms::{Date, DirectiveForm, Length, TagForm, WaiverForm, all_into, fields};
use crate::plan::{Directive, Plan};

/// Names a part of a plan that is changed, and can clash, as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Key {
    Name,
    Bounds,
    Tags,
    Waivers,
    NeedsState,
    Argument(String),
    Directive(i64),
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => out.write_str("the plan's name"),
            Self::Bounds => out.write_str("the plan's start and end"),
            Self::Tags => out.write_str("the plan's tags"),
            Self::Waivers => out.write_str("the waivers"),
            Self::NeedsState => out.write_str("the plan's need for a saved state"),
            Self::Argument(name) => write!(out, "`{name}` in the configuration"),
            Self::Directive(id) => write!(out, "directive {id}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Name(String),
    Bounds(Date, Length),
    Tags(Vec<TagForm>),
    Waivers(Vec<WaiverForm>),
    NeedsState(bool),
    Argument(Value),
    Directive(Box<DirectiveForm>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Change {
    before: Option<Part>,
    after: Option<Part>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(Key, Change)>", into = "Vec<(Key, Change)>")]
pub(super) struct Delta(BTreeMap<Key, Change>);

impl From<Vec<(Key, Change)>> for Delta {
    fn from(changes: Vec<(Key, Change)>) -> Self {
        Self(changes.into_iter().filter(|(_, it)| it.before != it.after).collect())
    }
}

impl From<Delta> for Vec<(Key, Change)> {
    fn from(delta: Delta) -> Self {
        delta.0.into_iter().collect()
    }
}

/// All the parts of a plan but its directives.
fn frame(plan: &Plan) -> BTreeMap<Key, Part> {
    let own = [
        (Key::Name, Part::Name(plan.name.clone())),
        (Key::Bounds, Part::Bounds(Date(plan.start), Length(plan.duration))),
        (Key::Tags, Part::Tags(plan.tags.iter().map(Into::into).collect())),
        (Key::Waivers, Part::Waivers(plan.waivers.iter().map(Into::into).collect())),
        (Key::NeedsState, Part::NeedsState(plan.needs_state)),
    ];
    let arguments = fields(&plan.configuration).iter().cloned();
    arguments.map(|(name, value)| (Key::Argument(name), Part::Argument(value))).chain(own).collect()
}

fn part(directive: &Directive) -> Part {
    Part::Directive(Box::new(directive.into()))
}

impl Delta {
    pub(super) fn between(old: &Plan, new: &Plan) -> Self {
        let (mut gone, mut changes) = (frame(old), Vec::new());
        for (key, after) in frame(new) {
            changes.push((key.clone(), Change { before: gone.remove(&key), after: Some(after) }));
        }
        changes.extend(
            gone.into_iter().map(|(key, it)| (key, Change { before: Some(it), after: None })),
        );

        let mut gone: HashMap<_, _> = old.directives.iter().map(|it| (it.id, it)).collect();
        for after in &new.directives {
            let before = gone.remove(&after.id);
            if before != Some(after) {
                let change = Change { before: before.map(part), after: Some(part(after)) };
                changes.push((Key::Directive(after.id), change));
            }
        }
        let removal = |it| Change { before: Some(part(it)), after: None };
        changes.extend(gone.into_iter().map(|(id, it)| (Key::Directive(id), removal(it))));
        changes.into()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.0.keys()
    }

    pub(super) fn has(&self, key: &Key) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn directives(&self) -> impl Iterator<Item = i64> {
        self.keys().filter_map(|key| if let Key::Directive(id) = key { Some(*id) } else { None })
    }

    /// The id of the directive, if one is all that changes.
    pub(super) fn lone_directive(&self) -> Option<i64> {
        self.directives().next().filter(|_| self.0.len() == 1)
    }

    pub(super) fn only(mut self, keys: &BTreeSet<Key>) -> Self {
        self.0.retain(|key, _| keys.contains(key));
        self
    }

    pub(super) fn reversed(mut self) -> Self {
        self.0.values_mut().for_each(|change| mem::swap(&mut change.before, &mut change.after));
        self
    }

    /// Has it go on to make another change too.
    pub(super) fn extend(&mut self, next: Self) {
        for (key, Change { before, after }) in next.0 {
            let before = self.0.remove(&key).map_or(before, |earlier| earlier.before);
            if before != after {
                self.0.insert(key, Change { before, after });
            }
        }
    }

    /// The plan with these parts as they are afterwards, whatever it had for them.
    pub(super) fn applied_to(&self, plan: &Plan) -> Plan {
        let mut plan = plan.clone();
        let places: HashMap<_, _> = plan.directives.iter().map(|it| it.id).zip(0..).collect();
        let mut removed = HashSet::new();
        for (key, change) in &self.0 {
            match (key, change.after.clone()) {
                (_, Some(Part::Name(name))) => plan.name = name,
                (_, Some(Part::Bounds(start, length))) => {
                    (plan.start, plan.duration) = (start.0, length.0)
                }
                (_, Some(Part::Tags(tags))) => plan.tags = all_into(tags),
                (_, Some(Part::Waivers(waivers))) => plan.waivers = all_into(waivers),
                (_, Some(Part::NeedsState(needs_state))) => plan.needs_state = needs_state,
                (_, Some(Part::Directive(form))) => match places.get(&form.id) {
                    Some(&place) => plan.directives[place] = (*form).into(),
                    None => plan.directives.push((*form).into()),
                },
                (Key::Directive(id), _) => _ = removed.insert(*id),
                (Key::Argument(name), Some(Part::Argument(value))) => {
                    set_field(&mut plan.configuration, name, Some(value));
                }
                (Key::Argument(name), _) => set_field(&mut plan.configuration, name, None),
                _ => {}
            }
        }
        plan.directives.retain(|directive| !removed.contains(&directive.id));
        plan
    }

    /// The parts that both change, each in its own way.
    pub(super) fn clashes(&self, other: &Self) -> impl Iterator<Item = &Key> {
        let clashes = |(key, own): &(&Key, &Change)| {
            other.0.get(key).is_some_and(|it| it.after != own.after && it.after != own.before)
        };
        self.0.iter().filter(clashes).map(|(key, _)| key)
    }

    /// The same edits, with the ids that their directives have after another delta of the same plan.
    ///
    /// A file without ids has its directives numbered in order, so a new line there renumbers the
    /// rest. And where both add a directive under one id, this one's gets another, from `free` on.
    /// There is none if two directives would come to have one id.
    pub(super) fn renumbered_for(self, other: &Self, free: i64) -> Option<Self> {
        let added = |delta: &Self, id| match delta.0.get(&Key::Directive(id)) {
            Some(Change { before: None, after: Some(Part::Directive(it)) }) => {
                Some((it.r#type.clone(), it.offset))
            }
            _ => None,
        };
        let is_taken =
            |id: &i64| added(&self, *id).zip(added(other, *id)).is_some_and(|(a, b)| a != b);
        let mut ids = other.renumbering();
        ids.extend(self.directives().filter(is_taken).zip(free..=i64::MAX));
        let renumbered = |id: i64| ids.get(&id).copied().unwrap_or(id);
        let mut changes = BTreeMap::new();
        for (mut key, mut change) in self.0 {
            for part in [&mut change.before, &mut change.after] {
                if let Some(Part::Directive(form)) = part {
                    (form.id, form.anchor.id) =
                        (renumbered(form.id), form.anchor.id.map(renumbered));
                    key = Key::Directive(form.id);
                }
            }
            if changes.insert(key, change).is_some() {
                return None;
            }
        }
        Some(Self(changes))
    }

    /// The new id of each directive that has changed in nothing else.
    fn renumbering(&self) -> HashMap<i64, i64> {
        let likeness = |part: &Option<Part>| {
            let Some(Part::Directive(form)) = part else { return None };
            let mut nameless = form.clone();
            nameless.id = 0;
            Some((serde_json::to_string(&nameless).ok()?, form.id))
        };
        let mut former = HashMap::<_, Vec<_>>::new();
        for (text, id) in self.0.values().rev().filter_map(|change| likeness(&change.before)) {
            former.entry(text).or_default().push(id);
        }
        let present = self.0.values().filter_map(|change| likeness(&change.after));
        present.filter_map(|(text, id)| Some((former.get_mut(&text)?.pop()?, id))).collect()
    }
}

/// With no value, the field goes.
pub(super) fn set_field(whole: &mut Value, name: &str, value: Option<Value>) {
    let Value::Struct(fields) = whole else { return };
    match (fields.iter().position(|(own, _)| own == name), value) {
        (Some(place), Some(value)) => fields[place].1 = value,
        (Some(place), None) => _ = fields.remove(place),
        (None, value) => fields.extend(value.map(|value| (name.into(), value))),
    }
}
