use std::ops::RangeBounds;
use std::rc::Rc;

use super::context;
use super::curve::Curve;
use super::interval::Cut;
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
}

/// The activities of one type, in order of their starts. Unlike [`Windows`] they stay apart when
/// they overlap.
#[derive(Debug)]
pub struct Activities<'a, A> {
    pub(super) name: &'static str,
    pub(super) scope: Interval,
    pub(super) list: Vec<Activity<'a, A>>,
}

impl<'a, A> Activities<'a, A> {
    /// Each activity.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Activity<'a, A>> {
        context::needs_past("iter");
        self.list.iter()
    }

    /// Only those that pass a test.
    #[must_use]
    pub fn filter(mut self, test: impl FnMut(&Activity<'a, A>) -> bool) -> Self {
        self.list.retain(test);
        self
    }

    /// Moves the start and the end of each, later if positive, to add or cut margins. One that is
    /// turned inside out vanishes.
    #[must_use]
    pub fn shift(mut self, start: Duration, end: Duration) -> Self {
        context::needs_past("shift");
        for activity in &mut self.list {
            activity.interval = activity.interval.shift(start, end);
        }
        self.filter(|activity| !activity.interval.is_empty())
    }

    /// Where at least one is running.
    pub fn windows(&self) -> Windows {
        let intervals = self.list.iter().map(|activity| activity.interval);
        Windows::of(Truths::within(self.scope, intervals), Reach::of(self.scope), self.evidence())
    }

    /// How many are running. One that takes no time counts for a microsecond.
    pub fn count(&self) -> RealProfile {
        let whole = |cut: Cut| cut.time.saturating_add(Duration::from_micros(cut.after.into()));
        let mut changes = vec![(self.scope.start(), 0.0)];
        for Activity { interval, .. } in self.list.iter() {
            changes.extend([(interval.start(), 1.0), (whole(interval.to), -1.0)]);
        }
        changes.sort_by_key(|change| change.0);
        let lines = changes.into_iter().scan(0.0, |count, (time, change)| {
            *count += change;
            Some((time, Linear { initial: *count, rate: 0.0 }))
        });
        let label = Label::new(&format!("{} running", self.name), None);
        let curve = Curve::new(label, Pieces::new(self.scope, lines));
        RealProfile::of(Curve { evidence: self.evidence(), ..curve })
    }

    /// Holds each activity to a rule while it runs. The rule should look at profiles
    /// [`during`](RealProfile::during) the activity, or each will cost a pass over the whole plan.
    #[must_use]
    pub fn each<V: Verdict>(&self, mut rule: impl FnMut(&Activity<'a, A>) -> V) -> Vec<Violation> {
        let mut violations = Vec::new();
        for activity in self.list.iter() {
            if activity.interval.start() <= self.scope.start() {
                context::needs_past("each");
            }
            let simulated = activity.interval.intersection(self.scope);
            for mut violation in rule(activity).violations(simulated) {
                violation.involve([activity.index]);
                violations.push(violation);
            }
        }
        violations
    }

    /// A violation for each pair, one of these and one of the others, that run at the same time.
    #[must_use]
    pub fn never_overlap<B>(&self, others: &Activities<'_, B>) -> Vec<Violation> {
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
        let strays = self.list.iter().filter(|activity| {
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
        context::needs_past("each_contains");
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
        self.list.iter().filter_map(check).collect()
    }

    fn occupancy(&self) -> Occupancy {
        Occupancy::new(self.list.iter().map(|activity| (activity.interval, activity.index)))
    }

    fn evidence(&self) -> Evidence {
        Evidence::of_activities(Rc::new(self.occupancy()))
    }
}
