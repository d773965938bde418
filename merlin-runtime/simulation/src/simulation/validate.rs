//! Finding everything that is wrong with a plan, without running it.

use std::sync::Arc;

use merlin_core::model::MissionModel;

use super::Launched;
use crate::plan::{Plan, Problem};
use crate::results::Skipped;
use crate::{Error, RunOptions, Simulator, corrections};

/// What can be said of a plan before it runs.
///
/// The command `validate --json` writes it as an object with `version` (1) and `problems`. Each
/// problem has `directive`, `path`, `message`, `severity` (`error`, or `warning` for a failed
/// validation) and `fields`, which gives each path as a list of names and indices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The errors for which it would be refused, and then the validations that it fails.
    pub problems: Vec<Problem>,
    /// The directives that are switched off or lie outside the window, if it has no errors.
    pub skipped: Vec<Skipped>,
}

/// The [problems](Validation::problems) that a plan has for `M`, with the default options.
pub fn validate<M: MissionModel>(plan: &Plan) -> Result<Vec<Problem>, Error> {
    Ok(Simulator::new::<M>()?.validate(plan.clone(), &RunOptions::default())?.problems)
}

impl Simulator {
    /// Does all that a simulation does before its first instant, and lists what is wrong.
    ///
    /// The model is built, to see that it takes the configuration and any saved state.
    pub fn validate(
        &self,
        plan: impl Into<Arc<Plan>>,
        options: &RunOptions,
    ) -> Result<Validation, Error> {
        let plan = plan.into();
        let (mut problems, launched) = match self.simulation(plan.clone(), options) {
            Ok(simulation) => {
                (simulation.warnings().to_vec(), Some(simulation.launch_to_inspect()))
            }
            Err(Error::Plan(error)) => {
                let is_configured = error.problems.iter().all(|it| it.directive.is_some());
                let launched = is_configured.then(|| self.launch_empty(&plan, options));
                ([error.problems, error.warnings].concat(), launched)
            }
            Err(error) => return Err(error),
        };
        let mut skipped = Vec::new();
        match launched {
            None => {}
            Some(Ok(Launched { mut driver, mut results, .. })) => {
                skipped = driver.skipped_beforehand();
                // Corrections may move each other's bounds, so only making them shows if they fit.
                if !options.corrections.is_empty() {
                    driver.header.horizon = driver.header.from;
                    driver.fill(&mut results);
                    let refusal = results.fault().and_then(corrections::refusal_in);
                    problems.extend(refusal.map(|reason| Problem::new(None, "", reason)));
                }
            }
            Some(Err(Error::Plan(error))) => problems.extend(error.problems),
            Some(Err(error @ (Error::Model(_) | Error::State(_)))) => {
                problems.push(Problem::new(None, "", error));
            }
            Some(Err(error)) => return Err(error),
        }
        problems.sort_by_key(|problem| problem.severity);
        Ok(Validation { problems, skipped })
    }
}
