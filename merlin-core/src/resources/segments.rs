//! Recording a continuous value as the very courses that it followed.

mod chords;

use std::any::Any;
use std::mem;
use std::sync::Arc;

use chords::Straightener;
pub(super) use chords::Tolerance;

use super::{Polynomial, Quantity};
use crate::protocol::{Chords, Linear, NotFinite, ProfileKind, Sampler, Segments, weigh};
use crate::time::Duration;
use crate::value::{AnyValue, DecodeError, Shape, Value, ValueMapper};

/// The segments of a real profile. Queries share its lists, so they need no copy.
#[derive(Clone)]
pub(crate) struct Courses {
    /// Where each course starts, with its value and rate there. That says all of most courses.
    pub(crate) lines: Arc<Vec<(Duration, Linear)>>,
    /// The others, by their starts: curves, and lines that count from another instant and so round
    /// in another way.
    pub(crate) polynomials: Arc<Vec<(Duration, Polynomial)>>,
    end: Option<Duration>,
    format: Format,
}

impl Polynomial {
    /// The courses in a profile, if it is a real one.
    pub(crate) fn recorded_in(segments: &dyn Segments) -> Option<&Courses> {
        (segments as &dyn Any).downcast_ref()
    }
}

/// What a file needs to know of a resource.
#[derive(Clone, Copy)]
struct Format {
    tolerance: Tolerance,
    holds_durations: bool,
}

impl Segments for Courses {
    fn len(&self) -> usize {
        self.lines.len()
    }

    fn segment(&self, index: usize) -> (Duration, &dyn AnyValue) {
        self.lines.segment(index)
    }

    fn truncate(&mut self, len: usize) {
        if let Some(&(cut, _)) = self.lines.get(len) {
            let kept = self.polynomials.partition_point(|(start, _)| *start < cut);
            Arc::make_mut(&mut self.polynomials).truncate(kept);
            Arc::make_mut(&mut self.lines).truncate(len);
        }
    }

    fn append(&mut self, later: Box<dyn Segments>) {
        let later: Box<dyn Any> = later;
        let later: Box<Self> = later.downcast().expect("a profile holds one type");
        Arc::make_mut(&mut self.lines).extend_from_slice(&later.lines);
        Arc::make_mut(&mut self.polynomials).append(&mut Arc::unwrap_or_clone(later.polynomials));
    }

    fn copied(&self) -> Box<dyn Segments> {
        Box::new(self.clone())
    }

    fn last_alone(&self) -> Box<dyn Segments> {
        let line = self.lines.last().copied();
        let is_last = |(start, _): &&(Duration, _)| line.is_some_and(|line| line.0 == *start);
        Box::new(Self {
            lines: Arc::new(Vec::from_iter(line)),
            polynomials: Arc::new(Vec::from_iter(self.polynomials.last().filter(is_last).cloned())),
            end: self.end,
            format: self.format,
        })
    }

    fn saved(&self, index: usize) -> Value {
        let (start, line) = self.lines[index];
        let course = match self.polynomials.binary_search_by_key(&start, |(start, _)| *start) {
            Ok(place) => &self.polynomials[place].1,
            Err(_) => &Polynomial::line(start, line.initial, line.rate),
        };
        let epoch = Value::Int(course.epoch().as_micros().into());
        let coefficients = course.coefficients().iter().copied().map(Value::Real);
        Value::List([epoch].into_iter().chain(coefficients).collect())
    }

    fn preceded_by(&self, saved: &[(Duration, Value)]) -> Result<Box<dyn Segments>, DecodeError> {
        let mut all = Self { lines: Arc::default(), polynomials: Arc::default(), ..*self };
        for (start, value) in saved {
            let Value::List(items) = value else { return Err(DecodeError::new("it is no curve")) };
            let (epoch, terms) = items.split_first().ok_or(DecodeError::new("it is no curve"))?;
            let terms = terms.iter().map(f64::decode).collect::<Result<Vec<_>, _>>()?;
            let course = Polynomial::new(Duration::from_micros(i64::decode(epoch)?), terms);
            Arc::make_mut(&mut all.lines).push((*start, tangent(&course, *start)));
            if needs_polynomial(&course, *start) {
                Arc::make_mut(&mut all.polynomials).push((*start, course));
            }
        }
        all.append(self.copied());
        Ok(Box::new(all))
    }

