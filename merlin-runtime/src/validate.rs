//! Finding everything that is wrong with a plan, without simulating it.

use std::sync::Arc;

use merlin_core::model::MissionModel;
use merlin_core::protocol::{MerlinPlugin, ModelError, ModelType};

use crate::instantiate::{Findings, inspect};
use crate::plan::{Plan, Problem};
use crate::{Description, Error};

/// Every problem that the plan has as a plan for `M`: those for which a [`Simulation`] would refuse
/// it, and the validations that its arguments fail.
///
/// The model is built, to see that it takes the configuration, but no time passes.
///
/// [`Simulation`]: crate::Simulation
pub fn validate<M: MissionModel>(plan: &Plan) -> Result<Vec<Problem>, ModelError> {
    Ok(problems(M::model_types()?.remove(0).into(), plan, Vec::new()))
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
