//! Learns by simulation when each request can run, what it uses up, and what it can overlap.

use merlin_core::time::Duration;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::beam::{Candidate, MOST_LANES};
use super::ledger::{Gauge, Ledger, MOST_GAUGES};
use crate::goal::{Demand, Timing};
use crate::needs::Need;
use crate::solver::Solver;
use crate::solver::agenda::{Agenda, Cursor, Slot};
use crate::solver::search::{Found, Outcome, Watch};
use crate::standing::binding_findings;
use crate::stretch::{Stretch, overlapping};

/// The ledger has this many cells for each request, within limits.
const CELLS_PER_REQUEST: usize = 32;

/// How many pairs are simulated to learn whether two kinds of request can overlap.
const SAMPLES: usize = 5;

pub(super) struct Survey {
    /// In the order of their first starts.
    pub(super) candidates: Vec<Candidate>,
    pub(super) ledger: Ledger,
    /// Whether the ledger follows every rule that too many requests break.
    pub(super) explains_all: bool,
}

/// A candidate, with the slot from which it can be placed.
type Surveyed<'a> = (Candidate, Slot<'a>);

impl Solver {
    pub(super) fn survey(&mut self, leaf: usize, needs: &[Need]) -> Survey {
        let agenda = self.agenda(leaf, needs.to_vec());
        let mut all = self.candidates(&agenda);
        all.sort_by_key(|(candidate, _)| candidate.starts[0]);
        self.assign_lanes(&mut all);
        let (gauges, explains_all) = self.gauges(&all);
        let (run, cells) =
            (self.brief.frame.run, (CELLS_PER_REQUEST * all.len()).clamp(4096, 1 << 18));
        let results = self.bench.session.partial_results().expect("the plan has run before");
        let ledger = Ledger::new(gauges, results, run, cells);
        let slacks = |results: &_, time| {
            Vec::from_iter(ledger.accounts.iter().map(|it| it.gauge.slack_at(results, time)))
        };
        let ends = Vec::from_iter(all.iter().map(|(it, _)| it.starts[0].from + it.length));
        let without = Vec::from_iter(ends.iter().map(|end| slacks(results, *end)));
        for (((candidate, slot), end), without) in all.iter_mut().zip(ends).zip(without) {
            let (start, mark) = (candidate.starts[0].from, self.bench.mark());
            if !without.is_empty() && self.add_at(slot, start).is_some() {
                let with =
                    self.look(Stretch::new(start, end), |scene, _| slacks(scene.results, end));
                let uses = without
                    .iter()
                    .zip(with.unwrap_or_default())
                    .map(|(without, with)| without - with);
                candidate.uses.iter_mut().zip(uses).for_each(|(kept, used)| *kept = used);
            }
            self.bench.back_to(mark);
        }
        Survey { candidates: all.into_iter().map(|it| it.0).collect(), ledger, explains_all }
    }

