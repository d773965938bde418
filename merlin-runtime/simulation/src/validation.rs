//! The one pass in which a model accepts a plan, or finds all that is wrong with it.

use std::collections::HashSet;

use merlin_core::protocol::{InputType, ModelType};
use merlin_core::value::{AnyValue, Value};
use merlin_engine::{Entry, Start, panics};

use crate::plan::{Directive, FieldPath, Plan, Problem};
use crate::wording::{printable, unknown};

/// All that a model makes of a plan.
pub(crate) struct Examined {
    /// The configuration, if it could be instantiated.
    pub(crate) configuration: Option<Box<dyn AnyValue>>,
    /// An entry for each directive, in the plan's order, unless one of the problems is an error.
    pub(crate) entries: Vec<Entry>,
    /// What the entries at these places would be, were their directives not switched off.
    pub(crate) switched_off: Vec<(usize, Entry)>,
    pub(crate) problems: Vec<Problem>,
}

/// A directive's arguments in the model's own type.
pub(crate) struct TypedActivity {
    pub(crate) directive_type: u32,
    pub(crate) arguments: Box<dyn AnyValue>,
}

/// Looks as far into a plan as it can, given what was found `unreadable` in its file.
pub(crate) fn examine(model: &dyn ModelType, plan: &Plan, unreadable: Vec<Problem>) -> Examined {
    // What was not read is blank in the plan, and must not be reported again as missing.
    let blank: HashSet<_> =
        unreadable.iter().filter(|it| hides_arguments(it)).map(|it| it.directive).collect();
    let is_cut_short = unreadable.iter().any(|problem| problem.fields.is_empty());
    let (starts, mut problems) = match unreadable.is_empty().then(|| plan.starts()) {
        Some(Ok(starts)) => (starts, Vec::new()),
        Some(Err(problems)) => (Vec::new(), problems),
        None => (Vec::new(), unreadable),
    };

    waivers(model, plan, &mut problems);
    let mut typed_configuration = None;
    if !is_cut_short && !blank.contains(&None) {
        typed_configuration = configuration(model, &plan.configuration, &mut problems);
    }
    let (mut entries, mut switched_off) = (Vec::with_capacity(starts.len()), Vec::new());
    for (index, each) in plan.directives.iter().enumerate() {
        let entry = |problems: &mut Vec<Problem>| {
            let activity = directive(model, each, problems)?;
            let start = starts.get(index).map_or(Start::Never, |net| plan.in_window(*net));
            Some(Entry::new(each.id, activity.directive_type, activity.arguments, start))
        };
        if blank.contains(&Some(each.id)) {
            entries.push(Entry::idle(each.id));
        } else if each.enabled {
            entries.extend(entry(&mut problems));
        } else {
            // What is wrong with a directive does not count while it is switched off.
            switched_off.extend(entry(&mut Vec::new()).map(|entry| (entries.len(), entry)));
            entries.push(Entry::idle(each.id));
        }
    }
    Examined { configuration: typed_configuration, entries, switched_off, problems }
}

/// A problem with any other field may be a misspelling that cost the arguments or the type.
fn hides_arguments(problem: &Problem) -> bool {
    const TIMING: [&str; 7] = [
        "id",
        "start_offset",
        "start_time",
        "end_time",
        "duration",
        "anchor_id",
        "anchored_to_start",
    ];
    !TIMING.contains(&problem.path.as_str()) && !problem.path.starts_with("waivers")
}

pub(crate) fn waivers(model: &dyn ModelType, plan: &Plan, problems: &mut Vec<Problem>) {
    let rules = || model.constraints().iter().map(|rule| rule.name.as_str());
    for (index, waiver) in plan.waivers.iter().enumerate() {
        let mut report = |field: &str, message: &str| {
            let path = FieldPath::from("").join(&format!("waivers[{index}].{field}"));
            problems.push(Problem::new(None, path, message));
        };
        if !rules().any(|name| name == waiver.rule) {
            report("rule", &unknown("constraint", &waiver.rule, rules()));
        }
        if waiver.end < waiver.start {
            report("end_time", "it lies before `start_time`");
        }
        if waiver.reason.trim().is_empty() {
            report("reason", "it is empty; say why the rule may be broken");
        }
    }
}

pub(crate) fn configuration(
    model: &dyn ModelType,
    given: &Value,
    problems: &mut Vec<Problem>,
) -> Option<Box<dyn AnyValue>> {
    arguments(model.configuration(), given, None, "simulation_arguments", problems)
}

#[inline]
pub(crate) fn directive(
    model: &dyn ModelType,
    directive: &Directive,
    problems: &mut Vec<Problem>,
) -> Option<TypedActivity> {
    activity(model, Some(directive.id), &directive.activity_type, &directive.arguments, problems)
}

pub(crate) fn activity(
    model: &dyn ModelType,
    id: Option<i64>,
    name: &str,
    given: &Value,
    problems: &mut Vec<Problem>,
) -> Option<TypedActivity> {
    let Some((index, kind)) = model.directive_type(name) else {
        let known = model.directive_types().iter().map(|kind| kind.name());
        problems.push(Problem::new(id, "type", unknown("activity type", name, known)));
        return None;
    };
    let arguments = arguments(kind.input(), given, id, "arguments", problems)?;
    Some(TypedActivity { directive_type: index as u32, arguments })
}

/// Instantiates and validates the arguments that stand in `field` of a directive or of the plan.
fn arguments(
    input: &dyn InputType,
    given: &Value,
    id: Option<i64>,
    field: &str,
    problems: &mut Vec<Problem>,
) -> Option<Box<dyn AnyValue>> {
    let within = |path: &str| FieldPath::from(field).join(path);
    let attempt =
        panics::catch(|| input.instantiate(given).map(|typed| (input.validate(&*typed), typed)));
    match attempt {
        Ok(Ok((notices, typed))) => {
            for notice in notices {
                let mut fields: Vec<_> = notice.subjects.iter().map(|it| within(it)).collect();
                if fields.is_empty() {
                    fields.push(field.into());
                }
                problems.push(Problem::warning(id, fields, printable(&notice.message)));
            }
            return Some(typed);
        }
        Ok(Err(error)) => {
            let found = error.problems().iter();
            problems.extend(found.map(|it| Problem::new(id, within(&it.path), &it.kind)));
        }
        Err(panic) => {
            problems.push(Problem::new(id, field, format!("the model panicked: {panic}")))
        }
    }
    None
}
