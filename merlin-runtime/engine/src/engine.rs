//! The driver: runs one model's tasks, instant by instant and round by round.
//!
//! The order of things is in [`rounds`], the state of the model in [`graph`], the isolation of
//! concurrent tasks in [`branches`], and their lifetimes in [`tasks`] and [`groups`].

mod assembly;
mod blame;
mod branches;
mod callers;
mod conflicts;
mod contention;
mod corrections;
mod deadlines;
mod deadlock;
mod graph;
mod groups;
mod harness;
mod history;
mod logging;
mod recording;
mod renames;
mod reopening;
mod replay;
mod rounds;
mod scheduler;
mod snapshot;
mod strands;
mod tasks;
mod timers;
mod trace;
mod waiting;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use merlin_core::protocol::{Correctable, DataFiles, Model, ModelError, ModelType};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::AnyValue;

use crate::fault::Fault;
use crate::ids::{Arena, DaemonId, GroupId, Table, TaskId, TopicIndex};
use crate::panics;
use crate::schedule::Schedule;
use crate::stream::{Batch, Catalog, Chunk, Record};
use assembly::{Assembly, Daemon, Topic};
use blame::{Halt, Writer};
use branches::Branches;
pub use conflicts::Conflicts;
use graph::Graph;
pub use groups::{Group, Marks, Root, RunningActivity};
use history::Histories;
pub use history::{Act, Checksum, History, Link, SpanValues, Verb};
use recording::Recording;
pub use snapshot::{NodeState, PausedTask, Snapshot};
pub use strands::OpenStrand;
use strands::Strands;
pub use tasks::Stream;
use tasks::{Spawned, TaskState};
use timers::Timers;
pub use trace::{Emitted, Inspected, Observer};

/// How to run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The date at which time is zero.
    pub start: Timestamp,
    /// The first instant that will be run: zero, unless a saved state will be restored.
    pub from: Duration,
    /// The last instant of the simulated window.
    pub horizon: Duration,
    /// It picks the random numbers that the model draws.
    pub seed: u64,
    /// Whether to record the events of published topics.
    pub events: bool,
}

/// One built model, and the tasks that run in it.
pub struct Engine {
    model_type: Arc<dyn ModelType>,
    model: Model,
    settings: Settings,
    graph: Graph,
    topics: Table<TopicIndex, Topic>,
    daemons: Table<DaemonId, Daemon>,
    correctables: Vec<Correctable>,
    /// The directives to start.
    pub schedule: Schedule,
    recording: Recording,
    /// It is told of every effect, if there is one.
    pub observer: Option<Observer>,

    tasks: Arena<TaskId, TaskState>,
    /// Each task's place in the order of starting. It is kept apart, so that sorting a round reads little.
    serials: Table<TaskId, u64>,
    groups: Arena<GroupId, Group>,
    strands: Strands,
    timers: Timers<TaskId>,
    /// When each activity that declares a duration must have ended.
    deadlines: Timers<GroupId>,
    /// The tasks due in the coming round.
    due: Vec<TaskId>,
    /// The instant at which daemons start and profiles begin, until it has been run.
    opening: Option<Duration>,
    histories: Option<Box<Histories>>,
    /// It is there if the run keeps going after write conflicts.
    conflicts: Option<Box<Conflicts>>,
    /// Numbers tasks and evaluations of conditions.
    serial: u64,

    // What follows is empty between rounds.
    round: Vec<TaskId>,
    branches: Branches,
    spawned: Vec<Spawned>,
    writers: Vec<Writer>,
    /// Ended groups, kept until the round is over so that a conflict can still name them.
    retired: Vec<GroupId>,
    running: Option<TaskId>,

    work: u64,
    work_limit: u64,
    interrupted: Arc<AtomicBool>,
}

impl Engine {
    /// Builds the model.
    pub fn new(
        model_type: Arc<dyn ModelType>,
        configuration: &dyn AnyValue,
        schedule: Schedule,
        settings: Settings,
        files: &DataFiles,
    ) -> Result<Self, ModelError> {
        let (from, horizon, files) = (settings.from, settings.horizon, files.clone());
        let mut assembly = Assembly { from, horizon, files, ..Assembly::default() };
        let model =
            panics::catch(|| model_type.instantiate(settings.start, configuration, &mut assembly))
                .map_err(|panic| ModelError::Failed(panic.to_string()))??;
        let Assembly { graph, topics, daemons, correctables, resources, published, tracks, .. } =
            assembly;
        let catalog =
            Catalog::new(&*model_type, resources, published, model_type.clock(configuration));
        Ok(Self {
            recording: Recording::new(catalog, tracks),
            observer: None,
            model_type,
            model,
            settings,
            graph,
            topics,
            daemons,
            correctables,
            schedule,
            tasks: Arena::default(),
            serials: Table::default(),
            groups: Arena::default(),
            strands: Strands::default(),
            timers: Timers::default(),
            deadlines: Timers::default(),
            due: Vec::new(),
            opening: Some(Duration::ZERO),
            histories: None,
            conflicts: None,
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

    /// How it runs.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Picks other random numbers from here on.
    pub fn set_seed(&mut self, seed: u64) {
        self.settings.seed = seed;
    }

    /// The built model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What the model was built from.
    pub fn model_type(&self) -> &Arc<dyn ModelType> {
        &self.model_type
    }

    /// Once this is set, [`advance`](Self::advance) returns after each instant, however slow.
    pub fn pause_when(&mut self, interrupted: Arc<AtomicBool>) {
        self.interrupted = interrupted;
    }

    /// What the model can produce.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.recording.catalog
    }

    /// The last instant that was run.
    pub fn now(&self) -> Duration {
        self.graph.now
    }

    /// The spans and events that have been recorded.
    pub fn drain_records(&mut self) -> impl Iterator<Item = Record> {
        self.recording.drain_records()
    }

    /// The segments that have been recorded, or none until enough have piled up to hand over.
    pub fn take_chunks_if_enough(&mut self) -> Vec<Chunk> {
        self.recording.take_chunks_if_enough()
    }

    /// Frees most of what has been recorded, for a run whose results nobody wants.
    pub fn discard_results(&mut self) {
        drop(self.drain_records());
        drop(self.take_chunks_if_enough());
    }

    /// All that has been recorded.
    pub fn take_all(&mut self) -> Batch {
        self.recording.take_all()
    }

    /// How many steps it has taken, counting other work as what it is worth in steps.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Ends the profiles at `end`, and gives all that is left to hand over.
    pub fn finish(&mut self, end: Duration) -> (Batch, Result<(), Box<Fault>>) {
        let closed = self.guarded(|engine| engine.recording.close(end));
        (self.recording.take_all(), closed)
    }

    /// Model code may panic anywhere, and the engine halts by unwinding too, so that no step pays
    /// for an error path.
    fn guarded<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Result<T, Box<Fault>> {
        panics::catch(|| run(self)).map_err(|panic| self.fault(Halt::from(panic)))
    }
}
