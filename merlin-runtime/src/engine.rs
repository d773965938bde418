//! The driver: runs one model's tasks, instant by instant and round by round.
//!
//! This file holds the order of things. The state of the model is in [`graph`], the isolation of
//! concurrent tasks in [`branches`], and their lifetimes in [`tasks`] and [`groups`].

mod assembly;
mod blame;
mod branches;
mod graph;
mod groups;
mod harness;
mod history;
mod logging;
mod recording;
mod replay;
mod schedule;
mod scheduler;
mod snapshot;
mod tasks;
mod timers;
mod trace;
mod waiting;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use merlin_core::protocol::{Model, ModelError, ModelType};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::AnyValue;
use slab::Slab;

use crate::fault::Fault;
use crate::panics;
use crate::stream::{Batch, Catalog};
use assembly::{Assembly, Daemon, Topic};
use blame::{Halt, Writer};
use branches::Branches;
use graph::Graph;
pub(crate) use groups::{Activity, Group, Root};
use history::Histories;
pub(crate) use history::{Act, History, Link, SpanValues, Verb};
use recording::Recording;
pub(crate) use schedule::{Entry, Schedule};
pub(crate) use snapshot::{NodeState, PausedTask, Snapshot};
pub(crate) use tasks::Stream;
use tasks::{Spawned, TaskState};
use timers::Timers;
pub(crate) use trace::{Emitted, Inspected, Observer};

/// How many steps pass before the caller gets a chance to write results, report or cancel.
const STEPS_PER_ADVANCE: u64 = 2048;

/// The work that one instant may take before its tasks are taken to be waking each other for ever,
/// in steps. It is a few seconds' worth.
const INSTANT_BUDGET: u64 = 25_000_000;

/// Added to that for each task due at the start of the instant, so that a crowd is not a livelock.
const BUDGET_PER_TASK: u64 = 200;

/// How to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) start: Timestamp,
    pub(crate) horizon: Duration,
    pub(crate) seed: u64,
    /// Whether to record the events of published topics.
    pub(crate) events: bool,
}

pub(crate) struct Engine {
    model_type: Arc<dyn ModelType>,
    model: Model,
    settings: Settings,
    graph: Graph,
    topics: Vec<Topic>,
    daemons: Vec<Daemon>,
    pub(crate) schedule: Schedule,
    recording: Recording,
    pub(crate) observer: Option<Observer>,

    tasks: Slab<TaskState>,
    /// Each task's place in the order of starting. Kept apart, so that sorting a round reads little.
    serials: Vec<u64>,
    groups: Slab<Group>,
    timers: Timers,
    /// The tasks due in the coming round.
    due: Vec<u32>,
    /// The instant at which daemons start and profiles begin, until it has been run.
    opening: Option<Duration>,
    histories: Option<Box<Histories>>,
    /// Numbers tasks and evaluations of conditions.
    serial: u64,

    // What follows is empty between rounds.
    round: Vec<u32>,
    branches: Branches,
    spawned: Vec<Spawned>,
    writers: Vec<Writer>,
    /// Ended groups, kept until the round is over so that a conflict can still name them.
    retired: Vec<u32>,
    running: Option<u32>,

    work: u64,
    work_limit: u64,
    interrupted: Arc<AtomicBool>,
}

impl Engine {
    /// Builds the model.
    pub(crate) fn new(
        model_type: Arc<dyn ModelType>,
        configuration: &dyn AnyValue,
        mut schedule: Schedule,
        settings: Settings,
    ) -> Result<Self, ModelError> {
        schedule.index();
        let mut assembly = Assembly::default();
        let model =
            panics::catch(|| model_type.instantiate(settings.start, configuration, &mut assembly))
                .map_err(|panic| ModelError::Failed(panic.to_string()))??;
        let Assembly { graph, topics, daemons, resources, published, recording } = assembly;
        let catalog = Catalog::new(&*model_type, resources, published);
        Ok(Self {
            recording: Recording::new(catalog, recording),
            observer: None,
            model_type,
            model,
            settings,
            graph,
            topics,
            daemons,
            schedule,
            tasks: Slab::new(),
            serials: Vec::new(),
            groups: Slab::new(),
            timers: Timers::default(),
            due: Vec::new(),
            opening: Some(Duration::ZERO),
            histories: None,
            serial: 0,
            round: Vec::new(),
            branches: Branches::default(),
            spawned: Vec::new(),
            writers: Vec::new(),
            retired: Vec::new(),
            running: None,
            work: 0,
            work_limit: 0,
            interrupted: Arc::default(),
        })
    }

    /// Starts again from a newly built model, with the same schedule.
    pub(crate) fn rebuild_model(&mut self, configuration: &dyn AnyValue) -> Result<(), ModelError> {
        let mut fresh =
            Self::new(self.model_type.clone(), configuration, Schedule::default(), self.settings)?;
        mem::swap(&mut fresh.schedule, &mut self.schedule);
        *self = fresh;
        Ok(())
    }

