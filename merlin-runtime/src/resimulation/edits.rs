//! Changes to the plan, and the first instant that each can affect.

use std::mem;

use merlin_core::time::Duration;
use merlin_core::value::AnyValue;

use super::{Place, Resimulation};
use crate::Error;
use crate::engine::Entry;
use crate::instantiate::activity;
use crate::plan::{Directive, Plan, PlanError, Problem, Start};

type Activity = (u32, Box<dyn AnyValue>);

impl Resimulation {
    /// Adds a directive, whose id must be new.
    pub fn add(&mut self, directive: Directive) -> Result<(), PlanError> {
        if self.places.contains_key(&directive.id) {
            return Err(PlanError::new(vec![Problem::new(
                Some(directive.id),
                "id",
                "the plan already has a directive with this id",
            )]));
        }
        self.put(directive.id, Some(directive)).map(drop)
    }

    /// Moves a directive, or changes its anchor, type or arguments. Its id must stay.
    pub fn change(
        &mut self,
        id: i64,
        change: impl FnOnce(&mut Directive),
    ) -> Result<(), PlanError> {
        let mut directive = self.plan.directives[self.place(id)?.in_plan].clone();
        change(&mut directive);
        if directive.id != id {
            return Err(PlanError::new(vec![Problem::new(
                Some(id),
                "id",
                "an id cannot change; remove the directive and add another",
            )]));
        }
        self.put(id, Some(directive)).map(drop)
    }

    /// Takes a directive out, unless another is anchored to it. The last one takes its place in the list.
    pub fn remove(&mut self, id: i64) -> Result<Directive, PlanError> {
        self.place(id)?;
        Ok(self.put(id, None)?.expect("it has a place"))
    }

    /// Takes a whole new plan, such as a file that was saved again, and keeps what it can.
    ///
    /// Directives are matched by id. A new window or configuration outdates everything.
    pub fn replace(&mut self, plan: Plan) -> Result<(), Error> {
        if plan.window() != self.plan.window() || plan.configuration != self.plan.configuration {
            *self = Self::of(self.model_type.clone(), plan, self.seed, self.checkpoints.budget)?;
            return Ok(());
        }
        let (starts, mut problems) = plan
            .starts()
            .map_or_else(|problems| (Vec::new(), problems), |starts| (starts, Vec::new()));
        let differs = |new: &&Directive| {
            let old = self.places.get(&new.id).map(|place| &self.plan.directives[place.in_plan]);
            old.is_none_or(|old| {
                old.activity_type != new.activity_type || old.arguments != new.arguments
            })
        };
        let activities: Vec<_> = (plan.directives.iter().filter(differs))
            .filter_map(|new| Some((new.id, activity(&*self.model_type, new, &mut problems)?)))
            .collect();
        if !problems.is_empty() {
            return Err(PlanError::new(problems).into());
        }

        activities.into_iter().for_each(|(id, activity)| self.set_activity(id, activity));
        let mut gone = mem::take(&mut self.places);
        for (in_plan, directive) in plan.directives.iter().enumerate() {
            let place = gone.remove(&directive.id).expect("a new directive has been given a place");
            self.places.insert(directive.id, Place { in_plan, ..place });
        }
        self.anchored =
            plan.directives.iter().filter(|each| each.anchor.directive().is_some()).count();
        self.plan = plan;
        self.set_starts(starts, gone.values().map(|place| place.in_schedule));
        Ok(())
    }

    fn place(&self, id: i64) -> Result<Place, PlanError> {
        let missing =
            || PlanError::new(vec![Problem::new(Some(id), "", "the plan has no such directive")]);
        self.places.get(&id).copied().ok_or_else(missing)
    }

