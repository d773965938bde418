//! Time series and events in CSV.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;

use super::columns::{Columns, any_column, cell_error};
use super::coverage::{Coverage, Micros, timestamp};
use super::dates::Dates;
use super::error::Problems;
use super::series::{Rows, out_of_order};
use super::timetable::Timetable;
use super::{DataError, Event, Events, File, Series, titles};
use crate::builder::Builder;
use crate::protocol::FileAccess;
use crate::sheet::{Row, Sheet};
use crate::time::{Duration, Timestamp};
use crate::value::ValueMapper;

const TIME: &[&str] = &["time", "time_utc", "timestamp", "date"];
const START: &[&str] = &["start", "start_time"];
const END: &[&str] = &["end", "end_time", "stop"];

/// An end and a duration may each have been rounded to the second.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);

const HOW_TO_COVER: &str = "; if it lists every event of a longer time, say so in a row above \
                            its header: `covers,FIRST DATE,LAST DATE`";

impl Builder {
    /// Reads a CSV file with a column `time` of dates that rise.
    ///
    /// Each field of the struct `T` is read from the column of its name, and other columns are
    /// left alone. Any other `T`, such as `f64`, is read from the file's only other column.
    /// The file is found as for [`load`](Self::load).
    ///
    /// `()` reads no column. Semicolons, decimal commas, other letter case, empty rows and titles
    /// above the header are all accepted, but a row of data above the header is refused. A file
    /// with times on the mission's clock is parsed again for each run, since that clock may differ.
    pub fn csv_series<T: ValueMapper + Sync>(
        &mut self,
        path: impl AsRef<Path>,
    ) -> Result<Series<T>, DataError> {
        let file = File::open(path.as_ref(), FileAccess::Dated)?;
        Series::new(file.label(), Dates::read(&file, read_series)?)
    }

    /// Reads a CSV file with the columns `start`, and `end` or `duration`, and records under `name`
    /// how many of its events are under way. `T` is read as for [`csv_series`](Self::csv_series).
    ///
    /// A row `covers,FIRST DATE,LAST DATE` above the header gives the time of which the file lists
    /// every event. Without it, that is from the first start to the last end.
    ///
    /// An event that lies wholly outside the stated time is refused. A row with both `end` and
    /// `duration` must agree with itself to the second. An event is under way from its start up to
    /// its end, and an event of no length at just that instant.
    #[track_caller]
    pub fn csv_events<T: ValueMapper + Sync>(
        &mut self,
        name: impl AsRef<str>,
        path: impl AsRef<Path>,
    ) -> Result<Events<T>, DataError> {
        let file = File::open(path.as_ref(), FileAccess::Dated)?;
        let Listing { timetable, dates, advice } = &*Dates::read(&file, read_events)?;
        let coverage = Coverage::new(file.label(), dates.clone(), advice)?;
        Ok(Events::declare(name.as_ref(), timetable.clone(), coverage.into()))
    }
}

fn read_series<T: ValueMapper>(file: &File, dates: &Dates) -> Result<Rows<T>, DataError> {
    let sheet = Sheet::open(file.bytes(), TIME)?;
    let time = any_column(&sheet, TIME)?.expect("the header was found by it");
    let mut columns = Columns::new(&sheet, &[time])?;
    let (mut series, mut problems, mut last) = (Vec::new(), Problems::default(), None);
    titles::check_series(&sheet, dates, time, &mut problems);
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()
        && !(dates.is_trial() && problems.has_any())
    {
        let Some(row) = problems.check(row) else { continue };
        let date = problems.check(date_in(&sheet, dates, row, time)).map(Timestamp::as_microsecond);
        if let Some(date) = date
            && let Some(earlier) = last.replace(date).filter(|earlier| *earlier >= date)
        {
            problems.add(row.line(), out_of_order(earlier, date));
        }
        series.extend(date.zip(columns.read(row, &mut problems)));
    }
    problems.unless_any(series)
}

