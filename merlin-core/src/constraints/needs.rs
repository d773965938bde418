//! How much of the results a rule depends on.

use super::{Interval, Violation};
use crate::protocol::{EventLog, NodeId};
use crate::time::Duration;

/// How far before and after a time the data lies on which the verdict at that time depends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Margins {
    /// How far it looks back.
    pub back: Duration,
    /// How far it looks ahead.
    pub ahead: Duration,
}

impl Margins {
    pub(super) fn back(back: Duration) -> Self {
        Self { back, ahead: Duration::ZERO }
    }

    /// Those of a test of how long a window lasts, which must see just past that length.
    pub(super) fn around(length: Duration) -> Self {
        let reach = length.max(Duration::ZERO).saturating_add(Duration::MICROSECOND);
        Self { back: reach, ahead: reach }
    }

    /// Those of moving starts and ends by these amounts.
    pub(super) fn of_shift(start: Duration, end: Duration) -> Self {
        Self { back: start.max(end), ahead: -start.min(end) }.widest(Self::default())
    }

    /// Those of one operation applied to the outcome of another.
    pub(super) fn then(self, other: Self) -> Self {
        Self {
            back: self.back.saturating_add(other.back),
            ahead: self.ahead.saturating_add(other.ahead),
        }
    }

    /// The greater on each side.
    #[must_use]
    pub fn widest(self, other: Self) -> Self {
        Self { back: self.back.max(other.back), ahead: self.ahead.max(other.ahead) }
    }
}

/// What a saved state must keep, so that a rule can be judged after it as in an unbroken run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Needs {
    /// The resources that the rule reads.
    pub nodes: Vec<NodeId>,
    /// The activity types that it reads.
    pub directive_types: Vec<usize>,
    /// From when it needs those.
    pub from: Duration,
    /// From when it needs every top-level activity, to say which were running in a violation.
    pub roots_from: Duration,
    /// The outside events that it needs, by the node that counts them.
    pub events: Vec<(NodeId, EventLog)>,
}

/// Outside events that a rule has read.
pub(super) struct EventsRead {
    pub(super) node: NodeId,
    /// The latest time that it has asked about.
    pub(super) until: Duration,
    /// Lists those that are under way between two times.
    pub(super) log: Box<dyn FnOnce(Duration, Duration) -> EventLog>,
}

/// What a rule has read while it ran.
#[derive(Default)]
pub(super) struct Reads {
    pub(super) nodes: Vec<NodeId>,
    pub(super) directive_types: Vec<usize>,
    pub(super) events: Vec<EventsRead>,
    pub(super) margins: Margins,
    /// The earliest time that it reads whatever time is being judged.
    earliest: Option<Duration>,
    /// The activities that it judges as a whole, so that their ends bear on their starts.
    pub(super) wholes: Vec<Interval>,
}

impl Reads {
    /// A time that is read while an activity is judged moves with that activity, unless it is the
    /// start of the run.
    pub(super) fn add(&mut self, time: Interval, margins: Margins, subject: Option<Interval>) {
        if time.is_empty() {
            return;
        }
        let (start, end) = (time.start().saturating_add(-margins.back), time.end());
        match subject {
            Some(subject)
                if time.start() != Duration::ZERO || subject.start() == Duration::ZERO =>
            {
                self.margins = self.margins.widest(Margins {
                    back: subject.start().saturating_add(-start),
                    ahead: end.saturating_add(-subject.end()).saturating_add(margins.ahead),
                });
            }
            _ => self.earliest = Some(self.earliest.map_or(start, |earliest| earliest.min(start))),
        }
    }

    /// `violations` are those of the run that is saved at `save`.
    pub(super) fn needs(mut self, save: Duration, violations: &[Violation]) -> Needs {
        let earlier = |time: Duration, by: Duration| time.saturating_add(-by).max(Duration::ZERO);
        // What comes after the save can change the verdicts from here on.
        let unsettled = earlier(earlier(save, self.margins.ahead), Duration::MICROSECOND);
        let first_start = |intervals: &mut dyn Iterator<Item = Interval>| {
            let open = intervals.filter(|interval| interval.end() >= unsettled);
            open.map(|it| earlier(it.start(), Duration::MICROSECOND)).fold(unsettled, Duration::min)
        };
        let roots_from = first_start(&mut violations.iter().map(|violation| violation.window));
        let first = roots_from.min(first_start(&mut self.wholes.into_iter()));
        let from = earlier(first, self.margins.back).min(self.earliest.unwrap_or(Duration::MAX));
        self.directive_types.sort_unstable();
        self.directive_types.dedup();
        // Unlike results, a file may reach back before the first run.
        let events_from = if from > Duration::ZERO { from.min(save) } else { -Duration::MAX };
        let log = |read: EventsRead| (read.node, (read.log)(events_from, read.until.max(save)));
        Needs {
            events: self.events.into_iter().map(log).collect(),
            nodes: self.nodes,
            directive_types: self.directive_types,
            from: from.max(Duration::ZERO),
            roots_from,
        }
    }
}
