//! Rows at dates.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::coverage::{Coverage, Micros, timestamp};
use super::file::must_capture_nothing;
use super::{DataError, File};
use crate::activity::Failure;
use crate::builder::Builder;
use crate::protocol::FileAccess;
use crate::resources::{Discrete, Handle, Polynomial, Quantity, Real};
use crate::time::Timestamp;
use crate::value::ValueMapper;

/// Rows in the order of their dates. There is at least one.
pub(super) type Rows<T> = Vec<(Micros, T)>;

/// Rows at dates, from which resources are made while the model is built.
///
/// It covers the time from its first row to its last. Needing it at any other time halts the run.
pub struct Series<T> {
    rows: Arc<Rows<T>>,
    coverage: Coverage,
}

impl Builder {
    /// Like [`load`](Self::load), for a file of rows whose dates rise.
    pub fn load_series<T, P>(
        &mut self,
        path: impl AsRef<Path>,
        parse: P,
    ) -> Result<Series<T>, DataError>
    where
        T: Send + Sync + 'static,
        P: Fn(&File) -> Result<Vec<(Timestamp, T)>, Failure> + 'static,
    {
        must_capture_nothing::<P>();
        let file = File::open(path.as_ref(), FileAccess::Dated)?;
        let rows =
            file.parsed("", move |file| rising(parse(file).map_err(DataError::from_failure)?));
        Series::new(file.label(), rows?)
    }
}

pub(super) fn rising<T>(
    rows: impl IntoIterator<Item = (Timestamp, T)>,
) -> Result<Rows<T>, DataError> {
    let rows: Rows<T> = rows.into_iter().map(|(date, row)| (date.as_microsecond(), row)).collect();
    match rows.array_windows().find(|[one, next]| one.0 >= next.0) {
        Some([one, next]) => Err(DataError::new(out_of_order(one.0, next.0))),
        None => Ok(rows),
    }
}

pub(super) fn out_of_order(earlier: Micros, later: Micros) -> String {
    format!("the dates must rise, but {} follows {}", timestamp(later), timestamp(earlier))
}

impl<T: 'static> Series<T> {
    #[track_caller]
    pub(super) fn new(source: String, rows: Arc<Rows<T>>) -> Result<Self, DataError> {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            return Err(DataError::new("it has no rows").in_file(source));
        };
        Ok(Self { coverage: Coverage::new(source, first.0..=last.0, "")?, rows })
    }

    /// Adds a resource that holds each row's `value` until the next row, recorded under `name`.
    #[track_caller]
    pub fn steps<V: ValueMapper + PartialEq>(
        &self,
        name: impl AsRef<str>,
        value: impl Fn(&T) -> V + 'static,
    ) -> Discrete<V> {
        self.look_up(move |_, (_, row), _| value(row)).recorded(name.as_ref())
    }

    /// Adds a resource that runs straight from each row's `value` to the next, recorded under `name`.
    #[track_caller]
    pub fn lines<Q: Quantity>(
        &self,
        name: impl AsRef<str>,
        value: impl Fn(&T) -> Q + 'static,
    ) -> Real<Q> {
        self.interpolated(value).recorded(name.as_ref())
    }

    #[track_caller]
    pub(super) fn interpolated<Q: Quantity>(&self, value: impl Fn(&T) -> Q + 'static) -> Real<Q> {
        Real::following(self.look_up(move |coverage, (date, row), next| {
            let (start, from) = (coverage.calendar.time(*date), value(row).to_number());
            let Some((date, row)) = next else { return Polynomial::constant(from) };
            let (end, to) = (coverage.calendar.time(*date), value(row).to_number());
            Polynomial::line(start, from, (to - from) / (end - start).as_secs_f64())
        }))
    }

    /// A function of the row in force and the one after it.
    #[track_caller]
    pub(super) fn look_up<V: ValueMapper>(
        &self,
        value: impl Fn(&Coverage, &(Micros, T), Option<&(Micros, T)>) -> V + 'static,
    ) -> Discrete<V> {
        let (rows, coverage) = (self.rows.clone(), self.coverage.clone());
        Discrete::expiring(move |query| {
            let date = coverage.date(query.now());
            let passed = rows.partition_point(|row| row.0 <= date);
            let next = rows.get(passed);
            (value(&coverage, &rows[passed - 1], next), coverage.expiry(next.map(|row| row.0)))
        })
    }
}

impl<T> fmt::Debug for Series<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Series").field("rows", &self.rows.len()).finish_non_exhaustive()
    }
}
