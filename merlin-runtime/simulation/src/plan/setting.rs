//! One configuration argument as a person types it.

use std::fmt::Display;
use std::str::FromStr;

use merlin_core::parameters::Parameter;
use merlin_core::protocol::InputType;
use merlin_core::time::Duration;
use merlin_core::value::{Schema, Shape, Value};

use super::earlier_names::present_path;
use super::{Folders, argument_mut};
use crate::wording::unknown;

/// A configuration argument, a field within one, or a resource to correct, parsed from text such as `battery.capacity=40`.
///
/// The value is JSON, except that text needs no quotes and a duration needs a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    path: String,
    text: String,
}

impl FromStr for Setting {
    type Err = &'static str;

    fn from_str(flag: &str) -> Result<Self, Self::Err> {
        let (path, text) = flag.split_once('=').ok_or("write it as NAME=VALUE")?;
        Ok(Self { path: path.trim().into(), text: text.into() })
    }
}

impl Setting {
    pub(crate) fn name(&self) -> &str {
        &self.path
    }

    pub(crate) fn with_present_name(&self, input: &dyn InputType) -> Self {
        Self { path: present_path(input, &self.path), text: self.text.clone() }
    }

    /// The parameters are those of the configuration, if the model is known.
    pub(crate) fn apply(
        &self,
        configuration: &mut Value,
        known: Option<&[Parameter]>,
    ) -> Result<(), String> {
        let parameters = known.unwrap_or_default();
        let starts_path = |name: &str| {
            self.path
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if known.is_some() && !parameters.iter().any(|parameter| starts_path(&parameter.name)) {
            let mut known = Vec::new();
            parameters
                .iter()
                .for_each(|each| list_paths(each.name.clone(), &each.schema, &mut known));
            let known = known.iter().map(String::as_str);
            return Err(unknown("configuration argument", &self.path, known));
        }
        let (place, schema) = argument_mut(configuration, parameters, &self.path)
            .map_err(|reason| self.refusal(reason))?;
        *place = self.value(schema)?;
        Ok(())
    }

    /// Has any path that it gives count from the working directory.
    pub(crate) fn note_folder(&self, folders: &mut Folders) {
        let value = serde_json::from_str(&self.text);
        folders.overlay(&value.unwrap_or(Value::String(self.text.clone())), &Folders::default());
    }

    /// JSON, except that text needs no quotes and a duration may have units.
    pub(crate) fn value(&self, schema: Option<&Schema>) -> Result<Value, String> {
        let as_text = || Value::String(self.text.clone());
        Ok(match (schema.map(|schema| &schema.shape), serde_json::from_str(&self.text)) {
            (_, Ok(value @ (Value::Null | Value::String(_)))) => value,
            (Some(Shape::String | Shape::Path | Shape::Variant(_)), _) => as_text(),
            (Some(Shape::Duration), Ok(value))
                if value.as_f64().is_some_and(|number| number != 0.0) =>
            {
                return Err(self.refusal(format_args!("give a unit, as in {}s", self.text)));
            }
            (_, Ok(value)) => value,
            (Some(Shape::Duration), Err(_)) => {
                Value::of(&self.text.parse::<Duration>().map_err(|error| self.refusal(error))?)
            }
            (_, Err(error)) if self.text.starts_with(['{', '[']) => return Err(self.refusal(error)),
            (_, Err(_)) => as_text(),
        })
    }

    fn refusal(&self, reason: impl Display) -> String {
        format!("cannot set {}: {reason}", self.path)
    }
}

fn list_paths(path: String, schema: &Schema, paths: &mut Vec<String>) {
    if let Shape::Struct(fields) = &schema.shape {
        fields.iter().for_each(|(name, field)| list_paths(format!("{path}.{name}"), field, paths));
    }
    paths.push(path);
}
