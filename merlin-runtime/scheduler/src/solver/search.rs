//! The search for one start, by trying some and simulating each.

use merlin_core::time::Duration;

use super::Solver;
use super::agenda::Slot;
use super::compose::{Estimate, Shape};
use super::room::{Request, beyond};
use super::stepper::{Miss, Stepper, whole_seconds};
use crate::bench::Mark;
use crate::goal::{Demand, Timing};
use crate::obstacle::{Attempt, ObstacleKind, Trouble, note};
use crate::stretch::{SECOND, Stretch, TICK};

/// How often a start is corrected for the length that the activity turned out to have.
const MOST_AIMS: usize = 16;

/// How often the time between a start that failed and one that passed is halved.
const HALVINGS: usize = 10;

/// How much of the run a sweep has to look at with each step.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// The plan is known to be in order up to here.
    pub(super) clean: Duration,
    /// A placement has caused trouble as late as this, so the others must be followed as far.
    pub(super) guard: Duration,
}

impl Watch {
    /// For a plan that is in order throughout.
    pub(super) const FRESH: Self = Self { clean: Stretch::ALWAYS.to, guard: Stretch::ALWAYS.from };

    pub(super) fn around(self, time: Stretch) -> Stretch {
        Stretch::new(time.from.min(self.clean), time.to.max(self.guard))
    }
}

/// A placement that has passed its review.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) start: Duration,
    pub(super) shape: Shape,
    /// Whether it took only one simulation.
    pub(super) was_easy: bool,
}

pub(super) enum Outcome {
    Placed(Found),
    Blocked(Vec<Attempt>),
    /// The plan is in trouble without the candidate too, because of an earlier placement.
    Inherited(Trouble),
}

/// Why a search ends before it has run out of starts.
enum Halt {
    Placed(Found),
    Inherited(Trouble),
    Hopeless,
}

struct Search<'a> {
    solver: &'a mut Solver,
    slot: &'a Slot<'a>,
    watch: &'a mut Watch,
    estimate: Estimate,
    attempts: Vec<Attempt>,
    trials: usize,
    /// Whether the template takes whatever length is needed.
    stretches: bool,
    /// How things stood before the last start that passed.
    before: Option<(Mark, Watch)>,
}

impl Solver {
    /// Leaves a slot's directives in the plan, at the best start that it finds to pass.
    pub(super) fn search(&mut self, slot: &Slot<'_>, watch: &mut Watch) -> Outcome {
        let estimate = match self.estimate(slot) {
            Ok(estimate) => estimate,
            Err(obstacle) => {
                return Outcome::Blocked(vec![Attempt::untried(slot.starts(), obstacle)]);
            }
        };
        let run = self.brief.frame.run;
        let (attempts, stretches) = (Vec::new(), slot.template.stretches());
        let mut search = Search {
            solver: self,
            slot,
            watch,
            estimate,
            attempts,
            trials: 0,
            stretches,
            before: None,
        };
        let mut timings =
            slot.chances.iter().map(|it| Timing { within: it.within.and(run), ..*it });
        match timings.try_for_each(|timing| search.scan(timing)) {
            Err(Halt::Placed(found)) => Outcome::Placed(found),
            Err(Halt::Inherited(trouble)) => Outcome::Inherited(trouble),
            _ if search.attempts.is_empty() => {
                let obstacle =
                    ObstacleKind::Timing.because(lack_of_starts(slot, estimate.shape, run));
                Outcome::Blocked(vec![Attempt::untried(slot.starts(), obstacle)])
            }
            _ => Outcome::Blocked(search.attempts),
        }
    }
}