    /// The requests that pass if they are the only one.
    fn candidates<'a>(&mut self, agenda: &'a Agenda) -> Vec<Surveyed<'a>> {
        let Demand::List { items, .. } = &agenda.goal.demand else { return Vec::new() };
        let mut rooms = FxHashMap::default();
        for name in agenda.goal.templates.iter().map(|it| &it.members[0].pattern.activity_type) {
            rooms.entry(name).or_insert_with(|| self.all_room(name, Duration::ZERO));
        }
        let (mut cursor, mut all) = (Cursor::default(), Vec::new());
        while let Some(slot) = agenda.slot(&mut cursor).filter(|_| !self.is_canceled()) {
            cursor = cursor.at_next_need();
            let (item, room) =
                (slot.need.item, &rooms[&slot.template.members[0].pattern.activity_type]);
            let mut candidate =
                Candidate { item, value: items[item].value, ..Candidate::default() };
            for &timing in &slot.chances {
                let Some(first) = self.alone(&slot, timing, false) else { continue };
                let last = self
                    .alone(&slot, timing, true)
                    .map_or(first.start, |it| it.start.max(first.start));
                let head = if slot.template.members.len() == 1 {
                    first.shape.total
                } else {
                    Duration::ZERO
                };
                let range = Stretch::new(first.start, last);
                let pieces =
                    overlapping(room, range).iter().map(|it| it.not_after(it.to - head).and(range));
                candidate.starts.extend(pieces.filter(|it| !it.is_empty()));
                candidate.length = candidate.length.max(first.shape.total);
            }
            if !candidate.starts.is_empty() {
                all.push((candidate, slot));
            }
        }
        all
    }

    /// The first or the last start at which a request passes with one timing.
    fn alone(&mut self, slot: &Slot<'_>, timing: Timing, prefers_late: bool) -> Option<Found> {
        let mark = self.bench.mark();
        let outcome = self
            .search(&Slot { chances: smallvec![timing], prefers_late, ..*slot }, &mut {
                Watch::FRESH
            });
        self.bench.back_to(mark);
        if let Outcome::Placed(found) = outcome { Some(found) } else { None }
    }

    /// Adds a request at a start, whatever its windows say, and gives the id of its last member.
    fn add_at(&mut self, slot: &Slot<'_>, start: Duration) -> Option<i64> {
        self.compose(slot, Timing::within(self.brief.frame.run), start).ok()?.last().copied()
    }

    /// Gives one lane to the kinds of request that cannot overlap, and none to those that can.
    fn assign_lanes(&mut self, all: &mut [Surveyed<'_>]) {
        let mut labels = FxHashMap::default();
        let kinds = Vec::from_iter(all.iter().map(|(_, slot)| {
            let count = labels.len();
            *labels.entry(slot.template.label()).or_insert(count)
        }));
        let mut lanes = vec![None; labels.len()];
        for one in 0..labels.len() {
            for other in 0..=one {
                let is_settled = lanes[one].is_some() && lanes[one] == lanes[other];
                if !is_settled && self.are_exclusive(all, &kinds, [one, other]) {
                    let (merged, lane) = (lanes[one], lanes[other].or(Some(other)));
                    lanes
                        .iter_mut()
                        .filter(|it| it.is_some() && **it == merged)
                        .for_each(|it| *it = lane);
                    (lanes[one], lanes[other]) = (lane, lane);
                }
            }
        }
        let mut used = Vec::from_iter(lanes.iter().flatten().copied());
        used.sort_unstable();
        used.dedup();
        for ((candidate, _), kind) in all.iter_mut().zip(kinds) {
            candidate.lane = lanes[kind]
                .and_then(|lane| used.binary_search(&lane).ok())
                .map(|it| it % MOST_LANES);
        }
    }

    /// Whether most pairs of two kinds fail, or hold each other up, if they start together.
    fn are_exclusive(
        &mut self,
        all: &[Surveyed<'_>],
        kinds: &[usize],
        mut wanted: [usize; 2],
    ) -> bool {
        wanted.sort_unstable();
        let pairs = (0..all.len()).rev().filter_map(|place| {
            let is_wanted = |other: &usize| {
                [kinds[place].min(kinds[*other]), kinds[place].max(kinds[*other])] == wanted
            };
            let shared = |other: usize| all[place].0.starts[0].and(all[other].0.starts[0]);
            let near = (place.saturating_sub(64)..place).rev();
            let other = near.filter(is_wanted).find(|other| !shared(*other).is_empty())?;
            Some(([&all[place], &all[other]], shared(other).from))
        });
        let (mut tried, mut clashes) = (0, 0);
        for (pair, start) in pairs.take(SAMPLES) {
            let (mark, longest) = (self.bench.mark(), pair[0].0.length.max(pair[1].0.length));
            let ids = Vec::from_iter(pair.iter().filter_map(|(_, slot)| self.add_at(slot, start)));
            let passes =
                self.review(Stretch::new(start, start + longest), &ids, pair[0].1.leaf).is_ok();
            let is_held_up = self.observed.iter().any(|ran| ran.to > start + longest);
            self.bench.back_to(mark);
            (tried, clashes) = (tried + 1, clashes + usize::from(!passes || is_held_up));
        }
        2 * clashes > tried || (tried == 0 && wanted[0] == wanted[1])
    }

    /// The limits that are passed if every request is placed for which there is time, and whether
    /// those account for all that then goes wrong.
    fn gauges(&mut self, all: &[Surveyed<'_>]) -> (Vec<Gauge>, bool) {
        let (mark, mut free) = (self.bench.mark(), [Stretch::ALWAYS.from; MOST_LANES]);
        for (candidate, slot) in all {
            let earliest = candidate.lane.map_or(Stretch::ALWAYS.from, |lane| free[lane]);
            if let Some(starts) = candidate.starts.iter().find(|starts| starts.to >= earliest) {
                let start = starts.from.max(earliest);
                self.add_at(slot, start);
                candidate.lane.into_iter().for_each(|lane| free[lane] = start + candidate.length);
            }
        }
        let (mut gauges, mut explains_all) = (Vec::new(), false);
        if let Ok(results) = self.bench.session.partial_results() {
            explains_all = results.is_complete();
            let findings = binding_findings(results);
            let changed = findings
                .iter()
                .zip(&self.standing.findings)
                .filter(|(after, before)| after != before);
            for violation in changed.flat_map(|(after, _)| &after.violations) {
                match violation.worst.as_ref().and_then(|worst| Gauge::of(worst, results)) {
                    Some(gauge) if gauges.contains(&gauge) => {}
                    Some(gauge) if gauges.len() < MOST_GAUGES => gauges.push(gauge),
                    _ => explains_all = false,
                }
            }
        }
        self.bench.back_to(mark);
        (gauges, explains_all)
    }
}
