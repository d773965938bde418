use std::ops::RangeBounds;
use std::rc::Rc;

use super::context;
use super::curve::Curve;
use super::interval::Cut;
use super::needs::Margins;
use super::occupancy::Occupancy;
use super::pieces::Pieces;
use super::reach::Reach;
use super::truths::Truths;
use super::violation::{Evidence, Label};
use super::{Interval, RealProfile, Verdict, Violation, Windows};
use crate::protocol::Linear;
use crate::time::Duration;

/// One activity that ran.
#[derive(Debug)]
#[non_exhaustive]
pub struct Activity<'a, A> {
    /// The index of its span in the results.
    pub index: usize,
    /// The name of its type in plans, with the prefix of its subsystem if that has one.
    pub activity_type: &'a str,
    /// When it ran: from its start up to but not including its end, so that activities may follow
    /// each other without overlapping. One that took no time has its instant, and an unfinished
    /// one lasts to the end of the simulation.
    pub interval: Interval,
    /// What it was asked to do.
    pub arguments: &'a A,
    /// Whether it outlasts the results at hand, in a run that goes on beyond them.
    pub(super) is_cut_short: bool,
}

/// The activities of one type, in order of their starts. Unlike [`Windows`] they stay apart when
/// they overlap.
#[derive(Debug)]
pub struct Activities<'a, A> {
    pub(super) name: &'static str,
    /// All that was simulated.
    pub(super) world: Interval,
    /// The part of that in which every activity is in the list.
    pub(super) known: Interval,
    pub(super) margins: Margins,
    pub(super) list: Vec<Activity<'a, A>>,
}

