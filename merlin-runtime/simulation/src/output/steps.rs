//! Profiles as one wide table: a row for each step of time, and a column for each resource.

use std::io::{self, Write};

use super::sink::{Batch, Sink};
use merlin_core::constraints::RealProfile;
use merlin_core::protocol::{ProfileKind, ResourceType, Segments};
use merlin_core::time::Duration;
use merlin_core::value::{Shape, Value};
use merlin_engine::stream::{Ending, Header, date};
use rustc_hash::FxHashSet;

use super::json::JsonBuffer;
use crate::table::{ColumnType, Datum, Table, TableFormat};
use crate::wording::grouped;

/// Three years at one row a second fit. A step that gives more was most likely given in the wrong unit.
const MOST_ROWS: i64 = 100_000_000;

pub(super) struct StepTable<W: Write + Send> {
    header: Header,
    step: Duration,
    /// The time of the next row.
    next: Duration,
    /// For each resource in the catalog, the segments that the rows still to come may need.
    pending: Vec<Option<Box<dyn Segments>>>,
    table: Option<Table<W>>,
}

impl<W: Write + Send> StepTable<W> {
    pub(super) fn new(
        out: W,
        format: TableFormat,
        header: &Header,
        step: Duration,
    ) -> io::Result<Self> {
        // Steps count from the start of a chain of runs, so a resumed run goes on with the same rows.
        let first = header.from.saturating_add((step - header.from % step) % step);
        let steps = (header.horizon - first).as_micros() / step.as_micros();
        if steps >= MOST_ROWS {
            let [rows, most] = [steps + 1, MOST_ROWS].map(|count| grouped(count as usize));
            let message =
                format!("a step of {step:#} would give {rows} rows, and the limit is {most}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        Ok(Self {
            header: header.clone(),
            step,
            next: first,
            pending: header.catalog.resources.iter().map(|_| None).collect(),
            table: Some(super::tables::for_run(out, format, header, &columns(header))?),
        })
    }

    /// Every segment that starts before `end` must have come.
    fn write_rows_before(&mut self, end: Duration) -> io::Result<()> {
        if self.next >= end {
            return Ok(());
        }
        let (header, table) = (&self.header, self.table.as_mut().expect("it is not finished"));
        let mut readers = Vec::new();
        for (index, resource) in header.written_resources() {
            let segments = self.pending[index].as_deref().expect("the first instant has been run");
            readers.push(Reader::new(resource, segments, end)?);
        }
        while self.next < end {
            let mission_time = header.mission_time(self.next);
            let mut row = Vec::with_capacity(readers.len() + 3);
            row.push(Datum::Timestamp(date(header.epoch, self.next)));
            row.push(Datum::Int((self.next - header.from).as_micros()));
            row.extend(mission_time.as_deref().map(Datum::Text));
            for reader in &mut readers {
                row.push(reader.at(self.next)?);
            }
            table.push(&row)?;
            self.next = self.next.saturating_add(self.step);
        }
        Ok(())
    }
}

impl<W: Write + Send> Sink for StepTable<W> {
    fn reads_values(&self) -> bool {
        false
    }

    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        let is_written =
            |resource: usize| self.header.chosen.as_ref().is_none_or(|it| it[resource]);
        let chunks =
            batch.chunks.iter().filter(|it| it.segments.len() > 0 && is_written(it.resource));
        let chunks = Vec::from_iter(chunks);
        let mut latest = self.header.from;
        for chunk in &chunks {
            latest = latest.max(chunk.segments.segment(chunk.segments.len() - 1).0);
            match &mut self.pending[chunk.resource] {
                Some(pending) => pending.append(chunk.segments.copied()),
                empty => *empty = Some(chunk.segments.copied()),
            }
        }
        self.write_rows_before(latest)?;
        for chunk in chunks {
            self.pending[chunk.resource] = Some(chunk.segments.last_alone());
        }
        Ok(())
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        // A fault may have cut the last instant short, so its values are not known.
        let last_instant = if ending.canceled { Duration::ZERO } else { Duration::MICROSECOND };
        self.write_rows_before(ending.time + last_instant)?;
        self.table.take().expect("it is finished once").finish().map(drop)
    }
}

