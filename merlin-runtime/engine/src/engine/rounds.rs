//! The order of things: instants, the rounds within them, and the tasks within a round.

use std::mem;
use std::sync::atomic::Ordering;

use merlin_core::time::Duration;

use super::Engine;
use super::assembly::Daemon;
use super::timers::Timers;
use crate::fault::Fault;
use crate::ids::TaskId;

/// How many steps pass before the caller gets a chance to write results, report or cancel.
const STEPS_PER_ADVANCE: u64 = 2048;

/// The work that one instant may take before its tasks are taken to be waking each other for ever,
/// in steps. It is a few seconds' worth.
const INSTANT_BUDGET: u64 = 25_000_000;

/// Added to that for each task due at the start of the instant, so that a crowd is not a livelock.
const BUDGET_PER_TASK: u64 = 200;

impl Engine {
    /// Runs some of the instants up to and including `until`, and says whether any is left.
    ///
    /// After a fault, it can only [`finish`](Self::finish) and [`restore`](Self::restore).
    pub fn advance(&mut self, until: Duration) -> Result<bool, Box<Fault>> {
        self.guarded(|engine| {
            let (pause, interrupted) =
                (engine.work + STEPS_PER_ADVANCE, engine.interrupted.clone());
            let until = until.min(Duration::MAX - Duration::MICROSECOND);
            loop {
                let (next, deadline) = (engine.next_instant(), engine.deadlines.next());
                if next > until.min(deadline) {
                    if deadline <= until {
                        engine.miss_deadline();
                    }
                    return false;
                }
                engine.run_instant(next);
                if engine.work >= pause || interrupted.load(Ordering::Relaxed) {
                    return engine.next_instant().min(engine.deadlines.next()) <= until;
                }
            }
        })
    }

    /// It is [`Duration::MAX`] if nothing more will happen.
    #[inline]
    pub(super) fn next_instant(&self) -> Duration {
        self.opening
            .unwrap_or(self.timers.next().min(self.schedule.next()).min(self.graph.expiries.next()))
    }

    #[inline]
    fn run_instant(&mut self, now: Duration) {
        self.graph.now = now;
        self.work += 1;
        self.work_limit = self.work + INSTANT_BUDGET;

        let only_timers =
            self.opening.is_none() && self.schedule.next().min(self.graph.expiries.next()) > now;
        match if only_timers { self.timers.sole_earliest() } else { None } {
            // Most instants are one task's alone. It needs no list of who is due, and its timer can
            // move straight to its next time.
            Some(task) => {
                self.recording.begin_branch(0);
                let wake = self.step(task);
                self.timers.put_off(task, wake);
                if !self.spawned.is_empty() {
                    self.run_spawned();
                }
                self.end_round();
            }
            None => self.gather(),
        }
        while !self.due.is_empty() || self.schedule.has_rounds_left() {
            self.run_round();
        }
        self.settle();
    }

    /// Finds all who are due in the first round of the instant.
    #[inline(never)]
    fn gather(&mut self) {
        if self.opening.take().is_some() {
            self.graph.open();
            self.start_daemons(|daemon| daemon.is_correction);
            self.start_daemons(|daemon| !daemon.is_correction);
        }
        // An expiry voids a prediction even for this very instant, so it comes first.
        if self.graph.expire() {
            self.check_conditions();
        }
        self.timers.pop_all(self.graph.now, &mut self.due);
        self.schedule.release(self.graph.now);
        self.work_limit += BUDGET_PER_TASK * (self.due.len() + self.schedule.due_count()) as u64;
    }

    fn start_daemons(&mut self, is_due: fn(&Daemon) -> bool) {
        let is_due = |daemon: &Daemon| !daemon.started && is_due(daemon);
        let unstarted: Vec<_> =
            self.daemons.ids().filter(|&id| is_due(&self.daemons[id])).collect();
        let shared = unstarted.len() > 1;
        for daemon in unstarted {
            self.daemons[daemon].started = true;
            self.run_root(shared, Timers::bring_forward, |engine| engine.begin_daemon(daemon));
        }
        self.end_round();
    }

    #[inline(never)]
    fn run_round(&mut self) {
        mem::swap(&mut self.round, &mut self.due);
        let shared = self.round.len() + self.schedule.due_count() > 1;
        if shared {
            // Effects commute, but the order of spans and events in the results must not vary.
            self.round.sort_unstable_by_key(|&task| self.serials[task]);
        }
        if self.timers.is_crowd(self.round.len()) {
            self.run_crowd();
        } else {
            for index in 0..self.round.len() {
                self.run_root(shared, Timers::bring_forward, |engine| engine.round[index]);
            }
        }
        self.round.clear();
        for _ in 0..self.schedule.due_count() {
            self.run_root(shared, Timers::bring_forward, Self::begin_directive);
        }
        self.end_round();
    }

    #[inline(never)]
    fn run_crowd(&mut self) {
        for index in 0..self.round.len() {
            self.run_root(true, Timers::jot, |engine| engine.round[index]);
        }
        self.timers.replay_all();
    }

    /// Runs one of the round's tasks, and then all that it spawned, depth first.
    #[inline(always)]
    fn run_root(
        &mut self,
        shared: bool,
        set_timer: impl FnOnce(&mut Timers<TaskId>, TaskId, Duration),
        task: impl FnOnce(&mut Self) -> TaskId,
    ) {
        if shared {
            self.branches.open();
        }
        self.recording.begin_branch(0);
        let task = task(self);
        let wake = self.step(task);
        set_timer(&mut self.timers, task, wake);
        if !self.spawned.is_empty() {
            self.run_spawned();
        } else if shared {
            self.branches.close(&mut self.graph);
        }
    }

    #[inline(never)]
    fn run_spawned(&mut self) {
        while let Some(child) = self.spawned.pop() {
            self.branches.resume_at(child.depth, &mut self.graph);
            self.recording.begin_branch(child.after);
            let task = self.begin_child(child);
            let wake = self.step(task);
            self.timers.bring_forward(task, wake);
        }
        self.branches.close_to(0, &mut self.graph);
    }

    #[inline(always)]
    fn end_round(&mut self) {
        if self.branches.has_effects() {
            self.commit_round();
        }
        if self.strands.has_news {
            self.settle_strands();
        }
        if !self.retired.is_empty() {
            self.free_retired();
        }
        self.schedule.end_round();
        self.recording.end_round();
        if !self.graph.voided.is_empty() {
            self.check_conditions();
        }
    }

    /// Samples what changed, now that the instant is over.
    #[inline(always)]
    fn settle(&mut self) {
        let now = self.graph.now;
        while let Some(node) = self.graph.next_changed() {
            self.recording.sampling = self.graph.nodes[node].resource;
            let value = self.graph.settle(node);
            while let Some(resource) = self.recording.sampling {
                self.recording.sampling = self.recording.sample(resource, now, value);
            }
        }
    }
}
