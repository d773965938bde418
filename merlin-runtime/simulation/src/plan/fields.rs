//! Reads the fields of a plan or a directive, noting what is wrong with each and carrying on.

use std::borrow::Cow;
use std::fmt::Display;

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Value, did_you_mean};

use super::json::{Json, Read};
use super::{Dates, MAX_PROBLEMS, Problem, Tag, empty_struct};

macro_rules! keys {
    ($($key:ident = $name:literal $(| $legacy:literal)?,)*) => {
        /// The known fields, as bits of a set.
        #[derive(Clone, Copy)]
        pub(super) enum Key { $($key),* }

        impl Key {
            #[inline(always)]
            fn named(name: &str) -> Option<Self> {
                match name { $($name $(| $legacy)? => Some(Self::$key),)* _ => None }
            }

            fn name(self) -> &'static str {
                match self { $(Self::$key => $name),* }
            }
        }
    };
}

keys! {
    Activities = "activities" | "activityInstances",
    AnchorId = "anchor_id",
    AnchoredToStart = "anchored_to_start",
    Arguments = "arguments" | "parameters",
    Length = "duration",
    Enabled = "enabled",
    EndTime = "end_time" | "endTimestamp",
    Id = "id",
    Metadata = "metadata",
    Model = "model",
    ModelId = "model_id" | "adaptationId",
    Name = "name",
    NeedsState = "needs_state",
    Reason = "reason",
    Results = "results",
    Rule = "rule",
    SimId = "sim_id",
    SimulationArguments = "simulation_arguments",
    StartOffset = "start_offset",
    StartTime = "start_time" | "startTimestamp",
    StartTimeMs = "start_time_ms",
    Tags = "tags",
    Type = "type",
    Version = "version",
    Waivers = "waivers",
}

#[inline]
fn set(keys: &[Key]) -> u32 {
    keys.iter().fold(0, |set, &key| set | 1 << key as u32)
}

/// A file being read, and the problems found in it.
pub(super) struct Input<'a> {
    pub(super) json: Json<'a>,
    pub(super) dates: &'a Dates<'a>,
    /// The index of the directive being read.
    pub(super) directive: Option<usize>,
    /// Each with the index of its directive, whose id may not be known until the end.
    pub(super) problems: Vec<(Option<usize>, Problem)>,
}

impl Input<'_> {
    #[cold]
    pub(super) fn report(&mut self, path: &str, message: impl Display) {
        self.problems.push((self.directive, Problem::new(None, path, message)));
    }
}

/// An object whose fields are being read. A method named for a type reads the current field's
/// value, and gives `None` for `null` or for a value that it has reported.
pub(super) struct Fields<'i, 'a> {
    pub(super) input: &'i mut Input<'a>,
    known: &'static [Key],
    current: Key,
    unseen: u32,
    reported: u32,
    is_first: bool,
    unknown: Vec<Cow<'a, str>>,
}

impl<'i, 'a> Fields<'i, 'a> {
    /// Enters the object that comes next, which is `what`.
    #[inline(always)]
    pub(super) fn open(input: &'i mut Input<'a>, known: &'static [Key], what: &str) -> Read<Self> {
        if !input.json.eat(b"{") {
            return Err(input.json.expected(&format!("the `{{` that opens {what}")));
        }
        let (current, unseen) = (known[0], set(known));
        Ok(Self { input, known, current, unseen, reported: 0, is_first: true, unknown: Vec::new() })
    }

