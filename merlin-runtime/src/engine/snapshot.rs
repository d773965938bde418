//! The whole state of a run between two instants, and the way back to it.

use merlin_core::protocol::{Recorder, weigh};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::graph::Body;
use super::groups::{Group, Root};
use super::history::{History, SpanValues};
use super::replay::Rebuilt;
use super::tasks::{Stream, TaskState};
use super::timers::Timers;
use crate::fault::Fault;
use crate::stream::{Record, Started};

/// A run as it stands just before the instant `time`.
pub(crate) struct Snapshot {
    pub(crate) time: Duration,
    pub(crate) serial: u64,
    /// How many spans have started.
    pub(crate) spans: u64,
    pub(crate) states: Vec<NodeState>,
    /// Whether each daemon has started.
    pub(crate) daemons: Vec<bool>,
    pub(crate) groups: Vec<(usize, Group)>,
    pub(crate) tasks: Vec<PausedTask>,
    /// Whether `time` is the first instant of a run, where profiles begin.
    pub(crate) opening: bool,
    pub(crate) recorders: Vec<Box<dyn Recorder>>,
}

/// What a cell or a memory holds.
pub(crate) struct NodeState {
    pub(crate) node: u32,
    /// The time of a cell's last effect. A memory has none.
    pub(crate) since: Option<Duration>,
    pub(crate) value: Box<dyn AnyValue>,
}

pub(crate) struct PausedTask {
    pub(crate) key: usize,
    pub(crate) group: u32,
    pub(crate) leads: bool,
    pub(crate) serial: u64,
    pub(crate) stream: Stream,
    /// When its delay ends, if it is in one.
    pub(crate) wake: Option<Duration>,
    pub(crate) returned: Option<Box<dyn AnyValue>>,
    pub(crate) history: History,
}

impl Snapshot {
    /// Roughly, and without the histories, which it shares.
    pub(crate) fn bytes(&self) -> usize {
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
    pub(crate) fn state_names(&self) -> impl Iterator<Item = (u32, &str)> {
        (0..).zip(&self.graph.names).filter_map(|(node, name)| Some((node, name.as_deref()?)))
    }

    pub(crate) fn daemon_names(&self) -> impl Iterator<Item = &str> {
        self.daemons.iter().map(|daemon| daemon.name.as_str())
    }

    /// What an open span has put in the results, if histories are kept for a file.
    pub(crate) fn span_values(&self, group: usize) -> Option<&SpanValues> {
        self.histories.as_ref()?.spans.get(&(group as u32))
    }

    /// A measure of how long a snapshot takes, in steps.
    pub(crate) fn size(&self) -> u64 {
        (self.graph.nodes.len() + self.tasks.len() + self.groups.len()) as u64
    }

    /// All instants before `time` must have been run, and no other.
    pub(crate) fn snapshot(&mut self, time: Duration) -> Snapshot {
        let states = (0..).zip(&self.graph.nodes).filter_map(|(node, entry)| {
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
            wake: Some(self.timers.get(key as u32))
                .filter(|wake| task.ticket == 0 && *wake != Duration::MAX),
            returned: task.returned.as_deref().map(AnyValue::clone_any),
            history: histories.of(key as u32).share(),
        });
        let recorders = self.recording.tracks.iter().map(|track| track.recorder.fork());
        Snapshot {
            time,
            serial: self.serial,
            spans: self.recording.spans,
            states: states.collect(),
            daemons: self.daemons.iter().map(|daemon| daemon.started).collect(),
            groups: self.groups.iter().map(|(key, group)| (key, *group)).collect(),
            tasks: tasks.collect(),
            opening: self.opening.is_some(),
            recorders: recorders.collect(),
        }
    }

    /// Goes back, or on, to a snapshot. A cell that it lacks stays as it is.
    ///
    /// Gives all that does not fit this model; unless that is nothing, the engine is useless.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<Vec<String>, Box<Fault>> {
        // Nothing happens between the last instant and the next, so any time there will do to ask
        // what expires and who wakes.
        self.graph.now = (snapshot.time - Duration::MICROSECOND).max(Duration::ZERO);
        self.opening = snapshot.opening.then_some(snapshot.time);
        (self.serial, self.recording.spans) = (snapshot.serial, snapshot.spans);
        self.schedule.rewind(snapshot.time);
        for (daemon, started) in self.daemons.iter_mut().zip(&snapshot.daemons) {
            daemon.started = *started;
        }
        for (track, recorder) in self.recording.tracks.iter_mut().zip(&snapshot.recorders) {
            track.recorder = recorder.fork();
        }
        self.groups = snapshot.groups.iter().copied().collect();
        self.guarded(|engine| {
            let mut misfits = engine.restore_states(&snapshot.states);
            if misfits.is_empty() {
                misfits = engine.restore_tasks(&snapshot.tasks);
            }
            if misfits.is_empty() {
                engine.graph.prime();
                engine.predict_all(snapshot.time);
            }
            misfits
        })
    }

