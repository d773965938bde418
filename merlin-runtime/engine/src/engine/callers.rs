//! Finds the tasks that hold units of pools while they wait for a task through calls.

use merlin_core::protocol::Claim;

use super::Engine;
use super::contention::{GroupIdentity, Holder, NearestHolder, Units};
use super::groups::Group;
use crate::ids::{GroupId, TaskId};

impl Engine {
    pub(super) fn claims(&self, task: TaskId, list: &mut dyn FnMut(&Claim)) {
        if !self.can_be_interrupted(task) {
            self.tasks[task].body.as_ref().expect("the task is not running").claims(list);
        }
    }

    /// The task itself and those who wait for it through calls, as far as they hold anything.
    pub(super) fn holders_behind(&mut self, task: TaskId) -> Vec<Holder> {
        let mut holders = Vec::from_iter(self.as_holder(task));
        let mut next = Some(self.tasks[task].group);
        while let Some(group) = next.and_then(|group| self.nearest_with_holding_caller(group)) {
            let Group { caller, parent, .. } = self.groups[group];
            holders.extend(caller.and_then(|caller| self.as_holder(caller)));
            next = parent;
        }
        holders
    }

    fn as_holder(&self, task: TaskId) -> Option<Holder> {
        let mut held = Vec::new();
        self.claims(task, &mut |claim| {
            if claim.is_granted {
                held.push(self.units_of(claim));
            }
        });
        if held.is_empty() { None } else { Some(Holder { task, held }) }
    }

    pub(super) fn units_of(&self, claim: &Claim) -> Units {
        Units { pool: self.graph.index_of(claim.pool), count: claim.units }
    }

    fn nearest_with_holding_caller(&mut self, start: GroupId) -> Option<GroupId> {
        let (mut climbed, mut group) = (Vec::new(), start);
        let found = loop {
            let known = self.graph.contention.nearest_holders.get(&group);
            if let Some(known) = known.filter(|known| known.asked_for == self.identify(group)) {
                break known.group;
            }
            let Group { caller, parent, .. } = self.groups[group];
            let Some(parent) = parent else { break None };
            climbed.push(group);
            if caller.is_some_and(|caller| self.as_holder(caller).is_some()) {
                break Some(group);
            }
            group = parent;
        };
        for group in climbed {
            let nearest = NearestHolder { asked_for: self.identify(group), group: found };
            self.graph.contention.nearest_holders.insert(group, nearest);
        }
        found
    }

    fn identify(&self, group: GroupId) -> GroupIdentity {
        let group = &self.groups[group];
        match group.caller {
            Some(caller) => GroupIdentity::Call {
                caller_serial: self.serials[caller],
                child: self.tasks[caller].stream.children,
            },
            None => GroupIdentity::Uncalled(group.span),
        }
    }
}