fn columns(header: &Header) -> Vec<(String, ColumnType)> {
    let taken: FxHashSet<_> = header.written_resources().map(|(_, it)| it.name.as_str()).collect();
    let mut own = vec![("time", ColumnType::Timestamp), ("time_us", ColumnType::Int)];
    if header.catalog.clock.is_some() {
        own.push(("mission_time", ColumnType::Text));
    }
    let mut columns = Vec::new();
    for (name, column) in own {
        let mut name = name.to_owned();
        while taken.contains(name.as_str()) {
            name.insert(0, '_');
        }
        columns.push((name, column));
    }
    columns.extend(header.written_resources().map(|(_, it)| (it.name.clone(), column_type(it))));
    columns
}

fn column_type(resource: &ResourceType) -> ColumnType {
    match (resource.kind, &resource.schema.shape) {
        (ProfileKind::Real, _) | (_, Shape::Real) => ColumnType::Real,
        (_, Shape::Int | Shape::Duration) => ColumnType::Int,
        (_, Shape::Boolean) => ColumnType::Bool,
        _ => ColumnType::Text,
    }
}

/// Gives one resource's values, at times that do not decrease.
enum Reader<'a> {
    Curve { curve: Box<RealProfile>, holds_durations: bool },
    Steps { resource: &'a ResourceType, segments: &'a dyn Segments, place: usize, entry: Value },
}

impl<'a> Reader<'a> {
    fn new(
        resource: &'a ResourceType,
        segments: &'a dyn Segments,
        end: Duration,
    ) -> io::Result<Self> {
        let start = segments.segment(0).0;
        Ok(match resource.kind {
            ProfileKind::Real => Self::Curve {
                curve: RealProfile::recorded(resource, segments, (start..=end.max(start)).into())
                    .into(),
                holds_durations: segments.holds_durations(),
            },
            ProfileKind::Discrete => Self::Steps {
                resource,
                segments,
                place: 0,
                entry: entry_of(resource, segments, 0)?,
            },
        })
    }

    fn at(&mut self, time: Duration) -> io::Result<Datum<'_>> {
        match self {
            Self::Curve { curve, holds_durations } => Ok(match curve.at(time) {
                Some(seconds) if *holds_durations => Datum::Real((seconds * 1e6).round()),
                Some(number) => Datum::Real(number),
                None => Datum::Null,
            }),
            Self::Steps { resource, segments, place, entry } => {
                let begun =
                    (*place + 1..segments.len()).take_while(|it| segments.segment(*it).0 <= time);
                if let Some(latest) = begun.last() {
                    (*place, *entry) = (latest, entry_of(resource, *segments, latest)?);
                }
                Ok(Datum::from(&*entry))
            }
        }
    }
}

/// A discrete segment's value, in the type of its column.
fn entry_of(resource: &ResourceType, segments: &dyn Segments, place: usize) -> io::Result<Value> {
    Ok(match (column_type(resource), Value::of(segments.segment(place).1)) {
        (_, absent @ Value::Null) => absent,
        (ColumnType::Bool, truth @ Value::Bool(_)) => truth,
        (ColumnType::Int, Value::Int(whole)) if i64::try_from(whole).is_ok() => Value::Int(whole),
        (ColumnType::Real, number) if let Some(real) = number.as_f64() => Value::Real(real),
        (ColumnType::Text, text @ Value::String(_)) => text,
        (ColumnType::Text, compound) => {
            Value::String(String::from_utf8_lossy(Vec::new().value(&compound)).into())
        }
        (_, unfit) => {
            let name = &resource.name;
            let message = format!(
                "`{name}` holds {unfit}, which its column cannot; leave it out, or write it with no step"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
    })
}