struct Listing<T: ValueMapper> {
    timetable: Arc<Timetable<T>>,
    dates: RangeInclusive<Micros>,
    advice: &'static str,
}

fn read_events<T: ValueMapper>(file: &File, dates: &Dates) -> Result<Listing<T>, DataError> {
    let sheet = Sheet::open(file.bytes(), START)?;
    let start = any_column(&sheet, START)?.expect("the header was found by it");
    let (end, duration) = (any_column(&sheet, END)?, sheet.column("duration")?);
    if end.or(duration).is_none() {
        let message = "no column is called `end` or `duration`";
        return Err(DataError::at_line(sheet.header().line(), message));
    }
    let timing: Vec<_> = [Some(start), end, duration].into_iter().flatten().collect();
    let mut columns = Columns::new(&sheet, &timing)?;

    let (mut events, mut problems) = (Vec::new(), Problems::default());
    let stated = titles::stated_coverage(&sheet, dates, &timing, &mut problems);
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()
        && !(dates.is_trial() && problems.has_any())
    {
        let Some(row) = problems.check(row) else { continue };
        let ends = problems.check(ends_in(&sheet, dates, row, start, end, duration));
        if let (Some((start, end)), Some(stated)) = (ends, &stated) {
            let [first, last] = [stated.start(), stated.end()].map(|date| timestamp(*date));
            if end < first || start > last {
                let message =
                    format!("it lies outside the time that the file covers, {first} to {last}");
                problems.add(row.line(), message);
            }
        }
        if let (Some((start, end)), Some(data)) = (ends, columns.read(row, &mut problems)) {
            events.push(Event { start, end, data });
        }
    }
    let events = problems.unless_any(events)?;

    let first = events.iter().map(|event| event.start.as_microsecond()).min();
    let last = events.iter().map(|event| event.end.as_microsecond()).max();
    let (dates, advice) = match (stated, first.zip(last)) {
        (Some(stated), _) => (stated, ""),
        (None, Some((first, last))) => (first..=last, HOW_TO_COVER),
        (None, None) => return Err(DataError::new(format!("it has no rows{HOW_TO_COVER}"))),
    };
    Ok(Listing { timetable: Timetable::new(events).into(), dates, advice })
}

fn date_in(
    sheet: &Sheet<'_>,
    dates: &Dates,
    row: &Row,
    column: usize,
) -> Result<Timestamp, DataError> {
    dates.parse(row.cell(column)).map_err(|error| cell_error(sheet, row, column, error))
}

/// The start and the end of a row's event. An end and a duration must agree.
fn ends_in(
    sheet: &Sheet<'_>,
    dates: &Dates,
    row: &Row,
    start: usize,
    end: Option<usize>,
    duration: Option<usize>,
) -> Result<(Timestamp, Timestamp), DataError> {
    let start = date_in(sheet, dates, row, start)?;
    let after_duration = |column| {
        let length = sheet.value(row.cell(column), &Duration::schema());
        let length = length.and_then(|value| Duration::decode(&value));
        let length = length.map_err(|error| cell_error(sheet, row, column, error))?;
        let end = start.checked_add(SignedDuration::from_micros(length.as_micros()));
        end.map_err(|_| cell_error(sheet, row, column, "it reaches beyond the year 9999"))
    };
    let is_given = |column: &usize| !row.cell(*column).is_empty();
    let end = match end.filter(|end| duration.is_none() || is_given(end)) {
        Some(end) => {
            let end = date_in(sheet, dates, row, end)?;
            let other = duration.filter(is_given).map(after_duration).transpose()?;
            if let Some(other) = other.filter(|other| other.duration_since(end).abs() > ROUNDING) {
                let message = format!("it ends at {end}, but by its duration at {other}");
                return Err(DataError::at_line(row.line(), message));
            }
            end
        }
        None => after_duration(duration.expect("the header has one of the two"))?,
    };
    if end < start {
        let message = format!("it ends at {end}, before it starts at {start}");
        return Err(DataError::at_line(row.line(), message));
    }
    Ok((start, end))
}
