//! A goals file, and a run of the scheduler on it.
//!
//! A run first takes out what earlier runs have placed, and then places everything afresh. Its
//! answer so depends only on the planner's own directives, and a second run gives the same one.

mod earlier;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use merlin_core::protocol::ModelError;
use merlin_core::value::Value;
use merlin_simulation::plan::{Plan, PlanError, Problem, read_text};
use merlin_simulation::{Error, RunOptions, Simulator};

use crate::bench::Placed;
use crate::brief::{Brief, Frame};
use crate::schedule::{Schedule, Verdict};
use crate::solver::{Function, Record, Solver, quiet};
use crate::standing::Standing;
use crate::{file, renumbering, stamp};

/// The goals and conditions of a goals file.
#[derive(Clone, Debug)]
pub struct Goals {
    tree: Value,
    path: Option<PathBuf>,
}

impl Goals {
    /// The JSON Schema of a goals file, for editors.
    pub const SCHEMA: &str = include_str!("../goals.schema.json");

    /// Reads a file. What it says is checked once the mission and the plan are known.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let tree = parse(&read_text(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { tree, path: Some(path.into()) })
    }

    /// Reads the text of such a file.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Ok(Self { tree: parse(json)?, path: None })
    }

    /// Places what the goals need in a plan.
    ///
    /// All mistakes in the goals are listed, as an [`Error::Plan`], before anything runs. A run that
    /// is [canceled](RunOptions::cancel) gives the best plan that it has checked so far.
    pub fn schedule(
        &self,
        simulator: &Simulator,
        plan: Plan,
        options: &RunOptions,
    ) -> Result<Schedule, Error> {
        let (job, plan) = self.job(simulator, plan, options)?;
        let stamped = stamp::stamped(&plan, &job.brief);
        if stamped.is_empty() {
            return job.add_to(plan, Placed::default());
        }
        job.replace_in(plan, &stamped)
    }

    /// Says how far a plan meets the goals as it is, and changes nothing.
    pub fn judge(
        &self,
        simulator: &Simulator,
        plan: Plan,
        options: &RunOptions,
    ) -> Result<Schedule, Error> {
        let (job, plan) = self.job(simulator, plan, options)?;
        job.judge(plan)
    }

    fn job<'a>(
        &self,
        simulator: &Simulator,
        plan: Plan,
        options: &'a RunOptions,
    ) -> Result<(Job<'a>, Plan), Error> {
        let plan = simulator.configured(plan, options)?;
        let frame = Frame::new(simulator, &plan, options)?;
        let description = simulator.describe(&plan, &quiet(options))?;
        let events = |name: &str| simulator.outside_events(&plan, &quiet(options), name);
        let (brief, functions) =
            file::read(&self.tree, frame, &description, &events).map_err(|error| {
                match &self.path {
                    Some(path) => error.in_file(path),
                    None => error,
                }
            })?;
        Ok((Job { brief, functions: functions.into(), options }, plan))
    }
}

fn parse(json: &str) -> Result<Value, PlanError> {
    serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Problem::new(None, "", format!("bad JSON: {error}")).into())
}

struct Job<'a> {
    brief: Brief,
    functions: Rc<[Function]>,
    options: &'a RunOptions,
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

impl Job<'_> {
    fn solver(&self, plan: Plan, placed: Placed) -> Result<Solver, Error> {
        Solver::new(plan, placed, &self.brief, &self.functions, self.options)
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
        let results = self.brief.frame.simulator.simulation(plan, &quiet(self.options))?.run()?;
        Ok(Verdict::of(results, &self.brief))
    }

    /// Only a model that keeps state outside its cells runs otherwise from a fresh start.
    fn confirmed(&self, plan: Plan, solved: &Solved) -> Result<Verdict, Error> {
        let verdict = self.verdict(plan)?;
        let worsening = |before| verdict.standing.worsening_from(before, &verdict.results);
        match worsening(&solved.given).or_else(|| worsening(&solved.standing)) {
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
    fn add_to(&self, plan: Plan, theirs: Placed) -> Result<Schedule, Error> {
        let (plan, solved) = self.solve(self.solver(plan, theirs.clone())?);
        let verdict = self.confirmed(plan, &solved)?;
        let mut schedule = self.report(verdict, solved);
        schedule.added.retain(|id| !theirs.contains_key(id));
        Ok(schedule)
    }

    fn judge(&self, plan: Plan) -> Result<Schedule, Error> {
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
    fn replace_in(&self, plan: Plan, stamped: &Placed) -> Result<Schedule, Error> {
        let given = self.verdict(plan.clone()).ok();
        let stripped = earlier::replaceable(&plan, stamped, given.as_ref(), &self.brief);
        let mut bare = plan.clone();
        bare.directives.retain(|directive| !stripped.contains_key(&directive.id));
        let mut solver = match (self.solver(bare, Placed::default()), &given) {
            (Ok(solver), _) => solver,
            (Err(error), Some(given)) => return self.keep_earlier(plan, given, &error),
            (Err(error), None) => return Err(error),
        };
        solver.earlier =
            given.as_ref().map(|it| earlier::selections(it, &self.brief)).unwrap_or_default();
        let (fresh, solved) = self.solve(solver);
        if self.options.is_canceled() && given.is_some() {
            let mut schedule = self.judge(plan)?;
            schedule.is_canceled = true;
            return Ok(schedule);
        }

        // Ids decide random numbers and the order in pools, so other ids need another check.
        let overlaid = self.verdict(renumbering::overlay(
            &plan,
            &stripped,
            &fresh,
            &solved.placed,
            &self.brief,
        ));
        let verdict =
            match overlaid.ok().filter(|it| it.is_as_good_as(&solved.standing, &stripped, stamped))
            {
                Some(verdict) => verdict,
                None => self.confirmed(fresh, &solved)?,
            };
        if let Some(given) = &given
            && let Some(trouble) =
                verdict.standing.worsening_from(&given.standing, &verdict.results)
        {
            return self.keep_earlier(plan, given, &trouble.obstacle);
        }
        let mut schedule = self.report(verdict, solved);
        schedule.compare_with(&plan);
        Ok(schedule)
    }

    fn keep_earlier(
        &self,
        plan: Plan,
        given: &Verdict,
        reason: &dyn std::fmt::Display,
    ) -> Result<Schedule, Error> {
        let mut schedule = self.add_to(plan.clone(), self.of_functions(given))?;
        schedule.compare_with(&plan);
        schedule.notes.push(format!(
            "What earlier runs placed has been kept, since the plan would be worse without it ({reason})."
        ));
        Ok(schedule)
    }
}
