//! The kinds of edit, and what each does to a plan.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Value, ValueMapper};
use serde::{Deserialize, Deserializer};

use super::delta::set_field;
use super::forms::{AnchorForm, Length, Named, TagForm, Time, WaiverForm, all_into};
use super::message::{Failure, Outcome};
use super::timing::length_of;
use crate::plan::{Anchor, Directive, Plan, argument_mut};
use crate::wording::counted;
use crate::{Resimulation, Simulator};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum Edit {
    Add(Fields),
    Set(Fields),
    Argument {
        id: Option<i64>,
        path: String,
        #[serde(default, deserialize_with = "even_null")]
        value: Option<Value>,
    },
    Shift {
        ids: Vec<i64>,
        by: Length,
    },
    Copy {
        ids: Vec<i64>,
        by: Length,
    },
    Remove {
        ids: Vec<i64>,
    },
    Plan(Frame),
}

/// A `null` is the value of an absent `Option`, and so is not the same as no value.
fn even_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    id: Option<i64>,
    r#type: Option<String>,
    name: Option<String>,
    enabled: Option<bool>,
    arguments: Option<Named>,
    tags: Option<Vec<TagForm>>,
    metadata: Option<Named>,
    anchor: Option<AnchorForm>,
    start: Option<Time>,
    offset: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Frame {
    name: Option<String>,
    start: Option<Time>,
    end: Option<Time>,
    configuration: Option<Named>,
    waivers: Option<Vec<WaiverForm>>,
}

/// What the edits are called when they are offered for undoing.
pub(super) fn label(edits: &[Edit]) -> String {
    let named = |edit: &Edit| match edit {
        Edit::Add(_) => ("Add", 1),
        Edit::Set(Fields { start: None, offset: None, .. })
        | Edit::Argument { id: Some(_), .. } => ("Change", 1),
        Edit::Set(_) => ("Move", 1),
        Edit::Shift { ids, .. } => ("Move", ids.len()),
        Edit::Copy { ids, .. } => ("Copy", ids.len()),
        Edit::Remove { ids } => ("Delete", ids.len()),
        Edit::Argument { id: None, .. } | Edit::Plan(_) => ("Change", 0),
    };
    let (verbs, counts): (Vec<_>, Vec<_>) = edits.iter().map(named).unzip();
    match counts.iter().sum() {
        0 => "Change the plan's settings".into(),
        _ if verbs.iter().any(|verb| *verb != verbs[0]) => "Change the plan".into(),
        count => format!("{} {}", verbs[0], counted(count, "directive", "directives")),
    }
}

/// Makes edits to a copy of a plan. Whether the outcome is sound is for the re-simulation to say.
pub(super) struct Editor<'a> {
    pub(super) plan: Plan,
    pub(super) added: Vec<i64>,
    simulator: &'a Simulator,
    /// It has the plan as it was, and tells how long directives last.
    line: &'a mut Resimulation,
    lead: Duration,
    places: HashMap<i64, usize>,
    lengths: HashMap<i64, Option<Duration>>,
    next_id: i64,
}

impl<'a> Editor<'a> {
    /// New directives get ids from `next_id` on.
    pub(super) fn new(
        simulator: &'a Simulator,
        line: &'a mut Resimulation,
        lead: Duration,
        next_id: i64,
    ) -> Self {
        let plan = line.plan().clone();
        let (places, lengths) = (places_in(&plan), HashMap::new());
        Self { plan, added: Vec::new(), simulator, line, lead, places, lengths, next_id }
    }

    pub(super) fn make(&mut self, edit: Edit) -> Outcome<()> {
        match edit {
            Edit::Add(fields) => self.add(fields),
            Edit::Set(fields) => {
                self.set(fields.id.ok_or_else(|| Failure::request("`set` needs an `id`"))?, fields)
            }
            Edit::Argument { id, path, value } => self.set_argument(id, &path, value),
            Edit::Shift { ids, by } => self.shift(&ids, by.0),
            Edit::Copy { ids, by } => self.copy(&ids, by.0),
            Edit::Remove { ids } => self.remove(&ids),
            Edit::Plan(frame) => self.set_frame(frame),
        }
    }

    fn place(&self, id: i64) -> Outcome<usize> {
        let missing = || Failure::refusal(Some(id), "", "the plan has no such directive");
        self.places.get(&id).copied().ok_or_else(missing)
    }

    fn directive(&mut self, id: i64) -> Outcome<&mut Directive> {
        let place = self.place(id)?;
        Ok(&mut self.plan.directives[place])
    }

    fn chosen(&self, ids: &[i64]) -> Outcome<HashSet<i64>> {
        ids.iter().map(|id| self.place(*id).map(|_| *id)).collect()
    }

