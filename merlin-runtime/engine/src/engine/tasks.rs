//! Starts tasks and steps them.

use merlin_core::protocol::{BoxTask, Child, Condition, TaskStatus};
use merlin_core::random::generator::{mix, mix_name};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::blame::Halt;
use super::groups::{Group, Root, RunningActivity};
use super::history::History;
use super::strands::Member;
use crate::ids::{DaemonId, GroupId, TaskId};
use crate::panics;
use crate::stream::{Record, Started};

/// What starting an activity counts for against an instant's budget, in steps. It takes memory too.
const WORK_PER_ACTIVITY: u64 = 10;

pub(super) struct TaskState {
    /// Empty while it runs.
    pub(super) body: Option<BoxTask>,
    pub(super) group: GroupId,
    /// Whether what it returns is its group's result.
    pub(super) leads: bool,
    pub(super) stream: Stream,
    /// The last that it waited for. Freeing it only as the next is made keeps the allocator quick.
    pub(super) condition: Option<Box<dyn Condition>>,
    /// The last evaluation of its condition; zero if it waits for none.
    pub(super) ticket: u64,
    /// What the child that it called has returned.
    pub(super) returned: Option<Box<dyn AnyValue>>,
}

/// Where a task stands in the tree of spawns, which seeds its random numbers.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// A hash of the task's root and of the spawns that led from there.
    pub path: u64,
    /// How many children the task has started.
    pub children: u64,
    /// How many random numbers the task has drawn.
    pub draws: u64,
}

impl Stream {
    fn new(path: u64) -> Self {
        Self { path, children: 0, draws: 0 }
    }

    pub(super) fn next_child(&mut self) -> u64 {
        self.children += 1;
        mix(self.path, self.children)
    }

    pub(super) fn draw(&mut self, seed: u64) -> u64 {
        self.draws += 1;
        mix(mix(!self.path, seed), self.draws)
    }
}

/// A child that runs once its parent has finished its step.
pub(super) struct Spawned {
    pub(super) child: Child,
    pub(super) parent: GroupId,
    pub(super) caller: Option<TaskId>,
    pub(super) path: u64,
    /// The branch in which it was spawned.
    pub(super) depth: u32,
    /// The run of events that it follows.
    pub(super) after: u32,
    /// Its parent's so far, if histories are kept and it is anonymous.
    history: History,
}

impl Engine {
    pub(super) fn begin_daemon(&mut self, id: DaemonId) -> TaskId {
        let daemon = &self.daemons[id];
        let path = mix_name(u64::MAX, &daemon.name);
        let body = (daemon.factory)(&self.model);
        let group = self.groups.insert(Group::of_root(Root::Daemon(id)));
        let task = self.add_task(Some(body), group, true, path);
        if self.histories.is_some() {
            self.log_daemon(task, id);
        }
        task
    }

    pub(super) fn begin_directive(&mut self) -> TaskId {
        let index = self.schedule.begin_next();
        let entry = &mut self.schedule[index];
        // Without histories there is no save and no going back, so nothing needs them again.
        let arguments = match self.histories {
            Some(_) => entry.arguments.clone_any(),
            None => std::mem::replace(&mut entry.arguments, Box::new(())),
        };
        let directive_type = entry.directive_type;
        let group = Group::of_root(Root::Directive(index));
        let path = mix(entry.generation.into(), entry.id.cast_unsigned());
        self.begin_activity(directive_type, arguments, group, path)
    }

    pub(super) fn begin_child(&mut self, spawned: Spawned) -> TaskId {
        let Spawned { child, parent, caller, path, history, .. } = spawned;
        let group = self.groups[parent].child(parent, caller);
        let body = match child {
            Child::Activity { directive_type, arguments } => {
                return self.begin_activity(directive_type as u32, arguments, group, path);
            }
            Child::Task(body) => body,
        };
        let group = if caller.is_some() { self.groups.insert(group) } else { parent };
        let task = self.add_task(Some(body), group, caller.is_some(), path);
        if self.histories.is_some() {
            self.log_anonymous(task, history);
        }
        task
    }

