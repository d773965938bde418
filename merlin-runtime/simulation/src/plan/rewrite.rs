//! Changes the text of a JSON plan only where the plan has changed.

mod layout;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;

use super::json::{Read, Stop};
use super::revision::{Revision, duration_like, fields, is_same};
use super::{Anchor, Directive, Tag, Waiver};
use layout::{Container, Style};

const ACTIVITIES: &[&str] = &["activities", "activityInstances"];
const ARGUMENTS: &[&str] = &["arguments", "parameters"];
const START_TIME: &[&str] = &["start_time", "startTimestamp"];
const END_TIME: &[&str] = &["end_time", "endTimestamp"];

/// What a new directive takes over from its neighbour, whose layout it follows.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "id", "type", "name", "start_offset", "start_time", "startTimestamp", "anchor_id",
    "anchored_to_start", "arguments", "parameters", "enabled", "metadata", "tags",
];

/// The neighbour of the first directive in a plan.
const BLANK: &str = r#"{"id": 0, "type": "", "start_offset": "00:00:00", "arguments": {}}"#;

pub(super) fn json(text: &str, revision: &Revision<'_>) -> Result<String, String> {
    let body = text.trim_start_matches('\u{feff}').trim();
    let (before, after) = text.split_at(text.find(body).expect("it is a part of the text"));
    let rewriter = Rewriter { revision, style: Style::of(body) };
    let plan = rewriter.plan(body).map_err(|Stop(message)| message)?;
    Ok([before, &plan, &after[body.len()..]].concat())
}

/// Gives the directives at some places the text of those that another file has for them. Each pair
/// is a place in `text` and a place in `source`.
pub(super) fn with_entries_of(text: &str, source: &str, pairs: &[(usize, usize)]) -> Read<String> {
    let (body, style) = (text.trim_start_matches('\u{feff}').trim(), Style::of(text));
    let source = Container::read(source.trim_start_matches('\u{feff}').trim(), style)?;
    let mut plan = Container::read(body, style)?;
    let (theirs, mut list) = (source.list(ACTIVITIES)?, plan.list(ACTIVITIES)?);
    let theirs = Vec::from_iter(theirs.values());
    let own = Vec::from_iter(list.values().map(String::from));
    for &(place, source_place) in pairs {
        let mut object = Container::read(theirs[source_place], style)?;
        // An id that is left out follows from the place in the file, which may be another.
        if let Some(id) = Container::read(&own[place], style)?.get(&["id"]) {
            object.set_text(&["id"], id.into());
        }
        list.replace(place, object.to_string());
    }
    let list = list.to_string();
    plan.set_text(ACTIVITIES, list);
    Ok(text.replacen(body, &plan.to_string(), 1))
}

struct Rewriter<'a> {
    revision: &'a Revision<'a>,
    style: Style,
}