impl<'a, A> Activities<'a, A> {
    /// Each activity.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Activity<'a, A>> {
        context::looks_at(Interval::ALWAYS, self.margins);
        context::lacks(self.world.without(self.known));
        self.list.iter()
    }

    /// Only those that pass a test.
    #[must_use]
    pub fn filter(mut self, mut test: impl FnMut(&Activity<'a, A>) -> bool) -> Self {
        self.note_wholes();
        // The test may depend on an end that is not yet known.
        if let Some(first) = self.list.iter().find(|activity| activity.is_cut_short) {
            self.known.to = self.known.to.min(first.interval.from);
        }
        self.list.retain(|activity| !activity.is_cut_short && test(activity));
        self
    }

    /// Moves the start and the end of each, later if positive, to add or cut margins. One that is
    /// turned inside out vanishes.
    #[must_use]
    pub fn shift(mut self, start: Duration, end: Duration) -> Self {
        let margins = Margins::of_shift(start, end);
        if self.known.from > self.world.from {
            self.known = self.known.shift(margins.back, Duration::ZERO);
        }
        if self.known.to < self.world.to {
            self.known = self.known.shift(Duration::ZERO, -margins.ahead);
        }
        self.margins = self.margins.then(margins);
        self.list.retain_mut(|activity| {
            activity.interval = activity.interval.shift(start, end);
            !activity.interval.is_empty()
        });
        self
    }

    /// Where at least one is running.
    pub fn windows(&self) -> Windows {
        let running = |scope| Truths::within(scope, self.list.iter().map(|it| it.interval));
        let mut truths = running(self.known);
        if self.known != self.world {
            truths = truths | running(self.world);
        }
        Windows::of(truths, Reach::of(self.known).then(self.margins), self.evidence())
    }

    /// How many are running. One that takes no time counts for a microsecond.
    pub fn count(&self) -> RealProfile {
        let whole = |cut: Cut| cut.time.saturating_add(Duration::from_micros(cut.after.into()));
        let first = self.known.start();
        let mut changes = vec![(first, 0.0)];
        for Activity { interval, .. } in &self.list {
            let (start, end) = (interval.start(), whole(interval.to));
            changes.extend([(start.max(first), 1.0), (end.max(first), -1.0)]);
        }
        changes.sort_by_key(|change| change.0);
        let lines = changes.into_iter().scan(0.0, |count, (time, change)| {
            *count += change;
            Some((time, Linear { initial: *count, rate: 0.0 }))
        });
        let label = Label::new(&format!("{} running", self.name), None);
        let mut lines = Pieces::new(self.known, lines);
        lines.reach = lines.reach.then(self.margins);
        RealProfile::of(Curve { evidence: self.evidence(), ..Curve::new(label, lines) })
    }

    /// Holds each activity to a rule while it runs. The rule should look at profiles
    /// [`during`](RealProfile::during) the activity, or each will cost a pass over the whole plan.
    #[must_use]
    pub fn each<V: Verdict>(&self, mut rule: impl FnMut(&Activity<'a, A>) -> V) -> Vec<Violation> {
        let mut violations = Vec::new();
        for activity in self.decidable(|_| true) {
            let simulated = activity.interval.intersection(self.world);
            let judge = || rule(activity).violations(simulated);
            for mut violation in context::judging(activity.interval, judge).unwrap_or_default() {
                violation.involve([activity.index]);
                violations.push(violation);
            }
        }
        violations
    }

    /// A violation for each pair, one of these and one of the others, that run at the same time.
    #[must_use]
    pub fn never_overlap<B>(&self, others: &Activities<'_, B>) -> Vec<Violation> {
        // Only the others are indexed, which takes more memory than their list.
        if self.list.len() < others.list.len() {
            return others.never_overlap(self);
        }
        context::doubts(self.world.without(self.known.intersection(others.known)));
        context::listed(self.margins.widest(others.margins));
        let occupancy = others.occupancy();
        let mut violations = Vec::new();
        for activity in self.list.iter() {
            let clashes = occupancy.overlapping(activity.interval);
            violations.extend(clashes.filter(|&(_, id)| id != activity.index).map(
                |(other, id)| {
                    Violation::new(activity.interval.intersection(other), [activity.index, id])
                },
            ));
        }
        // A pair that is in both lists is found from both sides.
        violations
            .sort_by(|a, b| (a.window.from, &a.activities).cmp(&(b.window.from, &b.activities)));
        violations.dedup_by(|a, b| a.activities == b.activities);
        violations
    }

    /// A violation for each of these that does not lie wholly inside one of the others.
    #[must_use]
    pub fn each_within<B>(&self, others: &Activities<'_, B>) -> Vec<Violation> {
        let occupancy = others.occupancy();
        // One that encloses the activity is running at its end.
        let is_known = |time: Interval| others.known.overlaps(time) && time.to <= others.known.to;
        context::listed(others.margins);
        let strays = self.decidable(is_known).filter(|activity| {
            let mut around = occupancy.overlapping(activity.interval);
            !around.any(|(other, id)| id != activity.index && other.encloses(activity.interval))
        });
        strays.map(|activity| Violation::new(activity.interval, [activity.index])).collect()
    }

    /// A violation for each of these in which the number of others that lie wholly inside is
    /// outside `count`.
    #[must_use]
    pub fn each_contains<B>(
        &self,
        others: &Activities<'_, B>,
        count: impl RangeBounds<usize>,
    ) -> Vec<Violation> {
        context::listed(others.margins);
        let occupancy = others.occupancy();
        let check = |activity: &Activity<'_, A>| {
            let inside: Vec<usize> = occupancy
                .overlapping(activity.interval)
                .filter(|&(other, id)| id != activity.index && activity.interval.encloses(other))
                .map(|(_, id)| id)
                .collect();
            (!count.contains(&inside.len())).then(|| {
                Violation::new(activity.interval, inside.into_iter().chain([activity.index]))
            })
        };
        self.decidable(|time| others.known.encloses(time)).filter_map(check).collect()
    }

    /// Those that can be judged as a whole. The rule is in doubt during all others.
    fn decidable(
        &self,
        has_data: impl Fn(Interval) -> bool,
    ) -> impl Iterator<Item = &Activity<'a, A>> {
        self.note_wholes();
        context::doubts(self.world.without(self.known));
        context::listed(self.margins);
        self.list.iter().filter(move |activity| {
            let simulated = activity.interval.intersection(self.world);
            let is_decidable = !activity.is_cut_short && has_data(simulated);
            context::doubts((!is_decidable).then_some(simulated));
            is_decidable
        })
    }

    fn note_wholes(&self) {
        context::reads(|reads| reads.wholes.extend(self.list.iter().map(|it| it.interval)));
    }

    fn occupancy(&self) -> Occupancy {
        Occupancy::new(self.list.iter().map(|activity| (activity.interval, activity.index)))
    }

    fn evidence(&self) -> Evidence {
        Evidence::of_activities(Rc::new(self.occupancy()))
    }
}
