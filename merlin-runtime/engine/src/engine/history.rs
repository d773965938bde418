//! What each task has done and seen since it began, from which it can be rebuilt.
//!
//! Futures cannot be copied or saved. But a task is a function of what it reads, so running it again
//! on the same answers brings it to the same place.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use merlin_core::protocol::{Child, NodeId, TaskIdentity, TaskStatus};
use merlin_core::value::{AnyValue, Encoder};
use rustc_hash::FxHashMap;

use super::Engine;
use super::graph::Body;
use crate::ids::{GroupId, NodeIndex, Table, TaskId, TopicIndex};

/// Gives the checksum of the one value that its argument writes.
pub type Checksum = fn(&dyn Fn(&mut dyn Encoder)) -> u32;

/// The sorts of [`Act`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// The history begins as that of a daemon.
    Daemon,
    /// The history begins as that of an activity, whose arguments are the answer.
    Activity,
    /// From here on it is that of the anonymous child that was just started.
    Child,
    /// The task asks the time.
    Now,
    /// It reads a node.
    Read,
    /// It draws a random number.
    Random,
    /// It asks who it is.
    Identity,
    /// It takes a child's result, or learns how a wait or a strand has ended.
    Returned,
    /// It begins a pass of a loop.
    Pass,
    /// It has an effect on a cell.
    Emit,
    /// It spawns a child.
    Spawn,
    /// It calls a child.
    Call,
    /// It lets time pass.
    Delay,
    /// It waits for a condition.
    Wait,
}

/// One thing that a task did, in enough detail to notice when its code would do another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Act {
    /// What sort of thing.
    pub verb: Verb,
    /// The name of the resource, activity type or daemon.
    pub subject: Option<Rc<str>>,
    /// A delay's microseconds, or the checksum of an effect or of a child's arguments.
    pub detail: i64,
}

impl From<Verb> for Act {
    fn from(verb: Verb) -> Self {
        Self { verb, subject: None, detail: 0 }
    }
}

impl fmt::Display for Act {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = |unnamed: &str| {
            self.subject.as_ref().map_or(unnamed.into(), |name| format!("`{name}`"))
        };
        formatter.write_str(&match self.verb {
            Verb::Daemon | Verb::Activity | Verb::Child => {
                format!("begins as {}", subject("a task"))
            }
            Verb::Now => "asks the time".into(),
            Verb::Read => format!("reads {}", subject("a derived value")),
            Verb::Random => "draws a random number".into(),
            Verb::Identity => "asks who it is".into(),
            Verb::Returned => "takes a child's result".into(),
            Verb::Pass => "begins a pass of a loop".into(),
            Verb::Emit => format!("has an effect on {}", subject("a topic")),
            Verb::Spawn => format!("spawns {}", subject("a task")),
            Verb::Call => format!("calls {}", subject("a task")),
            Verb::Delay => {
                format!("delays for {}", merlin_core::time::Duration::from_micros(self.detail))
            }
            Verb::Wait => "waits for a condition".into(),
        })
    }
}

/// One entry of a [`History`].
pub struct Link {
    /// What came before.
    pub earlier: History,
    /// What the task did.
    pub act: Act,
    /// What it was told.
    pub answer: Option<Box<dyn AnyValue>>,
}

/// A list, latest first, whose tail a parent shares with its children and with checkpoints.
#[derive(Clone, Default)]
pub struct History(pub Option<Rc<Link>>);

thread_local! {
    static LIVE_LINKS: Cell<usize> = const { Cell::new(0) };
}

impl History {
    /// Adds the latest act.
    pub fn push(&mut self, act: Act, answer: Option<Box<dyn AnyValue>>) {
        LIVE_LINKS.set(LIVE_LINKS.get() + 1);
        self.0 = Some(Rc::new(Link { earlier: Self(self.0.take()), act, answer }));
    }

    /// Its links, latest first.
    pub fn links(&self) -> impl Iterator<Item = &Rc<Link>> {
        std::iter::successors(self.0.as_ref(), |link| link.earlier.0.as_ref())
    }

    /// Roughly how much memory all histories on this thread take.
    pub fn bytes_in_use() -> usize {
        LIVE_LINKS.get() * 2 * size_of::<Link>()
    }
}

/// A long list must not be freed by recursion.
impl Drop for History {
    #[inline]
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Rc::into_inner) {
            LIVE_LINKS.set(LIVE_LINKS.get() - 1);
            self.0 = link.earlier.0.take();
        }
    }
}

#[derive(Default)]
pub(super) struct TaskHistory {
    linked: History,
    /// What has happened since. Most tasks end before anyone shares their history, and never pay
    /// for links.
    recent: Vec<(Act, Option<Box<dyn AnyValue>>)>,
    /// The history before each loop that the task is in.
    pub(super) loops: Vec<History>,
}

