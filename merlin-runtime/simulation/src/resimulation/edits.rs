//! Changes to the plan, and the first instant that each can affect.

use std::mem;
use std::sync::Arc;

use merlin_core::time::Duration;
use merlin_engine::{EntryId, Start};

use super::Resimulation;
use super::directory::Place;
use super::trial::Undo;
use crate::Error;
use crate::plan::{Anchor, Directive, Plan, PlanError, Problem, check_net, follow, shifted};
use crate::validation::{self, TypedActivity};

/// The ids of directives with their new starts, counted from the start of the plan.
type Moves = Vec<(i64, Start)>;

impl Resimulation {
    /// Adds a directive, whose id must be new.
    pub fn add(&mut self, directive: Directive) -> Result<(), PlanError> {
        if self.directive(directive.id).is_some() {
            let message = "the plan already has a directive with this id";
            return Err(Problem::new(Some(directive.id), "id", message).into());
        }
        self.edit(directive.id, Some(directive)).map(drop)
    }

    /// Changes anything about a directive but its id. A change of its name, tags or metadata alone
    /// outdates nothing.
    pub fn change(
        &mut self,
        id: i64,
        change: impl FnOnce(&mut Directive),
    ) -> Result<(), PlanError> {
        let mut directive = self.directive(id).ok_or_else(|| missing(id))?.clone();
        change(&mut directive);
        if directive.id != id {
            let message = "an id cannot change; remove the directive and add another";
            return Err(Problem::new(Some(id), "id", message).into());
        }
        self.edit(id, Some(directive)).map(drop)
    }

    /// Takes a directive out, unless another is anchored to it. The last one takes its place in the list.
    pub fn remove(&mut self, id: i64) -> Result<Directive, PlanError> {
        self.directive(id).ok_or_else(|| missing(id))?;
        Ok(self.edit(id, None)?.expect("it was in the plan"))
    }

    /// The directive with this id. Unlike a search of the plan, this takes no time to speak of.
    pub fn directive(&self, id: i64) -> Option<&Directive> {
        Some(&self.plan().directives[self.line.directory.places.get(&id)?.in_plan])
    }

    /// Takes a whole new plan, such as a file that was saved again, and keeps what it can.
    ///
    /// Directives are matched by id. A new window or configuration outdates everything.
    pub fn replace(&mut self, plan: Plan) -> Result<(), Error> {
        let (mut plan, old) = (Arc::new(plan), self.line.results.plan.shared());
        self.simulator.adjust(&mut plan, &self.options)?;
        self.take_plan(plan)?;
        self.note(|| Undo::Plan(old));
        Ok(())
    }

    pub(super) fn take_plan(&mut self, plan: Arc<Plan>) -> Result<(), Error> {
        let old = self.line.results.plan.shared();
        let is_whole = self.options.resume.is_none() && plan.window().start <= plan.start;
        let frame = |plan: &Plan| (plan.start, plan.duration, plan.window(), plan.needs_state);
        let is_configured_alike =
            plan.configuration == old.configuration && plan.folders.is_same(&old.folders);
        if !is_whole || frame(&plan) != frame(&old) || !is_configured_alike {
            return self.start_afresh(plan);
        }
        let (starts, mut problems) = match plan.starts() {
            Ok(starts) => (starts, Vec::new()),
            Err(problems) => (Vec::new(), problems),
        };
        validation::waivers(self.simulator.model_type(), &plan, &mut problems);
        let mut activities = Vec::new();
        for new in plan.directives.iter().filter(|new| !acts_alike(self.directive(new.id), new)) {
            activities.push((new.id, self.examine(new, &mut problems)));
        }
        if problems.iter().any(Problem::is_error) {
            return Err(PlanError::new(problems).into());
        }

        self.excerpt = None;
        old.directives.iter().for_each(|directive| self.line.directory.unlink(directive));
        let mut gone = mem::take(&mut self.line.directory.places);
        for (in_plan, directive) in plan.directives.iter().enumerate() {
            let entry = gone
                .remove(&directive.id)
                .map_or_else(|| self.vacant_entry(directive.id), |it| it.entry);
            self.line.directory.places.insert(directive.id, Place { in_plan, entry });
            self.line.directory.link(directive);
        }
        self.line.results.plan = plan.clone().into();
        let mut renewed: Vec<_> =
            gone.keys().copied().chain(activities.iter().map(|it| it.0)).collect();
        renewed.sort_unstable();
        self.renew_warnings(&renewed, problems);
        gone.values().for_each(|place| self.vacate(place.entry));
        for (id, activity) in activities {
            self.set_activity(id, activity);
        }
        for (directive, mut start) in plan.directives.iter().zip(starts) {
            if let Start::AfterEnd { anchor, .. } = &mut start {
                *anchor = self.line.directory.places[&plan.directives[anchor.index()].id].entry;
            }
            self.set_start(directive.id, start);
        }
        Ok(())
    }

