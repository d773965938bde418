//! The whole state of a run between two instants, and the way back to it.

use merlin_core::protocol::{Recorder, weigh};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::branches::Branches;
use super::graph::Body;
use super::groups::Group;
use super::history::{History, SpanValues};
use super::replay::Rebuilt;
use super::strands::OpenStrand;
use super::tasks::{Stream, TaskState, discard};
use super::timers::Timers;
use crate::fault::Fault;
use crate::ids::{GroupId, NodeIndex, TaskId};

/// A run as it stands just before the instant `time`.
pub struct Snapshot {
    /// The first instant that has not been run.
    pub time: Duration,
    /// The last number that a task or an evaluation of a condition was given.
    pub serial: u64,
    /// How many spans have started.
    pub spans: u64,
    /// What the cells and memories hold.
    pub states: Vec<NodeState>,
    /// Whether each daemon has started.
    pub daemons: Vec<bool>,
    /// The open groups, each with its key.
    pub groups: Vec<(GroupId, Group)>,
    /// The tasks that have not ended.
    pub tasks: Vec<PausedTask>,
    /// Their strands that have started children.
    pub strands: Vec<OpenStrand>,
    /// Whether `time` is the first instant of a run, where profiles begin.
    pub opening: bool,
    /// What each resource's recorder was holding back.
    pub recorders: Vec<Box<dyn Recorder>>,
}

/// What a cell or a memory holds.
pub struct NodeState {
    /// Its node.
    pub node: NodeIndex,
    /// The time of a cell's last effect. A memory has none.
    pub since: Option<Duration>,
    /// The state itself.
    pub value: Box<dyn AnyValue>,
}

/// A task between two instants.
pub struct PausedTask {
    /// What groups know it by.
    pub key: TaskId,
    /// The key of its group.
    pub group: GroupId,
    /// Whether what it returns is its group's result.
    pub leads: bool,
    /// Its place in the order of starting.
    pub serial: u64,
    /// Its random numbers.
    pub stream: Stream,
    /// When its delay ends, if it is in one.
    pub wake: Option<Duration>,
    /// What the child that it called has returned.
    pub returned: Option<Box<dyn AnyValue>>,
    /// All that it has done and seen.
    pub history: History,
}

impl Snapshot {
    /// Roughly, and without the histories, which it shares.
    pub fn bytes(&self) -> usize {
        let states = self
            .states
            .iter()
            .map(|state| size_of::<NodeState>() + 16 * weigh(&*state.value).unwrap_or(1));
        // A recorder holds about what its node does.
        2 * states.sum::<usize>()
            + 64 * self.recorders.len()
            + size_of_val(&*self.groups)
            + size_of_val(&*self.tasks)
    }
}

impl Engine {
    /// The names of the cells and memories, with their nodes.
    pub fn state_names(&self) -> impl Iterator<Item = (NodeIndex, &str)> {
        self.graph.names.iter().filter_map(|(node, name)| Some((node, name.as_deref()?)))
    }

    /// The names of the daemons, in the order declared.
    pub fn daemon_names(&self) -> impl Iterator<Item = &str> {
        self.daemons.values().filter(|it| !it.is_correction).map(|daemon| daemon.name.as_str())
    }

    /// What an open span has put in the results, if histories are kept for a file.
    pub fn span_values(&self, group: GroupId) -> Option<&SpanValues> {
        self.histories.as_ref()?.spans.get(&group)
    }

    /// A measure of how long a snapshot takes, in steps.
    pub fn size(&self) -> u64 {
        (self.graph.nodes.len() + self.tasks.len() + self.groups.len()) as u64
    }

    /// All instants before `time` must have been run, and no other.
    pub fn snapshot(&mut self, time: Duration) -> Snapshot {
        let states = self.graph.nodes.iter().filter_map(|(node, entry)| {
            let (since, value) = match &entry.body {
                Body::Cell(slot) => (Some(slot.state().0), slot.state().1),
                Body::Derived(derivation) => (None, derivation.as_ref()?.memory()?),
            };
            Some(NodeState { node, since, value: value.clone_any() })
        });
        let histories = self.histories.as_mut().expect("a snapshot needs histories");
        let tasks = self.tasks.iter().map(|(key, task)| PausedTask {
            key,
            group: task.group,
            leads: task.leads,
            serial: self.serials[key],
            stream: task.stream,
            wake: Some(self.timers.get(key))
                .filter(|wake| task.ticket == 0 && *wake != Duration::MAX),
            returned: task.returned.as_deref().map(AnyValue::clone_any),
            history: histories.of(key).share(),
        });
        let recorders = self.recording.tracks.values().map(|track| track.recorder.fork());
        Snapshot {
            time,
            serial: self.serial,
            spans: self.recording.spans,
            states: states.collect(),
            daemons: self.daemons.values().map(|daemon| daemon.started).collect(),
            groups: self.groups.iter().map(|(key, group)| (key, *group)).collect(),
            tasks: tasks.collect(),
            strands: self.strands.open.values().cloned().collect(),
            opening: self.opening.is_some(),
            recorders: recorders.collect(),
        }
    }