    /// Makes this the directive with this id, and gives the one that was.
    fn put(&mut self, id: i64, new: Option<Directive>) -> Result<Option<Directive>, PlanError> {
        let mut problems = Vec::new();
        let activity = new.as_ref().and_then(|new| activity(&*self.model_type, new, &mut problems));
        let timing = |directive: &Directive| (directive.anchor, directive.offset);
        let is_anchored = |directive: &Directive| directive.anchor.directive().is_some();
        let place = self.places.get(&id).copied();
        let stays = place.map(|place| timing(&self.plan.directives[place.in_plan]))
            == new.as_ref().map(timing);
        let is_alone = self.anchored == 0 && !new.as_ref().is_some_and(is_anchored);
        let anchored = self.anchored + usize::from(new.as_ref().is_some_and(is_anchored));

        // Where no anchors tie it to others, its time can be checked without them.
        let mut alone = Plan::new(self.plan.start, self.plan.duration);
        alone.simulation_window = self.plan.simulation_window;
        alone.directives.extend(new.iter().filter(|_| is_alone && !stays).cloned());
        let (removes, in_plan) =
            (new.is_none(), place.map_or(self.plan.directives.len(), |place| place.in_plan));
        let old = swap(&mut self.plan.directives, in_plan, new);
        let starts = if stays || is_alone { &alone } else { &self.plan }.starts();
        let starts = starts.unwrap_or_else(|mut found| {
            problems.append(&mut found);
            Vec::new()
        });
        if !problems.is_empty() {
            if removes {
                self.plan.directives.extend(old);
                let last = self.plan.directives.len() - 1;
                self.plan.directives.swap(in_plan, last);
            } else {
                swap(&mut self.plan.directives, in_plan, old);
            }
            return Err(PlanError::new(problems));
        }

        self.anchored = anchored - usize::from(old.as_ref().is_some_and(is_anchored));
        activity.into_iter().for_each(|activity| self.set_activity(id, activity));
        let in_schedule = self.places[&id].in_schedule;
        if removes {
            self.places.remove(&id);
        }
        if let Some(here) = self.plan.directives.get(in_plan) {
            self.places.entry(here.id).and_modify(|place| place.in_plan = in_plan);
        }
        match starts[..] {
            _ if stays => {}
            [Start::At(time)] if is_alone => self.reschedule(in_schedule, Some(time)),
            [] if is_alone => self.reschedule(in_schedule, None),
            _ => self.set_starts(starts, removes.then_some(in_schedule)),
        }
        Ok(old)
    }

    /// Marks as outdated all from where an entry now starts.
    fn outdate(&mut self, entry: usize) {
        let schedule = &self.run.engine.schedule;
        let time = schedule.time_of(schedule.entries[entry].start);
        self.outdated = self.outdated.into_iter().chain(time).min();
    }

    /// A new directive gets an entry that does not start yet.
    fn set_activity(&mut self, id: i64, activity: Activity) {
        let entries = &mut self.run.engine.schedule.entries;
        let Some(&Place { in_schedule, .. }) = self.places.get(&id) else {
            self.places.insert(id, Place { in_plan: 0, in_schedule: entries.len() });
            return entries.push(Entry::new(id, activity, Entry::NEVER));
        };
        let entry = &mut entries[in_schedule];
        (entry.directive_type, entry.arguments) = activity;
        self.outdate(in_schedule);
    }

    fn reschedule(&mut self, entry: usize, time: Option<Duration>) {
        self.outdate(entry);
        self.run.engine.schedule.reschedule(entry, time);
        self.outdate(entry);
    }

    /// Takes the starts of the whole plan, and the entries that are no longer in it.
    fn set_starts(&mut self, starts: Vec<Start>, gone: impl IntoIterator<Item = usize>) {
        let entry_of = |in_plan: usize| self.places[&self.plan.directives[in_plan].id].in_schedule;
        let starts = starts.into_iter().enumerate().map(|(in_plan, start)| match start {
            Start::At(_) => (entry_of(in_plan), start),
            Start::AfterEnd { anchor, offset } => {
                (entry_of(in_plan), Start::AfterEnd { anchor: entry_of(anchor), offset })
            }
        });
        let all = starts.chain(gone.into_iter().map(|entry| (entry, Entry::NEVER)));
        let changed: Vec<_> = all
            .filter(|(entry, start)| self.run.engine.schedule.entries[*entry].start != *start)
            .collect();
        for (entry, start) in changed {
            self.outdate(entry);
            self.run.engine.schedule.entries[entry].start = start;
            self.outdate(entry);
        }
        self.run.engine.schedule.index();
    }
}

/// Replaces, appends or removes the item at `index`, and gives the one that was there.
fn swap(list: &mut Vec<Directive>, index: usize, new: Option<Directive>) -> Option<Directive> {
    match (list.get_mut(index), new) {
        (Some(old), Some(new)) => Some(mem::replace(old, new)),
        (Some(_), None) => Some(list.swap_remove(index)),
        (None, new) => {
            list.extend(new);
            None
        }
    }
}