    fn edit(&mut self, id: i64, new: Option<Directive>) -> Result<Option<Directive>, PlanError> {
        let in_plan = self.line.directory.places.get(&id).map(|place| place.in_plan);
        let old = self.put(id, new)?;
        self.note(|| Undo::Directive { id, was: in_plan.zip(old.clone()) });
        Ok(old)
    }

    /// Makes this the directive with this id, and gives the one that was.
    pub(super) fn put(
        &mut self,
        id: i64,
        new: Option<Directive>,
    ) -> Result<Option<Directive>, PlanError> {
        let (old, mut problems) = (self.directive(id), Vec::new());
        let acts_anew = new.as_ref().is_none_or(|new| !acts_alike(old, new));
        let activity =
            new.as_ref().filter(|_| acts_anew).and_then(|new| self.examine(new, &mut problems));
        let timing =
            |directive: &Directive| (directive.anchor, directive.offset, directive.enabled);
        let moves = match old.map(timing) == new.as_ref().map(timing) {
            true => Some(Moves::new()),
            false => self.moves(id, new.as_ref()),
        };
        if moves.is_some() && problems.iter().any(Problem::is_error) {
            return Err(PlanError::new(problems));
        }
        if old.is_some() != new.is_some() && self.line.directory.decides_generation(id) {
            return self.put_afresh(id, new);
        }
        let is_simple =
            |moves: &Moves| (moves.is_empty() && !acts_anew) || !self.touches_the_past(id, moves);
        let Some(moves) = moves.filter(is_simple) else { return self.put_afresh(id, new) };

        self.excerpt = None;
        let old = self.swap_in_plan(id, new);
        if acts_anew {
            self.renew_warnings(&[id], problems);
            self.set_activity(id, activity);
        }
        for (id, start) in moves {
            self.set_start(id, start);
        }
        Ok(old)
    }

    /// Lets the whole plan be examined, which also words any refusal as a simulation would.
    fn put_afresh(
        &mut self,
        id: i64,
        new: Option<Directive>,
    ) -> Result<Option<Directive>, PlanError> {
        let mut plan = self.plan().clone();
        let in_plan = self.line.directory.places.get(&id).map(|place| place.in_plan);
        let old = swap(&mut plan.directives, in_plan, new);
        match self.start_afresh(plan.into()) {
            Ok(()) => Ok(old),
            Err(Error::Plan(error)) => Err(error),
            Err(error) => Err(Problem::new(Some(id), "", error).into()),
        }
    }

    fn examine(&self, directive: &Directive, problems: &mut Vec<Problem>) -> Option<TypedActivity> {
        let model = self.simulator.model_type();
        directive.enabled.then(|| validation::directive(model, directive, problems)).flatten()
    }

