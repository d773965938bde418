//! What a driver needs to check a model's constraints, and to run queries.

use std::any::{Any, TypeId, type_name};
use std::cell::OnceCell;

use super::context::{Context, Frame, Notes};
use super::needs::{Margins, Needs};
use super::occupancy::Occupancy;
use super::registration::Registration;
use super::run::{Profiles, running};
use super::{Interval, Run, Violation, Windows};
use crate::model::MissionModel;
use crate::protocol::{ConstraintType, History, Model};
use crate::scope::Scope;
use crate::time::Duration;

/// How many running activities stand in when a rule about resources names none.
const MOST_RUNNING: usize = 8;

/// The time whose verdicts are wanted.
#[derive(Clone, Copy, Debug)]
pub enum Focus {
    /// All from a save on. A violation that reaches past the save is given whole, and so is an
    /// earlier one that only the time since has brought about.
    Since(Duration),
    /// One window, to which the violations are cut.
    Within(Interval),
}

/// What a constraint makes of some results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judgement {
    /// Where it is broken, in the order of the starts. Each has the place of the first waiver that
    /// covers it, if any does.
    pub violations: Vec<(Violation, Option<usize>)>,
    /// Where it lacks data, in order.
    pub unchecked: Vec<Interval>,
    /// How far it has looked around the times that it judged.
    pub margins: Margins,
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

    /// Judges one of the model's constraints, whose code may panic. `waivers` are the intervals
    /// within which it may be broken.
    pub fn check(
        &self,
        constraint: &ConstraintType,
        focus: Focus,
        waivers: &[Interval],
    ) -> Judgement {
        let frame = self.frame(focus);
        let (mut violations, notes) = self.judge(constraint, frame, None);
        match focus {
            Focus::Since(save) => self.drop_known(constraint, save, &mut violations),
            Focus::Within(window) => violations.retain(|it| it.window.overlaps(window)),
        }
        let in_focus = notes.doubts.iter().map(|doubt| doubt.intersection(frame.focus));
        let mut unchecked: Vec<_> = in_focus.chain(notes.lacking).collect();
        let doubts = merged(frame.world, notes.doubts);

        let mut judged = Vec::with_capacity(violations.len());
        for mut violation in violations {
            let covering = |window| waivers.iter().position(|waiver| waiver.encloses(window));
            let mut waiver = None;
            if covering(violation.window).is_some() {
                // For all that is known, it may go on beyond the waiver.
                let beside = touching(&doubts, violation.window);
                waiver = covering(beside.iter().fold(violation.window, |all, it| all.hull(*it)));
                unchecked.extend(beside.iter().filter(|_| waiver.is_none()));
            }
            violation.window = violation.window.intersection(frame.explained);
            self.name_running(&mut violation);
            judged.push((violation, waiver));
        }
        judged.sort_by_key(|(violation, _)| violation.window.from);
        let unchecked = merged(frame.world, unchecked);
        Judgement { violations: judged, unchecked, margins: notes.reads.margins }
    }

    /// What a state that is saved at the end of the results must keep for a constraint.
    pub fn needs(&self, constraint: &ConstraintType) -> Needs {
        let save = self.history.end();
        let (violations, notes) = self.judge(constraint, self.frame(Focus::Since(save)), None);
        notes.reads.needs(save, &violations)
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
        let frame = self.frame(Focus::Since(Duration::ZERO));
        let (answer, notes) = self.run(part, frame, None, |model, run| {
            query(model.downcast_ref().expect("the part was found by its type"), run)
        });
        let lacking = merged(frame.world, [notes.lacking, notes.doubts].concat());
        if lacking.is_empty() { Ok(answer) } else { Err(lacking) }
    }

    fn frame(&self, focus: Focus) -> Frame {
        let world: Interval = self.history.world().into();
        match focus {
            Focus::Since(save) => {
                Frame { world, focus: (save..=world.end()).into(), explained: Interval::ALWAYS }
            }
            Focus::Within(window) => Frame { world, focus: window, explained: window },
        }
    }

    /// Drops the violations that end before a save and that the saved run already had.
    fn drop_known(&self, constraint: &ConstraintType, save: Duration, all: &mut Vec<Violation>) {
        let before = Interval::from(Duration::ZERO..save);
        if !all.iter().any(|violation| before.encloses(violation.window)) {
            return;
        }
        // No time is in focus, so that a lack of history makes no panic.
        let (world, nothing) = (Duration::ZERO..=save - Duration::MICROSECOND, (save..save).into());
        let frame = Frame { world: world.into(), focus: nothing, explained: nothing };
        let (known, _) = self.judge(constraint, frame, Some(frame.world.end()));
        let known = merged(frame.world, known.into_iter().map(|it| it.window).collect());
        all.retain(|violation| {
            let part = violation.window.intersection(frame.world);
            !before.encloses(violation.window)
                || !touching(&known, part).iter().any(|known| known.encloses(part))
        });
    }

    fn name_running(&self, violation: &mut Violation) {
        if let (Some(worst), []) = (&violation.worst, &violation.activities[..]) {
            // An activity that has just ended may have done it with its last act.
            let from = violation.window.start() - Duration::MICROSECOND;
            let running = self.roots().overlapping((from..=worst.time).into());
            violation.running = running.take(MOST_RUNNING).map(|(_, id)| id).collect();
            violation.running.sort_unstable();
        }
    }

    fn judge(
        &self,
        constraint: &ConstraintType,
        frame: Frame,
        cut: Option<Duration>,
    ) -> (Vec<Violation>, Notes) {
        let rule: &Registration =
            constraint.rule.downcast_ref().expect("only this crate lists rules");
        self.run(Scope::new(self.model, constraint.part), frame, cut, rule.check)
    }

    /// With a `cut`, the body sees nothing after that instant.
    fn run<T>(
        &self,
        part: Scope,
        frame: Frame,
        cut: Option<Duration>,
        body: impl FnOnce(&dyn Any, &Run<'_>) -> T,
    ) -> (T, Notes) {
        let cut_profiles = Profiles::default();
        let run = Run {
            history: self.history,
            profiles: if cut.is_some() { &cut_profiles } else { &self.profiles },
            part,
            world: frame.world,
            end: cut.unwrap_or(self.history.end()),
        };
        let context = Context::enter(frame);
        let answer = body(run.part.model(run.part.part()), &run);
        (answer, context.leave())
    }

    fn roots(&self) -> &Occupancy {
        self.roots.get_or_init(|| {
            let roots = self.history.spans(None).filter(|span| span.is_root);
            Occupancy::new(roots.map(|span| (running(&span, self.history.end()), span.index)))
        })
    }
}

/// The union of some intervals within the world, in order.
fn merged(world: Interval, intervals: Vec<Interval>) -> Vec<Interval> {
    Windows::new(world, intervals).iter().collect()
}

/// Those of some ordered and separate intervals that overlap or adjoin a window.
fn touching(intervals: &[Interval], window: Interval) -> &[Interval] {
    let first = intervals.partition_point(|interval| interval.to < window.from);
    let count = intervals[first..].partition_point(|interval| interval.from <= window.to);
    &intervals[first..first + count]
}
