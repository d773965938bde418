//! Reads the plain parts of a goals file, and collects its mistakes with their places.

use std::fmt::Display;

use merlin_core::time::{Duration, parse_timestamp};
use merlin_core::value::{DecodeError, Value, ValueMapper, did_you_mean};
use merlin_simulation::Description;
use merlin_simulation::plan::{FieldPath, PathStep, Problem};
use merlin_simulation::wording::unknown;

use super::Events;
use crate::brief::{Frame, Leaf};
use crate::solver::Function;

/// A thousand years. Sums of many such times still do not overflow.
const LONGEST: Duration = Duration::from_micros(1000 * 366 * 86_400_000_000);

/// Past this many the file is not a goals file, and listing more helps nobody.
const MOST_PROBLEMS: usize = 1000;

/// A value, and where in the file it stands.
pub(super) struct Field<'v> {
    pub(super) value: &'v Value,
    path: FieldPath,
}

impl<'v> Field<'v> {
    pub(super) fn root(value: &'v Value) -> Self {
        Self { value, path: FieldPath(Vec::new()) }
    }

    /// A key that is null counts as absent.
    pub(super) fn get(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| **value != Value::Null)?;
        Some(self.at(PathStep::Field(key.into()), value))
    }

    /// The items of a list, or else the value itself as the only one.
    pub(super) fn items(&self) -> Vec<Self> {
        match self.value {
            Value::List(items) => items
                .iter()
                .enumerate()
                .map(|(place, it)| self.at(PathStep::Item(place), it))
                .collect(),
            value => vec![Self { value, path: self.path.clone() }],
        }
    }

    pub(super) fn at(&self, step: PathStep, value: &'v Value) -> Self {
        Self { value, path: FieldPath([&self.path.0[..], &[step]].concat()) }
    }
}

/// A method that gives `None` has noted why.
pub(super) struct Reader<'a> {
    pub(super) frame: &'a Frame,
    pub(super) description: &'a Description,
    pub(super) events: Events<'a>,
    pub(super) leaves: Vec<Leaf>,
    pub(super) functions: Vec<Function>,
    pub(super) problems: Vec<Problem>,
}

