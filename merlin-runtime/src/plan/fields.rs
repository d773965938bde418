//! Reads the fields of a JSON object in one pass, noting what is wrong with each and carrying on.

use std::borrow::Cow;
use std::fmt;

use merlin_core::time::{Duration, Timestamp, parse_timestamp};
use merlin_core::value::Value;
use serde::de::{self, IgnoredAny, MapAccess};
use serde_json::value::RawValue;

use super::token::Token;
use super::{Problem, Tag, empty_struct};

/// Past this many problems the file is not a plan, and listing more helps nobody.
const MAX_PROBLEMS: usize = 10_000;

/// The problems found in one file.
pub(super) struct Findings<'a> {
    json: &'a str,
    /// A byte offset with its line and column, kept so that locating every error is one scan.
    cursor: (usize, usize, usize),
    /// The index of the directive being read.
    pub(super) directive: Option<usize>,
    /// Each with the index of its directive, whose id may not be known until the end.
    pub(super) problems: Vec<(Option<usize>, Problem)>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(json: &'a str) -> Self {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        Self { json, cursor: (0, 1, 0), directive: None, problems: Vec::new() }
    }

    pub(super) fn json(&self) -> &'a str {
        self.json
    }

    pub(super) fn add(&mut self, path: &str, message: impl fmt::Display) {
        self.problems.push((self.directive, Problem::new(None, path, message)));
    }

    /// Restates an error in a part of the file with its place in the whole.
    fn locate(&mut self, part: &str, error: &serde_json::Error) -> String {
        let (from, line, column) = self.cursor;
        let to = part.as_ptr().addr() - self.json.as_ptr().addr();
        let step =
            |(line, column), byte| if byte == b'\n' { (line + 1, 0) } else { (line, column + 1) };
        let (line, column) = self.json[from..to].bytes().fold((line, column), step);
        self.cursor = (to, line, column);

        let column = error.column() + if error.line() == 1 { column } else { 0 };
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        format!("{cause} at line {} column {column}", line + error.line() - 1)
    }
}

/// An object whose fields are being read. A method named for a type reads the current field's
/// value, and gives `None` for `null` or for a value that it has reported.
pub(super) struct Fields<'f, 'a, A> {
    pub(super) input: A,
    pub(super) findings: &'f mut Findings<'a>,
    names: &'static [&'static str],
    current: usize,
    /// Sets of `names`, one bit each.
    seen: u32,
    reported: u32,
    unknown: Vec<Cow<'a, str>>,
}

type Read<'a, A, T> = Result<T, <A as MapAccess<'a>>::Error>;

