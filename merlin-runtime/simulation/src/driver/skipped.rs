//! Which directives have not run, and why.

use merlin_core::time::Duration;
use merlin_engine::stream::date;
use merlin_engine::{EntryId, Start};
use rustc_hash::FxHashSet;

use super::Driver;
use crate::results::{SkipReason, Skipped};
use crate::state::State;

impl Driver {
    /// The directives that have not started, now that the run has ended. The time that this takes
    /// grows with their number, and not with the length of the plan.
    pub(crate) fn skipped(&self) -> Vec<Skipped> {
        let unstarted = self.engine.schedule.unstarted().map(|entry| (entry, self.reason(entry)));
        let waiting = self.engine.running_directives().flat_map(|anchor| self.waiting_for(anchor));
        self.with_dependants(unstarted.chain(waiting).collect())
    }

    /// The directives that are known not to run before anything has.
    pub(crate) fn skipped_beforehand(&self) -> Vec<Skipped> {
        let unstarted = self.engine.schedule.unstarted().map(|entry| (entry, self.reason(entry)));
        let never = unstarted.filter(|(_, reason)| !matches!(reason, SkipReason::NotReached(_)));
        self.with_dependants(never.collect())
    }

    fn reason(&self, entry: EntryId) -> SkipReason {
        let (schedule, header) = (&self.engine.schedule, &self.header);
        match (schedule[entry].start, schedule.time_of(schedule[entry].start)) {
            (_, Some(time)) if time > header.horizon => {
                SkipReason::AfterWindow(date(header.epoch, time))
            }
            (_, Some(time)) => SkipReason::NotReached(date(header.epoch, time)),
            (Start::At(time), _) if time < Duration::ZERO => SkipReason::BeforeWindow,
            _ => SkipReason::Disabled,
        }
    }

    fn waiting_for(&self, anchor: EntryId) -> impl Iterator<Item = (EntryId, SkipReason)> {
        let schedule = &self.engine.schedule;
        let reason = SkipReason::AnchorUnfinished(schedule[anchor].id);
        schedule.dependants(anchor).iter().map(move |entry| (*entry, reason))
    }

    /// Those of earlier plans are left out, since their ids mean nothing in this one.
    fn with_dependants(&self, mut pending: Vec<(EntryId, SkipReason)>) -> Vec<Skipped> {
        let (schedule, mut skipped) = (&self.engine.schedule, Vec::new());
        let handed_on: FxHashSet<_> = self.saved.iter().flat_map(State::own_pending_ids).collect();
        while let Some((entry, reason)) = pending.pop() {
            let id = schedule[entry].id;
            if reason == SkipReason::BeforeWindow {
                // Had it ended in a run of the whole plan, its dependants would have fixed times.
                pending.extend(self.waiting_for(entry));
            } else {
                let dependants = schedule.dependants(entry).iter();
                pending.extend(dependants.map(|other| (*other, SkipReason::AnchorSkipped(id))));
            }
            if !schedule[entry].carried {
                skipped.push(Skipped {
                    directive: id,
                    reason,
                    is_handed_on: handed_on.contains(&id),
                });
            }
        }
        skipped.sort_by_key(|each| each.directive);
        skipped
    }
}
