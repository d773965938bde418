//! Turns a plan's arguments into a model's own types.

use std::collections::HashSet;

use merlin_core::protocol::{InputType, ModelType};
use merlin_core::value::{AnyValue, ProblemKind, Value, did_you_mean};

use crate::engine::Entry;
use crate::panics;
use crate::plan::{Directive, Plan, PlanError, Problem};
use crate::wording::printable;

/// The configuration and the directives, or everything that is wrong with them and their times.
pub(crate) fn instantiate(
    model: &dyn ModelType,
    plan: &Plan,
) -> Result<(Box<dyn AnyValue>, Vec<Entry>), PlanError> {
    let mut problems = Vec::new();
    let starts = plan.starts().map_err(|found| problems = found);
    let configuration = arguments(model.configuration(), &plan.configuration, None, &mut problems);
    let activities: Vec<_> =
        plan.directives.iter().filter_map(|each| activity(model, each, &mut problems)).collect();
    match (starts, configuration) {
        (Ok(starts), Some(configuration)) if problems.is_empty() => {
            let entries =
                plan.directives.iter().zip(activities).zip(starts).map(
                    |((directive, activity), start)| Entry::new(directive.id, activity, start),
                );
            Ok((configuration, entries.collect()))
        }
        _ => Err(problems.into()),
    }
}

/// All that a model makes of a plan.
pub(crate) struct Findings {
    /// Why it cannot be simulated.
    pub(crate) refusals: Vec<Problem>,
    /// The failed validations of whatever could be instantiated.
    pub(crate) notices: Vec<Problem>,
    /// Whether the configuration could be instantiated.
    pub(crate) is_configured: bool,
}

/// Looks as far into a plan as it can, given what was found `unreadable` in its file.
pub(crate) fn inspect(model: &dyn ModelType, plan: &Plan, unreadable: Vec<Problem>) -> Findings {
    // What was not read is blank in the plan, and must not be reported again as missing.
    let blank: HashSet<_> =
        unreadable.iter().filter(|it| hides_arguments(it)).map(|it| it.directive).collect();
    let is_cut_short = unreadable.iter().any(|problem| problem.path.is_empty());
    let refusals =
        if unreadable.is_empty() { plan.starts().err().unwrap_or_default() } else { unreadable };
    let mut found = Findings { refusals, notices: Vec::new(), is_configured: false };

    if !is_cut_short
        && !blank.contains(&None)
        && let Some(configuration) =
            arguments(model.configuration(), &plan.configuration, None, &mut found.refusals)
    {
        add_notices(model.configuration(), &*configuration, None, &mut found.notices);
        found.is_configured = true;
    }
    for directive in plan.directives.iter().filter(|it| !blank.contains(&Some(it.id))) {
        if let Some((index, activity)) = activity(model, directive, &mut found.refusals) {
            let input = model.directive_types()[index as usize].input();
            add_notices(input, &*activity, Some(directive.id), &mut found.notices);
        }
    }
    found
}

/// A problem with any other field may be a misspelling that cost the arguments or the type.
fn hides_arguments(problem: &Problem) -> bool {
    const TIMING: [&str; 6] =
        ["id", "start_offset", "start_time", "duration", "anchor_id", "anchored_to_start"];
    !TIMING.contains(&problem.path.as_str())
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
    let (types, name) = (model.directive_types(), directive.activity_type.as_str());
    let Ok(index) = types.binary_search_by(|kind| kind.name().cmp(name)) else {
        let hint = did_you_mean(name, types.iter().map(|kind| kind.name()));
        let hint = hint.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        let message = format!("unknown activity type `{}`{hint}", name.escape_debug());
        problems.push(Problem::new(Some(directive.id), "type", message));
        return None;
    };
    let activity =
        arguments(types[index].input(), &directive.arguments, Some(directive.id), problems)?;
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
                .map(|found| Problem::new(directive, &found.path, reason(&found.kind))),
        ),
        Err(panic) => problems.push(panicked(directive, &panic)),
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
