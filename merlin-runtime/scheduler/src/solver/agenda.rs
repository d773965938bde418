//! The placements that a goal's needs call for, one after another.

use std::collections::BinaryHeap;
use std::rc::Rc;

use merlin_core::time::Duration;
use smallvec::{SmallVec, smallvec};

use crate::goal::{Demand, Goal, Timing};
use crate::needs::{Cause, Need, Want};
use crate::stretch::{Stretch, TICK, overlapping};
use crate::template::Template;

/// A recurrence with very little slack among many obstacles is not worth planning ahead.
const MOST_STRETCHES: usize = 1_000_000;

/// A total is not made up of scraps: each piece is at least this fraction of it.
const MOST_PIECES: i64 = 20;

pub(super) struct Agenda {
    pub(super) leaf: usize,
    pub(super) goal: Rc<Goal>,
    /// They are all unmet.
    pub(super) needs: Vec<Need>,
    /// For each gap of a recurrence that has slack, the starts from which it can be closed.
    pub(super) promising: Vec<Vec<Stretch>>,
}

/// A place in an agenda. What comes next depends on how the placements before it went.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    need: usize,
    /// The last start for that need, if it has had one.
    previous: Option<Duration>,
    /// Whether a recurrence has missed its time, and wants the next as soon as can be.
    is_overdue: bool,
    count: usize,
    total: Duration,
}

/// One placement that is wanted.
pub(super) struct Slot<'a> {
    pub(super) leaf: usize,
    pub(super) goal: &'a Goal,
    pub(super) template: &'a Template,
    pub(super) need: &'a Need,
    pub(super) cause: Option<&'a Cause>,
    /// In the order in which to try them.
    pub(super) chances: SmallVec<[Timing; 1]>,
    pub(super) prefers_late: bool,
    /// How much of a total is lacking.
    pub(super) lacking: Duration,
    /// It is of no use if it takes less time than this.
    pub(super) least: Duration,
}

impl Slot<'_> {
    pub(super) fn starts(&self) -> Stretch {
        let each = self.chances.iter().map(|it| it.starts.and(it.within).not_after(it.ends.to));
        each.filter(|it| !it.is_empty()).reduce(Stretch::hull).unwrap_or(self.need.time)
    }
}