    fn begin_activity(
        &mut self,
        directive_type: u32,
        arguments: Box<dyn AnyValue>,
        group: Group,
        path: u64,
    ) -> TaskId {
        self.work += WORK_PER_ACTIVITY;
        let now = self.graph.now;
        let (parent, span) = (group.span, self.recording.next_span());
        let directive = match (group.parent, group.root) {
            (None, Root::Directive(entry)) => self.schedule[entry].id_in_plan(),
            _ => None,
        };
        let activity = RunningActivity { directive_type, start: now, declared: Default::default() };
        let group =
            self.groups.insert(Group { span: Some(span), activity: Some(activity), ..group });

        // From here on, a panic in the model's code is this activity's fault.
        let task = self.add_task(None, group, true, path);
        self.running = Some(task);
        let kind = &self.model_type.directive_types()[directive_type as usize];
        let activity =
            RunningActivity { declared: kind.declared_duration(&*arguments), ..activity };
        self.groups[group].activity = Some(activity);
        self.tasks[task].body = Some(kind.task(&self.model, &*arguments));
        self.set_deadline(group, activity, now);
        self.recording.weigh(&*arguments, "the arguments");
        if self.histories.is_some() {
            self.log_activity(task, directive_type, &*arguments);
        }
        let started = Started { span, parent, directive, directive_type, start: now, arguments };
        self.recording.event(now, Record::Started(started));
        task
    }

    fn add_task(
        &mut self,
        body: Option<BoxTask>,
        group: GroupId,
        leads: bool,
        path: u64,
    ) -> TaskId {
        let task = self.tasks.insert(TaskState {
            body,
            group,
            leads,
            stream: Stream::new(path),
            condition: None,
            ticket: 0,
            returned: None,
        });
        self.serial += 1;
        *self.serials.grow_to(task) = self.serial;
        if self.groups[group].marks.is_watched {
            self.enlist(group, Some(task));
        }
        task
    }

    pub(super) fn spawn_child(
        &mut self,
        task: TaskId,
        parent: GroupId,
        child: Child,
        caller: Option<TaskId>,
    ) {
        let path = self.tasks[task].stream.next_child();
        self.groups[parent].open += 1;
        let (depth, after) = (self.branches.depth(), self.recording.fork());
        let history = match (&mut self.histories, &child) {
            (Some(histories), Child::Task(_)) => histories.of(task).share(),
            _ => History::default(),
        };
        self.spawned.push(Spawned { child, parent, caller, path, depth, after, history });
    }

    /// Gives the later instant at which its delay ends, or else [`Duration::MAX`].
    #[inline(always)]
    pub(super) fn step(&mut self, task: TaskId) -> Duration {
        self.running = Some(task);
        self.work += 1;
        if self.work > self.work_limit {
            Halt::livelock().raise();
        }
        let state = &mut self.tasks[task];
        state.ticket = 0;
        let mut body = state.body.take().expect("a task runs once in a round");
        let status = match self.histories {
            None => body.as_mut().step(self),
            Some(_) => self.step_logged(task, &mut body),
        };
        self.tasks[task].body.get_or_insert(body);
        let wake = match status {
            TaskStatus::Delayed(delay) if delay > Duration::ZERO => {
                // It holds nothing, but dropping it would cost a call.
                std::mem::forget(status);
                self.graph.now.saturating_add(delay)
            }
            status => {
                self.paused(task, status);
                Duration::MAX
            }
        };
        self.running = None;
        wake
    }

    #[inline(never)]
    fn paused(&mut self, task: TaskId, status: TaskStatus) {
        match status {
            TaskStatus::Delayed(Duration::ZERO) => self.due.push(task),
            TaskStatus::Delayed(delay) => {
                Halt::failure(&format!("cannot wait for a negative time ({delay})").into()).raise()
            }
            TaskStatus::Awaiting(condition) => self.await_condition(task, condition),
            TaskStatus::Calling(child) => {
                self.spawn_child(task, self.tasks[task].group, child, Some(task))
            }
            TaskStatus::Completed(output) => self.complete(task, output),
            TaskStatus::Failed(failure) => Halt::failure(&failure).raise(),
        }
    }

    fn complete(&mut self, task: TaskId, output: Box<dyn AnyValue>) {
        let TaskState { group, leads, .. } = self.tasks[task];
        if leads {
            self.take_output(group, output);
        }
        if self.groups[group].marks.is_watched {
            self.strands.unlist(group, Member::Task(task));
        }
        self.leave(group);
        self.running = None;
        self.tasks.remove(task);
    }

    pub(super) fn discard_tasks(&mut self) {
        self.tasks.drain().for_each(discard);
    }
}

/// Drops an unfinished task. A guard that reads as it is dropped finds no simulation and panics,
/// which must not cost the results.
pub(super) fn discard(task: impl Sized) {
    _ = panics::catch(|| drop(task));
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.discard_tasks();
    }
}