    /// The new start of a directive and of all that follow its start, unless any would be invalid.
    fn moves(&self, id: i64, new: Option<&Directive>) -> Option<Moves> {
        let (directory, schedule) = (&self.line.directory, &self.line.driver.engine.schedule);
        let Some(new) = new else {
            return directory.anchored_to(id).next().is_none().then(Moves::new);
        };
        let anchor_of = |directive: &Directive| directive.anchor.directive();
        // Only a directive that others hang on can close a cycle through them.
        let reach = if directory.anchored_to(id).next().is_some() { usize::MAX } else { 1 };
        let above = std::iter::successors(anchor_of(new), |id| anchor_of(self.directive(*id)?));
        if above.take(reach).any(|other| other == id) {
            return None;
        }
        let anchor = match anchor_of(new) {
            Some(anchor) => Some(directory.places.get(&anchor)?.entry),
            None => None,
        };
        let anchor = anchor.map(|entry| (entry, directory.start(entry, schedule)));
        let mut moves = vec![(id, follow(self.plan(), new, anchor).ok()?)];
        let mut next = 0;
        while let Some(&(moved, start)) = moves.get(next) {
            check_net(start, |entry| schedule[entry].id).ok()?;
            for follower in directory.anchored_to(moved).filter_map(|id| self.directive(id)) {
                if let Anchor::StartOf(_) = follower.anchor {
                    let anchor = Some((directory.places[&moved].entry, start));
                    moves.push((follower.id, follow(self.plan(), follower, anchor).ok()?));
                }
            }
            next += 1;
        }
        Some(moves)
    }

    /// Whether an edit concerns the time before the run, of which checkpoints know nothing.
    fn touches_the_past(&self, id: i64, moves: &Moves) -> bool {
        let (directory, driver) = (&self.line.directory, &self.line.driver);
        let schedule = &driver.engine.schedule;
        let first = driver.header.from.max(driver.window_start);
        if first <= directory.plan_start && self.options.resume.is_none() {
            return false;
        }
        let is_past = |start: Start| {
            let start = match start {
                Start::AfterEnd { anchor, .. } => schedule[anchor].start,
                fixed => fixed,
            };
            matches!(start, Start::At(time) if time < first)
                || schedule.time_of(start).is_some_and(|time| time < first)
        };
        // A directive at such a time, or anchored to one there, may stand for an inherited one.
        let meets_inherited = |mut start: Start| {
            while !directory.pending_times.is_empty()
                && let Start::AfterEnd { anchor, .. } = start
            {
                start = schedule[anchor].start;
            }
            matches!(start, Start::At(time) if directory.pending_times.contains(&time))
        };
        let is_past = |start: Start| is_past(start) || meets_inherited(start);
        let was_past = |id: i64| {
            let place = directory.places.get(&id);
            directory.saved_ids.contains(&id)
                || place.is_some_and(|it| is_past(schedule[it.entry].start))
                || (place.and_then(|it| directory.disabled.get(&it.entry)))
                    .is_some_and(|start| meets_inherited(shifted(*start, directory.plan_start)))
        };
        driver.has_foreseen
            || was_past(id)
            || moves
                .iter()
                .any(|&(id, start)| was_past(id) || is_past(shifted(start, directory.plan_start)))
    }

    /// Changes the plan and the directory. A directive that goes also leaves the schedule.
    fn swap_in_plan(&mut self, id: i64, new: Option<Directive>) -> Option<Directive> {
        let place = self.line.directory.places.get(&id).copied();
        let in_plan = place.map_or(self.plan().directives.len(), |place| place.in_plan);
        match (place, &new) {
            (None, _) => {
                let entry = self.vacant_entry(id);
                self.line.directory.places.insert(id, Place { in_plan, entry });
            }
            (Some(place), None) => {
                self.line.directory.places.remove(&id);
                self.vacate(place.entry);
            }
            (Some(_), Some(_)) => {}
        }
        let (directory, plan) = (&mut self.line.directory, self.line.results.plan.frame_mut());
        if let Some(old) = plan.directives.get(in_plan) {
            directory.unlink(old);
        }
        if let Some(new) = &new {
            directory.link(new);
        }
        let old = swap(&mut plan.directives, place.map(|place| place.in_plan), new);
        if let Some(here) = plan.directives.get(in_plan) {
            directory.places.entry(here.id).and_modify(|place| place.in_plan = in_plan);
        }
        old
    }