impl TaskHistory {
    #[inline]
    pub(super) fn push(&mut self, act: Act, answer: Option<Box<dyn AnyValue>>) {
        self.recent.push((act, answer));
    }

    pub(super) fn share(&mut self) -> History {
        self.recent.drain(..).for_each(|(act, answer)| self.linked.push(act, answer));
        self.linked.clone()
    }

    /// Replaces all that has happened.
    pub(super) fn go_on_from(&mut self, history: History) {
        self.recent.clear();
        self.linked = history;
    }

    pub(super) fn clear(&mut self) {
        self.go_on_from(History::default());
        self.loops.clear();
    }
}

/// What a span that is still open has put in the results so far.
pub struct SpanValues {
    /// The activity itself.
    pub arguments: Box<dyn AnyValue>,
    /// What its body returned, if it has.
    pub attributes: Option<Box<dyn AnyValue>>,
}

/// Present only while a save or a checkpoint is wanted.
pub(super) struct Histories {
    /// There is one if they are for a file, which other code may resume.
    checksum: Option<Checksum>,
    tasks: Table<TaskId, TaskHistory>,
    /// These are kept only for a file.
    pub(super) spans: FxHashMap<GroupId, SpanValues>,
    node_names: Table<NodeIndex, Option<Rc<str>>>,
    pub(super) type_names: Vec<Rc<str>>,
}

impl Histories {
    pub(super) fn of(&mut self, task: TaskId) -> &mut TaskHistory {
        self.tasks.grow_to(task)
    }

    pub(super) fn is_for_file(&self) -> bool {
        self.checksum.is_some()
    }

    pub(super) fn read(&self, node: NodeIndex) -> Act {
        Act { subject: self.node_names.get(node).cloned().flatten(), ..Verb::Read.into() }
    }

    fn checksum(&self, write: impl Fn(&mut dyn Encoder)) -> i64 {
        self.checksum.map_or(0, |checksum| checksum(&write).into())
    }

    pub(super) fn start(&mut self, verb: Verb, child: &Child) -> Act {
        match child {
            Child::Task(_) => verb.into(),
            Child::Activity { directive_type, arguments } => Act {
                verb,
                subject: Some(self.type_names[*directive_type].clone()),
                detail: self.checksum(|out| arguments.encode_any(out)),
            },
        }
    }

    /// How a step ended, unless the task did.
    pub(super) fn pause(&mut self, status: &TaskStatus) -> Option<Act> {
        match status {
            TaskStatus::Delayed(delay) => {
                Some(Act { detail: delay.as_micros(), ..Verb::Delay.into() })
            }
            TaskStatus::Calling(child) => Some(self.start(Verb::Call, child)),
            TaskStatus::Awaiting(_) => Some(Verb::Wait.into()),
            TaskStatus::Completed(_) | TaskStatus::Failed(_) => None,
        }
    }
}

pub(super) fn identity_value(identity: TaskIdentity) -> (Option<i64>, u64) {
    (identity.directive, identity.path)
}

impl Engine {
    /// Keeps histories from now on. It must come before the first task starts or is restored.
    ///
    /// With a checksum, they hold enough to notice that another program's task acts differently.
    pub fn keep_histories(&mut self, checksum: Option<Checksum>) {
        let catalog = self.catalog();
        let node_names = match checksum {
            Some(_) => {
                self.graph.names.values().map(|name| name.as_deref().map(Rc::from)).collect()
            }
            None => Table::default(),
        };
        let type_names =
            catalog.activities.iter().map(|activity| activity.name.as_str().into()).collect();
        let (tasks, spans) = Default::default();
        self.histories =
            Some(Box::new(Histories { checksum, tasks, spans, node_names, type_names }));
    }

    pub(super) fn histories(&mut self) -> &mut Histories {
        self.histories.as_mut().expect("histories are being kept")
    }

    /// The act of a question. One without a subject counts as the result of the call before it.
    pub(super) fn asking(&mut self, subject: Option<NodeId>) -> Act {
        match subject.map(|node| self.graph.index_of(node)) {
            Some(node) => self.histories().read(node),
            None => Verb::Returned.into(),
        }
    }

    /// The act of an emit. One that reaches no cell, such as a line of the log, changes no state, so
    /// code may add or drop it and it is none.
    pub(super) fn emitting(&mut self, topic: TopicIndex, event: &dyn Any) -> Option<Act> {
        let histories = self.histories.as_mut().filter(|histories| histories.is_for_file())?;
        let cell = *self.topics[topic].cells.first()?;
        let Body::Cell(slot) = &self.graph.nodes[cell].body else { return None };
        let detail = histories.checksum(|out| slot.algebra().describe(event, out));
        Some(Act { verb: Verb::Emit, subject: histories.node_names[cell].clone(), detail })
    }
}
