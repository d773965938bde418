//! What comes and goes: eclipses, passes and the like.

mod march;

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

pub(crate) use march::{Level, Reading};
use merlin_core::prelude::*;
use merlin_core::value::ValueMapper;

use crate::body::Body;
use crate::catalog::Catalog;
use crate::days::{self, Daily, Day, Diary, Entries};
use crate::error::GeometryError;
use crate::time::{Micros, TimeScale, timestamp};

/// Something that changes in steps, such as whether a station can see a spacecraft.
///
/// There is no step to choose. The search bounds how fast the geometry can change and steps by
/// that, so it finds whatever lasts a second or more. It places each change within a millisecond.
///
/// The bound comes from the velocities and accelerations of the bodies. The search looks through a
/// kernel's records for manoeuvres beforehand, and crosses them in short steps. A step also ends
/// where one segment gives way to another.
#[derive(Clone)]
pub struct Search<T: 'static> {
    pub(crate) depths: Result<Depths, GeometryError>,
    /// The value for each number of levels that are below zero.
    values: &'static [T],
}

/// How many of a gauge's levels are below zero, through time.
#[derive(Clone)]
pub(crate) struct Depths {
    catalog: Rc<Catalog>,
    gauge: Rc<dyn Gauge>,
}

/// Hides how many levels a function has, while its march is still compiled for it alone.
trait Gauge {
    /// The depth, and for how many seconds the same segments hold.
    fn at(&self, time: f64) -> Result<(usize, f64), GeometryError>;

    fn march(
        &self,
        day: Day,
        seconds: [f64; 2],
        found: &mut dyn FnMut(f64, usize),
    ) -> Result<(), GeometryError>;
}

struct Levels<F, const N: usize>(F);

impl<F: Fn(f64) -> Result<Reading<N>, GeometryError>, const N: usize> Gauge for Levels<F, N> {
    fn at(&self, time: f64) -> Result<(usize, f64), GeometryError> {
        self.0(time).map(|reading| (reading.depth(), reading.tempo.lasts))
    }

    fn march(
        &self,
        day: Day,
        seconds: [f64; 2],
        found: &mut dyn FnMut(f64, usize),
    ) -> Result<(), GeometryError> {
        march::march(|seconds| self.0(day.ephemeris_time(seconds)), seconds, found)
    }
}

impl Daily for Depths {
    type Entry = usize;

    fn scale(&self) -> &TimeScale {
        &self.catalog.scale
    }

    fn lasts(&self, time: f64) -> Result<f64, GeometryError> {
        Ok(self.gauge.at(time)?.1)
    }

    fn fill(
        &self,
        day: Day,
        dates: RangeInclusive<Micros>,
        entries: &mut Entries<usize>,
    ) -> Result<(), GeometryError> {
        let seconds = [day.seconds(*dates.start()), day.seconds(*dates.end())];
        self.gauge.march(day, seconds, &mut |at, depth| entries.push((day.date(at), Ok(depth))))
    }
}

impl<T: ValueMapper + Copy + PartialEq> Search<T> {
    /// `prepare` gives the function to search. Its error is kept until a question is asked.
    pub(crate) fn new<F, const N: usize>(
        body: &Body,
        values: &'static [T],
        prepare: impl FnOnce() -> Result<F, GeometryError>,
    ) -> Self
    where
        F: Fn(f64) -> Result<Reading<N>, GeometryError> + 'static,
    {
        let catalog = body.catalog.clone();
        let depths = prepare().map(|gauge| Depths { catalog, gauge: Rc::new(Levels(gauge)) });
        Self { depths, values }
    }

    /// The value at one date.
    pub fn at(&self, date: Timestamp) -> Result<T, GeometryError> {
        let depths = self.depths.clone()?;
        Ok(self.values[depths.gauge.at(depths.scale().ephemeris_time(date))?.0])
    }

    /// The value at the first date, and then each date at which it changes with the new value.
    ///
    /// # Errors
    /// Unless the kernels cover all of the dates.
    pub fn changes(
        &self,
        dates: RangeInclusive<Timestamp>,
    ) -> Result<Vec<(Timestamp, T)>, GeometryError> {
        let depths = self.depths.clone()?;
        if dates.is_empty() {
            let (start, end) = dates.into_inner();
            return Err(GeometryError::new(format_args!(
                "a search from {start} cannot end at {end}"
            )));
        }
        days::require(&depths, &dates)?;
        let (mut diary, mut changes) = (Diary::new(depths), Vec::<(Timestamp, T)>::new());
        let mut date = dates.start().as_microsecond();
        while date <= dates.end().as_microsecond() {
            let (depth, until) = diary.at(date);
            let value = self.values[depth.clone()?];
            if changes.last().is_none_or(|last| last.1 != value) {
                changes.push((timestamp(date), value));
            }
            date = until;
        }
        Ok(changes)
    }

    /// The stretches in which it has a value. They are cut at the first and last dates.
    ///
    /// # Errors
    /// Unless the kernels cover all of the dates.
    pub fn windows(
        &self,
        value: T,
        dates: RangeInclusive<Timestamp>,
    ) -> Result<Vec<Range<Timestamp>>, GeometryError> {
        let changes = self.changes(dates.clone())?;
        let ends = changes.iter().skip(1).map(|change| change.0).chain([*dates.end()]);
        let stretches = changes.iter().zip(ends).filter(|(change, _)| change.1 == value);
        Ok(stretches.map(|(change, end)| change.0..end).collect())
    }

    /// A resource that follows it. Record that to use it in constraints and goals.
    ///
    /// # Errors
    /// Unless the kernels cover the whole window of the run.
    #[track_caller]
    pub fn resource(&self, model: &Builder) -> Result<Discrete<T>, GeometryError> {
        let values = self.values;
        days::resource(self.depths.clone()?, model, values[0], move |&depth| values[depth])
    }
}

impl Search<bool> {
    /// It holds while the function's one level is below zero.
    pub(crate) fn below_zero<F>(
        body: &Body,
        prepare: impl FnOnce() -> Result<F, GeometryError>,
    ) -> Self
    where
        F: Fn(f64) -> Result<Reading<1>, GeometryError> + 'static,
    {
        Self::new(body, &[false, true], prepare)
    }
}

impl<T> fmt::Debug for Search<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Search").finish_non_exhaustive()
    }
}
