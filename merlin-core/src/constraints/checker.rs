//! What a driver needs to check a model's constraints.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::panic::Location;

use rustc_hash::FxHashMap;

use super::occupancy::Occupancy;
use super::past::Past;
use super::{Interval, Run, Violation};
use crate::model::{MissionModel, Scope};
use crate::protocol::{Model, NodeId, ResourceType, Segments};
use crate::time::Duration;
use crate::value::AnyValue;

/// How many running activities stand in when a rule about resources names none.
const MOST_RUNNING: usize = 8;

type Check = fn(&dyn Any, &Run<'_>) -> Vec<Violation>;

/// The entry by which a program finds a constraint. `#[constraint]` submits it.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    pub(crate) model: TypeId,
    name: &'static str,
    description: Option<&'static str>,
    source: &'static Location<'static>,
    check: Check,
}

inventory::collect!(Registration);

impl Registration {
    /// The entry for a constraint on `M`. Its function is always handed an `M`.
    #[track_caller]
    pub const fn new<M: MissionModel>(
        name: &'static str,
        description: Option<&'static str>,
        check: Check,
    ) -> Self {
        Self { model: TypeId::of::<M>(), name, description, source: Location::caller(), check }
    }
}

/// A constraint of one mission, or of one of its subsystems.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// Its name, after the path of its subsystem.
    pub name: String,
    /// Its doc comment.
    pub description: Option<&'static str>,
    /// Where it is written.
    pub source: &'static Location<'static>,
    part: usize,
    check: Check,
}

/// One span of the results.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "arguments are opaque")]
pub struct SpanRecord<'a> {
    /// Its index in the results.
    pub id: usize,
    /// Its place in [`ModelType::directive_types`](crate::protocol::ModelType::directive_types).
    pub directive_type: usize,
    /// The name of that type.
    pub activity_type: &'a str,
    /// Whether no other activity started it.
    pub is_root: bool,
    /// When it started.
    pub start: Duration,
    /// When it ended, if it did.
    pub end: Option<Duration>,
    /// The activity itself.
    pub arguments: &'a dyn AnyValue,
}

impl SpanRecord<'_> {
    pub(super) fn interval(&self, scope: Interval) -> Interval {
        match self.end {
            Some(end) if end > self.start => (self.start..end).into(),
            Some(end) => (end..=end).into(),
            None => (self.start..=scope.end()).into(),
        }
    }
}

/// Checks a built model's constraints against results that a driver holds.
#[expect(missing_debug_implementations, reason = "the results are opaque here")]
pub struct Checker<'a> {
    model: &'a Model,
    pub(super) scope: Interval,
    pub(super) profiles: FxHashMap<NodeId, (&'a ResourceType, &'a dyn Segments)>,
    /// By directive type.
    pub(super) spans: Vec<Vec<SpanRecord<'a>>>,
    pub(super) converted: RefCell<FxHashMap<(NodeId, TypeId), Box<dyn Any>>>,
    roots: OnceCell<Occupancy>,
}

impl<'a> Checker<'a> {
    /// A checker for the results that `model` gave over `scope`.
    pub fn new(
        model: &'a Model,
        scope: Interval,
        profiles: impl Iterator<Item = (NodeId, &'a ResourceType, &'a dyn Segments)>,
        records: impl Iterator<Item = SpanRecord<'a>>,
    ) -> Self {
        let mut spans = Vec::new();
        for record in records {
            spans.resize_with(spans.len().max(record.directive_type + 1), Vec::new);
            spans[record.directive_type].push(record);
        }
        let profiles =
            profiles.map(|(node, resource, segments)| (node, (resource, segments))).collect();
        Self {
            model,
            scope,
            profiles,
            spans,
            converted: RefCell::default(),
            roots: OnceCell::new(),
        }
    }

    /// The constraints of the mission and of each of its subsystems, in the order of their names.
    pub fn constraints(&self) -> Vec<Constraint> {
        let mut constraints = Vec::new();
        for (part, (path, model)) in Scope::new(self.model, 0).parts().enumerate() {
            let registered = inventory::iter::<Registration>().filter(|entry| entry.model == model);
            constraints.extend(registered.map(
                |&Registration { name, description, source, check, .. }| Constraint {
                    name: crate::builder::joined(path, name),
                    description,
                    source,
                    part,
                    check,
                },
            ));
        }
        // The linker decides the order of the inventory.
        constraints.sort_by(|one, other| (&one.name, one.source).cmp(&(&other.name, other.source)));
        constraints
    }

    /// A constraint's violations, in the order of their starts. The constraint's code may panic.
    pub fn check(&self, constraint: &Constraint) -> Vec<Violation> {
        let _past = Past::missing_before(self.scope.start());
        let run = Run { checker: self, part: Scope::new(self.model, constraint.part) };
        let mut violations = (constraint.check)(run.part.model(constraint.part), &run);
        violations.sort_by_key(|violation| violation.window.from);
        for violation in &mut violations {
            if let (Some(worst), []) = (&violation.worst, &violation.activities[..]) {
                // An activity that has just ended may have done it with its last act.
                let from = violation.window.start() - Duration::MICROSECOND;
                let running = self.roots().overlapping((from..=worst.time).into());
                violation.running = running.take(MOST_RUNNING).map(|(_, id)| id).collect();
                violation.running.sort_unstable();
            }
        }
        violations
    }

    fn roots(&self) -> &Occupancy {
        self.roots.get_or_init(|| {
            let roots = self.spans.iter().flatten().filter(|span| span.is_root);
            Occupancy::new(roots.map(|span| (span.interval(self.scope), span.id)))
        })
    }
}
