//! Turns a plan's arguments into a model's own types.

use merlin_core::protocol::{InputType, ModelType};
use merlin_core::value::{AnyValue, Value};

use crate::engine::Entry;
use crate::panics;
use crate::plan::{Directive, Plan, PlanError, Problem};
use crate::wording::{printable, unknown};

/// The configuration and the directives, or everything that is wrong with them and their times.
pub(crate) fn instantiate(
    model: &dyn ModelType,
    plan: &Plan,
) -> Result<(Box<dyn AnyValue>, Vec<Entry>), PlanError> {
    let mut problems = Vec::new();
    let starts = plan.starts().map_err(|found| problems = found);
    let configuration = arguments(model.configuration(), &plan.configuration, None, &mut problems);
    let mut entries = Vec::with_capacity(plan.directives.len());
    for (index, directive) in plan.directives.iter().enumerate() {
        if let (Some(activity), Ok(starts)) = (activity(model, directive, &mut problems), &starts) {
            entries.push(Entry::new(directive.id, activity, starts[index]));
        }
    }
    match configuration {
        Some(configuration) if problems.is_empty() => Ok((configuration, entries)),
        _ => Err(PlanError::new(problems)),
    }
}

/// Where the arguments stand in a directive, or else in the plan.
fn field(directive: Option<i64>) -> &'static str {
    if directive.is_some() { "arguments" } else { "simulation_arguments" }
}

/// Adds the validations that instantiated arguments fail.
pub(crate) fn add_notices(
    input: &dyn InputType,
    arguments: &dyn AnyValue,
    directive: Option<i64>,
    problems: &mut Vec<Problem>,
) {
    let field = field(directive);
    match panics::catch(|| input.validate(arguments)) {
        Ok(notices) => problems.extend(notices.into_iter().map(|notice| {
            let paths: Vec<_> = notice.subjects.iter().map(|it| format!("{field}.{it}")).collect();
            let path = if paths.is_empty() { field.to_owned() } else { paths.join(", ") };
            Problem::new(directive, path, printable(&notice.message))
        })),
        Err(panic) => problems.push(panicked(directive, &panic)),
    }
}

fn panicked(directive: Option<i64>, panic: &panics::Panic) -> Problem {
    Problem::new(directive, field(directive), format!("the model panicked: {panic}"))
}

/// The index of a directive's type, and the activity itself.
pub(crate) fn activity(
    model: &dyn ModelType,
    directive: &Directive,
    problems: &mut Vec<Problem>,
) -> Option<(u32, Box<dyn AnyValue>)> {
    let name = directive.activity_type.as_str();
    let Some((index, kind)) = model.directive_type(name) else {
        let known = model.directive_types().iter().map(|kind| kind.name());
        problems.push(Problem::new(
            Some(directive.id),
            "type",
            unknown("activity type", name, known),
        ));
        return None;
    };
    let activity = arguments(kind.input(), &directive.arguments, Some(directive.id), problems)?;
    Some((index as u32, activity))
}

pub(crate) fn arguments(
    input: &dyn InputType,
    given: &Value,
    directive: Option<i64>,
    problems: &mut Vec<Problem>,
) -> Option<Box<dyn AnyValue>> {
    let field = field(directive);
    match panics::catch(|| input.instantiate(given)) {
        Ok(Ok(arguments)) => return Some(arguments),
        Ok(Err(error)) => problems.extend(
            error
                .in_field(field)
                .problems()
                .iter()
                .map(|found| Problem::new(directive, &found.path, &found.kind)),
        ),
        Err(panic) => problems.push(panicked(directive, &panic)),
    }
    None
}