    /// Swaps two directives in the plan's list, which has no bearing on the results.
    pub(super) fn reorder(&mut self, one: usize, other: usize) {
        self.excerpt = None;
        let directives = &mut self.line.results.plan.frame_mut().directives;
        directives.swap(one, other);
        for in_plan in [one, other] {
            let place = self.line.directory.places.entry(directives[in_plan].id);
            place.and_modify(|place| place.in_plan = in_plan);
        }
    }

    /// Replaces the warnings of the directives with these ids, which are sorted.
    fn renew_warnings(&mut self, ids: &[i64], mut new: Vec<Problem>) {
        let warnings = Arc::make_mut(&mut self.line.results.warnings);
        warnings.retain(|old| old.directive.is_none_or(|id| ids.binary_search(&id).is_err()));
        warnings.append(&mut new);
        warnings.sort_by_key(|warning| warning.directive);
    }

    fn vacant_entry(&mut self, id: i64) -> EntryId {
        let schedule = &mut self.line.driver.engine.schedule;
        let entry = self.line.directory.vacant.pop().unwrap_or_else(|| schedule.push_idle(id));
        schedule.reschedule(entry, id, Start::Never);
        schedule[entry].generation = self.line.driver.generation;
        self.outdate_entry(entry);
        entry
    }

    fn vacate(&mut self, entry: EntryId) {
        self.outdate_entry(entry);
        self.line.driver.engine.schedule.withdraw(entry);
        self.line.directory.disabled.remove(&entry);
        self.line.directory.vacant.push(entry);
    }

    /// A directive that is switched off, or has gone, has no activity.
    fn set_activity(&mut self, id: i64, activity: Option<TypedActivity>) {
        let Some(TypedActivity { directive_type, arguments }) = activity else { return };
        let place = self.line.directory.places[&id];
        self.touch_type(self.line.driver.engine.schedule[place.entry].directive_type);
        let entry = &mut self.line.driver.engine.schedule[place.entry];
        (entry.directive_type, entry.arguments) = (directive_type, arguments);
        self.outdate_entry(place.entry);
    }

    fn set_start(&mut self, id: i64, start: Start) {
        let Place { in_plan, entry } = self.line.directory.places[&id];
        let start = if self.plan().directives[in_plan].enabled {
            self.line.directory.disabled.remove(&entry);
            shifted(start, self.line.directory.plan_start)
        } else {
            self.line.directory.disabled.insert(entry, start);
            Start::Never
        };
        if self.line.driver.engine.schedule[entry].start != start {
            self.outdate_entry(entry);
            self.line.driver.engine.schedule.reschedule(entry, id, start);
            self.outdate_entry(entry);
        }
    }

    /// Marks all as outdated from where an entry now starts.
    fn outdate_entry(&mut self, entry: EntryId) {
        self.touch_type(self.line.driver.engine.schedule[entry].directive_type);
        let (schedule, outdated) = (&self.line.driver.engine.schedule, self.outdated());
        let time = match schedule[entry].start {
            // An end that is not known to hold comes no sooner than what is outdated already.
            Start::AfterEnd { anchor, .. }
                if schedule[anchor].end.is_none_or(|end| end >= outdated) =>
            {
                outdated
            }
            start => schedule.time_of(start).unwrap_or(Duration::MAX),
        };
        // Even an entry that does not run is listed when the run ends.
        self.outdate(time.min(self.line.driver.header.horizon));
    }
}

fn missing(id: i64) -> PlanError {
    Problem::new(Some(id), "", "the plan has no such directive").into()
}

/// Whether the model would be given the same for both.
fn acts_alike(old: Option<&Directive>, new: &Directive) -> bool {
    old.is_some_and(|old| {
        (&old.activity_type, &old.arguments, old.enabled)
            == (&new.activity_type, &new.arguments, new.enabled)
    })
}

/// Replaces, appends or removes a directive, and gives the one that was there.
fn swap(
    list: &mut Vec<Directive>,
    index: Option<usize>,
    new: Option<Directive>,
) -> Option<Directive> {
    match (index, new) {
        (Some(index), Some(new)) => Some(mem::replace(&mut list[index], new)),
        (Some(index), None) => Some(list.swap_remove(index)),
        (None, new) => {
            list.extend(new);
            None
        }
    }
}
