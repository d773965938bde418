//! Logs as one table, with a column for each number in a sample.

use std::io;
use std::path::Path;

use merlin_core::value::Value;
use merlin_runtime::OutputFile;
use merlin_runtime::table::{ColumnType, Datum, Table, TableFormat};

use crate::Outcome;

impl Outcome {
    /// Writes all logs to a `.csv` or `.parquet` file. It needs the `export` feature, or `parquet`.
    ///
    /// The first column is `time_us`. Each log then has a column named after it, or one for each
    /// item and field of its samples, such as `mirror/Tilt[0]`. There is a row for every step with
    /// a sample, in which a slower log may have none.
    pub fn export(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let format = TableFormat::of(path).ok_or_else(|| {
            let message = format!("{}: the name must end in .csv or .parquet", path.display());
            io::Error::new(io::ErrorKind::InvalidInput, message)
        })?;

        let mut header = vec![("time_us".to_owned(), ColumnType::Int)];
        let mut logs = Vec::new();
        for (wiring, node) in self.machine.layout.actors.iter().zip(&self.machine.nodes) {
            let Some(log) = &wiring.log else { continue };
            let samples =
                || (0..).map_while(|index| (log.sample)(node.client(), index)).map(Value::of);
            let mut columns = Columns::Unknown;
            samples().for_each(|sample| columns.admit(&sample));
            columns.describe(wiring.name.clone(), &mut header);
            let steps = (0..).map(|index: u64| index * wiring.periods.input);
            logs.push((columns, steps.zip(samples()).peekable()));
        }

        let mut table = Table::new(OutputFile::create(path)?, format, &header)?;
        let mut row = Vec::new();
        while let Some(step) = logs.iter_mut().filter_map(|(_, log)| Some(log.peek()?.0)).min() {
            row.clear();
            row.push(Value::of(&self.machine.clock.time(step)));
            for (columns, log) in &mut logs {
                let sample = log.next_if(|(taken, _)| *taken == step).map(|(_, sample)| sample);
                columns.flatten(sample.as_ref(), &mut row);
            }
            table.push(&row.iter().map(Datum::from).collect::<Vec<_>>())?;
        }
        table.finish()?.commit()
    }
}

/// The columns that all samples of a log fit in.
enum Columns {
    Unknown,
    One(ColumnType),
    Items(Vec<Columns>),
    Fields(Vec<(String, Columns)>),
}

impl Columns {
    /// Widens the columns to fit a value. Where values differ in kind, they become text.
    fn admit(&mut self, value: &Value) {
        let kind = match value {
            Value::Bool(_) => ColumnType::Bool,
            Value::Int(number) if i64::try_from(*number).is_ok() => ColumnType::Int,
            Value::Real(_) => ColumnType::Real,
            _ => ColumnType::Text,
        };
        match (&mut *self, value) {
            (_, Value::Null) => {}
            (Self::Unknown, _) => {
                *self = match value {
                    Value::List(_) => Self::Items(Vec::new()),
                    Value::Struct(_) => Self::Fields(Vec::new()),
                    _ => Self::One(kind),
                };
                self.admit(value);
            }
            (Self::Items(columns), Value::List(items)) => {
                columns.resize_with(columns.len().max(items.len()), || Self::Unknown);
                columns.iter_mut().zip(items).for_each(|(column, item)| column.admit(item));
            }
            (Self::Fields(columns), Value::Struct(fields)) => {
                for (name, field) in fields {
                    let known = columns.iter().position(|(known, _)| known == name);
                    let index = known.unwrap_or_else(|| {
                        columns.push((name.clone(), Self::Unknown));
                        columns.len() - 1
                    });
                    columns[index].1.admit(field);
                }
            }
            (Self::One(known), _) if *known == kind => {}
            _ => *self = Self::One(ColumnType::Text),
        }
    }

    fn describe(&self, name: String, header: &mut Vec<(String, ColumnType)>) {
        match self {
            Self::Unknown => header.push((name, ColumnType::Real)),
            Self::One(kind) => header.push((name, *kind)),
            Self::Items(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.describe(format!("{name}[{index}]"), header);
                }
            }
            Self::Fields(fields) => {
                for (field, columns) in fields {
                    columns.describe(format!("{name}.{field}"), header);
                }
            }
        }
    }

    /// Adds one plain value to the row for each column.
    fn flatten(&self, value: Option<&Value>, row: &mut Vec<Value>) {
        match (self, value) {
            (Self::Items(columns), _) => {
                let items = if let Some(Value::List(items)) = value { &items[..] } else { &[] };
                for (index, column) in columns.iter().enumerate() {
                    column.flatten(items.get(index), row);
                }
            }
            (Self::Fields(columns), _) => {
                for (name, column) in columns {
                    column.flatten(value.and_then(|value| value.get(name)), row);
                }
            }
            (Self::One(ColumnType::Text), Some(value))
                if !matches!(value, Value::Null | Value::String(_)) =>
            {
                row.push(Value::String(value.to_string()));
            }
            _ => row.push(value.cloned().unwrap_or_default()),
        }
    }
}