    /// Moves to the next known field, whose value must then be read.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Read<Option<Key>> {
        loop {
            if self.input.problems.len() + self.unknown.len() >= MAX_PROBLEMS {
                return Err(self
                    .input
                    .json
                    .stop(format_args!("gave up after {MAX_PROBLEMS} problems")));
            } else if !self.input.json.more(b"}", std::mem::take(&mut self.is_first))? {
                return Ok(None);
            }
            let name = self.input.json.key()?;
            match Key::named(&name).map(|key| (key, set(&[key]))) {
                Some((key, bit)) if self.unseen & bit != 0 => {
                    (self.current, self.unseen) = (key, self.unseen ^ bit);
                    return Ok(Some(key));
                }
                Some((_, bit)) if set(self.known) & bit != 0 => {
                    self.input.report(&name, "this key is repeated")
                }
                _ => self.unknown.push(name),
            }
            self.input.json.skip()?;
        }
    }

    #[inline]
    pub(super) fn int(&mut self) -> Read<Option<i64>> {
        if self.input.json.eat(b"null") {
            return Ok(None);
        } else if let Some(number) = self.input.json.small_natural() {
            return Ok(Some(number));
        }
        Ok(match self.value()? {
            Value::Int(whole) if let Ok(whole) = whole.try_into() => Some(whole),
            // pandas turns a column of ids with gaps into floats.
            Value::Real(real) if real.fract() == 0.0 && real.abs() < 1e15 => Some(real as i64),
            other => self.mismatch("a whole number of up to 64 bits", &other),
        })
    }

    #[inline]
    pub(super) fn bool(&mut self) -> Read<Option<bool>> {
        if self.input.json.eat(b"true") {
            return Ok(Some(true));
        }
        Ok(match self.value()? {
            Value::Bool(truth) => Some(truth),
            other => self.mismatch("true or false", &other),
        })
    }

    #[inline(always)]
    pub(super) fn text(&mut self, expected: &str) -> Read<Option<Cow<'a, str>>> {
        if self.input.json.peek() == Some(b'"') {
            return self.input.json.string().map(Some);
        }
        self.value().map(|other| self.mismatch(expected, &other))
    }

    #[inline]
    pub(super) fn duration(&mut self) -> Read<Option<Duration>> {
        let text = self.text(r#"a duration in quotes, such as "01:30:00""#)?;
        Ok(text.and_then(|text| match text.parse() {
            Ok(duration) => Some(duration),
            Err(_) if self.input.dates.parse(&text).is_ok() => {
                let field =
                    if matches!(self.current, Key::Length) { "end_time" } else { "start_time" };
                self.refuse(format_args!("this is a date; give it as `{field}`"))
            }
            Err(error) => self.refuse(error),
        }))
    }

    pub(super) fn date(&mut self) -> Read<Option<Timestamp>> {
        let text = self.text(r#"a date in quotes, such as "2031-03-04T05:06:07Z""#)?;
        Ok(text.and_then(|text| {
            self.input.dates.parse(&text).map_or_else(|error| self.refuse(error), Some)
        }))
    }

    #[inline]
    pub(super) fn value(&mut self) -> Read<Value> {
        let value = self.input.json.value()?;
        if !self.input.json.repeats.is_empty() {
            for message in std::mem::take(&mut self.input.json.repeats) {
                self.refuse::<()>(message);
            }
        }
        Ok(value)
    }

    /// Named values. aerie-cli writes an empty list for none.
    #[inline]
    pub(super) fn structure(&mut self) -> Read<Value> {
        if self.input.json.eat(b"{}") {
            return Ok(empty_struct());
        }
        Ok(match self.value()? {
            fields @ Value::Struct(_) => fields,
            Value::List(items) if items.is_empty() => empty_struct(),
            other => {
                self.mismatch("an object of named values", &other).unwrap_or_else(empty_struct)
            }
        })
    }

    #[inline]
    pub(super) fn tags(&mut self) -> Read<Vec<Tag>> {
        if self.input.json.eat(b"[]") {
            return Ok(Vec::new());
        }
        let expected = r#"a list of names, or of {"tag": {"name": ..., "color": ...}}"#;
        let tags = match self.value()? {
            Value::List(items) => {
                items.iter().map(|item| tag(item).ok_or_else(|| item.clone())).collect()
            }
            other => Err(other),
        };
        Ok(tags.unwrap_or_else(|other| self.mismatch(expected, &other).unwrap_or_default()))
    }

    /// Reports the current field.
    #[cold]
    pub(super) fn refuse<T>(&mut self, message: impl Display) -> Option<T> {
        self.reported |= set(&[self.current]);
        self.input.report(self.current.name(), message);
        None
    }

    #[cold]
    fn mismatch<T>(&mut self, expected: &str, found: &Value) -> Option<T> {
        let found = Some(found).filter(|found| **found != Value::Null)?.to_string();
        self.refuse(format_args!("expected {expected}, found {found:.60}"))
    }

    /// Refuses the unknown fields that may be mistakes: those spelt like a known field, and all of
    /// them if one of the `defaulted` fields, which they may have been meant for, was left out.
    /// Other tools add fields of their own, but they leave none out.
    pub(super) fn check_unknown(&mut self, defaulted: &[Key]) {
        for name in std::mem::take(&mut self.unknown) {
            let is_note = name.starts_with(['_', '$', '/', '#'])
                || ["comment", "comments", "description", "note", "notes"].contains(&&*name);
            let starts = set(&[Key::StartOffset, Key::StartTime]);
            let is_start = name == "start" && self.unseen & starts == starts;
            // Were one of these skipped, a directive that was meant to be off would run.
            let is_switch = ["disabled", "active", "inactive", "skip", "ignore", "off"]
                .contains(&&*name.to_lowercase().replace(['_', '-', ' '], ""))
                && set(self.known) & set(&[Key::Enabled]) != 0;
            let alike = did_you_mean(&name, self.known.iter().map(|key| key.name()));
            if let Some(key) = alike
                .and_then(Key::named)
                .or(is_start.then_some(Key::StartOffset))
                .or(is_switch.then_some(Key::Enabled))
            {
                self.reported |= set(&[key]);
                self.input
                    .report(&name, format_args!("unknown field; did you mean `{}`?", key.name()));
            } else if !is_note && self.unseen & set(defaulted) != 0 {
                let names = defaulted.iter().map(|key| key.name()).collect::<Vec<_>>().join("`, `");
                let hint = "To keep it as a note, start its name with `_`";
                self.input.report(
                    &name,
                    format_args!("unknown field; was one of `{names}` meant? {hint}"),
                );
            }
        }
    }

    /// Whether a problem with one of these fields has been reported.
    #[inline]
    pub(super) fn reported(&self, keys: &[Key]) -> bool {
        self.reported & set(keys) != 0
    }

    /// Reports that none of these alternatives has a value, unless it is already known why.
    pub(super) fn missing(&mut self, keys: &[Key], hint: &str) {
        if !self.reported(keys) {
            self.input.report(keys[0].name(), format_args!("missing; {hint}"));
        }
    }
}

pub(super) fn tag(value: &Value) -> Option<Tag> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(String::from);
    let tag = value.get("tag").unwrap_or(value);
    Some(Tag {
        name: text(tag.get("name").unwrap_or(tag))?,
        color: tag.get("color").and_then(text),
    })
}
