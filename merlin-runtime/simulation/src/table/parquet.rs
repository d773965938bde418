//! Parquet, one row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::{ColumnType, Datum};

/// About how much data a row group gathers in memory.
const GROUP_BYTES: usize = 8 << 20;

pub(super) struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    bytes: usize,
}

/// One column of the row group. Only the list for its type is used.
#[derive(Clone, Default)]
struct Column {
    /// For each row, 1 if it has a value and otherwise 0.
    present: Vec<i16>,
    bools: Vec<bool>,
    ints: Vec<i64>,
    reals: Vec<f64>,
    /// All the text, and where each entry ends.
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl<W: Write + Send> Writer<W> {
    pub(super) fn new(out: W, names: &[&str], types: &[ColumnType]) -> io::Result<Self> {
        let fields =
            names.iter().zip(types).map(|(name, column)| field(name, *column).map(Arc::new));
        let schema = Type::group_type_builder("table")
            .with_fields(fields.collect::<Result<_, _>>()?)
            .build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file =
            SerializedFileWriter::new(out, schema.into(), properties.into()).map_err(cause)?;
        Ok(Self { file, columns: vec![Column::default(); types.len()], bytes: 0 })
    }

    pub(super) fn annotate(&mut self, key: &str, text: String) {
        self.file.append_key_value_metadata(KeyValue::new(key.into(), text));
    }

    pub(super) fn push(&mut self, row: &[Datum<'_>]) -> io::Result<()> {
        for (column, datum) in self.columns.iter_mut().zip(row) {
            column.present.push((!matches!(datum, Datum::Null)).into());
            match *datum {
                Datum::Null => {}
                Datum::Bool(value) => column.bools.push(value),
                Datum::Int(value) => column.ints.push(value),
                Datum::Real(value) => column.reals.push(value),
                Datum::Timestamp(date) => column.ints.push(date.as_microsecond()),
                Datum::Text(text) => {
                    column.text.extend(text.as_bytes());
                    column.ends.push(column.text.len());
                    self.bytes += text.len();
                }
            }
        }
        self.bytes += row.len() * (size_of::<i16>() + size_of::<i64>());
        if self.bytes >= GROUP_BYTES { self.write_group().map_err(cause) } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if self.bytes > 0 {
            self.write_group().map_err(cause)?;
        }
        self.file.into_inner().map_err(cause)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        self.bytes = 0;
        let mut group = self.file.next_row_group()?;
        for column in self.columns.iter_mut().map(std::mem::take) {
            let mut writer = group.next_column()?.expect("the schema has every column");
            let present = Some(&column.present[..]);
            match writer.untyped() {
                ColumnWriter::BoolColumnWriter(out) => {
                    out.write_batch(&column.bools, present, None)
                }
                ColumnWriter::Int64ColumnWriter(out) => {
                    out.write_batch(&column.ints, present, None)
                }
                ColumnWriter::DoubleColumnWriter(out) => {
                    out.write_batch(&column.reals, present, None)
                }
                ColumnWriter::ByteArrayColumnWriter(out) => {
                    let (text, mut start) = (ByteArray::from(column.text), 0);
                    let entries = column.ends.iter().map(|&end| {
                        let start = std::mem::replace(&mut start, end);
                        text.slice(start, end - start)
                    });
                    out.write_batch(&entries.collect::<Vec<_>>(), present, None)
                }
                _ => unreachable!("no other type is in the schema"),
            }?;
            writer.close()?;
        }
        group.close().map(drop)
    }
}

fn field(name: &str, column: ColumnType) -> Result<Type, ParquetError> {
    let (physical, logical) = match column {
        ColumnType::Bool => (Physical::BOOLEAN, None),
        ColumnType::Int => (Physical::INT64, None),
        ColumnType::Real => (Physical::DOUBLE, None),
        ColumnType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        ColumnType::Timestamp => {
            (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MICROS)))
        }
    };
    let builder = Type::primitive_type_builder(name, physical);
    builder.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
}

/// Recovers the output's own error, so that a closed pipe is still known as one.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(error) => {
            error.downcast().map_or_else(io::Error::other, |error| *error)
        }
        error => error.into(),
    }
}
