//! Where in a plan or a directive a value stands.

use std::fmt;

use serde::Serialize;

/// The way to a value through structs and lists. It displays as `arguments.targets[2].name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FieldPath(pub Vec<PathStep>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum PathStep {
    /// Into the field of this name.
    Field(String),
    /// Into the item at this index.
    Item(usize),
}

impl FieldPath {
    /// Goes on by a path as a value's decoder spells it, such as `targets[2].name`.
    #[must_use]
    pub fn join(mut self, path: &str) -> Self {
        for part in path.split('.').filter(|_| !path.is_empty()) {
            let (mut name, mut items) = (part, Vec::new());
            while let Some((rest, index)) = last_index(name) {
                items.push(PathStep::Item(index));
                name = rest;
            }
            if !name.is_empty() || items.is_empty() {
                self.0.push(PathStep::Field(name.into()));
            }
            self.0.extend(items.into_iter().rev());
        }
        self
    }
}

fn last_index(part: &str) -> Option<(&str, usize)> {
    let (rest, index) = part.strip_suffix(']')?.rsplit_once('[')?;
    Some((rest, index.parse().ok()?))
}

/// The path to one field, or to the whole if the name is empty.
impl From<&str> for FieldPath {
    fn from(name: &str) -> Self {
        Self(Vec::from_iter((!name.is_empty()).then(|| PathStep::Field(name.into()))))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Field(name) if place == 0 => formatter.write_str(name)?,
                PathStep::Field(name) => write!(formatter, ".{name}")?,
                PathStep::Item(index) => write!(formatter, "[{index}]")?,
            }
        }
        Ok(())
    }
}
