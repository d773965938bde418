//! The directives of a saved state that are still to start, and which of a plan's stand for them.

use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{AnyValue, Value, ValueMapper};
use merlin_engine::{Entry, Start, stream};
use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{self, Kept, State};
use crate::wording;

/// A directive in a saved state that has not started, and that the next plan inherits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PendingDirective {
    /// Its id in the plan in which it stood.
    pub id: i64,
    /// The name of its type.
    pub activity_type: String,
    /// Its arguments, with their defaults filled in.
    pub arguments: Value,
    /// When it starts.
    pub start: PendingStart,
}

/// When a [`PendingDirective`] starts.
#[derive(Clone, Debug, PartialEq)]
pub enum PendingStart {
    /// At this date.
    At(Timestamp),
    /// This long after the end of a directive of the named type, which is running or pending.
    After(Duration, String),
}

impl PendingStart {
    pub(crate) fn worded(&self, when: impl Fn(Timestamp) -> String) -> String {
        match self {
            Self::At(date) => format!("at {}", when(*date)),
            Self::After(offset, anchor) => {
                let offset = wording::value(&Value::of(offset), Some(&Duration::schema()));
                format!("{offset} after the end of {anchor}")
            }
        }
    }
}

impl State {
    fn unstarted(&self) -> impl Iterator<Item = &format::Directive> {
        self.directives.iter().filter(|saved| self.started(saved).is_none())
    }

    /// The directives that have not started. An anchor comes before what follows it.
    pub(crate) fn pending(&self) -> impl Iterator<Item = PendingDirective> {
        self.unstarted().map(|saved| self.as_pending(saved))
    }

    /// The ids of those that stood in the plan that was running.
    pub(crate) fn own_pending_ids(&self) -> impl Iterator<Item = i64> {
        self.unstarted().filter(|saved| !saved.carried).map(|saved| saved.id)
    }

    /// The times at which those start, where that is known.
    pub(crate) fn pending_times(&self) -> FxHashSet<Duration> {
        let times = self.directives.iter().filter_map(|saved| match saved.start {
            format::Start::At(start) if start >= self.time => Some(Duration::from_micros(start)),
            _ => None,
        });
        times.collect()
    }

    pub(super) fn as_pending(&self, saved: &format::Directive) -> PendingDirective {
        let start = match saved.start {
            format::Start::At(start) => {
                PendingStart::At(stream::date(self.epoch(), Duration::from_micros(start)))
            }
            format::Start::AfterEnd { anchor, offset } => PendingStart::After(
                Duration::from_micros(offset),
                self.directives[anchor].activity_type.clone(),
            ),
        };
        let (activity_type, arguments) =
            (saved.activity_type.clone(), saved.arguments.kept().value());
        PendingDirective { id: saved.id, activity_type, arguments, start }
    }
}

/// A type, its arguments as text, and a time or else an anchor with an offset.
type Likeness = (u32, String, Option<usize>, Duration);

/// The directives of a plan that may repeat a pending one, each with its place.
pub(super) struct StandIns(FxHashMap<Likeness, usize>);

impl StandIns {
    /// Of several that are alike, the first that is switched on counts.
    pub(super) fn new<'a>(
        state: &State,
        entries: impl Iterator<Item = (usize, &'a Entry, Start)>,
    ) -> Self {
        let (times, mut places) = (state.pending_times(), FxHashMap::default());
        // What follows the end of a running directive can be repeated only along with that.
        if !times.is_empty() {
            for (place, entry, start) in entries {
                if !matches!(start, Start::At(time) if !times.contains(&time))
                    && let Some(likeness) = likeness(entry.directive_type, &*entry.arguments, start)
                {
                    places.entry(likeness).or_insert(place);
                }
            }
        }
        Self(places)
    }

    pub(super) fn find(&self, kind: u32, arguments: &dyn AnyValue, start: Start) -> Option<usize> {
        self.0.get(&likeness(kind, arguments, start)?).copied()
    }
}

fn likeness(kind: u32, arguments: &dyn AnyValue, start: Start) -> Option<Likeness> {
    let (anchor, time) = match start {
        Start::At(time) => (None, time),
        Start::AfterEnd { anchor, offset } => (Some(anchor.index()), offset),
        Start::Never => return None,
    };
    let arguments = serde_json::to_string(&Kept::of(arguments)).expect("a kept value is JSON");
    Some((kind, arguments, anchor, time))
}
