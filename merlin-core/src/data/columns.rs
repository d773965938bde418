//! From the cells of a row to a value of the model's type.

use std::marker::PhantomData;

use super::error::{DataError, Problems};
use crate::sheet::{Row, Sheet};
use crate::value::{DecodeError, Schema, Shape, Value, ValueMapper, did_you_mean};

/// The first of these columns that a sheet has.
pub(super) fn any_column(sheet: &Sheet<'_>, names: &[&str]) -> Result<Option<usize>, DataError> {
    Ok(names.iter().find_map(|name| sheet.column(name).transpose()).transpose()?)
}

/// Reads each field of a struct from the column of its name, and any other type from the only
/// column that is left.
pub(super) struct Columns<'a, T> {
    sheet: &'a Sheet<'a>,
    columns: Vec<(usize, Schema)>,
    /// The last row's value, whose names the next one uses again.
    value: Value,
    is_struct: bool,
    decodes: PhantomData<T>,
}

impl<'a, T: ValueMapper> Columns<'a, T> {
    /// `dates` are the columns that say when a row applies.
    pub(super) fn new(sheet: &'a Sheet<'a>, dates: &[usize]) -> Result<Self, DataError> {
        let (header, schema) = (sheet.header(), T::schema());
        let mut columns = Self {
            sheet,
            columns: Vec::new(),
            value: Value::Null,
            is_struct: false,
            decodes: PhantomData,
        };
        let Shape::Struct(fields) = schema.shape else {
            let is_other =
                |(index, name): &(usize, &str)| !name.is_empty() && !dates.contains(index);
            let others: Vec<_> = header.cells().enumerate().filter(is_other).collect();
            let [(only, _)] = others[..] else {
                let message = format!("expected one column of values, found {}", others.len());
                return Err(DataError::at_line(header.line(), message));
            };
            columns.columns.push((only, schema));
            return Ok(columns);
        };

        let mut problems = Problems::default();
        columns.is_struct = true;
        columns.value =
            Value::Struct(fields.iter().map(|(name, _)| (name.clone(), Value::Null)).collect());
        for (name, schema) in fields {
            if let Some(column) = sheet.column(&name)? {
                columns.columns.push((column, schema));
            } else {
                let close = did_you_mean(&name, header.cells());
                let hint = close.map(|close| format!("; is it `{close}`?")).unwrap_or_default();
                problems.add(header.line(), format_args!("no column is called `{name}`{hint}"));
            }
        }
        problems.unless_any(columns)
    }

    /// There is none only if a problem has been noted.
    pub(super) fn read(&mut self, row: &Row, problems: &mut Problems) -> Option<T> {
        let mut unreadable = Vec::new();
        for index in 0..self.columns.len() {
            let (column, schema) = &self.columns[index];
            let value = self.sheet.value(row.cell(*column), schema).unwrap_or_else(|error| {
                problems.check::<()>(Err(cell_error(self.sheet, row, *column, error)));
                unreadable.push(index);
                Value::Null
            });
            *self.slot(index) = value;
        }
        let decoded = T::decode(&self.value).or_else(|error| self.with_empty_text(row, &error));
        let error = match decoded {
            Ok(value) => return unreadable.is_empty().then_some(value),
            Err(error) => error,
        };
        for problem in error.problems() {
            match self.index_of(&problem.path) {
                Some(index) if unreadable.contains(&index) => {}
                Some(index) => {
                    let column = self.columns[index].0;
                    problems.check::<()>(Err(cell_error(self.sheet, row, column, &problem.kind)));
                }
                None => problems.add(row.line(), problem),
            }
        }
        None
    }

    /// An empty cell is `None` to an option, but empty text to a `String`, and both have one schema.
    fn with_empty_text(&mut self, row: &Row, error: &DecodeError) -> Result<T, DecodeError> {
        for problem in error.problems() {
            if let Some(index) = self.index_of(&problem.path)
                && let (column, Schema { shape: Shape::String, .. }) = self.columns[index]
                && row.cell(column).is_empty()
            {
                *self.slot(index) = Value::String(String::new());
            }
        }
        T::decode(&self.value)
    }

    fn slot(&mut self, index: usize) -> &mut Value {
        match (self.is_struct, &mut self.value) {
            (true, Value::Struct(fields)) => &mut fields[index].1,
            (_, whole) => whole,
        }
    }

    fn index_of(&self, path: &str) -> Option<usize> {
        match &self.value {
            Value::Struct(fields) if self.is_struct => {
                fields.iter().position(|(name, _)| name == path)
            }
            _ => Some(0),
        }
    }
}

#[cold]
pub(super) fn cell_error(
    sheet: &Sheet<'_>,
    row: &Row,
    column: usize,
    reason: impl std::fmt::Display,
) -> DataError {
    let name = sheet.header().cell(column);
    match row.cell(column) {
        "" => DataError::at_line(row.line(), format_args!("`{name}` is empty")),
        _ => DataError::at_line(row.line(), format_args!("`{name}`: {reason}")),
    }
}
