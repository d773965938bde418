//! `describe`: what the model offers to plans.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use clap::builder::Resettable;
use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::answer::{AnswerArgs, write_json};
use super::{Command, CommandResult, PlanArgs, say};
use crate::plan::Plan;
use crate::scheduler::GoalFunction;
use crate::{Description, Error, RunOptions, Simulator};

/// List the model's configuration, activity types, resources, constraints and goal functions
#[derive(Args)]
#[command(mut_arg("plan", |plan| {
    plan.required_unless_present(Resettable::Reset)
        .help("A plan whose configuration to use, since resources may depend on it")
}))]
pub(super) struct Describe {
    #[command(flatten)]
    input: PlanArgs,
    #[command(flatten)]
    answer: AnswerArgs,
}

impl Describe {
    /// The directives play no part, and their author may have come here to mend them.
    fn plan(&self, simulator: &Simulator, options: &RunOptions) -> CommandResult<Plan> {
        if self.input.path() == "" {
            return Ok(Plan::new(
                options.simulation.start.unwrap_or(Plan::default().start),
                Default::default(),
            ));
        }
        match simulator.read_plan(self.input.path(), options) {
            Err(Error::Plan(mut error)) => {
                error.problems.retain(|problem| problem.directive.is_none());
                match error.draft() {
                    Some(draft) if error.problems.is_empty() => Ok(draft.clone()),
                    _ => Err(self.input.blame(error.into())),
                }
            }
            read => Ok(read?),
        }
    }
}

impl Command for Describe {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let mut file = self.input.create_output(&self.answer.output)?;
        let mut options = self.input.options()?;
        if self.input.path() == "" {
            options.simulation.duration = Some(Duration::ZERO);
        }
        let plan = self.plan(simulator, &options)?;
        let is_unconfigured = plan.configuration == Plan::default().configuration
            && options.settings.is_empty()
            && options.simulation.configuration.is_empty();
        // Without a plan, the model looks for its default data files in the working directory.
        let may_be_configured_away = |error: &Error| match error {
            Error::Plan(_) => true,
            Error::Model(_) => self.input.path() == "",
            _ => false,
        };
        match simulator.describe(&plan, &options) {
            Ok(description) if self.answer.is_json() => {
                write_json(&with_goals(description.to_value(), simulator), &mut file)?;
            }
            Ok(description) => write!(file, "{description}{}", goal_listing(simulator))?,
            // A reader needs the listing to learn what the configuration requires.
            Err(error)
                if !self.answer.is_json() && is_unconfigured && may_be_configured_away(&error) =>
            {
                write!(file, "{simulator}{}", goal_listing(simulator))?;
                say(format_args!(
                    "note: give a plan or `--set` to list the resources too: {error}"
                ));
            }
            Err(error) => return Err(error.into()),
        }
        file.commit()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn goal_listing(simulator: &Simulator) -> String {
    let functions = GoalFunction::all(simulator);
    let mut text = String::new();
    if !functions.is_empty() {
        text += &format!("\nGoal functions ({})\n", functions.len());
    }
    for function in functions {
        text += &format!("\n  {}\n", function.name());
        let help =
            function.description().into_iter().flat_map(|it| it.split("\n\n")).map(String::from);
        text.extend(
            help.chain(Description::parameter_lines(function.parameters()))
                .map(|it| format!("    {it}\n")),
        );
    }
    text
}

fn with_goals(mut model: Value, simulator: &Simulator) -> Value {
    let functions = Vec::from_iter(GoalFunction::all(simulator).into_iter().map(|function| {
        Value::Struct(vec![
            ("name".into(), Value::String(function.name().into())),
            (
                "description".into(),
                function.description().map_or(Value::Null, |it| Value::String(it.into())),
            ),
            ("parameters".into(), Description::parameter_values(function.parameters())),
        ])
    }));
    if let (Value::Struct(fields), false) = (&mut model, functions.is_empty()) {
        fields.push(("goal_functions".into(), Value::List(functions)));
    }
    model
}
