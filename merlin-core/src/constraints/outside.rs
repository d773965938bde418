//! What a reader of outside events needs of a run, since the results do not hold those.

use std::any::TypeId;
use std::rc::Rc;

use super::needs::{EventsRead, Margins};
use super::{Interval, Run, context};
use crate::protocol::{EventLog, NodeId};
use crate::time::Duration;

impl Run<'_> {
    /// The time of the save from which the run went on, if it resumed one.
    pub(crate) fn resumed_at(&self) -> Option<Duration> {
        self.history.resumed_at()
    }

    /// Whether a rule is being asked what the saved run made of it, and so must see nothing newer.
    pub(crate) fn is_in_retrospect(&self) -> bool {
        self.end < self.history.end()
    }

    /// What `make` gives for the saved events of a node. It is made once for all constraints.
    pub(crate) fn with_saved_events<P: 'static>(
        &self,
        node: NodeId,
        make: impl FnOnce(Option<EventLog>) -> P,
    ) -> Rc<P> {
        let mut made = self.profiles.borrow_mut();
        let entry = made.entry((node, TypeId::of::<P>()));
        let made =
            entry.or_insert_with(|| Box::new(Rc::new(make(self.history.saved_events(node)))));
        made.downcast_ref().cloned().expect("they are kept by their type")
    }

    /// Notes that a rule reads a node's events. `log` lists those between two times, for a save.
    pub(crate) fn note_events(
        &self,
        node: NodeId,
        during: Interval,
        log: impl FnOnce(Duration, Duration) -> EventLog + 'static,
    ) {
        context::looks_at(during, Margins::default());
        context::reads(|reads| match reads.events.iter_mut().find(|read| read.node == node) {
            Some(read) => read.until = read.until.max(during.end()),
            None => reads.events.push(EventsRead { node, until: during.end(), log: Box::new(log) }),
        });
    }

    /// Notes that an answer is drawn from a time of which nothing is known.
    pub(crate) fn note_unknown(&self, time: Interval) {
        context::lacks([time]);
    }
}
