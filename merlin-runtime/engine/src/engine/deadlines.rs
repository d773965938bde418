//! Holds activities to the durations that they declare.

use merlin_core::activity::DeclaredDuration;
use merlin_core::time::Duration;

use super::Engine;
use super::blame::Halt;
use super::groups::{Marks, RunningActivity};
use crate::ids::GroupId;

impl Engine {
    /// Notes when an activity must have ended. One that is overdue already has until `earliest`.
    #[inline]
    pub(super) fn set_deadline(
        &mut self,
        group: GroupId,
        activity: RunningActivity,
        earliest: Duration,
    ) {
        if let DeclaredDuration::Exactly(most) | DeclaredDuration::AtMost(most) = activity.declared
        {
            self.deadlines.set(group, activity.start.saturating_add(most).max(earliest));
        }
    }

    /// Halts unless an activity that ends now has lasted as long as it declares.
    #[inline]
    pub(super) fn meet_deadline(
        &mut self,
        group: GroupId,
        activity: RunningActivity,
        marks: Marks,
    ) {
        let lasted = self.graph.now - activity.start;
        let is_true = match activity.declared {
            DeclaredDuration::Unknown => return,
            DeclaredDuration::Exactly(most) if marks.is_cut_short || marks.is_interrupted => {
                lasted <= most
            }
            DeclaredDuration::Exactly(exactly) => lasted == exactly,
            DeclaredDuration::AtMost(most) => lasted <= most,
        };
        if !is_true {
            falsified(group, activity.declared, &format!("lasted {lasted}"));
        }
        self.deadlines.set(group, Duration::MAX);
    }

    /// Halts at the earliest deadline, whose instant has been run without the activity ending.
    #[cold]
    pub(super) fn miss_deadline(&mut self) -> ! {
        self.graph.now = self.deadlines.next();
        let mut overdue = Vec::new();
        self.deadlines.pop_all(self.graph.now, &mut overdue);
        // Of several, the last to start is named, since it may be what holds the others up.
        let group = overdue.into_iter().max_by_key(|&group| self.groups[group].span);
        let group = group.expect("a deadline belongs to a group");
        let activity = self.groups[group].activity.expect("only activities have one");
        let lasted = self.graph.now - activity.start;
        falsified(group, activity.declared, &format!("has not ended after {lasted}"))
    }
}

#[cold]
fn falsified(group: GroupId, declared: DeclaredDuration, truth: &str) -> ! {
    let claim = match declared {
        DeclaredDuration::Exactly(exactly) => exactly.to_string(),
        DeclaredDuration::AtMost(most) => format!("at most {most}"),
        DeclaredDuration::Unknown => unreachable!("it claims nothing"),
    };
    let message = format!("the activity declares a duration of {claim}, but {truth}");
    Halt::duration(group, message).raise()
}
