//! What changes smoothly: ranges, angles and the like.

mod fit;

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use fit::{Fit, Stroke};
use merlin_core::prelude::*;
use merlin_core::resources::Polynomial;

use crate::body::Body;
use crate::catalog::Catalog;
use crate::days::{self, Daily, Day, Entries};
use crate::error::{GeometryError, fail};
use crate::motion::Tempo;
use crate::search::Depths;
use crate::time::{Micros, TimeScale};

/// From an ephemeris time to a value, and how soon that may change.
type Function = dyn Fn(f64) -> Result<(f64, Tempo), GeometryError>;

/// A number that changes with the date, such as a range.
#[derive(Clone)]
pub struct Measure {
    catalog: Rc<Catalog>,
    function: Result<Rc<Function>, GeometryError>,
    /// The range of an angle that comes round again.
    cycle: Option<Range<f64>>,
    /// A search for the times at which it sets off from a constant value, which sampling could miss.
    corners: Option<Depths>,
}

impl Measure {
    /// `prepare` gives the function. Its error is kept until a question is asked.
    pub(crate) fn new<F>(body: &Body, prepare: impl FnOnce() -> Result<F, GeometryError>) -> Self
    where
        F: Fn(f64) -> Result<(f64, Tempo), GeometryError> + 'static,
    {
        let function = prepare().map(|function| Rc::new(function) as Rc<Function>);
        Self { catalog: body.catalog.clone(), function, cycle: None, corners: None }
    }

    pub(crate) fn cycling(self, cycle: Range<f64>) -> Self {
        Self { cycle: Some(cycle), ..self }
    }

    pub(crate) fn with_corners(self, corners: Option<Depths>) -> Self {
        Self { corners, ..self }
    }

    fn sample(&self, time: f64) -> Result<(f64, Tempo), GeometryError> {
        let (value, tempo) = self.function.as_ref().map_err(Clone::clone)?(time)?;
        if !value.is_finite() {
            fail!("the geometry gives {value} at {}", self.catalog.scale.date(time));
        }
        Ok((self.cycle.as_ref().map_or(value, |cycle| fit::wrapped(value, cycle)), tempo))
    }

    /// A smooth function of it, such as the strength of sunlight at a range.
    pub fn map(&self, function: impl Fn(f64) -> f64 + 'static) -> Self {
        let inner = self.clone();
        let mapped = move |time| inner.sample(time).map(|(value, tempo)| (function(value), tempo));
        let function = self.function.clone().map(|_| Rc::new(mapped) as Rc<Function>);
        Self { function, cycle: None, ..self.clone() }
    }

    /// The exact value at one date.
    pub fn at(&self, date: Timestamp) -> Result<f64, GeometryError> {
        Ok(self.sample(self.catalog.scale.ephemeris_time(date))?.0)
    }

    /// A resource made of lines that stay within `tolerance` of it, in its own unit.
    ///
    /// A longitude, an azimuth, a right ascension or a local time jumps from one end of its range
    /// to the other. Its tolerance counts round the circle, so a longitude of 179.99 may stand for
    /// -179.99.
    ///
    /// # Errors
    /// Unless the tolerance is above zero, and the kernels cover the whole window of the run.
    #[track_caller]
    pub fn resource(&self, model: &Builder, tolerance: f64) -> Result<Real, GeometryError> {
        self.function.as_ref().map_err(Clone::clone)?;
        if tolerance <= 0.0 || tolerance.is_nan() {
            fail!("a tolerance must be above zero, not {tolerance}");
        }
        let start = model.start().as_microsecond();
        let line = move |stroke: &Stroke| {
            Polynomial::line(Duration::from_micros(stroke.start - start), stroke.value, stroke.rate)
        };
        let lines = Lines { measure: self.clone(), tolerance };
        Ok(Real::following(days::resource(lines, model, Polynomial::constant(1.0), line)?))
    }
}

struct Lines {
    measure: Measure,
    tolerance: f64,
}

impl Daily for Lines {
    type Entry = Stroke;

    fn scale(&self) -> &TimeScale {
        &self.measure.catalog.scale
    }

    fn lasts(&self, time: f64) -> Result<f64, GeometryError> {
        Ok(self.measure.sample(time)?.1.lasts)
    }

    fn fill(
        &self,
        day: Day,
        dates: RangeInclusive<Micros>,
        entries: &mut Entries<Stroke>,
    ) -> Result<(), GeometryError> {
        let mut corners = Vec::new();
        if let Some(search) = &self.measure.corners {
            search.fill(day, dates.clone(), &mut corners)?;
        }
        let function = |date: Micros| self.measure.sample(day.ephemeris_time(day.seconds(date)));
        let cycle = self.measure.cycle.clone();
        let ends = corners.iter().map(|corner| corner.0).chain([*dates.end()]);
        Fit { function: &function, tolerance: self.tolerance, cycle, entries }
            .through(*dates.start(), ends)
    }
}

impl fmt::Debug for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Measure").finish_non_exhaustive()
    }
}
