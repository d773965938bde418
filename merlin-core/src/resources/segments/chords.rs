//! The straight lines that stand for a real profile in a file or a plot.

use super::tangent;
use crate::protocol::{Chords, Linear, Segments};
use crate::resources::Polynomial;
use crate::time::Duration;

const RELATIVE_TOLERANCE: f64 = 1e-4;
const MOST_CHORDS: f64 = 1e7;

/// How far ahead a curve is searched for turns, which is beyond any plan. It does not follow from
/// the plan, so that the cuts do not.
const FAR: Duration = Duration::from_micros(1 << 60);

type Lines = Vec<(Duration, Linear)>;

/// How far a chord may stray from its curve.
#[derive(Clone, Copy)]
pub(in crate::resources) enum Tolerance {
    /// A share of the larger of the sizes at the chord's two ends.
    Relative,
    Absolute(f64),
}

impl Tolerance {
    #[track_caller]
    pub(in crate::resources) fn absolute(tolerance: f64) -> Self {
        assert!(tolerance > 0.0, "a tolerance must be above zero, not {tolerance}");
        Self::Absolute(tolerance)
    }

    /// What to tell the modeler, if a curve would take too many chords to write.
    #[inline]
    pub(super) fn excess(
        self,
        curve: &Polynomial,
        start: Duration,
        end: Duration,
    ) -> Option<String> {
        let Self::Absolute(tolerance) = self else { return None };
        let bend = curve.derivative().derivative().bound(start, end);
        let longest = (8.0 * tolerance / bend).sqrt() * 1e6;
        let count = ((end - start).as_micros() as f64 / longest.floor().max(1.0)).ceil();
        (count > MOST_CHORDS).then(|| {
            format!("recording this curve within {tolerance} would take {count} segments; give it a wider `tolerance`")
        })
    }

    fn around(self, size: f64) -> f64 {
        match self {
            Self::Relative => RELATIVE_TOLERANCE * size.max(f64::MIN_POSITIVE),
            Self::Absolute(tolerance) => tolerance,
        }
    }
}

/// Writes a line at once, and a curve as chords once it is known where the curve ends.
pub(super) struct Straightener {
    tolerance: Tolerance,
    /// The course that is being written, and when it began.
    open: Option<(Duration, Polynomial)>,
}

impl Straightener {
    pub(super) fn new(tolerance: Tolerance) -> Self {
        Self { tolerance, open: None }
    }
}

impl Chords for Straightener {
    fn feed(&mut self, segments: &dyn Segments, lines: &mut Lines) {
        let courses = Polynomial::recorded_in(segments).expect("the profile is real");
        lines.reserve(courses.lines.len());
        let mut polynomials = courses.polynomials.iter().peekable();
        for &(start, line) in courses.lines.iter() {
            let course = match polynomials.next_if(|(from, _)| *from == start) {
                Some((_, polynomial)) => polynomial.clone(),
                None => Polynomial::line(start, line.initial, line.rate),
            };
            // By its next instant, a curve may have passed a bound at which it stops.
            self.close(start - Duration::MICROSECOND, lines);
            if course.degree() <= 1 {
                if self.open.as_ref().is_some_and(|(_, open)| tangent(open, start) == line) {
                    continue;
                }
                lines.push((start, line));
            }
            self.open = Some((start, course));
        }
    }

    #[inline]
    fn close(&mut self, end: Duration, lines: &mut Lines) {
        if let Some((start, curve)) = self.open.take_if(|(_, course)| course.degree() > 1) {
            cut(&curve, start, end, self.tolerance, lines);
        }
    }
}

/// Adds the chords of a curve whose last instant is `end`.
fn cut(curve: &Polynomial, start: Duration, end: Duration, wanted: Tolerance, lines: &mut Lines) {
    if start >= end {
        return lines.push((start, tangent(curve, start)));
    }
    // A run halts over too many chords, and its partial results must still be read.
    let tolerance =
        if wanted.excess(curve, start, end).is_some() { Tolerance::Relative } else { wanted };
    let bend = curve.derivative().derivative();
    let far = start.saturating_add(FAR);
    let mut from = start;
    for stop in curve.turns(start, far).into_iter().map(|turn| flattest(curve, turn)).chain([far]) {
        while from < stop.min(end) {
            let to = chord_end(curve, &bend, from, stop, tolerance).min(end);
            let initial = curve.at(from);
            let rate = (curve.at(to) - initial) / (to - from).as_secs_f64();
            if !rate.is_finite() {
                // The run has halted over this too.
                return lines.push((from, Linear { initial, rate: 0.0 }));
            }
            lines.push((from, Linear { initial, rate }));
            from = to;
        }
    }
}

/// Of the two instants between which a curve turns, the one that is nearer to the extreme.
fn flattest(curve: &Polynomial, turn: Duration) -> Duration {
    let before = turn - Duration::MICROSECOND;
    if curve.rate_at(before).abs() < curve.rate_at(turn).abs() { before } else { turn }
}

/// Where a chord that keeps the tolerance ends, at `stop` or before.
///
/// A chord of length h strays by at most h² / 8 times the largest second derivative.
fn chord_end(
    curve: &Polynomial,
    bend: &Polynomial,
    from: Duration,
    stop: Duration,
    tolerance: Tolerance,
) -> Duration {
    // Where large terms cancel, a chord need not be truer than their rounding.
    let size = curve.at(from).abs().max(curve.rounding_at(from) / RELATIVE_TOLERANCE);
    let bend_here = bend.at(from).abs();
    let mut seconds = (8.0 * tolerance.around(size) / bend_here).sqrt();
    if let Tolerance::Relative = tolerance {
        // Near zero, the size is what the rate brings by the chord's far end.
        seconds = seconds.max(8.0 * RELATIVE_TOLERANCE * curve.rate_at(from).abs() / bend_here);
    }
    let mut micros = ((seconds * 1e6) as i64).clamp(1, (stop - from).as_micros());
    loop {
        let to = from + Duration::from_micros(micros);
        let strays = (to - from).as_secs_f64().powi(2) / 8.0 * bend.bound(from, to);
        let allowed = tolerance.around(size.max(curve.at(to).abs()));
        if micros == 1 || strays <= allowed && strays.is_finite() {
            return to;
        }
        micros -= (micros / 8).max(1);
    }
}
