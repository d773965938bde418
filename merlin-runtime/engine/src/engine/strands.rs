//! The children that the strands of a task start, and their interruption.
//!
//! A strand that starts a child gets a group of its own, within that of its parent strand. It counts as
//! a member of that group until it ends. Only groups within such a group list their members.

use std::collections::BTreeSet;
use std::mem;

use merlin_core::protocol::{Child, Strand};
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::groups::{Group, Marks};
use crate::ids::{GroupId, TaskId};

/// A strand that has started children and has not ended.
pub struct OpenStrand {
    /// Its task.
    pub task: TaskId,
    /// Which of that task's it is.
    pub strand: Strand,
    /// The group of its children.
    pub group: GroupId,
    /// What the body of the child that it called has returned.
    pub returned: Option<Box<dyn AnyValue>>,
}

impl Clone for OpenStrand {
    fn clone(&self) -> Self {
        Self { returned: self.returned.as_deref().map(AnyValue::clone_any), ..*self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Member {
    Task(TaskId),
    Group(GroupId),
}

#[derive(Default)]
pub(super) struct Strands {
    /// By their groups.
    pub(super) open: FxHashMap<GroupId, OpenStrand>,
    groups: FxHashMap<(TaskId, Strand), GroupId>,
    members: FxHashMap<GroupId, BTreeSet<Member>>,
    /// The strands whose calls have ended in an earlier round.
    answered: FxHashSet<GroupId>,

    // What follows is empty between rounds.
    pub(super) has_news: bool,
    ended_calls: Vec<GroupId>,
    interrupted: Vec<GroupId>,
}

impl Strands {
    fn insert(&mut self, open: OpenStrand) {
        self.groups.insert((open.task, open.strand), open.group);
        self.open.insert(open.group, open);
    }

    /// Says whether the group was that of an open strand.
    fn remove(&mut self, group: GroupId) -> bool {
        self.answered.remove(&group);
        let open = self.open.remove(&group);
        open.inspect(|open| _ = self.groups.remove(&(open.task, open.strand))).is_some()
    }

    /// The strand that has called this group, if it was not a whole task that did.
    #[inline]
    pub(super) fn caller_of(&mut self, group: &Group) -> Option<&mut OpenStrand> {
        let parent = group.parent.filter(|_| group.marks.is_watched)?;
        self.open.get_mut(&parent).filter(|open| Some(open.task) == group.caller)
    }

    pub(super) fn note_ended_call(&mut self, strand: GroupId) {
        self.ended_calls.push(strand);
        self.has_news = true;
    }

    #[inline(never)]
    pub(super) fn unlist(&mut self, group: GroupId, member: Member) {
        if let Some(members) = self.members.get_mut(&group) {
            members.remove(&member);
            if members.is_empty() {
                self.members.remove(&group);
            }
        }
    }
}

impl Engine {
    /// Lists a member of a watched group, and that group in its own parent.
    #[inline(never)]
    pub(super) fn enlist(&mut self, group: GroupId, task: Option<TaskId>) {
        let members = &mut self.strands.members;
        task.inspect(|task| _ = members.entry(group).or_default().insert(Member::Task(*task)));
        let parent = self.groups[group].parent.filter(|it| self.groups[*it].marks.is_watched);
        parent
            .inspect(|parent| _ = members.entry(*parent).or_default().insert(Member::Group(group)));
    }

    pub(super) fn restore_strands(&mut self, open: &[OpenStrand]) {
        self.strands = Strands::default();
        open.iter().for_each(|open| self.strands.insert(open.clone()));
        let groups = self.groups.iter().map(|(key, _)| (key, None));
        let members = groups.chain(self.tasks.iter().map(|(key, task)| (task.group, Some(key))));
        let watched = members.filter(|(group, _)| self.groups[*group].marks.is_watched);
        for (group, task) in watched.collect::<Vec<_>>() {
            self.enlist(group, task);
        }
    }

    pub(super) fn spawn_in_strand(
        &mut self,
        task: TaskId,
        strand: Strand,
        child: Child,
        is_call: bool,
    ) {
        let group = self.group_of_strand(task, strand);
        self.spawn_child(task, group, child, is_call.then_some(task));
    }

    fn group_of_strand(&mut self, task: TaskId, strand: Strand) -> GroupId {
        let Some(outer) = strand.parent() else { return self.tasks[task].group };
        if let Some(&group) = self.strands.groups.get(&(task, strand)) {
            return group;
        }
        let parent = self.group_of_strand(task, outer);
        self.groups[parent].open += 1;
        let marks = Marks { is_watched: true, ..Marks::default() };
        let group = self.groups.insert(Group { marks, ..self.groups[parent].child(parent, None) });
        self.strands.insert(OpenStrand { task, strand, group, returned: None });
        self.enlist(group, None);
        group
    }

    pub(super) fn take_strand_result(&mut self, task: TaskId, strand: Strand) -> bool {
        let group = self.strands.groups[&(task, strand)];
        let has_returned = self.strands.answered.remove(&group);
        if has_returned {
            self.tasks[task].returned =
                self.strands.open.get_mut(&group).and_then(|it| it.returned.take());
        }
        has_returned
    }

    pub(super) fn close_strand(
        &mut self,
        task: TaskId,
        strand: Strand,
        is_interrupted: bool,
    ) -> bool {
        if is_interrupted {
            self.excuse_durations(self.tasks[task].group);
        }
        let Some(&group) = self.strands.groups.get(&(task, strand)) else { return false };
        if is_interrupted {
            // Its children may still have their turns in this round.
            self.strands.interrupted.push(group);
            self.strands.has_news = true;
        } else {
            self.strands.remove(group);
            self.leave(group);
        }
        true
    }

    fn excuse_durations(&mut self, group: GroupId) {
        let mut next = Some(group);
        while let Some(group) = next.filter(|group| !self.groups[*group].marks.is_cut_short) {
            self.groups[group].marks.is_cut_short = true;
            next = self.groups[group].parent;
        }
    }

    /// Whether a strand of another task may yet end this one.
    pub(super) fn can_be_interrupted(&self, task: TaskId) -> bool {
        let groups =
            std::iter::successors(Some(self.tasks[task].group), |it| self.groups[*it].parent);
        let mut watched = groups.take_while(|group| self.groups[*group].marks.is_watched);
        watched.any(|group| {
            self.strands.open.get(&group).is_some_and(|it| it.strand.is_interruptible())
        })
    }

    /// Acts on the interruptions and the ended calls of the round that is over.
    #[inline(never)]
    pub(super) fn settle_strands(&mut self) {
        self.strands.has_news = false;
        if !self.strands.interrupted.is_empty() {
            self.interrupt_groups();
        }
        for group in mem::take(&mut self.strands.ended_calls) {
            let Some(&OpenStrand { task, .. }) = self.strands.open.get(&group) else { continue };
            self.strands.answered.insert(group);
            self.wake_early(task);
        }
    }

    fn interrupt_groups(&mut self) {
        let mut pending = mem::take(&mut self.strands.interrupted);
        let (mut victims, mut released) = (BTreeSet::new(), Vec::new());
        while let Some(key) = pending.pop() {
            let group = &mut self.groups[key];
            if mem::replace(&mut group.marks.is_interrupted, true) {
                continue;
            }
            group.caller = None;
            released.extend(self.strands.remove(key).then_some(key));
            for member in self.strands.members.get(&key).into_iter().flatten() {
                match *member {
                    Member::Task(task) => _ = victims.insert(task),
                    Member::Group(group) => pending.push(group),
                }
            }
        }
        self.due.retain(|task| !victims.contains(task));
        for task in victims {
            let state = &mut self.tasks[task];
            state.body = state.body.take().map(|body| body.interrupted());
            (state.ticket, state.leads) = (0, false);
            self.timers.set(task, Duration::MAX);
            self.due.push(task);
        }
        released.into_iter().for_each(|group| self.leave(group));
    }
}
