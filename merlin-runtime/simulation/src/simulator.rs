//! A mission without its type.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use merlin_core::clock::MissionClock;
use merlin_core::model::MissionModel;
use merlin_core::protocol::{MerlinPlugin, ModelError, ModelType};
use merlin_core::value::Value;
use merlin_engine::panics;

use crate::plan::earlier_names::present_path;
use crate::plan::{
    Dates, Folders, FoundClock, Places, Plan, PlanError, PlanFile, Problem, drop_repeats,
};
use crate::{Error, RunOptions, validation};

/// A handle on one mission model, which describes, validates, simulates and re-simulates.
///
/// It does not carry the model's type, so one front end serves every mission. Clones are cheap, and
/// can go to other threads.
#[derive(Clone)]
pub struct Simulator {
    pub(crate) model_type: Arc<dyn ModelType>,
}

impl Simulator {
    /// The simulator of `M`, with the activities and constraints that the program holds for it.
    pub fn new<M: MissionModel>() -> Result<Self, Error> {
        Ok(Self::all::<M>()?.remove(0))
    }

    /// A simulator for each model of a tuple, or for the one model that `P` is.
    pub fn all<P: MerlinPlugin>() -> Result<Vec<Self>, Error> {
        let model_types = P::model_types()?;
        model_types.iter().try_for_each(|each| try_defaults(&**each))?;
        Ok(model_types.into_iter().map(|each| Self { model_type: each.into() }).collect())
    }

    /// The model's name, configuration and activity types.
    pub fn model_type(&self) -> &dyn ModelType {
        &*self.model_type
    }

    /// Reads a JSON or CSV plan, or standard input if the path is `-`, and gives it the window and the
    /// configuration of the options.
    ///
    /// If part of the file cannot be read, the error also lists what the model has against the rest.
    pub fn read_plan(&self, path: impl AsRef<Path>, options: &RunOptions) -> Result<Plan, Error> {
        read_plan(path.as_ref(), options, Some(self), Some(self))
    }

    /// Like [`read_plan`](Self::read_plan), but the plan need not suit the model, which only lends
    /// its clock and the types of a CSV plan's cells.
    pub fn read_any_plan(
        &self,
        path: impl AsRef<Path>,
        options: &RunOptions,
    ) -> Result<Plan, Error> {
        read_plan(path.as_ref(), options, Some(self), None)
    }

    /// Writes a plan as CSV, with a column for each parameter and its dates in mission time.
    ///
    /// A value that a spreadsheet would change is written as a JSON string: text that looks like a
    /// number, a date or a formula, a negative offset, and a number with more digits than a
    /// spreadsheet saves.
    pub fn write_plan_csv(&self, plan: &Plan, out: impl Write) -> io::Result<()> {
        // A configuration that the model refuses gives no clock, and the dates are then in UTC.
        let clock = self.clock(plan).ok().flatten();
        plan.write_sheet(self.model_type(), clock.as_ref(), out)
    }

    /// The plan with the window and the configuration that the options give it.
    ///
    /// If they resume a state that was saved at or before the plan's start, the plan also comes to
    /// [need a state](Plan::needs_state).
    pub fn configured(&self, mut plan: Plan, options: &RunOptions) -> Result<Plan, Error> {
        plan.needs_state |= options.resume.as_ref().is_some_and(|it| it.date() <= plan.start);
        let mut plan = Arc::new(plan);
        self.adjust(&mut plan, options)?;
        Ok(Arc::unwrap_or_clone(plan))
    }

    /// Puts the present names of activity types, parameters, fields and variants in place of the
    /// earlier ones in a plan, and says whether there were any. The plan runs the same either way.
    pub fn update_names(&self, plan: &mut Plan) -> bool {
        plan.update_names(self.model_type())
    }

    /// A path such as `battery.capacity` within the arguments of an activity type, or else of the
    /// configuration, with present names in place of earlier ones.
    pub fn present_path(&self, activity_type: Option<&str>, path: &str) -> String {
        let input = match activity_type {
            Some(name) => self.model_type.directive_type(name).map(|(_, kind)| kind.input()),
            None => Some(self.model_type.configuration()),
        };
        input.map_or_else(|| path.into(), |input| present_path(input, path))
    }

    /// The clock that the model declares, if any, as the plan configures it.
    pub fn clock(&self, plan: &Plan) -> Result<Option<MissionClock>, Error> {
        self.clock_of(&plan.configuration)
    }

    /// The arguments of an activity type, or else of the configuration, with defaults filled in.
    pub fn effective_arguments(
        &self,
        activity_type: Option<&str>,
        given: &Value,
    ) -> Result<Value, Vec<Problem>> {
        let mut problems = Vec::new();
        let typed = match activity_type {
            Some(name) => validation::activity(self.model_type(), None, name, given, &mut problems)
                .map(|activity| activity.arguments),
            None => validation::configuration(self.model_type(), given, &mut problems),
        };
        typed.map(|typed| Value::of(&*typed)).ok_or(problems)
    }