impl Reader<'_> {
    pub(super) fn refuse<T>(&mut self, field: &Field<'_>, message: impl Display) -> Option<T> {
        self.refuse_within(field, "", message)
    }

    /// `path` goes on from the field, as a decoder spells it.
    pub(super) fn refuse_within<T>(
        &mut self,
        field: &Field<'_>,
        path: &str,
        message: impl Display,
    ) -> Option<T> {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem::new(None, field.path.clone().join(path), message));
        }
        None
    }

    pub(super) fn refuse_all<T>(&mut self, field: &Field<'_>, error: &DecodeError) -> Option<T> {
        error.problems().iter().fold(None, |_, it| self.refuse_within(field, &it.path, &it.kind))
    }

    /// Notes each key that is not one of these. It fails only if the value is no object.
    pub(super) fn object<'v>(&mut self, field: &Field<'v>, keys: &[&str]) -> Option<()> {
        for (key, value) in
            self.entries(field)?.iter().filter(|(key, _)| !keys.contains(&key.as_str()))
        {
            self.refuse::<()>(
                &field.at(PathStep::Field(key.clone()), value),
                unknown("key", key, keys.iter().copied()),
            );
        }
        Some(())
    }

    pub(super) fn entries<'v>(&mut self, field: &Field<'v>) -> Option<&'v [(String, Value)]> {
        match field.value {
            Value::Struct(entries) => Some(entries),
            other => self.refuse(field, DecodeError::expected("an object", other)),
        }
    }

    pub(super) fn required<'v>(&mut self, field: &Field<'v>, key: &str) -> Option<Field<'v>> {
        field.get(key).or_else(|| self.refuse_within(field, key, "it is missing"))
    }

    /// The only one of these keys that an object has, with its value.
    pub(super) fn one_of<'v, 'k>(
        &mut self,
        field: &Field<'v>,
        keys: &[&'k str],
    ) -> Option<(&'k str, Field<'v>)> {
        let entries = self.entries(field)?;
        let mut present = keys.iter().filter_map(|key| Some((*key, field.get(key)?)));
        match (present.next(), present.next()) {
            (Some(only), None) => Some(only),
            (Some((one, _)), Some((other, _))) => {
                self.refuse(field, format!("`{one}` and `{other}` do not go together"))
            }
            _ => {
                let near = entries
                    .iter()
                    .find_map(|(key, _)| Some((key, did_you_mean(key, keys.iter().copied())?)));
                let hint = near
                    .map(|(key, near)| format!("; is `{key}` meant to be `{near}`?"))
                    .unwrap_or_default();
                self.refuse(field, format!("it needs one of `{}`{hint}", keys.join("`, `")))
            }
        }
    }

    /// Reads every item of a list, even after one that is wrong.
    pub(super) fn each<'v, T>(
        &mut self,
        field: &Field<'v>,
        mut read: impl FnMut(&mut Self, &Field<'v>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let all = Vec::from_iter(field.items().iter().map(|item| read(self, item)));
        all.into_iter().collect()
    }

    /// The two bounds of a range, which may be given as one value.
    pub(super) fn pair<T: Copy>(
        &mut self,
        field: &Field<'_>,
        read: impl FnMut(&mut Self, &Field<'_>) -> Option<T>,
    ) -> Option<[T; 2]> {
        match self.each(field, read)?[..] {
            [only] => Some([only, only]),
            [first, last] => Some([first, last]),
            _ => self.refuse(field, "expected one value, or a list of two"),
        }
    }

    pub(super) fn text<'v>(&mut self, field: &Field<'v>) -> Option<&'v str> {
        field
            .value
            .as_str()
            .or_else(|| self.refuse(field, DecodeError::expected("text", field.value)))
    }

    pub(super) fn decode<T: ValueMapper>(&mut self, field: &Field<'_>) -> Option<T> {
        T::decode(field.value).map_or_else(|error| self.refuse_all(field, &error), Some)
    }

    /// A bare number is refused, since whoever typed it is unlikely to mean microseconds.
    pub(super) fn duration(&mut self, field: &Field<'_>) -> Option<Duration> {
        match field.value.as_str() {
            Some(text) => self.duration_in(field, text),
            None => {
                self.refuse(field, DecodeError::expected("a duration such as \"90m\"", field.value))
            }
        }
    }

    pub(super) fn duration_in(&mut self, field: &Field<'_>, text: &str) -> Option<Duration> {
        match text.parse::<Duration>() {
            Ok(duration) if -LONGEST <= duration && duration <= LONGEST => Some(duration),
            Ok(_) => self.refuse(field, "it is longer than the limit of a thousand years"),
            Err(error) => self.refuse(field, error),
        }
    }

    pub(super) fn length(&mut self, field: &Field<'_>) -> Option<Duration> {
        self.duration(field).and_then(|it| {
            if it < Duration::ZERO { self.refuse(field, "it is negative") } else { Some(it) }
        })
    }

    /// A date, a mission time, or an offset from the start of the plan.
    pub(super) fn time(&mut self, field: &Field<'_>) -> Option<Duration> {
        let text = self.text(field)?;
        if text.parse::<Duration>().is_ok() {
            return Some(self.frame.plan_start + self.duration_in(field, text)?);
        }
        let date = match self
            .frame
            .clock
            .as_ref()
            .filter(|_| text.trim_start().starts_with(char::is_alphabetic))
        {
            Some(clock) => clock.parse(text),
            None => parse_timestamp(text),
        };
        match date.map(|date| Duration::between(self.frame.epoch, date)) {
            Ok(time) if time.abs() <= LONGEST => Some(time),
            Ok(_) => self.refuse(field, "it lies more than a thousand years from the plan"),
            Err(error) => {
                self.refuse(field, format!("{error}; nor is it an offset such as \"36h\""))
            }
        }
    }
}
