//! Finding everything that is wrong with a plan, without simulating it.

use std::collections::HashSet;
use std::sync::Arc;

use merlin_core::__private::model_type;
use merlin_core::model::MissionModel;
use merlin_core::protocol::ModelType;

use crate::instantiate::{activity, add_notices, arguments};
use crate::plan::{Plan, Problem};
use crate::{Description, Error};

/// Every problem that the plan has as a plan for `M`: those for which a [`Simulation`] would refuse
/// it, and the validations that its arguments fail.
///
/// The model is built, to see that it takes the configuration, but no time passes.
///
/// [`Simulation`]: crate::Simulation
pub fn validate<M: MissionModel>(plan: &Plan) -> Result<Vec<Problem>, Error> {
    Ok(problems(model_type::<M>()?, plan, Vec::new()))
}

/// `unreadable` is what was found wrong while the plan was read.
pub(crate) fn problems(
    model: Arc<dyn ModelType>,
    plan: &Plan,
    unreadable: Vec<Problem>,
) -> Vec<Problem> {
    let Findings { mut refusals, notices, is_configured } = inspect(&*model, plan, unreadable);
    if is_configured && let Err(Error::Model(error)) = Description::of(model, plan) {
        refusals.push(Problem::new(None, "", error));
    }
    refusals.extend(notices);
    refusals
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
