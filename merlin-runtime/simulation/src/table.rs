//! Tables with named, typed columns, streamed as CSV, Parquet or Arrow.
//!
//! ```
//! use merlin_runtime::table::{ColumnType, Datum, Table, TableFormat};
//!
//! let columns = [("run", ColumnType::Int), ("fault", ColumnType::Text)];
//! let mut table = Table::new(Vec::new(), TableFormat::Csv, &columns)?;
//! table.push(&[Datum::Int(1), Datum::Null])?;
//! table.push(&[Datum::Int(2), Datum::Text("tank empty")])?;
//! assert_eq!(table.finish()?, b"\"run\",\"fault\"\n1,\n2,\"tank empty\"\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod arrow;
mod csv;
#[cfg(feature = "parquet")]
mod parquet;

use std::io::{self, Write};
use std::path::Path;

use merlin_core::time::Timestamp;
use merlin_core::value::Value;

/// A kind of table file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Comma-separated text with a header. Text that a spreadsheet would take for a formula gets a
    /// leading `'`.
    Csv,
    /// Compressed and typed. It needs this crate's `parquet` feature.
    Parquet,
    /// Typed and not compressed, for another program to take in at once: an Arrow IPC stream.
    Arrow,
}

impl TableFormat {
    /// The format that the path's extension names.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match &*path.as_ref().extension()?.to_str()?.to_ascii_lowercase() {
            "csv" => Some(Self::Csv),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// What a column holds. Any column may also hold [`Datum::Null`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// Truth values.
    Bool,
    /// Whole numbers.
    Int,
    /// Floating-point numbers.
    Real,
    /// Text.
    Text,
    /// Dates in UTC, to the microsecond.
    Timestamp,
}

/// One entry of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    /// A missing value.
    Null,
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A floating-point number.
    Real(f64),
    /// Text.
    Text(&'a str),
    /// A date.
    Timestamp(Timestamp),
}

/// A list, a struct and an integer beyond 64 bits are [`Null`](Datum::Null).
impl<'a> From<&'a Value> for Datum<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Int(whole) => i64::try_from(*whole).map_or(Self::Null, Self::Int),
            Value::Real(real) => Self::Real(*real),
            Value::String(text) => Self::Text(text),
            Value::Null | Value::List(_) | Value::Struct(_) => Self::Null,
        }
    }
}

impl Datum<'_> {
    fn fits(self, column: ColumnType) -> bool {
        matches!(
            (self, column),
            (Self::Null, _)
                | (Self::Bool(_), ColumnType::Bool)
                | (Self::Int(_), ColumnType::Int)
                | (Self::Real(_), ColumnType::Real)
                | (Self::Text(_), ColumnType::Text)
                | (Self::Timestamp(_), ColumnType::Timestamp)
        )
    }
}

/// A table being written, usually to an [`OutputFile`](crate::OutputFile). Its memory is bounded.
pub struct Table<W: Write + Send> {
    types: Vec<ColumnType>,
    writer: Writer<W>,
}

enum Writer<W: Write + Send> {
    Arrow(arrow::Writer<W>),
    Csv(csv::Writer<W>),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Writer<W>>),
}

impl<W: Write + Send> Table<W> {
    /// Starts a table with these columns.
    pub fn new(
        out: W,
        format: TableFormat,
        columns: &[(impl AsRef<str>, ColumnType)],
    ) -> io::Result<Self> {
        let names: Vec<_> = columns.iter().map(|(name, _)| name.as_ref()).collect();
        let types: Vec<_> = columns.iter().map(|(_, column)| *column).collect();
        let writer = match format {
            TableFormat::Arrow => Writer::Arrow(arrow::Writer::new(out, &names, &types)?),
            TableFormat::Csv => Writer::Csv(csv::Writer::new(out, &names)?),
            #[cfg(feature = "parquet")]
            TableFormat::Parquet => {
                Writer::Parquet(Box::new(parquet::Writer::new(out, &names, &types)?))
            }
            #[cfg(not(feature = "parquet"))]
            TableFormat::Parquet => {
                let message = "this program was built without Parquet; turn on the `parquet` feature of merlin-runtime";
                return Err(io::Error::new(io::ErrorKind::Unsupported, message));
            }
        };
        Ok(Self { types, writer })
    }

    /// Puts a note on the whole table in its metadata, if it is Parquet.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub(crate) fn annotated(mut self, key: &str, note: Option<impl ToString>) -> Self {
        match &mut self.writer {
            Writer::Arrow(_) | Writer::Csv(_) => {}
            #[cfg(feature = "parquet")]
            Writer::Parquet(writer) => {
                note.iter().for_each(|it| writer.annotate(key, it.to_string()))
            }
        }
        self
    }

    /// Adds a row.
    ///
    /// # Panics
    ///
    /// If the row does not match the columns.
    #[track_caller]
    pub fn push(&mut self, row: &[Datum<'_>]) -> io::Result<()> {
        let fits = row.len() == self.types.len()
            && row.iter().zip(&self.types).all(|(datum, column)| datum.fits(*column));
        assert!(fits, "the row {row:?} does not match the columns {:?}", self.types);
        match &mut self.writer {
            Writer::Arrow(writer) => writer.push(row),
            Writer::Csv(writer) => writer.push(row),
            #[cfg(feature = "parquet")]
            Writer::Parquet(writer) => writer.push(row),
        }
    }

    /// Ends the table and gives back what it was written to.
    pub fn finish(self) -> io::Result<W> {
        let mut out = match self.writer {
            Writer::Arrow(writer) => writer.finish()?,
            Writer::Csv(writer) => writer.out,
            #[cfg(feature = "parquet")]
            Writer::Parquet(writer) => writer.finish()?,
        };
        out.flush().map(|()| out)
    }
}

impl<W: Write + Send> std::fmt::Debug for Table<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("types", &self.types).finish_non_exhaustive()
    }
}
