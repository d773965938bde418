//! A goals file, and what can be done with it.

mod earlier;
mod job;

use std::path::{Path, PathBuf};

use merlin_core::time::Duration;
use merlin_core::value::Value;
use merlin_simulation::plan::{Plan, PlanError, Problem, read_text};
use merlin_simulation::{Error, RunOptions, Simulator};

use crate::bench::Placed;
use crate::brief::Frame;
use crate::schedule::Schedule;
use crate::solver::quiet;
use crate::{file, stamp};
use job::Job;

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
    ///
    /// Goals take turns until none can add anything.
    ///
    /// # What meets a need
    ///
    /// An activity that another activity has started counts like any other. One activity can serve
    /// several sources of a `for_each`, if its times suit each of them. A resource's window is
    /// known only within the plan, so a window that is open at an edge of the plan starts or ends
    /// there.
    ///
    /// An argument from `arguments_from` is rounded if its parameter is whole, and must still be
    /// right in the final plan. `{"length": "needed"}` splits a `total` into pieces of at least a
    /// twentieth of it.
    ///
    /// # After a resume
    ///
    /// The previous plan's directives still count towards goals, but the activities that they
    /// started do not. No run sees before its start, so a condition or a `during` that looks back
    /// with `shift` does not hold until it can see far enough. A constraint has no such limit,
    /// since a saved state keeps the past that the constraints need.
    ///
    /// # Running again
    ///
    /// A run takes out what earlier runs have placed, and places it afresh. If a constraint would
    /// be violated without a goal's earlier directives, they are kept, and a note says so. A goal
    /// with `requests` keeps its earlier choice unless it finds a better one.
    pub fn schedule(
        &self,
        simulator: &Simulator,
        plan: Plan,
        options: &RunOptions,
    ) -> Result<Schedule, Error> {
        let (job, plan) = self.job(simulator, plan, options)?;
        let notes = earlier::notes(&plan, &job.brief);
        let starts_late = options.resume.is_none() && plan.window().start > plan.start;
        let given = starts_late.then(|| plan.clone());
        let mut schedule = match stamp::stamped(&plan, &job.brief).is_empty() {
            true => job.add_to(plan, Placed::default())?,
            false => job.replace_in(plan)?,
        };
        given.map_or(Ok(()), |given| job.check_whole(given, &schedule))?;
        schedule.notes.extend(notes);
        Ok(schedule)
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

    fn job(
        &self,
        simulator: &Simulator,
        plan: Plan,
        options: &RunOptions,
    ) -> Result<(Job, Plan), Error> {
        let mut plan = simulator.configured(plan, options)?;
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
        // An early end limits where activities are placed, but not where they can do harm.
        let mut options = options.clone();
        if let Some(window) = &mut plan.simulation_window {
            window.duration =
                window.duration.max(plan.duration - Duration::between(plan.start, window.start));
            let config = &mut options.simulation;
            (config.end, config.mission_end, config.duration) = (None, None, Some(window.duration));
        }
        Ok((Job { brief, functions: functions.into(), options }, plan))
    }
}

fn parse(json: &str) -> Result<Value, PlanError> {
    serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Problem::new(None, "", format!("bad JSON: {error}")).into())
}
