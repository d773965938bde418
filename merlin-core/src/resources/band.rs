//! Notices a value that moves right through a band between two microseconds.

use std::any::Any;

use super::crossing::Relation;
use super::{Polynomial, Quantity, Real};
use crate::protocol::Querier;
use crate::time::Duration;

/// Two courses that differ by no more than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// A value, and the edges by which it would enter and leave a band in one direction.
pub(super) struct Passage<Q: Quantity> {
    pub(super) value: Real<Q>,
    pub(super) entry: Real<Q>,
    pub(super) exit: Real<Q>,
    /// How the value stands to `exit` until it has left.
    pub(super) inside: Relation,
}

/// The three at one instant, with their signs turned so that the value passes upward.
struct Levels {
    value: f64,
    entry: f64,
    exit: f64,
}

impl Levels {
    fn beyond_exit(&self) -> f64 {
        self.value - self.exit
    }

    fn is_inverted(&self) -> bool {
        self.entry > self.exit
    }
}

impl<Q: Quantity> Passage<Q> {
    /// Whether the value is short of the band a microsecond before `time`, and has moved past it by then.
    pub(super) fn ends_at(&self, time: Duration, query: &mut dyn Querier) -> bool {
        let sides = [self.value, self.entry, self.exit];
        let present = sides.map(|side| side.query(query));
        let after = self.levels(&present, time);
        let is_past = after.value > after.exit && !after.is_inverted();
        if !is_past {
            return false;
        }

        let approach = if time > query.now() {
            present.clone()
        } else {
            match sides.map(|side| earlier_course(side, query)) {
                [Some(value), Some(entry), Some(exit)] => [value, entry, exit],
                _ => return false,
            }
        };
        let start = time - Duration::MICROSECOND;
        let before = self.levels(&approach, start);
        let was_short = before.value < before.entry && !before.is_inverted();

        // The value made no jump over the band if its old course took it all the way, or met the new one.
        let went_all_the_way = self.levels(&approach, time).beyond_exit() >= 0.0;
        let step = self.levels(&present, start).beyond_exit() - before.beyond_exit();
        let courses_met = step <= ROUNDING * before.value.abs();
        was_short && (went_all_the_way || courses_met)
    }

    fn levels(&self, [value, entry, exit]: &[Polynomial; 3], time: Duration) -> Levels {
        let sign = if self.inside == Relation::AtMost { 1.0 } else { -1.0 };
        Levels {
            value: sign * value.at(time),
            entry: sign * entry.at(time),
            exit: sign * exit.at(time),
        }
    }
}

/// The course that a value followed until this instant, if the one who asks was there to see it.
fn earlier_course<Q: Quantity>(real: Real<Q>, query: &mut dyn Querier) -> Option<Polynomial> {
    let Some(node) = real.node_id() else { return Some(real.query(query)) };
    let held: &dyn Any = query.earlier(node)?;
    match held.downcast_ref::<Q>() {
        Some(level) => Some(Polynomial::constant(level.to_number())),
        None => held.downcast_ref().cloned(),
    }
}
