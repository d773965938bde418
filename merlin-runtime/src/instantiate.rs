//! Turns a plan's arguments into a model's own types.

use merlin_core::protocol::{InputType, ModelType};
use merlin_core::value::{AnyValue, ProblemKind, Value, did_you_mean};

use crate::engine::Entry;
use crate::panics;
use crate::plan::{Directive, Plan, PlanError, Problem};

/// The configuration and the directives, or everything that is wrong with them and their times.
pub(crate) fn instantiate(
    model: &dyn ModelType,
    plan: &Plan,
) -> Result<(Box<dyn AnyValue>, Vec<Entry>), PlanError> {
    let mut problems = Vec::new();
    let starts = plan.starts().map_err(|found| problems = found);
    let configuration = arguments(
        model.configuration(),
        &plan.configuration,
        None,
        "simulation_arguments",
        &mut problems,
    );
    let activities: Vec<_> =
        plan.directives.iter().filter_map(|each| activity(model, each, &mut problems)).collect();
    match (starts, configuration) {
        (Ok(starts), Some(configuration)) if problems.is_empty() => {
            let entries = plan.directives.iter().zip(activities).zip(starts).map(
                |((directive, (directive_type, arguments)), start)| Entry {
                    id: directive.id,
                    directive_type,
                    arguments,
                    start,
                },
            );
            Ok((configuration, entries.collect()))
        }
        _ => Err(problems.into()),
    }
}

/// The index of a directive's type, and the activity itself.
pub(crate) fn activity(
    model: &dyn ModelType,
    directive: &Directive,
    problems: &mut Vec<Problem>,
) -> Option<(u32, Box<dyn AnyValue>)> {
    let (types, name) = (model.directive_types(), directive.activity_type.as_str());
    let Ok(index) = types.binary_search_by(|kind| kind.name().cmp(name)) else {
        let hint = did_you_mean(name, types.iter().map(|kind| kind.name()));
        let hint = hint.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        let message = format!("unknown activity type `{}`{hint}", name.escape_debug());
        problems.push(Problem::new(Some(directive.id), "type", message));
        return None;
    };
    let activity = arguments(
        types[index].input(),
        &directive.arguments,
        Some(directive.id),
        "arguments",
        problems,
    )?;
    Some((index as u32, activity))
}

fn arguments(
    input: &dyn InputType,
    given: &Value,
    directive: Option<i64>,
    field: &str,
    problems: &mut Vec<Problem>,
) -> Option<Box<dyn AnyValue>> {
    match panics::catch(|| input.instantiate(given)) {
        Ok(Ok(arguments)) => return Some(arguments),
        Ok(Err(error)) => problems.extend(
            error
                .in_field(field)
                .problems()
                .iter()
                .map(|found| Problem::new(directive, &found.path, reason(&found.kind))),
        ),
        Err(panic) => {
            problems.push(Problem::new(directive, field, format!("the model panicked: {panic}")))
        }
    }
    None
}

fn reason(kind: &ProblemKind) -> String {
    match kind {
        ProblemKind::Missing => "missing".into(),
        ProblemKind::Unknown { suggestion: None } => "unknown".into(),
        ProblemKind::Unknown { suggestion: Some(name) } => {
            format!("unknown; did you mean `{name}`?")
        }
        ProblemKind::IllTyped(reason) => reason.clone(),
    }
}
