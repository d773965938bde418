//! Knows when an activity or a call has ended: when its body and all its descendants have.

use merlin_core::activity::DeclaredDuration;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::Engine;
use super::blame::Halt;
use crate::stream::{Record, SpanKey};

/// The tasks under one activity, call or daemon. Only their number is kept, so that each is freed
/// as soon as it ends.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    /// Its tasks and child groups that have not ended, and its children that have not yet begun.
    pub(crate) open: u32,
    pub(crate) parent: Option<u32>,
    /// The task that waits for it.
    pub(crate) caller: Option<u32>,
    pub(crate) root: Root,
    /// Its own span, or else the nearest enclosing one.
    pub(crate) span: Option<SpanKey>,
    pub(crate) activity: Option<Activity>,
}

/// What a task descends from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    /// By its place in the schedule.
    Directive(u32),
    Daemon(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Activity {
    pub(crate) directive_type: u32,
    pub(crate) start: Duration,
    pub(crate) declared: DeclaredDuration,
}

impl Engine {
    /// Takes what the body of a group returned.
    pub(super) fn take_output(&mut self, group: u32, output: Box<dyn AnyValue>) {
        let Group { caller, span, activity, .. } = self.groups[group as usize];
        let caller = caller.map(|caller| &mut self.tasks[caller as usize].returned);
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
            self.groups.remove(group as usize);
        }
    }

    /// Counts off one member of a group, and ends each group that this leaves empty.
    pub(super) fn leave(&mut self, group: u32) {
        let now = self.graph.now;
        let mut next = Some(group);
        while let Some(index) = next {
            let group = &mut self.groups[index as usize];
            group.open -= 1;
            if group.open > 0 {
                return;
            }
            if let (Some(span), Some(activity)) = (group.span, group.activity) {
                check_duration(index, activity.declared, now - activity.start);
                self.recording.note(Record::Ended { span, time: now });
            }
            self.due.extend(group.caller);
            if let (None, Root::Directive(entry)) = (group.parent, group.root) {
                self.schedule.ended(entry, now);
            }
            self.retired.push(index);
            next = group.parent;
        }
    }
}

fn check_duration(group: u32, declared: DeclaredDuration, lasted: Duration) {
    let claim = match declared {
        DeclaredDuration::Exactly(exactly) if lasted != exactly => {
            format!("a duration of {exactly}")
        }
        DeclaredDuration::AtMost(most) if lasted > most => format!("a duration of at most {most}"),
        _ => return,
    };
    Halt::duration(group, format!("the activity declares {claim}, but lasted {lasted}")).raise()
}
