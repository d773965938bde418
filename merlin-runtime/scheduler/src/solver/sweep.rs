//! One pass through a goal's needs, in order of time.
//!
//! Where a start is obvious, many are placed at once and reviewed together. Otherwise each is
//! searched for, and followed only to its own end. The next step then reviews the time in between.
//! If trouble shows there, the latest steps are taken back until it has gone, and are made again
//! with an eye on that time.

use merlin_core::time::Duration;

use super::Solver;
use super::agenda::{Agenda, Cursor, Slot, reaching};
use super::search::{Outcome, Watch};
use crate::bench::Mark;
use crate::goal::{Demand, Timing};
use crate::needs::{Need, Want};
use crate::obstacle::{Attempt, Obstacle, ObstacleKind, Trouble, note};
use crate::stretch::{SECOND, Stretch, overlapping};

/// No plan that people would fly has more, and a goal that asks for more must not exhaust memory.
const MOST_DIRECTIVES: usize = 1_000_000;

/// When the margins prove too narrow they grow by this factor, from a 256th of the run.
const WIDENING: i64 = 4;

/// The needs that were not met, each with what blocked it.
pub(super) type Failures = Vec<(Need, Vec<Attempt>)>;

/// One slot that has been dealt with, and how things stood before.
struct Step {
    cursor: Cursor,
    mark: Mark,
    clean: Duration,
    /// What blocked it, unless it was placed.
    attempts: Vec<Attempt>,
}

struct Sweep<'a> {
    solver: &'a mut Solver,
    agenda: &'a Agenda,
    cursor: Cursor,
    steps: Vec<Step>,
    watch: Watch,
    /// How many slots to place before the next review.
    batch: usize,
    /// Whether it ends with a review of the whole plan.
    is_turn: bool,
}

impl Solver {
    /// Places what it can for some needs of a leaf. As a goal's turn, it leaves a plan that has
    /// passed a whole review. It fails only if the plan was in trouble to begin with.
    pub(super) fn sweep(
        &mut self,
        leaf: usize,
        needs: Vec<Need>,
        is_turn: bool,
    ) -> Result<Failures, Trouble> {
        let (agenda, mark) = (self.agenda(leaf, needs), self.bench.mark());
        if is_turn {
            self.margins = self.usual_margins();
        }
        let (cursor, steps) = Default::default();
        let mut sweep = Sweep {
            solver: self,
            agenda: &agenda,
            cursor,
            steps,
            watch: Watch::FRESH,
            batch: usize::MAX,
            is_turn,
        };
        if let Err(trouble) = sweep.run(mark) {
            self.bench.back_to(mark);
            return Err(trouble);
        }
        let mut failures = Failures::new();
        for Step { mut cursor, attempts, .. } in
            sweep.steps.into_iter().filter(|it| !it.attempts.is_empty())
        {
            let need = agenda.slot(&mut cursor).expect("the step had a slot").need;
            match failures.last_mut().filter(|(last, _)| last.key() == need.key()) {
                Some((_, earlier)) => {
                    attempts.into_iter().for_each(|attempt| note(earlier, attempt))
                }
                None => failures.push((need.clone(), attempts)),
            }
        }
        Ok(failures)
    }

    pub(super) fn agenda(&mut self, leaf: usize, needs: Vec<Need>) -> Agenda {
        let goal = self.brief.leaves[leaf].goal.clone();
        let mut agenda = Agenda { leaf, goal, needs, promising: Vec::new() };
        let gaps = agenda.gaps();
        if matches!(agenda.goal.demand, Demand::Every { .. })
            && gaps.from < gaps.to
            && let Some(slot) = agenda.slot(&mut Cursor::default())
            && let Ok(estimate) = self.estimate(&slot)
        {
            let (head, lead) =
                (&slot.template.members[0].pattern.activity_type, estimate.shape.lead);
            let length =
                if slot.template.members.len() == 1 { estimate.shape.total } else { estimate.head };
            let free =
                Vec::from_iter(self.all_room(head, length).iter().map(|it| it.shifted(lead)));
            let promising = agenda.needs.iter().map(|need| {
                let Some(&Want::Chain { next, within, .. }) = need.want.as_deref() else {
                    return Vec::new();
                };
                let end = next.unwrap_or(within.to);
                let last = Stretch::new(end - gaps.to, next.map_or(end, |next| next - gaps.from));
                let last = last.not_after(within.to - (estimate.shape.total - lead));
                reaching(last, gaps, overlapping(&free, need.time), need.time.from)
            });
            agenda.promising = promising.collect();
        }
        agenda
    }

    pub(super) fn out_of_effort(&self) -> Obstacle {
        ObstacleKind::Effort.because(match self.is_canceled() {
            true => "scheduling was canceled",
            false => "the goal has used up the simulation that it may ask for",
        })
    }

    fn must_stop(&self) -> bool {
        self.is_canceled() || self.is_exhausted() || self.bench.placed.len() >= MOST_DIRECTIVES
    }

    /// Places a slot at its preferred start without simulating, if that start is plain to see.
    /// Gives the whole of its time, and the part to which the goal's times apply.
    fn guess(&mut self, slot: &Slot<'_>) -> Option<(Stretch, Stretch)> {
        let template = slot.template;
        if template.reads_resources() {
            return None;
        }
        let (estimate, timing) = (self.estimate(slot).ok()?, *slot.chances.first()?);
        let timing = Timing { within: timing.within.and(self.brief.frame.run), ..timing };
        let is_plain = match slot.goal.demand {
            // These would all land on one instant.
            Demand::Amount { .. } => {
                let mut types = template.members.iter().map(|it| &it.pattern.activity_type);
                let is_free = types.all(|name| self.brief.conditions_on(name).next().is_none());
                is_free
                    && (slot.lacking == Duration::ZERO
                        || estimate.is_exact && estimate.shape.total > Duration::ZERO)
            }
            _ => {
                estimate.is_exact
                    || template.timed_members().0 == 0 && timing.ends == Stretch::ALWAYS
            }
        };
        let starts = Some(estimate.shape.starts(timing)).filter(|it| is_plain && !it.is_empty())?;
        let (start, mark) =
            (if slot.prefers_late { starts.to } else { starts.from }, self.bench.mark());
        if self.compose(slot, timing, start).is_err() {
            self.bench.back_to(mark);
            return None;
        }
        Some((Stretch::new(start, start + estimate.shape.total), estimate.shape.timed_part(start)))
    }
}

