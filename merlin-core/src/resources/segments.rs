//! Recording a continuous value as the linear segments that profiles hold.

use super::Polynomial;
use crate::protocol::{Linear, ProfileKind, Sampler};
use crate::time::Duration;

const RELATIVE_TOLERANCE: f64 = 1e-4;
const MOST_CHORDS: f64 = 1e7;

/// How far a chord may stray from its curve.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    Relative,
    Absolute(f64),
}

impl Tolerance {
    #[track_caller]
    pub(super) fn absolute(tolerance: f64) -> Self {
        assert!(tolerance > 0.0, "a tolerance must be above zero, not {tolerance}");
        Self::Absolute(tolerance)
    }
}

/// Records a line at once, and a curve as chords once it is known where the curve ends.
#[derive(Clone)]
pub(super) struct Lines {
    tolerance: Tolerance,
    /// The present course, and when it began.
    last: Option<(Duration, Polynomial)>,
}

type Segments = Vec<(Duration, Linear)>;

impl Lines {
    pub(super) fn new(tolerance: Tolerance) -> Self {
        Self { tolerance, last: None }
    }
}

fn tangent(course: &Polynomial, time: Duration) -> Linear {
    Linear { initial: course.at(time), rate: course.rate_at(time) }
}

impl Sampler for Lines {
    type Input = Polynomial;
    type Sample = Linear;
    const KIND: ProfileKind = ProfileKind::Real;

    fn sample(&mut self, now: Duration, course: &Polynomial, segments: &mut Segments) {
        let is_line = course.degree() <= 1;
        match &self.last {
            Some((_, last)) if last == course => return,
            Some((since, last)) if last.degree() > 1 => {
                chords(last, (*since, now - Duration::MICROSECOND), self.tolerance, segments)
            }
            Some((_, last)) if is_line && tangent(last, now) == tangent(course, now) => return,
            _ => {}
        }
        if is_line {
            segments.push((now, tangent(course, now)));
        }
        self.last = Some((now, course.clone()));
    }

    fn close(&mut self, end: Duration, segments: &mut Segments) {
        if let Some((since, last)) = self.last.take_if(|(_, last)| last.degree() > 1) {
            chords(&last, (since, end), self.tolerance, segments);
        }
    }
}

/// `end` is the curve's last instant. By the next, it may have passed a bound at which it stops.
fn chords(
    curve: &Polynomial,
    (start, end): (Duration, Duration),
    tolerance: Tolerance,
    segments: &mut Segments,
) {
    if start == end {
        return segments.push((start, tangent(curve, start)));
    }
    let length = end - start;
    let part = |index: i64, parts: i64| {
        let micros = i128::from(length.as_micros()) * i128::from(index) / i128::from(parts);
        start + Duration::from_micros(micros as i64)
    };
    let tolerance = match tolerance {
        Tolerance::Absolute(tolerance) => tolerance,
        Tolerance::Relative => {
            let parts = curve.degree() as i64;
            let sizes = (0..=parts).map(|index| curve.at(part(index, parts)).abs());
            RELATIVE_TOLERANCE * sizes.fold(f64::MIN_POSITIVE, f64::max)
        }
    };
    // A chord of length h strays by at most h² / 8 times the largest second derivative.
    let bend = curve.derivative().derivative().bound(start, end);
    let longest = (8.0 * tolerance / bend).sqrt() * 1e6;
    let count = (length.as_micros() as f64 / longest.floor().max(1.0)).ceil().max(1.0);
    assert!(
        count <= MOST_CHORDS || !bend.is_finite(),
        "recording this curve within {tolerance} would take {count} segments; give it a wider `tolerance`"
    );
    let count = if bend.is_finite() { count as i64 } else { 1 };
    for index in 0..count {
        let (from, to) = (part(index, count), part(index + 1, count));
        let initial = curve.at(from);
        segments.push((
            from,
            Linear { initial, rate: (curve.at(to) - initial) / (to - from).as_secs_f64() },
        ));
    }
}
