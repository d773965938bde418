use super::curve::Curve;
use super::pieces::Pieces;
use super::violation::Label;
use super::{Interval, Windows};
use crate::protocol::Linear;
use crate::time::Duration;

/// A total of time that varies over the plan, exact to the microsecond. It comes from
/// [`Windows::accumulated`] or [`Windows::rolling`].
///
/// ```
/// use merlin_core::constraints::Windows;
/// use merlin_core::time::TimeUnits;
///
/// let firing = Windows::new(0.hours()..=9.hours(), [1.hours()..2.hours(), 3.hours()..5.hours()]);
/// assert_eq!(firing.accumulated().at(4.hours()), Some(2.hours()));
/// assert_eq!(firing.rolling(2.hours()).at(4.hours()), Some(1.hours()));
/// ```
#[derive(Clone, Debug)]
pub struct Tally {
    micros: Curve,
    /// How long it takes until a rolling window lies wholly within the scope.
    filling: Duration,
}

impl Tally {
    pub(super) fn accumulated(windows: &Windows, scope: Interval) -> Self {
        let line = |total: Duration, rate| Linear { initial: total.as_micros() as f64, rate };
        let mut total = Duration::ZERO;
        let mut lines = vec![(scope.start(), line(total, 0.0))];
        for window in windows.intervals() {
            lines.push((window.start(), line(total, 1.0)));
            total += window.duration();
            lines.push((window.end(), line(total, 0.0)));
        }
        let micros = Curve {
            label: Label::new("time so far", None),
            lines: Pieces::new(scope, lines),
            tick: Duration::MICROSECOND,
            evidence: windows.evidence.clone(),
        };
        Self { micros, filling: Duration::ZERO }
    }

    pub(super) fn rolling(self, width: Duration) -> Self {
        let label = Label::new(&format!("time in the last {width:#}"), None);
        let evidence = self.micros.evidence.shift(Duration::ZERO, width);
        let earlier = self.micros.delayed(width);
        Self {
            micros: Curve { label, evidence, ..self.micros.sum(&earlier, -1.0) },
            filling: width,
        }
    }

    /// The total at this instant, if that is in the scope.
    pub fn at(&self, time: Duration) -> Option<Duration> {
        self.micros.at(time).map(|micros| Duration::from_micros(micros as i64))
    }

    /// Where the total is `limit` or less.
    pub fn at_most(&self, limit: Duration) -> Windows {
        !self.micros.above(limit.as_micros() as f64)
    }

    /// Where the total is `limit` or more. A rolling window that still reaches back before the
    /// scope is not held to this.
    pub fn at_least(&self, limit: Duration) -> Windows {
        let scope = self.micros.lines.scope;
        let filling = scope.start()..scope.start().saturating_add(self.filling);
        !self.micros.below(limit.as_micros() as f64) | Windows::new(scope, [filling])
    }
}
