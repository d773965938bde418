//! Holding results to a mission's constraints. Start from [`Results::check`].

mod json;
mod text;

use std::collections::BTreeMap;

use merlin_core::constraints::{Checker, Interval, Judgement, Violation};
use merlin_core::protocol::ConstraintType;

use crate::results::Span;
use crate::{Results, SourceLocation};
use merlin_engine::panics;
pub(crate) use text::origins;

/// What a mission's constraints make of one run. It displays as the text that `check` prints.
#[derive(Debug)]
pub struct Check<'a> {
    pub(crate) results: &'a Results,
    findings: Vec<Finding>,
}

/// How one constraint fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The constraint's name, after the path of its subsystem.
    pub name: String,
    /// Its doc comment.
    pub description: Option<&'static str>,
    /// Where it is written.
    pub source: SourceLocation,
    /// The crate in which it is written.
    pub crate_name: &'static str,
    /// Its violations, in the order of their starts. Their activities are for [`Results::span`].
    pub violations: Vec<Violation>,
    /// The times for which it lacks data, in order. It was checked at all others.
    pub unchecked: Vec<Interval>,
    /// Why it could not be checked, if it could not be at some time or at all.
    pub error: Option<String>,
}

impl Results {
    /// Checks the constraints of the mission and its subsystems over the time that was simulated.
    pub fn check(&self) -> Check<'_> {
        let constraints = self.blueprint.model_type.constraints();
        let findings = self.with_checker(|checker| {
            constraints.iter().map(|each| self.finding(each, self.judge(checker, each))).collect()
        });
        let findings = findings.unwrap_or_else(|reason| {
            constraints.iter().map(|each| self.finding(each, Err(reason.clone()))).collect()
        });
        Check { results: self, findings }
    }

    fn judge(
        &self,
        checker: &Checker<'_>,
        constraint: &ConstraintType,
    ) -> Result<Judgement, String> {
        let judgement = panics::catch(|| checker.check(constraint)).map_err(|it| it.to_string())?;
        // A rule that makes its own violations might name any number as an activity.
        let mut named = judgement.violations.iter().flat_map(|violation| &violation.activities);
        match named.find(|&&id| self.span(id).is_none()) {
            Some(id) => Err(format!("a violation names the activity {id}, and there is none")),
            None => Ok(judgement),
        }
    }

    fn finding(&self, constraint: &ConstraintType, outcome: Result<Judgement, String>) -> Finding {
        let (judgement, error) = match outcome {
            Ok(judgement) => {
                let lack = text::lack_of_data(self, &judgement.unchecked);
                (judgement, lack)
            }
            Err(error) => (Judgement::default(), Some(error)),
        };
        Finding {
            name: constraint.name.clone(),
            description: constraint.description,
            source: constraint.source.into(),
            crate_name: constraint.crate_name,
            violations: judgement.violations,
            unchecked: judgement.unchecked,
            error,
        }
    }
}

/// How many of the constraints each crate gave.
pub(crate) fn count_by_crate(constraints: &[ConstraintType]) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for constraint in constraints {
        *counts.entry(constraint.crate_name).or_default() += 1;
    }
    counts
}

impl Check<'_> {
    /// Whether the run was complete, no argument fails a validation, and every constraint was checked
    /// and holds.
    ///
    /// With no constraints at all nothing was checked, so that is no pass.
    pub fn passed(&self) -> bool {
        let holds = |finding: &Finding| finding.violations.is_empty() && finding.error.is_none();
        self.results.is_complete()
            && self.results.warnings().is_empty()
            && !self.findings.is_empty()
            && self.findings.iter().all(holds)
    }

    /// Each constraint, in the order of their names.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn constraints(&self) -> &[ConstraintType] {
        self.results.blueprint.model_type.constraints()
    }

    fn spans(&self, indices: &[usize]) -> impl Iterator<Item = Span<'_>> {
        indices.iter().filter_map(|&index| self.results.span(index))
    }

    /// How many violations there are in all.
    pub fn violation_count(&self) -> usize {
        self.findings.iter().map(|finding| finding.violations.len()).sum()
    }
}
