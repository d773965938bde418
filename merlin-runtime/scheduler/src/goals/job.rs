//! One run of the scheduler, from the given plan to one that a fresh simulation has confirmed.
//!
//! A run first takes out what earlier runs have placed, and then places everything afresh. Its
//! answer so depends only on the planner's own directives, and a second run gives the same one.

use std::rc::Rc;

use merlin_core::protocol::ModelError;
use merlin_simulation::plan::{Directive, Plan};
use merlin_simulation::{Error, RunOptions};

use super::earlier;
use crate::bench::Placed;
use crate::brief::Brief;
use crate::schedule::{Schedule, Verdict};
use crate::solver::{Function, Record, Solver, quiet};
use crate::standing::{Standing, binding_findings};
use crate::{renumbering, stamp};

/// Each goal whose earlier output is tried for keeping costs a whole run of the scheduler.
const MOST_RETRIES: usize = 8;

/// No more changes that were undone are named one by one.
const MOST_NOTES: usize = 100;

pub(super) struct Job {
    pub(super) brief: Brief,
    pub(super) functions: Rc<[Function]>,
    pub(super) options: RunOptions,
}

/// What the solver has made of a plan.
struct Solved {
    placed: Placed,
    /// That of the plan that it was given, and that of its last review.
    given: Rc<Standing>,
    standing: Rc<Standing>,
    records: Vec<Record>,
    notes: Vec<String>,
}

impl Job {
    fn solver(&self, plan: Plan, placed: Placed) -> Result<Solver, Error> {
        Solver::new(plan, placed, &self.brief, &self.functions, &self.options)
    }

    /// Gives the plan with a stamp on each directive that was placed.
    fn solve(&self, mut solver: Solver) -> (Plan, Solved) {
        let given = solver.standing.clone();
        solver.take_turns();
        let Solver { bench, standing, records, notes, .. } = solver;
        let (mut plan, placed) = (bench.session.into_plan(), bench.placed);
        // Taking a directive out puts the last one in its place.
        plan.directives.sort_by_key(|it| placed.contains_key(&it.id).then_some(it.id));
        for directive in &mut plan.directives {
            if let Some(placement) = placed.get(&directive.id) {
                stamp::apply(directive, placement.leaf, &self.brief);
            }
        }
        (plan, Solved { placed, given, standing, records, notes })
    }

    fn verdict(&self, plan: Plan) -> Result<Verdict, Error> {
        let results = self.brief.frame.simulator.simulation(plan, &quiet(&self.options))?.run()?;
        Ok(Verdict::of(results, &self.brief))
    }

    /// Only a model that keeps state outside its cells runs otherwise from a fresh start.
    fn confirmed(&self, plan: Plan, solved: &Solved) -> Result<Verdict, Error> {
        let verdict = self.verdict(plan)?;
        match verdict
            .worsening_from(&solved.given)
            .or_else(|| verdict.worsening_from(&solved.standing))
        {
            None if !verdict.breaches.iter().any(|(id, _)| solved.placed.contains_key(id)) => {
                Ok(verdict)
            }
            trouble => {
                let what = trouble.map_or("a condition fails".into(), |it| it.obstacle.to_string());
                let why = "a fresh run of the scheduled plan differs from the runs that checked it";
                Err(ModelError::Failed(format!(
                    "{why}, so it must keep state outside its resources ({what})"
                ))
                .into())
            }
        }
    }

    /// Schedules around all that the plan has. Functions may replace those that are `theirs`.
    pub(super) fn add_to(&self, plan: Plan, theirs: Placed) -> Result<Schedule, Error> {
        let (plan, solved) = self.solve(self.solver(plan, theirs)?);
        let verdict = self.confirmed(plan, &solved)?;
        Ok(self.report(verdict, solved))
    }

    pub(super) fn judge(&self, plan: Plan) -> Result<Schedule, Error> {
        let verdict = self.verdict(plan)?;
        let mut records = Vec::from_iter(self.brief.leaves.iter().map(|_| Record::default()));
        if !self.functions.is_empty() {
            let mut solver =
                self.solver(verdict.results.plan().clone(), self.of_functions(&verdict))?;
            (0..records.len()).for_each(|leaf| solver.judge_function(leaf));
            records = solver.records;
        }
        Ok(Schedule::new(verdict, &self.brief, records, false))
    }

    /// The directives of functions that keep their conditions.
    fn of_functions(&self, verdict: &Verdict) -> Placed {
        let mut own = verdict.stamped.clone();
        own.retain(|_, placement| self.brief.is_function(placement.leaf));
        verdict.breaches.iter().for_each(|(id, _)| _ = own.remove(id));
        own
    }

    fn report(&self, verdict: Verdict, solved: Solved) -> Schedule {
        let mut schedule =
            Schedule::new(verdict, &self.brief, solved.records, self.options.is_canceled());
        schedule.added = solved.placed.into_keys().collect();
        schedule.added.sort_unstable();
        schedule.notes.extend(solved.notes);
        schedule
    }

