//! `--set NAME=VALUE`: one configuration argument, or one field within it.

use std::str::FromStr;

use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use merlin_core::value::{Schema, Shape, Value};

use super::Usage;

#[derive(Clone)]
pub(super) struct Override {
    path: String,
    text: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(flag: &str) -> Result<Self, Self::Err> {
        let (path, text) = flag.split_once('=').ok_or("write it as NAME=VALUE")?;
        if path.split('.').count() > 32 {
            return Err("the name has more than 32 parts");
        }
        Ok(Self { path: path.trim().into(), text: text.into() })
    }
}

impl Override {
    pub(super) fn apply(
        &self,
        configuration: &mut Value,
        model: Option<&dyn ModelType>,
    ) -> Result<(), Usage> {
        let parameters = model.map(|model| model.configuration().parameters()).unwrap_or_default();
        // A parameter's own name may hold a dot.
        let whole = parameters.iter().any(|parameter| parameter.name == self.path);
        let mut names = self.path.split(|letter| letter == '.' && !whole);
        let first = names.next().unwrap_or_default();
        let parameter = parameters.iter().find(|parameter| parameter.name == first);

        // A struct has no defaults of its own, so its other fields come from the parameter's.
        let mut place =
            self.field(configuration, first, parameter.and_then(|known| known.default.clone()))?;
        let mut schema = parameter.map(|parameter| &parameter.schema);
        for name in names {
            place = self.field(place, name, None)?;
            schema = schema.and_then(|schema| match &schema.shape {
                Shape::Struct(fields) => {
                    fields.iter().find(|field| field.0 == name).map(|field| &field.1)
                }
                _ => None,
            });
        }
        *place = self.value(schema)?;
        Ok(())
    }

    fn field<'v>(
        &self,
        value: &'v mut Value,
        name: &str,
        default: Option<Value>,
    ) -> Result<&'v mut Value, Usage> {
        if *value == Value::Null {
            *value = Value::Struct(Vec::new());
        }
        let Value::Struct(fields) = value else {
            return Err(self.refusal(format_args!("{value} has no field `{name}`")));
        };
        let index = fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
            fields.push((name.into(), default.unwrap_or_default()));
            fields.len() - 1
        });
        Ok(&mut fields[index].1)
    }

    /// JSON, except that text needs no quotes and a duration may have units.
    fn value(&self, schema: Option<&Schema>) -> Result<Value, Usage> {
        let as_text = || Value::String(self.text.clone());
        Ok(match (schema.map(|schema| &schema.shape), serde_json::from_str(&self.text)) {
            (_, Ok(value @ (Value::Null | Value::String(_)))) => value,
            (Some(Shape::String | Shape::Path | Shape::Variant(_)), _) => as_text(),
            (_, Ok(value)) => value,
            (Some(Shape::Duration), Err(_)) => {
                Value::of(&self.text.parse::<Duration>().map_err(|error| self.refusal(error))?)
            }
            (_, Err(error)) if self.text.starts_with(['{', '[']) => return Err(self.refusal(error)),
            (_, Err(_)) => as_text(),
        })
    }

    fn refusal(&self, reason: impl std::fmt::Display) -> Usage {
        Usage(format!("--set {}: {reason}", self.path))
    }
}
