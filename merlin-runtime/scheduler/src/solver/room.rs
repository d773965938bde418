//! Where the conditions leave room, as the plan stands without the candidate.

use merlin_core::time::Duration;

use super::Solver;
use crate::bench::Mark;
use crate::brief::Brief;
use crate::needs::Scene;
use crate::obstacle::{Attempt, note};
use crate::stretch::{SECOND, Stretch, overlapping};

/// The room for one type of activity in part of the run.
pub(super) struct Room {
    plan: Mark,
    activity_type: String,
    known: Stretch,
    /// For each condition on the type, its place and the pieces that it allows.
    allowed: Vec<(usize, Vec<Stretch>)>,
    /// What all of them allow.
    pieces: Vec<Stretch>,
}

impl Room {
    fn of(
        scene: Scene<'_>,
        brief: &Brief,
        activity_type: &str,
        known: Stretch,
        plan: Mark,
    ) -> Self {
        let conditions = brief.conditions.iter().enumerate();
        let conditions = conditions.filter(|(_, condition)| condition.applies_to(activity_type));
        let allowed = conditions.map(|(place, it)| (place, it.room(activity_type, scene.results)));
        let allowed = Vec::from_iter(allowed);
        let pieces = allowed.iter().fold(vec![known], |pieces, (_, others)| {
            let shared = |piece: &Stretch| {
                let piece = *piece;
                overlapping(others, piece).iter().map(move |other| other.and(piece))
            };
            pieces.iter().flat_map(shared).collect()
        });
        Self { plan, activity_type: activity_type.into(), known, allowed, pieces }
    }

    /// The first of the starts, or the last, at which something of this length fits, and the piece
    /// that it then lies in.
    fn fit(&self, starts: Stretch, length: Duration, is_late: bool) -> Option<(Duration, Stretch)> {
        let mut fits = overlapping(&self.pieces, starts).iter().filter_map(|piece| {
            let fitting = piece.not_after(piece.to - length).and(starts);
            (!fitting.is_empty())
                .then_some((if is_late { fitting.to } else { fitting.from }, *piece))
        });
        let (start, mut piece) = if is_late { fits.next_back() } else { fits.next() }?;
        if piece.to == self.known.to {
            piece.to = Stretch::ALWAYS.to;
        }
        if piece.from == self.known.from {
            piece.from = Stretch::ALWAYS.from;
        }
        Some((start, piece))
    }

    /// The place of a condition that leaves no room for this.
    fn culprit(&self, wanted: Stretch) -> usize {
        let allows =
            |pieces| overlapping(pieces, wanted).iter().any(|piece| piece.encloses(wanted));
        self.allowed.iter().find(|(_, pieces)| !allows(pieces)).unwrap_or(&self.allowed[0]).0
    }
}

/// What a search asks of the room.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) activity_type: &'a str,
    pub(super) length: Duration,
    /// How far beyond the start it matters where the piece ends.
    pub(super) foresight: Duration,
    pub(super) is_late: bool,
}

impl Solver {
    /// The preferred one of the starts that has room, and the piece of room around it. Those that
    /// it passes over are added to `attempts`.
    pub(super) fn find_room(
        &mut self,
        mut starts: Stretch,
        request: Request<'_>,
        attempts: &mut Vec<Attempt>,
    ) -> Option<(Duration, Stretch)> {
        let Request { activity_type, length, foresight, is_late } = request;
        let preferred = |starts: Stretch| if is_late { starts.to } else { starts.from };
        let margins = self.brief.conditions_on(activity_type).map(|condition| condition.margin());
        let Some(margin) = margins.max() else {
            return (!starts.is_empty()).then(|| (preferred(starts), Stretch::ALWAYS));
        };
        let mut reach = (foresight * 16).max(SECOND * 600);
        while !starts.is_empty() {
            let first = preferred(starts);
            let wanted = Stretch::new(first, first + foresight);
            let plan = self.bench.mark();
            let is_usable = |room: &Room| {
                room.plan == plan
                    && room.activity_type == activity_type
                    && room.known.encloses(wanted)
            };
            if !self.room.as_ref().is_some_and(is_usable) {
                let near = starts.and(Stretch::at(first).widened(reach, reach));
                let known = near.widened(Duration::ZERO, foresight);
                let read = |scene: Scene<'_>, brief: &Brief| {
                    Room::of(scene, brief, activity_type, known, plan)
                };
                match self.look(known.widened(margin, margin), read) {
                    Ok(room) => self.room = Some(room),
                    // The trial that follows will meet the same trouble, and can deal with it.
                    Err(_) => return Some((first, Stretch::ALWAYS)),
                }
                reach = reach.saturating_add(reach).min(self.brief.frame.run.length() + SECOND);
            }
            let room = self.room.as_ref().expect("it was just found");
            let decided = starts.and(room.known.not_after(room.known.to - foresight));
            let found = room.fit(decided, length, is_late);
            let last = found.map_or(if is_late { decided.from } else { decided.to }, |it| it.0);
            if found.is_none() || last != first {
                let culprit =
                    &self.brief.conditions[room.culprit(Stretch::new(first, first + length))];
                note(attempts, Attempt::untried(Stretch::new(first, last), culprit.no_room()));
            }
            if found.is_some() {
                return found;
            }
            starts = beyond(starts, last, is_late);
        }
        None
    }

    /// The starts in the whole run at which something of this length has room.
    pub(super) fn all_room(&mut self, activity_type: &str, length: Duration) -> Vec<Stretch> {
        let (run, plan) = (self.brief.frame.run, self.bench.mark());
        let read = |scene: Scene<'_>, brief: &Brief| {
            Room::of(scene, brief, activity_type, run, plan).pieces
        };
        let has_conditions = self.brief.conditions_on(activity_type).next().is_some();
        let pieces =
            has_conditions.then(|| self.look(run, read).ok()).flatten().unwrap_or(vec![run]);
        let starts = pieces.into_iter().map(|piece| piece.not_after(piece.to - length));
        starts.filter(|starts| !starts.is_empty()).collect()
    }
}

/// The starts that a search has yet to consider once it has passed this one.
pub(super) fn beyond(starts: Stretch, passed: Duration, is_late: bool) -> Stretch {
    match is_late {
        true => starts.not_after(passed - Duration::MICROSECOND),
        false => starts.not_before(passed + Duration::MICROSECOND),
    }
}