    /// Goes back, or on, to a snapshot. A cell that it lacks stays as it is.
    ///
    /// Gives all that does not fit this model; unless that is nothing, the engine is useless.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Vec<String>, Box<Fault>> {
        self.abandon_round();
        // Nothing happens between the last instant and the next, so any time there will do to ask
        // what expires and who wakes.
        self.graph.now = (snapshot.time - Duration::MICROSECOND).max(Duration::ZERO);
        self.opening = snapshot.opening.then_some(snapshot.time);
        (self.serial, self.recording.spans) = (snapshot.serial, snapshot.spans);
        self.schedule.rewind(snapshot.time);
        for (daemon, started) in self.daemons.values_mut().zip(&snapshot.daemons) {
            daemon.started = *started;
        }
        for (track, recorder) in self.recording.tracks.values_mut().zip(&snapshot.recorders) {
            track.recorder = recorder.fork();
        }
        self.groups = snapshot.groups.iter().copied().collect();
        self.deadlines = Timers::default();
        for (key, group) in &snapshot.groups {
            if let Some(activity) = group.activity {
                self.set_deadline(*key, activity, snapshot.time);
            }
        }
        self.guarded(|engine| {
            let mut misfits = engine.restore_states(&snapshot.states);
            if misfits.is_empty() {
                misfits = engine.restore_tasks(&snapshot.tasks);
            }
            if misfits.is_empty() {
                engine.restore_strands(&snapshot.strands);
                engine.graph.prime();
                engine.predict_all(snapshot.time);
            }
            misfits
        })
    }

    /// A fault leaves the engine in the middle of a round, and a cancellation with records to hand over.
    fn abandon_round(&mut self) {
        self.spawned.drain(..).for_each(discard);
        self.branches = Branches::default();
        self.due.clear();
        self.round.clear();
        self.writers.clear();
        self.retired.clear();
        self.running = None;
        self.recording.end_round();
        drop(self.recording.take_all());
    }

    fn restore_states(&mut self, states: &[NodeState]) -> Vec<String> {
        self.graph.forget();
        let misfits = states.iter().filter_map(|NodeState { node, since, value }| {
            let restored = match (&mut self.graph.nodes[*node].body, since) {
                (Body::Cell(slot), Some(since)) => {
                    slot.restore(*since, &**value).map_err(|error| error.to_string())
                }
                (Body::Derived(Some(memory)), None) => {
                    memory.restore(Some(&**value)).map_err(|error| error.to_string())
                }
                _ => Err("it is now another kind of resource".into()),
            };
            let name = self.graph.names[*node].as_deref().unwrap_or_default();
            restored.err().map(|error| format!("the state of `{name}` no longer fits it: {error}"))
        });
        misfits.collect()
    }

    fn restore_tasks(&mut self, paused: &[PausedTask]) -> Vec<String> {
        for (key, _) in self.tasks.iter() {
            self.histories.as_mut().expect("a snapshot needs histories").of(key).clear();
        }
        self.discard_tasks();
        self.timers = Timers::default();
        let (mut tasks, mut misfits) = (Vec::new(), Vec::new());
        let histories: Vec<_> = paused.iter().map(|task| &task.history).collect();
        for (paused, rebuilt) in paused.iter().zip(self.rebuild_all(&histories)) {
            let PausedTask { key, group, leads, serial, stream, wake, returned, history } = paused;
            let Rebuilt { body, condition, loops } = match rebuilt {
                Ok(rebuilt) => rebuilt,
                Err(change) => {
                    misfits.push(format!(
                        "{} no longer does what it did: {change}",
                        self.culprit(*group, None)
                    ));
                    continue;
                }
            };
            let own = self.histories().of(*key);
            own.go_on_from(history.clone());
            own.loops = loops;
            self.timers.set(*key, wake.unwrap_or(Duration::MAX));
            let task = TaskState {
                body: Some(body),
                group: *group,
                leads: *leads,
                stream: *stream,
                condition,
                ticket: 0,
                returned: returned.as_deref().map(AnyValue::clone_any),
            };
            *self.serials.grow_to(*key) = *serial;
            tasks.push((*key, task));
        }
        self.tasks = tasks.into_iter().collect();
        misfits
    }

    fn predict_all(&mut self, from: Duration) {
        let waiting = self.tasks.iter().filter(|(_, task)| task.condition.is_some());
        for task in waiting.map(|(key, _)| key).collect::<Vec<_>>() {
            self.predict(task, from);
        }
    }

    /// Stops keeping histories, once a resumed run that will not be saved has been rebuilt.
    pub fn drop_histories(&mut self) {
        self.histories = None;
    }
}
