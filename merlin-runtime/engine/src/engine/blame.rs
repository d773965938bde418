//! Turns whatever stopped a run into a fault that says who was at work.

use std::panic::{self, Location};

use merlin_core::activity::Failure;
use merlin_core::protocol::{ForeignFuture, explained, is_framework_file, last_known_line};

use super::Engine;
use super::groups::Root;
use crate::fault::{Culprit, Fault, FaultKind, SourceLocation};
use crate::ids::{GroupId, NodeIndex};
use crate::panics::Panic;

/// How many of the tasks behind a conflict, a livelock or a deadlock a fault names.
pub(super) const MOST_NAMED: usize = 8;

/// A branch's first effect on a cell in this round.
pub(super) struct Writer {
    pub(super) cell: NodeIndex,
    pub(super) group: GroupId,
    pub(super) source: &'static Location<'static>,
}

/// What is known where a run goes wrong. It unwinds to the engine, which knows the rest.
pub(super) struct Halt {
    kind: FaultKind,
    message: String,
    source: Option<SourceLocation>,
    cell: Option<NodeIndex>,
    group: Option<GroupId>,
    /// The groups of the tasks in a deadlock, each with the line at which it waits.
    waiting: Vec<(GroupId, Option<SourceLocation>)>,
}

impl Halt {
    fn new(kind: FaultKind, message: String) -> Self {
        Self { kind, message, source: None, cell: None, group: None, waiting: Vec::new() }
    }

    #[cold]
    pub(super) fn failure(failure: &Failure) -> Self {
        let source = last_known_line().filter(|_| failure.is::<ForeignFuture>()).map(Into::into);
        Self { source, ..Self::new(FaultKind::Error, explained(&**failure)) }
    }

    #[cold]
    pub(super) fn effect(cell: NodeIndex, failure: &Failure) -> Self {
        Self { cell: Some(cell), ..Self::new(FaultKind::Effect, explained(&**failure)) }
    }

    #[cold]
    pub(super) fn duration(group: GroupId, message: String) -> Self {
        Self { group: Some(group), ..Self::new(FaultKind::Duration, message) }
    }

    #[cold]
    pub(super) fn not_finite(message: impl ToString) -> Self {
        Self::new(FaultKind::NotFinite, message.to_string())
    }

    #[cold]
    pub(super) fn livelock() -> Self {
        Self::new(
            FaultKind::Livelock,
            "tasks keep waking each other without letting time pass".into(),
        )
    }

    #[cold]
    pub(super) fn deadlock(
        pool: NodeIndex,
        message: String,
        waiting: Vec<(GroupId, Option<SourceLocation>)>,
    ) -> Self {
        Self { cell: Some(pool), waiting, ..Self::new(FaultKind::Deadlock, message) }
    }

    /// Halts because a cell has refused the effect of this line.
    #[cold]
    pub(super) fn refused(cell: NodeIndex, failure: Failure, source: &Location<'_>) -> ! {
        Self { source: Some(source.into()), ..Self::effect(cell, &failure) }.raise()
    }

    #[cold]
    pub(super) fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}

impl From<Panic> for Halt {
    fn from(panic: Panic) -> Self {
        let message = panic.message();
        match panic.payload.downcast::<Self>() {
            Ok(halt) => *halt,
            Err(_) => Self { source: panic.source, ..Self::new(FaultKind::Panic, message) },
        }
    }
}

impl Engine {
    pub(super) fn fault(&mut self, halt: Halt) -> Box<Fault> {
        let Halt { kind, message, mut source, cell, group, waiting } = halt;
        let running = self.running.take().map(|task| self.tasks[task].group);
        // A line of the framework tells the author of a model nothing.
        let is_ours = source.as_ref().is_some_and(|source| is_framework_file(&source.file));
        if kind == FaultKind::Panic && is_ours && running.is_some() {
            source = last_known_line().map(Into::into);
        }
        let mut groups: Vec<_> =
            group.or(running).map(|group| (group, source.clone())).into_iter().collect();
        groups.extend(waiting);
        if groups.is_empty() {
            let writers = self.writers.iter().filter(|writer| Some(writer.cell) == cell);
            groups.extend(writers.map(|writer| (writer.group, Some(writer.source.into()))));
        }
        if kind == FaultKind::Livelock {
            self.recording.abridge(self.graph.now);
            groups.extend(
                self.busiest()
                    .into_iter()
                    .filter(|group| Some(*group) != running)
                    .map(|group| (group, None)),
            );
        }
        let sampled = self
            .recording
            .sampling
            .take()
            .map(|resource| &self.catalog().resources[resource.index()].name);
        let date = crate::stream::date(self.settings.start, self.graph.now);
        Box::new(Fault {
            kind,
            message,
            time: self.graph.now,
            date,
            mission_time: self.catalog().clock.as_ref().map(|clock| clock.format(date)),
            resource: cell.and_then(|cell| self.graph.names[cell].as_ref()).or(sampled).cloned(),
            culprits: groups
                .into_iter()
                .map(|(group, source)| self.culprit(group, source))
                .collect(),
            source,
        })
    }

    /// The groups of the tasks that last took part in the instant: those about to run again, and
    /// those whose conditions were asked a moment ago.
    fn busiest(&self) -> Vec<GroupId> {
        let recent = self.serial.saturating_sub(1000).max(1);
        let waiting =
            self.tasks.iter().filter(|(_, task)| task.ticket >= recent).map(|(_, task)| task);
        let due = self.round.iter().chain(&self.due).filter_map(|&task| self.tasks.get(task));
        let mut groups: Vec<_> = due.chain(waiting).map(|task| task.group).collect();
        groups.sort_unstable();
        groups.dedup();
        groups.truncate(MOST_NAMED - 1);
        groups
    }

    pub(super) fn culprit(&self, group: GroupId, source: Option<SourceLocation>) -> Culprit {
        let lineage = std::iter::successors(Some(group), |&group| self.groups[group].parent);
        let activities = lineage.filter_map(|group| self.groups[group].activity);
        let names = activities.map(|activity| {
            self.catalog().activities[activity.directive_type as usize].name.clone()
        });
        let mut activities: Vec<_> = names.collect();
        activities.reverse();
        let (directive, daemon) = match self.groups[group].root {
            Root::Directive(entry) => (self.schedule[entry].id_in_plan(), None),
            Root::Daemon(daemon) => (None, Some(self.daemons[daemon].name.clone())),
        };
        Culprit { directive, daemon, activities, source }
    }
}
