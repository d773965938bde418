//! Limits on when a placed activity may run.

use merlin_core::constraints::Interval;
use merlin_core::time::Duration;
use merlin_simulation::Results;
use merlin_simulation::results::Span;

use crate::obstacle::{Obstacle, ObstacleKind, Trouble};
use crate::stretch::{Stretch, TICK, first_instant, overlapping};
use crate::when::When;

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(crate) name: String,
    pub(crate) types: Vec<String>,
    pub(crate) limit: Limit,
}

#[derive(Clone, Debug)]
pub(crate) enum Limit {
    OnlyWhen(When),
    /// Activities of these types and of the condition's own may touch, but not overlap.
    ApartFrom(Vec<String>),
}

/// A condition that does not hold for the directive with this id.
pub(crate) type Breach = (i64, Trouble);

impl Condition {
    pub(crate) fn applies_to(&self, activity_type: &str) -> bool {
        let others = if let Limit::ApartFrom(others) = &self.limit { &others[..] } else { &[] };
        self.types.iter().chain(others).any(|name| name == activity_type)
    }

    pub(crate) fn margin(&self) -> Duration {
        if let Limit::OnlyWhen(when) = &self.limit { when.margin() } else { Duration::ZERO }
    }

    /// What to say of starts that it rules out before anything is tried.
    pub(crate) fn no_room(&self) -> Obstacle {
        ObstacleKind::Condition.named(&self.name, "it leaves no room")
    }

    /// The stretches, in order, within any one of which a new activity of this type may lie.
    pub(crate) fn room(&self, activity_type: &str, results: &Results) -> Vec<Stretch> {
        let others = match &self.limit {
            Limit::OnlyWhen(when) => {
                return when.intervals(results).into_iter().map(usable).collect();
            }
            Limit::ApartFrom(others) => others,
        };
        let has = |types: &[String]| types.iter().any(|name| name == activity_type);
        let rivals = [(has(&self.types), others), (has(others), &self.types)];
        let rivals = rivals.into_iter().filter(|it| it.0).flat_map(|it| it.1);
        let view = Stretch::from(results.window());
        let spans = rivals.flat_map(|name| results.spans_of_type(name));
        let mut taken = Vec::from_iter(spans.map(|span| extent(span, view)));
        taken.sort_unstable();
        let (mut room, mut free_from) = (Vec::new(), view.from);
        for busy in taken {
            room.push(Stretch::new(free_from, busy.from.min(view.to)));
            free_from = free_from.max(busy.to);
        }
        room.push(Stretch::new(free_from, view.to));
        room.retain(|piece| !piece.is_empty());
        room
    }

    /// Where it fails within `trusted`, for the activities that descend from placed directives.
    pub(crate) fn breaches(
        &self,
        results: &Results,
        trusted: Stretch,
        is_placed: &dyn Fn(i64) -> bool,
    ) -> Vec<Breach> {
        let placed_root = |span: Span<'_>| span.root_directive().filter(|id| is_placed(*id));
        match &self.limit {
            Limit::OnlyWhen(when) => self.strays(when, results, trusted, &placed_root),
            Limit::ApartFrom(others) => self.overlaps(others, results, &placed_root),
        }
    }

    fn strays(
        &self,
        when: &When,
        results: &Results,
        trusted: Stretch,
        placed_root: &dyn Fn(Span<'_>) -> Option<i64>,
    ) -> Vec<Breach> {
        let spans = self.types.iter().flat_map(|name| results.spans_of_type(name));
        let mut spans = spans.filter_map(|span| Some((placed_root(span)?, span))).peekable();
        if spans.peek().is_none() {
            return Vec::new();
        }
        let room = Vec::from_iter(when.intervals(results).into_iter().map(usable));
        let stray = |(id, span): (i64, Span<'_>)| {
            let whole = extent(span, results.window().into());
            let seen = whole.and(trusted);
            // One that only touches the trusted part has not run in it.
            if seen.is_empty() || (seen.from == seen.to && whole.from < whole.to) {
                return None;
            }
            let around = overlapping(&room, Stretch::at(seen.from)).last();
            if around.is_some_and(|piece| piece.encloses(seen)) {
                return None;
            }
            let from = around.map_or(seen.from, |piece| piece.to);
            let next = room.get(room.partition_point(|piece| piece.from <= from));
            let time = Stretch::new(from, next.map_or(trusted.to, |piece| piece.from));
            let message =
                format!("it fails at {}, during {}", results.when(from), span.activity_type());
            Some((id, ObstacleKind::Condition.named(&self.name, message).at(time)))
        };
        spans.filter_map(stray).collect()
    }

    fn overlaps(
        &self,
        others: &[String],
        results: &Results,
        placed_root: &dyn Fn(Span<'_>) -> Option<i64>,
    ) -> Vec<Breach> {
        let view = Stretch::from(results.window());
        let mut all = Vec::new();
        for (side, types) in [&self.types[..], others].into_iter().enumerate() {
            let spans = types.iter().flat_map(|name| results.spans_of_type(name));
            all.extend(spans.map(|span| (extent(span, view), side, span)));
        }
        all.sort_unstable_by_key(|(time, side, span)| (*time, *side, span.index()));
        let mut breaches = Vec::new();
        // For each side, those that have started and not ended, with the placed ones apart.
        let mut running = <[[Vec<(Stretch, Span<'_>)>; 2]; 2]>::default();
        for (time, side, span) in all {
            let id = placed_root(span);
            let [placed, given] = &mut running[1 - side];
            let rivals = [Some(placed), id.and(Some(given))];
            let clash = rivals.into_iter().flatten().find_map(|rivals| {
                rivals.retain(|(other, _)| other.to > time.from);
                // An activity may overlap its own children.
                rivals.iter().copied().find(|(other, rival)| {
                    other.from < time.to && rival.root_directive() != span.root_directive()
                })
            });
            if let Some((other, rival)) = clash {
                let (one, two) = (span.activity_type(), rival.activity_type());
                let message = format!("{one} overlaps {two} at {}", results.when(time.from));
                let trouble =
                    ObstacleKind::Condition.named(&self.name, message).at(time.and(other));
                let ids = [id, placed_root(rival)].into_iter().flatten();
                breaches.extend(ids.map(|id| (id, trouble.clone())));
            }
            running[side][usize::from(id.is_none())].push((time, span));
        }
        breaches
    }
}

/// An activity may start at the first instant of a window, and end where the window does.
fn usable(window: Interval) -> Stretch {
    Stretch::new(first_instant(window), window.end())
}

/// One that is unfinished lasts beyond the view.
fn extent(span: Span<'_>, view: Stretch) -> Stretch {
    Stretch::new(span.start(), span.end().unwrap_or(view.to + TICK))
}