    fn holds_durations(&self) -> bool {
        self.format.holds_durations
    }

    fn end(&self) -> Option<Duration> {
        self.end
    }

    fn chords(&self) -> Option<Box<dyn Chords>> {
        Some(Box::new(Straightener::new(self.format.tolerance)))
    }
}

/// Starts a segment whenever a value leaves its course.
pub(super) struct CourseRecorder {
    format: Format,
    /// The present course, and when it began.
    present: Option<(Duration, Polynomial)>,
    lines: Vec<(Duration, Linear)>,
    polynomials: Vec<(Duration, Polynomial)>,
    end: Option<Duration>,
}

impl CourseRecorder {
    pub(super) fn of<Q: Quantity>(tolerance: Tolerance) -> Self {
        let format = Format { tolerance, holds_durations: Q::schema().shape == Shape::Duration };
        Self { format, present: None, lines: Vec::new(), polynomials: Vec::new(), end: None }
    }

    /// Checks that a file can hold the present course up to its last instant.
    #[inline]
    fn check_curve(&mut self, end: Duration) -> Result<(), NotFinite> {
        let Some((start, curve)) = &self.present else { return Ok(()) };
        if curve.degree() <= 1 {
            return Ok(());
        }
        let (value, excess) = (curve.at(end), self.format.tolerance.excess(curve, *start, end));
        if !value.is_finite() || excess.is_some() {
            // The curve is forgotten, so that the run halts over it only once.
            self.present = None;
            weigh(&value)?;
        }
        match excess {
            Some(complaint) => panic!("{complaint}"),
            None => Ok(()),
        }
    }
}

impl Sampler for CourseRecorder {
    type Input = Polynomial;
    type Sample = Linear;
    const KIND: ProfileKind = ProfileKind::Real;

    fn sample(&mut self, now: Duration, course: &Polynomial) -> Result<usize, NotFinite> {
        if self.present.as_ref().is_some_and(|(_, present)| present == course) {
            return Ok(0);
        }
        self.check_curve(now - Duration::MICROSECOND)?;
        let line = tangent(course, now);
        let weight = weigh(&line)?;
        self.lines.push((now, line));
        if needs_polynomial(course, now) {
            self.polynomials.push((now, course.clone()));
        }
        self.present = Some((now, course.clone()));
        Ok(weight)
    }

    fn close(&mut self, end: Duration) -> Result<usize, NotFinite> {
        self.check_curve(end)?;
        let is_curve = self.present.as_ref().is_some_and(|(_, course)| course.degree() > 1);
        self.end = is_curve.then_some(end);
        Ok(usize::from(is_curve))
    }

    fn take(&mut self) -> Box<dyn Segments> {
        Box::new(Courses {
            lines: Arc::new(mem::take(&mut self.lines)),
            polynomials: Arc::new(mem::take(&mut self.polynomials)),
            end: self.end.take(),
            format: self.format,
        })
    }

    fn fork(&self) -> Self {
        let present = self.present.clone();
        Self { format: self.format, present, lines: Vec::new(), polynomials: Vec::new(), end: None }
    }
}

#[inline]
fn tangent(course: &Polynomial, time: Duration) -> Linear {
    Linear { initial: course.at(time), rate: course.rate_at(time) }
}

/// Whether its tangent at `start` falls short of saying all of a course.
#[inline]
fn needs_polynomial(course: &Polynomial, start: Duration) -> bool {
    course.degree() > 1 || course.degree() == 1 && course.epoch() != start
}