impl Search<'_> {
    /// Goes through the starts of one timing, from the preferred end.
    fn scan(&mut self, timing: Timing) -> Result<(), Halt> {
        let (Estimate { shape, is_exact, head }, is_late) = (self.estimate, self.slot.prefers_late);
        let mut open = if is_exact { shape.starts(timing) } else { self.conceivable(timing) };
        let likely =
            Some(shape.starts(timing).and(open)).filter(|it| !it.is_empty()).unwrap_or(open);
        let mut ahead =
            if is_late { open.not_after(likely.to) } else { open.not_before(likely.from) };
        let mut stepper = Stepper::new(ahead, is_late);
        let fills = self.stretches && self.slot.lacking > Duration::ZERO;
        let request = Request {
            activity_type: &self.slot.template.members[0].pattern.activity_type,
            length: if fills { self.slot.least } else { head },
            foresight: if fills {
                self.slot.lacking.min(timing.within.length())
            } else {
                shape.total
            },
            is_late,
        };
        while let Some((start, piece)) = self.solver.find_room(ahead, request, &mut self.attempts) {
            if self.solver.is_canceled() || self.solver.is_exhausted() {
                note(&mut self.attempts, Attempt::untried(ahead, self.solver.out_of_effort()));
                return Err(Halt::Hopeless);
            }
            let timing = if fills {
                Timing { within: timing.within.not_after(piece.to), ..timing }
            } else {
                timing
            };
            let outcome = if fills {
                self.shorten(timing, start)
            } else {
                self.aim(timing, start, piece, open)
            };
            let miss = match outcome {
                Err(Halt::Placed(found)) => {
                    let neighbour = stepper
                        .neighbour
                        .filter(|it| piece.contains(*it) && found.start == start && !fills);
                    return Err(neighbour.map_or(Halt::Placed(found), |it| {
                        self.close_in(timing, it, found, stepper.took_hint)
                    }));
                }
                other => other?,
            };
            let passed = if is_late { miss.start.min(start) } else { miss.start.max(start) };
            let usable = piece.not_after(piece.to - request.length).and(open);
            let step = stepper.step(
                &miss,
                passed,
                usable,
                open,
                if fills { self.slot.least } else { miss.shape.unwrap_or(shape).total },
            );
            open = beyond(open, passed, is_late);
            ahead = beyond(
                open,
                if is_late { passed - step + TICK } else { passed + step - TICK },
                is_late,
            );
        }
        Ok(())
    }

    /// The starts that would do for some length or other.
    fn conceivable(&self, timing: Timing) -> Stretch {
        let latest = timing.within.not_after(timing.starts.to.min(timing.ends.to));
        if self.slot.template.timed_members().0 == 0 { latest.and(timing.starts) } else { latest }
    }

    /// Tries a start, and corrects it for as long as the activity's length makes it miss its times.
    fn aim(
        &mut self,
        timing: Timing,
        mut start: Duration,
        piece: Stretch,
        open: Stretch,
    ) -> Result<Miss, Halt> {
        // Only a single activity is known to need the same room as its start.
        let is_single = self.slot.template.members.len() == 1;
        let roomy = Timing {
            within: timing.within.not_after(if is_single { piece.to } else { timing.within.to }),
            ..timing
        };
        let mut errors = Vec::<(Duration, Duration)>::new();
        loop {
            let miss = self.attempt(timing, start)?;
            // One that never ended is taken to need twice the time that it had.
            let overrun = (self.solver.brief.frame.run.to - start) * 2 + SECOND;
            let unfinished = Shape { lead: Duration::ZERO, timed_end: overrun, total: overrun };
            let is_timing =
                self.attempts.last().is_some_and(|it| it.obstacle.kind == ObstacleKind::Timing);
            let Some(shape) = miss.shape.or(is_timing.then_some(unfinished)) else {
                return Ok(miss);
            };
            let fitting = shape.starts(roomy);
            if self.estimate.is_exact
                || fitting.is_empty()
                || fitting.contains(start)
                || errors.len() == MOST_AIMS
            {
                return Ok(miss);
            }
            let error = start.clamp(fitting.from, fitting.to) - start;
            let mut next = match errors.last() {
                // The length changes with the start, so this follows the line through the last two.
                Some(&(earlier, was)) if was != error => {
                    let limit = open.length() / error.abs();
                    start + error * ((start - earlier) / (was - error)).clamp(-limit, limit)
                }
                _ => start + error,
            };
            if errors.len() >= 2 {
                // Aiming at the very edge could miss it for ever.
                next += error.clamp(-fitting.length() / 2, fitting.length() / 2);
            }
            errors.push((start, error));
            next = next.clamp(open.from, open.to);
            if errors.iter().any(|(tried, _)| *tried == next) {
                return Ok(miss);
            }
            start = next;
        }
    }

    /// Tries ever shorter pieces at a start, down to the least that is of use.
    fn shorten(&mut self, timing: Timing, start: Duration) -> Result<Miss, Halt> {
        let mut length = self.slot.lacking.min(timing.within.to - start).max(self.slot.least);
        loop {
            let within = timing.within.not_after(start + length);
            let miss = self.attempt(Timing { within, ..timing }, start)?;
            if length == self.slot.least {
                return Ok(miss);
            }
            // It may do to end before the trouble begins.
            let until_trouble = whole_seconds(miss.time.from - start - TICK);
            let is_within =
                self.slot.least <= until_trouble && until_trouble < length - length / 16;
            length = if is_within {
                until_trouble
            } else {
                whole_seconds(length / 2).max(self.slot.least)
            };
        }
    }

    /// Moves a placement as near as it can to a start that has failed.
    fn close_in(
        &mut self,
        timing: Timing,
        mut failed: Duration,
        mut best: Found,
        may_be_edge: bool,
    ) -> Halt {
        let mut is_in_plan = true;
        for round in 0..HALVINGS {
            let mut way = whole_seconds((best.start - failed) / 2);
            if round == 0 && may_be_edge {
                way = way.clamp(-SECOND, SECOND);
            }
            let middle = best.start - way;
            if middle == best.start {
                break;
            }
            if std::mem::take(&mut is_in_plan) {
                self.withdraw();
            }
            match self.attempt(timing, middle) {
                Ok(_) => failed = middle,
                Err(Halt::Placed(found)) => (best, is_in_plan) = (found, true),
                Err(halt) => return halt,
            }
        }
        match is_in_plan {
            true => Halt::Placed(best),
            false => self.attempt(timing, best.start).err().unwrap_or(Halt::Hopeless),
        }
    }

    fn withdraw(&mut self) {
        let (mark, watch) = self.before.expect("something was placed");
        self.solver.bench.back_to(mark);
        *self.watch = watch;
    }

    /// Reviews a placement. If it must be followed far, it looks near first, where trouble is likelier.
    fn follow(&mut self, start: Duration, ids: &[i64]) -> Result<Stretch, Trouble> {
        let own = Stretch::new(start, start + self.estimate.shape.total);
        let (whole, mut reach) = (self.watch.around(own), (own.length() + SECOND) * 8);
        while start + reach * 4 < whole.to {
            let clean = self.solver.review(whole.not_after(start + reach), ids, self.slot.leaf)?;
            if clean.encloses(whole) {
                return Ok(clean);
            }
            reach = reach * 4;
        }
        self.solver.review(whole, ids, self.slot.leaf)
    }

    /// Simulates one start. Unless it passes, the plan stays as it was.
    fn attempt(&mut self, timing: Timing, start: Duration) -> Result<Miss, Halt> {
        let mark = self.solver.bench.mark();
        self.trials += 1;
        self.solver.observed.clear();
        let added =
            self.solver.compose(self.slot, timing, start).map_err(|it| it.at(Stretch::at(start)));
        let verdict = added.and_then(|ids| self.follow(start, &ids));
        let shape = self.solver.measure(self.slot.template);
        self.estimate.shape = shape.filter(|_| !self.stretches).unwrap_or(self.estimate.shape);
        let trouble = match verdict {
            Ok(clean) => {
                self.before = Some((mark, *self.watch));
                self.watch.clean = clean.to;
                let shape = shape.unwrap_or(self.estimate.shape);
                return Err(Halt::Placed(Found { start, shape, was_easy: self.trials == 1 }));
            }
            Err(trouble) => trouble,
        };
        self.solver.bench.back_to(mark);
        let is_own =
            matches!(trouble.obstacle.kind, ObstacleKind::Timing | ObstacleKind::Validation);
        let unverified = Stretch::new(self.watch.clean, trouble.extent().to);
        let may_be_inherited = !is_own || trouble.time.from < start;
        if may_be_inherited && !unverified.is_empty() {
            self.watch.clean =
                self.solver.review(unverified, &[], self.slot.leaf).map_err(Halt::Inherited)?.to;
        }
        note(
            &mut self.attempts,
            Attempt { starts: start..=start, count: 1, obstacle: trouble.obstacle },
        );
        Ok(Miss { start, shape, time: trouble.time })
    }
}

/// Why a slot has no start to try.
fn lack_of_starts(slot: &Slot<'_>, shape: Shape, run: Stretch) -> &'static str {
    let fits = |within: &dyn Fn(Timing) -> Stretch| {
        slot.chances
            .iter()
            .any(|it| !shape.starts(Timing { within: within(*it), ..*it }).is_empty())
    };
    match slot.goal.demand {
        _ if fits(&|_| run) || slot.chances.is_empty() => {
            "it would not lie wholly within one of the goal's windows"
        }
        _ if fits(&|_| Stretch::ALWAYS) => "it would not lie wholly within the plan",
        Demand::Every { .. } => "it would come too close to the next one",
        Demand::Amount { .. } => "no time is left for it",
        _ => "no start gives it the goal's times",
    }
}