    /// Schedules afresh a plan that holds earlier output.
    pub(super) fn replace_in(&self, mut plan: Plan) -> Result<Schedule, Error> {
        let given = self.verdict(plan.clone()).ok();
        let adopted =
            given.as_ref().map(|it| earlier::adopt(&mut plan, it, &self.brief)).unwrap_or_default();
        let mut schedule = match (self.replace(&plan, given.as_ref(), None), &given) {
            (Ok(schedule), _) => schedule,
            (Err(error), None) => return Err(error),
            (Err(_), Some(_)) if self.options.is_canceled() => {
                let mut schedule = self.judge(plan.clone())?;
                schedule.is_canceled = true;
                schedule
            }
            (Err(reason), Some(given)) => self.keep_earlier(&plan, given, &reason)?,
        };
        schedule.compare_with(&plan);
        let is_changed = |it: &&Directive| stamp::goal_of(it).is_some() && !stamp::is_as_placed(it);
        for changed in plan.directives.iter().filter(is_changed).take(MOST_NOTES) {
            if schedule.plan().directive(changed.id) != Some(changed) {
                schedule.notes.push(format!("Your change to directive {} has been undone, since its goal has no use for it as it was.", changed.id));
            }
        }
        if !adopted.is_empty() {
            let ids = Vec::from_iter(adopted.iter().map(i64::to_string)).join(", ");
            schedule
                .notes
                .push(format!("The directives that you have changed are now yours: {ids}."));
        }
        Ok(schedule)
    }

    /// Places afresh the output of every goal but the one that is `kept`. It fails if that is worse
    /// than the `given` plan.
    fn replace(
        &self,
        plan: &Plan,
        given: Option<&Verdict>,
        kept: Option<usize>,
    ) -> Result<Schedule, Error> {
        let stripped = earlier::replaceable(plan, given, &self.brief, &|entry| Some(entry) == kept);
        let mut bare = plan.clone();
        bare.directives.retain(|directive| !stripped.contains_key(&directive.id));
        let staying = stamp::stamped(&bare, &self.brief);
        let mut solver = self.solver(bare, Placed::default())?;
        solver.earlier = given.map(|it| earlier::selections(it, &self.brief)).unwrap_or_default();
        let (fresh, solved) = self.solve(solver);
        if self.options.is_canceled() && given.is_some() {
            return Err(Error::Canceled);
        }
        // Ids decide random numbers and the order in pools, so other ids need another check.
        let overlaid = renumbering::overlay(plan, &stripped, &fresh, &solved.placed, &self.brief);
        let verdict = match self
            .verdict(overlaid)
            .ok()
            .filter(|it| it.is_as_good_as(&solved.standing, &staying))
        {
            Some(verdict) => verdict,
            None => self.confirmed(fresh, &solved)?,
        };
        match given.and_then(|it| verdict.worsening_from(&it.standing)) {
            Some(trouble) => Err(Error::Options(trouble.obstacle.to_string())),
            None => Ok(self.report(verdict, solved)),
        }
    }

    /// Keeps the earlier output of one stock goal, or else of all, since the plan cannot do without it.
    fn keep_earlier(
        &self,
        plan: &Plan,
        given: &Verdict,
        reason: &Error,
    ) -> Result<Schedule, Error> {
        let entries = self.brief.entries.iter().enumerate().filter(|(_, entry)| {
            let leaves = &entry.node.leaves;
            given.stamped.values().any(|it| leaves.contains(&it.leaf))
                && !leaves.clone().any(|it| self.brief.is_function(it))
        });
        let mut keeping_one = entries.take(MOST_RETRIES).filter_map(|(place, entry)| {
            Some((self.replace(plan, Some(given), Some(place)).ok()?, format!("`{}`", entry.name)))
        });
        let (mut schedule, whose) = match keeping_one.next() {
            Some(found) => found,
            None => (self.add_to(plan.clone(), self.of_functions(given))?, "the goals".into()),
        };
        schedule.notes.push(format!(
            "What {whose} placed before has been kept, since the plan would be worse without it ({reason})."
        ));
        Ok(schedule)
    }

    /// A window that starts late leaves directives out, but the plan that is written has them all.
    pub(super) fn check_whole(&self, given: Plan, schedule: &Schedule) -> Result<(), Error> {
        let mut options = quiet(&self.options);
        let window = &mut options.simulation;
        (window.start, window.mission_start, window.duration) = (None, None, None);
        let run = |mut plan: Plan| {
            plan.simulation_window = None;
            self.brief.frame.simulator.simulation(plan, &options)?.run()
        };
        let Ok(before) = run(given) else { return Ok(()) };
        let trouble = match run(schedule.plan().clone()) {
            Ok(after) => {
                let before = Standing::of(&before, &self.brief, &Placed::default());
                before
                    .worsening(&binding_findings(&after), &after)
                    .map(|it| it.obstacle.to_string())
            }
            Err(error) => Some(error.to_string()),
        };
        trouble.map_or(Ok(()), |trouble| {
            Err(Error::Options(format!(
                "what suits the window from its late start would make the whole plan worse ({trouble}); \
                 resume from a saved state, or limit the goals with `during`"
            )))
        })
    }
}