impl Rewriter<'_> {
    fn plan(&self, text: &str) -> Read<String> {
        let Revision { old, new, .. } = self.revision;
        let mut plan = Container::read(text, self.style)?;
        if old.name != new.name {
            plan.set(&["name"], &Value::of(&new.name));
        }
        if old.start != new.start {
            self.set_date(&mut plan, START_TIME, new.start);
        }
        if plan.has(END_TIME) && self.revision.moves_end() {
            self.set_date(&mut plan, END_TIME, self.revision.end());
        }
        if old.duration != new.duration && (plan.has(&["duration"]) || !plan.has(END_TIME)) {
            set_duration(&mut plan, "duration", new.duration);
        }
        self.update(&mut plan, &["simulation_arguments"], &old.configuration, &new.configuration)?;
        if old.tags != new.tags {
            plan.set(&["tags"], &tags(&new.tags));
        }
        match (old.needs_state, new.needs_state) {
            (false, true) => plan.set_first("needs_state", &Value::Bool(true)),
            (true, false) => plan.remove(&["needs_state"]),
            _ => {}
        }
        if old.waivers != new.waivers {
            let waivers = self.waivers(&plan)?;
            plan.set_text(&["waivers"], waivers);
        }
        if !(old.directives.is_empty() && new.directives.is_empty()) {
            let directives = self.directives(&plan)?;
            plan.set_text(ACTIVITIES, directives);
        }
        Ok(plan.to_string())
    }

    fn waivers(&self, plan: &Container<'_>) -> Read<String> {
        let mut list = plan.list(&["waivers"])?;
        let (is_kept, added) = self.revision.waivers();
        list.retain(|place, _| is_kept[place]);
        for Waiver { rule, start, end, reason } in added {
            let date = |date| self.revision.date_like(&plan.string(START_TIME), date);
            let parts = [
                ("rule", rule.clone()),
                ("start_time", date(*start)),
                ("end_time", date(*end)),
                ("reason", reason.clone()),
            ];
            let parts = parts.map(|(name, text)| (name.into(), Value::String(text)));
            list.push(self.style.write(&Value::Struct(parts.into())));
        }
        Ok(list.to_string())
    }

    fn directives(&self, plan: &Container<'_>) -> Read<String> {
        let Revision { old, kept, added, .. } = self.revision;
        let mut list = plan.list(ACTIVITIES)?;
        let texts: Vec<_> = list.values().map(String::from).collect();
        let objects = texts.iter().map(|text| Container::read(text, self.style));
        let objects = objects.collect::<Read<Vec<_>>>()?;
        let has_id: Vec<_> = objects.iter().map(|object| object.has(&["id"])).collect();
        let stated = self.revision.stated_ids(&has_id);

        let blank = Directive::new(0, "", Duration::ZERO);
        let (mut neighbour, neighbour_was) = match objects.last() {
            Some(last) => (last.clone(), &old.directives[objects.len() - 1]),
            None => (Container::read(BLANK, self.style)?, &blank),
        };
        neighbour.retain(|_, key| INHERITED.contains(&key));
        for new in added {
            let mut object = neighbour.clone();
            if !stated.contains(&new.id) {
                object.remove(&["id"]);
            } else {
                object.set_first("id", &Value::of(&new.id));
            }
            list.push(self.directive(object, neighbour_was, new)?);
        }
        for (place, mut object) in objects.into_iter().enumerate() {
            let Some(new) = kept[place] else { continue };
            if !has_id[place] && stated.contains(&new.id) {
                object.set_first("id", &Value::of(&new.id));
            }
            list.replace(place, self.directive(object, &old.directives[place], new)?);
        }
        list.retain(|place, _| kept.get(place).is_none_or(Option::is_some));
        Ok(list.to_string())
    }

    fn directive(
        &self,
        mut object: Container<'_>,
        old: &Directive,
        new: &Directive,
    ) -> Read<String> {
        if old.activity_type != new.activity_type {
            object.set(&["type"], &Value::of(&new.activity_type));
        }
        let name = if object.has(&["name"]) { &old.name } else { &new.activity_type };
        if *name != new.name {
            object.set(&["name"], &Value::of(&new.name));
        }
        self.set_start(&mut object, old, new);
        if old.anchor != new.anchor {
            let is_start = matches!(new.anchor, Anchor::PlanStart | Anchor::StartOf(_));
            object.set(&["anchor_id"], &Value::of(&new.anchor.directive()));
            object.set(&["anchored_to_start"], &Value::Bool(is_start));
        }
        if old.enabled != new.enabled {
            object.set(&["enabled"], &Value::Bool(new.enabled));
        }
        self.update(&mut object, ARGUMENTS, &old.arguments, &new.arguments)?;
        self.update(&mut object, &["metadata"], &old.metadata, &new.metadata)?;
        if old.tags != new.tags {
            object.set(&["tags"], &tags(&new.tags));
        }
        Ok(object.to_string())
    }

    fn set_start(&self, object: &mut Container<'_>, old: &Directive, new: &Directive) {
        const OFFSET: &str = "start_offset";
        let (is_datable, date) = (new.anchor == Anchor::PlanStart, self.revision.date_of(new));
        let is_redated = old.anchor != new.anchor || self.revision.redates(old, new);
        if is_datable && is_redated && object.has(START_TIME) {
            self.set_date(object, START_TIME, date);
        }
        // PlanDev's export repeats the date as a number.
        if is_datable && is_redated && object.has(&["start_time_ms"]) {
            object.set(&["start_time_ms"], &Value::of(&date.as_millisecond()));
        }
        if !is_datable && object.has(START_TIME) {
            object.remove(START_TIME);
            set_duration(object, OFFSET, new.offset);
        } else if old.offset != new.offset && object.has(&[OFFSET]) {
            set_duration(object, OFFSET, new.offset);
        }
    }

    fn set_date(&self, object: &mut Container<'_>, keys: &[&str], date: Timestamp) {
        let text = self.revision.date_like(&object.string(keys), date);
        object.set(keys, &Value::String(text));
    }

    /// Brings a member from one value to another. Within a struct, only the fields that differ are touched.
    fn update(
        &self,
        object: &mut Container<'_>,
        keys: &[&str],
        old: &Value,
        new: &Value,
    ) -> Read<()> {
        if is_same(old, new) {
            return Ok(());
        }
        let (Value::Struct(_), Value::Struct(wanted)) = (old, new) else {
            object.set(keys, new);
            return Ok(());
        };
        let text = object.get(keys).filter(|text| text.starts_with('{')).unwrap_or("{}");
        let mut inner = Container::read(text, self.style)?;
        for (name, value) in wanted {
            match old.get(name) {
                Some(old) => self.update(&mut inner, &[name], old, value)?,
                None => inner.set(&[name], value),
            }
        }
        for (name, _) in fields(old).iter().filter(|(name, _)| new.get(name).is_none()) {
            inner.remove(&[name]);
        }
        let text = inner.to_string();
        object.set_text(keys, text);
        Ok(())
    }
}

fn set_duration(object: &mut Container<'_>, key: &str, duration: Duration) {
    let text = duration_like(&object.string(&[key]), duration);
    object.set(&[key], &Value::String(text));
}

/// In the form that PlanDev imports.
fn tags(tags: &[Tag]) -> Value {
    let wrap = |Tag { name, color }: &Tag| {
        let tag = vec![("color".into(), Value::of(color)), ("name".into(), Value::of(name))];
        Value::Struct(vec![("tag".into(), Value::Struct(tag))])
    };
    Value::List(tags.iter().map(wrap).collect())
}