impl Agenda {
    /// The next slot from the cursor on. The cursor moves past needs that have nothing left to try.
    pub(super) fn slot(&self, cursor: &mut Cursor) -> Option<Slot<'_>> {
        while let Some(need) = self.needs.get(cursor.need) {
            if let Some(slot) = self.slot_of(need, cursor) {
                return Some(slot);
            }
            *cursor = cursor.at_next_need();
        }
        None
    }

    fn slot_of<'a>(&'a self, need: &'a Need, cursor: &Cursor) -> Option<Slot<'a>> {
        let goal = &*self.goal;
        let is_listed = matches!(goal.demand, Demand::List { .. });
        let plain = Slot {
            leaf: self.leaf,
            goal,
            template: &goal.templates[if is_listed { need.item } else { 0 }],
            need,
            cause: None,
            chances: SmallVec::new(),
            prefers_late: false,
            lacking: Duration::ZERO,
            least: Duration::ZERO,
        };
        match *need.want.as_deref()? {
            Want::One { ref chances, ref cause } => {
                Some(Slot { chances: chances.clone(), cause: cause.as_ref(), ..plain })
            }
            Want::Amount { count, total, timing } => {
                let starts =
                    timing.starts.not_before(cursor.previous.unwrap_or(timing.starts.from));
                let mut lacking = (total - cursor.total).max(Duration::ZERO);
                let mut least = if cursor.count >= count { TICK } else { Duration::ZERO };
                if let Demand::Amount { total: whole, count: pieces } = goal.demand
                    && plain.template.stretches()
                {
                    // With a count too, the pieces share the total.
                    let (left, share) =
                        (count.saturating_sub(cursor.count) as i64, whole / pieces.max(1) as i64);
                    if left > 0 {
                        lacking = if lacking > Duration::ZERO {
                            lacking - lacking / left * (left - 1)
                        } else {
                            share
                        };
                    }
                    lacking = lacking.min(plain.template.longest());
                    least = lacking.min(whole / MOST_PIECES).max(TICK);
                }
                let slot = Slot {
                    chances: smallvec![Timing { starts, ..timing }],
                    lacking,
                    least,
                    ..plain
                };
                (cursor.count < count || cursor.total < total).then_some(slot)
            }
            Want::Chain { previous, next, within } => {
                let (gaps, previous) = (self.gaps(), cursor.previous.unwrap_or(previous));
                if next.unwrap_or(within.to) - previous <= gaps.to {
                    return None;
                }
                let due = gaps.shifted(previous);
                let starts =
                    if cursor.is_overdue { Stretch::ALWAYS.not_before(due.to + TICK) } else { due };
                let starts = starts.not_after(next.map_or(within.to, |next| next - gaps.from));
                let promising = self.promising.get(cursor.need).filter(|_| !cursor.is_overdue);
                let promising =
                    overlapping(promising.map_or(&[], |it| &it[..]), starts).iter().rev();
                let mut ranges = Vec::from_iter(promising.map(|it| it.and(starts)));
                if ranges != [starts] {
                    ranges.push(starts);
                }
                let chances =
                    ranges.into_iter().map(|starts| Timing { starts, ..Timing::within(within) });
                Some(Slot { chances: chances.collect(), prefers_late: !cursor.is_overdue, ..plain })
            }
        }
    }

    /// Where the cursor goes once its slot has been filled at these times, or has failed.
    pub(super) fn advance(&self, cursor: Cursor, placed: Option<Stretch>) -> Cursor {
        match (self.needs[cursor.need].want.as_deref(), placed) {
            (Some(Want::Amount { .. } | Want::Chain { .. }), Some(placed)) => Cursor {
                previous: Some(if self.goal.templates[0].stretches() {
                    placed.to
                } else {
                    placed.from
                }),
                is_overdue: false,
                count: cursor.count + 1,
                total: cursor.total + placed.length(),
                ..cursor
            },
            // An exact period keeps its phase.
            (Some(Want::Chain { previous, .. }), None) if self.gaps().from == self.gaps().to => {
                Cursor {
                    previous: Some(cursor.previous.unwrap_or(*previous) + self.gaps().to),
                    ..cursor
                }
            }
            (Some(Want::Chain { .. }), None) if !cursor.is_overdue => {
                Cursor { is_overdue: true, ..cursor }
            }
            _ => cursor.at_next_need(),
        }
    }

    /// Two placements of a recurrence never share an instant.
    pub(super) fn gaps(&self) -> Stretch {
        match self.goal.demand {
            Demand::Every { gaps, .. } => gaps.not_before(TICK),
            _ => Stretch::ALWAYS,
        }
    }
}

impl Cursor {
    pub(super) fn at_next_need(self) -> Self {
        Self { need: self.need + 1, ..Self::default() }
    }
}

/// The `free` starts from which steps of the size of `gaps`, all on free starts, reach `last`. Only
/// those from `first` on are wanted.
///
/// The latest start that suits one placement may leave no room for the next.
pub(super) fn reaching(
    last: Stretch,
    gaps: Stretch,
    free: &[Stretch],
    first: Duration,
) -> Vec<Stretch> {
    let mut candidates = BinaryHeap::from([(last.to, last.from)]);
    let (mut found, mut undecided) = (Vec::<Stretch>::new(), Stretch::ALWAYS.not_before(first));
    while let Some((to, from)) = candidates.pop() {
        let candidate = Stretch::new(from, to).and(undecided);
        if candidate.is_empty() {
            continue;
        }
        undecided.to = candidate.from - TICK;
        for piece in overlapping(free, candidate).iter().rev().map(|piece| piece.and(candidate)) {
            candidates.push((piece.to - gaps.from, piece.from - gaps.to));
            match found.last_mut() {
                Some(later) if later.from <= piece.to + TICK => later.from = piece.from,
                _ => found.push(piece),
            }
        }
        if found.len() > MOST_STRETCHES {
            return Vec::new();
        }
    }
    found.reverse();
    found
}
