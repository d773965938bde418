//! What a driver needs to check a model's constraints, and to run queries.

use std::any::{Any, TypeId, type_name};
use std::cell::OnceCell;
use std::panic::Location;

use super::context::Context;
use super::occupancy::Occupancy;
use super::run::{Profiles, running};
use super::{Interval, Run, Violation, Windows};
use crate::model::MissionModel;
use crate::protocol::{ConstraintType, History, Model};
use crate::scope::Scope;
use crate::scope::layout::joined;
use crate::time::Duration;

/// How many running activities stand in when a rule about resources names none.
const MOST_RUNNING: usize = 8;

type Check = fn(&dyn Any, &Run<'_>) -> Vec<Violation>;

/// The entry by which a program finds a constraint. `#[constraint]` submits it.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    pub(crate) model: TypeId,
    name: &'static str,
    description: Option<&'static str>,
    module: &'static str,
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
        module: &'static str,
        check: Check,
    ) -> Self {
        let source = Location::caller();
        Self { model: TypeId::of::<M>(), name, description, module, source, check }
    }

    /// The constraint on the part of a mission that has this index and path.
    pub(crate) fn applied_to(&'static self, part: usize, path: &str) -> ConstraintType {
        ConstraintType {
            name: joined(path, self.name),
            description: self.description,
            source: self.source,
            crate_name: self.module.split_once("::").map_or(self.module, |(root, _)| root),
            part,
            rule: self,
        }
    }
}

/// What a constraint makes of some results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judgement {
    /// Where it is broken, in the order of the starts.
    pub violations: Vec<Violation>,
    /// Where it lacks data, in order.
    pub unchecked: Vec<Interval>,
}

/// Runs constraints and queries on the results that a driver holds.
///
/// Like the rest of what only drivers call, it may change with any release.
#[expect(missing_debug_implementations, reason = "the results are opaque here")]
pub struct Checker<'a> {
    model: &'a Model,
    history: &'a dyn History,
    profiles: Profiles,
    roots: OnceCell<Occupancy>,
}

impl<'a> Checker<'a> {
    /// A checker for the results that `model` gave.
    pub fn new(model: &'a Model, history: &'a dyn History) -> Self {
        Self { model, history, profiles: Profiles::default(), roots: OnceCell::new() }
    }

    /// Judges one of the model's constraints, whose code may panic.
    pub fn check(&self, constraint: &ConstraintType) -> Judgement {
        let rule: &Registration =
            constraint.rule.downcast_ref().expect("only this crate lists rules");
        let part = Scope::new(self.model, constraint.part);
        let (mut violations, unchecked) = self.run(part, rule.check);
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
        Judgement { violations, unchecked }
    }

    /// What a function makes of the mission, or of its only subsystem of type `M`, and the results.
    /// If it took values or totals from where data is lacking, those times come back instead.
    ///
    /// # Panics
    /// If `M` is no such part, and whenever a constraint would.
    pub fn query<M: MissionModel, T>(
        &self,
        query: impl FnOnce(&M, &Run<'_>) -> T,
    ) -> Result<T, Vec<Interval>> {
        let part = Scope::new(self.model, 0).nearest(TypeId::of::<M>(), type_name::<M>());
        let (answer, lacking) = self.run(part, |model, run| {
            query(model.downcast_ref().expect("the part was found by its type"), run)
        });
        if lacking.is_empty() { Ok(answer) } else { Err(lacking) }
    }

    /// Also gives the times for which `body` lacked data.
    fn run<T>(
        &self,
        part: Scope,
        body: impl FnOnce(&dyn Any, &Run<'_>) -> T,
    ) -> (T, Vec<Interval>) {
        let run = Run { history: self.history, profiles: &self.profiles, part };
        let context = Context::enter(run.scope());
        let answer = body(run.part.model(run.part.part()), &run);
        (answer, Windows::new(run.scope(), context.leave()).iter().collect())
    }

    fn roots(&self) -> &Occupancy {
        self.roots.get_or_init(|| {
            let scope = self.history.window().into();
            let roots = self.history.spans(None).filter(|span| span.is_root);
            Occupancy::new(roots.map(|span| (running(&span, scope), span.index)))
        })
    }
}