impl Sweep<'_> {
    fn run(&mut self, origin: Mark) -> Result<(), Trouble> {
        loop {
            while let Some(slot) = self.agenda.slot(&mut self.cursor) {
                if self.solver.must_stop() {
                    let attempts =
                        vec![Attempt::untried(slot.starts(), self.solver.out_of_effort())];
                    self.steps.push(Step { attempts, ..self.step() });
                    self.cursor = self.cursor.at_next_need();
                } else if self.batch == 1 || !self.place_batch() {
                    self.place_one(&slot)?;
                }
            }
            let mark = self.solver.bench.mark();
            let is_reviewed = self.solver.reviewed.as_ref().is_some_and(|(plan, _)| *plan == mark);
            if !self.is_turn
                || mark == origin
                || (is_reviewed && self.watch.clean == Stretch::ALWAYS.to)
            {
                return Ok(());
            }
            match self.solver.review(Stretch::ALWAYS, &[], self.agenda.leaf) {
                Ok(_) => return Ok(()),
                Err(trouble) => self.back_off(trouble)?,
            }
        }
    }

    fn step(&self) -> Step {
        let mark = self.solver.bench.mark();
        Step { cursor: self.cursor, mark, clean: self.watch.clean, attempts: Vec::new() }
    }

    fn place_one(&mut self, slot: &Slot<'_>) -> Result<(), Trouble> {
        let mut step = self.step();
        if self.is_turn {
            self.solver.report_progress(slot.starts().from);
        }
        let found = match self.solver.search(slot, &mut self.watch) {
            Outcome::Inherited(trouble) => return self.back_off(trouble),
            Outcome::Placed(found) => Some(found),
            Outcome::Blocked(attempts) => {
                step.attempts = attempts;
                None
            }
        };
        self.steps.push(step);
        self.batch = if found.is_some_and(|found| found.was_easy) { 2 } else { 1 };
        self.cursor =
            self.agenda.advance(self.cursor, found.map(|it| it.shape.timed_part(it.start)));
        Ok(())
    }

    /// Says whether it placed any, and they passed.
    fn place_batch(&mut self) -> bool {
        let (first, mark) = (self.steps.len(), self.solver.bench.mark());
        let mut time = None::<Stretch>;
        while self.steps.len() - first < self.batch && !self.solver.must_stop() {
            let Some(slot) = self.agenda.slot(&mut self.cursor) else { break };
            let step = self.step();
            let Some((whole, timed)) = self.solver.guess(&slot) else { break };
            // The time from a guess on has not been looked at.
            self.watch.clean = self.watch.clean.min(whole.from);
            time = Some(time.map_or(whole, |time| time.hull(whole)));
            self.steps.push(step);
            self.cursor = self.agenda.advance(self.cursor, Some(timed));
        }
        let Some(time) = time else { return false };
        let is_all = self.is_turn && first == 0 && self.agenda.slot(&mut self.cursor).is_none();
        let (window, awaited) = match is_all {
            true => (Stretch::ALWAYS, Vec::new()),
            false => (self.watch.around(time), self.solver.bench.added_since(mark)),
        };
        let verdict = self.solver.review(window, &awaited, self.agenda.leaf);
        match &verdict {
            Ok(clean) => (self.watch.clean, self.batch) = (clean.to, self.batch.saturating_mul(2)),
            Err(_) => self.rewind(first),
        }
        if self.is_turn && verdict.is_ok() {
            self.solver.report_progress(time.to);
        }
        verdict.is_ok()
    }

    /// Takes back all but this many steps.
    fn rewind(&mut self, kept: usize) {
        let Step { cursor, mark, clean, .. } = self.steps[kept];
        self.solver.bench.back_to(mark);
        self.steps.truncate(kept);
        (self.cursor, self.watch.clean, self.batch) = (cursor, clean, 1);
    }

    /// Takes back the latest placements until the time of some trouble is in order.
    fn back_off(&mut self, trouble: Trouble) -> Result<(), Trouble> {
        let extent = trouble.extent();
        if extent.to <= self.watch.guard {
            // That time was watched, so only a wider view can show what is wrong with it.
            let whole = self.solver.brief.frame.run.length() + SECOND;
            if self.solver.margins.iter().all(|margin| *margin >= whole) {
                return Err(trouble);
            }
            self.solver.margins =
                self.solver.margins.map(|it| (it * WIDENING).clamp(whole / 256, whole));
        }
        self.watch.guard = self.watch.guard.max(extent.to);
        let mut count = 1;
        loop {
            let placed = self.steps.iter().enumerate().rev().filter(|it| it.1.attempts.is_empty());
            let Some((kept, _)) = placed.take(count).last() else {
                return if count == 1 { Err(trouble) } else { Ok(()) };
            };
            self.rewind(kept);
            let window = Stretch::new(extent.from.min(self.watch.clean), extent.to);
            if let Ok(clean) = self.solver.review(window, &[], self.agenda.leaf) {
                self.watch.clean = self.watch.clean.max(clean.to);
                return Ok(());
            }
            count *= 2;
        }
    }
}