    /// Gives the directive a new id.
    fn insert(&mut self, mut directive: Directive) -> Outcome<i64> {
        let id = self.next_id;
        if self.places.insert(id, self.plan.directives.len()).is_some() {
            return Err(Failure::refusal(None, "id", "there is no id above those in use"));
        }
        (directive.id, self.next_id) = (id, id.saturating_add(1));
        self.plan.directives.push(directive);
        self.added.push(id);
        Ok(id)
    }

    fn add(&mut self, fields: Fields) -> Outcome<()> {
        let is_timed = fields.start.is_some() || fields.offset.is_some();
        let Some(kind) = fields.r#type.clone().filter(|_| is_timed && fields.id.is_none()) else {
            return Err(Failure::request(
                "`add` needs a `type`, a `start` or an `offset`, and no `id`",
            ));
        };
        let id = self.insert(Directive::new(0, kind, Duration::ZERO))?;
        self.set(id, fields)
    }

    fn set(&mut self, id: i64, fields: Fields) -> Outcome<()> {
        let refusal = |reason: String| Failure::refusal(Some(id), "start_offset", reason);
        let former = self.directive(id)?.anchor;
        let anchor = fields.anchor.map_or(former, Into::into);
        let offset = match (fields.start, fields.offset) {
            (Some(_), Some(_)) => {
                return Err(Failure::request("give a `start` or an `offset`, not both"));
            }
            (None, Some(offset)) => {
                Some(Duration::decode(&offset).map_err(|it| refusal(it.to_string()))?)
            }
            (Some(start), None) => {
                let start = start.in_plan(&self.plan, self.simulator).map_err(refusal)?;
                Some(minus(start, self.time_of(anchor, id)?))
            }
            (None, None) if anchor == former => None,
            (None, None) => {
                let start = self.time_of(Anchor::StartOf(id), id)?;
                Some(minus(start, self.time_of(anchor, id)?))
            }
        };
        let directive = self.directive(id)?;
        (directive.anchor, directive.offset) = (anchor, offset.unwrap_or(directive.offset));
        if let Some(kind) = fields.r#type {
            if directive.name == directive.activity_type {
                directive.name.clone_from(&kind);
            }
            directive.activity_type = kind;
        }
        if let Some(name) = fields.name {
            directive.name = if name.is_empty() { directive.activity_type.clone() } else { name };
        }
        directive.enabled = fields.enabled.unwrap_or(directive.enabled);
        replace(&mut directive.arguments, fields.arguments.map(|it| it.0));
        replace(&mut directive.metadata, fields.metadata.map(|it| it.0));
        replace(&mut directive.tags, fields.tags.map(all_into));
        Ok(())
    }

    fn set_argument(&mut self, id: Option<i64>, path: &str, value: Option<Value>) -> Outcome<()> {
        let model = self.simulator.model_type();
        let (arguments, input, field) = match id {
            None => (&mut self.plan.configuration, model.configuration(), "simulation_arguments"),
            Some(id) => {
                let directive = self.directive(id)?;
                let unknown = || Failure::refusal(Some(id), "type", "the model has no such type");
                let (_, kind) =
                    model.directive_type(&directive.activity_type).ok_or_else(unknown)?;
                (&mut directive.arguments, kind.input(), "arguments")
            }
        };
        let (parameters, refusal) =
            (input.parameters(), |reason| Failure::refusal(id, field, reason));
        // The argument may be there under an earlier name, and must not come to be there twice.
        input.update_names(arguments);
        let is_parameter = parameters.iter().any(|parameter| parameter.name == path);
        match (value, path.rsplit_once('.').filter(|_| !is_parameter)) {
            (Some(value), _) => {
                *argument_mut(arguments, &parameters, path).map_err(refusal)?.0 = value
            }
            (None, None) => set_field(arguments, path, None),
            (None, Some((outer, name))) => {
                // A struct may have no defaults but those that its parameter gives.
                let mut defaults = Named::default().0;
                let (default, _) =
                    argument_mut(&mut defaults, &parameters, outer).map_err(refusal)?;
                let (whole, _) = argument_mut(arguments, &parameters, outer).map_err(refusal)?;
                set_field(whole, name, default.get(name).cloned());
            }
        }
        Ok(())
    }

    fn shift(&mut self, ids: &[i64], by: Duration) -> Outcome<()> {
        let chosen = self.chosen(ids)?;
        let is_carried =
            |id: i64| self.above(Anchor::StartOf(id)).skip(1).any(|it| chosen.contains(&it.id));
        for id in Vec::from_iter(chosen.iter().copied().filter(|id| !is_carried(*id))) {
            let directive = self.directive(id)?;
            directive.offset = directive.offset.saturating_add(by);
        }
        Ok(())
    }

    fn copy(&mut self, ids: &[i64], by: Duration) -> Outcome<()> {
        let mut copies = HashMap::new();
        for &id in ids {
            if let Entry::Vacant(copy) = copies.entry(id) {
                let original = self.directive(id)?.clone();
                copy.insert(self.insert(original)?);
            }
        }
        for &id in copies.values() {
            let copy = self.directive(id)?;
            if let Anchor::StartOf(anchor) | Anchor::EndOf(anchor) = &mut copy.anchor {
                *anchor = copies.get(anchor).copied().unwrap_or(*anchor);
            }
        }
        self.shift(&Vec::from_iter(copies.into_values()), by)
    }

    fn remove(&mut self, ids: &[i64]) -> Outcome<()> {
        let gone = self.chosen(ids)?;
        let is_gone = |anchor: Anchor| anchor.directive().is_some_and(|id| gone.contains(&id));
        let orphans =
            self.plan.directives.iter().filter(|it| !gone.contains(&it.id) && is_gone(it.anchor));
        for id in Vec::from_iter(orphans.map(|orphan| orphan.id)) {
            let heir = self.above(Anchor::StartOf(id)).map(|it| it.anchor).find(|it| !is_gone(*it));
            let heir = heir.unwrap_or(Anchor::PlanStart);
            let offset = self.time_since(heir, Anchor::StartOf(id), id)?;
            let orphan = self.directive(id)?;
            (orphan.anchor, orphan.offset) = (heir, offset);
        }
        self.plan.directives.retain(|directive| !gone.contains(&directive.id));
        self.places = places_in(&self.plan);
        Ok(())
    }

    fn set_frame(&mut self, frame: Frame) -> Outcome<()> {
        let time = |time: Option<Time>, field| {
            let time = time.map(|it| it.in_plan(&self.plan, self.simulator)).transpose();
            time.map_err(|reason| Failure::refusal(None, field, reason))
        };
        let start = time(frame.start, "start_time")?.unwrap_or(Duration::ZERO);
        let end = time(frame.end, "end_time")?.unwrap_or(self.plan.duration);
        let date = self.plan.start.as_microsecond().saturating_add(start.as_micros());
        let date = Timestamp::from_microsecond(date)
            .map_err(|it| Failure::refusal(None, "start_time", it))?;
        let plan = &mut self.plan;
        (plan.start, plan.duration) = (date, minus(end, start));
        for directive in plan.directives.iter_mut().filter(|it| it.anchor == Anchor::PlanStart) {
            directive.offset = minus(directive.offset, start);
        }
        self.lead = self.lead.saturating_add(start);
        replace(&mut plan.name, frame.name.filter(|name| !name.is_empty()));
        replace(&mut plan.configuration, frame.configuration.map(|it| it.0));
        replace(&mut plan.waivers, frame.waivers.map(all_into));
        Ok(())
    }

    /// The directive of an anchor, and those that it hangs on in turn. Even a cycle comes to an end.
    fn above(&self, anchor: Anchor) -> impl Iterator<Item = &Directive> {
        let find =
            |anchor: Anchor| Some(&self.plan.directives[*self.places.get(&anchor.directive()?)?]);
        std::iter::successors(find(anchor), move |it| find(it.anchor)).take(self.places.len())
    }

    /// The time of an anchor, which is needed to place the directive `asker`.
    fn time_of(&mut self, anchor: Anchor, asker: i64) -> Outcome<Duration> {
        self.time_since(Anchor::PlanStart, anchor, asker)
    }

    /// How long after `base` an anchor is. The base is the plan's start, or one that it hangs on.
    fn time_since(&mut self, base: Anchor, anchor: Anchor, asker: i64) -> Outcome<Duration> {
        anchor.directive().map(|id| self.place(id)).transpose()?;
        let (mut links, mut root) = (Vec::new(), anchor);
        for directive in self.above(anchor) {
            if root == base {
                break;
            }
            links.push((root, directive.offset));
            root = directive.anchor;
        }
        let is_from_end = root == Anchor::PlanEnd && base != root;
        let mut time = if is_from_end { self.plan.duration } else { Duration::ZERO };
        for (link, offset) in links.into_iter().rev() {
            time = time.saturating_add(offset);
            if let Anchor::EndOf(id) = link {
                time = time.saturating_add(self.length(id, time, asker)?);
            }
        }
        Ok(time)
    }

    fn length(&mut self, id: i64, likely_start: Duration, asker: i64) -> Outcome<Duration> {
        let length = match self.lengths.entry(id) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(entry) => {
                *entry.insert(length_of(self.line, id, likely_start.saturating_add(self.lead))?)
            }
        };
        length.ok_or_else(|| {
            let reason = format!("its time depends on the end of directive {id}, which does not end; give it an anchor and an offset");
            Failure::refusal(Some(asker), "anchor_id", reason)
        })
    }
}

fn places_in(plan: &Plan) -> HashMap<i64, usize> {
    plan.directives.iter().map(|directive| directive.id).zip(0..).collect()
}

/// A time that saturates lies outside any plan, and is refused for that.
fn minus(time: Duration, other: Duration) -> Duration {
    Duration::from_micros(time.as_micros().saturating_sub(other.as_micros()))
}

fn replace<T>(place: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *place = given;
    }
}
