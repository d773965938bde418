use super::bounds::Bounds;
use super::context;
use super::course::Side;
use super::curve::Curve;
use super::needs::Margins;
use super::pieces::Pieces;
use super::truths::Truths;
use super::violation::{Evidence, Label};
use super::{Interval, Windows};
use crate::protocol::Linear;
use crate::time::Duration;

/// A total of time that varies over the plan, exact to the microsecond. It comes from
/// [`Windows::accumulated`] or [`Windows::rolling`].
///
/// A comparison is unknown where the time that lacks data could decide it.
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
    micros: Bounds<Curve>,
    /// How long it takes until a rolling window lies wholly within the scope.
    filling: Duration,
}

impl Tally {
    pub(super) fn accumulated(windows: Bounds<Vec<Interval>>, evidence: &Evidence) -> Self {
        let scope = windows.domain;
        let micros = windows.map(|windows| {
            let line = |total: Duration, rate| Linear { initial: total.as_micros() as f64, rate };
            let mut total = Duration::ZERO;
            let mut lines = vec![(scope.start(), line(total, 0.0))];
            for window in windows {
                lines.push((window.start(), line(total, 1.0)));
                total += window.duration();
                lines.push((window.end(), line(total, 0.0)));
            }
            let mut lines = Pieces::new(scope, lines);
            // Nothing came before a tally, even one that begins after the run does.
            lines.begin_afresh();
            let curve = Curve::new(Label::new("time so far", None), lines);
            Curve { tick: Duration::MICROSECOND, evidence: evidence.clone(), ..curve }
        });
        Self { micros, filling: Duration::ZERO }
    }

    /// Notes that every total depends on the time since the scope began.
    pub(super) fn since_the_start(self) -> Self {
        let reach = self.micros.reach;
        reach.is_read(Interval::instant(reach.asked.start()));
        self
    }

    pub(super) fn rolling(self, width: Duration) -> Self {
        let mut micros = self.micros.map(|so_far| {
            let label = Label::new(&format!("time in the last {width:#}"), None);
            let evidence = so_far.evidence.shift(Duration::ZERO, width);
            Curve { label, evidence, ..so_far.sum(&so_far.delayed(width), -1.0) }
        });
        micros.reach = micros.reach.then(Margins::back(width));
        Self { micros, filling: width }
    }

    /// The total at this instant, if that is known and in the scope.
    pub fn at(&self, time: Duration) -> Option<Duration> {
        self.micros.reach.is_read(Interval::instant(time));
        let least = self.micros.sure().at(time)?;
        if self.micros.possible().at(time) != Some(least) {
            context::lacks([Interval::instant(time)]);
            return None;
        }
        Some(Duration::from_micros(least as i64))
    }

    /// Where the total is `limit` or less.
    pub fn at_most(&self, limit: Duration) -> Windows {
        let limit = limit.as_micros() as f64;
        let exceeds = |total: &Curve| total.truths_beyond(limit, Side::Above);
        let exceeded = self.micros.judge(|least, _| exceeds(least), |_, most| exceeds(most));
        let evidence = self.micros.sure().evidence_beyond(limit, Side::Above);
        !Windows::of(exceeded, self.micros.reach, evidence)
    }

    /// Where the total is `limit` or more. A rolling window that still reaches back before the
    /// scope is not held to this.
    pub fn at_least(&self, limit: Duration) -> Windows {
        let limit = limit.as_micros() as f64;
        let start = self.micros.domain.start();
        let filling = Interval::from(start..start.saturating_add(self.filling));
        let suffices = |total: &Curve| {
            !total.truths_beyond(limit, Side::Below) | Truths::within(Interval::ALWAYS, [filling])
        };
        let bounds = self.micros.clone().looking_back(self.filling);
        let truths = bounds.judge(|least, _| suffices(least), |_, most| suffices(most));
        let mut evidence = self.micros.possible().evidence_beyond(limit, Side::Below);
        evidence.negate();
        Windows::of(truths, self.micros.reach, evidence)
    }
}
