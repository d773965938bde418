//! Columns that say what their numbers and text stand for.

use std::io;

use merlin_core::value::{Schema, Shape, Value};
use serde::Serialize;

use crate::server::message::{Answer, Outcome};
use crate::table::{ColumnType, Datum, Table, TableFormat};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Meaning {
    Bool,
    Int,
    Real,
    Text,
    /// Microseconds since 1970.
    Date,
    /// Microseconds.
    Duration,
    /// Text with few different values.
    Category,
    /// Text that spells a list, a struct or a very large integer.
    Json,
}

#[derive(Serialize)]
pub(super) struct Column {
    name: String,
    meaning: Meaning,
    unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema: Option<Value>,
}

impl Column {
    pub(super) fn new(name: &str, meaning: Meaning) -> Self {
        Self { name: name.into(), meaning, unit: None, schema: None }
    }

    pub(super) fn in_unit(self, unit: Option<String>) -> Self {
        Self { unit, ..self }
    }

    /// The column for these values, which are made into its cells.
    pub(super) fn fitted(name: &str, schema: &Schema, values: &mut [Value]) -> Self {
        let usual = match schema.shape {
            Shape::Real => Meaning::Real,
            Shape::Int => Meaning::Int,
            Shape::Boolean => Meaning::Bool,
            Shape::Duration => Meaning::Duration,
            Shape::String | Shape::Path => Meaning::Text,
            Shape::Variant(_) => Meaning::Category,
            Shape::Series(_) | Shape::Struct(_) => Meaning::Json,
        };
        let fits = |value: &Value| match (usual, value) {
            (Meaning::Int | Meaning::Duration, Value::Int(whole)) => i64::try_from(*whole).is_ok(),
            (_, Value::Null)
            | (Meaning::Real, Value::Real(_))
            | (Meaning::Bool, Value::Bool(_))
            | (Meaning::Text | Meaning::Category, Value::String(_)) => true,
            _ => false,
        };
        let meaning = if values.iter().all(fits) { usual } else { Meaning::Json };
        if meaning == Meaning::Json {
            for value in values.iter_mut().filter(|value| **value != Value::Null) {
                *value = Value::String(value.to_string());
            }
        }
        Self {
            name: name.into(),
            meaning,
            unit: schema.unit.clone(),
            schema: Some(schema.to_value()),
        }
    }

    fn stored_as(&self) -> ColumnType {
        match self.meaning {
            Meaning::Bool => ColumnType::Bool,
            Meaning::Int | Meaning::Date | Meaning::Duration => ColumnType::Int,
            Meaning::Real => ColumnType::Real,
            Meaning::Text | Meaning::Category | Meaning::Json => ColumnType::Text,
        }
    }
}

/// A table that will be an answer.
pub(super) struct Rows {
    columns: Vec<Column>,
    table: Table<Vec<u8>>,
}

impl Rows {
    pub(super) fn new(columns: Vec<Column>) -> io::Result<Self> {
        let stored =
            Vec::from_iter(columns.iter().map(|column| (&column.name, column.stored_as())));
        Ok(Self { table: Table::new(Vec::new(), TableFormat::Arrow, &stored)?, columns })
    }

    pub(super) fn push(&mut self, row: &[Datum<'_>]) -> io::Result<()> {
        self.table.push(row)
    }

    pub(super) fn finish(self) -> Outcome {
        Ok(Answer::default().with("columns", self.columns).attach(self.table.finish()?))
    }
}
