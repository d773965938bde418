//! The activities that a goals file places or looks for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use merlin_core::protocol::DirectiveType;
use merlin_core::time::Duration;
use merlin_core::value::{DecodeError, DecodeProblemKind, Shape, Value};
use merlin_simulation::plan::PathStep;
use merlin_simulation::wording::unknown;

use super::reader::{Field, Reader};
use crate::pattern::Pattern;
use crate::template::{Derived, Edge, Member, Number, Origin, Scale, Template};

const MOST_MEMBERS: usize = 50;

/// What a goal's kind offers for arguments to be worked out from.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer<'a> {
    pub(super) has_source: bool,
    /// The source's arguments or fields, or `None` if they are not known.
    pub(super) fields: Option<&'a [String]>,
    pub(super) has_needed_length: bool,
}

impl<'a> Reader<'a> {
    /// One name, or a list of them.
    pub(super) fn activity_types(&mut self, field: &Field<'_>) -> Option<Vec<String>> {
        let mut names =
            self.each(field, |reader, name| Some(reader.activity_type(name)?.name().to_owned()))?;
        if names.is_empty() {
            return self.refuse(field, "it lists no activity type");
        }
        let mut seen = Vec::new();
        names.retain(|name| {
            !seen.contains(name) && {
                seen.push(name.clone());
                true
            }
        });
        Some(names)
    }

