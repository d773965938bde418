//! A JSON object or list as it is written, with all its white space.

use std::borrow::Cow;
use std::fmt;

use merlin_core::value::Value;

use crate::plan::json::{Json, Read};

/// How new text is written, so that it looks like the rest of the file.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// What follows a colon, or a comma within a line.
    space: &'static str,
}

impl Style {
    pub(super) fn of(text: &str) -> Self {
        let is_tight = text.split_once("\":").is_some_and(|(_, rest)| !rest.starts_with(' '));
        Self { space: if is_tight { "" } else { " " } }
    }

    /// The value on one line.
    pub(super) fn write(self, value: &Value) -> String {
        let comma = format!(",{}", self.space);
        match value {
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| self.write(it))).join(&comma))
            }
            Value::Struct(fields) => {
                let fields = fields.iter().map(|(name, it)| self.head(name) + &self.write(it));
                format!("{{{}}}", Vec::from_iter(fields).join(&comma))
            }
            scalar => scalar.to_string(),
        }
    }

    fn head(self, key: &str) -> String {
        format!("{}:{}", Value::String(key.into()), self.space)
    }
}

#[derive(Clone)]
struct Entry<'a> {
    /// The white space before it.
    gap: Cow<'a, str>,
    /// Its key as it is written, up to the value. An item of a list has none.
    head: Cow<'a, str>,
    key: Cow<'a, str>,
    value: Cow<'a, str>,
    /// The white space before the comma that follows it.
    trail: &'a str,
}

/// It displays as its text. Members are found by any one of several names, of which a new member
/// gets the first.
#[derive(Clone)]
pub(super) struct Container<'a> {
    is_list: bool,
    entries: Vec<Entry<'a>>,
    /// The white space before the closing bracket.
    closing: Cow<'a, str>,
    /// What goes before the first entry, if it has none yet.
    opening: Cow<'a, str>,
    style: Style,
}

impl<'a> Container<'a> {
    /// The text must start with its bracket.
    pub(super) fn read(text: &'a str, style: Style) -> Read<Self> {
        let (mut json, is_list) = (Json::new(text), text.starts_with('['));
        if !json.eat(if is_list { b"[" } else { b"{" }) {
            return Err(json.expected("an object or a list"));
        }
        let (mut entries, mut end) = (Vec::<Entry<'a>>::new(), json.offset());
        while json.more(if is_list { b"]" } else { b"}" }, entries.is_empty())? {
            if let Some(last) = entries.last_mut() {
                (last.trail, end) = (&text[end..json.offset() - 1], json.offset());
            }
            json.peek();
            let start = json.offset();
            let key = if is_list { "".into() } else { json.key()? };
            json.peek();
            let value = json.offset();
            json.skip()?;
            let (gap, head) = (text[end..start].into(), text[start..value].into());
            end = json.offset();
            entries.push(Entry { gap, head, key, value: text[value..end].into(), trail: "" });
        }
        let closing = text[end..json.offset() - 1].into();
        Ok(Self { is_list, entries, closing, opening: "".into(), style })
    }

    fn place(&self, keys: &[&str]) -> Option<usize> {
        self.entries.iter().position(|entry| keys.contains(&&*entry.key))
    }

    /// The text of a member's value.
    pub(super) fn get(&self, keys: &[&str]) -> Option<&str> {
        Some(&self.entries[self.place(keys)?].value)
    }

    /// Whether it has such a member, and that is not `null`.
    pub(super) fn has(&self, keys: &[&str]) -> bool {
        self.get(keys).is_some_and(|value| value != "null")
    }

    /// The string that a member holds, or else an empty one.
    pub(super) fn string(&self, keys: &[&str]) -> String {
        self.get(keys).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// The list that a member holds. One that is new or empty will have an item on each line, if
    /// the members of this object do.
    pub(super) fn list(&self, keys: &[&str]) -> Read<Container<'_>> {
        let mut list = Container::read(self.get(keys).unwrap_or("[]"), self.style)?;
        let gap = self.next_gap();
        if list.entries.is_empty() && gap.contains('\n') {
            let indent = gap.rsplit('\n').next().unwrap_or_default();
            (list.opening, list.closing) = (format!("{gap}{indent}").into(), gap);
        }
        Ok(list)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.value)
    }

    pub(super) fn set(&mut self, keys: &[&str], value: &Value) {
        self.set_text(keys, self.style.write(value));
    }

    pub(super) fn set_text(&mut self, keys: &[&str], value: String) {
        match self.place(keys) {
            Some(place) => self.replace(place, value),
            None => self.append(keys[0], self.style.head(keys[0]), value),
        }
    }

    /// Like [`set`](Self::set), but a new member goes before the others.
    pub(super) fn set_first(&mut self, key: &str, value: &Value) {
        let count = self.entries.len();
        self.set(&[key], value);
        if count > 0 && self.entries.len() > count {
            self.entries.rotate_right(1);
            let [new, former, ..] = &mut self.entries[..] else { return };
            std::mem::swap(&mut new.gap, &mut former.gap);
        }
    }

    pub(super) fn replace(&mut self, place: usize, value: String) {
        self.entries[place].value = value.into();
    }

    pub(super) fn push(&mut self, item: String) {
        self.append("", String::new(), item);
    }

    fn append(&mut self, key: &str, head: String, value: String) {
        let (gap, key) = (self.next_gap(), key.to_owned().into());
        self.entries.push(Entry { gap, head: head.into(), key, value: value.into(), trail: "" });
    }

    fn next_gap(&self) -> Cow<'a, str> {
        match &self.entries[..] {
            [] => self.opening.clone(),
            [only] if !only.gap.contains('\n') => self.style.space.into(),
            // A blank line sets one entry apart, and is no pattern for the next.
            [.., last] => match last.gap.rfind("\r\n").or(last.gap.rfind('\n')) {
                Some(line) => last.gap[line..].to_owned().into(),
                None => last.gap.clone(),
            },
        }
    }

    pub(super) fn remove(&mut self, keys: &[&str]) {
        self.retain(|_, key| !keys.contains(&key));
    }

    /// Keeps the entries whose place and key pass.
    pub(super) fn retain(&mut self, keeps: impl Fn(usize, &str) -> bool) {
        let Some(opening) = self.entries.first().map(|first| first.gap.clone()) else { return };
        let mut places = 0..;
        self.entries.retain(|entry| places.next().is_some_and(|place| keeps(place, &entry.key)));
        if let Some(first) = self.entries.first_mut() {
            first.gap.clone_from(&opening);
        }
        self.opening = opening;
    }
}

impl fmt::Display for Container<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.is_list { ('[', ']') } else { ('{', '}') };
        write!(out, "{open}")?;
        for (place, Entry { gap, head, value, trail, .. }) in self.entries.iter().enumerate() {
            write!(out, "{gap}{head}{value}")?;
            if place + 1 < self.entries.len() {
                write!(out, "{trail},")?;
            }
        }
        let is_emptied = self.entries.is_empty() && !self.opening.is_empty();
        write!(out, "{}{close}", if is_emptied { "" } else { &self.closing })
    }
}