    fn restore_states(&mut self, states: &[NodeState]) -> Vec<String> {
        self.graph.forget();
        let misfits = states.iter().filter_map(|NodeState { node, since, value }| {
            let restored = match (&mut self.graph.nodes[*node as usize].body, since) {
                (Body::Cell(slot), Some(since)) => {
                    slot.restore(*since, &**value).map_err(|error| error.to_string())
                }
                (Body::Derived(Some(memory)), None) => {
                    memory.restore(Some(&**value)).map_err(|error| error.to_string())
                }
                _ => Err("it is now another kind of resource".into()),
            };
            let name = self.graph.names[*node as usize].as_deref().unwrap_or_default();
            restored.err().map(|error| format!("the state of `{name}` no longer fits it: {error}"))
        });
        misfits.collect()
    }

    fn restore_tasks(&mut self, paused: &[PausedTask]) -> Vec<String> {
        for (key, _) in &self.tasks {
            self.histories.as_mut().expect("a snapshot needs histories").of(key as u32).clear();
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
            let own = self.histories().of(*key as u32);
            own.go_on_from(history.clone());
            own.loops = loops;
            self.timers.set(*key as u32, wake.unwrap_or(Duration::MAX));
            let task = TaskState {
                body: Some(body),
                group: *group,
                leads: *leads,
                stream: *stream,
                condition,
                ticket: 0,
                returned: returned.as_deref().map(AnyValue::clone_any),
            };
            self.set_serial(*key, *serial);
            tasks.push((*key, task));
        }
        self.tasks = tasks.into_iter().collect();
        misfits
    }

    fn predict_all(&mut self, from: Duration) {
        let waiting = self.tasks.iter().filter(|(_, task)| task.condition.is_some());
        for task in waiting.map(|(key, _)| key as u32).collect::<Vec<_>>() {
            self.predict(task, from);
        }
    }

    /// Puts a restored span in results that begin after it did. Parents must come first.
    pub(crate) fn reopen_span(&mut self, key: usize, values: SpanValues) {
        let Group { parent, root, span: Some(span), activity: Some(activity), .. } =
            self.groups[key]
        else {
            return;
        };
        let directive = match (parent, root) {
            (None, Root::Directive(entry)) => self.schedule.entries[entry as usize].id_in_plan(),
            _ => None,
        };
        self.recording.note(Record::Started(Started {
            span,
            parent: parent.and_then(|parent| self.groups[parent as usize].span),
            directive,
            directive_type: activity.directive_type,
            start: activity.start,
            arguments: values.arguments.clone_any(),
        }));
        if let Some(attributes) = &values.attributes {
            self.recording.note(Record::Returned { span, attributes: attributes.clone_any() });
        }
        self.histories().spans.insert(key as u32, values);
    }

    /// Stops keeping histories, once a resumed run that will not be saved has been rebuilt.
    pub(crate) fn drop_histories(&mut self) {
        self.histories = None;
    }
}