    pub(super) fn activity_type(&mut self, field: &Field<'_>) -> Option<&'a dyn DirectiveType> {
        let (name, model) = (self.text(field)?, self.frame.simulator.model_type());
        let known = model.directive_types().iter().map(|kind| kind.name());
        model
            .directive_type(name)
            .map(|it| it.1)
            .or_else(|| self.refuse(field, unknown("activity type", name, known)))
    }

    /// A type alone, or an object with a type and some arguments.
    pub(super) fn pattern(&mut self, field: &Field<'_>) -> Option<Pattern> {
        if field.value.as_str().is_none() {
            self.object(field, &["type", "arguments"])?;
        }
        self.typed(field, &|_| true).map(|(pattern, _)| pattern)
    }

    /// One activity, or a list of them that run in a row.
    pub(super) fn template(&mut self, field: &Field<'_>, offer: Offer<'_>) -> Option<Template> {
        let members = self.each(field, |reader, member| reader.member(member, offer));
        let items = field.items();
        let is_timed =
            |item: &Field<'_>| item.get("timed").is_some_and(|it| *it.value == Value::Bool(true));
        let mut timed = (0..items.len()).filter(|place| is_timed(&items[*place]));
        let template = Template { members: members?, timed: timed.next() };
        if timed.next().is_some() {
            return self.refuse(field, "only one of a group can be `timed`");
        }
        match template.members.first() {
            None => self.refuse(field, "it lists no activity"),
            Some(_) if template.members.len() > MOST_MEMBERS => {
                self.refuse(field, format!("a group has at most {MOST_MEMBERS} members"))
            }
            Some(first) if first.pause != Duration::ZERO => {
                self.refuse(&items[0], "the first of a group has no `pause`")
            }
            Some(_) if template.members.len() > 1 && template.stretches() => {
                self.refuse(field, "only a single activity can take the length that is needed")
            }
            Some(_) => Some(template),
        }
    }

    fn member(&mut self, field: &Field<'_>, offer: Offer<'_>) -> Option<Member> {
        if field.value.as_str().is_none() {
            self.object(field, &["type", "arguments", "arguments_from", "pause", "timed"])?;
        }
        let sources = field.get("arguments_from");
        let entries = sources.as_ref().and_then(|it| self.entries(it)).unwrap_or_default();
        let typed = self.typed(field, &|name| entries.iter().any(|(key, _)| key == name));
        let pause = field.get("pause").and_then(|it| self.length(&it)).unwrap_or_default();
        field.get("timed").and_then(|it| self.decode::<bool>(&it));
        let (pattern, kind) = typed?;
        let derived = sources.iter().flat_map(|sources| {
            entries
                .iter()
                .map(|(name, value)| (name, sources.at(PathStep::Field(name.clone()), value)))
        });
        let derived = Vec::from_iter(derived.map(|(name, source)| {
            match pattern.arguments.iter().any(|it| it.0 == *name) {
                true => self.refuse(&source, "it is also given in `arguments`"),
                false => self.derived(&source, name, kind, offer),
            }
        }));
        Some(Member { pattern, derived: derived.into_iter().collect::<Option<_>>()?, pause })
    }

    /// The type and the written arguments. A required parameter must be among them, unless it `may_lack`.
    fn typed(
        &mut self,
        field: &Field<'_>,
        may_lack: &dyn Fn(&str) -> bool,
    ) -> Option<(Pattern, &'a dyn DirectiveType)> {
        let kind = match field.value {
            Value::String(_) => self.activity_type(field)?,
            _ => self.required(field, "type").and_then(|name| self.activity_type(&name))?,
        };
        let none = Value::Struct(Vec::new());
        let written = field
            .get("arguments")
            .unwrap_or_else(|| field.at(PathStep::Field("arguments".into()), &none));
        let mut arguments = Value::Struct(self.entries(&written)?.to_vec());
        kind.input().update_names(&mut arguments);
        let instantiate =
            AssertUnwindSafe(|| kind.input().instantiate(&arguments).map(|it| Value::of(&*it)));
        match catch_unwind(instantiate)
            .unwrap_or_else(|_| Err(DecodeError::new("the model panicked at them")))
        {
            Ok(effective) => respell(&mut arguments, &effective),
            Err(error) => {
                let is_excused =
                    |path: &str| may_lack(path.split(['.', '[']).next().unwrap_or_default());
                for problem in error
                    .problems()
                    .iter()
                    .filter(|it| it.kind != DecodeProblemKind::Missing || !is_excused(&it.path))
                {
                    self.refuse_within::<()>(&written, &problem.path, &problem.kind);
                }
            }
        }
        let Value::Struct(arguments) = arguments else { return None };
        Some((Pattern { activity_type: kind.name().into(), arguments }, kind))
    }

    fn derived(
        &mut self,
        field: &Field<'_>,
        name: &str,
        kind: &dyn DirectiveType,
        offer: Offer<'_>,
    ) -> Option<Derived> {
        let parameters = kind.input().parameters();
        let Some(parameter) = parameters.iter().find(|it| it.name == name) else {
            return self.refuse(
                field,
                unknown("parameter", name, parameters.iter().map(|it| it.name.as_str())),
            );
        };
        let into = match parameter.schema.shape {
            Shape::Int => Number::Whole,
            Shape::Duration => Number::Duration,
            _ => Number::Other,
        };
        let (form, value) = self.one_of(field, &["resource", "source", "length"])?;
        self.object(
            field,
            &[&[form, "times", "at_most"][..], if form == "resource" { &["at"] } else { &[] }]
                .concat(),
        );
        let times = field.get("times").and_then(|it| self.decode(&it)).unwrap_or(1.0);
        let at_most = field.get("at_most").and_then(|it| match into {
            Number::Duration => self.length(&it).map(|most| most.as_micros() as f64),
            _ => self.decode(&it),
        });
        let origin = self.origin(field, form, &value, offer)?;
        if matches!(origin, Origin::SourceLength | Origin::NeededLength) && into != Number::Duration
        {
            return self.refuse(field, format!("`{name}` is not a duration"));
        }
        Some(Derived {
            parameter: name.into(),
            origin,
            scale: Scale { times, at_most: at_most.unwrap_or(f64::INFINITY), into },
        })
    }

    fn origin(
        &mut self,
        field: &Field<'_>,
        form: &str,
        value: &Field<'_>,
        offer: Offer<'_>,
    ) -> Option<Origin> {
        let origin = match (form, self.text(value)?) {
            ("resource", _) => {
                let edge = field.get("at").and_then(|it| self.edge(&it));
                Origin::Resource(self.resource(value)?.name.clone(), edge)
            }
            ("source", path) => Origin::Source(path.into()),
            (_, "source") => Origin::SourceLength,
            (_, "needed") => Origin::NeededLength,
            _ => return self.refuse(value, "expected \"source\" or \"needed\""),
        };
        match &origin {
            Origin::Resource(_, Some(_)) | Origin::Source(_) | Origin::SourceLength if !offer.has_source => {
                self.refuse(field, "only a goal with `for_each` has a source")
            }
            Origin::NeededLength if !offer.has_needed_length => {
                self.refuse(value, "a length is needed only by a goal with both `starts` and `ends`, or with a `total`")
            }
            Origin::Source(path) => {
                let first = path.split('.').next().unwrap_or_default();
                match offer.fields.filter(|fields| !fields.iter().any(|it| it == first)) {
                    Some(fields) => self.refuse(value, unknown("field of the source", first, fields.iter().map(String::as_str))),
                    None => Some(origin),
                }
            }
            _ => Some(origin),
        }
    }

    pub(super) fn edge(&mut self, field: &Field<'_>) -> Option<Edge> {
        match self.text(field)? {
            "start" => Some(Edge::Start),
            "end" => Some(Edge::End),
            _ => self.refuse(field, "expected \"start\" or \"end\""),
        }
    }
}

/// Gives each value that was written the spelling that results have for it.
fn respell(written: &mut Value, effective: &Value) {
    match (written, effective) {
        (Value::Struct(fields), Value::Struct(_)) => {
            for (name, field) in fields {
                effective.get(name).into_iter().for_each(|effective| respell(field, effective));
            }
        }
        (written, _) => written.clone_from(effective),
    }
}
