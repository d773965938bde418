//! Knows when an activity or a call has ended: when its body and all its descendants have.

use merlin_core::activity::DeclaredDuration;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::strands::Member;
use crate::ids::{DaemonId, EntryId, GroupId, TaskId};
use crate::stream::{Record, SpanKey};

/// The tasks under one activity, call or daemon. Only their number is kept, so that each is freed
/// as soon as it ends.
#[derive(Clone, Copy)]
pub struct Group {
    /// Its tasks and child groups that have not ended, and its children that have not yet begun.
    pub open: u32,
    /// The group whose task started it.
    pub parent: Option<GroupId>,
    /// The task that waits for it.
    pub caller: Option<TaskId>,
    /// What it descends from.
    pub root: Root,
    /// Its own span, or else the nearest enclosing one.
    pub span: Option<SpanKey>,
    /// The activity, unless it is a daemon or an anonymous call.
    pub activity: Option<RunningActivity>,
    /// What interruptions have to do with it.
    pub marks: Marks,
}

/// What interruptions have to do with a group. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    /// Whether it is that of a strand, or lies within one.
    pub is_watched: bool,
    /// Whether work within it was interrupted, so that it may end earlier than it declares.
    pub is_cut_short: bool,
    /// Whether it is being ended itself, which takes one round.
    pub is_interrupted: bool,
}

impl Group {
    /// One with a single member, and no parent.
    #[inline]
    pub(super) fn of_root(root: Root) -> Self {
        let marks = Marks::default();
        Self { open: 1, parent: None, caller: None, root, span: None, activity: None, marks }
    }

    /// One with a single member, within this one, whose key is `parent`.
    #[inline]
    pub(super) fn child(&self, parent: GroupId, caller: Option<TaskId>) -> Self {
        let marks = Marks { is_watched: self.marks.is_watched, ..Marks::default() };
        Self { parent: Some(parent), caller, span: self.span, marks, ..Self::of_root(self.root) }
    }
}

/// What a task descends from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// A directive.
    Directive(EntryId),
    /// A daemon.
    Daemon(DaemonId),
}

/// An activity that is running.
#[derive(Clone, Copy)]
pub struct RunningActivity {
    /// The place of its type among the model's.
    pub directive_type: u32,
    /// When it started.
    pub start: Duration,
    /// How long it says that it lasts.
    pub declared: DeclaredDuration,
}

impl Engine {
    /// The directives that have started and not ended.
    pub fn running_directives(&self) -> impl Iterator<Item = EntryId> {
        self.groups.iter().filter_map(|(_, group)| match group.root {
            Root::Directive(entry) if group.parent.is_none() && group.open > 0 => Some(entry),
            _ => None,
        })
    }

    /// Takes what the body of a group returned.
    pub(super) fn take_output(&mut self, group: GroupId, output: Box<dyn AnyValue>) {
        let Group { caller, span, activity, .. } = self.groups[group];
        let caller = match self.strands.caller_of(&self.groups[group]) {
            Some(strand) => Some(&mut strand.returned),
            None => caller.map(|caller| &mut self.tasks[caller].returned),
        };
        match (span.filter(|_| activity.is_some()), caller) {
            (Some(span), caller) => {
                if let Some(caller) = caller {
                    *caller = Some(output.clone_any());
                }
                if self.histories.is_some() {
                    self.log_attributes(group, &*output);
                }
                self.recording.weigh(&*output, "the computed attributes");
                self.recording.event(self.graph.now, Record::Returned { span, attributes: output });
            }
            (None, Some(caller)) => *caller = Some(output),
            (None, None) => {}
        }
    }

    #[inline(never)]
    pub(super) fn free_retired(&mut self) {
        for group in self.retired.drain(..) {
            self.groups.remove(group);
        }
    }

    /// Counts off one member of a group, and ends each group that this leaves empty.
    pub(super) fn leave(&mut self, group: GroupId) {
        let now = self.graph.now;
        let mut next = Some(group);
        while let Some(index) = next {
            let group = &mut self.groups[index];
            group.open -= 1;
            if group.open > 0 {
                return;
            }
            let group = *group;
            if let (Some(span), Some(activity)) = (group.span, group.activity) {
                self.meet_deadline(index, activity, group.marks);
                let is_interrupted = group.marks.is_interrupted;
                self.recording.note(|| Record::Ended { span, time: now, is_interrupted });
            }
            match self.strands.caller_of(&group).map(|strand| strand.group) {
                Some(strand) => self.strands.note_ended_call(strand),
                None => self.due.extend(group.caller),
            }
            if let Some(parent) = group.parent.filter(|_| group.marks.is_watched) {
                self.strands.unlist(parent, Member::Group(index));
            }
            if let (None, Root::Directive(entry)) = (group.parent, group.root) {
                self.schedule.ended(entry, now);
            }
            self.retired.push(index);
            next = group.parent;
        }
    }
}
