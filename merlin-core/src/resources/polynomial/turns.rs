//! Where a polynomial stops rising or falling.

use smallvec::SmallVec;

use super::Polynomial;
use crate::time::{Duration, first_true};

impl Polynomial {
    /// The instants after `first` and up to `last` at which some derivative has just changed sign,
    /// in order. From each until just before the next, the value only rises or only falls.
    pub(crate) fn turns(&self, first: Duration, last: Duration) -> SmallVec<[Duration; 4]> {
        let mut turns = SmallVec::new();
        if self.degree() <= 1 {
            return turns;
        }
        let rate = self.derivative();
        let rises = |time| rate.at(time) > 0.0;
        let mut start = first;
        for next in rate.turns(first, last).into_iter().map(Some).chain([None]) {
            let end = next.map_or(last, |next| next - Duration::MICROSECOND);
            let ends_rising = rises(end);
            if rises(start) != ends_rising {
                turns.push(rate.first_near(0.0, start, end, |time| rises(time) == ends_rising));
            }
            turns.extend(next);
            start = next.unwrap_or(last);
        }
        turns
    }

    /// Where `holds` turns true, given that it fails at `start`, holds at `end`, and turns where
    /// the value passes `level`.
    pub(crate) fn first_near(
        &self,
        level: f64,
        start: Duration,
        end: Duration,
        holds: impl Fn(Duration) -> bool,
    ) -> Duration {
        let (start, end) = (start.as_micros(), end.as_micros());
        let instant = |seconds: f64| {
            self.epoch.as_micros().saturating_add((seconds * 1e6) as i64).saturating_add(1)
        };
        let guess = match *self.coefficients() {
            [c, b] => instant((level - c) / b),
            [c, b, a] => {
                let c = c - level;
                let q = -0.5 * (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
                let root = instant(q / a);
                if (start..=end).contains(&root) { root } else { instant(c / q) }
            }
            _ => start,
        };
        let holds = |micros| holds(Duration::from_micros(micros));
        Duration::from_micros(first_true((start, end), guess, holds))
    }
}
