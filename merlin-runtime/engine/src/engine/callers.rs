//! Finds the tasks that hold units of pools while they wait for a task through calls.

use merlin_core::protocol::{Claim, Strand};

use super::Engine;
use super::contention::{GroupIdentity, Holder, NearestHolder, Party, Units};
use crate::ids::{GroupId, TaskId};

impl Engine {
    pub(super) fn claims(&self, task: TaskId, list: &mut dyn FnMut(&Claim)) {
        if !self.can_be_interrupted(task) {
            self.tasks[task].body.as_ref().expect("the task is not running").claims(list);
        }
    }

    /// The party itself and those who wait for it through joins and calls, as far as they hold anything.
    pub(super) fn holders_behind(&mut self, party: Party) -> Vec<Holder> {
        let mut holders = Vec::from_iter(self.holders_within_task(party));
        let mut next = Some(self.tasks[party.task].group);
        while let Some(group) = next.and_then(|group| self.nearest_with_holding_caller(group)) {
            if let Some(caller) = self.calling_party(group) {
                holders.extend(self.holders_within_task(caller));
            }
            next = self.groups[group].parent;
        }
        holders
    }

    fn calling_party(&mut self, group: GroupId) -> Option<Party> {
        let group = &self.groups[group];
        let strand = self.strands.caller_of(group).map_or(Strand::MAIN, |open| open.strand);
        Some(Party { task: group.caller?, strand })
    }

    /// A strand, and those that it lies within.
    fn holders_within_task(&self, Party { task, strand }: Party) -> impl Iterator<Item = Holder> {
        let strands = std::iter::successors(Some(strand), |strand| strand.parent());
        strands.filter_map(move |strand| {
            let mut held = Vec::new();
            self.claims(task, &mut |claim| {
                if claim.is_granted && claim.strand == strand {
                    held.push(self.units_of(claim));
                }
            });
            (!held.is_empty()).then_some(Holder { party: Party { task, strand }, held })
        })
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
            let Some(parent) = self.groups[group].parent else { break None };
            climbed.push(group);
            let caller = self.calling_party(group);
            if caller.is_some_and(|caller| self.holders_within_task(caller).next().is_some()) {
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