    pub(crate) fn settings(&self) -> Settings {
        self.settings
    }

    pub(crate) fn set_seed(&mut self, seed: u64) {
        self.settings.seed = seed;
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn model_type(&self) -> &dyn ModelType {
        &*self.model_type
    }

    /// Once this is set, [`advance`](Self::advance) returns after each instant, however slow.
    pub(crate) fn pause_when(&mut self, interrupted: Arc<AtomicBool>) {
        self.interrupted = interrupted;
    }

    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.recording.catalog
    }

    /// The last instant that was run.
    pub(crate) fn now(&self) -> Duration {
        self.graph.now
    }

    /// Runs some of the instants up to and including `until`, and says whether any is left.
    ///
    /// After a fault, all that can still be done is to [`finish`](Self::finish).
    pub(crate) fn advance(&mut self, until: Duration) -> Result<bool, Box<Fault>> {
        self.guarded(|engine| {
            let (pause, interrupted) =
                (engine.work + STEPS_PER_ADVANCE, engine.interrupted.clone());
            let until = until.min(Duration::MAX - Duration::MICROSECOND);
            while engine.next_instant() <= until {
                engine.run_instant(engine.next_instant());
                if engine.work >= pause || interrupted.load(Ordering::Relaxed) {
                    break;
                }
            }
            engine.next_instant() <= until
        })
    }

    /// What has been recorded, if enough has piled up to be worth handing over.
    pub(crate) fn take_batch(&mut self) -> Option<Batch> {
        self.recording.take_if_full()
    }

    /// The spans and events that have been recorded, without the segments.
    pub(crate) fn take_records(&mut self) -> Batch {
        self.recording.take_records()
    }

    /// All that has been recorded.
    pub(crate) fn take_all(&mut self) -> Batch {
        self.recording.take_all()
    }

    /// How many steps it has taken, counting other work as what it is worth in steps.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Ends the profiles at `end`, and gives all that is left to hand over.
    pub(crate) fn finish(&mut self, end: Duration) -> (Batch, Result<(), Box<Fault>>) {
        let closed = self.guarded(|engine| engine.recording.close(end));
        (self.recording.take_all(), closed)
    }

    /// Model code may panic anywhere, and the engine halts by unwinding too, so that no step pays
    /// for an error path.
    fn guarded<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Result<T, Box<Fault>> {
        panics::catch(|| run(self)).map_err(|panic| self.fault(Halt::from(panic)))
    }

    /// It is [`Duration::MAX`] if nothing more will happen.
    #[inline]
    fn next_instant(&self) -> Duration {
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
            self.start_daemons();
        }
        // An expiry voids a prediction even for this very instant, so it comes first.
        if self.graph.expire() {
            self.check_conditions();
        }
        self.timers.pop_all(self.graph.now, &mut self.due);
        self.schedule.release(self.graph.now);
        self.work_limit += BUDGET_PER_TASK * (self.due.len() + self.schedule.due.len()) as u64;
    }

    fn start_daemons(&mut self) {
        let unstarted: Vec<_> =
            (0..self.daemons.len()).filter(|&daemon| !self.daemons[daemon].started).collect();
        let shared = unstarted.len() > 1;
        for daemon in unstarted {
            self.daemons[daemon].started = true;
            self.run_root(shared, |engine| engine.begin_daemon(daemon));
        }
        self.end_round();
    }

    #[inline(never)]
    fn run_round(&mut self) {
        mem::swap(&mut self.round, &mut self.due);
        let shared = self.round.len() + self.schedule.due.len() > 1;
        if shared {
            // Effects commute, but the order of spans and events in the results must not vary.
            self.round.sort_unstable_by_key(|&task| self.serials[task as usize]);
        }
        for index in 0..self.round.len() {
            self.run_root(shared, |engine| engine.round[index]);
        }
        self.round.clear();
        for index in 0..self.schedule.due.len() {
            self.run_root(shared, |engine| engine.begin_directive(engine.schedule.due[index]));
        }
        self.end_round();
    }

    /// Runs one of the round's tasks, and then all that it spawned, depth first.
    #[inline(always)]
    fn run_root(&mut self, shared: bool, task: impl FnOnce(&mut Self) -> u32) {
        if shared {
            self.branches.open();
        }
        self.recording.begin_branch(0);
        let task = task(self);
        let wake = self.step(task);
        self.timers.bring_forward(task, wake);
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
            self.branches.commit(&mut self.graph);
            self.writers.clear();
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
            self.recording.sampling = self.graph.nodes[node as usize].resource;
            let value = self.graph.settle(node);
            while let Some(resource) = self.recording.sampling {
                self.recording.sampling = self.recording.sample(resource, now, value);
            }
        }
    }
}
