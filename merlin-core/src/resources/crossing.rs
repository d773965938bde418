//! The first microsecond at which one polynomial passes another.
//!
//! Formulas for roots only give a guess. The answer always comes from evaluating both sides just
//! as a read does, so a task that wakes at a crossing sees that it has happened.

use smallvec::SmallVec;

use super::Polynomial;
use crate::time::{Duration, first_true};

/// How the left side of a comparison stands to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Below,
    AtMost,
    AtLeast,
    Above,
}

impl Relation {
    #[inline]
    pub(crate) fn holds<T: PartialOrd>(self, left: &T, right: &T) -> bool {
        match self {
            Self::Below => left < right,
            Self::AtMost => left <= right,
            Self::AtLeast => left >= right,
            Self::Above => left > right,
        }
    }

    /// This relation if `wanted`, and otherwise the one that holds when it does not.
    #[inline]
    pub(crate) fn being(self, wanted: bool) -> Self {
        match self {
            _ if wanted => self,
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
        }
    }

    /// The first instant of `from..=until` at which the relation holds.
    #[inline]
    pub(crate) fn first(
        self,
        (left, right): (&Polynomial, &Polynomial),
        from: Duration,
        until: Duration,
    ) -> Option<Duration> {
        if from <= until && self.holds(&left.at(from), &right.at(from)) {
            Some(from)
        } else if left.degree() + right.degree() == 0 {
            None
        } else {
            self.arrival((left, right), &(left - right), from, until)
        }
    }

    /// Like `first`, but it passes over a start at which the sides are already parting. `gap` is
    /// the left side less the right.
    pub(crate) fn arrival(
        self,
        (left, right): (&Polynomial, &Polynomial),
        gap: &Polynomial,
        from: Duration,
        until: Duration,
    ) -> Option<Duration> {
        let whole = (from.as_micros(), until.as_micros());
        let holds = |micros| {
            let time = Duration::from_micros(micros);
            self.holds(&left.at(time), &right.at(time))
        };
        let search = |&(start, end): &Stretch| {
            // Where the sides are parallel or parting, only rounding could make them agree.
            let rate_at = |micros| gap.rate_at(Duration::from_micros(micros));
            let rate = Some(rate_at(start.midpoint(end))).filter(|rate| *rate != 0.0);
            let rate = rate.unwrap_or_else(|| rate_at(end));
            let nears =
                if matches!(self, Self::AtLeast | Self::Above) { rate > 0.0 } else { rate < 0.0 };
            if (nears || start > whole.0) && holds(start) {
                Some(start)
            } else if nears && left.degree().min(right.degree()) > 1 {
                self.beyond_root(gap, (start, end), holds)
            } else {
                (nears && holds(end)).then(|| narrow(gap, (start, end), holds))
            }
        };
        let found = match gap.degree() {
            _ if from > until => None,
            0 => None,
            1 => search(&whole),
            _ => monotonic_stretches(gap, whole).iter().find_map(search),
        };
        found.map(Duration::from_micros)
    }

    /// Where `holds` turns true, looking outward from the root of `gap`. Far away, what two curves
    /// have in common swamps their gap, and reading them tells nothing.
    fn beyond_root(
        self,
        gap: &Polynomial,
        (start, end): Stretch,
        holds: impl Fn(i64) -> bool,
    ) -> Option<i64> {
        let closes = |micros| self.holds(&gap.at(Duration::from_micros(micros)), &0.0);
        let root = match (closes(start), closes(end)) {
            (true, _) => start,
            (_, true) => narrow(gap, (start, end), closes),
            _ => end,
        };
        let steps = [0].into_iter().chain((0..i64::BITS - 1).map(|power| 1 << power));
        let mut probes = steps.map(|step| root.saturating_add(step)).take_while(|at| *at < end);
        let passes = probes.find(|at| holds(*at)).or_else(|| holds(end).then_some(end))?;
        Some(first_true((start, passes), root, holds))
    }
}

/// A first and a last microsecond.
type Stretch = (i64, i64);

/// Cuts a stretch wherever any derivative changes sign.
fn monotonic_stretches(course: &Polynomial, (first, last): Stretch) -> SmallVec<[Stretch; 4]> {
    let turns = course.turns(Duration::from_micros(first), Duration::from_micros(last));
    let turns = || turns.iter().map(|turn| turn.as_micros());
    [first].into_iter().chain(turns()).zip(turns().map(|turn| turn - 1).chain([last])).collect()
}

/// Where `holds` turns true, given that it fails at the start, holds at the end, and turns near a
/// root of `gap`.
fn narrow(gap: &Polynomial, (start, end): Stretch, holds: impl Fn(i64) -> bool) -> i64 {
    let [start, end] = [start, end].map(Duration::from_micros);
    gap.first_near(0.0, start, end, |time| holds(time.as_micros())).as_micros()
}