    /// Gives the plan the window and the configuration of the options.
    pub(crate) fn adjust(&self, plan: &mut Arc<Plan>, options: &RunOptions) -> Result<(), Error> {
        if !(options.settings.is_empty() && options.simulation.configuration.is_empty()) {
            let configuration =
                configure(plan.configuration.clone(), options, Some(self), Some(self))
                    .map_err(Error::Options)?;
            let folders = options.folders(plan.folders.clone());
            if configuration != plan.configuration || !folders.is_same(&plan.folders) {
                let plan = Arc::make_mut(plan);
                (plan.configuration, plan.folders) = (configuration, folders);
            }
        }
        let find_clock = || find_clock(&plan.configuration, Some(self));
        let config = options.simulation.dated(&Dates::new(&find_clock)).map_err(Error::Options)?;
        config.set_window(plan);
        Ok(())
    }

    fn clock_of(&self, configuration: &Value) -> Result<Option<MissionClock>, Error> {
        let mut problems = Vec::new();
        let typed = validation::configuration(self.model_type(), configuration, &mut problems);
        let typed = typed.ok_or_else(|| PlanError::new(problems))?;
        panics::catch(|| self.model_type.clock(&*typed))
            .map_err(|panic| ModelError::Failed(panic.to_string()).into())
    }
}

/// Every command lists the parameters with their defaults, so one that panics is refused at once.
fn try_defaults(model: &dyn ModelType) -> Result<(), ModelError> {
    let refusal = |owner: &str, panic| ModelError::Failed(format!("in {owner}, {panic}"));
    panics::catch(|| model.configuration().parameters())
        .map_err(|panic| refusal("the configuration", panic))?;
    for kind in model.directive_types() {
        panics::catch(|| kind.input().parameters())
            .map_err(|panic| refusal(&format!("the activity type `{}`", kind.name()), panic))?;
    }
    Ok(())
}

fn configure(
    given: Value,
    options: &RunOptions,
    lender: Option<&Simulator>,
    judge: Option<&Simulator>,
) -> Result<Value, String> {
    if options.settings.is_empty() && options.simulation.configuration.is_empty() {
        return Ok(given);
    }
    let parameters = judge.map(|it| it.model_type.configuration().parameters());
    options.configure(given, parameters.as_deref(), lender.map(|it| it.model_type.configuration()))
}

fn find_clock(configuration: &Value, simulator: Option<&Simulator>) -> FoundClock {
    let Some(simulator) = simulator else { return Ok(None) };
    simulator.clock_of(configuration).map_err(|error| match error {
        Error::Plan(error) => error.problems[0].to_string(),
        other => other.to_string(),
    })
}

impl RunOptions {
    /// Like [`Simulator::read_plan`], for a tool that knows no model.
    pub fn read_plan(&self, path: impl AsRef<Path>) -> Result<Plan, Error> {
        read_plan(path.as_ref(), self, None, None)
    }
}

fn read_plan(
    path: &Path,
    options: &RunOptions,
    lender: Option<&Simulator>,
    judge: Option<&Simulator>,
) -> Result<Plan, Error> {
    let draft = draft(&PlanFile::read(path)?, path, options, lender, judge)?;
    accept(draft, path, judge)
}

/// As much of a plan as could be read, what is wrong with the rest, and a sheet's cells.
pub(crate) type Draft = (Plan, Vec<Problem>, Option<Places>);

/// `lender` gives the clock and the types of cells, and `judge` has its say on the plan.
pub(crate) fn draft(
    file: &PlanFile,
    path: &Path,
    options: &RunOptions,
    lender: Option<&Simulator>,
    judge: Option<&Simulator>,
) -> Result<Draft, Error> {
    let model = lender.map(Simulator::model_type);
    let clock =
        || find_clock(&configure(file.configuration(model)?, options, lender, lender)?, lender);
    let dates = Dates::new(&clock);
    let config = options.simulation.dated(&dates).map_err(Error::Options)?;
    let (mut plan, problems, places) = file.draft(&config, &dates, model);
    plan.folders = options.folders(Folders::of_file(path));
    plan.configuration =
        configure(plan.configuration, options, lender, judge).map_err(Error::Options)?;
    Ok((plan, problems, places))
}

pub(crate) fn accept(draft: Draft, path: &Path, judge: Option<&Simulator>) -> Result<Plan, Error> {
    let (plan, mut problems, places) = draft;
    // Only now can an error in a sheet be traced to its cell.
    if let Some(judge) = judge.filter(|_| !problems.is_empty() || places.is_some()) {
        problems = validation::examine(judge.model_type(), &plan, problems).problems;
    }
    if !problems.iter().any(Problem::is_error) {
        return Ok(plan);
    }
    drop_repeats(&mut problems);
    if let Some(places) = places {
        places.locate(&plan, &mut problems);
    }
    Err(PlanError::new(problems).in_file(path).with_draft(plan).into())
}

impl fmt::Debug for Simulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Simulator").field(&self.model_type.name()).finish()
    }
}