impl<'f, 'a, A: MapAccess<'a>> Fields<'f, 'a, A> {
    pub(super) fn new(
        input: A,
        findings: &'f mut Findings<'a>,
        names: &'static [&'static str],
    ) -> Self {
        Self { input, findings, names, current: 0, seen: 0, reported: 0, unknown: Vec::new() }
    }

    /// Moves to the next field that is among the known names, whose value must then be read.
    pub(super) fn next(&mut self) -> Read<'a, A, Option<&'static str>> {
        loop {
            if self.findings.problems.len() + self.unknown.len() >= MAX_PROBLEMS {
                return Err(de::Error::custom(format_args!(
                    "gave up after {MAX_PROBLEMS} problems"
                )));
            }
            let Some(Token::Text(key)) = self.input.next_key()? else { return Ok(None) };
            let name = match &*key {
                "activityInstances" => "activities",
                "startTimestamp" => "start_time",
                "endTimestamp" => "end_time",
                "parameters" => "arguments",
                name => name,
            };
            match self.position(name) {
                Some(index) if self.seen & 1 << index == 0 => {
                    self.seen |= 1 << index;
                    self.current = index;
                    return Ok(Some(self.names[index]));
                }
                Some(_) => self.findings.add(name, "this key is repeated"),
                None => self.unknown.push(key),
            }
            self.skip()?;
        }
    }

    pub(super) fn skip(&mut self) -> Read<'a, A, ()> {
        self.input.next_value::<IgnoredAny>().map(drop)
    }

    pub(super) fn int(&mut self) -> Read<'a, A, Option<i64>> {
        Ok(match self.input.next_value()? {
            Token::Int(value) => Some(value),
            other => self.mismatch("a whole number", &other),
        })
    }

    pub(super) fn bool(&mut self) -> Read<'a, A, Option<bool>> {
        Ok(match self.input.next_value()? {
            Token::Bool(value) => Some(value),
            other => self.mismatch("true or false", &other),
        })
    }

    pub(super) fn text(&mut self, expected: &str) -> Read<'a, A, Option<Cow<'a, str>>> {
        Ok(match self.input.next_value()? {
            Token::Text(text) => Some(text),
            other => self.mismatch(expected, &other),
        })
    }

    pub(super) fn duration(&mut self) -> Read<'a, A, Option<Duration>> {
        let text = self.text(r#"a duration in quotes, such as "01:30:00""#)?;
        Ok(text.and_then(|text| text.parse().map_or_else(|error| self.refuse(error), Some)))
    }

    pub(super) fn date(&mut self) -> Read<'a, A, Option<Timestamp>> {
        let text = self.text(r#"a date in quotes, such as "2031-03-04T05:06:07Z""#)?;
        Ok(text
            .and_then(|text| parse_timestamp(&text).map_or_else(|error| self.refuse(error), Some)))
    }

    /// Any value. It is set aside first, so that a fault within it does not end the reading.
    pub(super) fn value(&mut self) -> Read<'a, A, Option<Value>> {
        Ok(match self.input.next_value::<&RawValue>()?.get() {
            "null" | "{}" | "[]" => None,
            json => serde_json::from_str(json).unwrap_or_else(|error| {
                let message = self.findings.locate(json, &error);
                self.refuse(message)
            }),
        })
    }

    pub(super) fn structure(&mut self) -> Read<'a, A, Value> {
        let fields = self.value()?.and_then(|value| match value {
            Value::Struct(_) => Some(value),
            _ => self.refuse("expected an object of named values"),
        });
        Ok(fields.unwrap_or_else(empty_struct))
    }

    pub(super) fn tags(&mut self) -> Read<'a, A, Vec<Tag>> {
        let tags = match self.value()? {
            None => Some(Vec::new()),
            Some(Value::List(items)) => items.iter().map(tag).collect(),
            Some(_) => None,
        };
        let expected = r#"expected a list of names, or of {"tag": {"name": ..., "color": ...}}"#;
        Ok(tags.or_else(|| self.refuse(expected)).unwrap_or_default())
    }

    /// Reports the current field.
    pub(super) fn refuse<T>(&mut self, message: impl fmt::Display) -> Option<T> {
        self.reported |= 1 << self.current;
        self.findings.add(self.names[self.current], message);
        None
    }

    /// Refuses the unknown fields that may be mistakes: those spelt like a known field, and all of
    /// them if one of the `defaulted` fields, which they may have been meant for, was left out.
    /// Other tools add fields of their own, but they leave none out.
    pub(super) fn check_unknown(&mut self, defaulted: &[&str]) {
        for key in std::mem::take(&mut self.unknown) {
            let is_note = key.starts_with(['_', '$', '/', '#'])
                || ["comment", "comments", "description", "note", "notes"].contains(&&*key);
            let distance = |name: &str| strsim::osa_distance(&letters(&key), &letters(name));
            let like = (self.names.iter().enumerate())
                .filter(|(_, name)| key.len() < 2 * name.len() && distance(name) <= name.len() / 4)
                .min_by_key(|(_, name)| distance(name));
            if let Some((index, name)) = like {
                self.reported |= 1 << index;
                self.findings.add(&key, format_args!("unknown field; did you mean `{name}`?"));
            } else if !is_note && defaulted.iter().any(|name| !self.is_in(self.seen, name)) {
                let names = defaulted.join("`, `");
                self.findings.add(&key, format_args!(
                    "unknown field; was one of `{names}` meant? To keep it as a note, start its name with `_`"
                ));
            }
        }
    }

    /// Whether a problem with one of these fields has been reported.
    pub(super) fn reported(&self, names: &[&str]) -> bool {
        self.reported != 0 && names.iter().any(|name| self.is_in(self.reported, name))
    }

    /// Reports that none of these alternatives has a value, unless it is already known why.
    pub(super) fn missing(&mut self, names: &[&str], hint: &str) {
        if !self.reported(names) {
            self.findings.add(names[0], format_args!("missing; {hint}"));
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| *known == name)
    }

    fn is_in(&self, set: u32, name: &str) -> bool {
        self.position(name).is_some_and(|index| set & 1 << index != 0)
    }

    fn mismatch<T>(&mut self, expected: &str, found: &Token<'_>) -> Option<T> {
        let found = match found {
            Token::Null => return None,
            Token::Bool(value) => &value.to_string(),
            Token::Int(value) => &value.to_string(),
            Token::Text(_) => "text",
            Token::Other(kind) => kind,
        };
        self.refuse(format_args!("expected {expected}, found {found}"))
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

fn tag(value: &Value) -> Option<Tag> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(String::from);
    let tag = value.get("tag").unwrap_or(value);
    Some(Tag {
        name: text(tag.get("name").unwrap_or(tag))?,
        color: tag.get("color").and_then(text),
    })
}
